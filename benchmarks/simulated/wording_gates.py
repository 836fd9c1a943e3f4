"""`plan` and `check --baseline` for a study of wordings, beside the real ruling."""

from functools import partial

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.workflows.check.gate import ExitCode, exit_code
from promptdial.workflows.check.wording_change import on_change
from promptdial.workflows.stress.effects import compare_wordings
from promptdial.workflows.stress.power import detectable_loss, items_to_pass
from promptdial.workflows.stress.scores import WordingScores
from simulated.stress import pass_or_fail
from simulated.studies import Events, Setting

_MARGIN = 5
_ACCURACY = 0.8


def _scores(points: np.ndarray) -> WordingScores:
    wordings, items = points.shape
    return WordingScores(
        model="m",
        dataset="d",
        wordings=[str(number) for number in range(wordings)],
        points=points,
        requests=np.arange(items),
    )


def planned_loss(
    rng: np.random.Generator, shuffles: int, items: int, flipped: float, wordings: int
) -> Events:
    """The first wording has the loss that `plan` calls detectable."""
    loss = detectable_loss(items, flipped, wordings)
    points = pass_or_fail(rng, items, churn=flipped / 2, wordings=wordings)
    is_kept = (points[0] > 0) & (points[1] > 0)
    chance_of_losing = loss / 100 / (_ACCURACY - flipped / 2)
    points[1, is_kept & (rng.random(items) < chance_of_losing)] = 0
    first, *_ = compare_wordings([_scores(points)], AnalysisOptions(shuffles=shuffles))
    return {"loss": loss, "found": first.is_loss}


def planned_pass(
    rng: np.random.Generator, shuffles: int, flipped: float, wordings: int
) -> Events:
    """No wording loses anything, on the items that `plan` says a pass takes."""
    items = items_to_pass(flipped, _MARGIN, wordings)
    assert items is not None
    points = pass_or_fail(rng, items, churn=flipped / 2, wordings=wordings)
    effects = compare_wordings([_scores(points)], AnalysisOptions(shuffles=shuffles))
    return {"items": items, "passes": all(each.loss_ruled_out for each in effects)}


def against_baseline(
    rng: np.random.Generator,
    shuffles: int,
    items: int,
    noise: float,
    known_loss: float = 0.15,
    shifts: tuple[float, float] = (0.0, 0.0),
    wordings: int = 1,
) -> Events:
    """Two runs of a model that is wrong by chance on the share `noise` of its answers.

    `shifts` are the true changes of the standard's and the first wording's accuracy.
    """
    difficulty = rng.random(items)
    accuracies = np.array([_ACCURACY, *[_ACCURACY - known_loss] * wordings])

    def run(accuracies: np.ndarray) -> list[WordingScores]:
        is_known = difficulty < accuracies[:, np.newaxis] / (1 - noise)
        is_right = is_known & (rng.random(is_known.shape) >= noise)
        return [_scores(100.0 * is_right)]

    before = run(accuracies)
    accuracies[:2] += shifts
    decisions = on_change(before, run(accuracies), AnalysisOptions(shuffles=shuffles))
    code = exit_code(decisions)
    return {"passes": code is ExitCode.PASSED, "fails": code is ExitCode.FAILED}


_steady = partial(against_baseline, items=100, noise=0.0)
_noisy = partial(against_baseline, items=400, noise=0.02)
_FALL = -_MARGIN / 100

SETTINGS: dict[str, Setting] = {
    "wording_plan_loss_1": partial(planned_loss, items=100, flipped=0.1, wordings=1),
    "wording_plan_loss_4": partial(planned_loss, items=60, flipped=0.02, wordings=4),
    "wording_plan_loss_12": partial(planned_loss, items=300, flipped=0.1, wordings=12),
    "wording_plan_pass_1": partial(planned_pass, flipped=0.1, wordings=1),
    "wording_plan_pass_4": partial(planned_pass, flipped=0.02, wordings=4),
    "wording_plan_pass_12": partial(planned_pass, flipped=0.1, wordings=12),
    "wording_baseline_same_steady": partial(_steady, wordings=4),
    "wording_baseline_same_noisy": partial(_noisy, wordings=4),
    "wording_baseline_same_small": partial(_noisy, items=100, noise=0.1, wordings=4),
    "wording_baseline_margin_60": partial(_steady, items=60, shifts=(0, _FALL)),
    "wording_baseline_margin_100": partial(_steady, shifts=(0, _FALL)),
    "wording_baseline_margin_noisy": partial(_noisy, shifts=(0, _FALL)),
    "wording_baseline_margin_both": partial(_noisy, shifts=(_FALL, _FALL)),
    "wording_baseline_margin_left_behind": partial(_noisy, shifts=(-_FALL, 0)),
    "wording_baseline_margin_first_loss": partial(
        _noisy, known_loss=0, shifts=(-_FALL, 0)
    ),
    "wording_baseline_falls_15": partial(
        _noisy, items=150, shifts=(0, -0.15), wordings=4
    ),
}
