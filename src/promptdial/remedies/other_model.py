"""The remedy `model`: switching to another of the study's models."""

from collections.abc import Sequence
from typing import Any, Self

from promptdial.core.records import Task
from promptdial.remedies.base import Arm, Remedy, Stage, Step, Workshop
from promptdial.remedies.model_names import entry_for, name_of
from promptdial.running.configured_model import ConfiguredModel
from promptdial.shipping.parts import Switch


class OtherModel(Remedy):
    """Asks the named model, with its own system prompt and settings."""

    key = "model"
    stage = Stage.CHOOSE_MODEL

    def __init__(
        self, value: str, workshop: Workshop, is_shipped: bool = False
    ) -> None:
        super().__init__(value, workshop)
        self._is_shipped = is_shipped
        self._model = workshop.model_named(value)

    def apply(self, arm: Arm) -> Arm:
        return arm.with_model(self._model)

    def model_after(self, model: ConfiguredModel) -> ConfiguredModel:
        return self._model

    def step(self, tasks: Sequence[Task]) -> Step:
        model = f"the model '{self._model.name}'"
        return Step(model, f"Switch to {model}, with the settings of its entry.")

    def obstacle(self, model: ConfiguredModel) -> str | None:
        if self._is_shipped or not self._model.spec.fix:
            return None
        return (
            f"'{self._model.name}' has a fix of its own, which a switch would leave "
            f"behind. Build on that with `--model {self._model.name}`"
        )

    def packed(self, tasks: Sequence[Task]) -> Any:
        return Switch(to=name_of(self._model)).model_dump(exclude_defaults=True)

    @classmethod
    def unpacked(cls, packed: Any, workshop: Workshop) -> Self:
        name = Switch.under(cls.key, packed).to
        entry = entry_for(name, workshop.models, "It switches to the model")
        return cls(entry, workshop, is_shipped=True)

    @classmethod
    def defaults(cls, workshop: Workshop) -> dict[str, str]:
        trials = {}
        for name in workshop.models:
            if name != workshop.baseline.name:
                trials[f"model {name}"] = name
        return trials
