"""Each attribute's way from the labels that were given to its groups."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import TypeVar

from promptdial.core.records import Membership
from promptdial.importers import choosing, numeric
from promptdial.importers.absentees import of_missing_groups
from promptdial.importers.answers import AttributeAnswers, answers_by_attribute
from promptdial.importers.grouping import Grouping, find, resolve
from promptdial.importers.labels import as_groups
from promptdial.tables import fold

Options = Mapping[str, Sequence[str]]
"""The groups that a survey offers for each attribute, in its order."""

_Setting = TypeVar("_Setting")


def _by_attribute(
    setting: Mapping[str, _Setting],
    attributes: Iterable[str],
    key: str,
) -> dict[str, _Setting]:
    return {resolve(name, attributes, key): value for name, value in setting.items()}


class Attributes:
    """Turns an attribute's answers into groups, but only once it is wanted.

    So a fault in a column that the user did not choose stops nothing.
    """

    def __init__(
        self,
        memberships: Iterable[Membership],
        grouping: Grouping,
        taking_part: Set[str],
        options: Options,
    ) -> None:
        self.as_given = answers_by_attribute(memberships)
        self._taking_part = taking_part
        self._named = {find(name, self.as_given) for name in grouping.named_attributes}
        self._edges = _by_attribute(grouping.bands, self.as_given, "`bands`")
        self._merges = _by_attribute(grouping.merge, self.as_given, "`merge`")
        self._options = {fold(name): labels for name, labels in options.items()}
        self._everyones: dict[str, AttributeAnswers] = {}
        self._groups: dict[str, AttributeAnswers] = {}

    def count_people(self) -> int:
        """How many of those who take part have any label."""
        labelled = (answers.by_person for answers in self.as_given.values())
        return len(self._taking_part & set().union(*labelled))

    def is_named(self, attribute: str) -> bool:
        return attribute in self._named

    def is_asked(self, attribute: str) -> bool:
        """Whether its groups are the options of a question in the survey."""
        return fold(attribute) in self._options and attribute not in self._edges

    def of_everyone(self, attribute: str) -> AttributeAnswers:
        """The labels of all who are listed, in one spelling but not yet in bands."""
        if attribute not in self._everyones:
            options = self._options[fold(attribute)] if self.is_asked(attribute) else []
            self._everyones[attribute] = as_groups(
                self.as_given[attribute],
                self._merges.get(attribute, {}),
                options,
            )
        return self._everyones[attribute]

    def labels(self, attribute: str) -> AttributeAnswers:
        """The labels of those who take part, not yet in bands."""
        answers = self.of_everyone(attribute).among(self._taking_part)
        answers.check_agreement()
        return answers

    def groups(self, attribute: str) -> AttributeAnswers:
        """The groups of those who take part, and any group that has none of them."""
        if attribute not in self._groups:
            self._groups[attribute] = self._grouped(attribute)
        return self._groups[attribute]

    def _grouped(self, attribute: str) -> AttributeAnswers:
        answers = self.labels(attribute)
        if self.is_named(attribute) or not choosing.holds_ids(answers):
            answers = numeric.in_own_ranges(answers)
            edges = self._edges.get(attribute)
            is_numeric = numeric.needs_bands(answers, has_edges=bool(edges))
            if is_numeric and not self.is_asked(attribute):
                return numeric.in_bands(answers, edges)
        missing = of_missing_groups(self.of_everyone(attribute), self._taking_part)
        absent = [given for given in missing if given.person not in self._taking_part]
        return replace(answers, given=answers.given + absent) if absent else answers
