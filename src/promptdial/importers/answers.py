"""What everyone gave for one attribute, on its way to becoming groups."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

from promptdial.core.errors import PromptDialError, listed, shorten
from promptdial.core.ids import hint_on_clash
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Membership
from promptdial.tables import fold

GroupByPerson = dict[str, str]
"""Each person's group for one attribute. Someone who is in none is missing."""

NO_GROUP = "no group"
"""What `merge` calls the group of those who are to be in none."""

_ROW = re.compile(r", row \d+$")


@dataclass(frozen=True)
class AttributeAnswers:
    """The labels of one attribute, and where each was found."""

    attribute: str
    given: list[Membership]  # with those of people who are in no group
    # The groups that the study itself names. They are never second-guessed.
    declared: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # on how the labels were read, fit for a report

    @cached_property
    def by_person(self) -> GroupByPerson:
        return {given.person: given.value for given in self.given if given.value}

    @cached_property
    def uses(self) -> Counter[str]:
        """How many people have each label."""
        return Counter(given.value for given in self.given if given.value)

    @property
    def source(self) -> str:
        """The files that the labels came from."""
        places = {given.source for given in self.given}
        files = {_ROW.sub("", place) for place in places}
        return listed(sorted(files))

    def where(self, label: str) -> str:
        """The first place that has this label."""
        return next(given.source for given in self.given if given.value == label)

    def may_be_shown(self, label: str) -> bool:
        """Whether a report may name it. A rare label could point to a person."""
        return label in self.declared or self.uses[label] >= SMALLEST_GROUP

    def among(self, people: Set[str]) -> Self:
        kept = [given for given in self.given if given.person in people]
        return self if len(kept) == len(self.given) else replace(self, given=kept)

    def relabelled(self, new_labels: Mapping[str, str]) -> Self:
        """With some labels replaced. An empty label puts people in no group."""
        changed = {old: new for old, new in new_labels.items() if new != old}
        if not changed:  # a log may have a million people
            return self
        memberships = []
        for given in self.given:
            if given.value in changed:
                given = given._replace(value=changed[given.value])
            memberships.append(given)
        return replace(self, given=memberships)

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def refusal(self, label: str, problem: str) -> PromptDialError:
        """The error for a label whose group cannot be told."""
        cell = shorten(label)
        return PromptDialError(
            f"{self.where(label)}: '{cell}' in '{self.attribute}' {problem}. "
            "Correct the cell or empty it, or give its group with `merge`, as in "
            f'{{"{self.attribute}": {{{NO_GROUP}: ["{cell}"]}}}}. '
            "If this attribute is not wanted, name the others in `attributes`."
        )

    def check_agreement(self) -> None:
        """Refuses two different labels for one person."""
        if len(self.by_person) == self.uses.total():
            return
        first_given: dict[str, Membership] = {}
        for later in self.given:
            if not later.value:
                continue
            earlier = first_given.setdefault(later.person, later)
            if earlier.value != later.value:
                raise PromptDialError(
                    f"{later.source}: '{later.person}' has {later.attribute} "
                    f"'{later.value}', but '{earlier.value}' in {earlier.source}. "
                    "Correct one, or give different people different ids."
                    + hint_on_clash(later.person)
                )


def answers_by_attribute(
    memberships: Iterable[Membership],
) -> dict[str, AttributeAnswers]:
    """Sorts memberships by attribute, under the first spelling of each."""
    first_spellings: dict[str, str] = {}
    # A long table repeats a person's label on each of their rows.
    distinct: dict[str, dict[tuple[str, str], Membership]] = {}
    folded_name = cache(fold)
    for membership in memberships:
        folded = folded_name(membership.attribute)
        attribute = first_spellings.setdefault(folded, membership.attribute)
        given = distinct.setdefault(attribute, {})
        given.setdefault((membership.person, membership.value), membership)

    answers = {}
    for attribute, given in distinct.items():
        answers[attribute] = AttributeAnswers(attribute, list(given.values()))
    return answers


def labels_by_person(parts: Sequence[AttributeAnswers]) -> dict[str, tuple[str, ...]]:
    """The labels of each person who gave all of these attributes."""
    columns = [answers.by_person for answers in parts]
    labels = {}
    for person in columns[0]:
        if all(person in column for column in columns):
            labels[person] = tuple(column[person] for column in columns)
    return labels
