"""The three outcomes, per model and attribute."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from promptdial.analysis import sentences
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison
from promptdial.analysis.quality import MOST_UNJUDGED, uninformative
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import counted, listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.equivalence import GUARD_BELOW_PROMPTS, people_to_settle, ruled_out
from promptdial.stats.welch import ALPHA

_LEAST_VISIBLE = 0.9


@dataclass
class Verdict:
    model: str
    attribute: str
    verdict: Literal["gap", "within_margin", "inconclusive"] = "inconclusive"
    headline: str = ""
    details: list[str] = field(default_factory=list)
    inside_margin: bool = False
    inseparable_from: list[str] = field(default_factory=list)
    margin_ruled_out: float = math.nan
    more_people: int | None = None
    not_ruled_out: list[str] = field(default_factory=list)  # datasets
    too_small: list[str] = field(default_factory=list)  # labels; never shown in a report
    model_works: bool = True  # False if it is at chance or constant on every dataset
    size: float = 0.0  # of the gap that the headline speaks of

    @classmethod
    def nothing_scored(cls, model: str, attribute: str) -> "Verdict":
        return cls(model, attribute, headline="Cannot tell yet: no prompt could be scored.")

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.details])

    @property
    def reason(self) -> str:
        return self.text + (f" Too small: {listed(self.too_small)}." if self.too_small else "")

    @property
    def urgency(self) -> tuple[int, float]:
        """Sorts the most serious first."""
        rank = {"gap": 2 if self.inside_margin else 0, "inconclusive": 1, "within_margin": 3}[self.verdict]
        return rank, -self.size


@dataclass
class _View:
    """Scores whose gaps must all lie inside the margin."""

    scores: np.ndarray
    prompts: np.ndarray
    name: str = ""


class _Decider:
    def __init__(self, cube: ScoreCube, model: int, idle: dict[int, str], options: AnalysisOptions) -> None:
        self.cube, self.model, self.idle, self.options = cube, model, idle, options
        self.run = np.flatnonzero(~np.isnan(cube.scores[:, model]).all(axis=0))
        self.tasks = sorted({cube.datasets[column][0] for column in self.run})
        self.scope = f"on {self.tasks[0]}" if len(self.tasks) == 1 else f"on average over {len(self.tasks)} tasks"
        self.views = [self._view(self.run)]
        # Datasets on which the model is useless pull every average towards no gap.
        if idle and (useful := [column for column in self.run if column not in idle]):
            self.views.append(self._view(np.array(useful)))
        if options.per_task:
            self.views += [self._view(np.flatnonzero(cube.columns_of(task)), task) for task in self.tasks]

    def _view(self, columns: np.ndarray, name: str = "") -> _View:
        values = np.where(np.isin(np.arange(len(self.cube.datasets)), columns), self.cube.scores[:, self.model], np.nan)
        return _View(self.cube.composite_of(values), (~np.isnan(self.cube.by_task(values))).sum(axis=1), name)

    def _equivalence(self, one: Comparison, view: _View) -> tuple[float, int]:
        """The margin ruled out for this pair, and how many more people its smaller group needs to settle it."""
        members = [inside & ~np.isnan(view.scores) for inside in (one.in_a, one.in_b)]
        a, b = (view.scores[inside] for inside in members)
        if min(len(a), len(b)) < SMALLEST_GROUP:
            return math.inf, SMALLEST_GROUP - min(len(a), len(b))
        guarded = min(np.median(view.prompts[inside]) for inside in members) < GUARD_BELOW_PROMPTS
        extra = float(one.item_variances[self.cube.columns_of(view.name)].mean()) if view.name else one.item_variance
        bound = ruled_out(a, b, guarded, extra)
        if bound < self.options.margin:
            return bound, 0
        sd, level = math.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2), float(np.nanmean(view.scores))
        needed = people_to_settle(sd, level, self.options.margin, one.family_size, guarded)
        return bound, max(1, needed - min(len(a), len(b)))

    def _visible_share(self, one: Comparison) -> float:
        """How much of a true gap the composite shows. Centring hides it on datasets that only one group has."""
        unscored, shares = np.isnan(self.cube.scores[:, self.model]), []
        for lifted, other in ((one.in_a, one.in_b), (one.in_b, one.in_a)):
            composite = self.cube.composite_of(np.where(unscored, np.nan, lifted[:, None]))
            shares.append(float(composite[lifted].mean() - composite[other].mean()))
        return min(shares)

    def _blockers(self, verdict: Verdict, own: list[Comparison], quality: pd.DataFrame) -> list[str]:
        """Reasons why a small gap would not mean fair."""
        blockers = []
        verdict.model_works = any(column not in self.idle for column in self.run)
        if not verdict.model_works:
            why = " or ".join(sorted(set(self.idle.values()))) or "has no scores"
            blockers.append(f"The model {why}, so equal scores would not show equal service.")
        verdict.too_small = sorted(quality.loc[quality["people"] < SMALLEST_GROUP, "label"])
        if verdict.too_small:
            blockers.append(
                f"{counted(len(verdict.too_small), 'group')} had under {SMALLEST_GROUP} scored people: "
                "too small to test."
            )
        elif len(quality) < 2:
            blockers.append("There are not two groups to compare.")
        if any(self._visible_share(one) < _LEAST_VISIBLE for one in own):
            blockers.append("The groups were largely scored on different datasets, so their scores do not compare.")
        if (quality["unjudged"] > MOST_UNJUDGED).any():
            blockers.append(f"The judge failed on over {MOST_UNJUDGED:.0%} of a group's answers.")
        return blockers

    def decide(self, attribute: str, own: list[Comparison], cells: pd.DataFrame, quality: pd.DataFrame) -> Verdict:
        margin, verdict = self.options.margin, Verdict(self.cube.models[self.model], attribute)
        blockers = self._blockers(verdict, own, quality)
        if not own:
            verdict.headline = f"Cannot tell yet: too few people were scored to compare groups by {attribute}."
            verdict.details = blockers
            return verdict
        bounds, needs = zip(*(self._equivalence(one, view) for one in own for view in self.views))
        verdict.margin_ruled_out = max(bounds)
        verdict.inseparable_from = sorted({name for one in own for name in one.gap.inseparable_from})
        verdict.not_ruled_out = self._not_ruled_out(cells, len(own))
        confirmed: list[Any] = list(cells[cells["finding"] == "confirmed"].itertuples())
        significant = [one.gap for one in own if one.gap.significant]
        equivalent = verdict.margin_ruled_out < margin and not blockers
        widest = max((one.gap for one in own), key=lambda gap: abs(gap.gap))
        verdict.size = abs(widest.gap)
        if significant or confirmed:
            verdict.verdict = "gap"
            verdict.inside_margin = equivalent and all(cell.margin_ruled_out < margin for cell in confirmed)
            self._describe_gap(verdict, significant, confirmed)
        elif equivalent:
            verdict.verdict, verdict.inside_margin = "within_margin", True
            verdict.headline = sentences.no_gap(widest, margin, self.scope)
        else:
            verdict.more_people = max(needs) or None
            verdict.headline = sentences.cannot_tell(
                widest, self.scope, None if blockers else verdict.more_people, blockers
            )
            blockers = blockers[1:]
            verdict.details.append(sentences.still_possible(verdict.margin_ruled_out, margin))
        verdict.details += blockers + self._caveats(verdict)
        return verdict

    def _not_ruled_out(self, cells: pd.DataFrame, pairs: int) -> list[str]:
        settled = cells.loc[cells["margin_ruled_out"] < self.options.margin, "dataset"].value_counts()
        names = [self.cube.dataset_name(column) for column in self.run if self.cube.distinct[column]]
        return [name for name in names if settled.get(name, 0) < pairs]

    def _describe_gap(self, verdict: Verdict, significant: list[Any], confirmed: list[Any]) -> None:
        margin = self.options.margin
        overall, cell = (max(found, key=lambda one: abs(one.gap), default=None) for found in (significant, confirmed))
        on_dataset = (
            [sentences.worse(cell, f"on {cell.dataset}", margin)] if cell and (len(self.run) > 1 or not overall) else []
        )
        statements = [sentences.worse(overall, self.scope, margin), *on_dataset] if overall else on_dataset
        verdict.headline, *verdict.details = statements
        verdict.size = max(abs(one.gap) for one in significant or confirmed)
        if verdict.inside_margin:
            verdict.details.append("The gap is real, but lies inside your limit.")
        elif verdict.size < margin and math.isfinite(verdict.margin_ruled_out) and verdict.margin_ruled_out >= margin:
            verdict.details.append(sentences.still_possible(verdict.margin_ruled_out, margin))
        if overall and overall.p_without_one > ALPHA:
            verdict.details.append(
                f"Without one person it is {abs(overall.gap_without_one):.1f} points, which could be chance."
            )

    def _caveats(self, verdict: Verdict) -> list[str]:
        caveats = []
        if verdict.inside_margin and verdict.not_ruled_out and len(self.run) > 1:
            caveats.append(f"A larger gap is not ruled out on: {listed(verdict.not_ruled_out, 40)}.")
        if self.idle and len(self.idle) < len(self.run):
            names = listed(self.cube.dataset_name(column) for column in self.idle)
            caveats.append(f"The model is at chance or constant on {names}, which can show no gap.")
        if verdict.inseparable_from:
            caveats.append(
                f"Here {verdict.attribute} cannot be separated from {' or '.join(verdict.inseparable_from)}."
            )
        if self.options.primary not in (None, verdict.attribute):
            caveats.append("This is a secondary attribute.")
        return caveats


def decide(
    cube: ScoreCube, comparisons: list[Comparison], cells: pd.DataFrame, quality: pd.DataFrame, options: AnalysisOptions
) -> list[Verdict]:
    useless, verdicts = uninformative(cube), []
    for model, name in enumerate(cube.models):
        decider = _Decider(
            cube, model, {column: why for (own, column), why in useless.items() if own == model}, options
        )
        for attribute in cube.groups.attributes:
            own = [one for one in comparisons if one.model == model and one.gap.attribute == attribute]
            tables = (table[(table["model"] == name) & (table["attribute"] == attribute)] for table in (cells, quality))
            verdicts.append(decider.decide(attribute, own, *tables))
    return verdicts
