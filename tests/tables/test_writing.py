"""Written tables are safe to open in a spreadsheet, and read back unchanged."""

import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import HEADER

from promptdial.tables import read_table
from promptdial.tables.writing import table_bytes

AWKWARD_CHARACTERS = "ab ,;\t\n\"'=+-@1é我|#{[\\"
CELLS = st.text(st.sampled_from(AWKWARD_CHARACTERS), max_size=12)
PAIRS_OF_CELLS = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5)
FORMULA_STARTS = ("=", "+", "-", "@")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


def with_ids(pairs):
    return [[f"p{number}", *pair] for number, pair in enumerate(pairs)]


@given(PAIRS_OF_CELLS)
def test_a_csv_file_has_no_formulas_and_reads_back(folder, pairs):
    rows = with_ids(pairs)
    written = folder / "table.csv"
    written.write_bytes(table_bytes(written, HEADER, rows, for_excel=True))
    assert read_table(written, HEADER).rows == rows
    with written.open(newline="", encoding="utf-8") as file:
        for row in csv.reader(file):
            for cell in row:
                assert not cell.startswith(FORMULA_STARTS)


@given(PAIRS_OF_CELLS)
def test_a_workbook_has_no_formulas_and_reads_back(folder, pairs):
    rows = with_ids(pairs)
    written = folder / "table.xlsx"
    written.write_bytes(table_bytes(written, HEADER, rows, for_excel=True))
    assert read_table(written, HEADER).rows == rows
    for row in openpyxl.load_workbook(written).active:
        for cell in row:
            assert cell.data_type != "f"
