"""A production log: one table with many messages a person."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, repeat
from typing import Self

import numpy as np
import pandas as pd

# What the table of scores calls a log's one task, and its one dataset.
LOG_TASK = "messages"
# What the results call the assistant, if the log names no model.
UNNAMED_MODEL = "model"
# What stands for an empty cell among topics and models.
BLANK = "(blank)"


@dataclass(frozen=True)
class LogColumns:
    """Which of a table's columns hold what."""

    person: str
    score: str | None = None
    text: str | None = None  # what the person wrote
    reply: str | None = None  # what the assistant answered
    model: str | None = None
    adjust: tuple[str, ...] = ()  # what is held equal, such as the topic
    for_judge: bool = False  # if so, `text` and `reply` are needed, by any usual name
    unrated: tuple[str, ...] = ()  # further cells under `score` that mean no rating


@dataclass(frozen=True, eq=False)
class MessageLog:
    """Every message of a log, rated or not, in the order of its file.

    `rows` is numbered from 0, and has these columns:

    - `person` and `model`: categorical, with sorted categories that are all in use.
    - `points`: from 0 to 100, or NaN if the message is unrated.
    - `topic`, only if `columns.adjust` names any: categorical, and never missing.
      It crosses those columns. An empty cell is `BLANK`.
    """

    source: str  # the file, or what messages call a DataFrame
    rows: pd.DataFrame
    columns: LogColumns  # as the table spells them
    scale: str  # as it was read, such as "1 to 5". Empty if there are no scores.
    # Gives a column's cell for each of `rows`. They stay packed until then.
    cells: Callable[[str], Iterator[str]]
    # Gives the file and the row of one of `rows`, for a message.
    where: Callable[[int], str]
    # Whether a judge gave the points. NaN then means that it failed to give a mark.
    judged: bool = False
    # The whole log, if these messages are a sample of it.
    drawn_from: "MessageLog | None" = None

    def texts(self) -> Iterator[str]:
        """What the person wrote in each row. Empty if no column holds it."""
        return self._cells_or_blanks(self.columns.text)

    def replies(self) -> Iterator[str]:
        """What the assistant answered in each row. Empty if no column holds it."""
        return self._cells_or_blanks(self.columns.reply)

    def _cells_or_blanks(self, column: str | None) -> Iterator[str]:
        if column is None:
            return repeat("", len(self.rows))
        return self.cells(column)

    def with_points(self, points: np.ndarray, scale: str) -> Self:
        """The same messages with other scores, such as a judge's."""
        return replace(self, rows=self.rows.assign(points=points), scale=scale)

    def only(self, is_kept: np.ndarray) -> Self:
        """The log with just these rows."""
        places = np.flatnonzero(is_kept)
        rows = self.rows.iloc[places].reset_index(drop=True)
        for name in rows.select_dtypes("category"):
            rows[name] = rows[name].cat.remove_unused_categories()
        return replace(
            self,
            rows=rows,
            cells=lambda column: compress(self.cells(column), is_kept.tolist()),
            where=lambda row: self.where(int(places[row])),
        )
