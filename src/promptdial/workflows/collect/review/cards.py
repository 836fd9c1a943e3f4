"""What a reviewer is shown of each prompt."""

from dataclasses import dataclass

from promptdial.core.records import Prompt
from promptdial.study.study import Study
from promptdial.text.placeholders import fill
from promptdial.workflows.collect.previews import with_preview

_ID_DIGITS = 12


@dataclass(frozen=True)
class Card:
    """A prompt that is up for review."""

    id: str  # says nothing about the writer, and changes only if the prompt is edited
    prompt: Prompt  # as it was written; never shown, because it names the writer
    ask: str  # what the writer was to get the assistant to do
    filled: str  # the prompt's text, with an item in its placeholders
    flags: list[str]  # the reasons to look closely
    runnable: bool  # whether it can be run if it is accepted


def review_cards(study: Study) -> list[Card]:
    """A card for each of the study's prompts, with the flagged ones first.

    Otherwise they are in the order of their ids. Those are salted hashes, so a person's
    prompts are not together.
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
            filled=fill(validity.prompt.text, task.preview),
            flags=_distinct_flags(validity.problem, prompt_flags),
            runnable=validity.reviewable,
        )
        cards.append(card)
    return sorted(cards, key=lambda card: (not card.flags, card.id))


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
