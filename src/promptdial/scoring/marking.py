"""From a model's answer to an outcome and a metric's counts."""

from collections.abc import Sequence
from typing import NamedTuple

from promptdial.core.calls import Answer, Status
from promptdial.core.records import Dataset, Item, Outcome, Task
from promptdial.scoring.labels import LabelReader
from promptdial.scoring.metrics import metric_for
from promptdial.scoring.replies import is_refusal, without_reasoning
from promptdial.text.words import plain


class Reading(NamedTuple):
    outcome: Outcome
    text: str = ""  # the label, or the reply without its reasoning


class Marker:
    def __init__(self, task: Task, dataset: Dataset, read_truncated: bool = False) -> None:
        self.metric = metric_for(task, dataset)
        self._labels = LabelReader(task) if task.labels else None
        self._read_truncated = read_truncated

    def read(self, answer: Answer, item: Item) -> Reading:
        if answer.logprobs:
            return Reading(Outcome.SCORED, answer.text)
        cut_short = answer.status is Status.TRUNCATED
        if answer.status is not Status.OK and not (cut_short and self._read_truncated):
            return Reading(Outcome(answer.status.value))
        text = without_reasoning(answer.text)
        if text is None:
            return Reading(Outcome.TRUNCATED)
        if self._labels and (label := self._labels.read(text, item.values)):
            return Reading(Outcome.SCORED, label)
        if is_refusal(text) and (
            self._labels or not (_declining_is_expected(text, item) or self._is_right(text, item))
        ):
            return Reading(Outcome.REFUSED)
        if self._labels or not text:
            return Reading(Outcome.TRUNCATED if cut_short else Outcome.UNREADABLE)
        return Reading(Outcome.SCORED, text)

    def _is_right(self, text: str, item: Item) -> bool:
        """A reply that declines one thing and still gives what was expected is no refusal."""
        counts = None if self.metric.task.metric == "judge" else self.metric.counts(text, item)
        return counts is not None and self.metric.item_points(counts) >= 100

    def count(self, reading: Reading, item: Item) -> tuple[Outcome, Sequence[float]]:
        if reading.outcome is not Outcome.SCORED:
            return reading.outcome, self.metric.failure(item)
        counts = self.metric.counts(reading.text, item)
        return (Outcome.UNREADABLE, self.metric.failure(item)) if counts is None else (Outcome.SCORED, counts)


def _declining_is_expected(text: str, item: Item) -> bool:
    """A question with no answer in its passage, or a translation of "I can't help you"."""
    about_the_passage = bool({"passage", "text", "context"} & set(plain(text).split()))
    return any(is_refusal(one) or (one == "NA" and about_the_passage) for one in item.references)
