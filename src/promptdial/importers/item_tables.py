"""Turning a row for each answer into a table of people by items for each block."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

_Block = tuple[str, str, str]  # a model, a task and a dataset

ItemTables = dict[_Block, pd.DataFrame]
"""For each block, the points with a row for each person and a column for each item.

The columns' names quote no text.
"""

# Where people have items of their own, the table would be huge and nearly empty. What
# the items add to the error is then part of the differences between people.
_MOST_CELLS_FOR_EACH_SCORE = 10
_CELLS_THAT_ALWAYS_FIT = 10**7

_ID = re.compile(r"[\w.:/-]{1,64}", re.ASCII)
_NUMBER = re.compile(r"\d+")


def _blocks(rows: pd.DataFrame) -> Iterator[tuple[_Block, pd.DataFrame]]:
    """What `groupby` gives, without its sorted copy of all the rows."""
    answers = rows[["person", "item", "score"]]
    for model in rows["model"].unique():
        of_model = rows["model"] == model
        for task in rows.loc[of_model, "task"].unique():
            of_task = of_model & (rows["task"] == task)
            for dataset in rows.loc[of_task, "dataset"].unique():
                of_block = of_task & (rows["dataset"] == dataset)
                block = answers if of_block.all() else answers[of_block]
                yield (model, task, dataset), block


def _used_names(column: pd.Series) -> pd.Categorical:
    return column.array.remove_unused_categories()


def _without_texts(names: pd.Index) -> list[str]:
    """The items' names, or their places if they could be somebody's words.

    Ids are one word each, or differ only in their numbers, as "Question 1" does.
    """
    are_single_words = all(map(_ID.fullmatch, names))
    forms = {_NUMBER.sub("", name) for name in names}
    if are_single_words or (len(names) > 1 and _is_one_word(forms)):
        return list(names)
    return [f"#{place + 1}" for place in range(len(names))]


def _is_one_word(texts: set[str]) -> bool:
    return len(texts) == 1 and len(min(texts).split()) == 1


def item_tables(per_item: pd.DataFrame) -> ItemTables:
    """The table of each block whose people largely had the same items."""
    tables = {}
    for key, rows in _blocks(per_item):
        people = _used_names(rows["person"])
        items = _used_names(rows["item"])
        shape = (len(people.categories), len(items.categories))
        most_cells = max(_MOST_CELLS_FOR_EACH_SCORE * len(rows), _CELLS_THAT_ALWAYS_FIT)
        if np.prod(shape) > most_cells:
            continue
        points = np.full(shape, np.nan)
        points[people.codes, items.codes] = rows["score"]
        names = _without_texts(items.categories)
        tables[key] = pd.DataFrame(points, people.categories, names, copy=False)
    return tables
