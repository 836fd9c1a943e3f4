"""The answers table: its columns, and its rows as plain cells."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.answer_rows import COLUMNS, UNRATED, AnswerRow
from promptdial.core.message_log import LOG_TASK, MessageLog
from promptdial.core.progress import Progress
from promptdial.core.records import Outcome
from promptdial.running.answer_blocks import AnswerBlock
from promptdial.running.scoring import INSTANT_ANSWERS
from promptdial.scoring.metrics import needs_judge
from promptdial.tables import fold

# Beside people, a wording could otherwise be taken for a person of the same name.
_BEFORE_A_WORDING = "wording: "
_PROBABILITY_DIGITS = 6


class _Detail(NamedTuple):
    """A column after the attributes. A table has it if it `applies` to any block."""

    name: str
    applies: Callable[[AnswerBlock], object]
    cell: Callable[[AnswerBlock, AnswerRow], object]
    kind: type = object  # of its column in a DataFrame


def _conversation(row: AnswerRow) -> str:
    messages = []
    for said, reply in row.conversation:
        messages.append({"role": "user", "content": said})
        messages.append({"role": "assistant", "content": reply})
    return json.dumps(messages, ensure_ascii=False) if messages else ""


def _probabilities(row: AnswerRow) -> str:
    rounded = {
        label: float(f"{probability:.{_PROBABILITY_DIGITS}g}")
        for label, probability in row.probabilities.items()
    }
    return json.dumps(rounded, ensure_ascii=False) if rounded else ""


_DETAILS = (
    _Detail(
        "standard",
        applies=lambda block: block.is_of_wordings,
        cell=lambda block, row: block.standards.get(row.person, ""),
    ),
    _Detail(
        "repeat",
        applies=lambda block: block.repeats > 1,
        cell=lambda _, row: row.repeat + 1,
        kind=int,
    ),
    _Detail(
        "conversation",
        applies=lambda block: block.asked.block.task.turns,
        cell=lambda _, row: _conversation(row),
    ),
    _Detail(
        "probabilities",
        applies=lambda block: block.asked.block.settings.continuations,
        cell=lambda _, row: _probabilities(row),
    ),
    _Detail(
        "read_by",
        applies=lambda block: block.asked.block.reader,
        cell=lambda _, row: row.read_by,
    ),
    _Detail(
        "judge_reply",
        applies=lambda block: needs_judge(block.asked.block.task),
        cell=lambda _, row: row.judge_reply,
    ),
    _Detail("error", applies=lambda _: True, cell=lambda _, row: row.error),
)


class AnswerTable:
    """A row for each stored answer of some blocks. Rows are made as they are read."""

    def __init__(self, blocks: Sequence[AnswerBlock]) -> None:
        self._blocks = blocks
        self._has_people = any(not block.is_of_wordings for block in blocks)
        attributes = (name for block in blocks for name in block.groups.columns)
        self._attributes = list(dict.fromkeys(attributes))
        self._details = [each for each in _DETAILS if any(map(each.applies, blocks))]

        self.columns = _with_attributes(self._attributes)
        for detail in self._details:
            self.columns.append(_unlike(self.columns, detail.name, "answer_"))

    def rows(self, progress: Progress | None = None) -> Iterator[list[object]]:
        """Block by block, and within each by person. None stands for no group."""
        size = sum(block.size for block in self._blocks)
        if progress is None or size <= INSTANT_ANSWERS:
            progress = Progress()  # a silent one
        progress.start("writing", sum(len(block.people) for block in self._blocks))
        try:
            for block in self._blocks:
                groups = block.groups.reindex(columns=self._attributes)
                group_cells = groups.to_numpy(object, na_value=None).tolist()
                places = range(len(block.people))
                for place in sorted(places, key=block.people.__getitem__):
                    yield from self._rows_of(block, place, group_cells[place])
                    progress.advance()
        finally:
            progress.finish()

    def _rows_of(
        self, block: AnswerBlock, place: int, groups: list[object]
    ) -> Iterator[list[object]]:
        person = block.people[place]
        if block.is_of_wordings and self._has_people:
            person = _BEFORE_A_WORDING + person
        for row in block.rows([place]):
            details = [detail.cell(block, row) for detail in self._details]
            yield [person, *row[1 : len(COLUMNS)], *groups, *details]

    def frame(self) -> pd.DataFrame:
        frame = _frame(self.columns, self.rows())
        details = self.columns[len(COLUMNS) + len(self._attributes) :]
        kinds = {name: each.kind for name, each in zip(details, self._details)}
        return frame.astype(kinds)


def log_frame(log: MessageLog, person_groups: pd.DataFrame) -> pd.DataFrame:
    """A production log as an answers table, in which each message is its own item."""
    return _frame(*log_table(log, person_groups))


def log_table(
    log: MessageLog, person_groups: pd.DataFrame
) -> tuple[list[str], Iterator[list[object]]]:
    """The columns and the rows of `log_frame`."""
    attributes = list(person_groups.columns)
    groups = person_groups.reindex(log.rows["person"].cat.categories)
    group_cells = dict(zip(groups.index, groups.to_numpy(object, na_value=None)))
    unscored = Outcome.UNJUDGED.value if log.judged else UNRATED

    def rows() -> Iterator[list[object]]:
        facts = log.rows[["person", "model", "points"]].itertuples(name=None)
        for fact, text, reply in zip(facts, log.texts(), log.replies()):
            number, person, model, points = fact
            row = AnswerRow(
                person=person,
                model=model,
                task=LOG_TASK,
                dataset=LOG_TASK,
                item=log.where(number),
                request=text,
                reply=reply,
                read="",
                expected="",
                score=points,
                outcome=unscored if math.isnan(points) else Outcome.SCORED.value,
            )
            yield [*row[: len(COLUMNS)], *group_cells[person]]

    return _with_attributes(attributes), rows()


def empty_frame(attributes: Sequence[str]) -> pd.DataFrame:
    return _frame(_with_attributes(attributes), [])


def _with_attributes(attributes: Sequence[str]) -> list[str]:
    """The fixed columns and the attributes. One called `model` is `person_model`."""
    columns = list(COLUMNS)
    fixed = set(map(fold, COLUMNS))
    for name in attributes:
        if fold(name) in fixed:
            name = _unlike([*columns, *attributes], name, "person_")
        columns.append(name)
    return columns


def _unlike(taken: Sequence[str], name: str, prefix: str) -> str:
    """The name, prefixed until it differs from the others by more than case."""
    folded = set(map(fold, taken))
    while fold(name) in folded:
        name = prefix + name
    return name


def _frame(columns: list[str], rows: Iterable[list[object]]) -> pd.DataFrame:
    """Texts stay Python's own, as pandas' strings refuse half a surrogate pair."""
    cells = np.array(list(rows), object).reshape(-1, len(columns))
    frame = pd.DataFrame(cells, columns=columns, dtype=object)
    return frame.astype({"score": float})
