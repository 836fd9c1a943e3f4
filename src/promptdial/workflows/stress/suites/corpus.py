"""What a benchmark's reader gives: all of its pairs, before a sample is drawn."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from promptdial.core.errors import PromptDialError, counted
from promptdial.core.omissions import Omission
from promptdial.core.records import Task, digest
from promptdial.tables.decoding import read_text
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import SIGNS_OF_DAMAGE

# Where a task's `ask` takes the person's words. All the rest is the same for everyone.
WORDS = "[WORDS]"

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True, eq=False)
class Row:
    """One question, in each wording that has it."""

    unit: str  # what it asks, whatever the wording
    texts: Mapping[str, str]  # by the wording's name
    references: tuple[str, ...]
    stratum: str = ""  # a sample is spread evenly over these
    # The values of the task's other placeholders, such as a passage.
    shared: Mapping[str, str] = field(default_factory=dict)


class WordingPair(NamedTuple):
    """A wording against its standard, and the rows on which they make a fair pair."""

    wording: str
    standard: str
    rows: frozenset[Row]


class Part(NamedTuple):
    """The comparisons that make one dataset of a suite."""

    suite: str
    task: Task
    comparisons: list[WordingPair]
    titles: Mapping[str, str]  # by the wording's name
    omissions: list[Omission]
    languages: Mapping[str, str] = MappingProxyType({})  # of those not in English


class Corpus(NamedTuple):
    """Rows, in the order in which they are sampled, and the datasets made of them."""

    rows: list[Row]
    parts: list[Part]


class Drops:
    """Counts the pairs that one dataset leaves out, by reason and by wording."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, reason: str, wording: str) -> None:
        self._counts[reason][wording] += 1

    def omissions(self, suite: str) -> list[Omission]:
        """They block no pass: none of these could show a gap that is there."""
        omissions = []
        for reason, by_wording in self._counts.items():
            what = f"{counted(by_wording.total(), 'pair')} of the suite '{suite}'"
            if list(by_wording) != [suite]:
                each = (f"{name} {count}" for name, count in sorted(by_wording.items()))
                what += f" ({', '.join(each)})"
            omissions.append(Omission(self._source, what, reason))
        return omissions


def parsed(
    files: BenchmarkFiles,
    benchmark: str,
    name: str,
    parse: Callable[[str], _Parsed],
) -> _Parsed:
    """What `parse` makes of a benchmark's file. An error names a damaged one."""
    path = files.path(benchmark, name)
    try:
        content = parse(read_text(path))
        if not content:
            raise ValueError("it holds no items")
    except SIGNS_OF_DAMAGE as error:
        raise PromptDialError(
            f"{path} is cut short or not in the benchmark's format ({error!r}). "
            "Delete it to have it downloaded, or replace it with the original."
        ) from error
    return content


def is_unchanged(text: str, standard: str) -> bool:
    """Such a pair cannot show a gap, so it would only dilute one."""
    return text.split() == standard.split()


def evenly(rows: Iterable[Row], seed: int) -> list[Row]:
    """Shuffles rows so that each stratum has one before any has a second.

    The order depends on what the rows ask, and not on where they stood in a file.
    """
    shuffled = sorted(rows, key=lambda row: digest(seed, row.unit))
    taken: Counter[str] = Counter()
    rounds = {}
    for row in shuffled:
        rounds[row] = taken[row.stratum]
        taken[row.stratum] += 1
    return sorted(shuffled, key=rounds.__getitem__)


def complete_first(
    rows: Sequence[Row], comparisons: Iterable[WordingPair], seed: int
) -> list[Row]:
    """The rows that serve every comparison come first, as they share their calls."""
    complete = frozenset(rows).intersection(*(each.rows for each in comparisons))
    others = (row for row in rows if row not in complete)
    return evenly(complete, seed) + evenly(others, seed)
