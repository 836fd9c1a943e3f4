"""The texts of the items that a private report names."""

from collections.abc import Sequence

from promptdial.analysis.findings import Findings
from promptdial.core.records import item_names
from promptdial.running.grid import Block


def texts_of_widest_items(
    findings: Findings, blocks: Sequence[Block]
) -> dict[tuple[str, str, str], str]:
    """By task, dataset and the item's name."""
    named = set()
    for gap in findings.why.gaps:
        for widest in gap.items.widest if gap.items else ():
            named.add((widest.task, widest.dataset, widest.item))

    texts = {}
    datasets = {block.dataset_key: block.dataset for block in blocks}
    for (task, dataset_name), dataset in datasets.items():
        for name, item in zip(item_names(dataset.items), dataset.items):
            if (task, dataset_name, name) in named:
                texts[task, dataset_name, name] = " / ".join(item.values.values())
    return texts
