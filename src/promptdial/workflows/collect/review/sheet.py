"""The review as a spreadsheet, for a second reviewer who does not have the study."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, counted, shorten
from promptdial.core.records import Prompt
from promptdial.outputs.sheets import known_rows, write_sheet
from promptdial.store.decisions import Review
from promptdial.store.outputs import SheetRowOwner
from promptdial.study.study import Study
from promptdial.tables import fold, read_table
from promptdial.workflows.collect.review.cards import review_cards
from promptdial.workflows.collect.review.samples import samples_for_sheet

_FILLED_COLUMNS = ["id", "task", "prompt", "response", "flags"]
_REVIEWERS_COLUMNS = ["decision", "reason"]
_WORDS_FOR_ACCEPT = ("accept", "accepted", "a", "yes", "y")
_WORDS_FOR_REJECT = ("reject", "rejected", "r", "no", "n")


class _Decision(NamedTuple):
    prompt: Prompt
    review: Review


def write_review_sheet(study: Study, path: Path, with_samples: bool) -> int:
    """Writes a row for each prompt, and returns how many there are.

    The cells for the decision and its reason are left empty.
    """
    cards = review_cards(study)
    responses = samples_for_sheet(study, cards, with_samples)
    empty_cells = [""] * len(_REVIEWERS_COLUMNS)

    rows = []
    owners = []
    for card in cards:
        flags = "; ".join(card.flags)
        filled_cells = [card.id, card.ask, card.filled, responses[card.id], flags]
        rows.append(filled_cells + empty_cells)
        owners.append(SheetRowOwner(row=card.id, person=card.prompt.person))

    columns = _FILLED_COLUMNS + _REVIEWERS_COLUMNS
    write_sheet(study.store, path, columns, rows, owners)
    return len(rows)


def read_review_sheet(study: Study, path: Path, reviewer: str) -> str:
    """Stores a returned sheet's decisions as this reviewer's, all or none.

    Returns what to tell the user.
    """
    decisions = _decisions_in(study, path, reviewer)
    earlier_reviews = study.store.decisions.reviews()
    with study.store.database.transaction():
        for prompt, review in decisions:
            study.store.decisions.review(prompt, review)
    return _summary(decisions, earlier_reviews)


def _decisions_in(study: Study, path: Path, reviewer: str) -> list[_Decision]:
    """A decision for each row that has one, and whose prompt is still in the study."""
    prompts = {card.id: card.prompt for card in review_cards(study)}
    table = read_table(path, ["id", "decision"])
    study.account_for_sheet(table)
    decision_column = table.need("decision")
    decision_cells = table.names(decision_column)
    reason_column = table.find("reason")
    if reason_column:
        reason_cells = table.names(reason_column)
    else:
        reason_cells = [""] * len(decision_cells)

    decisions = []
    for row in known_rows(table, prompts, study.progress):
        cell = decision_cells[row.position]
        if not cell:
            continue
        place = table.where(row.position)
        review = Review(
            reviewer=reviewer,
            accepted=_means_accept(cell, place),
            reason=reason_cells[row.position],
        )
        decision = _Decision(prompt=prompts[row.id], review=review)
        decisions.append(decision)
    return decisions


def _means_accept(cell: str, place: str) -> bool:
    """Whether a cell accepts its prompt. Raises, naming the `place`, if unclear."""
    word = fold(cell)
    if word in _WORDS_FOR_ACCEPT:
        return True
    if word in _WORDS_FOR_REJECT:
        return False
    raise PromptDialError(
        f"{place}: '{shorten(cell)}' is no decision. Write accept or reject."
    )


def _summary(
    decisions: list[_Decision],
    earlier_reviews: Mapping[str, list[Review]],
) -> str:
    """Says how many decisions there are, and on how many all other reviewers agree."""
    compared = 0
    agreed = 0
    for prompt, review in decisions:
        # True if another reviewer accepted it, and False if another rejected it.
        others_decisions = set()
        for earlier in earlier_reviews.get(prompt.id, []):
            if earlier.reviewer != review.reviewer:
                others_decisions.add(earlier.accepted)

        if others_decisions:
            compared += 1
        if others_decisions == {review.accepted}:
            agreed += 1

    how_many = counted(len(decisions), "decision")
    sentences = [f"Read {how_many}."]
    if compared:
        sentences.append(
            f"Of the {compared} that another reviewer saw, they agree on {agreed}."
        )
    sentences.append("A prompt is left out if anyone rejects it.")
    return " ".join(sentences)
