"""From what people entered in the annotation tool Potato to prompts and groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import Omission
from promptdial.importers import column_kinds
from promptdial.importers.header_words import hint_of
from promptdial.tables import Table, fold
from promptdial.tables.table import parse_number, unique_names

TEXT_BOX = "text_box"
MENU = "select-one"
_FREE_RESPONSE = "free_response"  # the box beside a list of choices
# The names that Potato gives to inputs that have no label of their own.
UNLABELLED = (TEXT_BOX, MENU, _FREE_RESPONSE, "number", "slider")

_TICKS = ("on", "true")
_SHORTCUT_KEY = re.compile(r"\w|10")


class Widget(NamedTuple):
    """A filled box, menu or slider, or a ticked choice, on one of Potato's pages."""

    question: str
    name: str  # its kind, its label, or the choice that it stands for
    value: str


class Page(NamedTuple):
    """What one person entered on one page."""

    person: str
    instance: str  # the task that it showed; empty for a page of survey questions
    widgets: list[Widget]
    row_number: int = 0  # in an export


_Input = tuple[str, str]
"""A widget's question and name, which are the same for every person."""


def _could_be_tick(widget: Widget) -> bool:
    """A ticked choice holds its own name, or the key that chooses it."""
    if widget.name in UNLABELLED:
        return False
    own_names = (widget.name, f"{widget.question}:::{widget.name}")
    if fold(widget.value) in map(fold, (*own_names, *_TICKS)):
        return True
    number = parse_number(widget.value)  # pandas turns a choice such as 4 into 4.0
    if number is not None and number == parse_number(widget.name):
        return True
    return _SHORTCUT_KEY.fullmatch(widget.value) is not None


def _inputs_with_values(pages: Iterable[Page]) -> set[_Input]:
    """Those that are no choices. Only their values tell labelled boxes from choices."""
    inputs = set()
    keys: dict[_Input, set[str]] = defaultdict(set)
    for page in pages:
        for widget in page.widgets:
            place = (widget.question, widget.name)
            if _SHORTCUT_KEY.fullmatch(widget.value):
                keys[place].add(widget.value)
            if not _could_be_tick(widget) or len(keys[place]) > 1:
                inputs.add(place)
    return inputs


def _could_be_prompt(widget: Widget, with_values: set[_Input]) -> bool:
    if (widget.question, widget.name) not in with_values:
        return False
    if widget.name in UNLABELLED and widget.name != TEXT_BOX:
        return False
    return widget.question == "prompt" or parse_number(widget.value) is None


def _prompt_box(characters: Counter[_Input]) -> _Input:
    """The box that is named `prompt`, or else the fullest that is not for comments."""

    def merit(box: _Input) -> tuple[bool, bool, int]:
        hints = [hint_of(part) for part in box]
        is_for_comments = (column_kinds.COMMENTS, True, False) in hints
        return "prompt" in map(fold, box), not is_for_comments, characters[box]

    return max(characters, key=merit)


def _prompt_boxes(pages: list[Page], with_values: set[_Input]) -> dict[str, _Input]:
    """The box in which each task's prompts were written."""
    characters: dict[str, Counter[_Input]] = defaultdict(Counter)
    for page in pages:
        for widget in page.widgets:
            if page.instance and _could_be_prompt(widget, with_values):
                box = (widget.question, widget.name)
                characters[page.instance][box] += len(widget.value)
    return {task: _prompt_box(boxes) for task, boxes in characters.items()}


def _answers(widgets: list[Widget], with_values: set[_Input]) -> dict[str, str]:
    """What a person answered, by question. Several ticks make one answer."""
    labels = Counter(question for question, _ in with_values)
    parts = defaultdict(list)
    written_in = set()
    for question, name, value in widgets:
        if (question, name) not in with_values:
            parts[question].append(name)
        elif name in UNLABELLED or labels[question] == 1:
            parts[question].append(value)
        else:
            parts[f"{question}: {name}"].append(value)
        if name == _FREE_RESPONSE:
            written_in.add(question)

    for question in written_in:  # what they wrote takes the place of "Other"
        said = [part for part in parts[question] if fold(part) != "other"]
        parts[question] = said or parts[question]
    return {question: ", ".join(sorted(said)) for question, said in parts.items()}


def _omissions(source: str, about_items: list[str]) -> tuple[Omission, ...]:
    if not about_items:
        return ()
    what = f"{counted(len(about_items), 'question')} ({listed(about_items)})"
    return (Omission(source, what, "a person's answer changes from task to task"),)


def as_table(source: str, pages: list[Page]) -> Table:
    """A row for each prompt, which also gives its writer's other answers."""
    with_values = _inputs_with_values(pages)
    boxes = _prompt_boxes(pages, with_values)
    prompts: list[tuple[Page, str]] = []
    groups: dict[str, dict[str, str]] = defaultdict(dict)  # by question and person
    about_items = []
    for page in pages:
        box = boxes.get(page.instance)
        prompts += [(page, item.value) for item in page.widgets if item[:2] == box]
        others = [item for item in page.widgets if item[:2] != box]
        for question, answer in _answers(others, with_values).items():
            earlier = groups[question].get(page.person, answer)
            groups[question][page.person] = answer
            if page.instance and earlier != answer and question not in about_items:
                about_items.append(question)

    writers = {page.person for page, _ in prompts}
    others_pages = {page.person: page for page in pages if page.person not in writers}
    for page in others_pages.values():  # their groups still count
        prompts.append((page._replace(instance=""), ""))

    questions = [question for question in groups if question not in about_items]
    rows = []
    for page, text in prompts:
        answers = [groups[question].get(page.person, "") for question in questions]
        rows.append([page.person, page.instance, text, *answers])
    numbered = enumerate((page for page, _ in prompts), start=1)
    return Table(
        source=source,
        columns=unique_names(["person", "instance_id", "prompt", *questions]),
        rows=rows,
        row_numbers=[page.row_number or number for number, page in numbered],
        omissions=_omissions(source, about_items),
    )
