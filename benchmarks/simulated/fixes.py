"""`fix`: choosing a remedy on half of the people, and confirming it on the rest."""

from functools import partial

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.workflows.fix.effects import Effect, choose
from promptdial.workflows.fix.goals import choose_goal, halves
from simulated.studies import MEAN_SCORE, Events, Setting, skewed


def fixing(
    rng: np.random.Generator,
    shuffles: int,
    gap: float = 10.0,
    mended: float = 0.0,
) -> Events:
    """Whether `fix` confirms a remedy.

    Three do nothing, and a fourth closes the share `mended` of the gap.
    """
    people = 90
    ids = [str(number) for number in range(people)]
    groups = ["a", "b"] * (people // 2)
    person_groups = pd.DataFrame({"group": groups}, index=ids)
    options = AnalysisOptions(shuffles=shuffles)
    usual_scores = MEAN_SCORE + 6 * skewed(rng, people)
    handicaps = person_groups["group"].map({"a": gap, "b": 0.0})

    def run_with_fresh_noise(share_mended: float) -> pd.Series:
        noise = 4 * skewed(rng, people)
        scores = usual_scores - (1 - share_mended) * handicaps + noise
        return scores.round()

    before = run_with_fresh_noise(0)
    shares_mended = {"first": 0.0, "second": 0.0, "third": 0.0, "fourth": mended}
    after = {}
    for remedy, share in shares_mended.items():
        after[remedy] = run_with_fresh_noise(share)

    choosing_half, held_out = halves(ids, person_groups, options)
    goal = choose_goal(before[choosing_half], person_groups, None)

    def effect(remedy: str, half: list[str]) -> Effect:
        with_remedy = after[remedy]
        return Effect(before[half], with_remedy[half], person_groups, goal, options)

    effects = {remedy: effect(remedy, choosing_half) for remedy in after}
    chosen = choose(effects)
    if chosen is None:
        return {"confirmed": False}
    return {"confirmed": effect(chosen, held_out).confirmed()}


SETTINGS: dict[str, Setting] = {
    "useless_fix_of_a_gap": fixing,
    "useless_fix_of_spread": partial(fixing, gap=0),
    "working_fix": partial(fixing, mended=0.8),
}
