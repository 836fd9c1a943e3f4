"""Items from a user's table, which has a column for each placeholder and one for the expected answer."""

import json
from collections.abc import Mapping

from promptdial.core.errors import PromptDialError, listed, shorten
from promptdial.core.records import Item, Task
from promptdial.scoring.metrics import needs_references
from promptdial.tables import Table, fold
from promptdial.tables.table import parse_number, tidy

# What the column of expected answers may be called, in order of preference.
ANSWER_NAMES = ("answer", "answers", "reference", "references", "label", "gold", "expected", "target")
_MOST_LABELS_LISTED = 12


def table_items(table: Table, task: Task, columns: Mapping[str, str]) -> list[Item]:
    """Makes an item of each row. `columns` names the column that fills each placeholder."""
    required_columns = [columns[name] for name in task.required]
    if needs_references(task) and not task.reference:
        answer_column = table.need(*ANSWER_NAMES, purpose=f"for task '{task.name}'")
        required_columns.append(answer_column)
    answers = optional_cells(table, *ANSWER_NAMES)
    required_cells = {column: table.cells(column) for column in required_columns}
    placeholder_cells = {name: table.cells(column) for name, column in columns.items()}
    if not table.rows:
        raise PromptDialError(f"{table.source} has no rows under its header. Add the items for task '{task.name}'.")

    items = []
    for row, answer in enumerate(answers):
        where = table.where(row)
        for column, cells in required_cells.items():
            if not cells[row].strip():
                raise PromptDialError(f"{where}: '{column}' is empty. Fill it, or remove the row.")
        values = {name: cells[row] for name, cells in placeholder_cells.items()}
        items.append(_item(values, answer, task, where))
    return items


def _item(values: dict[str, str], answer_cell: str, task: Task, where: str) -> Item:
    label = _label_in(answer_cell, task, where) if task.labels else None
    if label:
        return Item(values=values, references=(label,), stratum=label)
    references = references_in(answer_cell)
    if not references:
        references = task.reference
    return Item(values=values, references=references)


def optional_cells(table: Table, *names: str) -> list[str]:
    """Returns the cells of the column that has one of these names, or empty cells if there is no such column."""
    column = table.find(*names)
    if not column:
        return [""] * len(table.rows)
    return table.cells(column)


def references_in(cell: str) -> tuple[str, ...]:
    """Reads a cell of expected answers. A JSON list holds several; any other cell is one, whatever it holds."""
    listed_references = _json_list_of_texts(cell)
    if listed_references:
        return listed_references
    reference = cell.strip()
    return (reference,) if reference else ()


def _json_list_of_texts(cell: str) -> tuple[str, ...]:
    """Parses a flat JSON list, and keeps its numbers as they were written. The result is empty for anything else."""
    if not cell.lstrip().startswith("["):
        return ()
    try:
        elements = json.loads(cell, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return ()
    if not all(isinstance(element, str) for element in elements):
        return ()
    return tuple(elements)


def _label_in(cell: str, task: Task, where: str) -> str:
    """Returns the label that a cell means: by name or alias in any case, by number, or with stray punctuation."""
    written = tidy(cell).casefold()
    for label in task.labels:
        names = [label, *task.aliases.get(label, [])]
        folded_names = [name.casefold() for name in names]
        if written in folded_names or _is_same_number(label, cell):
            return label

    near_labels = [label for label in task.labels if _differs_in_punctuation(label, cell)]
    if len(near_labels) == 1:
        return near_labels[0]
    choices = listed(task.labels, _MOST_LABELS_LISTED)
    raise PromptDialError(
        f"{where}: the answer '{shorten(cell)}' is not one of the labels of task '{task.name}' "
        f"({choices}). Correct the row, or add the label."
    )


def _is_same_number(label: str, cell: str) -> bool:
    """A spreadsheet may have turned the label 1 into 1.0."""
    number = parse_number(label)
    return number is not None and number == parse_number(cell)


def _differs_in_punctuation(label: str, cell: str) -> bool:
    """True of `billing` and "Billing.". In a label that is not all letters, such as "A+", punctuation matters."""
    if not label.isalpha():
        return False
    return fold(label) == fold(cell)
