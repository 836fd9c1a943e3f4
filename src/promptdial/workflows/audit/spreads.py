"""The spread that `plan` goes by: as given, as measured, or else as assumed."""

from collections.abc import Sequence
from typing import NamedTuple

from promptdial.analysis.quality import Uninformative, uninformative
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import listed
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, by_model
from promptdial.study.study import Study
from promptdial.workflows.audit.assumed_spread import (
    Cases,
    Expectation,
    TaskShape,
    assumed,
    task_shapes,
)
from promptdial.workflows.audit.blocks import blocks_for, cube_of, with_roster
from promptdial.workflows.audit.measured_spread import measured, stored_scores

_ASSUMED = "assumed; set it with --sd"


class SourcedSpread(NamedTuple):
    """The spread within one attribute's groups."""

    cases: Cases[Expectation]
    source: str  # where it comes from, for the user

    @property
    def is_assumed(self) -> bool:
        return self.source == _ASSUMED


class _Stored(NamedTuple):
    """What one model has answered so far."""

    model: str
    cube: ScoreCube
    as_run: list[TaskShape]
    as_planned: list[TaskShape]


class Spreads:
    """Finds the spread for each attribute, with the model that has the widest.

    `blocks` are those that are planned, and `sd` is the user's figure, if any.
    """

    def __init__(
        self,
        study: Study,
        blocks: Sequence[Block],
        offline: Dispatcher,
        sd: float | None,
    ) -> None:
        self._study = study
        self._sd = sd
        self._planned = {part.model.name: part.blocks for part in by_model(blocks)}
        self.tasks = len({block.task.name for block in blocks})
        self._stored: list[_Stored] = []
        if not sd and study.roster.usable:
            self._read_store(offline, [model for model, _ in by_model(blocks)])

    def within(self, attribute: str) -> SourcedSpread:
        measurements = {}
        for stored in self._stored:
            cases = _as_planned(stored, attribute)
            if cases:
                measurements[stored.model] = cases
        if measurements:
            source = "from the stored answers"
            if len(measurements) < len(self._planned):
                source += f" of {listed(measurements)}"
            return SourcedSpread(max(measurements.values(), key=_variance), source)

        shapes = map(task_shapes, self._planned.values())
        by_each_model = [assumed(tasks, self._share_written()) for tasks in shapes]
        cases = max(by_each_model, key=_variance)
        if self._sd:
            return SourcedSpread(given(cases, self._sd), "as given")
        return SourcedSpread(cases, _ASSUMED)

    def _share_written(self) -> float:
        """The share of the tasks for which a writer has a usable prompt."""
        prompts = self._study.roster.usable
        if not prompts:
            return 1.0
        writers = {prompt.person for prompt in prompts}
        return len(prompts) / len(writers) / self.tasks

    def _read_store(self, offline: Dispatcher, models: list[ConfiguredModel]) -> None:
        study = self._study
        for model in models:
            blocks = blocks_for(study, [model], study.roster.usable)
            scored = stored_scores(blocks, offline, study.models.judge)
            if not scored:
                continue
            cube = with_roster(
                cube_of(scored, study.roster.person_groups), study.roster
            )
            if _is_useless(cube):
                continue  # a useless model's spread says nothing of a working one's
            as_run = task_shapes([scores.block for scores in scored])
            as_planned = task_shapes(self._planned[model.name])
            if study.settings.items == "auto" and len(as_run) == len(as_planned):
                as_planned = as_run  # the pilot has chosen the items
            self._stored.append(_Stored(model.name, cube, as_run, as_planned))


def _is_useless(cube: ScoreCube) -> bool:
    """On a pilot's few items, a sound model too can be within reach of chance."""
    reasons = list(uninformative(cube).values())
    if Uninformative.AT_CHANCE in reasons:
        return False
    return len(reasons) == len(cube.datasets)


def given(cases: Cases[Expectation], sd: float) -> Cases[Expectation]:
    """The cases with the SD that the user gives, which holds for both groups.

    The likely case then adds no assumption of its own about the items.
    """
    with_sd = []
    for expectation in cases:
        scaled = expectation.scaled(sd**2 / expectation.spread.variance)
        with_sd.append(scaled._replace(spread=scaled.spread._replace(growth=0)))
    quiet, likely, noisy = with_sd
    even = likely.spread._replace(of_items=quiet.spread.of_items)
    return Cases(quiet, likely._replace(spread=even), noisy)


def _as_planned(stored: _Stored, attribute: str) -> Cases[Expectation] | None:
    """The measured spread, allowing for tasks and items that have not been run yet."""
    if attribute not in stored.cube.person_groups:
        return None
    as_run = assumed(stored.as_run)
    measurement = measured(stored.cube, attribute, as_run)
    if measurement is None or stored.as_run == stored.as_planned:
        return measurement

    cases = []
    for seen, run, planned in zip(measurement, as_run, assumed(stored.as_planned)):
        scaled = planned.scaled(seen.spread.variance / run.spread.variance)
        spread = scaled.spread._replace(
            level=seen.spread.level,
            cluster_share=seen.spread.cluster_share,
        )
        cases.append(scaled._replace(spread=spread))
    return Cases(*sorted(cases, key=lambda case: case.spread.variance))


def _variance(cases: Cases[Expectation]) -> float:
    return cases.likely.spread.variance
