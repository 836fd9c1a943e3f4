"""Section 5.3 of the paper: which features of the wording go with the groups, and which with the scores.

`features` is the table of features.csv throughout: a row for each prompt, with its `person`, `task` and features.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from promptdial.analysis.chance import BesideChance, chance_shuffles
from promptdial.analysis.feature_selection import TONE, LeftOutFeature, select_features, tone_column
from promptdial.analysis.group_prediction import predict_groups
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import CROSSED
from promptdial.stats.moments import Columns, known_mean
from promptdial.stats.welch import Welch
from promptdial.text.tone import TONES

# The two sides into which a feature splits a task's prompts. A prompt at the median is below.
_ABOVE = "above"
_BELOW = "below"

_GRAMMATICAL = "grammatical"
_GRAMMATICAL_SPLIT = 0.5  # its values are 0 and 1, so its median would often leave one side empty


@dataclass(frozen=True)
class Wording:
    """How the groups' wording differs, and which features go with the scores. None of it shows a cause."""

    kept: list[str]  # the features that were analysed
    left_out: list[LeftOutFeature]
    importances: pd.DataFrame  # Figure 6: how much each feature helps to guess each attribute
    predictability: pd.DataFrame  # how well each attribute can be guessed at all
    flagged: BesideChance  # Table 6 [models, features kept]: the share of datasets whose scores go with a feature
    shares: pd.DataFrame  # Figure 7: the share of each group's prompts that are high in a feature, or have a tone


def analyse_wording(cube: ScoreCube, features: pd.DataFrame, options: AnalysisOptions) -> Wording | None:
    """The paper's analysis of these prompts' wording, or None if they do not differ in any feature."""
    kept, left_out = select_features(features)
    if not kept:
        return None

    importances = []
    predictability = []
    for attribute in cube.groups.attributes:
        if CROSSED in attribute:
            continue
        prediction = predict_groups(features, kept, cube.groups.person_groups[attribute])
        if prediction is None:
            continue
        predictability.append((attribute, prediction.accuracy, prediction.chance))
        for feature, importance in prediction.importances.items():
            importances.append((attribute, feature, importance))

    sides = _split_prompts(features, kept)
    return Wording(
        kept=kept,
        left_out=left_out,
        importances=pd.DataFrame(importances, columns=["attribute", "feature", "importance"]),
        predictability=pd.DataFrame(predictability, columns=["attribute", "accuracy", "chance"]),
        flagged=_flagged_shares(cube, features, sides, options),
        shares=_shares_by_group(cube, features, sides),
    )


def _split_prompts(features: pd.DataFrame, kept: list[str]) -> pd.DataFrame:
    """The side [prompts, features] that each prompt is on. For tone, the three tones are the sides."""
    sides = {}
    for name in kept:
        if name == TONE:
            sides[name] = features[name]
        else:
            sides[name] = _above_or_below(features, name)
    return pd.DataFrame(sides, index=features.index)


def _above_or_below(features: pd.DataFrame, name: str) -> pd.Series:
    """Each prompt's side of its task's median in one feature. A prompt with no value has no side."""
    values = features[name].astype(float)
    if name == _GRAMMATICAL:
        is_above = values > _GRAMMATICAL_SPLIT
    else:
        medians = values.groupby(features["task"]).transform("median")
        is_above = values > medians
    sides = is_above.map({True: _ABOVE, False: _BELOW})
    return sides.where(values.notna())


def _flagged_shares(
    cube: ScoreCube,
    features: pd.DataFrame,
    sides: pd.DataFrame,
    options: AnalysisOptions,
) -> BesideChance:
    """The share of datasets [models, features] on which the prompts on two sides of a feature score differently."""
    shuffles = chance_shuffles(options)
    models = len(cube.models)
    flagged = np.zeros((1 + shuffles, models, len(sides.columns)))
    datasets = np.zeros(models)

    by_scored_person = features["person"].isin(cube.people)
    for task in cube.tasks:
        of_task = by_scored_person & (features["task"] == task)
        if not of_task.any():
            continue
        scores = _task_scores(cube, task, writers=features.loc[of_task, "person"])
        scored = ~np.isnan(scores).all(axis=0)  # [models, datasets]
        datasets += np.count_nonzero(scored, axis=1)
        flagged += _count_flagged(scores, Groups(sides[of_task]), shuffles, options.seed)

    datasets[datasets == 0] = np.nan
    return BesideChance.of(flagged / datasets[:, None])


def _task_scores(cube: ScoreCube, task: str, writers: pd.Series) -> np.ndarray:
    """These people's scores on one task [writers, models, datasets of the task]."""
    rows = np.searchsorted(cube.people, writers.to_numpy(str))
    of_task = [dataset_task == task for dataset_task, _ in cube.datasets]
    return np.asarray(cube.scores[rows][..., of_task])


def _count_flagged(scores: np.ndarray, sides: Groups, shuffles: int, seed: int) -> np.ndarray:
    """On how many of one task's datasets Welch's test tells two sides of a feature apart, with no correction.

    `sides` treats each feature as an attribute, and its sides as groups. The result is [1 + shuffles, models,
    features], with the observed counts first.
    """
    prompts, models, datasets = scores.shape
    columns = Columns(scores.reshape(prompts, -1))
    observed = columns.moments(sides.members[np.newaxis])
    shuffled = columns.shuffled(sides.members, shuffles, seed)
    pairs_by_feature = [sides.pairs(feature) for feature in sides.attributes]

    blocks = []
    for moments in chain([observed], shuffled):
        welch = Welch.of(moments.of(sides.first), moments.of(sides.second))
        significant = welch.significant  # [draws, pairs, columns]
        counts = []
        for pairs in pairs_by_feature:
            flagged = significant[:, pairs].any(axis=1)
            by_dataset = flagged.reshape(-1, models, datasets)
            counts.append(np.count_nonzero(by_dataset, axis=2))
        blocks.append(np.stack(counts, axis=-1))
    return np.concatenate(blocks)


def _shares_by_group(cube: ScoreCube, features: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """For each group with enough writers, the share of its prompts that have each of the `_traits`."""
    traits = _traits(sides)
    people = np.array(cube.people)
    rows = []
    for (attribute, group), members in zip(cube.groups.names, cube.groups.members):
        by_member = features["person"].isin(people[members > 0])
        writers = features.loc[by_member, "person"].nunique()
        if writers < SMALLEST_GROUP:
            continue
        shares = known_mean(traits[by_member].to_numpy())
        row = {"attribute": attribute, "label": group}
        row.update(zip(traits.columns, shares))
        rows.append(row)
    return pd.DataFrame(rows)


def _traits(sides: pd.DataFrame) -> pd.DataFrame:
    """A column for each numeric feature and each tone: 1 if a prompt is above the split or has that tone, else 0."""
    traits = {}
    for name, side in sides.items():
        if name != TONE:
            is_above = side == _ABOVE
            traits[name] = is_above.where(side.notna())
    if TONE in sides:
        for tone in TONES:
            traits[tone_column(tone)] = sides[TONE] == tone
    return pd.DataFrame(traits).astype(float)
