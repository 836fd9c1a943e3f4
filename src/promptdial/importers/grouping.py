"""The user's choice of which attributes to compare, and how."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from pydantic import Field, field_validator

from promptdial.core.errors import PromptDialError, suggest
from promptdial.core.schema import Strict, Texts
from promptdial.importers.answers import NO_GROUP
from promptdial.importers.labels import check_merges
from promptdial.importers.recoding import standard_name
from promptdial.tables import fold


class Grouping(Strict):
    """The study's keys about groups."""

    # By default, all that divide the people into a few groups.
    attributes: Texts | None = None
    primary: str | None = None
    intersections: list[tuple[str, str]] = Field(default_factory=list)
    # The edges at which to cut each numeric attribute.
    bands: dict[str, list[float]] = Field(default_factory=dict)
    # By attribute and group, the other labels that mean that group.
    merge: dict[str, dict[str, Texts]] = Field(default_factory=dict)
    # The attribute that says who was recruited together, such as a site or a class.
    cluster: str | None = None

    @property
    def named_attributes(self) -> list[str]:
        """Those that any key asks to compare by."""
        names = [*(self.attributes or []), *chain(*self.intersections)]
        if self.primary:
            names.append(self.primary)
        return names

    @property
    def named_columns(self) -> tuple[str, ...]:
        """The columns of the people that are wanted, whatever they look like."""
        return tuple(filter(None, [*self.named_attributes, *self.bands, self.cluster]))

    @field_validator("merge", mode="before")
    @classmethod
    def _none_means_nothing(cls, merge: Any) -> Any:
        if not isinstance(merge, Mapping):
            return merge
        return {name: _without_nones(groups) for name, groups in merge.items()}

    @field_validator("merge")
    @classmethod
    def _one_group_a_label(cls, merge: dict[str, Any]) -> dict[str, Any]:
        for merges in merge.values():
            check_merges(merges)
        return merge


def _without_nones(groups: Any) -> Any:
    """As a group, None is no group. As its labels, it is no others."""
    if not isinstance(groups, Mapping):
        return groups
    merges = {}
    for group, labels in groups.items():
        name = NO_GROUP if group is None else group
        if labels is None or isinstance(labels, tuple | set):
            labels = list(labels or ())
        merges[name] = labels
    return merges


def find(name: str, known: Iterable[str]) -> str | None:
    """The known attribute that the user means by `name`, if there is one."""
    attributes = list(known)
    for attribute in attributes:
        if fold(attribute) == fold(name):
            return attribute
    standard = standard_name(name)
    if standard:
        for attribute in attributes:
            if standard_name(attribute) == standard:
                return attribute
    return None


def resolve(name: str, known: Iterable[str], where: str) -> str:
    """Like `find`, but no such attribute is an error.

    `where` is the setting that gave the name, for the message.
    """
    attributes = list(known)
    attribute = find(name, attributes)
    if attribute is None:
        raise PromptDialError(
            f"{where} names the attribute '{name}', which the people do not have. "
            f"{suggest(name, attributes)}"
        )
    return attribute
