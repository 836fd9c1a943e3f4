"""`init` and `demo`."""

import json
import subprocess
import sys
import zipfile

from local_models import write_tiny_model
from studies import ROOT, SMALL_MODEL, cli

from promptdial.study.settings import StudySettings
from promptdial.tables.yaml_files import read_settings


def source_files():
    source = ROOT / "src"
    paths = [path for path in source.rglob("*.*") if path.suffix != ".pyc"]
    return [path.relative_to(source) for path in paths]


def test_init_writes_a_study_once(tmp_path):
    cli("init", tmp_path)
    assert read_settings(tmp_path / "study.yaml", StudySettings).margin == 5
    assert "already exists" in cli("init", tmp_path, expect=2).text


def test_the_demo_runs_from_a_built_wheel_outside_the_checkout(tmp_path, small_model):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    left_out = [path for path in source_files() if not (tmp_path / path).is_file()]
    assert left_out == []

    demo = [sys.executable, "-m", "promptdial", "demo"]
    flags = ["--model", SMALL_MODEL, "--items", "2"]
    said = subprocess.check_output(demo + flags, cwd=tmp_path, text=True)
    report = tmp_path / "promptdial-demo/results/report.html"
    assert str(report) in said
    assert "model-written" in report.read_text()


def test_the_demo_ends_with_what_a_fix_does(tmp_path, small_model):
    model = tmp_path / "tiny"
    write_tiny_model("llama3", model, tokeniser_folder=small_model)
    said = cli("demo", tmp_path / "demo", "--model", model, "--items", 8).text
    outcome = json.loads((tmp_path / "demo/results/fix.json").read_text())
    assert list(outcome["tried"]) == ["calibration"]
    assert said.index("report.html") < said.index("fix.html")
    verdicts = json.loads((tmp_path / "demo/results/results.json").read_text())
    assert verdicts["verdicts"]
