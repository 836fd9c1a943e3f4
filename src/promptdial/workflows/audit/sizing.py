"""`items: auto`: as many items as the spread between people calls for."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, total_size
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.stats.items import PILOT_ITEMS, items_needed, variance_parts, widening
from promptdial.store import Store

_FIXED_SIZES_FACT = "sizes that a baseline fixed"


class _DatasetSize(NamedTuple):
    """What the pilot chose for one dataset, as in results.json's `item_sizing`."""

    dataset: str
    items: int
    of: int  # the items that there were to choose from
    calls_saved: int
    widening: float  # of the interval, as a share of its width on all the items


def sized_from_pilot(
    blocks: list[Block],
    dispatcher: Dispatcher,
    judge: ConfiguredModel | None,
    fixed_sizes: Mapping[tuple[str, str], int],
) -> tuple[list[Block], pd.DataFrame]:
    """The blocks with their datasets cut to size, and a table of the sizes.

    The pilot runs the first few items of each dataset. It never looks at groups. The
    datasets in `fixed_sizes` have no pilot, and no row in the table.
    """
    pilots = []
    for block in blocks:
        is_open = block.dataset_key not in fixed_sizes
        if is_open and len(block.dataset.items) > PILOT_ITEMS:
            pilots.append(pilot_of(block))

    pilot_scores = defaultdict(list)
    for scores in send_and_score(pilots, dispatcher, judge):
        pilot_scores[scores.block.dataset_key].append(scores)

    sizes = {}
    for key, scored in pilot_scores.items():
        full_blocks = [block for block in blocks if block.dataset_key == key]
        sizes[key] = _dataset_size(scored, full_calls=total_size(full_blocks))

    counts = {**fixed_sizes, **{key: size.items for key, size in sizes.items()}}
    sized_blocks = []
    for block in blocks:
        if block.dataset_key in counts:
            block = _with_first_items(block, counts[block.dataset_key])
        sized_blocks.append(block)

    table = pd.DataFrame(list(sizes.values()), columns=_DatasetSize._fields)
    return sized_blocks, table


def note_fixed_sizes(store: Store, sizes: Mapping[tuple[str, str], int]) -> None:
    """Keeps the sizes that a finished run took from a baseline, and not its pilot."""
    store.database.set_fact(_FIXED_SIZES_FACT, list(sizes.items()))


def last_fixed_sizes(store: Store) -> dict[tuple[str, str], int]:
    noted = store.database.fact(_FIXED_SIZES_FACT, [])
    return {(task, dataset): size for (task, dataset), size in noted}


def pilot_of(block: Block) -> Block:
    return _with_first_items(block, PILOT_ITEMS)


def _with_first_items(block: Block, count: int) -> Block:
    items = block.dataset.items
    dataset = replace(block.dataset, items=items[:count], pool=len(items))
    return replace(block, dataset=dataset)


def _dataset_size(scored: list[BlockScores], full_calls: int) -> _DatasetSize:
    """Every model gets the same items: as many as the noisiest needs."""
    dataset = scored[0].block.dataset
    pool = dataset.pool
    variances = [variance_parts(scores.item_points) for scores in scored]

    items = PILOT_ITEMS
    for between_people, noise in variances:
        items = max(items, items_needed(between_people, noise, pool))

    widenings = []
    for between_people, noise in variances:
        widenings.append(widening(between_people, noise, items, pool))

    return _DatasetSize(
        dataset=dataset.name,
        items=items,
        of=pool,
        calls_saved=full_calls * (pool - items) // pool,
        widening=max(widenings),
    )
