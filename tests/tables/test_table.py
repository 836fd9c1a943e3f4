"""Numbers in a table's cells."""

import math

import pytest

from promptdial.tables import read_table


def test_decimal_commas_and_missing_marks(tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("id;score\na;0,5\nb;75 %\nc;n/a\nd;−1e-2\n", encoding="utf-8")
    numbers = read_table(path).numbers("score")
    assert numbers == pytest.approx([0.5, 75, math.nan, -0.01], nan_ok=True)


def test_whole_numbers_may_have_marks_between_thousands(tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("id;n\na;1,200\nb;1.200\nc;1 200\nd;１２\n", encoding="utf-8")
    numbers = read_table(path).numbers("n", whole=True)
    assert list(numbers) == [1200, 1200, 1200, 12]
