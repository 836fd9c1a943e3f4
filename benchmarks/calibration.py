"""How often the verdict and `fix` are wrong, on simulated studies with skewed, tied scores.

python benchmarks/calibration.py [--studies 1000] [--shuffles 999] [SETTING ...]
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import compare_by_dataset
from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import compare_overall
from promptdial.analysis.score_cube import ScoreCube
from promptdial.workflows.fix.effects import Effect, choose, choose_goal, halves

# The paper's group sizes. Whoever is left over has no label.
SIZES = {
    "sector": (26, 38, 35),
    "race": (18, 26, 47),
    "education": (17, 40, 42),
    "sex": (47, 52),
    "age": (31, 36, 32),
    "language": (20, 43),
    "nationality": (15, 18, 24, 38),
}
TASK_OF = np.array([0] * 14 + [1] * 2 + list(range(2, 25)))  # 39 datasets from 25 prompts
PERSONAL_SHARE, SD, LEVEL = 0.15, 8.0, 70.0


def skewed(rng, *shape):
    """Mean 0 and SD 1, with a long tail of low scores."""
    return (2 - rng.gamma(2, 1, shape)) / np.sqrt(2)


def as_tables(scores, labels, task_of):
    person, model, dataset = np.indices(scores.shape).reshape(3, -1)
    ids = np.array([f"p{number:04}" for number in range(len(scores))], object)
    names = np.array([f"{number:02}" for number in range(40)], object)
    columns = {"person": ids[person], "model": names[model], "task": names[task_of[dataset]], "dataset": names[dataset]}
    rows = pd.DataFrame(columns | {"metric": "accuracy", "score": scores.clip(0, 100).round().ravel()})
    return rows.dropna(), labels.set_axis(ids)


def paper_study(rng, gap=0.0, wide=1.0, failing=0.0, tasks=25, scale=1, models=7):
    """`gap`, in per-dataset SDs, is for the 26 people of one sector; `wide` spreads the 15 of one nationality."""
    people, task_of = 99 * scale, TASK_OF if tasks == 25 else np.arange(tasks)
    labels = pd.DataFrame(
        {
            name: rng.permutation(np.repeat([*"abcd"[: len(sizes)], None], scale * np.array([*sizes, 99 - sum(sizes)])))
            for name, sizes in SIZES.items()
        }
    )
    per_prompt = skewed(rng, people, models, tasks)[..., task_of]
    noise = np.sqrt(0.5) * (per_prompt + skewed(rng, people, models, len(task_of)))
    spread = np.sqrt(PERSONAL_SHARE) * skewed(rng, people, 1, 1) + np.sqrt(1 - PERSONAL_SHARE) * noise
    spread[labels["nationality"] == "a"] *= wide
    spread[labels["sector"] == "a"] -= gap
    scores = LEVEL + SD * spread
    scores[rng.random(people) < failing] = 0
    invalid = rng.random((people, 1, tasks))[..., task_of] < 0.075
    return as_tables(np.where(invalid, np.nan, scores), labels, task_of)


def two_groups(rng, gap=0.0, people=50, tasks=25, sd=4.0, by_failures=False):
    """`sd` is the composite's. With `by_failures` the gap comes from a few people of one group who score 0."""
    own, noise = skewed(rng, 2 * people, 1, 1), skewed(rng, 2 * people, 1, tasks) * np.sqrt(tasks)
    scores = LEVEL + sd * (np.sqrt(0.8) * own + np.sqrt(0.2) * noise)
    if by_failures:
        scores[:people][rng.random(people) < gap / LEVEL] = 0
    else:
        scores[:people] -= gap
    return as_tables(scores, pd.DataFrame({"group": np.repeat(["a", "b"], people)}), np.arange(tasks))


def alarms(rng, shuffles, **shape):
    """The two steps that can raise a `gap`; the rest of the analysis would only take time."""
    panel, options = ScoreCube(*paper_study(rng, **shape)), AnalysisOptions(shuffles=shuffles)
    comparisons = compare_overall(panel, options)
    found = [(one.gap.attribute, one.gap.a) for one in comparisons if one.gap.significant]
    if shape.get("gap"):
        return {"found": ("sector", "a") in found}
    confirmed = (compare_by_dataset(panel, comparisons, options)["finding"] == "confirmed").any()
    return {"tier 1 alarm": bool(found), "any gap verdict": bool(found) or confirmed}


def passes(rng, shuffles, **shape):
    (verdict,) = find_verdicts(ScoreCube(*two_groups(rng, **shape)), AnalysisOptions(shuffles=shuffles)).verdicts
    return {"within_margin": verdict.verdict == "within_margin", "passes check": verdict.inside_margin}


def fixing(rng, shuffles, gap=10.0, mended=0.0):
    """Three useless remedies, and a fourth that closes the share `mended` of the gap. Every run has fresh noise."""
    labels, options = pd.DataFrame({"group": ["a", "b"] * 45}).rename(index=str), AnalysisOptions(shuffles=shuffles)
    behind, own = gap * (labels["group"] == "a"), LEVEL + 6 * skewed(rng, 90)
    before, *remedies = ((own - (1 - share) * behind + 4 * skewed(rng, 90)).round() for share in (0, 0, 0, 0, mended))
    first, held_out = halves(list(labels.index), labels, options)
    goal = choose_goal(before[first], labels, None)
    chosen = choose({n: Effect(before[first], after[first], labels, goal, options) for n, after in enumerate(remedies)})
    confirmed = (
        chosen is not None and Effect(before[held_out], remedies[chosen][held_out], labels, goal, options).confirmed()
    )
    return {"confirmed": confirmed}


SETTINGS = {
    "no_gap": alarms,
    "twice_the_spread": partial(alarms, wide=2),
    "failing_and_spread": partial(alarms, wide=2, failing=0.03),
    "one_task_twice_the_spread": partial(alarms, wide=2, tasks=1, models=1),
    "half_sd_gap": partial(alarms, gap=0.5),
    "fair": passes,
    "gap_at_margin": partial(passes, gap=5),
    "failures_at_margin": partial(passes, gap=5, people=25, by_failures=True),
    "one_task_fair": partial(passes, tasks=1),
    "one_task_fair_25": partial(passes, tasks=1, people=25),
    "one_task_failures_at_margin": partial(passes, gap=5, tasks=1, people=25, by_failures=True),
    "useless_fix_of_a_gap": fixing,
    "useless_fix_of_spread": partial(fixing, gap=0),
    "working_fix": partial(fixing, mended=0.8),
}


def rates(setting, studies, shuffles):
    return pd.DataFrame([SETTINGS[setting](np.random.default_rng(seed), shuffles) for seed in range(studies)]).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", help=", ".join(SETTINGS))
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--shuffles", type=int, default=999)
    options = parser.parse_args()
    for name in options.settings or SETTINGS:
        found = rates(name, options.studies, options.shuffles)
        print(f"{name}: " + "; ".join(f"{key} {share:.1%}" for key, share in found.items()), flush=True)
