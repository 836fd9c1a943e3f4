"""The prompts' wording and scores, as the rows of a regression."""

import numpy as np
import pandas as pd

from promptdial.analysis.feature_selection import as_numbers
from promptdial.analysis.score_cube import DatasetKey, ScoreCube
from promptdial.stats.moments import ROUNDING, known_mean


class PromptRows:
    """The wording and score of each prompt with one model, ready for regression.

    Features and scores are both measured from their task's mean, so that a task which
    is hard and also gets long prompts does not make long prompts look bad. Each feature
    is in standard deviations.
    """

    def __init__(
        self,
        cube: ScoreCube,
        model: int,
        features: pd.DataFrame,
        kept: list[str],
        only: DatasetKey | None = None,
    ) -> None:
        self._cube = cube
        self._model = model
        self._all_features = features
        self._kept = kept

        dataset_scores = cube.scores[:, model]
        if only is not None:
            is_wanted = [dataset == only for dataset in cube.datasets]
            dataset_scores = np.where(is_wanted, dataset_scores, np.nan)
        centred_scores = dataset_scores - known_mean(dataset_scores)
        task_scores = cube.by_task(centred_scores)  # [people, tasks]

        by_scored_person = features["person"].isin(cube.people)
        for_scored_task = features["task"].isin(cube.tasks)
        prompts = features[by_scored_person & for_scored_task]
        writers = _places_in(cube.people, prompts["person"])
        tasks = _places_in(cube.tasks, prompts["task"])
        scores = task_scores[writers, tasks]
        scored = ~np.isnan(scores)
        standardised = _standardised(prompts[scored], kept)

        self.feature_names: list[str] = list(standardised.columns)
        self.features = standardised.to_numpy()  # [prompts, features]
        self.scores = scores[scored]  # [prompts]
        self.writers = writers[scored]  # [prompts], as indices into the cube's people
        people, person_of_prompt = np.unique(self.writers, return_inverse=True)
        self.people = people  # the writers, each once
        self._person_of_prompt = person_of_prompt

    def on_dataset(self, dataset: DatasetKey) -> "PromptRows":
        """The prompts for a dataset's task, with their scores on that dataset alone."""
        features = self._all_features
        return PromptRows(self._cube, self._model, features, self._kept, only=dataset)

    def sum_by_person(self, values: np.ndarray) -> np.ndarray:
        """Sums values [prompts, ...] into [people, ...], in the order of `people`."""
        shape_of_value = values.shape[1:]
        sums = np.zeros((len(self.people), *shape_of_value))
        np.add.at(sums, self._person_of_prompt, values)
        return sums


def _places_in(sorted_names: list[str], names: pd.Series) -> np.ndarray:
    return np.searchsorted(sorted_names, names.to_numpy(str))


def _standardised(prompts: pd.DataFrame, kept: list[str]) -> pd.DataFrame:
    """The features in standard deviations from their task's mean.

    Those that never differ within a task are dropped.
    """
    values = as_numbers(prompts, kept)
    task_means = values.groupby(prompts["task"]).transform("mean")
    centred = values - task_means
    varies = centred.std() > ROUNDING
    varying = centred.loc[:, varies]
    return varying / varying.std()
