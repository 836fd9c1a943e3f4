"""The table of remedies, and the study file's entry that combines them."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from pydantic import create_model, model_validator

from promptdial.core.errors import PromptDialError, joined
from promptdial.core.records import Task
from promptdial.core.schema import Strict
from promptdial.remedies.base import Arm, Remedy, RemedyForecast, Stage, Step, Workshop
from promptdial.remedies.spare_items import ItemsByDataset, merged
from promptdial.remedies.unpacking import is_for_other_data, unpacked
from promptdial.running.configured_model import ConfiguredModel

_REMEDIES = (
    "promptdial.remedies.system_prompt:SystemPrompt",
    "promptdial.remedies.format_line:FormatLine",
    "promptdial.remedies.rewrite:Rewrite",
    "promptdial.remedies.examples:Examples",
    "promptdial.remedies.other_model:OtherModel",
    "promptdial.remedies.calibrate:Calibrate",
)
# In a study of wordings, these take the place of those with the same key.
_FOR_WORDINGS = ("promptdial.remedies.request_rewrite:RequestRewrite",)


def _by_key(names: Sequence[str]) -> dict[str, type[Remedy]]:
    classes: list[type[Remedy]] = [resolve_name(name) for name in names]
    return {remedy_class.key: remedy_class for remedy_class in classes}


_BY_KEY = _by_key(_REMEDIES)
_BY_KEY_FOR_WORDINGS = _BY_KEY | _by_key(_FOR_WORDINGS)


def _table_for(workshop: Workshop) -> dict[str, type[Remedy]]:
    return _BY_KEY_FOR_WORDINGS if workshop.is_for_wordings else _BY_KEY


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
    """A fix to try: one remedy, or several together.

    They join those of any fix that the baseline names, and replace one of their kind.
    """

    def __init__(self, values: Mapping[str, Any], workshop: Workshop) -> None:
        self._values = values
        self.workshop = workshop
        self._shipped = unpacked(workshop, _table_for(workshop))
        self._remedies: list[Remedy] = []
        for key, value in values.items():
            # An empty text or `false` switches a remedy off.
            if value:
                remedy_class = _table_for(workshop)[key]
                self._remedies.append(remedy_class(value, workshop))
        self._remedies.sort(key=lambda remedy: remedy.stage)

    @property
    def values(self) -> dict[str, Any]:
        """The value of each remedy that is switched on, by its key."""
        return {remedy.key: remedy.value for remedy in self._remedies}

    @property
    def only_reads(self) -> bool:
        """Whether it changes how answers are read, and no request."""
        stages = {remedy.stage for remedy in self._remedies}
        return stages == {Stage.READ_ANSWER}

    def together_with(self, other: "Candidate") -> "Candidate | None":
        """Both as one fix. None if they share a key, or one rules the other out."""
        if not self.values or not other.values or self.values.keys() & other.values:
            return None
        both = copy(self)
        both._values = self.values | other.values
        remedies = [*self._remedies, *other._remedies]
        both._remedies = sorted(remedies, key=lambda remedy: remedy.stage)
        return None if both.obstacle() else both

    @property
    def own_items(self) -> ItemsByDataset:
        """The items that its remedies learn from."""
        return merged(remedy.own_items for remedy in self._applied)

    @property
    def model(self) -> ConfiguredModel:
        """The model that is asked, with its system prompt."""
        model = self._entry
        for remedy in self._applied:
            model = remedy.model_after(model)
        return model

    @property
    def _entry(self) -> ConfiguredModel:
        """The baseline as its entry has it, before any fix."""
        baseline = self.workshop.baseline
        return self.workshop.model_named(baseline.name) if self._shipped else baseline

    @property
    def _applied(self) -> list[Remedy]:
        kept = [remedy for remedy in self._shipped if remedy.key not in self._values]
        return sorted([*kept, *self._remedies], key=lambda remedy: remedy.stage)

    def obstacle(self) -> str | None:
        """Why one of its remedies would do nothing. None if all of them can act."""
        model = self._entry
        applied = self._applied
        for place, remedy in enumerate(applied):
            conflicts = filter(None, map(remedy.obstacle_after, applied[:place]))
            obstacle = remedy.obstacle(model) or next(conflicts, None)
            if obstacle and not is_for_other_data(remedy, self._shipped):
                return obstacle
            model = remedy.model_after(model)
        return None

    def apply(self, arm: Arm) -> Arm:
        """The arm with every remedy applied, stage by stage."""
        arm = arm.without_fix()
        for remedy in self._applied:
            arm = remedy.apply(arm)
        return arm

    def forecast(self, arm: Arm) -> list[RemedyForecast]:
        """What each remedy would do in turn. The last has the arm with them all."""
        forecasts = []
        arm = arm.without_fix()
        for remedy in self._applied:
            forecasts.append(remedy.forecast(arm))
            arm = forecasts[-1].arm
        return forecasts

    def steps(self, tasks: Sequence[Task]) -> list[Step]:
        """What to deploy."""
        return [remedy.step(tasks) for remedy in self._remedies]

    def packed(self, tasks: Sequence[Task]) -> dict[str, Any]:
        """All that is tested, by each remedy's key."""
        return {remedy.key: remedy.packed(tasks) for remedy in self._applied}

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
    """The fixes to try, by name: those that a study lists, or else the defaults.

    A listed one that cannot apply is an error, and such a default is left out.
    """
    if not listed:
        by_name = {}
        for name, candidate, obstacle in _defaults(workshop):
            if obstacle is None:
                by_name[name] = candidate
        return by_name

    by_name = {}
    for name, spec in listed.items():
        candidate = Candidate(spec.model_dump(exclude_none=True), workshop)
        obstacle = candidate.obstacle()
        if obstacle:
            raise PromptDialError(
                f"The remedy '{name}' cannot apply, as {obstacle}, "
                "or remove the remedy."
            )
        by_name[name] = candidate
    return by_name


def left_out(listed: Mapping[str, RemedySpec], workshop: Workshop) -> list[str]:
    """A sentence for each default that `candidates` leaves out."""
    if listed:
        return []
    return [
        f"The remedy '{name}' cannot apply and was not tried, as {obstacle}."
        for name, _, obstacle in _defaults(workshop)
        if obstacle
    ]


def _defaults(workshop: Workshop) -> Iterator[tuple[str, Candidate, str | None]]:
    """Each default's name, its candidate, and any reason why it cannot be tried."""
    for key, remedy_class in _table_for(workshop).items():
        for name, value in remedy_class.defaults(workshop).items():
            candidate = Candidate({key: value}, workshop)
            obstacle = remedy_class.why_no_default(workshop) or candidate.obstacle()
            if obstacle:  # the next remedy may have its items, in place of scored ones
                workshop.spare.give_back(key)
            yield name, candidate, obstacle
