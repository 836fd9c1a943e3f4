"""What `stress` will ask: datasets, each with several wordings of one request.

A wording is run as a prompt, with the wording's name where its writer's id would be.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from promptdial.core.omissions import InputAccount
from promptdial.core.records import Dataset, Prompt, Task

# This keeps a wording's name apart from people's ids in the store.
_PREFIX = "wording: "


class WordedDataset(NamedTuple):
    """A dataset, and a prompt for each wording."""

    task: Task
    dataset: Dataset
    prompts: tuple[Prompt, ...]  # the first is the one that the rest are compared with


@dataclass(frozen=True)
class StressPlan:
    """Everything that `stress` will ask."""

    datasets: list[WordedDataset]
    # Each wording's text, by the rule that made it.
    rule_made: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def account(self) -> InputAccount:
        return sum((worded.dataset.account for worded in self.datasets), InputAccount())


def as_prompt(wording: str, task: Task, text: str) -> Prompt:
    """The prompt that stands for the wording of this name."""
    return Prompt(_PREFIX + wording, task.name, text)


def wording_of(prompt: Prompt) -> str:
    """The name of the wording that a prompt stands for."""
    return prompt.person.removeprefix(_PREFIX)
