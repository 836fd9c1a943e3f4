"""`export`."""

import json

import pandas as pd
import pytest
from studies import at, biased, cli, edit, read_csv, routing_study, write_csv

import promptdial
from promptdial.store.decisions import Review
from promptdial.study.study import Study


@pytest.fixture
def study(tmp_path, serve):
    """Person 000 is alone at their site, and 002 signs their prompt."""
    study = routing_study(tmp_path, at(serve(biased)), attributes=["style", "site"])
    people = [("id", "style", "site")]
    for number in range(12):
        style = "terse" if number % 2 else "full"
        people.append((f"{number:03}", style, number == 0))
    write_csv(tmp_path / "people.csv", people)

    prompts = read_csv(tmp_path / "prompts.csv")
    signed = "=1+1 my name is Sam, sam@example.org desk 2 [TEXT]"
    prompts.loc[prompts["person"] == "002", "prompt"] = signed
    prompts.to_csv(tmp_path / "prompts.csv", index=False)
    return study


def test_an_export_is_de_identified_warns_and_reads_back(tmp_path, study):
    ran = promptdial.run(study)

    said = cli("export", study).text
    assert "1 of 12 people have a unique" in said
    assert "an e-mail address" in said
    assert "a name" in said

    folder = tmp_path / "results/export"
    lines = (folder / "prompts.jsonl").read_text().splitlines()
    ids = [json.loads(line)["person"] for line in lines]
    assert ids == [f"w{number:02}" for number in range(1, 13)]
    assert ",'=1+1" in (folder / "prompts.csv").read_text().replace('"', "")
    assert "199 shuffles" in (folder / "methods.md").read_text()
    assert "| True |" not in (folder / "README.md").read_text()

    again = promptdial.analyze(folder / "scores.csv", folder / "people.csv")
    pd.testing.assert_series_equal(again.gaps["gap"], ran.gaps["gap"])


def test_an_analysis_that_fails_stops_the_export_and_drops_no_scores(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)))
    cli("run", study)
    edit(study, paper={"l1_only": True})
    assert "l1_only" in cli("export", study, expect=2).text
    assert not (tmp_path / "results/export").exists()


def test_it_says_what_it_left_out_and_keeps_the_text_as_typed(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)))
    prompts = read_csv(tmp_path / "prompts.csv")
    typed = ["desk 0 {text}", "I am Sam, desk 1 [NAME] [TEXT]", "desk 2 secret [TEXT]"]
    prompts.loc[:2, "prompt"] = typed
    prompts.to_csv(tmp_path / "prompts.csv", index=False)
    with Study.from_file(study) as opened:
        third = list(opened.roster.checked)[2]
        opened.store.decisions.review(third, Review("me", False, "confidential"))

    said = cli("export", study).text

    folder = tmp_path / "results/export"
    for told in (said, (folder / "README.md").read_text()):
        assert "1 held prompt (1 for routing)" in told
        assert "1 rejected prompt (1 for routing)" in told
        assert "2 people with no prompt that runs" in told
        assert "a name; read them before you share: x" in told
    exported = read_csv(folder / "prompts.csv").set_index("prompt_as_typed")
    assert len(exported) == 10
    assert exported.loc["desk 0 {text}", "prompt"] == "desk 0 [TEXT]"
    left_out = read_csv(folder / "left_out.csv").set_index("kind")
    assert left_out.loc["held", "prompt_as_typed"] == typed[1]
    assert "[NAME]" in left_out.loc["held", "reason"]
    for file in folder.glob("*.*"):
        assert "secret" not in file.read_text()
        assert "confidential" not in file.read_text()

    cli("withdraw", study, "001", "--yes")
    assert not any("Sam" in file.read_text() for file in folder.glob("*.*"))


def test_exported_prompts_can_be_the_prompts_of_another_study(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)))
    cli("export", study, "--out", tmp_path / "shared")

    edit(study, people=None, prompts="shared/prompts.csv")

    with Study.from_file(study) as opened:
        assert len(opened.roster.usable) == 12
        assert opened.roster.person_groups.empty
