"""The grid of prompts by items, ordered so that a partial run is fair to all groups."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple, TypeVar

from promptdial.core.calls import CallSettings, Exchange, Request
from promptdial.core.records import Dataset, Item, Prompt, Task, digest
from promptdial.running.configured_model import ConfiguredModel
from promptdial.text.placeholders import fill, quotable, stem

_MOST_REQUESTS_IN_A_SHARD = 5000
_NEVER_ASKED = ("awaiting its fix",)  # a context that no stored answer has

_GroupsByPerson = Mapping[str, Sequence[Hashable]]
_Element = TypeVar("_Element")


def balanced(prompts: Sequence[Prompt], groups: _GroupsByPerson) -> tuple[Prompt, ...]:
    """The prompts in an order along which every group is spread evenly.

    `groups` holds each person's group for each attribute. The first attribute is spread
    first; within each of its groups, the next one; and so on.
    """
    shuffled = sorted(prompts, key=lambda prompt: digest(prompt.person))
    return tuple(_interleaved(shuffled, groups, attribute_index=0))


def _interleaved(
    prompts: list[Prompt],
    groups: _GroupsByPerson,
    attribute_index: int,
) -> list[Prompt]:
    by_group: dict[Hashable, list[Prompt]] = defaultdict(list)
    for prompt in prompts:
        persons_groups = groups.get(prompt.person, ())
        group = None
        if attribute_index < len(persons_groups):
            group = persons_groups[attribute_index]
        by_group[group].append(prompt)
    no_attribute_is_left = list(by_group) == [None]
    if no_attribute_is_left or len(prompts) < 2:
        return prompts

    # Each group's members are set at even steps along a line from 0 to 1. Then everyone
    # is read off from left to right.
    positions = {}
    for members in by_group.values():
        ordered = _interleaved(members, groups, attribute_index + 1)
        for rank, prompt in enumerate(ordered):
            positions[prompt] = (rank + 0.5) / len(members)
    return sorted(positions, key=lambda prompt: positions[prompt])


def _slices(elements: Sequence[_Element], size: int) -> Iterator[Sequence[_Element]]:
    for start in range(0, len(elements), size):
        yield elements[start : start + size]


class Calibration(NamedTuple):
    """What each prompt's tilt between labels is learnt from."""

    items: tuple[Item, ...]  # they are not scored, and each has one right label
    shares: tuple[float, ...]  # how common each of the task's labels really is


@dataclass(frozen=True)
class Block:
    """A part of the grid: one model, one dataset, and everyone's prompt for it."""

    model: ConfiguredModel
    task: Task
    dataset: Dataset
    prompts: tuple[Prompt, ...]
    repeats: int = 1
    quote: bool = False  # whether items are put in double quotes
    read_truncated: bool = False  # whether a reply that hit its cap is still scored
    reader: ConfiguredModel | None = None  # reads the replies that the rules cannot
    # By person and item: values that are sent in the place of the item's own. The reply
    # is still read and marked by the item as it is.
    reworded: Mapping[tuple[str, Item], Mapping[str, str]] = field(
        default_factory=dict, compare=False
    )
    # By person: the placeholder of a variant, and that of the text it was made from.
    variant_of: Mapping[str, tuple[str, str]] = field(
        default_factory=dict, compare=False
    )
    # By person: the language of their words, where that is known and need not be told.
    written_in: Mapping[str, str] = field(default_factory=dict, compare=False)
    examples: tuple[Exchange, ...] = ()  # worked ones, shown as earlier turns
    preface: str = ""  # goes before each filled prompt, and is not filled itself
    calibration: Calibration | None = None
    # If the model's entry names a fix, the block as it was before that was applied.
    unfixed: "Block | None" = field(default=None, compare=False)
    fix_digest: str = ""
    # The people whose requests that fix has yet to word. No stored answer is theirs.
    awaiting: frozenset[str] = frozenset()

    def without_fix(self) -> "Block":
        """The same people and items, as they would be asked with no shipped fix."""
        if self.unfixed is None:
            return self
        people = {prompt.person for prompt in self.prompts}
        prompts = tuple(each for each in self.unfixed.prompts if each.person in people)
        return replace(self.unfixed, prompts=prompts, dataset=self.dataset)

    @cached_property
    def settings(self) -> CallSettings:
        return replace(self.model.settings(self.task), examples=self.examples)

    @property
    def draws(self) -> range:
        """The numbers of the times that each prompt is asked with each item."""
        if self.settings.continuations:
            return range(1)  # likelihoods come out the same every time
        return range(self.repeats)

    @property
    def calibration_items(self) -> tuple[Item, ...]:
        """Those that are asked. A written reply gives nothing to calibrate."""
        if self.calibration is None or not self.settings.continuations:
            return ()
        return self.calibration.items

    @property
    def calls_per_prompt(self) -> int:
        """The number of each prompt's answers that are scored."""
        return len(self.dataset.items) * len(self.draws)

    @property
    def size(self) -> int:
        """The number of its requests, but for follow-ups."""
        return len(self.prompts) * (self.calls_per_prompt + len(self.calibration_items))

    @property
    def dataset_key(self) -> tuple[str, str]:
        """The task's and the dataset's names, which together say which items it has."""
        return self.task.name, self.dataset.name

    def request(
        self,
        prompt: Prompt,
        item: Item,
        repeat: int = 0,
        prompt_stem: str = "",
        shard: int = 0,
    ) -> Request:
        """The request in which the prompt is filled with the item."""
        values = item.values
        if self.reworded:
            values = {**values, **self.reworded.get((prompt.person, item), {})}
        text = self.preface + fill(prompt.text, values, self._quoted_placeholders)
        context = self._contexts.get(item, ())
        return self.model.request(
            self.settings,
            text,
            prompt.person,
            self.task.name,
            repeat,
            prompt_stem,
            shard,
            _NEVER_ASKED if prompt.person in self.awaiting else context,
        )

    def follow_up_text(self, item: Item) -> str:
        return fill(self.task.follow_up, {**item.values, **item.details})

    def follow_up(self, last: Request, reply: str, item: Item, repeat: int) -> Request:
        """The request that answers a question back, which was the reply to `last`."""
        history = (*last.history, Exchange(last.text, reply))
        request = self.model.request(
            self.settings,
            self.follow_up_text(item),
            last.person,
            last.task,
            repeat,
            context=history,
        )
        return request._replace(history=history)

    def requests(self, shard_numbers: Iterator[int]) -> Iterator[Request]:
        """All of its requests. Everyone gets a few items before anyone gets more."""
        if self.calibration_items:  # first, as no answer can be read without them
            yield from self._requests_for(self.calibration_items, shard_numbers)
        yield from self._requests_for(self.dataset.items, shard_numbers)

    def calibration_requests(self, prompt: Prompt) -> list[Request]:
        return [self.request(prompt, item) for item in self.calibration_items]

    def _requests_for(
        self, all_items: Sequence[Item], shard_numbers: Iterator[int]
    ) -> Iterator[Request]:
        items_per_shard = min(self.model.model.items_per_shard, len(all_items))
        calls_per_person = items_per_shard * len(self.draws)
        people_per_shard = max(1, _MOST_REQUESTS_IN_A_SHARD // calls_per_person)
        for items in _slices(all_items, items_per_shard):
            for prompts in _slices(self.prompts, people_per_shard):
                yield from self._shard(prompts, items, next(shard_numbers))

    def _shard(
        self,
        prompts: Sequence[Prompt],
        items: Sequence[Item],
        number: int,
    ) -> Iterator[Request]:
        draws = self.draws
        for prompt in prompts:
            prompt_stem = self._stems[prompt]
            for item in items:
                for repeat in draws:
                    yield self.request(prompt, item, repeat, prompt_stem, number)

    @cached_property
    def _contexts(self) -> dict[Item, tuple[str]]:
        """What sets apart the first requests of items that differ only in details.

        They must not share an answer, or a service that remembers the turns would hear
        several follow-ups in one conversation.
        """
        contexts = {}
        first_details: dict[Hashable, Mapping[str, str]] = {}
        for item in self.dataset.items:
            if item.details:
                opening = tuple(item.values[name] for name in self.task.required)
                if first_details.setdefault(opening, item.details) != item.details:
                    contexts[item] = (self.follow_up_text(item),)
        return contexts

    @cached_property
    def _stems(self) -> dict[Prompt, str]:
        """The start of each prompt that is the same for every item."""
        items = self.dataset.items + self.calibration_items
        varying = set()
        for name in self.task.placeholders:
            values = {item.values.get(name) for item in items}
            if len(values) > 1:
                varying.add(name)
        return {
            prompt: self.preface + stem(prompt.text, varying) for prompt in self.prompts
        }

    @cached_property
    def _quoted_placeholders(self) -> set[str]:
        return quotable(self.task) if self.quote else set()


class ModelBlocks(NamedTuple):
    """One model's part of the grid."""

    model: ConfiguredModel
    blocks: list[Block]


def by_model(blocks: Sequence[Block]) -> list[ModelBlocks]:
    """Sorts blocks by their model, with the models in the order of first appearance."""
    by_name: dict[str, ModelBlocks] = {}
    for block in blocks:
        name = block.model.name
        if name not in by_name:
            by_name[name] = ModelBlocks(block.model, blocks=[])
        by_name[name].blocks.append(block)
    return list(by_name.values())


def all_requests(blocks: Sequence[Block]) -> Iterator[Request]:
    """The requests of one block after another. No two blocks share a shard."""
    shard_numbers = count()
    requests = chain.from_iterable(block.requests(shard_numbers) for block in blocks)
    # Two datasets may have given the same text to calibrate on.
    may_repeat = _share_items(blocks) or any(block.calibration for block in blocks)
    return distinct(requests) if may_repeat else requests


def _share_items(blocks: Sequence[Block]) -> bool:
    """Whether an item is in several datasets, which may then make the same request."""
    dataset_of: dict[Item, tuple[str, str]] = {}
    return any(
        dataset_of.setdefault(item, block.dataset_key) != block.dataset_key
        for block in blocks
        for item in block.dataset.items
    )


def distinct(requests: Iterable[Request]) -> Iterator[Request]:
    """Each request once. Wordings in several datasets may make the same ones."""
    seen = set()
    for request in requests:
        if request.key not in seen:
            seen.add(request.key)
            yield request


def total_size(blocks: Sequence[Block]) -> int:
    """The number of requests in all the blocks."""
    return sum(block.size for block in blocks)
