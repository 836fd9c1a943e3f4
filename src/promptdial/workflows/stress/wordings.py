"""What `stress` will ask: datasets, each with several wordings of one request.

A wording is run as a prompt, with the wording's name where its writer's id would be.
An item holds the words of every wording, each under a placeholder of its own. So all
wordings' replies to an item are read alike.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from promptdial.core.omissions import InputAccount
from promptdial.core.records import Dataset, Item, Prompt, Task
from promptdial.text.placeholders import fill

# The name under which the store notes in which epochs the wordings were asked.
COMPARISON = "stress"
# This keeps a wording's name apart from people's ids in the store.
_PREFIX = "wording: "


class Origin(StrEnum):
    """Who or what wrote a wording. Only `PEOPLE` may be spoken of as people."""

    PEOPLE = "people"  # in a ready suite
    RULE = "rule"
    MODEL = "model"
    USER = "user"  # it came in the user's table or prompt, so its writer is unknown


@dataclass(frozen=True)
class Wording:
    """One way of putting a dataset's requests."""

    name: str
    template: str  # the whole request, with placeholders
    origin: Origin
    # The name of the wording that it is compared with. A standard has none.
    standard: str = ""
    # The placeholder for its own words, if they differ from item to item. An item that
    # has no value for it is not asked in this wording.
    words: str = ""
    title: str = ""  # its name in a sentence, if `name` is a code: "Bavarian"
    language: str = ""  # the code of its words' language, if that is not English

    def has(self, item: Item) -> bool:
        return not self.words or self.words in item.values

    def text_of(self, item: Item) -> str:
        """The part of the request in which wordings differ."""
        if self.words:
            return item.values[self.words]
        return fill(self.template, item.values)

    def as_prompt(self, task: Task) -> Prompt:
        return Prompt(_PREFIX + self.name, task.name, self.template)


@dataclass(frozen=True)
class WordedDataset:
    """A dataset, and its wordings.

    The first wording is a standard. An item that a wording has, its standard has too.
    """

    task: Task
    dataset: Dataset
    wordings: tuple[Wording, ...]
    suite: str = ""  # the ready suite that it belongs to, if any
    # What each item asks, if its first wording does not show that. See `unit_of`.
    units: Mapping[Item, str] = field(default_factory=dict)
    # How many pairs each wording has in all, if the dataset is a sample of them.
    available: Mapping[str, int] = field(default_factory=dict)

    def items_of(self, wording: Wording) -> tuple[Item, ...]:
        return tuple(filter(wording.has, self.dataset.items))

    def unit_of(self, item: Item) -> str:
        """What the item asks. Items that ask the same count once, in any dataset."""
        if item in self.units:
            return self.units[item]
        request = fill(self.wordings[0].template, item.values)
        return " ".join(request.casefold().split())

    def only(self, units: Collection[str]) -> "WordedDataset":
        """The same wordings, on the items of these units."""
        items = (item for item in self.dataset.items if self.unit_of(item) in units)
        return replace(self, dataset=replace(self.dataset, items=tuple(items)))


@dataclass(frozen=True)
class StressPlan:
    """Everything that `stress` will ask."""

    datasets: list[WordedDataset]
    # The text of each wording of a prompt, by the rule that made it.
    rule_made: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # By suite: its source, licence and credit; what it cannot show; and what qualifies
    # a loss in it.
    credits: dict[str, str] = field(default_factory=dict)
    cautions: dict[str, str] = field(default_factory=dict)
    beside_losses: dict[str, str] = field(default_factory=dict)
    # What is left out of the `datasets`, as a model's fix learnt from it.
    learnt_from: list[WordedDataset] = field(default_factory=list)

    @property
    def account(self) -> InputAccount:
        return sum((worded.dataset.account for worded in self.datasets), InputAccount())


def wording_of(prompt: Prompt) -> str:
    """The name of the wording that a prompt stands for."""
    return prompt.person.removeprefix(_PREFIX)


def own_words(
    datasets: Sequence[WordedDataset],
) -> dict[tuple[tuple[str, str], str], str]:
    """Each wording's `words`, by its dataset's key and its prompt's person."""
    placeholders = {}
    for worded in datasets:
        dataset_key = (worded.task.name, worded.dataset.name)
        for wording in worded.wordings:
            person = wording.as_prompt(worded.task).person
            placeholders[dataset_key, person] = wording.words
    return placeholders
