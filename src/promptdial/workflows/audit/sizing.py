"""`items: auto`: as many items as the spread between people calls for."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, total_size
from promptdial.running.scoring import BlockScores
from promptdial.running.sending import send_and_score
from promptdial.stats.items import PILOT_ITEMS, items_needed, variance_parts, widening


class _Size(NamedTuple):
    """What the pilot chose for one dataset. The fields are those of `item_sizing` in results.json."""

    dataset: str
    items: int
    of: int
    calls_saved: int
    widening: float  # of the interval, as a share of its width on all the items


def sized_from_pilot(
    blocks: list[Block],
    dispatcher: Dispatcher,
    judge: ConfiguredModel | None,
) -> tuple[list[Block], pd.DataFrame]:
    """The blocks with their datasets cut to size, and a table of the sizes. The pilot never looks at groups."""
    pilots = [_first_items(block, PILOT_ITEMS) for block in blocks if len(block.dataset.items) > PILOT_ITEMS]
    pilots_by_dataset = defaultdict(list)
    for scores in send_and_score(pilots, dispatcher, judge):
        pilots_by_dataset[scores.block.dataset_key].append(scores)

    sizes = {}
    for key, pilot_scores in pilots_by_dataset.items():
        full_calls = total_size([block for block in blocks if block.dataset_key == key])
        sizes[key] = _size(pilot_scores, full_calls)

    sized = []
    for block in blocks:
        size = sizes.get(block.dataset_key)
        sized.append(_first_items(block, size.items) if size else block)
    return sized, pd.DataFrame(list(sizes.values()), columns=_Size._fields)


def _first_items(block: Block, count: int) -> Block:
    items = block.dataset.items
    dataset = replace(block.dataset, items=items[:count], pool=len(items))
    return replace(block, dataset=dataset)


def _size(pilot_scores: list[BlockScores], full_calls: int) -> _Size:
    """Every model gets the same items: as many as the noisiest needs."""
    dataset = pilot_scores[0].block.dataset
    pool = dataset.pool
    variances = [variance_parts(scores.item_points) for scores in pilot_scores]
    needed = max(items_needed(person, noise, pool) for person, noise in variances)
    items = max(PILOT_ITEMS, needed)
    return _Size(
        dataset=dataset.name,
        items=items,
        of=pool,
        calls_saved=full_calls * (pool - items) // pool,
        widening=max(widening(person, noise, items, pool) for person, noise in variances),
    )
