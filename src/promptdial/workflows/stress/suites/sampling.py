"""Drawing each comparison's pairs from a corpus, and making datasets of them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from promptdial.core.omissions import InputAccount
from promptdial.core.records import Dataset, Item
from promptdial.text.lexicon import ENGLISH
from promptdial.workflows.stress.suites.corpus import (
    WORDS,
    Corpus,
    Part,
    Row,
    WordingPair,
)
from promptdial.workflows.stress.wordings import Origin, WordedDataset, Wording


def size_within(corpora: Sequence[Corpus], calls: int) -> int:
    """The most pairs for each comparison that so many calls will cover."""
    sizes = range(1, max(len(corpus.rows) for corpus in corpora) + 1)

    def calls_at(size: int) -> int:
        return sum(_calls(corpus, size) for corpus in corpora)

    return max(1, bisect_right(sizes, calls, key=calls_at))


def _calls(corpus: Corpus, size: int) -> int:
    """A text that serves several comparisons is asked once."""
    texts: set[tuple[Row, str]] = set()
    for part in corpus.parts:
        texts.update(_asked(corpus, part, size))
    return len(texts)


def _sample(rows: list[Row], comparison: WordingPair, size: int) -> list[Row]:
    """The comparison's pairs among the first rows, made up from the last ones.

    A larger sample then adds whole rows, and no wording to a row that has been asked.
    That would set old answers against new ones, and have everything asked afresh.
    """
    first = [row for row in rows[:size] if row in comparison.rows]
    last = (row for row in reversed(rows[size:]) if row in comparison.rows)
    return first + list(islice(last, size - len(first)))


def _asked(corpus: Corpus, part: Part, size: int) -> Iterator[tuple[Row, str]]:
    """Each row of the sample, with each wording in which it is asked."""
    for comparison in part.comparisons:
        for row in _sample(corpus.rows, comparison, size):
            yield row, comparison.standard
            yield row, comparison.wording


def sampled(corpus: Corpus, size: int) -> list[WordedDataset]:
    """The corpus's datasets, with at most `size` pairs in each comparison.

    A row is one item in all of them. So its wordings are asked side by side, and a
    standard's answer serves every dataset.
    """
    values: dict[Row, dict[str, str]] = defaultdict(dict)
    rows_by_part = []
    for part in corpus.parts:
        asked = list(_asked(corpus, part, size))
        for row, wording in asked:
            values[row][_placeholder(part, wording)] = row.texts[wording]
        rows_by_part.append({row for row, _ in asked})

    items = {}
    for row in corpus.rows:
        if row in values:
            items[row] = Item(
                {**row.shared, **values[row]}, row.references, row.stratum
            )
    return [
        _dataset(part, {item: row for row, item in items.items() if row in rows})
        for part, rows in zip(corpus.parts, rows_by_part)
    ]


def _placeholder(part: Part, wording: str) -> str:
    """German is a wording in one suite and a standard in another, on other rows."""
    return f"{part.suite}_{wording}".replace("-", "_").upper()


def _dataset(part: Part, rows: dict[Item, Row]) -> WordedDataset:
    standards = {}
    for comparison in part.comparisons:
        standards[comparison.standard] = ""
        standards[comparison.wording] = comparison.standard
    wordings = tuple(_wording(part, *names) for names in standards.items())

    shared = dict.fromkeys(name for row in rows.values() for name in row.shared)
    task = replace(
        part.task,
        ask=wordings[0].template,
        required=(*shared, *(wording.words for wording in wordings)),
    )
    dataset = Dataset(
        name=task.name,
        items=tuple(rows),
        language=ENGLISH,  # of the answers, whatever that of the question
        account=InputAccount(tuple(part.omissions)),
    )
    return WordedDataset(
        task=task,
        dataset=dataset,
        wordings=wordings,
        suite=part.suite,
        units={item: row.unit for item, row in rows.items()},
        available=_available(part),
    )


def _wording(part: Part, name: str, standard: str) -> Wording:
    placeholder = _placeholder(part, name)
    return Wording(
        name=name,
        template=part.task.ask.replace(WORDS, f"[{placeholder}]"),
        origin=Origin.PEOPLE,
        standard=standard,
        words=placeholder,
        title=part.titles[name],
        language=part.languages.get(name, ""),
    )


def _available(part: Part) -> dict[str, int]:
    rows: dict[str, set[Row]] = defaultdict(set)
    for comparison in part.comparisons:
        rows[comparison.standard] |= comparison.rows
        rows[comparison.wording] |= comparison.rows
    return {wording: len(paired) for wording, paired in rows.items()}
