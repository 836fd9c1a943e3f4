"""Which remedy does most on the first half, and which two to try together there."""

from collections.abc import Callable, Mapping
from typing import Protocol

from promptdial.workflows.fix.effects import Flaw, Standing

# Two remedies cost more to run than one. They must do better than the best alone by
# this share of what there is to narrow, and by so many points.
_LEAD_AS_A_SHARE = 0.1
_LEAST_LEAD = 1.0


class Contender(Protocol):
    """A remedy's effect on people, or on items."""

    @property
    def was(self) -> Standing: ...
    @property
    def now(self) -> Standing: ...
    @property
    def to_narrow(self) -> float: ...
    @property
    def worth(self) -> float: ...
    @property
    def helps(self) -> bool: ...
    @property
    def harmed(self) -> list[str]: ...
    @property
    def flaw(self) -> Flaw | None: ...


def choose(effects: Mapping[str, Contender], pair: str | None = None) -> str | None:
    """Names the remedy that does most for the goal and leaves nobody worse off.

    `pair` names the one among them that is two of the others together.
    """
    helpful = [name for name in effects if name != pair and effects[name].helps]
    best = max(helpful, key=lambda name: effects[name].worth, default=None)
    if best is None or pair is None or not effects[pair].helps:
        return best
    return pair if effects[pair].worth >= _worth_to_beat(effects[best]) else best


def best_two(
    effects: Mapping[str, Contender], can_combine: Callable[[str, str], bool]
) -> tuple[str, str] | None:
    """The best remedy, and the best of those that can be applied with it.

    One that does not help alone may still help the best, as worked examples can once
    their tilt is calibrated away. That is tried only if the best leaves enough to gain.
    """
    best = choose(effects)
    if best is None:
        return None
    leaves_enough = _worth_to_beat(effects[best]) <= effects[best].to_narrow
    for name in sorted(effects, key=lambda name: _promise(effects[name]), reverse=True):
        effect = effects[name]
        if name == best or not can_combine(best, name):
            continue
        # A model that is at chance without the best remedy may not be with it.
        if effect.helps or (leaves_enough and effect.flaw in (None, Flaw.USELESS)):
            return best, name
    return None


def _worth_to_beat(best: Contender) -> float:
    return best.worth + max(_LEAST_LEAD, _LEAD_AS_A_SHARE * best.to_narrow)


def _promise(effect: Contender) -> tuple[bool, bool, float]:
    """A harmful remedy narrows a gap by levelling down, so the mean ranks the rest."""
    if effect.helps:
        return True, True, effect.worth
    return False, not effect.harmed, effect.now.mean - effect.was.mean
