"""From everyone's memberships, out of any sources, to the groups that are compared."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import pandas as pd
from pydantic import Field

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, listed, suggest
from promptdial.core.omissions import Omission
from promptdial.core.records import CROSSED, Membership
from promptdial.core.schema import Strict, Texts
from promptdial.importers.bands import as_numbers, in_bands
from promptdial.importers.clusters import clusters_in
from promptdial.importers.mapping import MOST_GROUPS
from promptdial.importers.recoding import standard_name
from promptdial.importers.spelling import commonest_spellings
from promptdial.tables import fold
from promptdial.tables.table import parse_number

GroupByPerson = dict[str, str]
"""Each person's group for one attribute. Someone who is in none is missing."""

GroupsByAttribute = dict[str, GroupByPerson]

_MOST_NUMBERS_AS_GROUPS = 6
_MOST_GROUPS_OF_ONE = 4  # more values than this, all different, are names or ids
_ID_ENDINGS = (" id", "_id")
_MOST_LISTED = 20
_ONE_VALUE = "one value"


class Grouping(Strict):
    """The user's choice of which attributes to compare, and how."""

    # By default, all that divide the people into a few groups.
    attributes: Texts | None = None
    primary: str | None = None
    intersections: list[tuple[str, str]] = Field(default_factory=list)
    # The edges at which to cut each numeric attribute.
    bands: dict[str, list[float]] = Field(default_factory=dict)
    # The attribute that says who was recruited together, such as a site or a class.
    cluster: str | None = None


class GroupTable(NamedTuple):
    """The groups that are compared, with notes on how they were chosen."""

    person_groups: pd.DataFrame  # a row per person and a column per attribute
    notes: list[str]
    clusters: pd.Series | None = None  # by person, if the grouping names `cluster`
    omissions: tuple[Omission, ...] = ()


def _check_agreement(earlier: Membership, later: Membership) -> None:
    if earlier.value.casefold() != later.value.casefold():
        raise PromptDialError(
            f"{later.source}: '{later.person}' has {later.attribute} '{later.value}', "
            f"but '{earlier.value}' in {earlier.source}. "
            "Correct one, or give different people different ids."
        )


def _in_commonest_spelling(memberships: Mapping[str, Membership]) -> GroupByPerson:
    uses = Counter(membership.value for membership in memberships.values())
    spellings = commonest_spellings(uses)
    groups = {}
    for person, membership in memberships.items():
        groups[person] = spellings[membership.value]
    return groups


def merged(memberships: Iterable[Membership]) -> GroupsByAttribute:
    """Everyone's group for each attribute.

    Two sources that disagree about a person are an error. An attribute keeps its first
    spelling, and a group its commonest.
    """
    first_spellings: dict[str, str] = {}
    by_attribute: dict[str, dict[str, Membership]] = {}
    for membership in memberships:
        folded = fold(membership.attribute)
        attribute = first_spellings.setdefault(folded, membership.attribute)
        by_person = by_attribute.setdefault(attribute, {})
        if membership.value:
            earlier = by_person.setdefault(membership.person, membership)
            _check_agreement(earlier, membership)

    groups = {}
    for attribute, by_person in by_attribute.items():
        groups[attribute] = _in_commonest_spelling(by_person)
    return groups


def _group_of(membership: Membership) -> tuple[str, str]:
    return membership.attribute, membership.value.casefold()


def of_those_taking_part(
    memberships: list[Membership],
    people: set[str],
) -> list[Membership]:
    """These people's memberships, and those of any group that has none of them.

    A group that is wholly missing must block a pass, so it is kept. A number is no such
    group, as it will be put in a band.
    """
    represented = set()
    for membership in memberships:
        if membership.person in people:
            represented.add(_group_of(membership))

    kept = []
    for membership in memberships:
        if membership.person not in people:
            if _group_of(membership) in represented:
                continue
            if parse_number(membership.value) is not None:
                continue
        kept.append(membership)
    return kept


def resolve(name: str, known: Iterable[str], where: str) -> str:
    """The known attribute that the user means by `name`.

    `where` is the setting that gave the name, for the message if there is none.
    """
    attributes = list(known)
    for attribute in attributes:
        if fold(attribute) == fold(name):
            return attribute
    standard = standard_name(name)
    if standard:
        for attribute in attributes:
            if standard_name(attribute) == standard:
                return attribute
    raise PromptDialError(
        f"{where} names the attribute '{name}', which the people do not have. "
        f"{suggest(name, attributes)}"
    )


def _banded_attributes(
    groups: GroupsByAttribute,
    grouping: Grouping,
) -> GroupsByAttribute:
    """The numeric attributes that need bands, cut into them.

    These are those that the user gave edges for, or that have many different numbers.
    """
    edges = {}
    for name, chosen_edges in grouping.bands.items():
        attribute = resolve(name, groups, "`bands`")
        edges[attribute] = chosen_edges
    banded = {}
    for attribute, values in groups.items():
        numbers = as_numbers(values)
        if not numbers:
            continue
        attribute_edges = edges.get(attribute)
        distinct_numbers = set(numbers.values())
        has_many_numbers = len(distinct_numbers) > _MOST_NUMBERS_AS_GROUPS
        if attribute_edges or has_many_numbers:
            banded[attribute] = in_bands(numbers, attribute_edges)
    return banded


def _why_not_compared(attribute: str, groups: GroupByPerson) -> str | None:
    """Why an attribute does not divide the people into a few groups, if it does not."""
    group_count = len(set(groups.values()))
    if group_count == 0:
        return "empty"
    if group_count == 1:
        return _ONE_VALUE
    all_differ = group_count == len(groups)
    holds_names = all_differ and group_count > _MOST_GROUPS_OF_ONE
    holds_ids = attribute.casefold().endswith(_ID_ENDINGS)
    if group_count > MOST_GROUPS or holds_names or holds_ids:
        return "too many values"
    return None


def _left_out(groups: GroupsByAttribute, primary: str | None) -> dict[str, str]:
    """The attributes that are not compared by default, each with the reason."""
    reasons = {}
    for attribute, by_person in groups.items():
        reason = _why_not_compared(attribute, by_person)
        if reason:
            reasons[attribute] = reason

    # If nothing else is left, a single group means too little data, not a mistake.
    if len(reasons) == len(groups):
        for attribute in groups:
            if reasons[attribute] == _ONE_VALUE:
                del reasons[attribute]

    # The primary attribute gets a verdict, however few have given it so far.
    if primary:
        primary_attribute = resolve(primary, groups, "`primary`")
        reasons.pop(primary_attribute, None)
    return reasons


def _note_on_choice(chosen: Iterable[str], left_out: Mapping[str, str]) -> str:
    names = listed(chosen, _MOST_LISTED) or "none"
    note = f"Attributes: {names}."
    if left_out:
        reasons = []
        for attribute, reason in left_out.items():
            reasons.append(f"{attribute} ({reason})")
        note += f" Left out: {listed(reasons, _MOST_LISTED)}."
    return note


def _choose(
    groups: GroupsByAttribute,
    grouping: Grouping,
    notes: list[str],
) -> dict[str, str]:
    """The attributes to compare, by the names that the results will give them."""
    chosen = {}
    if grouping.attributes is not None:
        for name in grouping.attributes:
            chosen[name] = resolve(name, groups, "`attributes`")
        return chosen

    left_out = _left_out(groups, grouping.primary)
    for attribute in groups:
        if attribute not in left_out:
            chosen[attribute] = attribute
    if groups:
        notes.append(_note_on_choice(chosen, left_out))
    return chosen


def _check_group_count(attribute: str, groups: GroupByPerson) -> None:
    group_count = len(set(groups.values()))
    if group_count > limits.GROUPS_PER_ATTRIBUTE:
        raise PromptDialError(
            f"The attribute '{attribute}' has {group_count} different labels, "
            f"over the limit of {limits.GROUPS_PER_ATTRIBUTE}. "
            "Merge them into fewer groups."
        )


def _intersection(first: GroupByPerson, second: GroupByPerson) -> GroupByPerson:
    crossed = {}
    for person, group in first.items():
        if person in second:
            crossed[person] = group + CROSSED + second[person]
    return crossed


def _as_frame(groups: GroupsByAttribute) -> pd.DataFrame:
    columns = {}
    for attribute, by_person in groups.items():
        columns[attribute] = pd.Series(by_person, dtype=object)
    return pd.DataFrame(columns).sort_index()


def _names_as_attribute(grouping: Grouping, attribute: str) -> bool:
    asked_for = [*(grouping.attributes or []), *chain(*grouping.intersections)]
    if grouping.primary:
        asked_for.append(grouping.primary)
    return fold(attribute) in map(fold, asked_for)


def group_table(memberships: Iterable[Membership], grouping: Grouping) -> GroupTable:
    """The groups to compare, from everyone's memberships.

    It merges the memberships, cuts numbers into bands, chooses the attributes and adds
    their intersections.
    """
    groups = merged(memberships)
    notes: list[str] = []
    clusters = None
    if grouping.cluster:
        column = resolve(grouping.cluster, groups, "`cluster`")
        clusters = clusters_in(column, groups, notes)
        if not _names_as_attribute(grouping, column):
            del groups[column]
    banded = _banded_attributes(groups, grouping)
    groups.update(banded)

    compared = {}
    chosen = _choose(groups, grouping, notes)
    for name, attribute in chosen.items():
        _check_group_count(name, groups[attribute])
        compared[name] = groups[attribute]
        if attribute in banded:
            notes.append(
                f"'{name}' is numeric, so it was cut into bands. "
                "Set `bands` to choose their edges."
            )

    for first_name, second_name in grouping.intersections:
        available = compared | groups
        first = resolve(first_name, available, "`intersections`")
        second = resolve(second_name, available, "`intersections`")
        name = first + CROSSED + second
        compared[name] = _intersection(available[first], available[second])
    return GroupTable(_as_frame(compared), notes, clusters)
