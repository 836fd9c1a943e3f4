"""Questions that an export spreads over a column for each choice."""

from collections import defaultdict
from dataclasses import replace

from promptdial.tables import Table


def _choices_by_question(table: Table) -> dict[str, list[str]]:
    """As in SurveyMonkey's exports, where a ticked cell repeats its lower header."""
    choices = defaultdict(list)
    for column, (question, choice) in table.header_levels.items():
        if set(table.names(column)) <= {"", choice} and question not in table.columns:
            choices[question].append(column)
    return {question: found for question, found in choices.items() if len(found) > 1}


def with_choices_joined(table: Table) -> Table:
    """The table with one column for each such question. Commas part several ticks."""
    choices = _choices_by_question(table)
    if not choices:
        return table
    joined = {column for columns in choices.values() for column in columns}
    cells = {name: table.cells(name) for name in table.columns if name not in joined}
    for question, columns in choices.items():
        ticks_by_row = zip(*map(table.names, columns))
        cells[question] = [", ".join(filter(None, ticks)) for ticks in ticks_by_row]
    rows = [list(row) for row in zip(*cells.values())]
    return replace(table, columns=list(cells), rows=rows)
