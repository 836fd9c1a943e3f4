"""The file that `answers` writes: its formats, its safety, and withdrawal from it."""

import csv
import io
import json
import shutil
import stat

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import Scripted
from studies import at, cli, desk, right, routing_study

from promptdial.tables.sifting import sieve_of
from promptdial.tables.streaming import writer_for

ODD_REPLIES = {
    0: '=HYPERLINK("x")',
    2: 'a\0b\rc\r\nd\u2028e "001",\n001',
    3: "long " * 40_000 + "é",
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    server = Scripted(lambda body: ODD_REPLIES.get(desk(body)) or right(body))
    path = routing_study(tmp_path_factory.mktemp("run"), at(server), people=4, items=3)
    cli("run", path)
    server.close()
    shutil.rmtree(path.parent / "results")  # a withdrawal would write them again
    return path


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished.parent, tmp_path / "study") / finished.name


def records_in(file, encoding="utf-8", separator=","):
    if file.suffix == ".jsonl":
        return [json.loads(line) for line in file.read_text().splitlines()]
    if file.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(file).worksheets[0].values
        return [dict(zip(header, row)) for row in rows]
    csv.field_size_limit(2**30)
    with file.open(newline="", encoding=encoding) as lines:
        return list(csv.DictReader(lines, delimiter=separator))


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_each_format_keeps_text_and_loses_only_who_withdraws(study, tmp_path, ending):
    file = tmp_path / "elsewhere" / f"answers.{ending}"
    said = cli("answers", study, "--out", file).text
    before = records_in(file)
    replies = {int(row["person"]): row["reply"] for row in before}

    assert "only you can read it" in said
    guard = "'" if ending == "csv" else ""
    assert replies[0] == guard + ODD_REPLIES[0]
    if ending == "xlsx":
        assert "Altered 6 cells" in said
        assert openpyxl.load_workbook(file).active["G2"].data_type == "s"
    else:
        assert (replies[2], replies[3]) == (ODD_REPLIES[2], ODD_REPLIES[3])

    assert f"gone from {file}" in cli("withdraw", study, "001", "--yes").text
    assert records_in(file) == [row for row in before if row["person"] != "001"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "9 answers" in cli("answers", study, "--out", file).text
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("name", ["prompts.csv", "mine.csv", "edited.csv", "a.txt"])
def test_it_writes_over_nothing_of_the_users(study, name):
    cli("answers", study, "--out", study.parent / "edited.csv")
    for mine in ("mine.csv", "edited.csv"):
        with (study.parent / mine).open("a") as file:
            file.write("person\n001\n")
    before = {file: file.read_bytes() for file in study.parent.glob("*.csv")}

    assert name in cli("answers", study, "--out", study.parent / name, expect=2).text
    assert {file: file.read_bytes() for file in study.parent.glob("*.csv")} == before
    cli("withdraw", study, "001", "--yes")
    assert (study.parent / "mine.csv").read_text() == "person\n001\n"


def test_withdrawal_keeps_what_was_done_in_a_spreadsheet(study):
    names = ("resaved.csv", "noted.xlsx", "cut.csv", "moved.csv")
    resaved, noted, cut, moved = files = [study.parent / name for name in names]
    for file in files:
        cli("answers", study, "--out", file)
    # Excel drops the zeros from ids, and saves in its own way.
    resaved.write_bytes("note;Person\r\n1;2\r\ncafé;1\r\nété;0\r\n".encode("cp1252"))
    cut.write_text("request\nqueue? desk 001\n")
    book = openpyxl.load_workbook(noted)
    book.active["Z2"] = "001"
    book.create_sheet("picked").append(["person"])
    book["picked"].append(["001"])
    book.save(noted)
    moved.rename(study.parent / "kept.csv")

    said = cli("withdraw", study, "001", "--yes").text

    kept = [{"note": "1", "Person": "2"}, {"note": "été", "Person": "0"}]
    assert records_in(resaved, "utf-8-sig", ";") == kept
    book = openpyxl.load_workbook(noted)
    assert [cell.value for cell in book.active["A"]][1::3] == ["000", "002", "003"]
    assert book.active["Z2"].value == "001"
    assert list(book["picked"].values) == [("person",)]
    assert f"- {cut}, which was left" in said
    assert f"{moved}, if you have moved" in said
    cli("answers", study, "--out", resaved, expect=2)


TEXTS = st.text(st.sampled_from("a=' ,;\t\"\r\n\0é\u2028\ud800{"), max_size=6)


@settings(max_examples=40)
@given(
    rows=st.lists(st.tuples(st.sampled_from(["a", "-b", "c,d"]), TEXTS), max_size=5),
    ending=st.sampled_from([".csv", ".tsv", ".jsonl"]),
)
def test_sifting_is_as_if_the_rows_were_never_written(tmp_path, rows, ending):
    path = tmp_path / f"table{ending}"
    write = writer_for(path)
    with path.open("wb") as file:
        write(file, ["person", "reply"], rows)
    expected = io.BytesIO()
    write(expected, ["person", "reply"], [row for row in rows if row[0] != "-b"])

    sifted = io.BytesIO()
    sieve_of(path, is_unedited=True).copy_without({"-b"}, sifted)
    assert sifted.getvalue() == expected.getvalue()
