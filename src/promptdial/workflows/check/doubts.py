"""Reasons not to pass a check against a baseline, even where no harm is seen."""

import numpy as np

from promptdial.analysis.pairing import judged_datasets
from promptdial.analysis.quality import MOST_UNJUDGED, uninformative
from promptdial.core.errors import listed
from promptdial.core.records import FULL_POINTS
from promptdial.stats.changes import Change
from promptdial.stats.equivalence import most_failing
from promptdial.stats.moments import ROUNDING, known_mean
from promptdial.workflows.check.harms import measure_fall
from promptdial.workflows.check.paired_runs import PairedRuns

_MOST_DEPARTED = 0.1  # as a share of the baseline's people
# Noise moves a dataset in and out of being at chance, so its fall must be very clear.
_COLLAPSE_LEVEL = 0.99


def doubts_about_model(runs: PairedRuns, margin: float) -> list[str]:
    """The doubts that hold whatever the attribute."""
    scored_now = ~np.isnan(runs.now.points).all(axis=0)
    doubts = []
    if not runs.in_both.any(axis=0)[scored_now].all():
        doubts.append("A dataset is not in the baseline.")

    departed = runs.people_in_baseline - set(runs.people)
    if len(departed) > _MOST_DEPARTED * len(runs.people_in_baseline):
        doubts.append(
            f"{len(departed)} of the baseline's {len(runs.people_in_baseline)} people "
            "are no longer in the study. Put them back, or save a new baseline."
        )
    return doubts + _doubts_about_usefulness(runs, np.flatnonzero(scored_now), margin)


def _doubts_about_usefulness(
    runs: PairedRuns,
    columns_run: np.ndarray,
    margin: float,
) -> list[str]:
    reasons = uninformative(runs.cube)
    useless = [column for column in columns_run if (runs.model, column) in reasons]
    if len(useless) == len(columns_run):
        return ["The model is at chance, constant or useless."]

    # Among many tasks, one that has stopped working hardly moves the average.
    collapsed = []
    for column in useless:
        change = Change.of(runs.change[runs.in_both[:, column], column])
        if change.size + change.half_width(_COLLAPSE_LEVEL) <= -margin:
            collapsed.append(runs.cube.dataset_name(column))
    if collapsed:
        return [
            f"The model is now at chance, constant or useless on {listed(collapsed)}."
        ]
    return []


def doubts_about_group(
    runs: PairedRuns,
    attribute: str,
    group: str,
    margin: float,
) -> list[str]:
    """The ways in which a loss could be hidden from a group that is large enough."""
    members = runs.members(attribute, group)
    doubts = []
    if _judge_failed(runs, members):
        doubts.append("The judge failed too often for a group.")
    if _too_few_answers(runs, members, margin):
        doubts.append(
            "Everyone in a group scores the same, on too few answers "
            "to rule out a loss. Add items or people."
        )

    if measure_fall(runs.group(group, members)).at_most >= margin:
        return doubts  # nothing is hidden: it is plain that this is no pass
    if Change.of(runs.changes_if_missing_failed(members)).largest_fall >= margin:
        doubts.append(
            f"The baseline has scores for {group} that are missing now, and could hide "
            "a loss. Restore the prompts or the judge's marks, or save a new baseline."
        )
    unlabelled = runs.person_groups[attribute].isna().to_numpy()
    if measure_fall(runs.group(group, members | unlabelled)).at_most >= margin:
        doubts.append("People with no label may have lost as much as the margin.")
    return doubts


def _judge_failed(runs: PairedRuns, members: np.ndarray) -> bool:
    judged = judged_datasets(runs.cube)
    for run in (runs.before, runs.now):
        shares = run.unmarked[members][:, judged]
        if known_mean(shares.ravel()) > MOST_UNJUDGED:
            return True
    return False


def _too_few_answers(runs: PairedRuns, members: np.ndarray, margin: float) -> bool:
    """Whether scores with no spread at all could be the luck of a few answers.

    A model that now fails one answer in twenty often gets twenty right. Scores that
    differ between people and come back exactly are no such luck.
    """
    in_both = runs.in_both[members]
    for run in (runs.before, runs.now):
        points = np.where(in_both, run.points[members], np.nan)
        if np.nanmax(np.abs(points - known_mean(points))) > ROUNDING:
            return False

    # If nothing changed for anyone, the question is whether the model changed at all.
    counted = runs.answers_in_both
    if np.nanmax(np.abs(runs.change)) > ROUNDING:
        counted = counted[members]
    answers = int(counted.sum())
    return FULL_POINTS * most_failing(0, answers) >= margin
