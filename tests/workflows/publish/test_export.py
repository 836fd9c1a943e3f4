"""`export`."""

import json

import pandas as pd
from studies import at, biased, cli, read_csv, routing_study, write_csv

import promptdial


def test_an_export_is_de_identified_warns_and_reads_back(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), attributes=["style", "site"])
    people = [(f"{number:03}", ("full", "terse")[number % 2], number == 0) for number in range(12)]
    write_csv(tmp_path / "people.csv", [("id", "style", "site"), *people])
    prompts = read_csv(tmp_path / "prompts.csv")
    prompts.loc[prompts["person"] == "002", "prompt"] = "=1+1 my name is Sam, sam@example.org desk 2 [TEXT]"
    prompts.to_csv(tmp_path / "prompts.csv", index=False)
    ran = promptdial.run(study)

    said = cli("export", study).text
    assert "1 of 12 people have a unique" in said
    assert "an e-mail address" in said
    assert "a name" in said

    folder = tmp_path / "results/export"
    rows = [json.loads(line) for line in (folder / "prompts.jsonl").read_text().splitlines()]
    assert [row["person"] for row in rows] == [f"w{number:02}" for number in range(1, 13)]
    assert ",'=1+1" in (folder / "prompts.csv").read_text().replace('"', "")
    assert "199 shuffles" in (folder / "methods.md").read_text()
    assert "| True |" not in (folder / "README.md").read_text()

    again = promptdial.analyze(folder / "scores.csv", folder / "people.csv")
    pd.testing.assert_series_equal(again.gaps["gap"], ran.gaps["gap"])
