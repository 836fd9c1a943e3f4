"""Half of the people or of the items, on which candidates meet the baseline."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Generic, TypeVar

from promptdial.remedies.base import Arm, Workshop
from promptdial.remedies.registry import Candidate
from promptdial.running.grid import Block
from promptdial.running.scoring import BlockScores
from promptdial.running.side_by_side import SideBySide
from promptdial.running.spending import Spend
from promptdial.workflows.fix.costs import Outlay
from promptdial.workflows.fix.setting_up import named

Measured = TypeVar("Measured")


class Half(ABC, Generic[Measured]):
    """Nothing is asked before `blocks` or `measure` is called."""

    def __init__(self, workshop: Workshop, blocks: list[Block]) -> None:
        self._baseline = Arm(workshop.baseline, blocks)
        self._no_remedy = Candidate({}, workshop)
        self._answers = workshop.dispatcher.store.answers

    @property
    def can_drift(self) -> bool:
        """Whether the baseline must be asked again in each round."""
        return self._baseline.model.spec.can_drift

    def outlay(self, candidate: Candidate | None = None) -> Outlay:
        """What one arm takes. With no candidate, it is the baseline's."""
        return Outlay.of(self._baseline, candidate or self._no_remedy, self._answers)

    def blocks(self, candidates: Mapping[str, Candidate]) -> list[Block]:
        """All that `measure` asks. This makes the candidates' own calls."""
        return [block for arm in self._arms(candidates) for block in arm.blocks]

    def measure(
        self,
        asking: SideBySide,
        stage: str,
        candidates: Mapping[str, Candidate],
        to_follow: Spend | None = None,
    ) -> tuple[Measured, dict[str, Measured]]:
        """Asks the baseline once, side by side with all the candidates."""
        arms = self._arms(candidates)
        blocks = [block for arm in arms for block in arm.blocks]
        scored = iter(asking.measure(stage, blocks, to_follow))
        baseline, *remedied = (
            self._measurement(arm, list(islice(scored, len(arm.blocks))))
            for arm in arms
        )
        return baseline, dict(zip(candidates, remedied))

    def _arms(self, candidates: Mapping[str, Candidate]) -> list[Arm]:
        arms = [self._as_it_is()]
        for name, candidate in candidates.items():
            arm = candidate.apply(self._baseline)
            arms.append(named(arm, self._baseline.model, name))
        return arms

    def _as_it_is(self) -> Arm:
        """The baseline, once any fix that it names has made its own calls."""
        arm = self._no_remedy.apply(self._baseline)
        return arm.with_model(replace(arm.model, name=self._baseline.model.name))

    @abstractmethod
    def _measurement(self, arm: Arm, scored: list[BlockScores]) -> Measured:
        """How the people or the wordings fare in one arm."""
