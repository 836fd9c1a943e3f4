"""Which items make good worked examples, and how each is written out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from promptdial.core.records import (
    BETWEEN_WORDINGS,
    FULL_POINTS,
    Dataset,
    Item,
    Outcome,
    Task,
)
from promptdial.core.worked_examples import WorkedExample
from promptdial.remedies.spare_items import in_turn
from promptdial.scoring.marking import Marker
from promptdial.scoring.metrics import metric_class
from promptdial.scoring.metrics.base import AnswerForm
from promptdial.scoring.metrics.mixed import AnswerKind, kind_of
from promptdial.text.placeholders import fill, named_in

_NEARLY_FULL_POINTS = FULL_POINTS - 1
# A task whose first so many items give no example will give none.
_MOST_ITEMS_TRIED = 200


def can_have_examples(task: Task) -> bool:
    """Whether its expected answers are what a good reply would say.

    They are not if they are rules or tool calls. And a task with a `follow_up` is meant
    to be asked back, which examples would teach the model not to do.
    """
    metric = metric_class(task.metric)
    if metric is None or task.follow_up or metric.compares_calls:
        return False
    states_rules = (
        metric.needs_references and metric.answer_form is AnswerForm.AS_WRITTEN
    )
    return not states_rules


def solved(
    task: Task, offered: Sequence[Item], wanted: int, template: str | None
) -> dict[Item, WorkedExample]:
    """Up to so many examples, with each class in turn.

    `template` words their requests. Without one they show only the item, so that they
    favour nobody's way of writing.
    """
    usable = [item for item in offered if item.values and item.references]
    to_try = list(islice(_classes_in_turn(usable), _MOST_ITEMS_TRIED))
    if not to_try:
        return {}

    marker = Marker(task, Dataset(task.name, tuple(to_try)))
    examples: dict[Item, WorkedExample] = {}
    for item in to_try:
        if len(examples) == wanted:
            break
        reply = _model_reply(task, item, marker)
        if reply is None:
            continue
        shown = named_in(template) if template else task.placeholders
        values = {name: item.values[name] for name in shown if name in item.values}
        request = fill(template, values) if template else _as_fields(values)
        examples[item] = WorkedExample(request=request, reply=reply, values=values)
    return examples


def _classes_in_turn(items: Sequence[Item]) -> Iterator[Item]:
    by_class = defaultdict(list)
    for item in items:
        by_class[item.stratum].append(item)
    return in_turn(by_class.values())


def _as_fields(values: Mapping[str, str]) -> str:
    lines = []
    for name, value in values.items():
        if value:
            heading = name.replace("_", " ").capitalize()
            lines.append(f"{heading}: {value}")
    return "\n".join(lines)


def _model_reply(task: Task, item: Item, marker: Marker) -> str | None:
    """A reply that earns full marks, or None if the expected answer gives none."""
    if task.labels:
        # Likelihoods are read after the prefill, so examples start with it too.
        return f"{task.prefill} {item.references[0]}".strip()
    if kind_of(item) is AnswerKind.CALL:  # shown as text, it would be copied as text
        return None
    if marker.metric.needs_judge:
        return item.references[0]

    answers = [answer.split(BETWEEN_WORDINGS)[0].strip() for answer in item.references]
    for reply in (answers[0], ", ".join(answers), item.references[0]):
        outcome, counts = marker.count(marker.read_text(reply, item), item)
        points = marker.metric.item_points(counts)
        if outcome is Outcome.SCORED and points >= _NEARLY_FULL_POINTS:
            return reply
    return None
