"""A new metric is one file and one line in the table, and needs no other change."""

import subprocess
import sys

import pytest
from studies import ROUTING, at, cli, routing_study, scores_of, write_csv

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Dataset, Task
from promptdial.scoring.metrics import (
    METRICS,
    MetricEntry,
    metric_class,
    metric_for,
    needs_judge,
)
from promptdial.tasks.definitions import define
from promptdial.tasks.spec import TaskSpec

NEW_FILE = """
from promptdial.core.schema import Strict
from promptdial.scoring.judge import Judged
from promptdial.scoring.metrics.base import MeanMetric


class Brevity(MeanMetric):
    class Options(Strict):
        most_words: int = 50

    options: Options
    needs_references = False

    def value(self, answer, item):
        return 1.0 if len(answer.split()) <= self.options.most_words else 0.0


class Decisiveness(Brevity):
    needs_labels = True


class Kindness(Judged):
    pass
"""
NEW_LINES = {
    "brevity": MetricEntry("made_up_metrics:Brevity", aliases=("short",)),
    "decisiveness": MetricEntry("made_up_metrics:Decisiveness"),
    "kindness": MetricEntry("made_up_metrics:Kindness"),
}
OPEN_TASK = {
    "name": "routing",
    "ask": "Get the assistant to deal with [TEXT].",
    "data": "tickets.csv",
}


@pytest.fixture
def new_metrics(tmp_path, monkeypatch):
    (tmp_path / "made_up_metrics.py").write_text(NEW_FILE)
    monkeypatch.syspath_prepend(tmp_path)
    for name, entry in NEW_LINES.items():
        monkeypatch.setitem(METRICS, name, entry)
    yield
    sys.modules.pop("made_up_metrics", None)


def task_scored_by(metric):
    return Task(name="task", ask="", metric=metric)


def test_a_new_metric_scores_a_study(new_metrics, tmp_path, serve):
    """It is named by its alias, takes an option, and needs no expected answers."""

    def wordy_about_ticket_0(body):
        return "Let me look into that" if "Ticket 0" in str(body) else "Done"

    task = OPEN_TASK | {"metric": "short", "options": {"most_words": 3}}
    study = routing_study(tmp_path, at(serve(wordy_about_ticket_0)), tasks=[task])
    write_csv(tmp_path / "tickets.csv", [["text"], ["Ticket 0"], ["Ticket 1"]])
    cli("run", study)

    scores = scores_of(study)
    assert set(scores["metric"]) == {"brevity"}
    assert set(scores["score"]) == {50}


def test_a_metric_is_imported_only_when_it_is_used(new_metrics):
    metric_class("accuracy")
    assert "made_up_metrics" not in sys.modules
    metric_class("brevity")
    assert "made_up_metrics" in sys.modules


def test_a_label_task_never_imports_sacrebleu():
    program = """
import sys
from promptdial.core.records import Dataset
from promptdial.scoring.marking import Marker
from promptdial.tasks.definitions import builtin_tasks

Marker(builtin_tasks()["sentiment_2class"], Dataset("dataset", ()))
assert "sacrebleu" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", ["accuracy", "f1", "decisiveness"])
def test_a_metric_that_needs_labels_is_refused_without_them(new_metrics, name):
    with pytest.raises(PromptDialError, match=f"'{name}' needs `labels`"):
        metric_for(task_scored_by(name), Dataset("dataset", ()))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("judge", True),
        ("kindness", True),
        ("exact", False),
        ("judge.py:judge", False),
        ("no_such_metric", False),
    ],
)
def test_a_metric_says_whether_it_needs_a_judge(new_metrics, name, expected):
    assert needs_judge(task_scored_by(name)) is expected


@pytest.mark.parametrize("name", ["judge", "llm_judge", "kindness"])
def test_a_judged_metric_cannot_be_a_further_metric(new_metrics, name, tmp_path):
    entry = TaskSpec(**ROUTING, also=[name])
    message = "a judge cannot be one of the `also` metrics"
    with pytest.raises(PromptDialError, match=message):
        define([entry], tmp_path)


def test_every_entry_leads_to_a_class_and_no_name_is_taken_twice():
    names = list(METRICS)
    for name, entry in METRICS.items():
        assert isinstance(metric_class(name), type)
        names += entry.aliases
    assert len(set(names)) == len(names)
