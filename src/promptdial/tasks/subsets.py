"""One seeded order of a dataset's items, so that every smaller subset nests in every larger one."""

from collections import defaultdict
from collections.abc import Iterable

from promptdial.core.records import Item, digest


def in_sampling_order(items: Iterable[Item], seed: int) -> tuple[Item, ...]:
    """Any first n hold each class in proportion. The order depends on the items, not on the rows they stood in."""
    strata = defaultdict(list)
    for item in items:
        # Without the languages, the 14 translation pairs all get the same sentences.
        texts = (value for name, value in sorted(item.values.items()) if not name.startswith("LANGUAGE"))
        strata[item.stratum].append((digest(seed, *texts), item))
    placed = []
    for members in strata.values():
        members.sort(key=lambda pair: (pair[0], pair[1].id))
        placed += [((rank + 0.5) / len(members), draw, item) for rank, (draw, item) in enumerate(members)]
    return tuple(item for *_, item in sorted(placed, key=lambda entry: entry[:2]))
