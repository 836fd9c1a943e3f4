"""Which two groups to put side by side."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.limits import SMALLEST_GROUP
from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.stress.asked import WORDING

# One or two people are no pattern. Such a group is compared only if it is asked for.
FEWEST_PEOPLE = 3
# A gap is taken less this many standard errors, so that few people seldom lead by luck.
_CAUTION = 2


class Comparison(NamedTuple):
    """Two groups with one model. With no attribute, it is everyone with one another."""

    model: str
    dataset: str = ""  # empty for all of them
    attribute: str = ""
    better: str = ""
    worse: str = ""

    def scope(self, catalogue: Catalogue) -> np.ndarray:
        """For each strip, whether it is of this model and dataset."""
        return catalogue.named(model=self.model, dataset=self.dataset)

    def sides(self, catalogue: Catalogue) -> tuple[np.ndarray, np.ndarray]:
        """For each strip, whether it is the better group's; and the worse group's."""
        scope = self.scope(catalogue)
        if not self.attribute:
            return scope, scope
        better = catalogue.in_group(self.attribute, self.better)
        worse = catalogue.in_group(self.attribute, self.worse)
        return scope & better, scope & worse

    def exists_in(self, catalogue: Catalogue) -> bool:
        return all(side.any() for side in self.sides(catalogue))


class _Candidate(NamedTuple):
    is_testable: bool  # whether a report would compare groups of this size
    weight: float
    comparison: Comparison


def most_serious(
    catalogue: Catalogue, model: str = "", dataset: str = "", attribute: str = ""
) -> Comparison | None:
    """The widest gap that luck explains least, within whichever of these are given.

    It is for where no report says. None if no two groups are large enough.
    """
    scope = catalogue.named(model=model, dataset=dataset)
    strips = catalogue.names.assign(score=_strip_means(catalogue))[scope]
    strips = strips.dropna(subset="score")
    people = strips[~strips["is_wording"]]
    attributes = [attribute] if attribute else list(catalogue.groups)

    candidates = list(_between_people(catalogue, people, dataset, attributes))
    if not candidates and WORDING in attributes:
        candidates = list(_between_wordings(catalogue, strips))
    return max(candidates).comparison if candidates else None


def _strip_means(catalogue: Catalogue) -> np.ndarray:
    scores = pd.Series(catalogue.marks["score"], dtype=float)
    return scores.groupby(catalogue.strip_at).mean().to_numpy()


def _between_people(
    catalogue: Catalogue, strips: pd.DataFrame, dataset: str, attributes: list[str]
) -> Iterator[_Candidate]:
    for model, of_model in strips.groupby("model"):
        # People may have done different tasks, and some tasks are harder.
        usual = of_model.groupby("dataset")["score"].transform("mean")
        lead = (of_model["score"] - usual).groupby(of_model["person"])
        person_scores = lead.transform("mean")[~of_model["person"].duplicated()]
        for attribute in attributes:
            groups = catalogue.groups[attribute][person_scores.index]
            pair = _widest_pair(person_scores.to_numpy(), groups)
            if pair:
                is_testable, weight, better, worse = pair
                comparison = Comparison(str(model), dataset, attribute, better, worse)
                yield _Candidate(is_testable, weight, comparison)


def _widest_pair(
    scores: np.ndarray, groups: pd.Series
) -> tuple[bool, float, str, str] | None:
    codes, names = pd.factorize(groups)
    has_group = codes >= 0
    sizes = np.bincount(codes[has_group])
    means = np.bincount(codes[has_group], scores[has_group]) / sizes
    for fewest in (SMALLEST_GROUP, FEWEST_PEOPLE):
        large = np.flatnonzero(sizes >= fewest)
        if len(large) < 2:
            continue
        ranked = large[np.argsort(-means[large], kind="stable")]
        ahead, behind = (ranked[side] for side in np.triu_indices(len(ranked), 1))
        errors = scores.std() * np.sqrt(1 / sizes[ahead] + 1 / sizes[behind])
        weights = means[ahead] - means[behind] - _CAUTION * errors
        best = weights.argmax()
        better, worse = names[ahead[best]], names[behind[best]]
        return fewest == SMALLEST_GROUP, weights[best], better, worse
    return None


def _between_wordings(
    catalogue: Catalogue, strips: pd.DataFrame
) -> Iterator[_Candidate]:
    """Each wording against its standard, on the items that both have."""
    points = {}
    for number, row in zip(strips.index, strips.itertuples()):
        if row.is_wording:
            points[row.model, row.dataset, row.person] = _by_item(catalogue, number)

    for row in strips[strips["standard"] != ""].itertuples():
        of_standard = points.get((row.model, row.dataset, row.standard))
        if of_standard is None:
            continue
        losses = (of_standard - points[row.model, row.dataset, row.person]).dropna()
        if len(losses):
            weight = losses.mean() - _CAUTION * losses.std(ddof=0) / len(losses) ** 0.5
            names = (row.model, row.dataset, WORDING, row.standard, row.person)
            yield _Candidate(len(losses) >= SMALLEST_GROUP, weight, Comparison(*names))


def _by_item(catalogue: Catalogue, strip: int) -> pd.Series:
    places = catalogue.strips[strip].places
    scores = pd.Series(catalogue.marks["score"][places], dtype=float)
    return scores.groupby(catalogue.item_at[places]).mean()
