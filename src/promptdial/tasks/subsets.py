"""One seeded order of a dataset's items, so that every smaller subset nests in every larger one."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from promptdial.core.records import Item, digest


class _Drawn(NamedTuple):
    draw: str  # as good as random, and fixed by the seed and the item's text
    item: Item


class _Placed(NamedTuple):
    position: float  # how far the item is through its stratum, from 0 to 1
    draw: str
    item: Item


def in_sampling_order(items: Iterable[Item], seed: int) -> tuple[Item, ...]:
    """Shuffles items so that any first few hold each stratum, such as each label, in proportion.

    Each stratum is shuffled and spread evenly from 0 to 1, and the strata are merged by those positions. The order
    depends on the items, and not on the rows in which they stood.
    """
    strata = defaultdict(list)
    for item in items:
        draw = _draw(item, seed)
        strata[item.stratum].append(_Drawn(draw, item))

    placed_items = []
    for stratum in strata.values():
        stratum.sort(key=attrgetter("draw", "item.id"))
        for rank, drawn in enumerate(stratum):
            position = (rank + 0.5) / len(stratum)
            placed_items.append(_Placed(position, drawn.draw, drawn.item))
    placed_items.sort(key=attrgetter("position", "draw"))
    return tuple(placed.item for placed in placed_items)


def _draw(item: Item, seed: int) -> str:
    texts = []
    for name in sorted(item.values):
        # The languages' names are left out, so that the 14 translation pairs all get the same sentences.
        if not name.startswith("LANGUAGE"):
            texts.append(item.values[name])
    return digest(seed, *texts)
