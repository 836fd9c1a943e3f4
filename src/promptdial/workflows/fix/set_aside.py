"""The items that remedies learn from, and keeping them out of every arm."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from promptdial.core.records import Item
from promptdial.remedies.registry import Candidate
from promptdial.remedies.spare_items import (
    DatasetKey,
    ItemsByDataset,
    SpareItems,
    content_of,
    merged,
    without_items,
)
from promptdial.running.grid import Block
from promptdial.study.study import Study
from promptdial.workflows.stress.wordings import WordedDataset


class SetAside(NamedTuple):
    """How many items the remedies learn from. The fields are those of fix.json."""

    items: int
    otherwise_scored: int  # the part of them that the study scores without `fix`


def spare_items_of(study: Study, blocks: Sequence[Block]) -> SpareItems:
    """What remedies may learn from, if these blocks are to be scored."""

    @cache
    def all_items(key: DatasetKey) -> Sequence[Item]:
        task, name = key
        datasets = study.datasets(task, all_items=True)
        return next(dataset.items for dataset in datasets if dataset.name == name)

    scored = {block.dataset_key: block.dataset.items for block in blocks}
    return SpareItems(scored, all_items)


def without_own_items(
    blocks: Sequence[Block], to_try: Mapping[str, Candidate]
) -> tuple[list[Block], SetAside]:
    """The blocks, less the items that any of the candidates learns from."""
    taken = _own_items(to_try)
    cases = _cases(taken)
    scored = _cases({block.dataset_key: block.dataset.items for block in blocks})
    return without_items(blocks, taken), SetAside(len(cases), len(cases & scored))


def without_own_units(
    datasets: Sequence[WordedDataset], to_try: Mapping[str, Candidate]
) -> tuple[list[WordedDataset], SetAside]:
    """An item that is learnt from leaves in every wording, and from every dataset."""
    own_items = _own_items(to_try)
    taken: set[str] = set()
    units: set[str] = set()
    for worded in datasets:
        taken.update(map(worded.unit_of, own_items.get(_key(worded), ())))
        units.update(map(worded.unit_of, worded.dataset.items))
    kept = [worded.only(units - taken) for worded in datasets]
    return kept, SetAside(len(taken), len(taken & units))


def _own_items(to_try: Mapping[str, Candidate]) -> ItemsByDataset:
    return merged(candidate.own_items for candidate in to_try.values())


def _cases(items: ItemsByDataset) -> set[object]:
    return {(key, content_of(item)) for key in items for item in items[key]}


def _key(worded: WordedDataset) -> DatasetKey:
    return worded.task.name, worded.dataset.name
