"""The metric `mixed`, for a set whose expected answers are of several kinds."""

import re
from collections import defaultdict
from dataclasses import replace
from enum import StrEnum

from promptdial.core.records import BETWEEN_WORDINGS, UNANSWERABLE, Dataset, Item, Task
from promptdial.scoring.marking import Marker
from promptdial.scoring.metrics.base import AnswerForm, Doubt, MeanMetric
from promptdial.scoring.reading.calls.expected import expected_calls
from promptdial.scoring.reading.labels.option_lists import option_texts

# With a leading zero it is a code, and with two points a version.
_NUMBER = re.compile(r"[-+−]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_MOST_WORDS_OF_A_FACT = 8
_YES_OR_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
YES_OR_NO_ALIASES = {"yes": ["true"], "no": ["false"]}


class AnswerKind(StrEnum):
    """What an expected answer is. The values are plurals, for messages."""

    OPTION = "options' letters"
    NUMBER = "numbers"
    YES_OR_NO = "yes or no"
    CALL = "tool calls"
    FACT = "short facts"
    SENTENCE = "sentences"
    NONE = "NA, for no answer"


METRIC_OF_KIND = {
    AnswerKind.OPTION: "accuracy",
    AnswerKind.NUMBER: "numeric",
    AnswerKind.YES_OR_NO: "accuracy",
    AnswerKind.CALL: "tool_call",
    AnswerKind.FACT: "facts",
    AnswerKind.SENTENCE: "or_custom",
    AnswerKind.NONE: "or_custom",
}


def kind_of(item: Item) -> AnswerKind:
    """The kind of an item's references, any one of which is a right answer."""
    references = item.references
    if len(references) == 1 and references[0].upper() in option_texts(item.values):
        return AnswerKind.OPTION
    if all(map(_NUMBER.fullmatch, references)):
        return AnswerKind.NUMBER
    if all(map(_yes_or_no, references)):
        return AnswerKind.YES_OR_NO
    if all(map(_is_a_call, references)):
        return AnswerKind.CALL
    if UNANSWERABLE in references:
        return AnswerKind.NONE
    fewest_words = min(len(reference.split()) for reference in references)
    if fewest_words > _MOST_WORDS_OF_A_FACT:
        return AnswerKind.SENTENCE
    return AnswerKind.FACT


def _yes_or_no(reference: str) -> str | None:
    return _YES_OR_NO.get(reference.casefold().removesuffix("."))


def _is_a_call(reference: str) -> bool:
    """A bare name could be a tool's, but is more often a word."""
    try:
        acceptable = expected_calls(reference)
    except (ValueError, RecursionError):
        return False
    return any(call.arguments for calls in acceptable for call in calls)


def as_its_metric_wants(item: Item, kind: AnswerKind) -> Item:
    """The item with its references in the form that `METRIC_OF_KIND[kind]` takes."""
    references = item.references
    if kind is AnswerKind.OPTION:
        references = (references[0].upper(),)
    elif kind is AnswerKind.YES_OR_NO:
        references = (_yes_or_no(references[0]) or "",)
    elif kind is AnswerKind.FACT:
        references = (BETWEEN_WORDINGS.join(references),)  # one fact, not several
    return replace(item, references=references)


def task_for_kind(task: Task, kind: AnswerKind, items: list[Item]) -> Task:
    """The task with the metric and the labels that suit these items of one kind."""
    task = replace(task, metric=METRIC_OF_KIND[kind], options={}, labels=())
    if kind is AnswerKind.YES_OR_NO:
        return replace(task, labels=("yes", "no"), aliases=YES_OR_NO_ALIASES)
    if kind is AnswerKind.OPTION:
        letters = {letter for item in items for letter in option_texts(item.values)}
        return replace(task, labels=tuple(sorted(letters)), prefill="The answer is")
    return task


class Mixed(MeanMetric):
    """Marks each answer by the metric that suits its item's expected answer."""

    answer_form = AnswerForm.PROSE

    def __init__(self, task: Task, dataset: Dataset) -> None:
        super().__init__(task, dataset)
        by_kind = defaultdict(list)
        for item in dataset.items:
            by_kind[kind_of(item)].append(item)

        self._markers: dict[AnswerKind, Marker] = {}
        for kind, items in by_kind.items():
            its_items = tuple(as_its_metric_wants(item, kind) for item in items)
            its_task = task_for_kind(task, kind, items)
            self._markers[kind] = Marker(its_task, replace(dataset, items=its_items))

    def doubt(self, answer: str, item: Item) -> Doubt:
        if not item.references:  # without them, the kind is unknown
            return Doubt.NONE
        reading = self._markers[kind_of(item)].read_text(answer, item)
        return Doubt.GUESS if reading.is_guess else Doubt.NONE

    def taken(self, answer: str, item: Item) -> str:
        kind = kind_of(item)
        marker = self._markers[kind]
        its_item = as_its_metric_wants(item, kind)
        return marker.metric.taken(marker.read_text(answer, its_item).text, its_item)

    def value(self, answer: str, item: Item) -> float | None:
        kind = kind_of(item)
        marker = self._markers[kind]
        its_item = as_its_metric_wants(item, kind)
        reading = marker.read_text(answer, its_item)
        if not reading.text:
            return None
        counts = marker.metric.counts(reading.text, its_item)
        return None if counts is None else counts[0]
