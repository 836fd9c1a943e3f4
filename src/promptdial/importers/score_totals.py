"""Scores that are marks out of a number in another column, as 16 is out of 20."""

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.importers.coded_names import coded
from promptdial.tables import Table, fold
from promptdial.tables.table import is_percentage, parse_number

_BEST_SCORES = ("out of", "max score", "max points", "points possible", "possible")
# Beside a `score` of 80, these may be the number of items behind a percentage.
_ITEM_COUNTS = ("total", "n", "items", "n items", "questions")


def _distinct_numbers(table: Table, column: str) -> np.ndarray:
    numbers = np.array(list(map(parse_number, set(table.each_cell(column)))), float)
    return numbers[~np.isnan(numbers)]


def column_of_best_scores(table: Table, score_column: str) -> str | None:
    """The column that says what each score is out of, if there is one."""
    best = table.find(*_BEST_SCORES)
    if table.find("min score"):  # then the two are the range of some repeats
        best = None
    counts_items = best is None and fold(score_column) == "correct"
    if counts_items:
        best = table.find(*_ITEM_COUNTS)
    if best is None or any(map(is_percentage, table.each_cell(score_column))):
        return None

    scores = _distinct_numbers(table, score_column)
    are_fractions = not (scores > 1).any()
    if are_fractions or (counts_items and (scores % 1 > 0).any()):
        return None
    tops = _distinct_numbers(table, best)
    are_whole = bool(tops.size and (tops % 1 == 0).all())
    return best if are_whole and tops.max() >= scores.max() else None


def scales_up_to(table: Table, best: str, score_column: str) -> pd.Categorical:
    """Each row's scale, as a column `scale` would give it."""
    tops = np.asarray(table.numbers(best))
    lacks_a_top = ~(tops > 0) & (np.asarray(table.numbers(score_column)) > 0)
    if lacks_a_top.any():
        raise PromptDialError(
            f"{table.where(int(lacks_a_top.argmax()))}: '{best}' does not say what "
            "the score is out of. Fill it in."
        )
    return coded(f"0-{top:.0f}" for top in tops)
