"""Reading the files that Potato writes: one for each person, and its exports."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from promptdial.core.errors import counted, listed
from promptdial.core.omissions import Omission
from promptdial.importers import potato
from promptdial.importers.potato import Page, Widget
from promptdial.tables import Table, fold
from promptdial.tables.json_files import as_cell, json_records, read_json

_VERSION_1_SEPARATOR = ":::"
_SURVEY_COLUMNS = ("user_id", "schema", "label_name", "value")  # of phase_responses.csv


def _widgets(entries: Iterable[tuple[str, str, Any]]) -> list[Widget]:
    """Those of a page's questions, names and values that were filled or ticked."""
    widgets = []
    for question, name, value in entries:
        if name.casefold() in potato.UNLABELLED:
            name = name.casefold()
        text = "" if value is False else as_cell(value)
        is_unticked = text == "false" and name not in potato.UNLABELLED
        if not text.strip() or is_unticked:
            continue
        if question == "slider" and name not in potato.UNLABELLED:
            question, name = name, question  # as version 1 has them
        widgets.append(Widget(question, name, text))
    return widgets


def _task_of(instance: str) -> str:
    """In version 1, a page of survey questions goes by its file's name."""
    return "" if instance.endswith(".html") else instance


def read_version_2(path: Path) -> list[Page]:
    """The pages in a user_state.json."""
    state = read_json(path)
    person = as_cell(state.get("user_id") or path.parent.name)
    entered = list(state["instance_id_to_label_to_value"].items())
    for survey_pages in state.get("phase_to_page_to_label_to_value", {}).values():
        entered += [("", pairs) for pairs in survey_pages.values()]

    pages = []
    for instance, pairs in entered:
        entries = [(key["schema"], key["name"], value) for key, value in pairs]
        pages.append(Page(person, instance, _widgets(entries)))
    return pages or [Page(person, "", [])]


def read_version_1(path: Path) -> list[Page]:
    """The pages in an annotated_instances.jsonl. Its folder is named by the id."""
    pages = []
    for record in json_records(path):
        page = record.value
        instance = as_cell(page.get("id", page.get("instance_id")))
        entries = []
        for question, values in page["label_annotations"].items():
            entries += [(question, name, value) for name, value in values.items()]
        pages.append(Page(path.parent.name, _task_of(instance), _widgets(entries)))
    return pages or [Page(path.parent.name, "", [])]


def _input_of(header: str) -> tuple[str, str] | None:
    """The question and the name in a header of an export, such as `sex.female`."""
    if _VERSION_1_SEPARATOR in header:
        question, _, name = header.partition(_VERSION_1_SEPARATOR)
        return question, name
    question, _, name = header.rpartition(".")
    if name not in potato.UNLABELLED:  # a label is likelier to hold a dot
        question, _, name = header.partition(".")
    return (question, name) if question and name and name[0] != "_" else None


def _inputs(table: Table) -> dict[str, tuple[str, str]]:
    """The question and the name of each column that holds one of Potato's inputs.

    A column from JSON Lines has no name, as its cells hold objects by name.
    """
    inputs = {}
    for column in table.columns:
        cells = list(filter(None, table.cells(column)))
        if found := _input_of(column):
            inputs[column] = found
        elif cells and all(cell.startswith(('{"', "{}")) for cell in cells):
            inputs[column] = (column, "")
    return inputs


def _entries(question: str, name: str, cell: str) -> list[tuple[str, str, Any]]:
    if name or not cell:
        return [(question, name, cell)]
    with contextlib.suppress(ValueError, AttributeError):
        values = json.loads(cell)
        return [(question, label, value) for label, value in values.items()]
    return [(question, potato.TEXT_BOX, cell)]


def _annotation_pages(
    table: Table,
    person_column: str,
    inputs: dict[str, tuple[str, str]],
) -> list[Page]:
    people = table.names(person_column)
    instances = table.names(table.need("instance_id"))
    pages = []
    for index, row in enumerate(table.rows):
        entries = []
        for column, cell in zip(table.columns, row):
            if column in inputs:
                entries += _entries(*inputs[column], cell)
        task = _task_of(instances[index])
        number = table.row_numbers[index]
        pages.append(Page(people[index], task, _widgets(entries), number))
    return pages


def _survey_pages(table: Table) -> list[Page]:
    person_column, *entry_columns = map(table.need, _SURVEY_COLUMNS)
    people = table.names(person_column)
    entries = defaultdict(list)
    for person, *entry in zip(people, *map(table.cells, entry_columns)):
        entries[person].append(tuple(entry))

    last_rows = dict(zip(people, table.row_numbers))
    return [
        Page(person, "", _widgets(given), last_rows[person])
        for person, given in entries.items()
    ]


def _in_place_of(table: Table, pages: list[Page], unused: list[str]) -> Table:
    read = potato.as_table(table.source, pages)
    omissions = table.omissions + read.omissions
    if unused:
        what = f"{counted(len(unused), 'column')} ({listed(unused)})"
        omissions += (Omission(table.source, what, "that is Potato's own record"),)
    return replace(read, omissions=omissions, notes=table.notes)


def from_export(table: Table) -> Table:
    """One of Potato's exports, with a column for each question.

    Potato gives one to each choice. Any other table is returned as it is.
    """
    headers = set(map(fold, table.columns))
    if headers >= set(map(fold, _SURVEY_COLUMNS)):
        return _in_place_of(table, _survey_pages(table), unused=[])

    person_column = table.find("user_id", "user") if "instanceid" in headers else None
    if not person_column:
        return table
    inputs = _inputs(table)
    # These need no change, and mappings that were saved for them name their headers.
    plain_endings = (f".{potato.TEXT_BOX}", f".{potato.MENU}")
    has_own_prompts = "prompt" in map(fold, set(table.columns) - set(inputs))
    if has_own_prompts or all(name.endswith(plain_endings) for name in inputs):
        return table
    used = {table.need("instance_id"), person_column, *inputs}
    unused = [column for column in table.columns if column not in used]
    return _in_place_of(table, _annotation_pages(table, person_column, inputs), unused)
