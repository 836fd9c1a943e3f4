"""What a reviewer is shown of each prompt."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from promptdial.core.records import Prompt
from promptdial.study.study import Study
from promptdial.text.placeholders import split_at_placeholders
from promptdial.workflows.collect.previews import with_preview

_ID_DIGITS = 12


class Piece(NamedTuple):
    """A stretch of a filled prompt."""

    text: str
    is_item: bool  # it fills a placeholder, and so is not the writer's


@dataclass(frozen=True)
class Card:
    """A prompt that is up for review."""

    id: str  # says nothing about the writer, and changes only if the prompt is edited
    prompt: Prompt  # as it was written; never shown, because it names the writer
    ask: str  # what the writer was to get the assistant to do
    pieces: list[Piece]  # the prompt's text, with an item in its placeholders
    flags: list[str]  # the reasons to look closely
    held: bool  # whether it is kept from running until it is accepted
    runnable: bool  # whether it can be run if it is accepted

    @property
    def filled(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def review_cards(study: Study) -> list[Card]:
    """A card for each of the study's prompts.

    The flagged ones are first, and those that cannot run are last, as no decision
    changes that. Otherwise they are in the order of their ids. Those are salted hashes,
    so a person's prompts are not together.
    """
    roster = study.require_prompts()
    screening_flags = study.store.decisions.flags()
    tasks = {}
    for name, task in study.tasks.items():
        tasks[name] = with_preview(study, task, may_be_scored=True)

    cards = []
    for prompt, validity in roster.checked.items():
        task = tasks[prompt.task]
        prompt_flags = screening_flags.get(prompt.id, [])
        card = Card(
            id=_card_id(study, prompt),
            prompt=prompt,
            ask=task.ask,
            pieces=_filled_pieces(validity.prompt.text, task.preview),
            flags=_distinct_flags(validity.problem, prompt_flags),
            held=bool(validity.problem),
            runnable=validity.reviewable,
        )
        cards.append(card)
    return sorted(cards, key=lambda card: (not card.runnable, not card.flags, card.id))


def _filled_pieces(text: str, values: Mapping[str, str]) -> list[Piece]:
    pieces = []
    for place, piece in enumerate(split_at_placeholders(text)):
        is_name = place % 2 == 1
        if not is_name:
            pieces.append(Piece(piece, is_item=False))
        elif piece in values:
            pieces.append(Piece(values[piece], is_item=True))
        else:
            pieces.append(Piece(f"[{piece}]", is_item=False))
    return pieces


def _card_id(study: Study, prompt: Prompt) -> str:
    """An id that starts with a letter, so that no spreadsheet takes it for a number."""
    salted_hash = study.store.contributions.disguise(prompt.id, "review")
    return f"r{salted_hash[:_ID_DIGITS]}"


def _distinct_flags(problem: str, screening_flags: list[str]) -> list[str]:
    """The prompt's problem, if it has one, and then whatever else `screen` said."""
    if not problem:
        return screening_flags
    further_flags = [flag for flag in screening_flags if flag != problem]
    return [problem, *further_flags]
