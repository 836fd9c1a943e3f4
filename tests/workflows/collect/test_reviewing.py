"""A second reviewer's sheet."""

import pandas as pd
from studies import ROUTING, at, cli, read_csv, results_of, routing_study, scores_of, write_csv


def test_a_second_reviewers_sheet_rejects_one_prompt_and_frees_another(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(lambda _: "billing")), tasks=[ROUTING, ROUTING | {"name": "again"}])
    rows = [(f"{n:03}", f"=desk {n} [TEXT]", f"again {n} [TEXT]" + " [URGENT]" * (n == 1)) for n in range(12)]
    write_csv(tmp_path / "prompts.csv", [("id", "routing", "again"), *rows])
    cli("review", study, "--sheet", sheet := tmp_path / "second.csv")
    table = pd.read_csv(sheet, dtype=str)
    assert "URGENT" in table["flags"][0] and "terse" not in sheet.read_text()
    table.loc[0, "decision"] = "Accept"
    table.loc[table["prompt"].str.startswith("'=desk 4 "), ["decision", "reason"]] = ["reject", "off task"]
    table.to_csv(sheet, index=False, sep=";", encoding="utf-16")
    assert "Read 2 decisions" in cli("review", study, "--read", sheet).text
    cli("run", study)
    assert read_csv(tmp_path / "results/excluded.csv").values.tolist() == [["004", "routing", "rejected", "off task"]]
    assert len(scores_of(study)) == 23 and len(results_of(study)["put_back"]) == 1
