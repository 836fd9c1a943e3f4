"""What a run of `stress` found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from promptdial.core.scores import ScoreRow
from promptdial.report.run_record import RunRecord
from promptdial.running.answer_blocks import AskedBlock
from promptdial.workflows.stress.effects import WordingEffect
from promptdial.workflows.stress.flips import Pair
from promptdial.workflows.stress.scores import WordingScores
from promptdial.workflows.stress.wordings import StressPlan, WordedDataset, Wording

# A model, a dataset and a wording.
WordingKey = tuple[str, str, str]


class Compared(NamedTuple):
    """What an effect is about."""

    worded: WordedDataset
    standard: Wording
    wording: Wording

    @property
    def available(self) -> int | None:
        """How many pairs there are in all, if that is known."""
        return self.worded.available.get(self.wording.name)


@dataclass(frozen=True, eq=False)
class StressResult:
    """What each wording does to the scores."""

    effects: list[WordingEffect]
    plan: StressPlan
    scores: list[WordingScores]  # for each model and dataset
    rows: dict[WordingKey, ScoreRow]  # with the counts of failed answers
    readings: dict[WordingKey, str]  # each names all that turned answers into points
    pairs: list[Pair]  # a few to read
    indices: pd.DataFrame  # of sensitivity, with a row for each model and dataset
    margin: float
    record: RunRecord
    # Why a wording is inconclusive, if that is for input or replies that were not read.
    unsettled: str = ""
    store: Path | None = None  # of the study that was run
    asked: Sequence[AskedBlock] = ()  # by which its answers are found in that store
    # Whether the study names these wordings, and no people. Only then do `fix` and
    # `check` go by them.
    is_the_study: bool = False

    def compared(self, effect: WordingEffect) -> Compared:
        worded = self._datasets[effect.dataset]
        by_name = {wording.name: wording for wording in worded.wordings}
        return Compared(worded, by_name[effect.original], by_name[effect.wording])

    @cached_property
    def _datasets(self) -> dict[str, WordedDataset]:
        return {worded.dataset.name: worded for worded in self.plan.datasets}
