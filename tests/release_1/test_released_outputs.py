"""Every file that release 1 wrote is still written, with the same fields and types."""

import json

import pytest
from pinning import ASSISTANT, JUDGE, QUEUES, REFUND, ROUTING, assert_holds, pinned, write_study
from shapes import ALWAYS_EMPTY, shape_of
from studies import cli

PRICED = ASSISTANT | {"price": {"input": 1, "output": 2}}


def panel_study(folder, **keys):
    usual = {
        "prompts": "panel.csv",
        "attributes": ["style", "site"],
        "tasks": [ROUTING | {"also": ["f1"]}, REFUND],
        "models": {"m": PRICED},
        "judge": JUDGE,
        "shuffles": 199,
    }
    return write_study(folder, **usual | keys)


def complete_run(folder):
    """Has a gap, a rejected prompt and an `also` metric, so that every file is written."""
    study = panel_study(folder)
    cli("review", study, "--sheet", "review.csv", "--no-samples")
    rows = (folder / "review.csv").read_text(encoding="utf-8-sig").splitlines()
    first_card = next(row for row in rows if "queue? " in row and "(desk 1)" in row).partition(",")[0]
    (folder / "decisions.csv").write_text(f"id,decision\n{first_card},reject\n")
    cli("review", study, "--read", "decisions.csv")
    cli("run", study, "--out", "out")


def incomplete_run(folder):
    cli("run", panel_study(folder, budget={"calls": 3}), "--out", "out", expect=4)


def run_with_items_auto(folder):
    tickets = [f"Ticket {number} is about {QUEUES[number % 3]}.,{QUEUES[number % 3]}" for number in range(60)]
    (folder / "many.csv").write_text("\n".join(["text,answer", *tickets]))
    tasks = [ROUTING | {"data": "many.csv"}]
    study = write_study(folder, prompts="two_people.csv", tasks=tasks, models={"m": ASSISTANT}, items="auto")
    cli("run", study, "--out", "out")


def run_of_a_local_model(folder):
    study = write_study(folder, prompts="two_people.csv", tasks=[ROUTING], models={"m": {"local": "tiny-model"}})
    cli("run", study, "--out", "out")


def analyze(folder):
    """Has attributes that cannot be separated, and one that cannot be settled."""
    scores = ["person,task,score"]
    people = ["person,style,twin,site"]
    for number in range(20):
        style = ("full", "terse")[number % 2]
        people.append(f"p{number:02},{style},{style} too,{('north', 'south')[number // 2 % 2]}")
        scores.append(f"p{number:02},routing,{80 - 40 * (number % 2) + number % 7}")
        scores.append(f"p{number:02},refund,{70 - 30 * (number % 2) + number % 5}")
    (folder / "scores.csv").write_text("\n".join(scores))
    (folder / "people.csv").write_text("\n".join(people))
    cli("analyze", "scores.csv", "--people", "people.csv", "--prompts", "panel.csv", "--shuffles", 199, "--out", "out")


def stress(folder):
    cli(
        "stress", panel_study(folder), "--task", "routing", "--prompt", "Please route the ticket [TEXT]", "--out", "out"
    )


def fix(folder):
    remedies = {"careful": {"system": "Be careful.", "append": "One word.", "rewrite": "m", "model": "m"}}
    cli("fix", panel_study(folder, remedies=remedies), "--aim", "gap", "--out", "out")


def check(folder):
    """Has a case that fails and one that cannot be told."""
    cli("check", panel_study(folder, tasks=[ROUTING]), "--out", "out", expect=1)


def passing_check(folder):
    study = panel_study(folder, tasks=[REFUND], margin=100)
    cli("check", study, "--junit", "out/junit.xml", "--markdown", "out/summary.md")


def export(folder):
    study = panel_study(folder)
    cli("run", study)
    cli("export", study, "--out", "out")


def import_with_scores(folder):
    answer = {"answer": "Good or bad? [TEXT]", "downstream_scores": {"m": {"1_0": {"sst-1_0-f1_score": 0.75}}}}
    record = {"id": "p00", "profile": {"style": "terse"}, "answers": {"first": answer}}
    (folder / "theirs").mkdir()
    (folder / "theirs/annotator0.json").write_text(json.dumps(record))
    cli("import", write_study(folder, tasks=["sentiment_3class"]), "theirs")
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


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_files_keep_their_names_fields_and_types(folder, server, scenario):
    scenario(folder)
    for name, released in pinned(f"outputs/{scenario.__name__}.yaml").items():
        assert (folder / "out" / name).is_file()
        current = shape_of(folder / "out" / name)
        assert set(released) - set(current) == set(), name
        typed = {field: types for field, types in released.items() if types != ALWAYS_EMPTY}
        assert_holds(typed, current)


def test_the_default_places_are_the_same(folder, server):
    study = panel_study(folder, tasks=[REFUND], margin=100, remedies={"careful": {"system": "Be careful."}})
    cli("run", study)
    cli("check", study, "--baseline", "results")
    cli("fix", study)
    cli("stress", study, "--prompt", "Please tell me how to get the refund.")
    cli("export", study)
    cli("judge-check", study)

    for name in ("results.json", "check/results.json", "check/check.xml", "fix.json", "stress.json"):
        assert (folder / "results" / name).is_file()
    assert (folder / "results/export/people.csv").is_file()
    assert (folder / "judge-check.csv").is_file()
    summary = (folder / "results/check/check.md").read_text(encoding="utf-8")
    assert "## PromptDial check: passed" in summary
    assert "| model | attribute | result | why |" in summary
    assert "| m | style | pass |" in summary
