"""A withdrawal takes a person's rows out of a sheet, and leaves the user's work."""

import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from studies import at, biased, cli, read_csv, routing_study


@pytest.fixture
def study(tmp_path, serve):
    return routing_study(tmp_path, at(serve(biased)))


def test_only_that_persons_rows_leave_a_workbook(tmp_path, study):
    sheet = tmp_path / "second.xlsx"
    cli("review", study, "--sheet", sheet, "--no-samples")
    book = openpyxl.load_workbook(sheet)
    book.create_sheet("notes")["A1"] = "mine"
    for row in book.active.iter_rows(min_row=2):
        row[2].comment = Comment(f"about {row[2].value}", "second")
    book.save(sheet)
    cli("withdraw", study, "003", "--yes")
    book = openpyxl.load_workbook(sheet)
    prompts = [row[2] for row in book.active.iter_rows(min_row=2)]
    assert len(prompts) == 11
    assert not any("desk 003" in cell.value for cell in prompts)
    assert all(cell.comment.text == f"about {cell.value}" for cell in prompts)
    assert book["notes"]["A1"].value == "mine"


def test_a_workbooks_formulas_still_point_at_their_own_rows(tmp_path, study):
    sheet = tmp_path / "second.xlsx"
    cli("review", study, "--sheet", sheet, "--no-samples")
    book = openpyxl.load_workbook(sheet)
    for number in range(2, 14):
        book.active[f"G{number}"] = f"=LEN(C{number})"
    book.save(sheet)
    cli("withdraw", study, "003", "--yes")
    column = openpyxl.load_workbook(sheet).active["G"]
    formulas = [cell for cell in column[1:] if cell.value]
    assert len(formulas) == 11
    assert all(cell.value == f"=LEN(C{cell.row})" for cell in formulas)


def test_a_workbook_that_cannot_be_saved_whole_is_named_and_left(tmp_path, study):
    sheet = tmp_path / "second.xlsx"
    cli("review", study, "--sheet", sheet, "--no-samples")
    book = openpyxl.load_workbook(sheet)
    book.active.add_chart(BarChart(), "J2")
    book.save(sheet)
    before = sheet.read_bytes()
    assert str(sheet) in cli("withdraw", study, "003", "--yes").text
    assert sheet.read_bytes() == before


def test_a_csv_sheet_keeps_its_title_notes_and_separator(tmp_path, study):
    sheet = tmp_path / "second.csv"
    cli("review", study, "--sheet", sheet, "--no-samples")
    table = read_csv(sheet).assign(reason="two\nlines")

    def with_title_and_note(rows):
        body = rows.to_csv(index=False, sep=";")
        return f"Second review\n\n{body}\nChecked twice by me\n"

    sheet.write_text(with_title_and_note(table), encoding="utf-16")
    cli("withdraw", study, "003", "--yes")
    rest = table[~table["prompt"].str.contains("desk 003")]
    assert sheet.read_text("utf-8-sig") == with_title_and_note(rest)


def test_links_stay_on_their_rows_and_a_note_about_a_row_stays(tmp_path, study):
    sheet = tmp_path / "second.xlsx"
    cli("review", study, "--sheet", sheet, "--no-samples")
    book = openpyxl.load_workbook(sheet)
    id_cells = book.active["A"][1:]
    for cell in id_cells:
        cell.hyperlink = f"https://example.org/{cell.value}"
    book.create_sheet("notes").append(["alike", *(cell.value for cell in id_cells)])
    book.save(sheet)

    cli("withdraw", study, "003", "--yes")
    book = openpyxl.load_workbook(sheet)
    id_cells = [cell for cell in book.active["A"][1:] if cell.value]
    assert len(id_cells) == 11
    assert all(cell.hyperlink.target.endswith(cell.value) for cell in id_cells)
    assert book["notes"]["A1"].value == "alike"
