"""The saved points that a check of wordings is compared with."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.outputs.names import ITEM_POINTS, STRESS
from promptdial.tables import read_table
from promptdial.tables.table import tidy
from promptdial.workflows.stress.item_points import PointsRow, request_id
from promptdial.workflows.stress.result import StressResult, WordingKey
from promptdial.workflows.stress.scores import WordingScores
from promptdial.workflows.stress.wordings import StressPlan, WordedDataset

_NAMES = ("model", "dataset", "wording", "standard", "request_id", "reading")
_SAVE_ANEW = (
    "Save a new baseline with `promptdial stress`, from a model that you trust."
)


class _Asked(NamedTuple):
    """What one wording of a dataset asks, and what it is compared with."""

    standard: str
    items: frozenset[str]


@dataclass(frozen=True)
class WordingBaseline:
    """The stress_points.csv of an earlier `stress` or `check`."""

    path: Path
    rows: dict[WordingKey, dict[str, PointsRow]]  # by their `request_id`

    @classmethod
    def read(cls, path: Path) -> "WordingBaseline":
        """Reads that table. Its folder may be named, or any file of `stress` there."""
        if path.is_dir():
            path = path / ITEM_POINTS
        elif path.name in STRESS.heads:
            path = path.with_name(ITEM_POINTS)
        table = read_table(path) if path.is_file() else None
        if table is None or not set(PointsRow._fields) <= set(table.columns):
            raise PromptDialError(
                f"{path} is missing, or holds no wordings' points. This study has no "
                "prompts, so its baseline is the results of `promptdial stress` or of "
                f"an earlier check, with their {ITEM_POINTS}."
            )

        columns = [
            table.names(name) if name in _NAMES else table.numbers(name)
            for name in PointsRow._fields
        ]
        rows: dict[WordingKey, dict[str, PointsRow]] = defaultdict(dict)
        for row in map(PointsRow._make, zip(*columns)):
            rows[row.model, row.dataset, row.wording][row.request_id] = row
        return cls(path, dict(rows))

    def require_comparable(
        self, plan: StressPlan, readings: Mapping[WordingKey, str]
    ) -> None:
        """Raises unless a change in the points could only come from the models."""
        for model in dict.fromkeys(model for model, _, _ in readings):
            self._require_same_requests(model, plan)
        for key, reading in readings.items():
            _, dataset, _ = key
            saved = self._rows_of(key).values()
            if {row.reading for row in saved} != {reading}:
                raise self._refusal(
                    f"scored '{dataset}' in another way: the metric, labels, "
                    "`scoring`, `reader`, `judge` or rules of reading have changed"
                )

    def beside(self, result: StressResult) -> list[WordingScores]:
        """The baseline's scores, laid out as each of the result's are."""
        datasets = {worded.dataset.name: worded for worded in result.plan.datasets}
        return [self._as(scores, datasets[scores.dataset]) for scores in result.scores]

    def _rows_of(self, key: WordingKey) -> dict[str, PointsRow]:
        model, dataset, wording = map(tidy, key)  # as they were read
        return self.rows.get((model, dataset, wording), {})

    def _as(self, now: WordingScores, worded: WordedDataset) -> WordingScores:
        figures = np.full((4, *now.points.shape), np.nan)
        failures = np.zeros(now.points.shape)
        for place, wording in enumerate(worded.wordings):
            saved = self._rows_of((now.model, now.dataset, wording.name))
            for column, item in enumerate(worded.dataset.items):
                if wording.has(item):
                    row = saved[request_id(wording, item)]
                    values = (row.points, row.could_gain, row.could_lose, row.turns)
                    figures[:, place, column] = values
                    failures[place, column] = row.failed
        points, gains, losses, turns = figures
        return now._replace(
            points=points,
            gains=np.nan_to_num(gains),
            losses=np.nan_to_num(losses),
            turns=turns,
            failures=failures,
        )

    def _require_same_requests(self, model: str, plan: StressPlan) -> None:
        saved = {}
        for (its_model, dataset, wording), rows in self.rows.items():
            if its_model == tidy(model):
                standard = next(iter(rows.values())).standard
                saved[f"{dataset}: {wording}"] = _Asked(standard, frozenset(rows))
        if not saved:
            models = listed(dict.fromkeys(name for name, _, _ in self.rows))
            raise self._refusal(f"has no model called '{model}', but only {models}")

        planned = _asked_in(plan.datasets)
        for name, learnt in _asked_in(plan.learnt_from).items():
            if name in saved:  # it may be from before the fix
                remaining = saved[name].items - learnt.items
                saved[name] = saved[name]._replace(items=remaining)
        if added := [name for name in planned if name not in saved]:
            raise self._refusal(f"lacks these wordings: {listed(added)}")
        if dropped := [name for name in saved if name not in planned]:
            raise self._refusal(f"has wordings that the study lacks: {listed(dropped)}")
        for name, now in planned.items():
            before = saved[name]
            if now.standard != before.standard:
                raise self._refusal(f"compares '{name}' with another standard")
            if now.items != before.items:
                shared = len(now.items & before.items)
                raise self._refusal(
                    f"has {counted(len(before.items), 'item')} for '{name}' and the "
                    f"study has {len(now.items):,}, of which {shared:,} have the same "
                    "words and answer"
                )

    def _refusal(self, difference: str) -> PromptDialError:
        return PromptDialError(f"The baseline {self.path} {difference}. {_SAVE_ANEW}")


def _asked_in(datasets: Sequence[WordedDataset]) -> dict[str, _Asked]:
    asked = {}
    for worded in datasets:
        for wording in worded.wordings:
            items = {request_id(wording, item) for item in worded.items_of(wording)}
            if items:
                name = f"{tidy(worded.dataset.name)}: {tidy(wording.name)}"
                asked[name] = _Asked(tidy(wording.standard), frozenset(items))
    return asked
