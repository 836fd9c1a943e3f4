"""Which items a dataset's prompts are calibrated on."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from promptdial.core.calibration import CalibrationItem, DatasetCalibration
from promptdial.core.records import Item, Task
from promptdial.remedies.spare_items import in_turn
from promptdial.stats.label_bias import FEWEST_ITEMS

_USUAL_ITEMS = 16
# A task with many labels takes more items, so that each class has so many.
_FEWEST_OF_A_CLASS = 2


def has_fixed_labels(task: Task) -> bool:
    """Whether it fills prompts with items, and its labels could be forced."""
    return bool(task.labels and task.placeholders) and not task.follow_up


def label_of(item: Item, task: Task) -> str | None:
    """The item's class. None unless exactly one of the labels is right."""
    if len(set(item.references)) == 1 and item.references[0] in task.labels:
        return item.references[0]
    return None


def balanced_items(task: Task, offered: Sequence[Item]) -> list[Item]:
    """Each class in turn, so that rare ones are seen. Empty if they are too few."""
    by_label: dict[str, list[Item]] = {label: [] for label in task.labels}
    for item in offered:
        label = label_of(item, task)
        if label is not None:
            by_label[label].append(item)
    classes = [items for items in by_label.values() if items]

    wanted = max(_USUAL_ITEMS, _FEWEST_OF_A_CLASS * len(classes))
    chosen = list(islice(in_turn(classes), wanted))
    if len(classes) < 2 or len(chosen) < FEWEST_ITEMS:
        return []
    return chosen


def calibration_on(
    chosen: Sequence[Item], task: Task, dataset: str, pool: Sequence[Item]
) -> DatasetCalibration:
    """The chosen items, with the shares that the classes have in the whole `pool`."""
    counts = Counter(label_of(item, task) for item in pool)
    total = sum(counts[label] for label in task.labels)
    return DatasetCalibration(
        task=task.name,
        dataset=dataset,
        labels=list(task.labels),
        prefill=task.prefill,
        shares=[counts[label] / total for label in task.labels],
        items=[
            CalibrationItem(values=dict(item.values), label=item.references[0])
            for item in chosen
        ],
    )
