"""What `stress` finds and says when wordings have their own items and standards."""

import json
import zlib

import pytest

import promptdial
from promptdial.core.records import Dataset, Item, Task
from promptdial.workflows.stress import run
from promptdial.workflows.stress.wordings import (
    Origin,
    StressPlan,
    WordedDataset,
    Wording,
)

LABELS = ("weather", "alarm", "music")
STANDARDS = {"north": "", "hills": "north", "south": "", "coast": "south"}


def label_of(number):
    """Seven in ten items are about the weather."""
    return LABELS[max(0, number % 10 - 7)] if number % 10 != 7 else "alarm"


def plan_of(items, lacking):
    """Two standards, each with a dialect. `coast` lacks the last `lacking` items."""
    wordings = []
    for name, standard in STANDARDS.items():
        words = name.upper()
        title = name.title()
        wordings.append(
            Wording(name, f"[{words}]", Origin.PEOPLE, standard, words, title)
        )
    all_items = []
    for number in range(items):
        values = {name.upper(): f"{name} {number} <b>" for name in STANDARDS}
        if number >= items - lacking:
            del values["COAST"]
        all_items.append(Item(values, (label_of(number),)))
    task = Task("intent", "[NORTH]", "accuracy", required=("NORTH",), labels=LABELS)
    worded = WordedDataset(
        task,
        Dataset("intent", tuple(all_items)),
        tuple(wordings),
        suite="dialects",
        available={"hills": 200, "coast": 200},
    )
    return StressPlan([worded], beside_losses={"dialects": "It may be the writer's."})


@pytest.fixture
def stressed(tmp_path, monkeypatch):
    """Runs an assistant, which gets a wording's name and an item's number."""

    def run_with(reply, items=80, lacking=0):
        def assistant(text):
            wording, number, _ = text.split()
            return reply(wording, int(number))

        monkeypatch.setattr(run, "wordings_to_ask", lambda *_: plan_of(items, lacking))
        study = {"models": {"m": assistant}, "shuffles": 199}
        promptdial.stress(study, out=tmp_path, progress=False)
        saved = json.loads(next(tmp_path.rglob("stress.json")).read_text())
        saved["page"] = next(tmp_path.rglob("stress.html")).read_text()
        return saved, {effect["wording"]: effect for effect in saved["effects"]}

    return run_with


def wrong(number):
    return "music" if label_of(number) != "music" else "alarm"


def test_a_loss_leads_a_larger_gain_and_shows_its_pairs(stressed):
    def reply(wording, number):
        if wording == "hills" and number % 4 == 0:
            return "Sorry, I cannot help with that."
        return wrong(number) if wording == "south" and number % 2 else label_of(number)

    saved, effects = stressed(reply)

    assert saved["headline"].startswith(
        "m gives worse answers to Hills: it scores 75.0"
    )
    refusals = "25% of the replies to Hills were refusals, against 0% for "
    assert saved["summary"][0].startswith(refusals)
    assert (effects["hills"]["items_lost"], effects["coast"]["items_gained"]) == (
        20,
        40,
    )
    assert "It may be the writer's." in saved["summary"]
    assert effects["coast"]["original"] == "south"
    assert effects["coast"]["loss_ruled_out"]
    lost = saved["pairs"][0]
    assert (lost["standard"]["text"], lost["standard"]["reply"]) == (
        "north 0 <b>",
        "weather",
    )
    assert (lost["reworded"]["text"], lost["reworded"]["outcome"]) == (
        "hills 0 <b>",
        "refused",
    )
    assert "hills 0 &lt;b&gt;" in saved["page"]
    assert "do not stand for their communities" in saved["page"]


def test_guessing_the_commonest_answer_proves_nothing_beside_skill_elsewhere(stressed):
    def reply(wording, number):
        if wording in ("north", "hills"):
            return label_of(number)
        return "music" if number == 3 else "weather"

    _, effects = stressed(reply)

    assert effects["hills"]["finding"] == "within_margin"
    assert effects["coast"]["score"] > 65
    assert effects["coast"]["open_reason"] == "uninformative"
    assert not effects["coast"]["loss_ruled_out"]


@pytest.mark.parametrize(
    ("lacking", "reason", "items_to_settle"),
    [(20, "", None), (50, "few_items", 55), (80, "no_pairs", None)],
)
def test_an_item_that_a_wording_lacks_is_no_pair(
    stressed, lacking, reason, items_to_settle
):
    _, effects = stressed(lambda _, number: label_of(number), lacking=lacking)

    assert effects["hills"]["finding"] == "within_margin"
    assert effects["coast"]["items"] == 80 - lacking
    assert effects["coast"]["open_reason"] == reason
    assert effects["coast"]["items_to_settle"] == items_to_settle


def test_it_says_when_the_suite_is_too_small_to_settle(stressed):
    def reply(wording, number):
        is_unlucky = zlib.crc32(f"{wording}/{number}".encode()) % 7 == 0
        return wrong(number) if is_unlucky else label_of(number)

    saved, effects = stressed(reply)

    assert saved["finding"] == "inconclusive"
    assert effects["hills"]["items_to_settle"] > 200
    assert "more than there are" in saved["summary"][0]


def test_guessing_another_answer_in_a_dialect_is_no_loss(stressed):
    saved, effects = stressed(lambda name, _: "music" if name == "hills" else "weather")

    assert effects["hills"]["change"] == -60
    assert effects["hills"]["finding"] == "inconclusive"
    assert "proves nothing" in saved["headline"]


def test_replies_cut_short_in_both_wordings_rule_nothing_out(stressed):
    def reply(_, number):
        return "<think>It could be" if number % 7 == 0 else label_of(number)

    saved, effects = stressed(reply)

    assert effects["hills"]["open_reason"] == "cut_short"
    assert "Raise the model's `max_tokens`" in saved["summary"][0]
