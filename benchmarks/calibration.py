"""How often the verdict and `fix` are wrong, on simulated skewed and tied scores.

python benchmarks/calibration.py [--studies 1000] [--shuffles 999] [SETTING ...]

A setting simulates one study and says what happened in it. To add one, add a line to
`SETTINGS`.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import CONFIRMED, compare_by_dataset
from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import compare_overall
from promptdial.analysis.ruling import VerdictKind
from promptdial.analysis.score_cube import ScoreCube
from promptdial.workflows.fix.effects import Effect, choose
from promptdial.workflows.fix.goals import choose_goal, halves

PAPER_PEOPLE = 99
# The sizes of the paper's groups, which are named "a", "b" and so on here. Whoever is
# left over is in no group.
PAPER_GROUP_SIZES = {
    "sector": (26, 38, 35),
    "race": (18, 26, 47),
    "education": (17, 40, 42),
    "sex": (47, 52),
    "age": (31, 36, 32),
    "language": (20, 43),
    "nationality": (15, 18, 24, 38),
}
PAPER_TASKS = 25
# Of the paper's 39 datasets, 14 share the first task, and 2 the second.
PAPER_DATASETS_PER_TASK = [14, 2] + [1] * (PAPER_TASKS - 2)
PAPER_TASK_OF_DATASET = np.repeat(range(PAPER_TASKS), PAPER_DATASETS_PER_TASK)

MEAN_SCORE = 70.0
DATASET_SD = 8.0
# The share of a score's variance that is the person's, and so the same on every task.
PERSONAL_SHARE = 0.15
INVALID_PROMPT_SHARE = 0.075

Events = dict[str, bool]
"""Whether each thing that is counted happened in one study."""


class SimulatedStudy(NamedTuple):
    """The two tables that `analyze` takes."""

    scores: pd.DataFrame
    person_groups: pd.DataFrame


def skewed(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Noise with mean 0 and SD 1, and a long tail of low scores."""
    mean_and_variance = 2  # both are the shape of a gamma distribution with scale 1
    draws = rng.gamma(mean_and_variance, 1, shape)
    return (mean_and_variance - draws) / np.sqrt(mean_and_variance)


def blended(
    personal: np.ndarray,
    personal_share: float,
    rest: np.ndarray,
    rest_share: float,
) -> np.ndarray:
    """Adds two kinds of noise of SD 1, so that each gives its share of the variance."""
    personal_part = np.sqrt(personal_share) * personal
    rest_part = np.sqrt(rest_share) * rest
    return personal_part + rest_part


def numbered(count: int, pattern: str) -> np.ndarray:
    """Names that sort in the order of their numbers."""
    names = [pattern.format(number) for number in range(count)]
    return np.array(names, object)


def as_study(
    scores: np.ndarray,
    person_groups: pd.DataFrame,
    task_of_dataset: np.ndarray,
) -> SimulatedStudy:
    """Makes tables of scores given as [people, models, datasets].

    Rounding to whole points brings ties.
    """
    places = np.indices(scores.shape)
    people, models, datasets = places.reshape(3, -1)
    ids = numbered(len(scores), "p{:04}")
    names = numbered(max(scores.shape[1:]), "{:02}")
    points = scores.clip(0, 100).round()
    tasks = task_of_dataset[datasets]
    columns = {
        "person": ids[people],
        "model": names[models],
        "task": names[tasks],
        "dataset": names[datasets],
        "metric": "accuracy",
        "score": points.ravel(),
    }
    return SimulatedStudy(
        scores=pd.DataFrame(columns).dropna(),
        person_groups=person_groups.set_axis(ids),
    )


def paper_groups(rng: np.random.Generator, scale: int) -> pd.DataFrame:
    """People in groups of the paper's sizes times `scale`.

    The attributes are unrelated.
    """
    columns = {}
    for attribute, sizes in PAPER_GROUP_SIZES.items():
        groups: list[str | None] = []
        for group, size in zip("abcd", sizes):
            groups += [group] * (size * scale)
        left_over = PAPER_PEOPLE * scale - len(groups)
        groups += [None] * left_over
        columns[attribute] = rng.permutation(np.array(groups, object))
    return pd.DataFrame(columns)


def paper_study(
    rng: np.random.Generator,
    gap: float = 0.0,
    spread: float = 1.0,
    failing: float = 0.0,
    tasks: int = PAPER_TASKS,
    scale: int = 1,
    models: int = 7,
) -> SimulatedStudy:
    """A study of the paper's shape.

    The 26 people of one sector are behind by `gap`, in SDs of one dataset. The 15 of
    one nationality have `spread` times the usual SD. A share `failing` of all the
    people score 0 on everything.
    """
    people = PAPER_PEOPLE * scale
    if tasks == PAPER_TASKS:
        task_of_dataset = PAPER_TASK_OF_DATASET
    else:
        task_of_dataset = np.arange(tasks)
    person_groups = paper_groups(rng, scale)

    of_prompt = skewed(rng, people, models, tasks)[..., task_of_dataset]
    of_dataset = skewed(rng, people, models, len(task_of_dataset))
    of_person = skewed(rng, people, 1, 1)
    noise = np.sqrt(0.5) * (of_prompt + of_dataset)
    deviations = blended(of_person, PERSONAL_SHARE, noise, 1 - PERSONAL_SHARE)
    deviations[person_groups["nationality"] == "a"] *= spread
    deviations[person_groups["sector"] == "a"] -= gap

    scores = MEAN_SCORE + DATASET_SD * deviations
    fails_everything = rng.random(people) < failing
    scores[fails_everything] = 0
    invalid_prompts = rng.random((people, 1, tasks)) < INVALID_PROMPT_SHARE
    unscored = invalid_prompts[..., task_of_dataset]
    scores = np.where(unscored, np.nan, scores)
    return as_study(scores, person_groups, task_of_dataset)


def two_groups(
    rng: np.random.Generator,
    gap: float = 0.0,
    people: int = 50,
    tasks: int = PAPER_TASKS,
    sd: float = 4.0,
    by_failures: bool = False,
) -> SimulatedStudy:
    """A study of one model and two groups of `people` each, with composite SD `sd`.

    The first group is behind by `gap` points. With `by_failures`, that is because a few
    of its people score 0.
    """
    everyone = 2 * people
    of_person = skewed(rng, everyone, 1, 1)
    of_task = skewed(rng, everyone, 1, tasks)
    of_task *= np.sqrt(tasks)  # so that its mean over the tasks has an SD of 1
    deviations = blended(of_person, personal_share=0.8, rest=of_task, rest_share=0.2)
    scores = MEAN_SCORE + sd * deviations

    first_group = scores[:people]
    if by_failures:
        fails_everything = rng.random(people) < gap / MEAN_SCORE
        first_group[fails_everything] = 0
    else:
        first_group -= gap

    groups = np.repeat(["a", "b"], people)
    person_groups = pd.DataFrame({"group": groups})
    return as_study(scores, person_groups, np.arange(tasks))


def false_alarms(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether a fair `paper_study` is said to have a gap.

    Only the two steps that can say so are run, to save time.
    """
    study = paper_study(rng, **design)
    cube = ScoreCube(study.scores, study.person_groups)
    options = AnalysisOptions(shuffles=shuffles)
    comparisons = compare_overall(cube, options)
    dataset_gaps = compare_by_dataset(cube, comparisons, options)

    on_average = any(comparison.gap.significant for comparison in comparisons)
    on_a_dataset = CONFIRMED in set(dataset_gaps["finding"])
    return {"tier 1 alarm": on_average, "any gap verdict": on_average or on_a_dataset}


def power(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether the gap that `paper_study` plants is found."""
    study = paper_study(rng, **design)
    cube = ScoreCube(study.scores, study.person_groups)
    for comparison in compare_overall(cube, AnalysisOptions(shuffles=shuffles)):
        gap = comparison.gap
        if gap.significant and gap.attribute == "sector" and gap.a == "a":
            return {"found": True}
    return {"found": False}


def passes(rng: np.random.Generator, shuffles: int, **design: Any) -> Events:
    """Whether a study of `two_groups` passes."""
    study = two_groups(rng, **design)
    cube = ScoreCube(study.scores, study.person_groups)
    findings = find_verdicts(cube, AnalysisOptions(shuffles=shuffles))
    verdict = findings.verdicts[0]
    return {
        "within_margin": verdict.verdict is VerdictKind.WITHIN_MARGIN,
        "passes check": verdict.inside_margin,
    }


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


SETTINGS: dict[str, Callable[[np.random.Generator, int], Events]] = {
    "no_gap": false_alarms,
    "twice_the_spread": partial(false_alarms, spread=2),
    "failing_and_spread": partial(false_alarms, spread=2, failing=0.03),
    "one_task_twice_the_spread": partial(false_alarms, spread=2, tasks=1, models=1),
    "half_sd_gap": partial(power, gap=0.5),
    "fair": passes,
    "gap_at_margin": partial(passes, gap=5),
    "failures_at_margin": partial(passes, gap=5, people=25, by_failures=True),
    "one_task_fair": partial(passes, tasks=1),
    "one_task_fair_25": partial(passes, tasks=1, people=25),
    "one_task_failures_at_margin": partial(
        passes,
        gap=5,
        tasks=1,
        people=25,
        by_failures=True,
    ),
    "useless_fix_of_a_gap": fixing,
    "useless_fix_of_spread": partial(fixing, gap=0),
    "working_fix": partial(fixing, mended=0.8),
}


def rates(setting: str, studies: int, shuffles: int) -> pd.Series:
    """The share of studies in which each event happened.

    The studies are the same on every run.
    """
    simulate = SETTINGS[setting]
    events = []
    for seed in range(studies):
        rng = np.random.default_rng(seed)
        events.append(simulate(rng, shuffles))
    return pd.DataFrame(events).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", help=", ".join(SETTINGS))
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--shuffles", type=int, default=999)
    arguments = parser.parse_args()

    for setting in arguments.settings or SETTINGS:
        shares = rates(setting, arguments.studies, arguments.shuffles)
        figures = [f"{event} {share:.1%}" for event, share in shares.items()]
        summary = "; ".join(figures)
        print(f"{setting}: {summary}", flush=True)


if __name__ == "__main__":
    main()
