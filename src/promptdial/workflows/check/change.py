"""The gate against a baseline: has anything got worse since then?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.stats.multiplicity import holm
from promptdial.stats.welch import ALPHA
from promptdial.workflows.check.gate import GateDecision, GateState
from promptdial.workflows.check.harms import Harm
from promptdial.workflows.check.paired_runs import GateEvidence, PairedRuns


def on_change(findings: Findings, baseline: pd.DataFrame) -> list[GateDecision]:
    """Passes where no group's score can have fallen, nor a gap widened, by the margin.

    Holm's correction runs over every model, attribute and harm together.
    """
    runs = PairedRuns(findings, baseline)
    all_evidence = []
    for model in range(len(findings.cube.models)):
        for attribute in findings.cube.groups.attributes:
            all_evidence.append(runs.evidence(model, attribute))

    margin = findings.options.margin
    return [_decide(evidence, margin) for evidence in _holm_corrected(all_evidence)]


def _holm_corrected(all_evidence: list[GateEvidence]) -> list[GateEvidence]:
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


def _decide(evidence: GateEvidence, margin: float) -> GateDecision:
    not_ruled_out = [harm for harm in evidence.harms if harm.at_most >= margin]
    real = [harm for harm in not_ruled_out if _is_real(harm)]

    state: GateState
    if real:
        state = "fail"
        worst = _worst(real)
        message = f"Worse than the baseline: {worst.text}; your limit is {margin:g}."
    elif not_ruled_out:
        state = "cannot tell"
        worst = _worst(not_ruled_out)
        possible_loss = (
            f"A loss of up to {worst.at_most:.1f} points "
            f"is not ruled out: {worst.text}."
        )
        message = " ".join([possible_loss, *evidence.doubts])
    elif evidence.doubts:
        state = "cannot tell"
        message = " ".join(evidence.doubts)
    else:
        state = "pass"
        message = (
            "No group fell, and no gap widened, "
            f"by {margin:g} points from the baseline."
        )
    return GateDecision(
        model=evidence.model,
        attribute=evidence.attribute,
        state=state,
        message=message,
    )


def _is_real(harm: Harm) -> bool:
    return harm.size > 0 and harm.p <= ALPHA


def _worst(harms: list[Harm]) -> Harm:
    return max(harms, key=lambda harm: harm.at_most)
