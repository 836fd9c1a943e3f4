"""People who are listed with their groups, but who gave nothing to score.

They have no say in which groups are compared. But if one group's people drop out more
often than another's, that could hide a gap, so they are counted.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence, Set

from promptdial.core.records import Membership
from promptdial.importers.answers import (
    AttributeAnswers,
    GroupByPerson,
    labels_by_person,
)
from promptdial.importers.numeric import needs_bands
from promptdial.tables.table import parse_number

_Labels = tuple[str, ...]
"""What a person gave for an attribute, or for both parts of an intersection."""


def of_missing_groups(
    everyone: AttributeAnswers, taking_part: Set[str]
) -> list[Membership]:
    """The memberships of any group in which nobody takes part.

    Such a group must block a pass. A number is no such group, as it belongs in a band,
    unless the labels are a few numbers that stand for groups.
    """
    represented = everyone.among(taking_part).uses
    all_are_numbers = None not in map(parse_number, everyone.uses)
    are_codes = all_are_numbers and not needs_bands(everyone, has_edges=False)

    def is_a_group(label: str) -> bool:
        number = parse_number(label)
        return number is None or (are_codes and not math.isnan(number))

    missing = set(filter(is_a_group, everyone.uses.keys() - represented.keys()))
    return [given for given in everyone.given if given.value in missing]


def count_absent(
    parts: Sequence[AttributeAnswers],
    placed: GroupByPerson,
    taking_part: Set[str],
) -> Counter[str]:
    """By group, the listed people who neither take part nor are `placed` in it.

    `parts` has everyone's answers for the attribute, or for each of an intersection.
    """
    if taking_part >= parts[0].by_person.keys():
        return Counter()
    labels = labels_by_person(parts)
    group_of = {}
    for person in sorted(placed.keys() & labels.keys()):
        group_of[labels[person]] = placed[person]

    absent = labels.keys() - placed.keys() - taking_part
    counts: Counter[str] = Counter()
    for given, people in Counter(labels[person] for person in absent).items():
        group = group_of.get(given) or _group_of_nearest(given, group_of)
        if group:
            counts[group] += people
    return counts


def _group_of_nearest(given: _Labels, group_of: Mapping[_Labels, str]) -> str | None:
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
