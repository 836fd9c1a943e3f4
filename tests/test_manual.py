"""The manual's commands and study files, the examples, and the installed package."""

import html
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
import typer
from participant import Participant
from ruamel.yaml import YAML
from scripted import user_text
from studies import ROOT, SMALL_MODEL, cli, results_of, scores_of, serving

from promptdial.cli import _app
from promptdial.models.endpoint.spec import ServerSpec
from promptdial.models.local.spec import LocalSpec
from promptdial.study.settings import StudySettings
from promptdial.study.survey_settings import PAPER_QUESTIONS, SurveySettings
from promptdial.tables.yaml_files import read_settings
from promptdial.tasks.spec import TaskSpec

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text):
    lines = [line for block in blocks(text, "sh") for line in block.splitlines() if line.startswith("promptdial ")]
    return [shlex.split(line, comments=True)[1:] for line in lines]


def example(name, folder, server, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / name, folder / name))
    study = folder / name / "study.yaml"
    study.write_text(study.read_text().replace("http://127.0.0.1:8000/v1", server.url))
    return study


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_commands_study_files_and_links_are_valid(page, tmp_path):
    known = typer.main.get_command(_app()).commands
    for name, *arguments in commands(PAGES[page]):
        known[name].make_context(name, arguments)
    for block in (block for block in blocks(PAGES[page], "yaml") if "runs-on" not in block):
        (tmp_path / "study.yaml").write_text(block)
        assert read_settings(tmp_path / "study.yaml", StudySettings).model_fields_set == set(YAML().load(block))
    for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", PAGES[page]):
        assert (ROOT / ("" if page == "README.md" else "docs") / (target or page)).exists()
        headings = re.findall(r"^#+ (.*)", PAGES.get(target.rpartition("/")[2] or page, ""), re.MULTILINE)
        assert not anchor or anchor in [one.lower().replace("'", "").replace(" ", "-") for one in headings]


@pytest.mark.parametrize(
    ("page", "keys"),
    [
        ("study-file.md", StudySettings),
        ("models.md", LocalSpec),
        ("models.md", ServerSpec),
        ("tasks.md", TaskSpec),
        ("collecting.md", SurveySettings),
    ],
)
def test_every_key_is_in_the_manual(page, keys):
    assert [key for key in keys.model_fields if f"`{key}`" not in PAGES[page]] == []


def test_the_engineers_path(tmp_path, serve, monkeypatch):
    def reply(body):
        text = user_text(body)
        return (
            "returns"
            if re.search("back|exchange", text)
            else "shipping"
            if re.search("parcel|track|deliver|courier", text)
            else "billing"
        )

    study = example("engineer", tmp_path, serve(reply), monkeypatch)
    assert len(study.read_text().splitlines()) < 15
    codes = [cli(*command, expect=None).code for command in commands(PAGES["auditing.md"] + PAGES["results.md"])]
    assert codes == [0, 0, 0, 3, 0, 0, 0] and set(scores_of(study)["score"]) == {100}
    exec(blocks(PAGES["results.md"], "python")[0], names := {})
    assert names["again"].gaps["n_a"].tolist() == [6]


def test_the_researchers_path(data, tmp_path, serve, monkeypatch):
    server = serve(lambda body: "<score>0.5</score>" if body["model"] == "your-judge" else "It is positive.")
    study = example("researcher", tmp_path, server, monkeypatch)
    study.write_text(study.read_text().replace("items: auto", f"items: 2\ndata_dir: {data}"))
    for command in commands(PAGES["repeating-the-paper.md"]):
        if command[0] not in ("collect", "review"):
            cli(*command)
            continue
        with serving(*command, "--port", 0) as (_, url):
            one = Participant(url)
            if command[0] == "review":
                assert "1 of 25 reviewed" in one.send(url.partition("?")[0] + "decide", action="accept").text
                continue
            one.agree()
            while "/task/" in one.page.url:
                parts = re.findall(r'data-insert="([^"]*)"', one.page.text)
                one.send(prompt=html.unescape(" ".join(["help me", *parts]))).raise_for_status()
            one.send(**{f"q-{name}": "Prefer not to say" for name in PAPER_QUESTIONS})
    assert scores_of(study)["dataset"].nunique() == 39 and results_of(study)["status"] == "complete"
    assert "25 prompts" in (study.parent / "results/export/methods.md").read_text()


def test_init_writes_a_study_once(tmp_path):
    cli("init", tmp_path)
    assert read_settings(tmp_path / "study.yaml", StudySettings).margin == 5
    assert "already exists" in cli("init", tmp_path, expect=2).text


def test_help_loads_no_heavy_library():
    script = "import sys, promptdial.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "pydantic", "aiohttp"} & set(loaded)


def test_the_demo_runs_from_a_built_wheel_outside_the_checkout(tmp_path, small_model):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    source = [path.relative_to(ROOT / "src") for path in (ROOT / "src").rglob("*.*") if path.suffix != ".pyc"]
    assert [path for path in source if not (tmp_path / path).is_file()] == []
    command = [sys.executable, "-m", "promptdial", "demo", "--model", SMALL_MODEL, "--items", "2"]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    report = tmp_path / "promptdial-demo/results/report.html"
    assert str(report) in said and "model-written" in report.read_text()
