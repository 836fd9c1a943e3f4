"""What release 2 stored opens whole, and no answer is asked again.

The README of `tests/fixtures/format-2` says what it holds.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from keeping import FIXTURE, fixes_applied
from pinning import read_json
from scenarios import analyze_with_judge, minding_manners
from studies import cli

SCORE_COLUMNS = ["person", "model", "task", "dataset", "metric", "score", "n"]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURE, tmp_path / "studies"))


def assert_same_scores(folder, released):
    pd.testing.assert_frame_equal(
        pd.read_csv(Path(folder, "scores.csv"))[SCORE_COLUMNS],
        pd.read_csv(FIXTURE / released / "scores.csv")[SCORE_COLUMNS],
    )


@pytest.mark.parametrize("name", ["back-ends", "people"])
def test_a_run_makes_no_call_and_gives_the_same_scores(server, name):
    cli("run", f"{name}.yaml", "--out", name)

    assert server.bodies == []
    assert not Path("calls.txt").exists()
    assert_same_scores(name, released=name)


@pytest.mark.parametrize("name", ["people", "questions"])
def test_a_finished_fix_makes_no_call(server, name):
    cli("fix", f"{name}.yaml", "--model", "m", "--out", name)

    assert server.bodies == []
    assert read_json(Path(name, "fix.json"))["confirmed"]


def test_wordings_are_not_asked_again_and_serve_as_a_baseline(server):
    cli("stress", "questions.yaml")
    assert server.bodies == []

    server.reply = minding_manners
    cli("check", "questions.yaml", "--baseline", "questions", expect=3)
    assert {body["model"] for body in server.bodies} == {"scripted"}


def test_a_judged_log_is_not_marked_again(server):
    analyze_with_judge("log.yaml")

    assert server.bodies == []
    assert_same_scores("out", released="log")


def test_the_files_of_fixes_are_applied_alike():
    assert fixes_applied() == read_json(FIXTURE / "applied.json")
