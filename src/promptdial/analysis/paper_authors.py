"""The steps in which the authors' code differs from their paper's text.

`paper: {as_authors: true}` takes them. They never reach the verdict.
"""

import re
from collections.abc import Mapping

import numpy as np

from promptdial.analysis.score_cube import DatasetKey, ScoreCube
from promptdial.stats.moments import ROUNDING
from promptdial.tasks.catalogue import builtin_specs

OUTLIER_IQRS = 1.5

# These are scored by F1 and the rest of their task groups are not, so the authors give
# each a range of its own.
_TASKS_WITH_THEIR_OWN_RANGE = ("grammar_classification", "multiple_choice")
# Datasets that were read from the authors' files end in their key.
_KEY_IN_A_NAME = re.compile(r"-(\d+_\d+)$")
_FIRST_KEY = "0_0"
_MIDDLE_OF_RANGE = 50


def key_lengths(cube: ScoreCube) -> np.ndarray:
    """What the authors' Bonferroni correction multiplies p by, for each dataset.

    It is the number of characters in their key for the dataset, such as "2_11".
    """
    return np.array([len(_authors_key(dataset)) for dataset in cube.datasets])


def _authors_key(dataset: DatasetKey) -> str:
    """The number of the task, and of the dataset in it.

    A task that they did not have counts as their first.
    """
    spec = builtin_specs().get(dataset.task)
    if spec is None:
        return _FIRST_KEY
    named_key = _KEY_IN_A_NAME.search(dataset.name)
    if named_key:
        return named_key[1]
    names = [listed.name for listed in spec.datasets or ()]
    place = names.index(dataset.name) if dataset.name in names else 0
    return f"{spec.paper_index}_{place}"


def scores_within_range(
    cube: ScoreCube,
    task_groups: Mapping[str, str],
    trim: bool,
) -> np.ndarray:
    """Scores [people, models, datasets] in percent of their task group's range.

    The range is that of all models. With `trim` it is that of the scores which are no
    outliers in their dataset, and any score outside it is blanked.
    """
    scaled = np.full(cube.scores.shape, np.nan)
    for columns in _datasets_sharing_a_range(cube, task_groups):
        setting_the_range = []
        for column in columns:
            dataset_scores = cube.scores[..., column]
            known = dataset_scores[~np.isnan(dataset_scores)]
            setting_the_range.append(_inliers(known) if trim else known)
        pooled = np.concatenate(setting_the_range)
        if pooled.size:
            scores = cube.scores[..., columns]
            scaled[..., columns] = _in_percent(scores, pooled.min(), pooled.max())
    return scaled


def _datasets_sharing_a_range(
    cube: ScoreCube,
    task_groups: Mapping[str, str],
) -> list[list[int]]:
    columns_by_range: dict[str, list[int]] = {}
    for column, dataset in enumerate(cube.datasets):
        if dataset.task in _TASKS_WITH_THEIR_OWN_RANGE:
            name = dataset.task
        else:
            name = task_groups.get(dataset.task, dataset.task)
        columns_by_range.setdefault(name, []).append(column)
    return list(columns_by_range.values())


def _inliers(scores: np.ndarray) -> np.ndarray:
    """The scores within reach of the quartiles, which the authors don't interpolate."""
    if scores.size == 0:
        return scores
    ordered = np.sort(scores)
    lower_quartile = ordered[ordered.size // 4]
    upper_quartile = ordered[3 * ordered.size // 4]
    reach = OUTLIER_IQRS * (upper_quartile - lower_quartile)
    kept = _between(ordered, lower_quartile - reach, upper_quartile + reach)
    return np.asarray(ordered[kept])


def _in_percent(scores: np.ndarray, lowest: float, highest: float) -> np.ndarray:
    """Each score's place from `lowest` to `highest`, or NaN if it is outside them."""
    width = highest - lowest
    if width > ROUNDING:
        places = 100 * (scores - lowest) / width
    else:
        places = np.full(scores.shape, _MIDDLE_OF_RANGE)
    return np.where(_between(scores, lowest, highest), places, np.nan)


def _between(scores: np.ndarray, lowest: float, highest: float) -> np.ndarray:
    return (scores >= lowest - ROUNDING) & (scores <= highest + ROUNDING)
