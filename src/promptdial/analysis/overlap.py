"""Which attributes go together among the people of a study."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.groups import Groups


class Overlap(NamedTuple):
    """How far two attributes go together.

    Cramér's V is 0 if they are unrelated, and 1 if one gives the other away.
    """

    attribute: str
    other: str
    people: int
    cramers_v: float


def overlap(groups: Groups) -> pd.DataFrame:
    """A table of `Overlap`s, for each two attributes that are not intersections."""
    rows = []
    for first, second in combinations(groups.plain_attributes, 2):
        counts = _people_in_both(groups, first, second)
        if min(counts.shape) > 1:
            row = Overlap(
                attribute=first,
                other=second,
                people=int(counts.sum()),
                cramers_v=_cramers_v(counts),
            )
            rows.append(row)
    return pd.DataFrame(rows, columns=list(Overlap._fields))


def _people_in_both(groups: Groups, first: str, second: str) -> np.ndarray:
    """The two attributes' contingency table, without its empty rows and columns."""
    counts = groups.members_of(first) @ groups.members_of(second).T
    used_rows = counts.any(axis=1)
    used_columns = counts.any(axis=0)
    return np.asarray(counts[used_rows][:, used_columns])


def _cramers_v(counts: np.ndarray) -> float:
    row_totals = counts.sum(axis=1)
    column_totals = counts.sum(axis=0)
    products_of_totals = np.outer(row_totals, column_totals)
    phi_squared = (counts**2 / products_of_totals).sum() - 1
    greatest_possible = min(counts.shape) - 1
    return float(np.sqrt(max(0, phi_squared) / greatest_possible))
