"""Expected answers written as promptfoo's assertions, such as `contains: 5`."""

import re
from collections.abc import Sequence
from pathlib import Path

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.records import BETWEEN_WORDINGS, Task
from promptdial.scoring.metrics import names_a_function, needs_judge
from promptdial.tables import Table, file_of, read_table
from promptdial.tables.setting import NamedFrame

_COLUMN = "__expected"
_BYTES_OF_A_HEADER = 65536
_BYTES_OF_A_SMALL_FILE = 2**20
_ASSERTION = re.compile(
    r"""
    (?P<kind>
        (?:not-)?
        (?: equals | i?contains(?:-[a-z]+)? | starts-with | regex | is-[a-z-]+
          | similar | levenshtein | rouge-n | bleu | gleu | meteor
          | javascript | python | fn | eval | file | webhook | classifier
          | grade | llm-rubric | g-eval | factuality | model-graded-[a-z]+
          | answer-relevance | context-[a-z]+ | cost | latency | perplexity
        )
    )
    (?: \([\d.]+\) )?                       # a threshold
    (?: : (?P<value>.*) | (?<=json|.sql|.xml|html|usal) )  # a few take no value
    """,
    re.VERBOSE | re.DOTALL,
)
# The metrics that want every reference in an answer. The others want any one.
_METRICS_OF_ALL = ("facts", "and_custom")


def holds_assertions(table: Table, column: str) -> bool:
    """Whether a column is promptfoo's own, or has an assertion in every cell."""
    if _is_promptfoos(column):
        return True
    cells = [cell.strip() for cell in table.cells(column)]
    return all(map(_ASSERTION.fullmatch, cells))


def asks_for_containment(table: Table, column: str) -> bool:
    """Whether an answer has only to hold what some cell expects, and may say more."""
    if not holds_assertions(table, column):
        return False
    cells = [cell.strip() for cell in table.cells(column)]
    return any(cell.startswith(("contains", "icontains")) for cell in cells)


def source_asks_for_containment(source: Path | NamedFrame) -> bool:
    """`asks_for_containment` for promptfoo's column. A large file is hardly read."""
    try:
        if isinstance(source, Path) and not _may_have_the_column(file_of(source)):
            return False
        table = read_table(source, [_COLUMN])
    except (OSError, PromptDialError):  # it is reported when the items are needed
        return False
    columns = filter(_is_promptfoos, table.columns)
    return any(asks_for_containment(table, column) for column in columns)


def _is_promptfoos(column: str) -> bool:
    return column.strip().lower() == _COLUMN


def _may_have_the_column(path: Path) -> bool:
    if path.stat().st_size <= _BYTES_OF_A_SMALL_FILE:
        return True
    with path.open("rb") as file:
        return _COLUMN.encode() in file.read(_BYTES_OF_A_HEADER).lower()


def asserted_references(cell: str, task: Task, where: str) -> Sequence[str] | None:
    """The references that an assertion stands for, or None if the cell is taken as is.

    A judge or the user's own function may well understand the assertion itself.
    """
    assertion = _ASSERTION.fullmatch(cell.strip())
    if assertion is None or names_a_function(task.metric) or needs_judge(task):
        return None
    kind = assertion["kind"].replace("icontains", "contains")
    value = (assertion["value"] or "").strip()
    parts = [part.strip() for part in value.split(",") if part.strip()]
    wants_all = task.metric in _METRICS_OF_ALL

    if kind in ("equals", "contains") and value:
        return [value]
    if parts and not task.labels:
        if kind == ("contains-all" if wants_all else "contains-any"):
            return parts
        if kind == "contains-any" and task.metric == "facts":
            return [BETWEEN_WORDINGS.join(parts)]  # one fact, in several wordings
    raise PromptDialError(
        f"{where}: '{shorten(cell)}' is a promptfoo assertion that the metric "
        f"'{task.metric}' cannot check. Write the expected answer itself, use "
        "`metric: facts` for `contains-all`, or check it in a function of your own."
    )
