"""The gate against a baseline: has anything got worse since then?"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.equivalence import most_failing
from promptdial.stats.moments import count_known
from promptdial.stats.multiplicity import holm
from promptdial.stats.welch import ALPHA
from promptdial.workflows.check.doubts import doubts_about_group, doubts_about_model
from promptdial.workflows.check.gate import GateDecision, GateState
from promptdial.workflows.check.harms import Harm, PairedGroup, measure_harms
from promptdial.workflows.check.misreading import Misreading
from promptdial.workflows.check.paired_runs import PairedRuns


@dataclass(frozen=True)
class _GateEvidence:
    """Everything that bears on whether one model passes on one attribute."""

    model: str
    attribute: str
    harms: list[Harm]
    doubts: list[str]  # reasons not to pass it, even if no harm is seen
    smallest_group: int  # its people who were scored in both runs
    tasks_averaged: int
    misreading: Misreading


def on_change(
    cube: ScoreCube,
    options: AnalysisOptions,
    baseline: pd.DataFrame,
) -> list[GateDecision]:
    """Passes where no group's score can have fallen, nor a gap widened, by the margin.

    Holm's correction runs over every model, attribute and harm together.
    """
    all_evidence = []
    for model in range(len(cube.models)):
        runs = PairedRuns(cube, model, baseline)
        model_doubts = doubts_about_model(runs, options.margin)
        for attribute in cube.groups.attributes:
            all_evidence.append(_evidence(runs, attribute, model_doubts, options))

    corrected = _holm_corrected(all_evidence)
    return [_decide(evidence, options.margin) for evidence in corrected]


def _evidence(
    runs: PairedRuns,
    attribute: str,
    model_doubts: list[str],
    options: AnalysisOptions,
) -> _GateEvidence:
    compared = runs.in_both.any(axis=1)
    sizes = []
    tested = []
    group_doubts = []
    for name in sorted(runs.person_groups[attribute].dropna().unique()):
        members = runs.members(attribute, name)
        size = np.count_nonzero(members & compared)
        sizes.append(int(size))
        if size >= SMALLEST_GROUP:
            tested.append(runs.group(name, members))
            group_doubts += doubts_about_group(runs, attribute, name, options.margin)

    doubts = []
    smallest_group = min(sizes, default=0)
    if smallest_group < SMALLEST_GROUP:
        doubts.append(f"A group has under {SMALLEST_GROUP} people in both runs.")
    doubts += model_doubts + group_doubts

    harms = measure_harms(tested)
    tasks = np.count_nonzero(count_known(runs.cube.by_task(runs.change)))
    if options.per_task and tasks > 1:
        harms += _harms_by_task(runs, attribute, tested)

    names = [group.name for group in tested]
    misreading = Misreading.of(runs, attribute, names, options.per_task)
    if any(misreading.could_hide(harm, options.margin) for harm in harms):
        doubts.append(misreading.sentence)
    return _GateEvidence(
        model=runs.name,
        attribute=attribute,
        harms=harms,
        doubts=list(dict.fromkeys(doubts)),
        smallest_group=smallest_group,
        tasks_averaged=1 if options.per_task else int(tasks),
        misreading=misreading,
    )


def _harms_by_task(
    runs: PairedRuns,
    attribute: str,
    groups: list[PairedGroup],
) -> list[Harm]:
    tasks = runs.cube.tasks
    has_task = ~np.isnan(runs.cube.by_task(runs.change))  # [people, tasks]
    harms = []
    for column, task in enumerate(tasks):
        only_this = np.arange(len(tasks)) == column
        on_task = []
        for group in groups:
            people = has_task[runs.members(attribute, group.name), column].sum()
            if people >= SMALLEST_GROUP:
                on_task.append(group.on(only_this))
            elif has_task[:, column].any():
                text = f"on {task}, {group.name} has under {SMALLEST_GROUP} people"
                harms.append(Harm(text, size=0, at_most=math.inf, p=1))
        for harm in measure_harms(on_task):
            harms.append(harm._replace(text=f"on {task}, {harm.text}"))
    return harms


def _holm_corrected(all_evidence: list[_GateEvidence]) -> list[_GateEvidence]:
    """The same evidence, with each harm's p adjusted for all the others."""
    p_values = []
    for evidence in all_evidence:
        p_values += [harm.p for harm in evidence.harms]
    adjusted = iter(holm(np.array(p_values)))

    corrected = []
    for evidence in all_evidence:
        harms = [harm._replace(p=next(adjusted)) for harm in evidence.harms]
        corrected.append(replace(evidence, harms=harms))
    return corrected


def _decide(evidence: _GateEvidence, margin: float) -> GateDecision:
    not_ruled_out = [harm for harm in evidence.harms if harm.at_most >= margin]
    real = [harm for harm in not_ruled_out if _is_real(harm, evidence.misreading)]

    state: GateState
    if real:
        state = "fail"
        worst = _worst(real)
        message = f"Worse than the baseline: {worst.text}; your margin is {margin:g}."
    elif not_ruled_out:
        state = "cannot tell"
        possible_loss = _possible_loss(_worst(not_ruled_out))
        message = " ".join([possible_loss, *evidence.doubts])
    elif evidence.doubts:
        state = "cannot tell"
        message = " ".join(evidence.doubts)
    else:
        state = "pass"
        message = _no_loss(evidence, margin)
    return GateDecision(
        model=evidence.model,
        attribute=evidence.attribute,
        state=state,
        message=message,
    )


def _possible_loss(harm: Harm) -> str:
    if math.isinf(harm.at_most):
        return f"Too few people or clusters to rule out a loss: {harm.text}."
    return f"A loss of up to {harm.at_most:.1f} points is not ruled out: {harm.text}."


def _no_loss(evidence: _GateEvidence, margin: float) -> str:
    finding = (
        f"No group fell, and no gap widened, by {margin:g} points from the baseline"
    )
    if evidence.tasks_averaged > 1:
        finding += f", on average over {evidence.tasks_averaged} tasks"
    unseen = most_failing(0, evidence.smallest_group)
    return (
        f"{finding}. That is about these people and items: "
        f"a change that fails up to {unseen:.0%} of a group could go unseen."
    )


def _is_real(harm: Harm, misreading: Misreading) -> bool:
    return harm.size > 0 and harm.p <= ALPHA and not misreading.could_make(harm)


def _worst(harms: list[Harm]) -> Harm:
    return max(harms, key=lambda harm: harm.at_most)
