"""The fixes that models name, in a study of wordings."""

from collections.abc import Sequence
from dataclasses import replace

from promptdial.core.errors import Declined, counted
from promptdial.remedies.spare_items import content_of
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.side_by_side import SideBySide
from promptdial.running.spending import Spend
from promptdial.study.study import Study
from promptdial.workflows.audit.fix_checks import learnt_items_notes, require_items_left
from promptdial.workflows.audit.fixed_blocks import Fixing, Settled
from promptdial.workflows.stress.wordings import (
    COMPARISON,
    StressPlan,
    WordedDataset,
    own_words,
)

# A stage of its own, as the wordings' epoch is chosen by requests that hold rewrites.
_STAGE = "calls of fixes"


def without_learnt_items(study: Study, plan: StressPlan) -> StressPlan:
    """The plan, less whatever asks the same as an item that a fix learnt from."""
    learnt_from = study.fixes.learnt_from
    keys = [(worded.task.name, worded.dataset.name) for worded in plan.datasets]
    notes = learnt_items_notes(study, keys)
    if not notes:
        return plan

    learnt_units: set[str] = set()
    for key, worded in zip(keys, plan.datasets):
        known = set(map(content_of, learnt_from.get(key, ())))
        items = [item for item in worded.dataset.items if content_of(item) in known]
        # An item is the same one when other wordings are made of it.
        learnt_units.update(map(worded.unit_of, [*items, *learnt_from.get(key, ())]))
    datasets = []
    for worded in plan.datasets:
        units = set(map(worded.unit_of, worded.dataset.items))
        datasets.append(worded.only(units - learnt_units))
        require_items_left(study, datasets[-1].dataset)
    return replace(
        plan,
        datasets=datasets,
        learnt_from=[worded.only(learnt_units) for worded in plan.datasets],
        notes=[*plan.notes, *notes],
    )


def as_next_asked(study: Study, datasets: Sequence[WordedDataset]) -> Fixing:
    """Applies the fixes with the calls that the next `stress` would keep."""
    epoch = None
    if study.fixes.by_model:
        epoch = ComparisonEpochs(study.store, COMPARISON).last(_STAGE)
        if epoch is None:
            epoch = study.store.epochs.unused
    return Fixing(study, epoch, own_words(datasets))


def as_last_asked(study: Study, datasets: Sequence[WordedDataset]) -> Fixing:
    """Applies the fixes with the calls that the last `stress` used."""
    noted = ComparisonEpochs(study.store, COMPARISON).noted(_STAGE)
    return Fixing(study, noted.epoch, own_words(datasets))


def settle(
    study: Study,
    plan: StressPlan,
    blocks: Sequence[Block],
    dispatcher: Dispatcher,
    asking: SideBySide,
    epochs: ComparisonEpochs,
    shows_cost: bool,
) -> Settled:
    """Has the fixes make their own calls, afresh whenever the `epochs` are.

    With `shows_cost`, the user is asked even about calls that nobody bills.
    """

    def agree(billed: Spend, own_calls: int) -> None:
        question = f"Make {counted(own_calls, 'call')} to rewrite?"
        if shows_cost and not billed.calls and not study.progress.confirm(question):
            raise Declined("Nothing was sent.")
        asking.agree_ahead(billed)

    if not study.fixes.by_model:
        return Fixing(study).settled(blocks, dispatcher)
    fixing = Fixing(study, epochs.for_own_calls(_STAGE), own_words(plan.datasets))
    return fixing.settled(blocks, dispatcher, agree)
