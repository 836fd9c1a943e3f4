"""How well a prompt's wording gives away its writer's group (the paper's Figure 6)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.feature_selection import as_numbers, feature_of
from promptdial.core.limits import SMALLEST_GROUP

# scikit-learn is slow to import, and an analysis without prompts never needs it.
if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_FOLDS = 5


class GroupPrediction(NamedTuple):
    """Whether the groups of one attribute write differently, and in which features.

    Heed the importances only if `accuracy` is clearly above `chance`. They say nothing
    about the scores.
    """

    # By feature, largest first: the mean size of its coefficients in a linear SVM.
    importances: pd.Series
    accuracy: float  # over the prompts of people who were left out of training
    chance: float  # the accuracy of always guessing the group with the most prompts


def predict_groups(
    features: pd.DataFrame,
    kept: list[str],
    group_of_person: pd.Series,
) -> GroupPrediction | None:
    """Learns the group of each prompt's writer from the `kept` features.

    None if under two groups are large enough.
    """
    group_of_writer = _writers_in_large_groups(features, group_of_person)
    if group_of_writer.nunique() < 2:
        return None

    by_kept_writer = features["person"].isin(group_of_writer.index)
    prompts = features[by_kept_writer]
    writers = prompts["person"]
    table = as_numbers(prompts, kept)
    inputs = table.to_numpy()  # [prompts, columns]
    targets = writers.map(group_of_writer).to_numpy(str)  # [prompts]

    guessed_right = 0
    for held_out_people in _folds(group_of_writer):
        held_out = writers.isin(held_out_people).to_numpy()
        svm = _fitted_svm(inputs[~held_out], targets[~held_out])
        guesses = svm.predict(inputs[held_out])
        is_right = guesses == targets[held_out]
        guessed_right += int(np.count_nonzero(is_right))

    svm_of_everyone = _fitted_svm(inputs, targets)
    _, prompts_by_group = np.unique(targets, return_counts=True)
    return GroupPrediction(
        importances=_importances(svm_of_everyone, table.columns),
        accuracy=guessed_right / len(targets),
        chance=prompts_by_group.max() / len(targets),
    )


def _writers_in_large_groups(
    features: pd.DataFrame,
    group_of_person: pd.Series,
) -> pd.Series:
    wrote_a_prompt = group_of_person.index.isin(features["person"])
    group_of_writer = group_of_person[wrote_a_prompt].dropna()
    group_sizes = group_of_writer.map(group_of_writer.value_counts())
    return group_of_writer[group_sizes >= SMALLEST_GROUP]


def _folds(group_of_writer: pd.Series) -> list[pd.Index]:
    """The people to hold out in turn.

    Holding out single prompts would reward recognising a person, not a group.
    """
    from sklearn.model_selection import StratifiedKFold

    splitter = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    splits = splitter.split(group_of_writer, group_of_writer.to_numpy(str))
    return [group_of_writer.index[held_out] for _, held_out in splits]


def _fitted_svm(inputs: np.ndarray, targets: np.ndarray) -> "Pipeline":
    """A linear SVM on standardised features, for each group against the rest."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(StandardScaler(), LinearSVC(dual=False))
    return pipeline.fit(inputs, targets)


def _importances(svm: "Pipeline", columns: pd.Index) -> pd.Series:
    # [groups, columns], with a single row for two groups.
    coefficients = svm[-1].coef_
    mean_sizes = np.abs(coefficients).mean(axis=0)
    features = [feature_of(column) for column in columns]
    by_column = pd.Series(mean_sizes, index=features)
    by_feature = by_column.groupby(level=0).mean()  # tone has two columns
    return by_feature.sort_values(ascending=False)
