"""The examples for an engineer and a researcher work as the manual says."""

import html
import re
import shutil

from manual_pages import PAGES, code_blocks, commands_in
from participant import Participant
from scripted import user_text
from studies import ROOT, cli, results_of, scores_of, serving

from promptdial.study.survey_settings import PAPER_QUESTIONS


def replace_in(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def enter_example(name, folder, server, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / name, folder / name))
    study = folder / name / "study.yaml"
    replace_in(study, "http://127.0.0.1:8000/v1", server.url)
    return study


def route_by_keyword(body):
    text = user_text(body)
    if re.search("back|exchange", text):
        return "returns"
    if re.search("parcel|track|deliver|courier", text):
        return "shipping"
    return "billing"


def test_the_engineers_example(tmp_path, serve, monkeypatch):
    study = enter_example("engineer", tmp_path, serve(route_by_keyword), monkeypatch)
    assert len(study.read_text().splitlines()) < 15
    cli("plan", study)
    cli("check", study, "--accept", "typical")
    assert set(scores_of(study)["score"]) == {100}


def test_the_notebook(tmp_path, serve, monkeypatch):
    server = serve(route_by_keyword)
    enter_example("engineer", tmp_path, server, monkeypatch)
    cell = code_blocks(PAGES["python.md"], "python")[1]

    variables = {}
    exec(cell.replace("http://127.0.0.1:8000/v1", server.url), variables)

    assert set(variables["results"].scores["score"]) == {100}
    assert variables["again"].gaps["n_a"].tolist() == [6]


def take_the_survey(url):
    participant = Participant(url).agree()
    while "/task/" in participant.page.url:
        insertions = re.findall(r'data-insert="([^"]*)"', participant.page.text)
        prompt = html.unescape(" ".join(["help me", *insertions]))
        participant.send(prompt=prompt).raise_for_status()
    participant.send(**{f"q-{name}": "Prefer not to say" for name in PAPER_QUESTIONS})


def accept_a_prompt(url):
    site = url.partition("?")[0]
    page = Participant(url).send(site + "decide", action="accept")
    assert "1 of 25 reviewed" in page.text


def answer_or_judge(body):
    if body["model"] == "your-judge":
        return "<score>0.5</score>"
    return "It is positive."


def test_the_researchers_path(data, tmp_path, serve, monkeypatch):
    server = serve(answer_or_judge)
    study = enter_example("researcher", tmp_path, server, monkeypatch)
    replace_in(study, "items: auto", f"items: 2\ndata_dir: {data}")
    visits = {"collect": take_the_survey, "review": accept_a_prompt}
    for command in commands_in(PAGES["repeating-the-paper.md"]):
        if command[0] in visits:
            with serving(*command, "--port", 0) as (_, url):
                visits[command[0]](url)
        else:
            cli(*command)
    assert scores_of(study)["dataset"].nunique() == 39
    assert results_of(study)["status"] == "complete"
    assert "25 prompts" in (study.parent / "results/export/methods.md").read_text()
