"""From everyone's labels, out of any number of sources, to the groups that are compared."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pydantic import Field

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, listed, suggest
from promptdial.core.records import CROSSED, Membership
from promptdial.core.schema import Strict, Texts
from promptdial.importers.mapping import MOST_LABELS, standard_name
from promptdial.importers.recoding import band
from promptdial.tables import fold
from promptdial.tables.table import parse_number

_MOST_NUMBERS_AS_LABELS = 6


class Grouping(Strict):
    attributes: Texts | None = None
    primary: str | None = None
    intersections: list[tuple[str, str]] = Field(default_factory=list)
    bands: dict[str, list[float]] = Field(default_factory=dict)


def merged(labels: Iterable[Membership]) -> dict[str, dict[str, str]]:
    """Labels by attribute and person. Spellings that differ in case are one label, in its commonest spelling."""
    names: dict[str, str] = {}
    given: dict[str, dict[str, Membership]] = {}
    for label in labels:
        own = given.setdefault(names.setdefault(fold(label.attribute), label.attribute), {})
        earlier = own.setdefault(label.person, label) if label.value else label
        if earlier.value.casefold() != label.value.casefold():
            raise PromptDialError(
                f"{label.source}: '{label.person}' has {label.attribute} '{label.value}', but '{earlier.value}' in "
                f"{earlier.source}. Correct one, or give different people different ids."
            )
    result = {}
    for attribute, own in given.items():
        uses = Counter(label.value for label in own.values())
        spelling = {value.casefold(): value for value in sorted(uses, key=lambda value: (uses[value], value))}
        result[attribute] = {person: spelling[label.value.casefold()] for person, label in own.items()}
    return result


def of_those_taking_part(labels: list[Membership], people: set[str]) -> list[Membership]:
    """Their labels, and any label that none of them has: a group that is wholly missing must block a pass."""
    present = {(one.attribute, one.value.casefold()) for one in labels if one.person in people}
    return [
        one
        for one in labels
        if one.person in people
        or ((one.attribute, one.value.casefold()) not in present and parse_number(one.value) is None)
    ]


def _banded(values: dict[str, str], edges: list[float] | None) -> dict[str, str]:
    """Many different numbers are cut at the given edges, or into thirds."""
    numbers = {person: number for person, value in values.items() if (number := parse_number(value)) is not None}
    if not numbers or len(numbers) < len(values) or not (edges or len(set(numbers.values())) > _MOST_NUMBERS_AS_LABELS):
        return values
    known = np.array([number for number in numbers.values() if not np.isnan(number)])
    cuts = sorted(set(edges or np.quantile(known, [1 / 3, 2 / 3], method="lower").tolist()))
    whole = all(float(number).is_integer() for number in (*known, *cuts))
    return {person: band(number, cuts, whole) for person, number in numbers.items() if not np.isnan(number)}


def resolve(name: str, known: Iterable[str], where: str) -> str:
    known = list(known)
    same = [other for other in known if fold(other) == fold(name)]
    alike = [other for other in known if standard_name(name) and standard_name(other) == standard_name(name)]
    if not (same or alike):
        raise PromptDialError(
            f"{where} names the attribute '{name}', which the people do not have. {suggest(name, known)}"
        )
    return (same or alike)[0]


def _why_no_grouping(name: str, values: dict[str, str]) -> str | None:
    sizes = Counter(values.values())
    if len(sizes) < 2:
        return "one value" if sizes else "empty"
    if (
        len(sizes) > MOST_LABELS
        or (max(sizes.values()) == 1 and len(sizes) > 4)
        or name.casefold().endswith((" id", "_id"))
    ):
        return "too many values"
    return None


def group_table(labels: Iterable[Membership], grouping: Grouping) -> tuple[pd.DataFrame, list[str]]:
    """A row per person and a column per attribute, with notes on the choices made."""
    raw, notes = merged(labels), []
    edges = {resolve(name, raw, "`bands`"): cuts for name, cuts in grouping.bands.items()}
    values = {name: _banded(own, edges.get(name)) for name, own in raw.items()}
    if grouping.attributes is not None:
        chosen = {name: values[resolve(name, values, "`attributes`")] for name in grouping.attributes}
    else:
        left = {name: why for name, own in values.items() if (why := _why_no_grouping(name, own))}
        if len(left) == len(values):  # one group so far is too little data, not a mistake
            left = {name: why for name, why in left.items() if why != "one value"}
        if grouping.primary:  # it gets a verdict, however few have given it so far
            left.pop(resolve(grouping.primary, values, "`primary`"), None)
        chosen = {name: own for name, own in values.items() if name not in left}
        others = f" Left out: {listed((f'{name} ({why})' for name, why in left.items()), 20)}." if left else ""
        notes += [f"Attributes: {listed(chosen, 20) or 'none'}.{others}"] if values else []
    for name, own in chosen.items():
        if (labels_found := len(set(own.values()))) > limits.LABELS_PER_ATTRIBUTE:
            raise PromptDialError(
                f"The attribute '{name}' has {labels_found} different labels, over the limit of "
                f"{limits.LABELS_PER_ATTRIBUTE}. Merge them into fewer groups."
            )
        if all(own is not other for other in raw.values()):
            notes.append(f"'{name}' is numeric, so it was cut into bands. Set `bands` to choose their edges.")
    for pair in grouping.intersections:
        first, second = (resolve(name, chosen | values, "`intersections`") for name in pair)
        a, b = ((chosen | values)[name] for name in (first, second))
        chosen[first + CROSSED + second] = {person: a[person] + CROSSED + b[person] for person in a if person in b}
    return pd.DataFrame({name: pd.Series(own, dtype=object) for name, own in chosen.items()}).sort_index(), notes
