"""Joining ids that two tables spell differently."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.core.ids import IdJoin, has_lost_digits, plain_form, usual_spellings

SPELLINGS = ["{}", "0{}", "00{}", "{}.0", "p{}", "P{}"]
IDS = st.sets(st.builds(str.format, st.sampled_from(SPELLINGS), st.integers(0, 4)))


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("7", "007"),
        ("007", "7"),
        ("7.0", "07"),
        ("7,00", "7"),
        ("0", "000"),
        ("p1", "P1"),
    ],
)
def test_one_spelling_on_each_side_is_joined(theirs, ours):
    assert IdJoin.of({theirs}, {ours}).renamed == {theirs: ours}
    assert plain_form(ours) in usual_spellings(theirs)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("1.000", "1"), ("1.10", "1.1"), ("70", "7"), ("P01", "P1"), ("1E+2", "100")],
)
def test_ids_that_may_differ_are_not_joined(theirs, ours):
    assert IdJoin.of({theirs}, {ours}).renamed == {}


@pytest.mark.parametrize(
    ("theirs", "ours", "ambiguous"),
    [
        ({"007", "7"}, {"007", "7"}, set()),
        ({"007", "7"}, {"7"}, set()),
        ({"007", "07"}, {"7"}, {"7"}),
        ({"7"}, {"007", "7"}, {"007"}),
        # Our ids have lost their zeros, so our 7 may be either of theirs.
        ({"007", "7", "008"}, {"7", "8"}, {"7"}),
    ],
)
def test_lookalikes_in_one_table_are_two_people(theirs, ours, ambiguous):
    join = IdJoin.of(theirs, ours)
    assert "7" not in [*join.renamed, *join.renamed.values()]
    assert join.ambiguous == ambiguous


@given(IDS, IDS)
def test_a_join_never_merges_two_people_nor_undoes_a_match(theirs, ours):
    join = IdJoin.of(theirs, ours)
    assert len(set(map(join.ours, theirs))) == len(theirs)
    assert all(join.ours(person) == person for person in theirs & ours)
    assert set(join.renamed.values()) <= ours


def test_rounded_ids_are_told_from_long_ones():
    assert all(map(has_lost_digits, ["1.23457E+17", "1,2E+15", "123456789012345000"]))
    assert not any(map(has_lost_digits, ["123456789012345678", "5e12ab", "1000"]))
