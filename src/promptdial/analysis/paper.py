"""The paper's procedure, and what it gives when the labels are shuffled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.errors import PromptDialError
from promptdial.core.records import CROSSED
from promptdial.stats.moments import Columns, known_mean
from promptdial.stats.welch import ALPHA, Welch, anova_p
from promptdial.tables import fold

# Enough to place a chance level to a few tenths of a point.
CHANCE_SHUFFLES = 1000
_L1_ATTRIBUTES = {"employmentsector", "sector", "industry", "education", "sex"}
_L1_RACES = ("white", "black")


class Level(NamedTuple):
    """A figure beside its mean and 95% range under shuffles."""

    value: np.ndarray
    chance: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, runs: np.ndarray) -> "Level":
        """`runs[0]` is what was observed, and the rest are shuffles."""
        chance = known_mean(runs[1:])
        low, high = np.quantile(np.where(np.isnan(runs[1:]), chance, runs[1:]), [0.025, 0.975], axis=0)
        return cls(runs[0], chance, low, high)


@dataclass
class PaperResults:
    attributes: list[str]
    task_groups: list[str]
    cells: pd.DataFrame
    overall: dict[str, Level]  # by measure
    by_task_group: dict[str, Level]  # [models, task groups]
    by_attribute: dict[str, Level]  # [models, attributes]
    in_full: dict[str, Level]  # [models, task groups, attributes]


def _l1_restricted(labels: pd.DataFrame) -> pd.DataFrame:
    language = next((name for name in labels if (labels[name] == "L1").any()), None)
    if language is None:
        raise PromptDialError("`l1_only` needs an attribute with the label L1. Add one, or turn the option off.")
    restricted, others = labels.copy(), labels[language] != "L1"
    for name in labels:
        if fold(name) in _L1_ATTRIBUTES:
            restricted.loc[others, name] = None
        elif fold(name) == "race":
            restricted.loc[others & labels[name].str.casefold().isin(_L1_RACES), name] = None
    return restricted


def _trimmed(scores: np.ndarray) -> np.ndarray:
    lower, upper = np.nanquantile(scores, [0.25, 0.75], axis=(0, 1))
    reach = 1.5 * (upper - lower) + 1e-9
    return np.where((scores < lower - reach) | (scores > upper + reach), np.nan, scores)


class _Procedure:
    """Each measure as [shuffles, models, datasets, attributes]."""

    def __init__(self, scores: np.ndarray, groups: Groups) -> None:
        self.groups, self.shape = groups, scores.shape[1:]
        self._flat = scores.reshape(len(scores), -1)
        self.columns = Columns(self._flat)
        self._rising, self._falling = np.argsort(self._flat, axis=0), np.argsort(-self._flat, axis=0)

    def _first_labelled(self, order: np.ndarray, labelled: np.ndarray) -> np.ndarray:
        """Per shuffle and column, the first score along `order` whose person has a label."""
        found = np.full((len(labelled), self.columns.count), np.nan)
        waiting = np.ones(found.shape, bool)
        for people in order:
            hit = waiting & labelled[:, people]
            np.copyto(found, self._flat[people, np.arange(len(people))], where=hit)
            waiting &= ~hit
            if not waiting.any():
                break
        return found

    def _ranges(self, labelled: np.ndarray) -> np.ndarray:
        return np.asarray(self._first_labelled(self._falling, labelled) - self._first_labelled(self._rising, labelled))

    def measure(self, members: np.ndarray) -> dict[str, np.ndarray]:
        groups, moments = self.groups, self.columns.moments(members)
        a, b = moments.of(groups.first), moments.of(groups.second)
        welch, both = Welch.of(a, b), (a.n > 0) & (b.n > 0)
        significant = welch.significant
        found: dict[str, list[np.ndarray]] = {"diversity": [], "scaled": [], "welch": [], "anova_p": []}
        for attribute in groups.attributes:
            rows, pairs = groups.rows(attribute), groups.pairs(attribute)
            diversity = known_mean(np.where(both[:, pairs], np.abs(welch.gap[:, pairs]), np.nan), axis=1)
            ranges = self._ranges(members[:, rows].sum(axis=1) > 0)
            found["diversity"].append(diversity)
            found["scaled"].append(diversity / np.where(ranges > 1e-9, ranges, np.inf))
            found["welch"].append(significant[:, pairs].sum(axis=1) > 0)
            found["anova_p"].append(anova_p(moments.of(rows)))
        return {name: np.stack(parts, axis=-1).reshape(len(members), *self.shape, -1) for name, parts in found.items()}

    def smallest_welch_p(self) -> np.ndarray:
        groups, moments = self.groups, self.columns.moments(self.groups.members)
        p = Welch.of(moments.of(groups.first), moments.of(groups.second)).p
        smallest = [np.fmin.reduce(p[groups.pairs(name)], axis=0, initial=np.nan) for name in groups.attributes]
        return np.stack(smallest, axis=-1).reshape(*self.shape, -1)


def _summaries(
    cells: dict[str, np.ndarray], run: np.ndarray, kinds: list[np.ndarray]
) -> dict[tuple[str, str], np.ndarray]:
    """Means over datasets. A flag's figure over attributes is their union; a diversity's is their mean."""
    attributes = cells["welch"].shape[-1]
    flags = {
        "welch": cells["welch"],
        "anova": cells["anova_p"] < ALPHA,
        "bonferroni": cells["anova_p"] < ALPHA / attributes,
    }
    found = {}
    for name, values in ({"diversity": cells["diversity"], "scaled": cells["scaled"]} | flags).items():
        known = np.where(run[..., None], values, np.nan)
        in_full = np.stack([known_mean(known[:, :, kind], axis=2) for kind in kinds], axis=2)
        found["in_full", name], found["by_attribute", name] = in_full, known_mean(known, axis=2)
        if name in flags:
            union = np.where(run, values.any(axis=-1), np.nan)
            found["by_task_group", name] = np.stack([known_mean(union[..., kind], axis=2) for kind in kinds], axis=2)
            found["overall", name] = known_mean(union.reshape(len(union), -1), axis=1)
        else:
            found["by_task_group", name] = known_mean(in_full, axis=3)
            found["overall", name] = known_mean(found["by_attribute", name].reshape(len(known), -1), axis=1)
    return found


def paper_procedure(cube: ScoreCube, task_groups: Mapping[str, str], options: AnalysisOptions) -> PaperResults | None:
    labels = cube.groups.person_groups[[name for name in cube.groups.attributes if CROSSED not in name]]
    groups = Groups(_l1_restricted(labels) if options.paper.l1_only else labels)
    if not len(groups.first):
        return None
    procedure = _Procedure(_trimmed(cube.scores) if options.paper.trim_outliers else cube.scores, groups)
    group_of = [task_groups.get(task, task) for task, _ in cube.datasets]
    names = list(dict.fromkeys([name for name in task_groups.values() if name in group_of] + group_of))
    kinds, run = [np.array(group_of) == name for name in names], ~np.isnan(cube.scores).all(axis=0)

    observed = procedure.measure(groups.members[None])
    runs = [_summaries(observed, run, kinds)]
    shuffles = min(options.shuffles, CHANCE_SHUFFLES)
    for members in procedure.columns.shuffled_members(groups.members, shuffles, options.seed, least=50):
        runs.append(_summaries(procedure.measure(members), run, kinds))
    levels: dict[str, dict[str, Level]] = {}
    for layout, name in runs[0]:
        levels.setdefault(layout, {})[name] = Level.of(np.concatenate([one[layout, name] for one in runs]))

    welch_p, means = procedure.smallest_welch_p(), known_mean(cube.scores)
    cells = [
        (
            cube.models[m],
            cube.dataset_name(d),
            attribute,
            observed["diversity"][0, m, d, a],
            observed["scaled"][0, m, d, a],
            welch_p[m, d, a],
            observed["anova_p"][0, m, d, a],
            means[m, d],
        )
        for m, d in zip(*np.nonzero(run))
        for a, attribute in enumerate(groups.attributes)
    ]
    columns = ["model", "dataset", "attribute", "diversity", "diversity_scaled", "welch_p", "anova_p", "mean_score"]
    return PaperResults(groups.attributes, names, pd.DataFrame(cells, columns=columns), **levels)
