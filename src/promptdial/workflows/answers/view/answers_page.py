"""The page that lists the answers which match a filter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from promptdial.core.answer_rows import OUTCOMES
from promptdial.core.errors import shorten
from promptdial.store.answers import Answers
from promptdial.workflows.answers.view.cards import OUTCOME_NAMES, card_at
from promptdial.workflows.answers.view.catalogue import Catalogue, ListedItem
from promptdial.workflows.answers.view.filters import (
    LONGEST_SEARCH,
    MARKS,
    ORDERS,
    Filter,
    groups_by_name,
)
from promptdial.workflows.answers.view.paging import Paging

_ANSWERS_ON_A_PAGE = 20
# With more people or items than this, one is typed, or reached by a link.
_LONGEST_MENU = 600
_ITEM_IN_A_MENU = 60  # characters


class Field(NamedTuple):
    """One control of the filter's form."""

    name: str
    label: str
    value: str
    options: dict[str, str] | None  # the text for each value; None if it is typed
    is_unknown: bool  # the address names something that the study does not have


def answers_page(
    catalogue: Catalogue, answers: Answers, wanted: Filter, page: int
) -> dict[str, Any]:
    """The values that answers.html shows."""
    places = wanted.places(catalogue, answers)
    paging = Paging.nearest(page, _ANSWERS_ON_A_PAGE, len(places))
    cards = [card_at(catalogue, place) for place in paging.part_of(places)]

    scores = catalogue.marks["score"][places]
    scores = scores[~np.isnan(scores)]
    counts = np.bincount(catalogue.marks["outcome"][places], minlength=len(OUTCOMES))
    return {
        "wanted": wanted,
        "fields": _fields(catalogue, wanted),
        "orders": ORDERS,
        "longest_search": LONGEST_SEARCH,
        "paging": paging,
        "cards": [card for card in cards if card],
        "mean": float(scores.mean(dtype=float)) if len(scores) else None,
        "outcomes": [
            (outcome, OUTCOME_NAMES[outcome], int(count))
            for outcome, count in zip(OUTCOMES, counts)
            if count
        ],
    }


def _fields(catalogue: Catalogue, wanted: Filter) -> list[Field]:
    """A control that would choose nothing new is left out, unless it is in use."""
    of_wordings = catalogue.is_of_wordings
    items = {each.name: each for each in catalogue.items}
    tasks = catalogue.choices("task")
    datasets = catalogue.choices("dataset")
    menus = {
        "group": ("Group", _as_they_are(list(groups_by_name(catalogue)))),
        "person": (
            "Wording" if of_wordings else "Person",
            _as_they_are(sorted(catalogue.choices("person"))),
        ),
        "model": ("Model", _as_they_are(catalogue.choices("model"))),
        "task": ("Task", _as_they_are(tasks)),
        "dataset": ("Dataset", _as_they_are(datasets)),
        "item": ("Item", _as_they_are(list(items))),
        "outcome": ("Outcome", OUTCOME_NAMES),
        "mark": ("Right or wrong", MARKS),
    }
    is_needless = {
        "group": of_wordings or catalogue.groups.empty,
        "task": len(tasks) in (1, len(datasets)),
        "dataset": len(datasets) == 1,
    }

    fields = []
    for name, (label, options) in menus.items():
        value = getattr(wanted, name)
        if is_needless.get(name) and not value:
            continue
        is_unknown = bool(value) and value not in options
        menu = options if len(options) <= _LONGEST_MENU else None
        if name == "item" and menu:
            menu = {key: item_in_words(items[key], _ITEM_IN_A_MENU) for key in menu}
        # An unknown id is not said back: it may be of someone who has withdrawn.
        fields.append(Field(name, label, "" if is_unknown else value, menu, is_unknown))
    return fields


def _as_they_are(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(names, names))


def item_in_words(listed: ListedItem, most: int) -> str:
    """Its first words. A task with no items has only its name."""
    values = listed.item.values
    texts = [text for name, text in values.items() if not name.startswith("LANGUAGE")]
    return shorten(" · ".join(texts), most) or listed.dataset
