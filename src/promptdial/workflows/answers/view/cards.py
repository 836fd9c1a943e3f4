"""One answer, as the page shows it."""

import math
from typing import NamedTuple

from promptdial.core.answer_rows import UNFINISHED, AnswerRow
from promptdial.core.records import FULL_POINTS, Outcome
from promptdial.workflows.answers.view.catalogue import Catalogue
from promptdial.workflows.answers.view.passages import (
    Passage,
    with_changes,
    with_item_apart,
)

OUTCOME_NAMES: dict[str, str] = {
    Outcome.SCORED: "Scored",
    Outcome.UNREADABLE: "Unreadable",
    Outcome.REFUSED: "Refused",
    Outcome.TRUNCATED: "Cut short",
    Outcome.TOO_LONG: "Request too long",
    Outcome.FAILED: "Request failed",
    Outcome.UNJUDGED: "No mark from the judge",
    UNFINISHED: "Not finished",
}

_MOST_LABELS = 5


class Turn(NamedTuple):
    said: Passage
    reply: Passage


class Card(NamedTuple):
    """An answer, with its writer's groups."""

    row: AnswerRow
    turns: list[Turn]
    system: str
    groups: list[tuple[str, str]]  # each with its attribute
    is_wording: bool
    is_repeated: bool
    is_calibrated: bool

    @property
    def tone(self) -> str:
        """Its class in view.css."""
        score = self.row.score
        if math.isnan(score) or 0 < score < FULL_POINTS:
            return "between"
        return "right" if score else "wrong"

    @property
    def badge(self) -> str:
        """What became of it, with a symbol for readers who see no colour."""
        row = self.row
        if math.isnan(row.score):
            return f"? {OUTCOME_NAMES[row.outcome]}"
        sign = {"right": "✓", "between": "◐", "wrong": "✗"}[self.tone]
        points = f"{round(row.score, 1):g} points"
        if row.outcome != Outcome.SCORED:
            return f"{sign} {OUTCOME_NAMES[row.outcome]}: {points}"
        if self.tone == "between":
            return f"{sign} {points}"
        return f"{sign} {self.tone.capitalize()}: {points}"

    @property
    def likeliest_labels(self) -> list[tuple[str, float]]:
        labels = sorted(self.row.probabilities.items(), key=lambda label: -label[1])
        return labels[:_MOST_LABELS]


def card_at(catalogue: Catalogue, place: int) -> Card | None:
    """None if its answer has left the store since the catalogue was made."""
    strip, item_place, repeat = catalogue.locate(place)
    answers = strip.block
    row = answers.row(strip.prompt_place, item_place, repeat)
    if row is None:
        return None

    block = answers.asked.block
    exchanges = row.conversation or [(row.request, row.reply)]
    turns = [Turn(*map(Passage.plain, exchange)) for exchange in exchanges]
    groups = []
    if not answers.is_of_wordings:
        values = block.dataset.items[item_place].values
        request = with_item_apart(row.request, strip.prompt.text, values)
        turns[0] = turns[0]._replace(said=request)
        groups = list(answers.groups.iloc[strip.prompt_place].dropna().items())
    return Card(
        row=row,
        turns=turns,
        system=block.settings.system or "",
        groups=groups,
        is_wording=answers.is_of_wordings,
        is_repeated=answers.repeats > 1,
        is_calibrated=bool(block.calibration_items),
    )


def side_by_side(catalogue: Catalogue, places: tuple[int, int]) -> list[Card]:
    """Both cards, or neither. Two wordings have their differences marked."""
    first, second = (card_at(catalogue, place) for place in places)
    if first is None or second is None:
        return []
    if first.is_wording:
        requests = with_changes(first.row.request, second.row.request)
        for card, request in zip((first, second), requests):
            card.turns[0] = card.turns[0]._replace(said=request)
    return [first, second]
