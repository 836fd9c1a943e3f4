"""The grid of prompts by items, in an order that keeps a partial run balanced between groups."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from promptdial.core.calls import CallSettings, Request
from promptdial.core.records import Dataset, Item, Prompt, Task, digest
from promptdial.running.configured_model import ConfiguredModel
from promptdial.text.placeholders import fill, stem

_MOST_IN_A_SHARD = 5000


def balanced(prompts: Sequence[Prompt], groups: Mapping[str, Sequence[Hashable]]) -> tuple[Prompt, ...]:
    """Each group is spread evenly along the order: by the first attribute, then within it by the next, and so on."""

    def spread(some: list[Prompt], depth: int) -> list[Prompt]:
        members = defaultdict(list)
        for prompt in some:
            members[tuple(groups.get(prompt.person, ())[depth : depth + 1])].append(prompt)
        if list(members) == [()] or len(some) < 2:
            return some
        placed = [
            ((rank + 0.5) / len(own), prompt)
            for own in members.values()
            for rank, prompt in enumerate(spread(own, depth + 1))
        ]
        return [prompt for _, prompt in sorted(placed, key=lambda entry: entry[0])]

    return tuple(spread(sorted(prompts, key=lambda prompt: digest(prompt.person)), 0))


@dataclass(frozen=True)
class Block:
    """One model, one dataset, and everyone's prompt for its task."""

    caller: ConfiguredModel
    task: Task
    dataset: Dataset
    prompts: tuple[Prompt, ...]
    repeats: int = 1
    quote: bool = False
    read_truncated: bool = False

    @cached_property
    def settings(self) -> CallSettings:
        return self.caller.settings(self.task)

    @property
    def draws(self) -> range:
        return range(1 if self.settings.continuations else self.repeats)

    @property
    def size(self) -> int:
        return len(self.prompts) * len(self.dataset.items) * len(self.draws)

    @cached_property
    def _varying(self) -> set[str]:
        return {
            name for name in self.task.placeholders if len({item.values.get(name) for item in self.dataset.items}) > 1
        }

    @cached_property
    def _quoted(self) -> set[str]:
        return {name for name in self.task.placeholders if self.quote and not name.startswith("LANGUAGE")}

    def request(self, prompt: Prompt, item: Item, repeat: int = 0, lead: str = "", shard: int = 0) -> Request:
        text = fill(prompt.text, item.values, self._quoted)
        return self.caller.request(self.settings, text, prompt.person, self.task.name, repeat, lead, shard)

    def requests(self, shards: Iterator[int]) -> Iterator[Request]:
        """Everyone gets a few items before anyone gets more."""
        step = self.caller.model.items_per_shard
        people = max(1, _MOST_IN_A_SHARD // (min(step, len(self.dataset.items)) * len(self.draws)))
        stems = [stem(prompt.text, self._varying) for prompt in self.prompts]
        for first_item in range(0, len(self.dataset.items), step):
            for first in range(0, len(self.prompts), people):
                shard = next(shards)
                for prompt, lead in zip(self.prompts[first : first + people], stems[first : first + people]):
                    for item in self.dataset.items[first_item : first_item + step]:
                        for repeat in self.draws:
                            yield self.request(prompt, item, repeat, lead, shard)


def all_requests(blocks: Sequence[Block]) -> Iterator[Request]:
    shards = count()
    return (request for block in blocks for request in block.requests(shards))


def by_caller(blocks: Sequence[Block]) -> list[tuple[ConfiguredModel, list[Block]]]:
    grouped: dict[str, list[Block]] = {}
    for block in blocks:
        grouped.setdefault(block.caller.name, []).append(block)
    return [(own[0].caller, own) for own in grouped.values()]
