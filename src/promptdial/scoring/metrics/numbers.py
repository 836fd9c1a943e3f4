"""Metrics for answers that are a number or a length of time."""

import math
import re
from abc import abstractmethod
from functools import lru_cache
from typing import ClassVar

import pydantic

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.records import Dataset, Item, Task
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import AnswerForm, Doubt, Marks, MeanMetric
from promptdial.scoring.reading.final_answer import final_answer
from promptdial.scoring.reading.numbers.kinds import Amount, Number, Seconds
from promptdial.scoring.reading.reply import (
    Found,
    Reply,
    prepared,
    question_of,
    two_ends,
)
from promptdial.text.lexicon import ENGLISH, lexicon_of
from promptdial.text.numerals.locales import SECONDS_IN
from promptdial.text.tidying import tidied

# `doubt` and `value` are asked about a reply one after the other.
_REPLIES_REMEMBERED = 8
# A point before exactly three digits may part thousands.
_POINT_OF_TWO_MEANINGS = re.compile(r"\d\.\d{3}(?!\d)")
_PLAIN_NUMBER = re.compile(r"-?\d{1,30}(?:\.(?!\d{3}\b)\d{1,30})?")
_PLAIN_DURATION = re.compile(rf"({_PLAIN_NUMBER.pattern}) ({'|'.join(SECONDS_IN)})s?")


@lru_cache(_REPLIES_REMEMBERED)
def _final_amount(kind: Amount, answer: str, question: str) -> Found[float] | None:
    return final_answer(prepared(answer, question), kind)


class _AmountMetric(MeanMetric):
    """Compares the amount that a reply gives with those of the references."""

    marks = Marks.PASS_OR_FAIL
    kind: ClassVar[Amount]
    expected_form: ClassVar[str]
    unit: ClassVar[str] = ""  # shown after an amount

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        self._language = re.split("[-_]", (dataset.language or "").lower())[0] or None
        # All are read at the start, so that a bad one is reported before any call.
        self._expected: dict[str, float] = {}
        for item in dataset.items:
            for reference in item.references:
                if reference not in self._expected:
                    self._expected[reference] = self._read_reference(reference)

    def doubt(self, answer: str, item: Item) -> Doubt:
        found = self._read(answer, item)
        if found is None:
            return Doubt.NO_ANSWER
        return Doubt.GUESS if found.is_guess else Doubt.NONE

    def taken(self, answer: str, item: Item) -> str:
        found = self._read(answer, item)
        return f"{found.value:.15g}{self.unit}" if found else ""

    @abstractmethod
    def _plain_value(self, text: str) -> float | None:
        """Reads a text that is nothing but an amount in its plainest form."""

    def _read(self, answer: str, item: Item) -> Found[float] | None:
        plain = self._plain_value(answer)
        if plain is not None:
            return Found(plain)
        return _final_amount(self.kind, answer, question_of(self.task, item))

    def _read_reference(self, reference: str) -> float:
        """Reads by the dataset's language, and never by what the text looks like."""
        plain = self._plain_value(reference)
        if plain is not None:
            return plain
        text = tidied(two_ends(reference))
        by_default = ENGLISH if _POINT_OF_TWO_MEANINGS.search(text) else None
        for language in (self._language or by_default, None):
            found = final_answer(Reply(text, language, lexicon_of(language)), self.kind)
            if found:
                return found.value
        raise PromptDialError(
            f"Task '{self.task.name}': the answer '{shorten(reference)}' "
            f"is not {self.expected_form}. Correct it."
        )


class Numeric(_AmountMetric):
    """An answer is right if its final number equals that of any reference."""

    answer_form = AnswerForm.NUMBER
    kind = Number()
    expected_form = "a number"

    class Options(Strict):
        """`tolerance` is the largest difference that still counts as equal."""

        tolerance: float = pydantic.Field(default=0.0, ge=0)

    options: Options

    def value(self, answer: str, item: Item) -> float | None:
        given = self._read(answer, item)
        if given is None:
            return None
        for reference in item.references:
            expected = self._expected[reference]
            if math.isclose(given.value, expected, abs_tol=self.options.tolerance):
                return 1.0
        return 0.0

    def _plain_value(self, text: str) -> float | None:
        return float(text) if _PLAIN_NUMBER.fullmatch(text) else None


class Duration(_AmountMetric):
    """An answer is right if its final length of time is in the references' range."""

    answer_form = AnswerForm.DURATION
    kind = Seconds()
    expected_form = "a length of time"
    unit = " seconds"

    def value(self, answer: str, item: Item) -> float | None:
        given = self._read(answer, item)
        if given is None:
            return None
        expected = [self._expected[reference] for reference in item.references]
        # In binary, 1.1 hours is not quite 66 minutes.
        nearest = min(max(given.value, min(expected)), max(expected))
        return 1.0 if math.isclose(given.value, nearest) else 0.0

    def _plain_value(self, text: str) -> float | None:
        plain = _PLAIN_DURATION.fullmatch(text)
        return abs(float(plain[1])) * SECONDS_IN[plain[2]] if plain else None
