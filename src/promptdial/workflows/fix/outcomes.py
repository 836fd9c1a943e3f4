"""What a fix for people and a fix on items have in common, for those who word them."""

from collections.abc import Mapping
from typing import Any, Protocol

from promptdial.analysis.unsettled import Unsettled
from promptdial.remedies.base import Step
from promptdial.remedies.registry import Candidate
from promptdial.report.run_record import RunRecord
from promptdial.workflows.fix.choosing import Contender
from promptdial.workflows.fix.costs import Cost
from promptdial.workflows.fix.set_aside import SetAside
from promptdial.workflows.fix.turns import TurnCost


class AnyEffect(Contender, Protocol):
    """A remedy's effect on people, or on items."""

    @property
    def turns(self) -> TurnCost | None: ...


class AnyTrial(Protocol):
    """A candidate against the baseline, on half of the people or of the items."""

    @property
    def effect(self) -> AnyEffect: ...
    @property
    def cost_before(self) -> Cost: ...
    @property
    def cost_after(self) -> Cost: ...
    @property
    def unsettled(self) -> Unsettled | None: ...


class AnyResult(Protocol):
    """What came of `fix`, on people or on items."""

    @property
    def model(self) -> str: ...
    @property
    def remedies(self) -> dict[str, dict[str, Any]]: ...
    @property
    def tried(self) -> Mapping[str, AnyTrial]: ...
    @property
    def margin(self) -> float: ...
    @property
    def set_aside(self) -> SetAside: ...
    @property
    def pair(self) -> str | None: ...
    @property
    def steps(self) -> list[Step]: ...
    @property
    def chosen(self) -> str | None: ...
    @property
    def held_out(self) -> AnyTrial | None: ...
    @property
    def confirmed(self) -> bool: ...
    @property
    def candidate(self) -> Candidate | None: ...
    @property
    def record(self) -> RunRecord: ...
