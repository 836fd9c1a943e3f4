"""Applying the fixes that models name: from the store, and then with their own calls.

Blocks are laid out before anything is paid for, so a rewrite that is not stored yet
leaves its person `awaiting`. `settled` makes those calls.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from promptdial.core.errors import counted
from promptdial.core.omissions import InputAccount, Omission
from promptdial.remedies.base import Arm, OwnWords
from promptdial.running.conversations import follow_ups_at_most
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_model
from promptdial.running.rehearsal import Rehearsal, Wanted
from promptdial.running.scoring import BlockScores
from promptdial.running.spending import Spend
from promptdial.study.study import Study
from promptdial.workflows.audit.fix_checks import (
    fix_warnings,
    require_fit,
    unguarded_tasks,
)

# Of one person's or wording's requests. So few cannot move its score by over a point.
_HARMLESS_SHARE_UNFIXED = 0.01

Agree = Callable[[Spend, int], None]
"""Is given all that will be billed, and how many calls the fixes make first."""


class Settled(NamedTuple):
    """Blocks whose fixes have made their own calls, and how those went."""

    blocks: list[Block]
    warnings: list[str]
    account: InputAccount


class _Rehearsed(NamedTuple):
    arm: Arm
    wanted: list[Wanted]


class Fixing:
    """Applies a study's fixes. Their own calls are made, or looked up, in `epoch`.

    Blocks must come model by model. Those that are fixed already are fixed anew.
    """

    def __init__(
        self, study: Study, epoch: int | None = None, own_words: OwnWords | None = None
    ) -> None:
        self._study = study
        self._epoch = epoch
        self._own_words = own_words

    def laid_out(self, blocks: Sequence[Block]) -> list[Block]:
        """The blocks with their fixes, as far as the store allows. No call is made."""
        return [block for each in self._rehearsed(blocks) for block in each.arm.blocks]

    def own_calls(self, blocks: Sequence[Block]) -> dict[str, list[Wanted]]:
        """The calls that come before each fixed model is asked, by its name."""
        rehearsed = self._rehearsed(blocks)
        return {arm.model.name: wanted for arm, wanted in rehearsed if wanted}

    def settled(
        self,
        blocks: Sequence[Block],
        dispatcher: Dispatcher,
        agree: Agree | None = None,
    ) -> Settled:
        """`agree` puts the whole cost to the user, if any call has to come first.

        With an offline dispatcher, whoever was awaiting a call still is.
        """
        if not dispatcher.offline and self._study.fixes.by_model:
            self._agree_ahead(blocks, dispatcher, agree)
            for _, of_model in by_model(blocks):
                self._applied(of_model, dispatcher)

        fixed: list[Block] = []
        warnings = fix_warnings(self._study, blocks)
        omissions = unguarded_tasks(self._study, blocks)
        for arm, _ in self._rehearsed(blocks):
            fixed += arm.blocks
            name = arm.model.name
            warnings += [f"The fix of '{name}': {each}" for each in arm.warnings]
            if arm.untried or arm.untried_requests:
                omissions.append(_unreached(arm))
        return Settled(fixed, warnings, InputAccount(tuple(omissions)))

    def _rehearsed(self, blocks: Sequence[Block]) -> Iterator[_Rehearsed]:
        for _, of_model in by_model(blocks):
            rehearsal = Rehearsal(self._study.store)
            arm = self._applied(of_model, rehearsal)
            if waiting := frozenset(rehearsal.waiting):
                marked = [replace(block, awaiting=waiting) for block in arm.blocks]
                arm = replace(arm, blocks=marked)
            yield _Rehearsed(arm, rehearsal.wanted)

    def _applied(self, blocks: Sequence[Block], dispatcher: Dispatcher) -> Arm:
        """One model's blocks. They stay in the epoch that they are in."""
        given = blocks[0].model
        name = given.name
        fixes = self._study.fixes
        if name not in fixes.by_model:
            return Arm(given, blocks)

        entry = self._study.models.under_test(name, self._epoch, probe=False)
        unfixed = [replace(block.without_fix(), model=entry) for block in blocks]
        fix = fixes.candidate(name, unfixed, dispatcher, self._epoch, self._own_words)
        require_fit(self._study, fix, unfixed)
        arm = fix.apply(Arm(entry, unfixed))
        model = replace(arm.model, name=name)
        if model.spec.can_drift and given.spec.can_drift:
            model = replace(model, epoch=given.epoch)
        arm = arm.with_model(model)
        digest = fixes.by_model[name].digest
        fixed = [
            replace(block, unfixed=before, fix_digest=digest)
            for block, before in zip(arm.blocks, unfixed, strict=True)
        ]
        return replace(arm, blocks=fixed)

    def _agree_ahead(
        self,
        blocks: Sequence[Block],
        dispatcher: Dispatcher,
        agree: Agree | None,
    ) -> None:
        """The first yes holds for a whole command, so it must be to the whole cost."""
        rehearsed = list(self._rehearsed(blocks))
        billed = Spend()
        own_calls = 0
        for arm, wanted in rehearsed:
            name = arm.model.name
            for writer, _, due in wanted:
                own_calls += due.calls
                if due.calls:
                    calls = counted(due.calls, "call")
                    note = (
                        f"The fix of '{name}' first makes {calls} to '{writer.name}'."
                    )
                    dispatcher.progress.note(note)
                if writer.spec.billed:
                    billed.add(due)
        if not own_calls:
            return  # the models' own cost is put to the user as usual
        for arm, _ in rehearsed:
            if arm.model.spec.billed:
                billed.add(dispatcher.estimate(arm.model, all_requests(arm.blocks)))
                billed.add(follow_ups_at_most(arm.blocks, dispatcher.store.answers))
        if agree:
            agree(billed, own_calls)
        elif billed.calls:
            dispatcher.agree_to_at_most(billed)


def _unreached(arm: Arm) -> Omission:
    """Such requests ran as written, and the fix might have harmed them."""
    asked: Counter[str] = Counter()
    unfixed: Counter[str] = Counter()
    for block in arm.blocks:
        for prompt in block.prompts:
            person = prompt.person
            asked[person] += len(block.dataset.items)
            unfixed[person] += sum(
                person in arm.untried or (person, item) in arm.untried_requests
                for item in block.dataset.items
            )
    worst_share = max(unfixed[person] / asked[person] for person in asked)
    return Omission(
        source=f"The model '{arm.model.name}'",
        what=f"its fix for up to {counted(unfixed.total(), 'request')}",
        reason="a call to rewrite them failed",
        remedy="They ran as written. Run the command again to retry.",
        could_hide_gap=worst_share > _HARMLESS_SHARE_UNFIXED,
    )


def failed_calibrations(scored: Sequence[BlockScores]) -> InputAccount:
    """Offsets from fewer items may give other scores than the service would."""
    failed: Counter[str] = Counter()
    for scores in scored:
        for calibrated in scores.calibrated.values():
            failed[scores.block.model.name] += calibrated.failed
    omissions = [
        Omission(
            source=f"The model '{model}'",
            what=f"{counted(calls, 'calibration call')} of its fix",
            reason="of failures, so some prompts were not calibrated as tested",
            remedy="Run the command again to retry.",
            could_hide_gap=True,
        )
        for model, calls in failed.items()
        if calls
    ]
    return InputAccount(tuple(omissions))
