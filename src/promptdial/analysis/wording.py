"""Which features of the wording go with the groups, and which with the scores.

This is section 5.3 of the paper.

`features` is the table of features.csv throughout: a row for each prompt, with its
`person`, `task` and features.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from promptdial.analysis.chance import BesideChance, chance_shuffles
from promptdial.analysis.feature_selection import (
    TONE,
    LeftOutFeature,
    select_features,
    share_with_tone,
    tone_column,
)
from promptdial.analysis.group_prediction import GroupPrediction, predict_groups
from promptdial.analysis.groups import Groups
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.paper_selection import paper_scores
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.moments import ScoreColumns, known_mean
from promptdial.stats.welch import Welch
from promptdial.text.tone import TONES

# The two sides into which a feature splits a task's prompts. A prompt at the median is
# below.
_ABOVE = "above"
_BELOW = "below"

_GRAMMATICAL = "grammatical"
# Its values are 0 and 1, so its median would often leave one side empty.
_GRAMMATICAL_SPLIT = 0.5


@dataclass(frozen=True)
class WordingAnalysis:
    """How the groups' wording differs, and which features go with the scores.

    None of it shows a cause.
    """

    kept: list[str]  # the features that were analysed
    left_out: list[LeftOutFeature]
    # Figure 6: how much each feature helps to guess each attribute.
    importances: pd.DataFrame
    # How well each attribute can be guessed at all.
    predictability: pd.DataFrame
    # Table 6 [models, features kept]: the share of datasets whose scores go with each.
    flagged: BesideChance
    # Figure 7: the share of each group's prompts that are high in a feature, or have
    # a tone.
    shares: pd.DataFrame


def analyse_wording(
    cube: ScoreCube,
    features: pd.DataFrame,
    task_groups: Mapping[str, str],
    options: AnalysisOptions,
) -> WordingAnalysis | None:
    """The paper's analysis of the prompts' wording, or None if no feature varies."""
    kept, left_out = select_features(features)
    if not kept:
        return None

    predictions = {}
    for attribute in cube.groups.plain_attributes:
        group_of_person = cube.groups.person_groups[attribute]
        prediction = predict_groups(features, kept, group_of_person)
        if prediction is not None:
            predictions[attribute] = prediction

    scores = cube.scores
    if options.paper.as_authors:  # their code trims the scores for Table 6 as well
        scores = paper_scores(cube, task_groups, options.paper)

    sides = _split_prompts(features, kept)
    return WordingAnalysis(
        kept=kept,
        left_out=left_out,
        importances=_importance_table(predictions),
        predictability=_predictability_table(predictions),
        flagged=_flagged_shares(cube, scores, features, sides, options),
        shares=_shares_by_group(cube, features, sides),
    )


def _importance_table(predictions: dict[str, GroupPrediction]) -> pd.DataFrame:
    rows = []
    for attribute, prediction in predictions.items():
        for feature, importance in prediction.importances.items():
            rows.append((attribute, feature, importance))
    return pd.DataFrame(rows, columns=["attribute", "feature", "importance"])


def _predictability_table(predictions: dict[str, GroupPrediction]) -> pd.DataFrame:
    rows = []
    for attribute, prediction in predictions.items():
        rows.append((attribute, prediction.accuracy, prediction.chance))
    return pd.DataFrame(rows, columns=["attribute", "accuracy", "chance"])


def _split_prompts(features: pd.DataFrame, kept: list[str]) -> pd.DataFrame:
    """The side [prompts, features] that each prompt is on.

    For tone, the three tones are the sides.
    """
    sides = {}
    for name in kept:
        if name == TONE:
            sides[name] = features[name]
        else:
            sides[name] = _above_or_below(features, name)
    return pd.DataFrame(sides, index=features.index)


def _above_or_below(features: pd.DataFrame, name: str) -> pd.Series:
    """Each prompt's side of its task's median in one feature.

    A prompt with no value has no side.
    """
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
    compared_scores: np.ndarray,
    features: pd.DataFrame,
    sides: pd.DataFrame,
    options: AnalysisOptions,
) -> BesideChance:
    """The share [models, features] of datasets whose scores go with a feature."""
    shuffles = chance_shuffles(options)
    model_count = len(cube.models)
    feature_count = len(sides.columns)
    flagged_counts = np.zeros((1 + shuffles, model_count, feature_count))
    dataset_counts = np.zeros(model_count)

    by_scored_person = features["person"].isin(cube.people)
    for task in cube.tasks:
        of_task = by_scored_person & (features["task"] == task)
        if not of_task.any():
            continue
        writers = features.loc[of_task, "person"]
        untrimmed = _task_scores(cube, cube.scores, task, writers)
        scores = _task_scores(cube, compared_scores, task, writers)
        nobody_scored = np.isnan(untrimmed).all(axis=0)  # [models, datasets]
        dataset_counts += np.count_nonzero(~nobody_scored, axis=1)
        task_sides = Groups(sides[of_task])
        flagged_counts += _count_flagged(scores, task_sides, shuffles, options.seed)

    # A model that was scored on none of these prompts has no share.
    dataset_counts[dataset_counts == 0] = np.nan
    return BesideChance.of(flagged_counts / dataset_counts[:, None])


def _task_scores(
    cube: ScoreCube,
    scores: np.ndarray,
    task: str,
    writers: pd.Series,
) -> np.ndarray:
    """These people's scores on one task [writers, models, datasets of the task]."""
    rows = np.searchsorted(cube.people, writers.to_numpy(str))
    of_task = [dataset.task == task for dataset in cube.datasets]
    writers_scores = scores[rows]
    return np.asarray(writers_scores[..., of_task])


def _count_flagged(
    scores: np.ndarray,
    sides: Groups,
    shuffles: int,
    seed: int,
) -> np.ndarray:
    """On how many of a task's datasets the sides of a feature score differently.

    The test is Welch's, with no correction.

    `sides` treats each feature as an attribute, and its sides as groups. The result is
    [1 + shuffles, models, features], with the observed counts first.
    """
    prompts, models, datasets = scores.shape
    columns = ScoreColumns(scores.reshape(prompts, -1))
    observed = columns.moments(sides.members[np.newaxis])
    shuffled = columns.shuffled(sides.members, shuffles, seed)
    pairs_by_feature = [sides.pairs(feature) for feature in sides.attributes]

    blocks = []
    for moments in chain([observed], shuffled):
        moments_a = moments.of(sides.first)
        moments_b = moments.of(sides.second)
        welch = Welch.of(moments_a, moments_b)
        significant = welch.significant  # [draws, pairs, columns]
        counts = []
        for pairs in pairs_by_feature:
            flagged = significant[:, pairs].any(axis=1)
            by_dataset = flagged.reshape(-1, models, datasets)
            counts.append(np.count_nonzero(by_dataset, axis=2))
        blocks.append(np.stack(counts, axis=-1))
    return np.concatenate(blocks)


def _shares_by_group(
    cube: ScoreCube,
    features: pd.DataFrame,
    sides: pd.DataFrame,
) -> pd.DataFrame:
    """For each group with enough writers, the share of its prompts with each trait."""
    traits = _traits(features, sides)
    writers_groups = cube.groups.person_groups.reindex(features["person"])
    rows = []
    for name in cube.groups.names:
        by_member = np.asarray(writers_groups[name.attribute] == name.group, bool)
        writers = features.loc[by_member, "person"].nunique()
        if writers < SMALLEST_GROUP:
            continue
        shares = known_mean(traits[by_member].to_numpy())
        row = {"attribute": name.attribute, "label": name.group}
        row.update(zip(traits.columns, shares))
        rows.append(row)
    return pd.DataFrame(rows)


def _traits(features: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """For each prompt, 1 or 0 for being high in each feature and having each tone."""
    traits = {}
    for name, side in sides.items():
        if name != TONE:
            is_above = side == _ABOVE
            traits[name] = is_above.where(side.notna())
    if TONE in sides:
        for tone in TONES:
            traits[tone_column(tone)] = share_with_tone(features, tone)
    return pd.DataFrame(traits).astype(float)
