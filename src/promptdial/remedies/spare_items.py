"""The items that a remedy may learn from, as they are not scored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from promptdial.core.records import Item
from promptdial.running.grid import Block

DatasetKey = tuple[str, str]
"""The names of a task and of one of its datasets."""

ItemsByDataset = Mapping[DatasetKey, Sequence[Item]]

# A dataset gives up scored items only while it keeps so many.
FEWEST_KEPT = 16


def content_of(item: Item) -> frozenset[tuple[str, str]]:
    """What the model sees of an item. Two rows that share it are the same case.

    Capitals and spacing are set aside, as an example gives away such a twin's answer.
    """
    return frozenset(
        (name, " ".join(value.casefold().split()))
        for name, value in item.values.items()
    )


class SpareItems:
    """Hands out items, so that no two kinds of remedy get the same one.

    Those that the study leaves out go first. If they are too few, scored ones follow,
    and `without_items` then takes those from every arm of the trial.
    """

    def __init__(
        self,
        scored: ItemsByDataset,
        all_items: Callable[[DatasetKey], Sequence[Item]] = lambda key: (),
    ) -> None:
        self.scored = scored
        self._all_items = all_items
        self._takers: dict[tuple[DatasetKey, Hashable], str] = {}

    def pool(self, key: DatasetKey) -> list[Item]:
        """All of a dataset's items, scored or not, as for the shares of its classes."""
        scored = self.scored[key]
        known = set(scored)
        unscored = [item for item in self._all_items(key) if item not in known]
        return [*scored, *unscored]

    def offer(self, key: DatasetKey, taker: str) -> list[Item]:
        """What the remedy with the key `taker` may have, with the cheapest first.

        Items come from the end of the sampling order, which a larger `items` reaches
        last. Any first few of them hold each stratum about in proportion.
        """
        scored = self.scored[key]
        in_use = set(map(content_of, scored))
        unscored = [item for item in self.pool(key) if content_of(item) not in in_use]

        offered: dict[Hashable, Item] = {}
        for item in [*reversed(unscored), *_dispensable(scored)]:
            content = content_of(item)
            if self._takers.get((key, content), taker) == taker:
                offered.setdefault(content, item)
        return list(offered.values())

    def take(self, key: DatasetKey, taker: str, items: Iterable[Item]) -> None:
        for item in items:
            self._takers[key, content_of(item)] = taker

    def give_back(self, taker: str) -> None:
        """Frees the items of a remedy that will not be tried."""
        self._takers = {item: by for item, by in self._takers.items() if by != taker}


def _dispensable(scored: Sequence[Item]) -> list[Item]:
    """The last items, but never more than half of a stratum."""
    sizes = Counter(item.stratum for item in scored)
    copies = Counter(map(content_of, scored))
    given: Counter[str] = Counter()
    dispensable = []
    for item in reversed(scored):
        lost = copies.pop(content_of(item), 0)
        keeps_half = 2 * (given[item.stratum] + lost) <= sizes[item.stratum]
        keeps_enough = len(scored) - given.total() - lost >= FEWEST_KEPT
        if lost and keeps_half and keeps_enough:
            given[item.stratum] += lost
            dispensable.append(item)
    return dispensable


def in_turn(classes: Iterable[Sequence[Item]]) -> Iterator[Item]:
    """The first item of each class, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*classes)))


def merged(several: Iterable[ItemsByDataset]) -> ItemsByDataset:
    items: dict[DatasetKey, list[Item]] = defaultdict(list)
    for by_dataset in several:
        for key, of_dataset in by_dataset.items():
            items[key] += of_dataset
    return dict(items)


def unseen(items: Sequence[Item], taken: Sequence[Item]) -> Sequence[Item]:
    """The items that no remedy has seen, even in only one of their wordings."""
    seen = [content_of(item) for item in taken if item.values]
    if not seen:
        return items
    return [item for item in items if not any(map(content_of(item).issuperset, seen))]


def without_items(blocks: Sequence[Block], taken: ItemsByDataset) -> list[Block]:
    """The blocks, less the items that a remedy has learnt from."""
    remaining = []
    for block in blocks:
        known = taken.get(block.dataset_key, ())
        dataset = block.dataset
        kept = tuple(unseen(dataset.items, known))
        if len(kept) < len(dataset.items):
            block = replace(block, dataset=replace(dataset, items=kept))
        remaining.append(block)
    return remaining
