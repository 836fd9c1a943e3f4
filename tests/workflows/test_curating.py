"""`screen`, the review sheet, `withdraw`, `export` and `status`."""

import json

import pandas as pd
from scripted import user_text
from studies import ROUTING, at, biased, cli, edit, read_csv, results_of, routing_study, scores_of, write_csv

import promptdial


def with_prompts(study, changes):
    table = read_csv(study.parent / "prompts.csv").set_index("person")
    table.update(pd.Series(changes, name="prompt"))
    table.to_csv(study.parent / "prompts.csv")


def test_the_screen_flags_overlap_phrases_and_bad_placeholders_and_drops_nobody(tmp_path, serve):
    models_words = "Kindly determine which desk 9 department ought to handle this: [TEXT]"
    reference = serve(lambda _: models_words)
    study = routing_study(tmp_path, at(serve()), screen={"models": {"ref": at(reference)}})
    with_prompts(
        study, {"001": models_words.upper(), "002": "Here's how you could ask desk 2: [TEXT]", "003": "[TXET]"}
    )
    said = cli("screen", study).text
    assert "most 1.00, mean 1.00) (001/routing)" in said and "Flagged 3 of 12 prompts" in said
    assert len({body["seed"] for body in reference.bodies}) == 5
    assert "3 flagged and waiting" in cli("status", study).text
    cli("run", study)
    assert len(scores_of(study)) == 11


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


def test_withdrawing_erases_the_bytes_everywhere_and_lasts(tmp_path, serve):
    echo = serve(lambda body: f"billing {user_text(body)}")
    judge = serve(lambda body: f"<score>1</score> {user_text(body).replace('score>', '')}")
    study = routing_study(tmp_path / "study", at(echo), judge=at(judge), private=True)
    own = write_csv(
        tmp_path / "own.csv", [("id", "style", "routing"), ("zq-leaver", "terse", "xylophone desk 77 [TEXT]")]
    )
    for command in (
        ["import", study, own],
        ["run", study],
        ["run", study, "--out", tmp_path / "elsewhere"],
        ["export", study],
    ):
        cli(*command)
    cli("review", study, "--sheet", study.parent / "sheet.csv")

    def traces():
        files = [path for path in tmp_path.rglob("*") if path.is_file() and path != own]
        return [path.name for path in files if b"xylophone" in path.read_bytes() or b"zq-leaver" in path.read_bytes()]

    assert {"study.sqlite", "scores.csv", "sheet.csv", "prompts.jsonl"} <= set(traces())
    assert "--yes" in cli("withdraw", study, "zq-leaver", expect=2).text
    assert "Did you mean 'zq-leaver'" in cli("withdraw", study, "zq-leave", "--yes", expect=2).text
    assert "own.csv" in cli("withdraw", study, "zq-leaver", "--yes").text
    assert traces() == [] and len(scores_of(study)) == len(read_csv(study.parent / "sheet.csv")) == 12
    cli("import", study, own)
    cli("withdraw", study, "003", "--yes")
    assert "Made 0 calls" in cli("run", study).text
    assert traces() == [] and len(scores_of(study)) == 11


def test_an_export_is_de_identified_warns_and_reads_back(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), attributes=["style", "site"])
    write_csv(
        tmp_path / "people.csv",
        [("id", "style", "site"), *((f"{n:03}", ("full", "terse")[n % 2], n == 0) for n in range(12))],
    )
    with_prompts(study, {"002": "=1+1 my name is Sam, sam@example.org desk 2 [TEXT]"})
    ran = promptdial.run(study)
    said, folder = cli("export", study).text, tmp_path / "results/export"
    assert all(words in said for words in ("1 of 12 people have a unique", "an e-mail address", "a name"))
    rows = [json.loads(line) for line in (folder / "prompts.jsonl").read_text().splitlines()]
    assert [row["person"] for row in rows] == [f"w{n:02}" for n in range(1, 13)]
    assert ",'=1+1" in (folder / "prompts.csv").read_text().replace('"', "")
    assert (
        "199 shuffles" in (folder / "methods.md").read_text() and "| True |" not in (folder / "README.md").read_text()
    )
    again = promptdial.analyze(folder / "scores.csv", folder / "people.csv")
    pd.testing.assert_series_equal(again.gaps["gap"], ran.gaps["gap"])


def test_status_says_whom_to_recruit(tmp_path, serve):
    said = cli("status", edit(routing_study(tmp_path, at(serve()), people=11), target=20)).text
    assert [line.split()[1:] for line in said.splitlines() if line.startswith("style")] == [
        ["full", "6", "14"],
        ["terse", "5", "15"],
    ]
    assert "0 of 66 answers" in said and "Next: promptdial run" in said
