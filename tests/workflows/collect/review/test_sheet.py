"""A second reviewer's sheet."""

import pandas as pd
from studies import (
    ROUTING,
    at,
    cli,
    read_csv,
    results_of,
    routing_study,
    scores_of,
    stored,
    write_csv,
)


def study_with_a_held_prompt(folder, server):
    """A study in which twelve people wrote for two tasks.

    Each routing prompt looks like a formula. Person 001's other prompt is held, because
    it has a placeholder that nothing fills.
    """
    tasks = [ROUTING, ROUTING | {"name": "again"}]
    study = routing_study(folder, at(server), tasks=tasks)
    rows = [("id", "routing", "again")]
    for number in range(12):
        routing = f"=desk {number} [TEXT]"
        again = f"again {number} [TEXT]"
        if number == 1:
            again += " [URGENT]"
        rows.append((f"{number:03}", routing, again))
    write_csv(folder / "prompts.csv", rows)
    return study


def new_sheet(study, *flags):
    sheet = study.parent / "second.csv"
    cli("review", study, "--sheet", sheet, *flags)
    return sheet


def decide_first_rows(sheet, decisions):
    table = pd.read_csv(sheet, dtype=str).head(len(decisions))
    table["decision"] = decisions
    table.to_csv(sheet, index=False)


def test_a_second_reviewers_sheet_rejects_one_prompt_and_frees_another(tmp_path, serve):
    study = study_with_a_held_prompt(tmp_path, serve(lambda _: "billing"))
    sheet = new_sheet(study)
    table = pd.read_csv(sheet, dtype=str)
    assert "URGENT" in table["flags"][0]
    assert "terse" not in sheet.read_text()

    table.loc[0, "decision"] = "Accept"
    is_fourth_desk = table["prompt"].str.startswith("'=desk 4 ")
    table.loc[is_fourth_desk, ["decision", "reason"]] = ["reject", "off task"]
    table.to_csv(sheet, index=False, sep=";", encoding="utf-16")
    assert "Read 2 decisions" in cli("review", study, "--read", sheet).text

    cli("run", study)
    excluded = read_csv(tmp_path / "results/excluded.csv")
    assert excluded.values.tolist() == [["004", "routing", "rejected", "off task"]]
    assert len(scores_of(study)) == 23
    assert len(results_of(study)["put_back"]) == 1


def test_reading_a_sheet_says_how_far_the_reviewers_agree(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()))
    sheet = new_sheet(study, "--no-samples")
    decide_first_rows(sheet, ["accept", "accept", "reject", ""])
    cli("review", study, "--read", sheet, "--reviewer", "ann")

    decide_first_rows(sheet, ["y", "n", "r", "a"])
    said = cli("review", study, "--read", sheet, "--reviewer", "bo").text

    summary = "Read 4 decisions. Of the 3 that another reviewer saw, they agree on 2."
    assert summary in said


def test_a_sheet_with_an_unclear_decision_stores_none(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()))
    sheet = new_sheet(study, "--no-samples")
    decide_first_rows(sheet, ["accept", "maybe"])

    said = cli("review", study, "--read", sheet, expect=2).text

    assert "'maybe' is no decision" in said
    assert stored(study, "SELECT * FROM reviews") == []
