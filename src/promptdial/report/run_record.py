"""Everything that a report says besides the statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

import pandas as pd

from promptdial.analysis.judge_agreement import JudgeAgreement
from promptdial.analysis.verdicts import Verdict
from promptdial.core import clock
from promptdial.core.omissions import Omission
from promptdial.core.records import Excluded
from promptdial.core.reuse import Reuse


class MadeFrom(Enum):
    """What the results were made from, which decides what the reader can do next."""

    STUDY_FILE = auto()  # whose name is the record's title
    STUDY_DICT = auto()
    SCORES = auto()  # with no study, and so with no stored answers


class ExampleSide(NamedTuple):
    """What one person asked, and what the model said."""

    group: str
    request: str
    reply: str


class Example(NamedTuple):
    """One item that goes right under one person's prompt and wrong under another's."""

    task: str
    expected: str
    sides: list[ExampleSide]  # the success first


class FailedRequests(NamedTuple):
    """The requests to one model that failed with one error."""

    model: str
    requests: int
    error: str


@dataclass(frozen=True, eq=False)
class RunRecord:
    """How a run was set up, and what happened in it."""

    title: str
    made_at: datetime = field(default_factory=clock.now)
    made_from: MadeFrom = MadeFrom.SCORES

    # The study's caution, which is shown above the verdict.
    notice: str = ""
    # Why the run is incomplete. It is empty for a complete run.
    stopped: str = ""
    # The choices that were made in reading the input.
    notes: list[str] = field(default_factory=list)
    omissions: tuple[Omission, ...] = ()
    warnings: list[str] = field(default_factory=list)

    settings: dict[str, Any] = field(default_factory=dict)
    # What each model says of itself, by its name.
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The signature of each dataset's metric.
    metrics: dict[str, str] = field(default_factory=dict)
    # A digest for each dataset, which changes when its items do.
    item_digests: dict[str, str] = field(default_factory=dict)

    # A row for each person, with their group under each attribute.
    person_groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    # For each of the survey's questions, its groups in the order of the page.
    offered: dict[str, list[str]] = field(default_factory=dict)
    excluded: list[Excluded] = field(default_factory=list)
    # How many people withdrew.
    withdrawn: int = 0
    # The verdicts as they would be with the rejected prompts put back.
    put_back: list[Verdict] = field(default_factory=list)
    # How many of the answers of each model that can drift were not asked this time.
    reuse: list[Reuse] = field(default_factory=list)
    # The answers that are still due, by group.
    missing: pd.DataFrame = field(default_factory=pd.DataFrame)
    failed: list[FailedRequests] = field(default_factory=list)
    # How a pilot chose the number of items, with `items: auto`.
    sizing: pd.DataFrame = field(default_factory=pd.DataFrame)
    # The features of each prompt's wording.
    features: pd.DataFrame | None = None
    # The scores by the tasks' `also` metrics.
    other_scores: pd.DataFrame = field(default_factory=pd.DataFrame)

    # Whether the study lists remedies, in place of the defaults, and none calibrates.
    lacks_calibrate: bool = False
    # Whether any score is a judge's.
    judged: bool = False
    agreement: JudgeAgreement | None = None
    # It quotes people's prompts, so only a private report has it.
    example: Example | None = None
    # Likewise the texts of the items that it names, by task, dataset and item.
    item_texts: dict[tuple[str, str, str], str] = field(default_factory=dict)

    def all_notes(self, further: Sequence[str]) -> list[str]:
        """Why it stopped, its warnings, notes, omissions and `further` notes, once."""
        left_out = map(str, self.omissions)
        notes = [self.stopped, *self.warnings, *self.notes, *left_out, *further]
        return list(dict.fromkeys(filter(None, notes)))
