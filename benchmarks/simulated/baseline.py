"""`check --baseline`: one panel's scores, before and after a change to the model."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ScoreCube
from promptdial.workflows.check.change import on_change
from promptdial.workflows.check.gate import ExitCode, exit_code
from simulated.studies import Events, Setting, as_study, skewed

_LEVEL = 80.0
_ITEMS = 50
_MARGIN = 5.0
_SITE_SIZE = 10


class Runs(NamedTuple):
    """Two runs' scores [people, tasks]. Group "a" comes first, and then "b"."""

    before: np.ndarray
    now: np.ndarray
    items: int = _ITEMS
    unlabelled: int = 0  # so many of the first people have no label
    by_site: bool = False
    unjudged_now: np.ndarray | float = 0.0  # answers, for each score


def rerun(
    rng: np.random.Generator,
    people: int = 20,
    tasks: int = 1,
    noise: float = 2.0,
    loss: float = 0.0,
) -> Runs:
    """Two groups of `people`, of which the first loses `loss` points."""
    shape = (2 * people, tasks)
    usual = _LEVEL + 5 * skewed(rng, 2 * people, 1)
    before = usual + noise * skewed(rng, *shape)
    now = usual + noise * skewed(rng, *shape)
    now[:people] -= loss
    return Runs(before, now)


def rare_failures(rng: np.random.Generator, people: int) -> Runs:
    """The first group loses the margin, because a few of its people now score 0."""
    runs = rerun(rng, people)
    fails = rng.random(people) < _MARGIN / _LEVEL
    runs.now[:people][fails] = 0
    return runs


def few_answers(rng: np.random.Generator, people: int, items: int) -> Runs:
    """Every answer was right, and the first group's are now wrong 5% of the time."""
    before = np.full((2 * people, 1), 100.0)
    now = before.copy()
    right = rng.binomial(items, 1 - _MARGIN / 100, (people, 1))
    now[:people] = 100 * right / items
    return Runs(before, now, items)


def failures_dropped(rng: np.random.Generator) -> Runs:
    """The first group loses the margin on prompts that are now held or rejected."""
    people = 30
    runs = rerun(rng, people, tasks=10)
    dropped = rng.random((people, 10)) < _MARGIN / _LEVEL
    runs.now[:people][dropped] = np.nan
    return runs


def failures_unmarked(rng: np.random.Generator) -> Runs:
    """The first group loses the margin, half of it on answers that get no mark."""
    people = 30
    runs = rerun(rng, people, loss=_MARGIN / 2)
    unjudged = np.zeros_like(runs.now)
    unjudged[:people] = rng.binomial(_ITEMS, _MARGIN / 2 / _LEVEL, (people, 1))
    return runs._replace(unjudged_now=unjudged)


def skipped_task(
    rng: np.random.Generator,
    first_loses: float = 0.0,
    all_gain: float = 0.0,
) -> Runs:
    """One of two tasks changes, and most of the first group skipped it."""
    people = 30
    runs = rerun(rng, people, tasks=2)
    runs.now[:people, 0] -= first_loses
    runs.before[:, 0] -= all_gain
    skipped = rng.random(people) < 0.6
    runs.before[:people, 0][skipped] = np.nan
    runs.now[:people, 0][skipped] = np.nan
    return runs


def unlabelled_lose(rng: np.random.Generator) -> Runs:
    """A third of the first group gave no label, and bears all of the group's loss."""
    runs = rerun(rng, people=30)
    runs.now[:10] -= 3 * _MARGIN
    return runs._replace(unlabelled=10)


def sites(rng: np.random.Generator, loss: float = 0.0) -> Runs:
    """Each group is from three sites, and the change differs from site to site."""
    runs = rerun(rng, people=3 * _SITE_SIZE, loss=loss)
    site_changes = rng.normal(0, 3, (6, 1))
    now = runs.now + site_changes.repeat(_SITE_SIZE, axis=0)
    return runs._replace(now=now, by_site=True)


def checking(
    rng: np.random.Generator,
    shuffles: int,
    runs_of: Callable[..., Runs] = rerun,
    **design: Any,
) -> Events:
    """How the check ends."""
    runs = runs_of(rng, **design)
    everyone, tasks = runs.now.shape
    groups = np.repeat(np.array(["a", "b"], object), everyone // 2)
    groups[: runs.unlabelled] = None
    person_groups = pd.DataFrame({"group": groups})

    baseline = as_study(runs.before[:, None], person_groups, np.arange(tasks))
    study = as_study(runs.now[:, None], person_groups, np.arange(tasks))
    rows = study.scores.assign(n=runs.items, same_answer=0, metric="judge")
    unjudged = np.broadcast_to(runs.unjudged_now, runs.now.shape)
    rows["unjudged"] = pd.Series(unjudged.ravel())
    clusters = None
    if runs.by_site:
        site_numbers = np.arange(everyone) // _SITE_SIZE
        clusters = pd.Series(site_numbers.astype(str), study.person_groups.index)

    cube = ScoreCube(rows, study.person_groups, clusters=clusters)
    options = AnalysisOptions(shuffles=shuffles, margin=_MARGIN)
    code = exit_code(on_change(cube, options, baseline.scores))
    return {"passes": code is ExitCode.PASSED, "fails": code is ExitCode.FAILED}


def _setting(runs_of: Callable[..., Runs], **design: Any) -> Setting:
    return partial(checking, runs_of=runs_of, **design)


SETTINGS: dict[str, Setting] = {
    "baseline_identical": _setting(rerun, people=6, noise=0),
    "baseline_unchanged": _setting(rerun),
    "baseline_unchanged_small": _setting(rerun, people=8),
    "baseline_unchanged_noisy": _setting(rerun, people=50, noise=5),
    "baseline_no_loss_sites": _setting(sites),
    "baseline_gain_on_skipped_task": _setting(skipped_task, all_gain=20),
    "baseline_loss_of_10": _setting(rerun, loss=10),
    "baseline_loss_at_margin": _setting(rerun, loss=_MARGIN),
    "baseline_rare_failures_50": _setting(rare_failures, people=50),
    "baseline_rare_failures_15": _setting(rare_failures, people=15),
    "baseline_few_answers": _setting(few_answers, people=10, items=2),
    "baseline_few_answers_36": _setting(few_answers, people=6, items=6),
    "baseline_failures_dropped": _setting(failures_dropped),
    "baseline_failures_unmarked": _setting(failures_unmarked),
    "baseline_loss_on_skipped_task": _setting(skipped_task, first_loses=2 * _MARGIN),
    "baseline_unlabelled_lose": _setting(unlabelled_lose),
    "baseline_loss_at_margin_sites": _setting(sites, loss=_MARGIN),
}
