"""One group's scores over several datasets, as a single number for each person."""

from typing import NamedTuple

import numpy as np

from promptdial.stats.moments import count_known, known_mean


class Sample(NamedTuple):
    """A group's scores [people], none of which is missing."""

    scores: np.ndarray
    # The number of each person's cluster, if people were recruited together.
    clusters: np.ndarray | None = None
    # Under 1 if a few people carry much of the weight, so that the spread is less sure.
    df_share: float = 1.0

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def people_per_unit(self) -> int:
        """The size of a usual cluster, or 1 among strangers."""
        if self.clusters is None:
            return 1
        return round(self.size / len(np.unique(self.clusters)))

    def joined_by(self, scores: np.ndarray, clusters: np.ndarray) -> "Sample":
        """The group with more people. Their clusters matter only if it has any."""
        joined = self._replace(scores=np.append(self.scores, scores))
        if self.clusters is None:
            return joined
        return joined._replace(clusters=np.append(self.clusters, clusters))

    def without(self, person: int | np.integer) -> "Sample":
        scores = np.delete(self.scores, person)
        if self.clusters is None:
            return self._replace(scores=scores)
        return self._replace(scores=scores, clusters=np.delete(self.clusters, person))


def averaged_by_dataset(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
) -> Sample:
    """Scores whose mean is the weighted average of the group's mean on each dataset.

    Averaging within people first would let a dataset count for less in a group that
    often skips it, and so hide a gap there. Here each person's score is the average
    plus their influence on it, so the scores' variance gives the average's error. With
    nothing missing, that is simply the person's weighted mean.

    `points` is [people, datasets], and each dataset needs a score. `weights` add up to
    1. `centres` are the datasets' means over all groups.
    """
    present = ~np.isnan(points)
    if present.all():
        return Sample(points @ weights)

    people = len(points)
    counts = count_known(points)
    means = known_mean(points)
    # A lone score shows no spread around itself, so it is set against everyone's.
    is_lone = counts == 1
    residuals = np.nan_to_num(points - np.where(is_lone, centres, means))
    # Residuals around the mean of a few scores are too small.
    unbiased = np.where(is_lone, 1, counts / np.maximum(counts - 1, 1))
    residuals *= np.sqrt(unbiased * (people - 1) / people)

    weights_of_scores = weights * people / counts
    influences = residuals @ weights_of_scores
    influences -= influences.mean()

    shares_of_variance = (present @ weights_of_scores) ** 2
    equal_people = shares_of_variance.sum() ** 2 / np.sum(shares_of_variance**2)
    return Sample(means @ weights + influences, df_share=equal_people / people)
