"""Everything that a report says besides the statistics."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from promptdial.analysis.judge_agreement import JudgeAgreement
from promptdial.analysis.verdicts import Verdict
from promptdial.core.records import Excluded


class Example(NamedTuple):
    """One item that goes right under one person's prompt and wrong under another's."""

    task: str
    expected: str
    sides: list[tuple[str, str, str]]  # group, request and reply; the success first


@dataclass
class RunRecord:
    title: str
    notice: str = ""  # the study's own caution, shown above the verdict
    stopped: str = ""  # why the run is incomplete
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    metrics: dict[str, str] = field(default_factory=dict)  # each dataset's signature
    item_digests: dict[str, str] = field(default_factory=dict)  # by dataset; they change when its items do
    person_groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    excluded: list[Excluded] = field(default_factory=list)
    withdrawn: int = 0
    put_back: list[Verdict] = field(default_factory=list)
    missing: pd.DataFrame = field(default_factory=pd.DataFrame)  # answers still due, by group
    sizing: pd.DataFrame = field(default_factory=pd.DataFrame)  # with `items: auto`
    features: pd.DataFrame | None = None
    other_scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    judged: bool = False
    agreement: JudgeAgreement | None = None
    example: Example | None = None
