"""Packed rows behave as the list that they were made from."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.tables.packed_rows import PackedRows

ROWS = st.lists(st.lists(st.text(st.characters(), max_size=3), max_size=3), max_size=5)


@given(ROWS, st.integers(1, 200), st.slices(600))
def test_rows_come_back_as_they_went_in(some_rows, copies, part):
    rows = [[str(copy), *cells] for copy in range(copies) for cells in some_rows]
    packed = PackedRows(rows)
    assert len(packed) == len(rows)
    assert list(packed) == rows
    assert packed[part] == rows[part]


def test_editing_a_row_that_was_read_changes_nothing():
    packed = PackedRows([["a"], ["b"]])
    packed[-1].append("c")
    assert packed[1] == ["b"]
    with pytest.raises(IndexError):
        packed[2]
