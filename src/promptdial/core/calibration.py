"""What prompts are calibrated on, in the form in which it is tested and shipped."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from promptdial.core.schema import Strict


class CalibrationItem(Strict):
    """An item that is not scored, with its right label."""

    values: dict[str, str]
    label: str


class DatasetCalibration(Strict):
    """What each prompt for one dataset is calibrated on."""

    task: str
    dataset: str
    labels: list[str]
    prefill: str = ""
    shares: list[Annotated[float, Field(ge=0)]]  # how common each label really is
    items: list[CalibrationItem]

    @property
    def classes(self) -> list[int]:
        """The place of each item's label among the `labels`."""
        return [self.labels.index(item.label) for item in self.items]

    @model_validator(mode="after")
    def _agrees_with_its_labels(self) -> Self:
        if len(self.shares) != len(self.labels) or not any(self.shares):
            raise ValueError("give one share for each label, not all 0.", "shares")
        if not self.items:
            raise ValueError("there are no items to calibrate on.", "items")
        for item in self.items:
            if item.label not in self.labels:
                raise ValueError(f"'{item.label}' is not one of the labels.", "items")
        return self


class CalibrationSets(Strict):
    """All that the remedy `calibrate` needs."""

    datasets: list[DatasetCalibration]
