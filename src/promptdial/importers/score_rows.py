"""A row for each score that a source gives, in one form for every source."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from promptdial.core.scores import CELL
from promptdial.importers.coded_names import coded, filled_from, renamed, repeated
from promptdial.importers.spelling import commonest_spellings

# The columns that tell one answer from every other.
ANSWER = [*CELL, "item", "repeat"]

# What stands in a column of names that the source lacks.
_DEFAULT_NAMES = {
    "person": "",
    "model": "model",
    "task": "task",
    "dataset": "",
    "metric": "",
    "scale": "",
    "item": "",
    "repeat": "",
    "header": "",  # of the score's column in a wide table
}

Where = Callable[[int], str]
"""For a row's `place`, the words that lead the user to it."""


class ScoreRows(NamedTuple):
    """The scores as they were given.

    Each row has at least a `person`, a `score` and its `place` in the source. One from
    a table also says whether it was written `in_percent`.
    """

    rows: pd.DataFrame
    source: str  # what messages call it
    where: Where

    @classmethod
    def with_places_in_words(cls, rows: pd.DataFrame, source: str) -> Self:
        """From rows that each say `where` they stand."""
        places = rows["where"].tolist()
        numbered = rows.drop(columns="where").assign(place=np.arange(len(rows)))
        return cls(numbered.reset_index(drop=True), source, places.__getitem__)


def _names_in(rows: pd.DataFrame, column: str) -> pd.Categorical:
    default = _DEFAULT_NAMES[column]
    if column not in rows:
        return repeated(default, len(rows))
    if isinstance(rows[column].dtype, pd.CategoricalDtype):
        return rows[column].array
    return coded(rows[column].fillna(default))


def _in_commonest_spelling(names: pd.Categorical) -> pd.Categorical:
    spellings = commonest_spellings(names.value_counts().to_dict())
    return renamed(names, spellings.__getitem__)


def fill_in_names(rows: pd.DataFrame) -> None:
    """Gives the rows every column of names, coded, and with one spelling for each name.

    A task and a dataset stand in for each other.
    """
    if "task" not in rows and "dataset" in rows:
        rows["task"] = rows["dataset"]
    for column in _DEFAULT_NAMES:
        rows[column] = _names_in(rows, column)
    rows["dataset"] = filled_from(rows["dataset"].array, rows["task"].array)
    for column in ("model", "task", "dataset", "metric"):
        rows[column] = _in_commonest_spelling(rows[column].array)
