"""The grid of prompts by items, in an order that keeps a partial run balanced between groups."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from promptdial.core.calls import CallSettings, Request
from promptdial.core.records import Dataset, Item, Prompt, Task, digest
from promptdial.running.configured_model import ConfiguredModel
from promptdial.text.placeholders import fill, stem

_MOST_IN_A_SHARD = 5000

_GroupsByPerson = Mapping[str, Sequence[Hashable]]


def balanced(prompts: Sequence[Prompt], groups: _GroupsByPerson) -> tuple[Prompt, ...]:
    """The prompts in an order along which every group is spread evenly.

    `groups` holds each person's group for each attribute. The first attribute is spread first; within each of its
    groups, the next one; and so on.
    """
    shuffled = sorted(prompts, key=lambda prompt: digest(prompt.person))
    return tuple(_interleaved(shuffled, groups, attribute=0))


def _interleaved(prompts: list[Prompt], groups: _GroupsByPerson, attribute: int) -> list[Prompt]:
    by_group: dict[Hashable, list[Prompt]] = defaultdict(list)
    for prompt in prompts:
        persons_groups = groups.get(prompt.person, ())
        group = persons_groups[attribute] if attribute < len(persons_groups) else None
        by_group[group].append(prompt)
    no_attribute_is_left = list(by_group) == [None]
    if no_attribute_is_left or len(prompts) < 2:
        return prompts

    # Each group's members are set at even steps from 0 to 1, and then all are read off in that order.
    positions = {}
    for members in by_group.values():
        for rank, prompt in enumerate(_interleaved(members, groups, attribute + 1)):
            positions[prompt] = (rank + 0.5) / len(members)
    return sorted(positions, key=lambda prompt: positions[prompt])


@dataclass(frozen=True)
class Block:
    """A part of the grid: one model, one dataset, and everyone's prompt for its task."""

    model: ConfiguredModel
    task: Task
    dataset: Dataset
    prompts: tuple[Prompt, ...]
    repeats: int = 1
    quote: bool = False  # whether items are put in double quotes
    read_truncated: bool = False  # whether a reply that hit its cap is scored all the same

    @cached_property
    def settings(self) -> CallSettings:
        return self.model.settings(self.task)

    @property
    def draws(self) -> range:
        """The repeats of each request. Likelihoods are always the same, so they are asked once."""
        return range(1 if self.settings.continuations else self.repeats)

    @property
    def calls_per_prompt(self) -> int:
        return len(self.dataset.items) * len(self.draws)

    @property
    def size(self) -> int:
        """The number of its requests."""
        return len(self.prompts) * self.calls_per_prompt

    @property
    def dataset_key(self) -> tuple[str, str]:
        """The task's and the dataset's names. Blocks with the same ones have the same items."""
        return self.task.name, self.dataset.name

    def request(self, prompt: Prompt, item: Item, repeat: int = 0, prompt_stem: str = "", shard: int = 0) -> Request:
        """The prompt, filled with the item."""
        text = fill(prompt.text, item.values, self._quoted_placeholders)
        return self.model.request(self.settings, text, prompt.person, self.task.name, repeat, prompt_stem, shard)

    def requests(self, shard_numbers: Iterator[int]) -> Iterator[Request]:
        """All of its requests. Everyone gets a few items before anyone gets more."""
        items = self.dataset.items
        items_per_shard = self.model.model.items_per_shard
        calls_per_person = min(items_per_shard, len(items)) * len(self.draws)
        people_per_shard = max(1, _MOST_IN_A_SHARD // calls_per_person)
        for first_item in range(0, len(items), items_per_shard):
            shard_items = items[first_item : first_item + items_per_shard]
            for first_person in range(0, len(self.prompts), people_per_shard):
                shard_prompts = self.prompts[first_person : first_person + people_per_shard]
                yield from self._shard(shard_prompts, shard_items, next(shard_numbers))

    def _shard(self, prompts: Sequence[Prompt], items: Sequence[Item], number: int) -> Iterator[Request]:
        draws = self.draws
        for prompt in prompts:
            prompt_stem = self._stems[prompt]
            for item in items:
                for repeat in draws:
                    yield self.request(prompt, item, repeat, prompt_stem, number)

    @cached_property
    def _stems(self) -> dict[Prompt, str]:
        """The start of each prompt that is the same for every item."""
        varying = set()
        for name in self.task.placeholders:
            values = {item.values.get(name) for item in self.dataset.items}
            if len(values) > 1:
                varying.add(name)
        return {prompt: stem(prompt.text, varying) for prompt in self.prompts}

    @cached_property
    def _quoted_placeholders(self) -> set[str]:
        if not self.quote:
            return set()
        return {name for name in self.task.placeholders if not name.startswith("LANGUAGE")}


class ModelBlocks(NamedTuple):
    """One model's part of the grid."""

    model: ConfiguredModel
    blocks: list[Block]


def by_model(blocks: Sequence[Block]) -> list[ModelBlocks]:
    by_name: dict[str, ModelBlocks] = {}
    for block in blocks:
        part = by_name.setdefault(block.model.name, ModelBlocks(block.model, []))
        part.blocks.append(block)
    return list(by_name.values())


def all_requests(blocks: Sequence[Block]) -> Iterator[Request]:
    shard_numbers = count()
    for block in blocks:
        yield from block.requests(shard_numbers)


def total_size(blocks: Sequence[Block]) -> int:
    """The number of requests in all the blocks."""
    return sum(block.size for block in blocks)
