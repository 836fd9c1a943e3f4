"""Items from a user's table: a column per placeholder, and `answer`."""

import json
from collections.abc import Mapping

from promptdial.core.errors import PromptDialError, listed, shorten
from promptdial.core.records import Item, Task
from promptdial.tables import Table, fold
from promptdial.tables.table import parse_number, tidy

ANSWER_NAMES = ("answer", "answers", "reference", "references", "label", "gold", "expected", "target")


def references_in(cell: str) -> tuple[str, ...]:
    """Several references are a JSON list. Any other cell is one, whatever it holds."""
    if cell.lstrip().startswith("["):
        try:
            several = json.loads(cell, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            several = []
        if several and all(isinstance(one, str) for one in several):
            return tuple(several)
    return (cell.strip(),) if cell.strip() else ()


def _label(cell: str, task: Task, where: str) -> str:
    for label in task.labels:
        same_number = parse_number(label) is not None and parse_number(label) == parse_number(cell)
        if tidy(cell).casefold() in (name.casefold() for name in (label, *task.aliases.get(label, []))) or same_number:
            return label
    if len(near := [label for label in task.labels if label.isalpha() and fold(label) == fold(cell)]) == 1:
        return near[0]  # "Billing."
    raise PromptDialError(
        f"{where}: the answer '{shorten(cell)}' is not one of the labels of task '{task.name}' "
        f"({listed(task.labels, 12)}). Correct the row, or add the label."
    )


def table_items(table: Table, task: Task, columns: Mapping[str, str]) -> list[Item]:
    """`columns` names the column that fills each placeholder."""
    open_ended = task.metric == "judge" or ".py:" in task.metric or task.reference
    answer = table.find(*ANSWER_NAMES) if open_ended else table.need(*ANSWER_NAMES, purpose=f"for task '{task.name}'")
    answers = table.cells(answer) if answer else [""] * len(table.rows)
    cells = {name: table.cells(column) for name, column in columns.items()}
    items = []
    for index, cell in enumerate(answers):
        values = {name: column[index] for name, column in cells.items()}
        blank = [columns[name] for name in task.required if not values[name].strip()]
        if blank or not (cell.strip() or open_ended):
            raise PromptDialError(
                f"{table.where(index)}: '{blank[0] if blank else answer}' is empty. Fill it, or remove the row."
            )
        label = _label(cell, task, table.where(index)) if task.labels else ""
        items.append(Item(values, (label,) if label else references_in(cell) or task.reference, label))
    if not items:
        raise PromptDialError(f"{table.source} has no rows under its header. Add the items for task '{task.name}'.")
    return items
