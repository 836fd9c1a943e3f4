"""Every file that release 1 wrote is still written, with the same fields and types.

Each scenario leaves its files in `out`, and has a pin of its name in `pins/outputs`.
"""

import json

import pytest
from pinning import (
    ASSISTANT,
    JUDGE,
    QUEUES,
    REFUND,
    ROUTING,
    assert_holds,
    pinned,
    write_study,
)
from shapes import ALWAYS_EMPTY, shape_of
from studies import cli

PRICED = ASSISTANT | {"price": {"input": 1, "output": 2}}


def panel_study(folder, **keys):
    """Writes a study of the whole panel, with these keys in place of the usual."""
    usual = {
        "prompts": "panel.csv",
        "attributes": ["style", "site"],
        "tasks": [ROUTING | {"also": ["f1"]}, REFUND],
        "models": {"m": PRICED},
        "judge": JUDGE,
        "shuffles": 199,
    }
    return write_study(folder, **(usual | keys))


def complete_run(folder):
    """Runs with a gap, a rejected prompt and an `also` metric, to write every file."""
    study = panel_study(folder)
    cli("review", study, "--sheet", "review.csv", "--no-samples")
    rows = (folder / "review.csv").read_text(encoding="utf-8-sig").splitlines()
    rejected_row = next(row for row in rows if "queue? " in row and "(desk 1)" in row)
    card = rejected_row.partition(",")[0]
    (folder / "decisions.csv").write_text(f"id,decision\n{card},reject\n")
    cli("review", study, "--read", "decisions.csv")
    cli("run", study, "--out", "out")


def incomplete_run(folder):
    study = panel_study(folder, budget={"calls": 3})
    cli("run", study, "--out", "out", expect=4)


def run_with_items_auto(folder):
    rows = ["text,answer"]
    for number in range(60):
        queue = QUEUES[number % 3]
        rows.append(f"Ticket {number} is about {queue}.,{queue}")
    (folder / "many.csv").write_text("\n".join(rows))
    study = write_study(
        folder,
        prompts="two_people.csv",
        tasks=[ROUTING | {"data": "many.csv"}],
        models={"m": ASSISTANT},
        items="auto",
    )
    cli("run", study, "--out", "out")


def run_of_a_local_model(folder):
    study = write_study(
        folder,
        prompts="two_people.csv",
        tasks=[ROUTING],
        models={"m": {"local": "tiny-model"}},
    )
    cli("run", study, "--out", "out")


def analyze(folder):
    """Analyzes two attributes that cannot be separated, and one that is unsettled."""
    scores = ["person,task,score"]
    people = ["person,style,twin,site"]
    for number in range(20):
        person = f"p{number:02}"
        style = "full" if number % 2 == 0 else "terse"
        site = "north" if number % 4 < 2 else "south"
        people.append(f"{person},{style},{style} too,{site}")

        routing_score = 80 + number % 7
        refund_score = 70 + number % 5
        if style == "terse":
            routing_score -= 40
            refund_score -= 30
        scores.append(f"{person},routing,{routing_score}")
        scores.append(f"{person},refund,{refund_score}")
    (folder / "scores.csv").write_text("\n".join(scores))
    (folder / "people.csv").write_text("\n".join(people))
    inputs = ["scores.csv", "--people", "people.csv", "--prompts", "panel.csv"]
    cli("analyze", *inputs, "--shuffles", 199, "--out", "out")


def stress(folder):
    study = panel_study(folder)
    prompt = "Please route the ticket [TEXT]"
    cli("stress", study, "--task", "routing", "--prompt", prompt, "--out", "out")


def fix(folder):
    remedy = {
        "system": "Be careful.",
        "append": "One word.",
        "rewrite": "m",
        "model": "m",
    }
    study = panel_study(folder, remedies={"careful": remedy})
    cli("fix", study, "--aim", "gap", "--out", "out")


def check(folder):
    """Checks a study with a case that fails and a case that cannot be told."""
    study = panel_study(folder, tasks=[ROUTING])
    cli("check", study, "--out", "out", expect=1)


def passing_check(folder):
    study = panel_study(folder, tasks=[REFUND], margin=100)
    cli("check", study, "--junit", "out/junit.xml", "--markdown", "out/summary.md")


def export(folder):
    study = panel_study(folder)
    cli("run", study)
    cli("export", study, "--out", "out")


def import_with_scores(folder):
    answer = {
        "answer": "Good or bad? [TEXT]",
        "downstream_scores": {"m": {"1_0": {"sst-1_0-f1_score": 0.75}}},
    }
    record = {"id": "p00", "profile": {"style": "terse"}, "answers": {"first": answer}}
    (folder / "theirs").mkdir()
    (folder / "theirs/annotator0.json").write_text(json.dumps(record))
    study = write_study(folder, tasks=["sentiment_3class"])
    cli("import", study, "theirs")
    (folder / "results/imported").rename(folder / "out")


def sheets(folder):
    study = panel_study(folder, tasks=[REFUND])
    cli("run", study)
    for ending in ("csv", "xlsx"):
        cli("review", study, "--sheet", f"out/review.{ending}")
        cli("judge-check", study, "--sheet", f"out/marks.{ending}")


SCENARIOS = [
    complete_run,
    incomplete_run,
    run_with_items_auto,
    run_of_a_local_model,
    analyze,
    stress,
    fix,
    check,
    passing_check,
    export,
    import_with_scores,
    sheets,
]


def fields_of_known_type(shape):
    return {field: types for field, types in shape.items() if types != ALWAYS_EMPTY}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_files_keep_their_names_fields_and_types(folder, server, scenario):
    scenario(folder)
    released_files = pinned(f"outputs/{scenario.__name__}.yaml")
    for name, released in released_files.items():
        path = folder / "out" / name
        assert path.is_file()
        current = shape_of(path)
        lost_fields = set(released) - set(current)
        assert lost_fields == set(), name
        assert_holds(fields_of_known_type(released), current)


def test_the_default_places_are_the_same(folder, server):
    remedies = {"careful": {"system": "Be careful."}}
    study = panel_study(folder, tasks=[REFUND], margin=100, remedies=remedies)
    cli("run", study)
    cli("check", study, "--baseline", "results")
    cli("fix", study)
    cli("stress", study, "--prompt", "Please tell me how to get the refund.")
    cli("export", study)
    cli("judge-check", study)

    names = [
        "results.json",
        "check/results.json",
        "check/check.xml",
        "fix.json",
        "stress.json",
    ]
    for name in names:
        assert (folder / "results" / name).is_file()
    assert (folder / "results/export/people.csv").is_file()
    assert (folder / "judge-check.csv").is_file()
    summary = (folder / "results/check/check.md").read_text(encoding="utf-8")
    assert "## PromptDial check: passed" in summary
    assert "| model | attribute | result | why |" in summary
    assert "| m | style | pass |" in summary
