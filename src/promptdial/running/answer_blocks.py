"""A block's stored answers, each with the reading and the score that the verdict used.

Nothing here makes a call.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import pandas as pd

from promptdial.core.answer_rows import UNFINISHED, AnswerRow
from promptdial.core.calls import Answer, Exchange
from promptdial.core.errors import RunStopped
from promptdial.core.records import Outcome, item_names
from promptdial.core.scores import SCORE_DECIMALS
from promptdial.running.closed_models import closed_block, closed_model
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.conversations import Turn
from promptdial.running.draws import DrawScorer, MarkedAnswer
from promptdial.running.grid import Block
from promptdial.running.judging import Judging
from promptdial.running.marks import MISSING, OUTCOME_CODES, Mark
from promptdial.store.answers import Answers

_BETWEEN_REFERENCES = " | "


@dataclass(frozen=True, eq=False)
class AskedBlock:
    """All that it takes to find and name a block's answers."""

    block: Block
    judge: ConfiguredModel | None
    people: tuple[str, ...]  # each prompt's writer, or its wording's name
    items: tuple[str, ...]  # the name of each item
    # A row for each of `people`, and a column an attribute; NaN for no group.
    groups: pd.DataFrame
    # Only for wordings: what each is compared with, which is "" for a standard.
    standards: Mapping[str, str] = field(default_factory=dict)
    # Likewise, what reports call those whose name is a code.
    titles: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_people(
        cls, block: Block, judge: ConfiguredModel | None, person_groups: pd.DataFrame
    ) -> "AskedBlock":
        people = tuple(prompt.person for prompt in block.prompts)
        items = tuple(item_names(block.dataset.items))
        return cls(block, judge, people, items, person_groups.reindex(people))

    def closed(self) -> "AskedBlock":
        """The same, but fit to outlive its study."""
        judge = self.judge and closed_model(self.judge)
        return replace(self, block=closed_block(self.block), judge=judge)


class AnswerBlock:
    """The answers of one model to one dataset, read from the store when asked for.

    An answer is named by its places in `people`, in `items` and in `range(repeats)`.
    """

    def __init__(self, asked: AskedBlock, answers: Answers) -> None:
        block = asked.block
        self.asked = asked
        self.model = block.model.name
        self.task = block.task.name
        self.dataset = block.dataset.name
        self.people = asked.people
        self.items = asked.items
        self.repeats = len(block.draws)
        self.groups = asked.groups
        self.standards = asked.standards
        self._block = block
        judging = Judging(asked.judge, answers) if asked.judge else None
        self._scorer = DrawScorer(block, answers, judging)

    @property
    def is_of_wordings(self) -> bool:
        return bool(self.standards)

    @property
    def size(self) -> int:
        """How many answers it has once it is complete."""
        return len(self.people) * self._block.calls_per_prompt

    def row(self, person: int, item: int, repeat: int = 0) -> AnswerRow | None:
        """One answer in full, or None if it is not stored."""
        cell = (self._block.prompts[person], self._block.dataset.items[item], repeat)
        try:
            answer = self._scorer.mark(*cell)
        except RunStopped:
            turns = self._answered_turns(person, item, repeat)
            return self._as_said(person, item, repeat, turns) if turns else None

        ending = answer.ending
        turns = [*ending.earlier, Turn(ending.request, ending.answer)]
        return self._as_said(person, item, repeat, turns)._replace(
            read=self._read(answer),
            score=round(answer.marked.points, SCORE_DECIMALS),
            outcome=answer.marked.outcome.value,
            read_by=_read_by(answer),
            judge_reply=answer.judges_reply,
            probabilities=_probabilities(self._block.task.labels, ending.answer),
        )

    def rows(self, people: Sequence[int] | None = None) -> Iterator[AnswerRow]:
        """The stored answers of everyone, or of some, person by person."""
        for place in self._places(people):
            if row := self.row(*place):
                yield row

    def mark(self, person: int, item: int, repeat: int = 0) -> Mark:
        """What became of one answer, without its texts. It is quicker than `row`."""
        cell = (self._block.prompts[person], self._block.dataset.items[item], repeat)
        try:
            return self._scorer.mark(*cell).in_brief
        except RunStopped:
            turns = self._answered_turns(person, item, repeat)
            if not turns:
                return Mark(math.nan, MISSING, b"")
            return Mark(math.nan, OUTCOME_CODES[UNFINISHED], turns[-1].request.key)

    def _places(
        self, people: Sequence[int] | None = None
    ) -> Iterator[tuple[int, int, int]]:
        if people is None:
            people = range(len(self.people))
        return product(people, range(len(self.items)), range(self.repeats))

    def _answered_turns(self, person: int, item: int, repeat: int) -> list[Turn]:
        prompt = self._block.prompts[person]
        turns = self._scorer.so_far(prompt, self._block.dataset.items[item], repeat)
        return [turn for turn in turns if turn.answer is not None]

    def _as_said(
        self, person: int, item: int, repeat: int, turns: Sequence[Turn]
    ) -> AnswerRow:
        """The row of some answered turns, before any reading."""
        answers = [answer or Answer() for _, answer in turns]
        exchanges = tuple(
            Exchange(turn.request.text, answer.text)
            for turn, answer in zip(turns, answers)
        )
        references = self._block.dataset.items[item].references
        return AnswerRow(
            person=self.people[person],
            model=self.model,
            task=self.task,
            dataset=self.dataset,
            item=self.items[item],
            request=exchanges[0].said,
            reply=exchanges[-1].reply,
            read="",
            expected=_BETWEEN_REFERENCES.join(dict.fromkeys(references)),
            score=math.nan,
            outcome=UNFINISHED,
            repeat=repeat,
            conversation=exchanges if len(exchanges) > 1 else (),
            error=answers[-1].error,
        )

    def _read(self, answer: MarkedAnswer) -> str:
        marked = answer.marked
        if marked.outcome not in (Outcome.SCORED, Outcome.UNJUDGED):
            return ""
        return self._scorer.metric.taken(marked.reading.text, marked.item)


def _read_by(answer: MarkedAnswer) -> str:
    reading = answer.marked.reading
    if answer.ending.answer.logprobs:
        return "likelihood"
    if reading.by_reader:
        return "reader"
    return "rules" if reading.reply else ""


def _probabilities(labels: Sequence[str], answer: Answer) -> dict[str, float]:
    """The model's own, before any calibration, as shares of all the labels'."""
    if not answer.logprobs:
        return {}
    highest = max(answer.logprobs)
    weights = [math.exp(logprob - highest) for logprob in answer.logprobs]
    total = sum(weights)
    return {label: weight / total for label, weight in zip(labels, weights)}
