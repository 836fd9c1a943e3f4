"""Which answers an address asks for."""

from dataclasses import asdict, dataclass, fields
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from werkzeug.datastructures import MultiDict

from promptdial.core.answer_rows import OUTCOMES
from promptdial.core.records import FULL_POINTS
from promptdial.running.answer_blocks import AnswerBlock
from promptdial.running.marks import MISSING, short_keys
from promptdial.store.answers import Answers
from promptdial.text.placeholders import named_in, split_at_placeholders
from promptdial.workflows.answers.view.catalogue import Catalogue

MARKS = {"right": "Right", "partly": "Partly right", "wrong": "Wrong"}
ORDERS = {
    "item": "By item",
    "lowest": "Lowest first",
    "highest": "Highest first",
}
LONGEST_SEARCH = 200  # characters

_ROUNDING = 1e-3  # points


def group_name(attribute: str, group: str) -> str:
    """How an address names a group."""
    return f"{attribute}: {group}"


def groups_by_name(catalogue: Catalogue) -> dict[str, tuple[str, str]]:
    return {
        group_name(attribute, group): (attribute, group)
        for attribute in catalogue.groups
        for group in catalogue.groups_of(attribute)
    }


@dataclass(frozen=True)
class Filter:
    """Its fields are the address's parameters. An empty one lets everything through."""

    group: str = ""
    person: str = ""
    model: str = ""
    task: str = ""
    dataset: str = ""
    item: str = ""
    outcome: str = ""
    mark: str = ""  # one of `MARKS`
    text: str = ""
    order: str = ""  # one of `ORDERS`

    @classmethod
    def from_query(cls, query: MultiDict[str, str]) -> Self:
        given = {field.name: query.get(field.name, "") for field in fields(cls)}
        given["text"] = given["text"].replace("\0", "").strip()[:LONGEST_SEARCH]
        return cls(**given)

    def as_query(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    def places(self, catalogue: Catalogue, answers: Answers) -> np.ndarray:
        """Those of the matching answers, in order. An unknown name matches nothing."""
        marks = catalogue.marks
        matches = self._strips(catalogue)[catalogue.strip_at]
        matches &= marks["outcome"] != MISSING
        if self.item:
            is_named = np.array([item.name == self.item for item in catalogue.items])
            matches &= is_named[catalogue.item_at]
        if self.outcome:
            is_named = np.array([outcome == self.outcome for outcome in OUTCOMES])
            matches &= is_named[marks["outcome"]]
        if self.mark:
            matches &= _marked(marks["score"], self.mark)
        if self.text:
            matches &= _holding(self.text, catalogue, catalogue.revision, answers)
        return self._in_order(catalogue, np.flatnonzero(matches))

    def _strips(self, catalogue: Catalogue) -> np.ndarray:
        strips = catalogue.named(
            person=self.person, model=self.model, task=self.task, dataset=self.dataset
        )
        if self.group:
            attribute, group = groups_by_name(catalogue).get(self.group, ("", ""))
            strips &= catalogue.in_group(attribute, group)
        return strips

    def _in_order(self, catalogue: Catalogue, places: np.ndarray) -> np.ndarray:
        if self.order not in ORDERS:
            return places
        if self.order == "item":
            keys = catalogue.item_at[places]
        else:
            scores = catalogue.marks["score"][places]
            keys = scores if self.order == "lowest" else -scores
        return places[np.argsort(keys, kind="stable")]


def _marked(scores: np.ndarray, mark: str) -> np.ndarray:
    """An answer with no score is neither right nor wrong."""
    is_right = scores >= FULL_POINTS - _ROUNDING
    is_wrong = scores <= _ROUNDING
    by_mark = {
        "right": is_right,
        "partly": ~(is_right | is_wrong | np.isnan(scores)),
        "wrong": is_wrong,
    }
    return by_mark.get(mark, np.zeros_like(is_right))


@lru_cache(maxsize=1)  # for the next page, and the next filter, of the same search
def _holding(
    words: str, catalogue: Catalogue, revision: int, answers: Answers
) -> np.ndarray:
    """For each place, whether its prompt, item or last reply holds the words."""
    found = short_keys(answers.keys_with(words))
    holds = pd.Index(catalogue.marks["key"]).isin(found)
    folded = words.casefold()

    @cache
    def items_holding(block: AnswerBlock, placeholders: tuple[str, ...]) -> np.ndarray:
        # An item may hold other wordings too, which this prompt does not send.
        by_item = [
            any(folded in item.values.get(name, "").casefold() for name in placeholders)
            for item in block.asked.block.dataset.items
        ]
        return np.repeat(by_item, block.repeats)

    for strip in catalogue.strips:
        prompt = strip.prompt.text
        if folded in " ".join(split_at_placeholders(prompt)[::2]).casefold():
            holds[strip.places] = True
        else:
            holds[strip.places] |= items_holding(strip.block, named_in(prompt))
    return holds
