"""Which cards a reviewer has yet to see, and what they decided on the others."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from promptdial.store import Store
from promptdial.store.decisions import Review
from promptdial.workflows.collect.review.cards import Card

# The choices of two filters, each with its label. The first is the default.
KINDS = {"all": "All", "flagged": "Flagged", "held": "Held"}
STATES = {"undecided": "Undecided", "decided": "Decided", "both": "Both"}

_VERSION_DIGITS = 12


class Filter(NamedTuple):
    """Which cards the reviewer wants to go through."""

    task: str = ""  # empty for all
    kind: str = "all"
    state: str = "undecided"

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        return cls(**{name: query[name] for name in cls._fields if name in query})

    def as_query(self) -> dict[str, str]:
        """The choices that are not the default."""
        query = {}
        for name, choice in self._asdict().items():
            if choice != self._field_defaults[name]:
                query[name] = choice
        return query

    def admits(self, card: Card, is_decided: bool) -> bool:
        if self.task and card.prompt.task != self.task:
            return False
        if self.kind == "flagged" and not card.flags:
            return False
        if self.kind == "held" and not card.held:
            return False
        return self.state == "both" or is_decided == (self.state == "decided")


@dataclass(frozen=True)
class Queue:
    """The cards and one reviewer's decisions, as the store has them at one moment."""

    cards: dict[str, Card]  # by id, in order, less those whose writers have withdrawn
    decisions: dict[str, Review]  # by the id of the card, with the latest last

    @classmethod
    def read(cls, store: Store, all_cards: list[Card], reviewer: str) -> Self:
        writers = {card.prompt.person for card in all_cards}
        withdrawn = set(filter(store.contributions.has_withdrawn, writers))
        cards = [card for card in all_cards if card.prompt.person not in withdrawn]

        card_ids = {card.prompt.id: card.id for card in cards}
        decisions = {}
        for prompt_id, review in store.decisions.reviews_by(reviewer).items():
            if prompt_id in card_ids:
                decisions[card_ids[prompt_id]] = review
        return cls({card.id: card for card in cards}, decisions)

    @property
    def latest_decided(self) -> Card | None:
        if not self.decisions:
            return None
        return self.cards[next(reversed(self.decisions))]

    def matching(self, wanted: Filter) -> list[Card]:
        cards = self.cards.values()
        return [
            card for card in cards if wanted.admits(card, card.id in self.decisions)
        ]

    def version(self, card: Card | None) -> str:
        """A text that changes whenever the decision on the card does.

        A page sends back the one that it was made with, which shows if it is stale.
        """
        state = (card.id, self.decisions.get(card.id)) if card else None
        return hashlib.sha256(repr(state).encode()).hexdigest()[:_VERSION_DIGITS]
