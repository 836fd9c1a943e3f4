"""Every answer of a study as a place in a few arrays, with none of its texts.

Filters and comparisons work on these arrays. Only the answers on the page are then read
from the store.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.records import Item, Prompt
from promptdial.running.answer_blocks import AnswerBlock
from promptdial.running.marks import MARK, MISSING, Mark, packed
from promptdial.workflows.answers.source import StoredAnswers

_UNREAD = Mark(np.nan, MISSING, b"")


class Strip(NamedTuple):
    """One prompt's answers in one block: a run of places, item by item."""

    block: AnswerBlock
    prompt_place: int  # among the block's people
    places: slice

    @property
    def size(self) -> int:
        return _size_of(self.block)

    @property
    def person(self) -> str:
        return self.block.people[self.prompt_place]

    @property
    def prompt(self) -> Prompt:
        return self.block.asked.block.prompts[self.prompt_place]

    def cells(self) -> Iterator[tuple[int, int, int]]:
        """What the block calls each of its answers, in the order of their places."""
        items = range(len(self.block.items))
        return product([self.prompt_place], items, range(self.block.repeats))


class ListedItem(NamedTuple):
    """An item of one dataset."""

    dataset: str
    name: str
    item: Item


class Catalogue:
    """The answers that a study would have if it were complete.

    A place is `MISSING` until its strip has been read, and if it was never answered.
    """

    def __init__(self, stored: StoredAnswers) -> None:
        self.notes = stored.notes
        self.commands = stored.commands
        self.asked = [block.asked for block in stored.blocks]
        self.strips = list(_strips_of(stored.blocks))
        # These two have a row for each strip.
        self.names = pd.DataFrame(
            map(_names_of, self.strips),
            columns=["person", "model", "task", "dataset", "standard", "is_wording"],
        )
        by_block = [block.groups.astype(object) for block in stored.blocks]
        self.groups = pd.concat(by_block, ignore_index=True)

        self.items, self.item_at = _number_items(stored.blocks)
        self._sizes = np.array([strip.size for strip in self.strips])
        self.strip_at = np.repeat(np.arange(len(self.strips)), self._sizes)
        self.marks = np.full(len(self.strip_at), packed([_UNREAD])[0], MARK)
        self.revision = 0  # rises whenever marks change

    @property
    def is_of_wordings(self) -> bool:
        return bool(self.names["is_wording"].all())

    def fill(self, strip: Strip, marks: np.ndarray) -> None:
        self.marks[strip.places] = marks
        self.revision += 1

    def choices(self, name: str) -> list[str]:
        """Every model, task, dataset or person, in the study's order."""
        return list(self.names[name].unique())

    def groups_of(self, attribute: str) -> list[str]:
        return sorted(self.groups[attribute].dropna().unique())

    def in_group(self, attribute: str, group: str) -> np.ndarray:
        """For each strip, whether its writer is in the group."""
        if attribute not in self.groups:
            return np.zeros(len(self.strips), bool)
        return (self.groups[attribute] == group).to_numpy()

    def named(self, **names: str) -> np.ndarray:
        """For each strip, whether it has these names. An empty one matches all."""
        matches = np.ones(len(self.strips), bool)
        for column, name in names.items():
            if name:
                matches &= (self.names[column] == name).to_numpy()
        return matches

    def scored_places(self, strips: np.ndarray) -> np.ndarray:
        """The places that have a score, in the strips that a mask picks."""
        places = np.flatnonzero(np.repeat(strips, self._sizes))
        return places[~np.isnan(self.marks["score"][places])]

    def locate(self, place: int) -> tuple[Strip, int, int]:
        """A place's strip, with its item's place in the block and its repeat."""
        strip = self.strips[self.strip_at[place]]
        item, repeat = divmod(int(place) - strip.places.start, strip.block.repeats)
        return strip, item, repeat


def _size_of(block: AnswerBlock) -> int:
    return len(block.items) * block.repeats


def _strips_of(blocks: Sequence[AnswerBlock]) -> Iterator[Strip]:
    start = 0
    for block in blocks:
        for prompt_place in range(len(block.people)):
            end = start + _size_of(block)
            yield Strip(block, prompt_place, slice(start, end))
            start = end


def _names_of(strip: Strip) -> tuple[str, str, str, str, str, bool]:
    block = strip.block
    standard = block.standards.get(strip.person, "")
    place = (block.model, block.task, block.dataset)
    return strip.person, *place, standard, block.is_of_wordings


def _number_items(blocks: Sequence[AnswerBlock]) -> tuple[list[ListedItem], np.ndarray]:
    """Each item once, whatever models had it; and for each place, its item's number."""
    items: list[ListedItem] = []
    numbers: dict[tuple[str, str], int] = {}
    by_block = []
    for block in blocks:
        for name, item in zip(block.items, block.asked.block.dataset.items):
            if (block.dataset, name) not in numbers:
                numbers[block.dataset, name] = len(items)
                items.append(ListedItem(block.dataset, name, item))
        in_block = np.array([numbers[block.dataset, name] for name in block.items])
        in_strip = np.repeat(in_block, block.repeats)
        by_block.append(np.tile(in_strip, len(block.people)))
    return items, np.concatenate(by_block)
