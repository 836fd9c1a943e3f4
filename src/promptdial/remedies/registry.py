"""The table of remedies, and the study file's entry that combines them."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from pydantic import create_model, model_validator

from promptdial.core.errors import joined
from promptdial.core.records import Task
from promptdial.core.schema import Strict
from promptdial.remedies.base import Arm, Remedy, Workshop

_REMEDIES = (
    "promptdial.remedies.system_prompt:SystemPrompt",
    "promptdial.remedies.format_line:FormatLine",
    "promptdial.remedies.rewrite:Rewrite",
    "promptdial.remedies.other_model:OtherModel",
)

_CLASSES: list[type[Remedy]] = [resolve_name(name) for name in _REMEDIES]
_BY_KEY = {remedy_class.key: remedy_class for remedy_class in _CLASSES}


class _NotEmpty(Strict):
    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.model_fields_set:
            keys = [f"`{key}`" for key in _BY_KEY]
            raise ValueError(f"a remedy needs one of {joined(keys, 'and')}.")
        return self


def _optional_fields() -> dict[str, Any]:
    """A field for each remedy, in the form that pydantic takes: (type, default)."""
    fields = {}
    for key, remedy_class in _BY_KEY.items():
        fields[key] = (remedy_class.value_type | None, None)
    return fields


# An entry under `remedies` has an optional key for each remedy in the table. Type
# checkers cannot follow a class that is made at run time, so they are given its base.
if TYPE_CHECKING:
    RemedySpec = _NotEmpty
else:
    RemedySpec = create_model("RemedySpec", __base__=_NotEmpty, **_optional_fields())


class Candidate:
    """A fix to try: one remedy, or several together."""

    def __init__(self, values: Mapping[str, Any], workshop: Workshop) -> None:
        self._values = values
        self._remedies: list[Remedy] = []
        for key, value in values.items():
            # An empty text or `false` switches a remedy off.
            if value:
                remedy_class = _BY_KEY[key]
                self._remedies.append(remedy_class(value, workshop))

    def apply(self, arm: Arm) -> Arm:
        """The arm with every remedy applied, stage by stage."""
        in_order = sorted(self._remedies, key=lambda remedy: remedy.stage)
        for remedy in in_order:
            arm = remedy.apply(arm)
        return arm

    def shown(self, tasks: Sequence[Task]) -> dict[str, Any]:
        """Each key and its value, as the report gives them."""
        values = dict(self._values)
        for remedy in self._remedies:
            values[remedy.key] = remedy.shown(tasks)
        return values


def candidates(
    listed: Mapping[str, RemedySpec],
    workshop: Workshop,
) -> dict[str, Candidate]:
    """The fixes to try, by name: those that a study lists, or else the defaults."""
    if not listed:
        return _default_candidates(workshop)
    by_name = {}
    for name, spec in listed.items():
        values = spec.model_dump(exclude_none=True)
        by_name[name] = Candidate(values, workshop)
    return by_name


def _default_candidates(workshop: Workshop) -> dict[str, Candidate]:
    by_name = {}
    for key, remedy_class in _BY_KEY.items():
        defaults = remedy_class.defaults(workshop)
        for name, value in defaults.items():
            by_name[name] = Candidate({key: value}, workshop)
    return by_name
