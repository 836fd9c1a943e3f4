"""From an eval set's expected answers to a task with a metric, and its items."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from promptdial.core.errors import PromptDialError, counted, joined, listed
from promptdial.core.records import Item, Task
from promptdial.scoring.metrics import (
    metric_class,
    names_a_function,
    needs_references,
)
from promptdial.scoring.metrics.mixed import (
    METRIC_OF_KIND,
    AnswerKind,
    as_its_metric_wants,
    kind_of,
    task_for_kind,
)
from promptdial.scoring.reading.calls.expected import expected_calls
from promptdial.tables.table import has_digit
from promptdial.tasks import assertions
from promptdial.tasks.catalogue import rubrics
from promptdial.tasks.user_data import answered_item, references_in
from promptdial.text.placeholders import named_in
from promptdial.workflows.stress.questions.columns import (
    EXPECTED_NAMES,
    column_for,
    parsed,
)
from promptdial.workflows.stress.questions.eval_set import EvalSet
from promptdial.workflows.stress.questions.options import right_letters

BEFORE = "BEFORE"
QUESTION = "QUESTION"
AFTER = "AFTER"

_OPEN_RUBRIC = (
    "Mark how well the response serves the task: whether it is correct, complete and "
    "to the point. If there is a reference, it shows what a good response says or "
    "does. Wording and length do not matter."
)
_AFTER_THE_WORKING = re.compile(r"^#### *(.+)\Z", re.MULTILINE)  # as in GSM8K
_FOR_A_JUDGE = re.compile(
    r"""
    (?: ^ | "type":" ) (?:not-)?
    (?: (?:llm|search)-rubric | g-eval | grade | factuality | model-graded- | similar
      | (?:answer|conversation)-relevance | context-
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
# With this share of answers that are long or missing, a study's judge marks them all.
_SHARE_FOR_A_JUDGE = 0.2
_MOST_LABELS = 20
_FEWEST_USES_OF_A_LABEL = 4  # on average
_MOST_WORDS_OF_A_LABEL = 3
_CAUTIONS = {
    AnswerKind.FACT: ", which a reply has only to state",
    AnswerKind.SENTENCE: ". It counts shared words, so a `judge` is better",
}


class Marked(NamedTuple):
    """An eval set, ready to be scored."""

    eval_set: EvalSet
    task: Task
    items: list[Item]  # one for each of its questions
    notes: tuple[str, ...]  # on the metric, if it was chosen here


def marked(eval_set: EvalSet, task: Task, has_judge: bool) -> Marked:
    """`task` has the metric that the study names, or "" to have one chosen."""
    reason = ""
    if all(question.options for question in eval_set.questions):
        task = replace(task, labels=(), aliases={})  # the options' letters serve
    if not task.metric and not task.labels:
        metric, reason = _metric_of_whole_set(eval_set, task, has_judge)
        task = replace(task, metric=metric)
    if not task.metric or task.labels or needs_references(task):
        eval_set = _with_answers_only(eval_set)

    cells = _answer_cells(eval_set, task)
    values = [_values(eval_set, row, task) for row in range(len(cells))]
    items = [Item(each, references_in(cell)) for each, cell in zip(values, cells)]
    if task.labels:
        task = replace(task, metric=task.metric or "accuracy")
    elif not task.metric or _needs_labels(task):
        task, items, reason = _by_kinds(task, items)
        cells = [_as_cell(item, task) for item in items]
    if not task.rubric:
        has_references = all(cells) and not _columns_of_assertions(eval_set)
        rubric = rubrics()["reference"] if has_references else _OPEN_RUBRIC
        task = replace(task, rubric=rubric)

    items = []
    for row, cell in enumerate(cells):
        item = answered_item(values[row], cell, task, eval_set.table.where(row))
        items.append(replace(item, details=_details(eval_set, row, task)))
    return Marked(eval_set, task, items, _notes(task, reason))


def _notes(task: Task, reason: str) -> tuple[str, ...]:
    if not reason:
        return ()
    return (
        f"Replies are scored by the metric `{task.metric}`, as {reason}. "
        "To choose another, give `stress` a `metric`.",
    )


def _needs_labels(task: Task) -> bool:
    metric = metric_class(task.metric)
    return metric is not None and metric.needs_labels


def _columns_of_assertions(eval_set: EvalSet) -> list[str]:
    return assertions.columns_of_assertions(eval_set.table, eval_set.answer_column)


def _cells_as_written(eval_set: EvalSet) -> list[str]:
    """Each row's expected answer, or all of its assertions."""
    table = eval_set.table
    if columns := _columns_of_assertions(eval_set):
        return ["\n".join(cells).strip() for cells in zip(*map(table.cells, columns))]
    if not eval_set.answer_column:
        return [""] * len(table.rows)
    return list(map(_expected_in, table.cells(eval_set.answer_column)))


def _expected_in(cell: str) -> str:
    """A cell without what public benchmarks wrap their answers in."""
    value = parsed(cell)
    if isinstance(value, dict) and isinstance(value.get("text"), list):  # as in SQuAD
        return json.dumps(list(dict.fromkeys(map(str, value["text"]))) or ["NA"])
    if isinstance(value, dict) and len(value) == 1:  # as in {"answer": "Paris"}
        ((name, inner),) = value.items()
        if name in EXPECTED_NAMES and isinstance(inner, str):
            return inner.strip()
    if value in ([], [""]):
        return ""
    final = _AFTER_THE_WORKING.search(cell.strip())
    return final[1] if final and has_digit(final[1]) else cell.strip()


def _metric_of_whole_set(
    eval_set: EvalSet, task: Task, has_judge: bool
) -> tuple[str, str]:
    """A metric that does not go by each answer's kind, and why; or else neither."""
    if task.rubric:
        return "judge", "there is a rubric"
    cells = _cells_as_written(eval_set)
    if _columns_of_assertions(eval_set):
        if has_judge and any(map(_FOR_A_JUDGE.search, cells)):
            return "judge", "some of promptfoo's assertions need a model"
        return assertions.METRIC, "the file holds promptfoo's tests"
    if has_judge and not any(cells):
        return "judge", "no answers are given"
    open_ended = sum(map(_is_open_ended, cells))
    if has_judge and open_ended >= _SHARE_FOR_A_JUDGE * len(cells):
        rows = counted(open_ended, "row")
        return "judge", f"the answer is long or not given in {rows}"
    return "", ""


def _is_open_ended(cell: str) -> bool:
    references = references_in(cell)
    return not references or kind_of(Item({}, references)) is AnswerKind.SENTENCE


def _with_answers_only(eval_set: EvalSet) -> EvalSet:
    blank = [row for row, cell in enumerate(_cells_as_written(eval_set)) if not cell]
    with_a_judge = "add a `judge` to the study, and `metric: judge` to `stress`."
    remedy = f"Fill them in, or {with_a_judge}"
    if len(blank) == len(eval_set.questions) and eval_set.answer_column:
        raise PromptDialError(
            f"{eval_set.table.source} has no expected answers, as its column "
            f"'{eval_set.answer_column}' is empty. {remedy}"
        )
    if len(blank) == len(eval_set.questions):
        raise PromptDialError(
            f"{eval_set.table.source} has no expected answers, under 'answer' or "
            f"'target'. Its columns are: {listed(eval_set.table.columns)}. "
            f"Add them, or {with_a_judge}"
        )
    return eval_set.without(blank, "there is no expected answer", remedy)


def _answer_cells(eval_set: EvalSet, task: Task) -> list[str]:
    table = eval_set.table
    if asserted := assertions.asserted_answers(table, task, eval_set.answer_column):
        return asserted

    cells = _cells_as_written(eval_set)
    rows = [row for row, each in enumerate(eval_set.questions) if each.options]
    if not needs_references(task):  # a judge can mark several right options, or none
        rows = [row for row in rows if len(references_in(cells[row])) == 1]
    cases = [
        (eval_set.questions[row].options, cells[row], table.where(row)) for row in rows
    ]
    for row, letter in zip(rows, right_letters(cases) if cases else ()):
        cells[row] = letter
    return cells


def _values(eval_set: EvalSet, row: int, task: Task) -> dict[str, str]:
    """The question is last but for its options, where the rules of reading look."""
    question = eval_set.questions[row]
    values = {BEFORE: question.before, QUESTION: question.text, AFTER: question.after}
    if not names_a_function(task.metric):
        return values
    table = eval_set.table
    cells = {name.upper(): cell for name, cell in zip(table.columns, table.rows[row])}
    return cells | values


def _details(eval_set: EvalSet, row: int, task: Task) -> dict[str, str]:
    """The values that the task's `follow_up` gives."""
    table = eval_set.table
    details = {}
    for name in named_in(task.follow_up):
        column = column_for(table, name) or table.need(name.lower())
        details[name] = table.rows[row][table.columns.index(column)]
    return details


def _as_cell(item: Item, task: Task) -> str:
    return item.references[0] if task.labels else json.dumps(item.references)


def _by_kinds(task: Task, items: list[Item]) -> tuple[Task, list[Item], str]:
    """The task with a metric, its items as that wants them, and why it was chosen."""
    named = task.metric
    kinds = Counter(map(kind_of, items))
    kind = next(iter(kinds))
    is_labelled = METRIC_OF_KIND[kind] == "accuracy" and len(kinds) == 1
    labels = () if is_labelled else _labels(items, are_expected=bool(named))
    if AnswerKind.CALL in kinds and _could_all_be_calls(items, kinds):
        return replace(task, metric="tool_call"), items, "the answers are tool calls"
    if labels:
        reason = f"the answers are the labels {listed(labels)}"
        chosen = replace(task, metric=named or "accuracy", labels=labels)
        return chosen, items, "" if named else reason
    if named and not is_labelled:
        return task, items, ""  # `metric_for` asks for the labels
    if len(kinds) > 1:
        counts = [f"{each} ({count:,})" for each, count in kinds.most_common()]
        reason = f"the answers are {joined(counts, 'and')}"
        return replace(task, metric="mixed"), items, reason

    chosen = task_for_kind(task, kind, items)
    items = [as_its_metric_wants(item, kind) for item in items]
    if named:
        return replace(chosen, metric=named), items, ""
    return chosen, items, f"the answers are {kind}{_CAUTIONS.get(kind, '')}"


def _could_all_be_calls(items: list[Item], kinds: Counter[AnswerKind]) -> bool:
    """Among many calls, a bare word is a tool's name or `none`."""
    if 2 * kinds[AnswerKind.CALL] < len(items):
        return False
    try:
        for item in items:
            for reference in item.references:
                expected_calls(reference)
    except (ValueError, RecursionError):
        return False
    return True


def _labels(items: list[Item], are_expected: bool) -> tuple[str, ...]:
    """The classes, if the answers are a few words that recur."""
    if any(len(item.references) > 1 for item in items):
        return ()
    answers = sorted(item.references[0] for item in items)
    spellings: dict[str, str] = {}
    for answer in answers:
        is_a_word = answer.removesuffix(".").isalpha()
        label = answer.removesuffix(".") if is_a_word else answer
        spellings.setdefault(label.casefold(), label)
    labels = tuple(sorted(spellings.values()))
    if len(labels) < 2:
        return ()
    if are_expected:
        return labels
    recur = len(labels) <= min(_MOST_LABELS, len(items) / _FEWEST_USES_OF_A_LABEL)
    are_words = all(
        len(label.split()) <= _MOST_WORDS_OF_A_LABEL and not has_digit(label)
        for label in labels
    )
    has_options = any(kind_of(item) is AnswerKind.OPTION for item in items)
    return labels if recur and are_words and not has_options else ()
