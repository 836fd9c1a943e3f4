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

_BY_KEY: dict[str, type[Remedy]] = {remedy.key: remedy for remedy in map(resolve_name, _REMEDIES)}


class _NotEmpty(Strict):
    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.model_fields_set:
            keys = [f"`{key}`" for key in _BY_KEY]
            raise ValueError(f"a remedy needs one of {joined(keys, 'and')}.")
        return self


# An entry under `remedies` has an optional key for each remedy in the table.
if TYPE_CHECKING:
    RemedySpec = _NotEmpty
else:
    _FIELDS = {key: (remedy.value_type | None, None) for key, remedy in _BY_KEY.items()}
    RemedySpec = create_model("RemedySpec", __base__=_NotEmpty, **_FIELDS)


class Candidate:
    """A fix to try: one remedy, or several together."""

    def __init__(self, values: Mapping[str, Any], workshop: Workshop) -> None:
        # An empty text or `false` switches a remedy off.
        self._switched_off = {key: value for key, value in values.items() if not value}
        self._remedies = [_BY_KEY[key](value, workshop) for key, value in values.items() if value]

    def apply(self, arm: Arm) -> Arm:
        for remedy in sorted(self._remedies, key=lambda remedy: remedy.stage):
            arm = remedy.apply(arm)
        return arm

    def shown(self, tasks: Sequence[Task]) -> dict[str, Any]:
        """Each key and its value, as the report gives them."""
        return self._switched_off | {remedy.key: remedy.shown(tasks) for remedy in self._remedies}


def candidates(listed: Mapping[str, RemedySpec], workshop: Workshop) -> dict[str, Candidate]:
    """The fixes that a study lists, by name; or, if it lists none, every remedy's defaults."""
    values = {name: spec.model_dump(exclude_none=True) for name, spec in listed.items()}
    if not values:
        for key, remedy in _BY_KEY.items():
            for name, value in remedy.defaults(workshop).items():
                values[name] = {key: value}
    return {name: Candidate(values[name], workshop) for name in values}
