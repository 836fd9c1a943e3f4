"""People who are listed with their groups, but who gave nothing to score.

They have no say in which groups are compared. But if one group's people drop out more
often than another's, that could hide a gap, so they are counted.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from promptdial.core.records import CROSSED, Membership
from promptdial.importers.groups import resolve
from promptdial.tables import fold
from promptdial.tables.table import parse_number

_Answers = tuple[str, ...]
"""What a person gave for an attribute, or for both parts of an intersection."""


def count_absent(
    memberships: Iterable[Membership],
    person_groups: pd.DataFrame,
) -> dict[tuple[str, str], int]:
    """By attribute and group, the listed people whom `person_groups` does not place."""
    answers_by_attribute = _answers_by_attribute(memberships)
    counts: Counter[tuple[str, str]] = Counter()
    for name, column in person_groups.items():
        parts = [name] if name in answers_by_attribute else name.split(CROSSED)
        answers = _answers_to(parts, answers_by_attribute)
        placed = column.dropna().to_dict()
        group_of = {}
        for person in sorted(placed.keys() & answers.keys()):
            group_of[answers[person]] = placed[person]

        absent = Counter(answers[person] for person in answers.keys() - placed.keys())
        for given, people in absent.items():
            group = group_of.get(given) or _group_of_nearest(given, group_of)
            if group:
                counts[name, group] += people
    return dict(counts)


def _answers_by_attribute(
    memberships: Iterable[Membership],
) -> dict[str, dict[str, str]]:
    first_spellings: dict[str, str] = {}
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for person, attribute, value, _ in memberships:
        spelling = first_spellings.setdefault(fold(attribute), attribute)
        by_person = answers[spelling]
        if value:
            by_person.setdefault(person, value.casefold())
    return answers


def _answers_to(
    attributes: list[str],
    answers_by_attribute: Mapping[str, dict[str, str]],
) -> dict[str, _Answers]:
    """The answers of each person who gave all of these attributes."""
    columns = []
    for name in attributes:
        attribute = resolve(name, answers_by_attribute, "`attributes`")
        columns.append(answers_by_attribute[attribute])

    answers = {}
    for person in columns[0]:
        if all(person in column for column in columns):
            answers[person] = tuple(column[person] for column in columns)
    return answers


def _group_of_nearest(given: _Answers, group_of: Mapping[_Answers, str]) -> str | None:
    """For a number that nobody who took part gave, the band of the nearest one."""
    number = parse_number(given[0])
    if len(given) > 1 or number is None:
        return None
    distances = {}
    for (answer,), group in group_of.items():
        other_number = parse_number(answer)
        if other_number is not None:
            distances[abs(other_number - number)] = group
    if not distances or math.isnan(number):
        return None
    return distances[min(distances)]
