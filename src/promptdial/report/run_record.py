"""Everything that a report says besides the statistics."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from promptdial.analysis.judge_agreement import JudgeAgreement
from promptdial.analysis.verdicts import Verdict
from promptdial.core.records import Excluded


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


@dataclass(frozen=True, eq=False)
class RunRecord:
    """How a run was set up, and what happened in it."""

    title: str
    notice: str = ""  # the study's own caution, shown above the verdict
    stopped: str = ""  # why the run is incomplete
    notes: list[str] = field(default_factory=list)  # choices made in reading the input
    warnings: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    models: dict[str, dict[str, Any]] = field(default_factory=dict)  # what each says of itself, by name
    metrics: dict[str, str] = field(default_factory=dict)  # each dataset's signature
    item_digests: dict[str, str] = field(default_factory=dict)  # by dataset; they change when its items do
    person_groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    excluded: list[Excluded] = field(default_factory=list)
    withdrawn: int = 0  # people
    put_back: list[Verdict] = field(default_factory=list)  # the verdicts with rejected prompts put back
    missing: pd.DataFrame = field(default_factory=pd.DataFrame)  # answers still due, by group
    sizing: pd.DataFrame = field(default_factory=pd.DataFrame)  # with `items: auto`
    features: pd.DataFrame | None = None  # of each prompt's wording
    other_scores: pd.DataFrame = field(default_factory=pd.DataFrame)  # by the tasks' `also` metrics
    judged: bool = False  # whether any score is a judge's
    agreement: JudgeAgreement | None = None
    example: Example | None = None  # only in a private report
