"""The rounds of `fix`: each remedy, the best two together, and the one test."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import combinations
from typing import Generic, NamedTuple, Protocol, TypeVar

from promptdial.core.errors import counted, joined
from promptdial.remedies.registry import Candidate
from promptdial.running.side_by_side import SideBySide
from promptdial.workflows.fix.choosing import Contender, best_two, choose
from promptdial.workflows.fix.costs import Outlay
from promptdial.workflows.fix.half import Half, Measured

# The store keeps each round's epoch under these names.
CHOOSING = "choosing"
_PAIRING = "pairing"
_CONFIRMING = "confirming"


class _Trial(Protocol):
    @property
    def effect(self) -> Contender: ...


Trial = TypeVar("Trial", bound=_Trial)


class Choice(NamedTuple, Generic[Trial]):
    """What came of the rounds."""

    candidates: dict[str, Candidate]  # with the pair, if one was tried
    tried: dict[str, Trial]  # on the first half
    pair: str | None = None
    chosen: str | None = None
    held_out: Trial | None = None  # the chosen one, on the other half


class Rounds(Generic[Measured]):
    """Asks each round beside a baseline of its own, after one question on the cost."""

    def __init__(
        self,
        first: Half[Measured],
        held_out: Half[Measured],
        to_try: Mapping[str, Candidate],
        asking: SideBySide,
        with_pairs: bool = True,
    ) -> None:
        self._first = first
        self._held_out = held_out
        self._to_try = to_try
        self._asking = asking
        self._pairs = _possible_pairs(to_try) if with_pairs else {}

    @property
    def whole(self) -> Outlay:
        """The most that all the rounds take, if no answer is stored."""
        return Outlay.total([self._choosing, self._pairing, self._confirming])

    @property
    def is_first_stored(self) -> bool:
        """Whether the first round has nothing left to ask."""
        if self._choosing.own_calls:
            return False
        return self._asking.holds(CHOOSING, self._first.blocks(self._to_try))

    def cost_sentence(self, first: str, held_out: int) -> str:
        """`first` names the first half, and `held_out` is the size of the other."""
        remedies = len(self._to_try)
        tried = "1 remedy" if remedies == 1 else f"{remedies} remedies"
        together = ", the best two together" if self._pairs else ""
        whole = self.whole
        cost = f"up to {counted(whole.calls, 'call')}"
        if whole.billed.money:
            cost += f", costing at most about {whole.billed.money:,.2f}"
        sentence = (
            f"Trying {tried} on {first}{together}, and the best on {held_out:,} more: "
            f"{cost}, less any that are stored."
        )
        parts = []
        if whole.setting_up:
            parts.append(f"{whole.setting_up:,} to calibrate the prompts")
        if whole.own_calls:
            parts.append(f"{whole.own_calls:,} to rewrite")
        if parts:
            sentence += f" That includes {joined(parts, 'and')}."
        return sentence

    def try_each(self) -> tuple[Measured, dict[str, Measured]]:
        """The baseline on the first half, and every candidate there."""
        later = Outlay.total([self._pairing, self._confirming])
        return self._ask(self._first, CHOOSING, self._to_try, self._choosing, later)

    def settle(
        self,
        baseline: Measured,
        remedied: Mapping[str, Measured],
        compare: Callable[[str, Measured, Measured], Trial],
    ) -> Choice[Trial]:
        """Goes on from `try_each`. `compare` takes a name, a baseline and a remedy."""
        candidates = dict(self._to_try)
        tried = {name: compare(name, baseline, remedied[name]) for name in candidates}

        def trial(half: Half[Measured], stage: str, name: str, later: Outlay) -> Trial:
            alone = {name: candidates[name]}
            outlay = Outlay.total([half.outlay(), half.outlay(candidates[name])])
            before, after = self._ask(half, stage, alone, outlay, later)
            return compare(name, before, after[name])

        pair = None
        if two := best_two(_effects(tried), self._can_combine):
            pair = _name_of_pair(two, self._to_try)
            candidates[pair] = self._pairs[frozenset(two)]
            tried[pair] = trial(self._first, _PAIRING, pair, self._confirming)

        chosen = choose(_effects(tried), pair)
        if chosen is None:
            return Choice(candidates, tried)
        held_out = trial(self._held_out, _CONFIRMING, chosen, Outlay.total([]))
        return Choice(candidates, tried, pair, chosen, held_out)

    def _can_combine(self, one: str, other: str) -> bool:
        return frozenset((one, other)) in self._pairs

    def _ask(
        self,
        half: Half[Measured],
        stage: str,
        candidates: Mapping[str, Candidate],
        outlay: Outlay,
        later: Outlay,
    ) -> tuple[Measured, dict[str, Measured]]:
        if outlay.own_calls:  # they are made before `measure` can ask about the cost
            self._asking.agree_ahead(Outlay.total([outlay, later]).billed)
        return half.measure(self._asking, stage, candidates, later.billed)

    @cached_property
    def _choosing(self) -> Outlay:
        half = self._first
        return Outlay.total([half.outlay(), *map(half.outlay, self._to_try.values())])

    @cached_property
    def _pairing(self) -> Outlay:
        if not self._pairs:
            return Outlay.total([])
        half = self._first
        parts = [Outlay.dearest(list(map(half.outlay, self._pairs.values())))]
        if half.can_drift:
            parts.append(half.outlay())
        return Outlay.total(parts)

    @cached_property
    def _confirming(self) -> Outlay:
        half = self._held_out
        rivals = map(half.outlay, [*self._to_try.values(), *self._pairs.values()])
        return Outlay.total([half.outlay(), Outlay.dearest(list(rivals))])


def _possible_pairs(to_try: Mapping[str, Candidate]) -> dict[frozenset[str], Candidate]:
    """Each two that can be applied together, unless the study lists them so already."""
    listed = [candidate.values for candidate in to_try.values()]
    pairs = {}
    for one, other in combinations(to_try, 2):
        pair = to_try[one].together_with(to_try[other])
        if pair and pair.values not in listed:
            pairs[frozenset((one, other))] = pair
    return pairs


def _name_of_pair(two: tuple[str, str], to_try: Mapping[str, Candidate]) -> str:
    name = " + ".join(name for name in to_try if name in two)
    while name in to_try:
        name += " (together)"
    return name


def _effects(tried: Mapping[str, Trial]) -> dict[str, Contender]:
    return {name: trial.effect for name, trial in tried.items()}
