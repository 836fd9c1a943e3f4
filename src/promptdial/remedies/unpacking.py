"""From the file of a fix back to its remedies."""

from collections.abc import Mapping, Sequence

from promptdial.core.errors import PromptDialError, suggest
from promptdial.remedies.base import Remedy, Workshop


def unpacked(workshop: Workshop, classes: Mapping[str, type[Remedy]]) -> list[Remedy]:
    """The remedies of the fix that the baseline names. `classes` are by their keys."""
    remedies = []
    for key, packed in workshop.shipped.items():
        if key not in classes:
            raise PromptDialError(
                f"There is no remedy '{key}'. {suggest(key, classes)}"
            )
        remedy = classes[key].unpacked(packed, workshop)
        for dataset, items in remedy.own_items.items():
            workshop.spare.take(dataset, key, items)
        remedies.append(remedy)
    return remedies


def is_for_other_data(remedy: Remedy, shipped: Sequence[Remedy]) -> bool:
    """A shipped remedy that learnt from other datasets leaves these as they are."""
    if remedy not in shipped or not remedy.own_items:
        return False
    return remedy.own_items.keys().isdisjoint(remedy.workshop.spare.scored)
