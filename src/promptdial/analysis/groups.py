"""Who is in which group, and which groups are compared."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.records import CROSSED


class GroupName(NamedTuple):
    """One group of one attribute, such as the group "L2" of "language"."""

    attribute: str
    group: str


class PairName(NamedTuple):
    """Two groups of one attribute that are compared."""

    attribute: str
    a: str
    b: str


class Groups:
    """Who is in which group, as a matrix, and which groups are compared.

    `members` has a row for each of `names` and a column for each person, with 1 where
    the person is in the group. Pair number `i` compares the rows `first[i]` and
    `second[i]`, which are always of the same attribute.
    """

    def __init__(self, person_groups: pd.DataFrame) -> None:
        self.person_groups = person_groups
        self.attributes = [str(name) for name in person_groups.columns]

        self.names: list[GroupName] = []
        # Numbers are far quicker to compare than texts.
        self._coded: dict[str, tuple[np.ndarray, list[str]]] = {}
        for attribute in self.attributes:
            codes, groups = pd.factorize(person_groups[attribute])
            self._coded[attribute] = (codes, list(groups))
            for group in sorted(groups):
                self.names.append(GroupName(attribute, group))

        first_rows = []
        second_rows = []
        for attribute in self.attributes:
            for first, second in combinations(self.rows(attribute), 2):
                first_rows.append(first)
                second_rows.append(second)
        self.first = np.array(first_rows, int)
        self.second = np.array(second_rows, int)

    @cached_property
    def members(self) -> np.ndarray:
        members = np.zeros((len(self.names), len(self.person_groups)))
        for row, name in enumerate(self.names):
            members[row] = self.people_in(name)
        return members

    @property
    def pair_count(self) -> int:
        return len(self.first)

    @property
    def plain_attributes(self) -> list[str]:
        """The attributes that are not intersections of others."""
        return [name for name in self.attributes if CROSSED not in name]

    def people_in(self, name: GroupName) -> np.ndarray:
        """For each person, whether they are in the group."""
        codes, groups = self._coded[name.attribute]
        if name.group not in groups:
            return np.zeros(len(codes), bool)
        return np.asarray(codes == groups.index(name.group))

    def rows(self, attribute: str) -> np.ndarray:
        """The rows of `members` that hold this attribute's groups.

        They are next to each other.
        """
        of_attribute = [name.attribute == attribute for name in self.names]
        return np.flatnonzero(of_attribute)

    def members_of(self, attribute: str) -> np.ndarray:
        """The part of `members` that holds this attribute's groups."""
        return self.members[self.rows(attribute)]

    def pairs(self, attribute: str) -> np.ndarray:
        """The numbers of this attribute's pairs."""
        of_attribute = np.isin(self.first, self.rows(attribute))
        return np.flatnonzero(of_attribute)

    def pair_name(self, pair: int | np.integer) -> PairName:
        first = self.names[self.first[pair]]
        second = self.names[self.second[pair]]
        return PairName(attribute=first.attribute, a=first.group, b=second.group)
