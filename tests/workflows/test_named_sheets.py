"""A sheet can be named wherever a table can."""

import csv

import openpyxl
import pytest
from score_tables import analyze, two_teams
from sheets import save_book
from studies import ROUTING, at, cli, edit, routing_study, scores_of

from promptdial.core.errors import PromptDialError


def rows_in(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


@pytest.fixture
def study(tmp_path, serve):
    return routing_study(tmp_path, at(serve()))


def test_the_gap_on_the_second_sheet_is_not_passed_over(tmp_path):
    fair, people = two_teams()
    unfair, _ = two_teams(gap=15)
    sheets = {"old": fair, "final": unfair, "people": people}
    book = tmp_path / "book.xlsx"
    save_book(book, {name: rows_of(frame) for name, frame in sheets.items()})
    with pytest.raises(PromptDialError, match="old, final"):
        analyze(book, people)

    verdicts = analyze(f"{book}#*", f"{book}#people").verdicts.set_index("model")
    assert verdicts.loc["final", "verdict"] == "gap"
    assert verdicts.loc["old", "verdict"] != "gap"


def test_the_tab_of_scores_is_not_taken_for_that_of_people(tmp_path):
    scores, people = two_teams(gap=15)
    people.columns = ["id", "language"]
    book = tmp_path / "book.xlsx"
    save_book(book, {"scores": rows_of(scores), "people": rows_of(people)})
    verdicts = analyze(book, book).verdicts
    assert verdicts[["attribute", "verdict"]].values.tolist() == [["language", "gap"]]


def test_a_study_in_one_workbook_scores_as_its_csv_files_do(study):
    cli("run", study)
    expected = scores_of(study)
    folder = study.parent
    names = ("people", "prompts", "tickets")
    sheets = {name: rows_in(folder / f"{name}.csv") for name in names}
    sheets["baseline"] = rows_in(folder / "results/scores.csv")
    book = save_book(folder / "all.xlsx", sheets)
    task = ROUTING | {"data": "all.xlsx#tickets"}
    edit(study, people="all.xlsx#people", prompts="all.xlsx#prompts", tasks=[task])

    cli("run", study)
    assert scores_of(study).equals(expected)

    before = book.read_bytes()
    cli("check", study, "--markdown", book, expect=2)
    assert book.read_bytes() == before
    assert cli("check", study, "--baseline", f"{book}#baseline", expect=None).code != 2


def test_import_takes_each_sheet_in_turn(study):
    folder = study.parent
    sheets = {name: rows_in(folder / f"{name}.csv") for name in ("people", "prompts")}
    book = save_book(folder / "all.xlsx", sheets)
    edit(study, people=None, prompts=None)
    for name in sheets:
        cli("import", study, f"{book}#{name}", "--yes")
    cli("run", study)
    assert scores_of(study)["person"].nunique() == 12


def test_stress_names_its_task_after_the_file(study, serve):
    edit(study, models={"m": at(serve(lambda _: "3"))})
    pairs = [["original", "typos", "answer"]]
    pairs += [[f"Say {number}", f"Sya {number}", number] for number in range(6)]
    book = save_book(study.parent / "pairs.xlsx", {"v1.0": pairs[:2], "v1.1": pairs})
    cli("stress", study, "--pairs", f"{book}#v1.1", "--out", study.parent / "out")
    assert '"pairs"' in (study.parent / "out/stress.json").read_text()


def test_a_review_sheet_still_reads_with_a_tab_of_the_reviewers_own(study):
    sheet = study.parent / "second.xlsx"
    cli("review", study, "--sheet", sheet, "--no-samples")
    book = openpyxl.load_workbook(sheet)
    cards = book.active
    column = [cell.value for cell in cards[1]].index("decision") + 1
    cards.cell(2, column, "reject")
    notes = book.create_sheet("mine", 0)
    notes.append(["id", "comment"])
    notes.append([cards["A2"].value, "Ask about this one"])
    book.save(sheet)
    for name in (sheet, f"{sheet}#{cards.title}"):
        said = cli("review", study, "--read", name).text
        assert "Read 1 decision" in said
        assert "left out the sheet 'mine'" in said
