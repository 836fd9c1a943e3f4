"""Pairs that flip: an item answered rightly in only one of two wordings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptdial.core.records import Item, Outcome
from promptdial.running.conversations import Conversations, marker_of
from promptdial.running.scoring import BlockScores
from promptdial.store.answers import Answers
from promptdial.workflows.stress.effects import FLIP_POINTS
from promptdial.workflows.stress.scores import WordingScores
from promptdial.workflows.stress.wordings import WordedDataset, Wording

_MOST_LOSSES = 3
# Luck flips items both ways, so showing only losses would mislead.
_MOST_GAINS = 1
_LONGEST_TEXT = 1200  # characters


class Answered(NamedTuple):
    """One item in one wording, and what came of it."""

    text: str
    reply: str  # the first, if it was asked several times
    outcome: str
    score: float


class Pair(NamedTuple):
    """One item in a wording and in its standard."""

    model: str
    dataset: str
    wording: str
    expected: tuple[str, ...]
    standard: Answered
    reworded: Answered

    @property
    def flips(self) -> bool:
        return abs(self.reworded.score - self.standard.score) >= FLIP_POINTS


def pairs_to_show(
    worded: WordedDataset,
    scores: WordingScores,
    scored: Sequence[BlockScores],
    answers: Answers,
) -> list[Pair]:
    """A few pairs of each wording that flip or, if none does, one as an example.

    `scored` holds the blocks of the same model. Among pairs that flip as far, the first
    in the dataset's seeded order are taken.
    """
    items = worded.dataset.items
    conversations = {}
    for part in scored:
        block = part.block
        if block.dataset_key == (worded.task.name, worded.dataset.name):
            of_block = Conversations(block, marker_of(block), answers)
            conversations.update(dict.fromkeys(block.prompts, of_block))

    def answered(wording: Wording, item: Item, points: float) -> Answered:
        prompt = wording.as_prompt(worded.task)
        ending = conversations[prompt].ending(prompt, item)
        reading = ending.reading
        return Answered(
            text=_cut(wording.text_of(item)),
            reply=_cut(reading.reply or reading.text or ending.answer.text),
            # A `reader` may have found an answer where the rules found none.
            outcome=Outcome.SCORED if points > 0 else reading.outcome,
            score=float(points),
        )

    pairs = []
    for standard, row in scores.compared:
        for column in _columns_to_show(scores.points[row] - scores.points[standard]):
            item = items[column]
            before, after = (
                answered(worded.wordings[place], item, scores.points[place, column])
                for place in (standard, row)
            )
            pair = Pair(
                model=scores.model,
                dataset=scores.dataset,
                wording=scores.wordings[row],
                expected=tuple(dict.fromkeys(item.references)),
                standard=before,
                reworded=after,
            )
            pairs.append(pair)
    return pairs


def _columns_to_show(changes: np.ndarray) -> list[int]:
    scored_twice = np.flatnonzero(~np.isnan(changes)).tolist()
    worst_first = sorted(scored_twice, key=lambda column: changes[column])
    lost = [column for column in worst_first if changes[column] <= -FLIP_POINTS]
    gained = [column for column in scored_twice if changes[column] >= FLIP_POINTS]
    return lost[:_MOST_LOSSES] + gained[:_MOST_GAINS] or worst_first[:1]


def _cut(text: str) -> str:
    """The text, or its start and its end, where a reply's answer usually stands."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]} […] {text[-half:]}"
