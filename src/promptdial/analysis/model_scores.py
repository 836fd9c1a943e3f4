"""One model's part of the scores, and the averages that a pass has to hold for."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.quality import Uninformative, uninformative
from promptdial.analysis.score_cube import ScoreCube

_WHOLLY_FAILED_POINTS = 1.0


@dataclass(frozen=True, eq=False)
class ModelScores:
    """One model's scores, with what is true of them whichever attribute is compared."""

    cube: ScoreCube
    options: AnalysisOptions
    place: int  # in `cube.models`
    uninformative: dict[int, Uninformative]  # by the dataset's column

    @property
    def name(self) -> str:
        return self.cube.models[self.place]

    @property
    def scores(self) -> np.ndarray:
        """Points as [people, datasets]."""
        return self.cube.scores[:, self.place]

    @cached_property
    def is_scored(self) -> np.ndarray:
        """For each person, whether they have any score."""
        return np.asarray(~np.isnan(self.cube.composite[:, self.place]))

    @cached_property
    def columns(self) -> list[int]:
        """The datasets on which anyone has a score."""
        nobody_scored = np.isnan(self.scores).all(axis=0)
        return np.flatnonzero(~nobody_scored).tolist()

    @cached_property
    def informative_columns(self) -> list[int]:
        """The datasets that could show a gap."""
        return [column for column in self.columns if column not in self.uninformative]

    @property
    def partly_uninformative(self) -> bool:
        return bool(self.uninformative) and bool(self.informative_columns)

    @cached_property
    def tasks(self) -> list[str]:
        datasets = [self.cube.datasets[column] for column in self.columns]
        return sorted({dataset.task for dataset in datasets})

    @cached_property
    def narrower_averages(self) -> list[list[int]]:
        """Sets of datasets on which a pass must hold, as well as on all of them."""
        averages = []
        if self.partly_uninformative:
            # Datasets that can show no gap pull the whole average towards a pass.
            averages.append(self.informative_columns)
        if self.options.per_task:
            for task in self.tasks:
                task_columns = np.flatnonzero(self.cube.columns_of(task))
                averages.append(task_columns.tolist())
        return averages

    @cached_property
    def fails_wholly(self) -> np.ndarray:
        """For each person, whether they have scores and all are next to nothing."""
        best_scores = np.fmax.reduce(self.scores, axis=1)
        return np.asarray(best_scores < _WHOLLY_FAILED_POINTS)


def split_by_model(cube: ScoreCube, options: AnalysisOptions) -> list[ModelScores]:
    """Each model's scores, in the order of `cube.models`."""
    reasons_by_model: dict[int, dict[int, Uninformative]] = defaultdict(dict)
    for (model, column), reason in uninformative(cube).items():
        reasons_by_model[model][column] = reason

    models = []
    for place in range(len(cube.models)):
        scores = ModelScores(
            cube=cube,
            options=options,
            place=place,
            uninformative=reasons_by_model[place],
        )
        models.append(scores)
    return models
