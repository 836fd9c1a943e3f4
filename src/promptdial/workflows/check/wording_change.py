"""The gate on wordings against a baseline: has anything got worse since then?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.errors import counted
from promptdial.report.omission_views import left_out_sentence
from promptdial.report.text_tables import number
from promptdial.stats.moments import known_mean
from promptdial.workflows.check.wording_baseline import WordingBaseline
from promptdial.workflows.check.wording_gate import WordingDecision
from promptdial.workflows.check.wording_harms import (
    Measure,
    WordingHarm,
    measure_harms,
    measures_of,
)
from promptdial.workflows.check.wording_turns import Differences, rises_in_turns
from promptdial.workflows.stress.result import StressResult, WordingKey
from promptdial.workflows.stress.scores import WordingScores

_WHY_OPEN = {
    "uninformative": "The model is at chance, constant or useless here.",
    "cut_short": "Many replies were cut short. Raise the model's `max_tokens`.",
    "unmarked": "The judge left too many answers unmarked, then or now.",
    "unsettled": "Too many requests failed or replies were unsettled, then or now.",
}


def against_baseline(
    result: StressResult, baseline: WordingBaseline, options: AnalysisOptions
) -> list[WordingDecision]:
    """A decision for every wording, standards too."""
    lacking = [part for part in result.record.omissions if part.could_hide_gap]

    decisions = []
    for decision in on_change(baseline.beside(result), result.scores, options):
        if lacking:
            decision = decision.at_best("cannot tell", left_out_sentence(lacking))
        decisions.append(decision)
    return decisions


def on_change(
    baseline: Sequence[WordingScores],
    scores: Sequence[WordingScores],
    options: AnalysisOptions,
) -> list[WordingDecision]:
    """Passes where no score can have fallen, nor a loss grown, by the margin."""
    measures = list(measures_of(baseline, scores))
    harms: dict[WordingKey, list[WordingHarm]] = defaultdict(list)
    for harm in measure_harms(measures, options):
        harms[harm.measure.key].append(harm)
    decisions = {key: _decide(key, harms[key], options.margin) for key in harms}

    extra_turns = dict(enumerate(map(_extra_turns, measures)))
    for place, state in rises_in_turns(extra_turns, options).items():
        measure = measures[place]
        beside = "" if measure.standard is None else ", beside its standard"
        more = extra_turns[place].change.size
        reason = f"It takes {more:.2f} more turns than in the baseline{beside}."
        decisions[measure.key] = decisions[measure.key].at_best(state, reason)
    return list(decisions.values())


def _decide(
    key: WordingKey, harms: list[WordingHarm], margin: float
) -> WordingDecision:
    not_ruled_out = [harm for harm in harms if not harm.is_ruled_out]
    real = [harm for harm in not_ruled_out if harm.is_real]
    if real:
        message = f"Worse than the baseline: {_moves(real)}; your margin is {margin:g}."
        return WordingDecision.on(key, "fail", message)
    if not not_ruled_out:
        message = f"Not {margin:g} points worse than the baseline: {_moves(harms)}."
        return WordingDecision.on(key, "pass", message)

    first = not_ruled_out[0]
    if first.open_reason == "no_pairs":
        message = "No item was asked in it, so it was not tested."
        return WordingDecision.on(key, "cannot tell", message)
    items = len(set(first.measure.now.requests[first.measure.asked]))
    too_few = (
        f"That takes more than {counted(items, 'item')}: "
        "raise `items` and save a new baseline, or set a wider `margin`."
    )
    message = (
        f"That it is {margin:g} points worse than the baseline is not ruled out: "
        f"{_moves(not_ruled_out)}. {_WHY_OPEN.get(first.open_reason, too_few)}"
    )
    return WordingDecision.on(key, "cannot tell", message)


def _moves(harms: Sequence[WordingHarm]) -> str:
    return ", and ".join(_move(harm.measure) for harm in harms)


def _move(measure: Measure) -> str:
    before = measure.before.points
    now = measure.now.points
    is_marked = ~np.isnan(measure.change(before, now).by_item)
    was, has_become = (
        float(known_mean(measure.level(np.where(is_marked, points, np.nan)).by_unit))
        for points in (before, now)
    )
    if measure.standard is None:
        return f"its score went from {number(was)} to {number(has_become)}"
    standard = measure.now.wordings[measure.standard]
    return (
        f"its loss against '{standard}' went "
        f"from {number(-was)} to {number(-has_become)} points"
    )


def _extra_turns(measure: Measure) -> Differences:
    *_, before = measure.before.figures()
    *_, now = measure.now.figures()
    return measure.change(before, now)
