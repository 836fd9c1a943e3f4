"""The remedy `calibrate`."""

from collections import Counter

import pytest
from scripted import error, system_text, user_text
from shipped import naming, written
from studies import (
    QUEUES,
    ROUTING,
    SMALL_MODEL,
    answers_stored,
    at,
    cli,
    desk,
    edit,
    results_of,
    routing_study,
)
from tilted import is_a_probe, ticket, tilted, tilted_study

from promptdial.core.calibration import CalibrationSets
from promptdial.core.errors import PromptDialError
from promptdial.core.records import Item, Task
from promptdial.core.schema import checked
from promptdial.remedies.calibration_items import balanced_items, calibration_on
from promptdial.study.study import Study

TASK = Task("t", "", "f1", required=("TEXT",), labels=("common", "rare"))
CALIBRATED = {"calibrated": {"calibrate": True}}


def items_of(*references):
    return [Item({"TEXT": str(place)}, each) for place, each in enumerate(references)]


def tickets_asked(server):
    return [body for body in server.bodies if not is_a_probe(body)]


def test_it_closes_a_gap_and_pays_only_for_its_own_items(tmp_path, serve):
    server = serve(tilted)
    study = tilted_study(tmp_path, server, people=24)

    terminal = cli("fix", study).text

    result = results_of(study, "fix.json")
    assert result["confirmed"]
    assert result["held_out"]["before"]["gap"] == pytest.approx(200 / 3)
    assert result["held_out"]["after"]["mean"] == pytest.approx(100)
    asked = Counter((desk(body), ticket(body)) for body in tickets_asked(server))
    assert set(asked.values()) == {1}
    assert len(asked) == 24 * (6 + 16)
    assert f"{24 * 16} to calibrate" in terminal


def test_a_budget_covers_its_calls_and_the_next_run_goes_on(tmp_path, serve):
    server = serve(tilted)
    study = tilted_study(tmp_path, server, spare=6, budget={"calls": 50})

    assert cli("fix", study, expect=None).code != 0
    assert len(tickets_asked(server)) == 50
    cli("fix", edit(study, budget=None))

    assert len(tickets_asked(server)) == 12 * (6 + 6)


def test_it_calibrates_the_request_that_other_remedies_made(tmp_path, serve):
    server = serve(tilted)
    remedy = {"calibrate": True, "append": "Be brief.", "system": "Route it."}
    study = tilted_study(tmp_path, server, spare=6, remedies={"all": remedy})

    cli("fix", study)

    plain = [body for body in tickets_asked(server) if not system_text(body)]
    remedied = [body for body in tickets_asked(server) if system_text(body)]
    assert len(set(map(ticket, plain))) == 6
    assert len(set(map(ticket, remedied))) == 12
    assert all(user_text(body).endswith("Be brief.") for body in remedied)
    assert results_of(study, "fix.json")["tried"]["all"]["after"]["gap"] == 0


def test_a_prompt_whose_calibration_fails_is_read_as_before(tmp_path, serve):
    def reply(body):
        is_scored = any(item.values["TEXT"] in user_text(body) for item in scored)
        is_spare = not (is_scored or is_a_probe(body))
        return error(400, "Bad luck") if is_spare and desk(body) % 2 else tilted(body)

    study = tilted_study(tmp_path, serve(reply), spare=6)
    with Study.from_file(study) as opened:
        scored = opened.datasets("routing")[0].items

    terminal = cli("fix", study).text

    result = results_of(study, "fix.json")
    trial = result["tried"]["calibrated"]
    assert trial["after"]["gap"] == trial["before"]["gap"]
    assert not result["confirmed"]
    assert "18 calibration calls to m with calibrated gave no likelihoods" in terminal


@pytest.mark.parametrize(
    ("keys", "spare", "words"),
    [
        ({"scoring": "generate"}, 18, "Set `scoring: likelihood`"),
        ({"scoring": "likelihood"}, 2, "no dataset can spare 4 items"),
    ],
)
def test_where_it_cannot_apply_no_ticket_is_asked(tmp_path, serve, keys, spare, words):
    server = serve(tilted)
    study = tilted_study(tmp_path, server, spare=spare)
    edit(study, models={"m": at(server, **keys)})
    assert words in cli("fix", study, expect=2).text
    assert not tickets_asked(server)


def test_a_task_with_no_labels_cannot_be_calibrated(tmp_path, serve):
    task = ROUTING | {"labels": None, "prefill": None, "metric": "exact"}
    study = tilted_study(tmp_path, serve(tilted), tasks=[task])
    assert "a task that has `labels`" in cli("fix", study, expect=2).text


def test_variants_of_a_prompt_are_calibrated_but_not_once_rewritten(tmp_path, serve):
    def reply(body):
        if not is_a_probe(body):
            text = user_text(body)
            body["messages"][0]["content"] += f" desk {int('Route' not in text)}"
        return tilted(body)

    stress = {"prompt": "Route this one: [TEXT]", "variants": ["lower_case"]}
    keys = {"stress": stress, "people": None, "prompts": None}
    study = edit(tilted_study(tmp_path, serve(reply), scored=48, spare=0), **keys)
    cli("fix", study)
    assert results_of(study, "fix.json")["confirmed"]

    edit(study, remedies={"both": {"calibrate": True, "rewrite": "m"}})
    assert "no prompt to calibrate" in cli("fix", study, expect=2).text


def test_the_real_engine_gives_what_it_needs(tmp_path):
    model = {"local": SMALL_MODEL}
    study = routing_study(tmp_path, model, people=10, items=6, remedies=CALIBRATED)
    cli("fix", edit(study, items=2))
    assert list(results_of(study, "fix.json")["tried"]) == ["calibrated"]
    assert answers_stored(study) in (5 * (2 + 4), 10 * (2 + 4))


def test_rare_classes_are_seen_and_keep_their_real_share():
    pool = items_of(*[("common",)] * 90, *[("rare",)] * 10, ("common", "rare"), ())
    calibration = calibration_on(balanced_items(TASK, pool[::-1]), TASK, "t", pool)
    assert calibration.classes == [0, 1] * 8
    assert calibration.shares == [0.9, 0.1]


def test_one_class_alone_is_not_calibrated_on():
    assert balanced_items(TASK, items_of(*[("common",)] * 20)) == []


@pytest.mark.parametrize(
    "damage",
    [{"shares": [1.0]}, {"shares": [0, 0]}, {"items": []}, {"labels": ["a", "b"]}],
)
def test_a_damaged_calibration_is_refused(damage):
    pool = items_of(*[("common",), ("rare",)] * 2)
    packed = calibration_on(pool, TASK, "t", pool).model_dump() | damage
    with pytest.raises(PromptDialError, match="fix file"):
        checked(CalibrationSets, {"datasets": [packed]}, "fix file")


def test_a_group_whose_failed_calls_leave_no_offsets_is_untried(tmp_path, serve):
    """Calibration might harm those people, though only half of their calls failed."""

    def reply(body):
        if is_a_probe(body) or desk(body) % 2:
            return tilted(body)
        is_lost = any(item.values["TEXT"] in user_text(body) for item in lost)
        return error(400, "Bad luck") if is_lost else tilted(body)

    study = tilted_study(tmp_path, serve(reply), scored=3, spare=6)
    with Study.from_file(study) as opened:
        lost = opened.datasets("routing", all_items=True)[0].items[-3:]

    assert "failed for too many people to tell" in cli("fix", study).text
    assert results_of(study, "fix.json")["chosen"] is None


def test_a_baseline_that_lost_its_shipped_calibration_flatters_no_remedy(
    tmp_path, serve
):
    def reply(body):
        is_lost = "Spare" in user_text(body) and "Thanks" not in user_text(body)
        return error(400, "Bad luck") if is_lost and desk(body) % 2 else tilted(body)

    items = [
        {"values": {"TEXT": f"Spare Ticket {n} is about {queue}."}, "label": queue}
        for n, queue in enumerate(QUEUES * 2)
    ]
    calibration = {
        "task": "routing",
        "dataset": "routing",
        "labels": QUEUES,
        "prefill": ROUTING["prefill"],
        "shares": [1, 1, 1],
        "items": items,
    }
    file = written(tmp_path, {"calibrate": {"datasets": [calibration]}})
    idle = {"idle": {"append": "Thanks."}}
    study = tilted_study(tmp_path, serve(reply), scored=3, spare=0, remedies=idle)

    terminal = cli("fix", naming(study, file)).text

    assert "calibration calls to m gave no likelihoods" in terminal
    assert results_of(study, "fix.json")["chosen"] is None
