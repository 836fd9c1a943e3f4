"""A run's scores beside the baseline's, so that each person is their own control."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.quality import MOST_UNJUDGED, uninformative
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.scores import CELL
from promptdial.stats.moments import known_mean
from promptdial.workflows.check.harms import Harm, PairedGroup, measure_harms


@dataclass(frozen=True)
class GateEvidence:
    """Everything that bears on whether one model passes on one attribute."""

    model: str
    attribute: str
    harms: list[Harm]
    doubts: list[str]  # reasons not to pass it, even if no harm is seen


class PairedRuns:
    """This run's scores, lined up with the baseline's."""

    def __init__(self, findings: Findings, baseline: pd.DataFrame) -> None:
        self._findings = findings
        self._cube = findings.cube
        self._uninformative = uninformative(findings.cube)

        earlier = baseline[[*CELL, "score"]]
        earlier = earlier.rename(columns={"score": "before"})
        rows = self._cube.rows.merge(earlier, on=CELL, how="left")
        both_runs = ScoreCube(rows, self._cube.person_groups)

        # These are [people, models, datasets].
        now = both_runs.scores
        before = both_runs.values("before")
        self._before = np.where(np.isnan(now), np.nan, before)

        # And these are [people, models].
        self._composite_before = both_runs.composite_of(self._before)
        change_by_task = both_runs.by_task(now - self._before)
        self._composite_change = known_mean(change_by_task, axis=-1)

    def evidence(self, model: int, attribute: str) -> GateEvidence:
        """`model` is a place in the cube's list of models."""
        model_name = self._cube.models[model]
        summary = self._group_summary(model_name, attribute)
        tested = []
        for group in summary["group"]:
            scores = self._group_scores(model, attribute, group)
            if len(scores.change) >= SMALLEST_GROUP:
                tested.append(scores)

        doubts = []
        if not tested or len(tested) < len(summary):
            doubts.append(f"A group has under {SMALLEST_GROUP} people in both runs.")
        doubts += self._doubts_about_datasets(model)
        if (summary["unjudged"] > MOST_UNJUDGED).any():
            doubts.append("The judge failed too often for a group.")

        return GateEvidence(
            model=model_name,
            attribute=attribute,
            harms=measure_harms(tested, self._findings.options),
            doubts=doubts,
        )

    def _group_summary(self, model_name: str, attribute: str) -> pd.DataFrame:
        """This run's figures for the model, with a row for each group."""
        by_group = self._findings.by_group
        of_model = by_group["model"] == model_name
        of_attribute = by_group["attribute"] == attribute
        return by_group[of_model & of_attribute]

    def _group_scores(self, model: int, attribute: str, group: str) -> PairedGroup:
        before = self._composite_before[:, model]
        change = self._composite_change[:, model]
        is_member = self._cube.groups.person_groups[attribute] == group
        in_both_runs = is_member.to_numpy() & ~np.isnan(change)
        return PairedGroup(
            name=group,
            before=before[in_both_runs],
            change=change[in_both_runs],
        )

    def _doubts_about_datasets(self, model: int) -> list[str]:
        scored_now = _has_any_score(self._cube.scores[:, model])
        scored_before = _has_any_score(self._before[:, model])
        datasets_run = np.flatnonzero(scored_now)

        doubts = []
        if not scored_before[datasets_run].all():
            doubts.append("A dataset is not in the baseline.")
        if all((model, dataset) in self._uninformative for dataset in datasets_run):
            doubts.append("The model is at chance or constant.")
        return doubts


def _has_any_score(scores: np.ndarray) -> np.ndarray:
    """Whether anyone has a score on each dataset, given [people, datasets]."""
    return np.asarray(~np.isnan(scores).all(axis=0))
