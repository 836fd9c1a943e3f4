"""The blocks of a study of wordings, as the answers table names them."""

from collections.abc import Sequence

import pandas as pd

from promptdial.running.answer_blocks import AskedBlock, item_names
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block
from promptdial.workflows.stress.wordings import StressPlan, wording_of

# The one attribute of such a study. Each wording is a group of its own.
WORDING = "wording"


def asked_wordings(
    plan: StressPlan, blocks: Sequence[Block], judge: ConfiguredModel | None
) -> list[AskedBlock]:
    """Wordings that have different items are in different blocks of one dataset."""
    datasets = {(each.task.name, each.dataset.name): each for each in plan.datasets}
    asked = []
    for block in blocks:
        worded = datasets[block.dataset_key]
        all_items = worded.dataset.items
        item_name = dict(zip(all_items, item_names(all_items)))
        standards = {wording.name: wording.standard for wording in worded.wordings}
        names = tuple(map(wording_of, block.prompts))
        asked_block = AskedBlock(
            block=block,
            judge=judge,
            people=names,
            items=tuple(item_name[item] for item in block.dataset.items),
            groups=pd.DataFrame({WORDING: names}, index=names),
            standards={name: standards[name] for name in names},
        )
        asked.append(asked_block)
    return asked
