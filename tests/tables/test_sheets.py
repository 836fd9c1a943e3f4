"""Which sheets of a workbook are read, and what is said of the others."""

import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import save_book, save_csv

from promptdial.core.errors import PromptDialError
from promptdial.tables import file_of, read_table
from promptdial.tables.sheet_names import sheets_named

HEADER = ["person", "task", "score"]
OLD = [HEADER, ["a", "t", 1], ["b", "t", 2]]
FINAL = [HEADER, ["a", "t", 3], ["b", "t", 4]]
NOTES = [["Collected in May"], ["By the second team"]]
CODEBOOK = [["column", "meaning"], *([name, "what it says"] for name in HEADER)]
PEOPLE = [["person", "language", "age"], ["a", "L1", 31], ["b", "L2", 25]]
SUMMARY = [["task", "score"], ["t", 3.5]]


@pytest.fixture
def book(tmp_path):
    return tmp_path / "book.xlsx"


def scores_in(name):
    return read_table(name, HEADER).cells("score")


@pytest.mark.parametrize(
    "old",
    [
        OLD,
        [["Wave 1"], [], *OLD],
        [["person", "task", "result"], ["a", "t", 1]],
        [[*HEADER, "note"], ["a", "t", 1, "x"]],
        [["person", "t", "u"], ["a", 1, 2], ["b", 3, 4], ["c", 5, 6]],
    ],
    ids=["same", "under a title", "a column renamed", "a column more", "wide"],
)
def test_several_sheets_that_fit_are_a_question(book, old):
    save_book(book, {"old": old, "final": FINAL, "notes": NOTES})
    with pytest.raises(PromptDialError, match=r"old, final\..*book.xlsx#final"):
        read_table(book, HEADER)
    assert scores_in(f"{book}#final") == ["3", "4"]


@pytest.mark.parametrize("names", ["old,final", "old#final", "*", "OLD, Final"])
def test_sheets_are_read_together_and_rows_keep_their_sheet(book, names):
    reordered = [row[::-1] for row in FINAL]
    save_book(book, {"notes": NOTES, "old": OLD, "final": reordered})
    table = read_table(f"{book}#{names}", HEADER)
    assert table.cells("score") == ["1", "2", "3", "4"]
    assert table.only([2]).where(0) == f"{book}, sheet 'final', row 2"
    assert [omission.what for omission in table.omissions] == ["the sheet 'notes'"]


@pytest.mark.parametrize("other", [NOTES, CODEBOOK, SUMMARY, PEOPLE, [HEADER]])
def test_a_sheet_that_is_no_rival_is_reported_and_blocks_nothing(book, other):
    save_book(book, {"other": other, "scores": FINAL, "empty": []})
    table = read_table(book, HEADER)
    assert table.cells("score") == ["3", "4"]
    [omission] = table.omissions
    assert (omission.what, omission.could_hide_gap) == ("the sheet 'other'", False)


def test_a_codebook_is_no_rival_to_a_wide_table(book):
    wide = [["person", "language", "t", "u"], ["a", "L1", 1, 2]]
    codebook = [["name", "meaning"], ["person", "id"], ["language", "the first"]]
    save_book(book, {"codebook": codebook, "scores": wide})
    assert read_table(book, ["person", "id"]).columns == wide[0]


def test_a_hidden_sheet_that_fits_blocks_a_pass_until_sheets_are_named(book):
    save_book(book, {"final": FINAL, "old": OLD}, hidden=["old"])
    for names, blocks in [("", True), ("#*", True), ("#final", False)]:
        table = read_table(f"{book}{names}", HEADER)
        assert table.cells("score") == ["3", "4"]
        assert [omission.could_hide_gap for omission in table.omissions] == [blocks]
    assert scores_in(f"{book}#old") == ["1", "2"]


def test_mistakes_in_naming_sheets(book, tmp_path):
    save_book(book, {"old": OLD, "summary": SUMMARY})
    plain = save_csv(tmp_path / "plain.csv", OLD)
    mistakes = {
        f"{book}#old,new": "no sheet 'new'. Its sheets are: old, summary",
        f"{book}#old,summary": "different headers",
        f"{plain}#old": "has no sheets",
        f"{tmp_path}/boook.xlsx#old": "does not exist",
    }
    for name, message in mistakes.items():
        with pytest.raises(PromptDialError, match=message):
            read_table(name, HEADER)


def test_names_of_files_and_sheets_may_hold_any_mark(tmp_path):
    folder = tmp_path / "run #1"
    folder.mkdir()
    book = save_book(folder / "wave #2.xlsx", {"a, b": OLD, "C# v1.5": FINAL})
    assert scores_in(f"{book}#C# v1.5,a, b") == ["3", "4", "1", "2"]
    assert file_of(folder / "wave #2.xlsx#C# v1.5") == book
    assert scores_in(save_csv(folder / "wave #2.xlsx#3.csv", OLD)) == ["1", "2"]


@given(st.lists(st.text("ab #,", min_size=1), min_size=1, unique=True), st.data())
def test_any_sheet_can_be_named_alone(sheets, data):
    name = data.draw(st.sampled_from(sheets))
    assert sheets_named(name, sheets, "book") == [name]


def test_the_lists_in_a_json_object_are_chosen_as_sheets_are(tmp_path):
    def records(rows):
        return [dict(zip(rows[0], row)) for row in rows[1:]]

    path = tmp_path / "scores.json"
    lists = {"old": records(OLD), "final": records(FINAL), "log": records(CODEBOOK)}
    path.write_text(json.dumps({"count": 2, **lists}))
    with pytest.raises(PromptDialError, match=r"2 lists .*: old, final\."):
        read_table(path, HEADER)
    table = read_table(f"{path}#*", HEADER)
    assert table.cells("score") == ["1", "2", "3", "4"]
    assert [omission.what for omission in table.omissions] == ["the list 'log'"]


def test_hidden_rows_and_errors_are_read_with_a_note(book):
    save_book(book, {"scores": [*OLD, ["c", "t", "#DIV/0!"]]})
    opened = openpyxl.load_workbook(book)
    opened.active.row_dimensions[2].hidden = True
    opened.save(book)
    table = read_table(book, HEADER)
    assert table.cells("score") == ["1", "2", "#DIV/0!"]
    hidden, error = table.notes
    assert "1 hidden or filtered row" in hidden
    assert "#DIV/0! in C4" in error


@pytest.mark.parametrize(
    ("beside", "cells"),
    [(0.9, ["0.57", "0.9"]), (90, ["57%", "90"]), ("90%", ["57%", "90%"])],
)
def test_a_cell_shown_in_percent_is_on_its_neighbours_scale(book, beside, cells):
    save_book(book, {"scores": [HEADER, ["a", "t", 0.57], ["b", "t", beside]]})
    opened = openpyxl.load_workbook(book)
    opened.active["C2"].number_format = "0.0%"
    opened.save(book)
    assert scores_in(book) == cells


@pytest.mark.parametrize(
    ("first", "second", "cells"),
    [
        ("><f>A1</f><v>7</v>", ' t="str"><f>A2</f><v></v>', ["7", ""]),
        ("><f>A1</f><v></v>", "><f>A2</f><v>7</v>", ["=A1", "=A2"]),
        ("><f>A1</f><v>0</v>", "><f>A2</f><v>0</v>", ["=A1", "=A2"]),
    ],
    ids=["one gives empty text", "no value", "the zeros that XlsxWriter leaves"],
)
def test_a_formula_gives_its_value_only_if_it_was_calculated(
    book, first, second, cells
):
    save_book(book, {"scores": OLD})
    with zipfile.ZipFile(book) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(book, "w") as archive:
        for name, xml in parts.items():
            xml = xml.replace(' t="n"><v>1</v>', first)
            archive.writestr(name, xml.replace(' t="n"><v>2</v>', second))
    assert scores_in(book) == cells
