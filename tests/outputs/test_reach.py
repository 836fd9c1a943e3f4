"""Outputs that are saved from Python, linked, or written without a ledger."""

import os
import time

import pytest
from studies import at, cli, read_csv, routing_study

import promptdial
from promptdial.outputs.folder import FileInTheWay, OutputFolder
from promptdial.workflows.start.starters import write_demo

RELEASED_EXPORT = {
    "prompts.jsonl": '{"person": "w1", "task": "routing", "prompt": "[TEXT]"}\n',
    "README.md": "# Data card\n",
    "methods.md": (
        "# Methods\n\nWe used 1 prompt written by 1 person for 1 task, "
        "after excluding 0 as invalid or on review. We used PromptDial 0.1.0.\n"
    ),
}


@pytest.fixture
def study(tmp_path, serve):
    return routing_study(tmp_path, at(serve()), items=3)


def people_in(path):
    return set(read_csv(path)["person"])


def test_a_withdrawal_reaches_what_python_saved(tmp_path, study):
    results = promptdial.run(study)
    saved = tmp_path / "saved"
    results.save(saved)
    cli("withdraw", study, "003", "--yes")
    assert "003" not in people_in(saved / "scores.csv") | people_in(
        saved / "features.csv"
    )

    with pytest.raises(promptdial.PromptDialError, match="has withdrawn since"):
        results.save(tmp_path / "later")
    assert not (tmp_path / "later").exists()


def test_a_withdrawal_names_what_a_link_leads_to_and_edits_a_linked_sheet(
    tmp_path, study
):
    cli("run", study)
    cli("review", study, "--sheet", tmp_path / "sheet.csv", "--no-samples")
    (tmp_path / "shared").mkdir()
    for name in ("results/scores.csv", "results/features.csv", "sheet.csv"):
        link = tmp_path / name
        link.symlink_to(link.rename(tmp_path / "shared" / link.name))

    said = cli("withdraw", study, "003", "--yes").text
    assert "shared/scores.csv" in said
    assert "shared/features.csv" in said
    assert "003" not in people_in(tmp_path / "results/scores.csv")
    assert len(read_csv(tmp_path / "shared/sheet.csv")) == 11


def test_a_sheet_that_was_left_loses_the_rows_at_the_next_withdrawal(tmp_path, study):
    sheet = tmp_path / "sheet.csv"
    cli("review", study, "--sheet", sheet, "--no-samples")
    whole = sheet.read_bytes()
    sheet.write_bytes(whole.replace(b"id,", b"key,", 1))
    assert str(sheet) in cli("withdraw", study, "003", "--yes").text

    sheet.write_bytes(whole)
    assert str(sheet) not in cli("withdraw", study, "003", "--yes").text
    assert len(read_csv(sheet)) == 11


def test_a_file_in_place_of_the_folder_stops_every_call(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server))
    assert "no folder" in cli("run", study, "--out", study, expect=2).text
    assert server.bodies == []


@pytest.mark.parametrize(
    ("old", "new", "seconds_later"),
    [("We used 1", "We took 1", 0), ("excluding 0", "excluding 2", 10)],
)
def test_an_edit_of_the_methods_is_seen_with_no_ledger(
    tmp_path, old, new, seconds_later
):
    for name, text in RELEASED_EXPORT.items():
        (tmp_path / name).write_text(text)
    folder = OutputFolder(tmp_path)
    (methods,) = folder.check_free(["methods.md"])

    methods.write_text(methods.read_text().replace(old, new))
    edited_at = time.time() + seconds_later
    os.utime(methods, (edited_at, edited_at))
    with pytest.raises(FileInTheWay):
        folder.write({"methods.md": "new"})
    assert folder.delete(["methods.md"]) == [methods]


def test_a_demo_that_was_cut_short_is_finished_but_replaces_nothing(tmp_path):
    study = write_demo(tmp_path)
    study.unlink()
    assert write_demo(tmp_path).is_file()

    study.unlink()
    (tmp_path / "reviews.csv").write_text("mine")
    with pytest.raises(
        promptdial.PromptDialError, match=r"reviews\.csv already exists"
    ):
        write_demo(tmp_path)
