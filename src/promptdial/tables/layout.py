"""Finding the header and the data among titles, blank rows, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Collection

from promptdial.core import limits
from promptdial.core.errors import PromptDialError
from promptdial.tables.table import Table, fold, parse_number, tidy

Row = tuple[int, list[str]]  # its number in the file, and its cells

_HEADER_WITHIN = 30
_SUMMARY = re.compile(r"(grand |sub)?totals?( \(.*\))?:?|sum:?|average:?|mean:?", re.IGNORECASE)


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def expected_in(cells: list[str], expected: Collection[str]) -> int:
    return len({fold(cell) for cell in cells if len(cell) < 200} & set(expected))


def header_index(rows: list[Row], expected: Collection[str]) -> int:
    """The first row that is about as wide as the data, unless a later one has more of the expected names."""
    top = [cells for _, cells in rows[:_HEADER_WITHIN]]
    widths = sorted(_filled(cells) for cells in top)
    usual = widths[len(widths) * 3 // 4]
    wide_enough = next(i for i, cells in enumerate(top) if _filled(cells) >= max(min(2, usual), 0.6 * usual))
    named = [expected_in(cells, expected) if _filled(cells) >= min(2, usual) else 0 for cells in top]
    best = named.index(max(named))
    return best if named[best] > 1 or (named[best] and _filled(top[best]) >= _filled(top[wide_enough])) else wide_enough


def _is_summary(cells: list[str]) -> bool:
    first, *others = [cell.strip() for cell in cells if cell.strip()]
    return bool(_SUMMARY.fullmatch(first)) and all(
        parse_number(re.sub(r"[ ,]", "", cell)) is not None or cell.startswith("=") for cell in others
    )


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and _filled(cells) == 1


def _without_footer(rows: list[Row], width: int, gaps: set[int]) -> list[Row]:
    """Drops lone notes that a blank row sets apart at the end."""
    end = len(rows)
    while width > 1 and end > 1 and _filled(rows[end - 1][1]) == 1:
        end -= 1
    return next((rows[:i] for i in range(end, len(rows)) if rows[i][0] in gaps and " " in "".join(rows[i][1])), rows)


def unique_names(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    first: dict[str, str] = {}
    unique = []
    for place, name in enumerate(names, 1):
        name = name or f"column {place}"
        key = name.casefold()
        seen[key] += 1
        first.setdefault(key, name)
        unique.append(name if seen[key] == 1 else f"{first[key]} ({seen[key]})")
    return unique


def lay_out(source: str, all_rows: list[Row], expected: Collection[str]) -> Table:
    rows, after_gap, blank = [], set(), False
    for number, cells in all_rows:
        if filled := any(map(str.strip, cells)):
            rows.append((number, cells))
            if blank:
                after_gap.add(number)
        blank = not filled
    if not rows:
        raise PromptDialError(f"{source} is empty. It needs a header row and some data.")
    start = header_index(rows, expected)
    header = rows[start][1]
    if _filled(header) > limits.COLUMNS:
        raise PromptDialError(f"{source} has over {limits.COLUMNS:,} columns. Remove those that are not needed.")
    width = max(place for place, cell in enumerate(header, 1) if cell.strip())
    body = rows[start + 1 :]
    if len(body) > 1 and any(cell.startswith('{"ImportId"') for cell in body[1][1]):
        header, body = _qualtrics_header(header, body[0][1]), body[2:]
    body = [
        (number, cells)
        for number, cells in _without_footer(body, width, after_gap)
        if cells != header and not (width > 1 and (_is_summary(cells) or _is_remark(cells)))
    ]
    for number, cells in body:
        if len(cells) > len(header) and _filled(cells[len(header) :]):
            raise PromptDialError(
                f"{source}, row {number} has {len(cells)} cells but the header has {len(header)}. "
                "Put double quotes around a cell that holds the separator."
            )
        cells[len(header) :] = []
        cells += [""] * (len(header) - len(cells))
    used = [i for i, name in enumerate(header) if name.strip() or any(cells[i].strip() for _, cells in body)]
    data = [cells if len(used) == len(header) else [cells[i] for i in used] for _, cells in body]
    return Table(source, unique_names([tidy(header[i]) for i in used]), data, [number for number, _ in body])


def _qualtrics_header(codes: list[str], questions: list[str]) -> list[str]:
    """Qualtrics writes codes, then questions, then import ids. A code such as Q7 says nothing without its question."""
    return [
        f"{code}: {question}" if re.fullmatch(r"Q(ID)?[\d._]+\w*", code) else code
        for code, question in zip(codes, [*questions, *[""] * len(codes)])
    ]
