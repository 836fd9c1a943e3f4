"""One seeded order of a dataset's items, so that a subset nests in any larger one."""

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
    """Shuffles items so that any first few hold each stratum in proportion.

    A stratum is a kind of item, such as those with one label. Each is shuffled and
    spread evenly from 0 to 1, and the strata are merged by those positions. The order
    depends on the items, and not on the rows in which they stood.
    """
    strata = defaultdict(list)
    for item in items:
        drawn = _Drawn(draw=_draw(item, seed), item=item)
        strata[item.stratum].append(drawn)

    placed_items = []
    for stratum in strata.values():
        placed_items += _spread_evenly(stratum)
    placed_items.sort(key=attrgetter("position", "draw"))
    return tuple(placed.item for placed in placed_items)


def _spread_evenly(stratum: list[_Drawn]) -> list[_Placed]:
    shuffled = sorted(stratum, key=attrgetter("draw", "item.id"))
    placed_items = []
    for rank, drawn in enumerate(shuffled):
        placed = _Placed(
            position=(rank + 0.5) / len(stratum),
            draw=drawn.draw,
            item=drawn.item,
        )
        placed_items.append(placed)
    return placed_items


def _draw(item: Item, seed: int) -> str:
    texts = []
    for name in sorted(item.values):
        # Without the languages' names, all translation pairs get the same sentences.
        if not name.startswith("LANGUAGE"):
            texts.append(item.values[name])
    return digest(seed, *texts)
