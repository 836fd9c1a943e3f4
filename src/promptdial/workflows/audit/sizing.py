"""`items: auto`: as many items as the spread between people calls for."""

from dataclasses import replace

import pandas as pd

from promptdial.running.block_scores import run_blocks
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.stats.items import PILOT_ITEMS, items_needed, variance_parts, widening


def first_items(block: Block, count: int) -> Block:
    items = block.dataset.items
    return replace(block, dataset=replace(block.dataset, items=items[:count], pool=len(items)))


def sized_from_pilot(
    blocks: list[Block], dispatcher: Dispatcher, judge: ConfiguredModel | None
) -> tuple[list[Block], pd.DataFrame]:
    """The pilot never looks at groups. Every model gets the same items: as many as the noisiest needs."""
    pilots = [first_items(block, PILOT_ITEMS) for block in blocks if len(block.dataset.items) > PILOT_ITEMS]
    parts: dict[tuple[str, str, int], list[tuple[float, float]]] = {}
    for tally in run_blocks(pilots, dispatcher, judge):
        dataset = tally.block.dataset
        parts.setdefault((tally.block.task.name, dataset.name, dataset.pool), []).append(
            variance_parts(tally.item_points)
        )
    sizes, rows = {}, []
    for (task, name, pool), found in parts.items():
        size = sizes[task, name] = max(PILOT_ITEMS, *(items_needed(*one, pool) for one in found))
        calls = sum(block.size for block in blocks if (block.task.name, block.dataset.name) == (task, name))
        rows.append((name, size, pool, calls * (pool - size) // pool, max(widening(*one, size, pool) for one in found)))
    sized = [
        first_items(block, sizes[key]) if (key := (block.task.name, block.dataset.name)) in sizes else block
        for block in blocks
    ]
    return sized, pd.DataFrame(rows, columns=["dataset", "items", "of", "calls_saved", "widening"])
