"""Answers that are a number or a length of time."""

import math
import re

import pydantic

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.records import Dataset, Item, Task
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import MeanMetric
from promptdial.scoring.replies import marked_answer

_GROUPED = r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?!\d)(?:\.\d+)?"
_NUMBER = re.compile(rf"(?<![\w.])([-−–]?)[$€£]?({_GROUPED}|\d+(?:[.,]\d+)?|\.\d+)(?:/([1-9]\d*))?")
_ANNOUNCED = re.compile(r"(?:\banswer\b[*\s]*(?:is|:|=)|####)([^\n]{0,80})", re.IGNORECASE)
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_SPELT = {word: float(value) for value, word in enumerate(_SMALL_NUMBERS.split())}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "mo": 2592000, "y": 31536000}
_SPAN = r"(\d{1,12}(?:\.\d+)?) ?(sec(?:ond)?|min(?:ute)?|h(?:ou)?r|h|day|week|month|year)s?\b"


def _spelt(text: str) -> list[float]:
    words = re.sub(r"\b(?:which|the|no|this|that|any|each) one\b", "", text.lower())
    if re.search(r"\b(?:hundred|thousand|million)\b", words):
        return []
    found = re.findall(rf"\b(?:({'|'.join(_TENS)})(?:[- ]({'|'.join(_SPELT)}))?|({'|'.join(_SPELT)}))\b", words)
    return [_TENS.get(tens, 0) + _SPELT.get(units or alone, 0) for tens, units, alone in found]


def _numbers(text: str) -> list[float]:
    found = []
    for sign, digits, denominator in _NUMBER.findall(text):
        value = float(digits.replace(",", "" if re.fullmatch(_GROUPED, digits) else "."))
        found.append((-value if sign else value) / float(denominator or 1))
    return found or _spelt(text)


def final_number(answer: str) -> float | None:
    """The marked or announced number, else the last in bold after any working, else the last of all."""
    answer = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", re.sub(r"(?<=\d)(?:\{,\}|,?\\[,!])(?=\d)", ",", answer))
    bold = [one[1] for one in re.finditer(r"\*\*([^*\n:]{1,60})\*\*", answer) if one.end() > answer.rfind("=")]
    for part in [marked_answer(answer) or "", *reversed(_ANNOUNCED.findall(answer)), *reversed(bold)]:
        if not part.startswith("Step") and (numbers := _numbers(part.partition(". ")[0].rpartition("=")[2])):
            return numbers[0]
    numbers = _numbers(answer)
    return numbers[-1] if numbers else None


def final_seconds(answer: str) -> float | None:
    text = (marked_answer(answer) or answer)[-2000:].lower().replace(",", "")
    runs = [run[0] for run in re.finditer(rf"(?:{_SPAN}(?: and | )?)+", text)]
    if not runs:
        return None
    return sum(float(n) * _SECONDS["mo" if unit == "month" else unit[0]] for n, unit in re.findall(_SPAN, runs[-1]))


def _expected(task: Task, reference: str, value: float | None, kind: str) -> float:
    if value is None:
        raise PromptDialError(f"Task '{task.name}': the answer '{shorten(reference)}' is not {kind}. Correct it.")
    return value


class Numeric(MeanMetric):
    class Options(Strict):
        tolerance: float = pydantic.Field(default=0.0, ge=0)

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        references = {reference for item in dataset.items for reference in item.references}
        self._values = {text: _expected(task, text, final_number(text), "a number") for text in references}

    def value(self, answer: str, item: Item) -> float | None:
        if (given := final_number(answer)) is None:
            return None
        allowed = self.options["tolerance"]
        return float(any(math.isclose(given, self._values[text], abs_tol=allowed) for text in item.references))


class Duration(MeanMetric):
    """Right if the time lies between the shortest and the longest reference."""

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        references = {reference for item in dataset.items for reference in item.references}
        self._values = {text: _expected(task, text, final_seconds(text), "a length of time") for text in references}

    def value(self, answer: str, item: Item) -> float | None:
        given, expected = final_seconds(answer), [self._values[text] for text in item.references]
        return None if given is None else float(min(expected) <= given <= max(expected))
