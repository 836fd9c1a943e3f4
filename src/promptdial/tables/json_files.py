"""JSON and JSON Lines. Numbers are kept as they were written."""

import json
import re
from pathlib import Path
from typing import Any

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, shorten
from promptdial.tables.decoding import read_text
from promptdial.tables.layout import unique_names
from promptdial.tables.table import Table, tidy

_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        for key, value in pairs:
            if merged[key] != value:
                raise ValueError(f"the key '{shorten(key)}' is given twice")
    return merged


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        containers = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        if not (level := [child for children in containers for child in children if isinstance(child, dict | list)]):
            return False
    return True


def json_values(text: str, source: str) -> list[tuple[int, Any]]:
    """Each top-level value with the line where it starts: one for JSON, many for JSON Lines."""
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats, strict=False
    )
    has_surrogates = _SURROGATE_ESCAPE.search(text)
    values, place, counted_to, line = [], 0, 0, 1
    while (gap := _BETWEEN_VALUES.match(text, place)) and (start := gap.end()) < len(text):
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, place = decoder.raw_decode(text, start)
            if _too_deep(value):
                raise RecursionError
        except RecursionError:
            raise PromptDialError(f"{source}, line {line} nests over {limits.NESTING} levels. Flatten it.") from None
        except ValueError as error:
            line, problem = getattr(error, "lineno", line), getattr(error, "msg", error)
            raise PromptDialError(f"{source}, line {line} is not valid JSON: {problem}. Correct that line.") from None
        if has_surrogates:  # half an emoji, cut by some other program, cannot be stored or sent
            value = json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
        values.append((line, value))
    return values


def json_records(path: Path) -> list[tuple[str, Any]]:
    """Each record with where it stands, whether they are saved a line each or as one array."""
    values = json_values(read_text(path), str(path))
    if len(values) == 1 and isinstance(values[0][1], list):
        return [(f"{path}, record {number}", record) for number, record in enumerate(values[0][1], 1)]
    return [(f"{path}, line {line}", record) for line, record in values]


def read_json(path: Path) -> Any:
    values = json_values(read_text(path), str(path))
    if len(values) != 1:
        raise PromptDialError(f"{path} should hold one JSON value, but holds {len(values)}. Check that it is whole.")
    return values[0][1]


def as_cell(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _records(value: Any) -> list[Any]:
    """The rows of a lone JSON value, in the shapes that pandas and web APIs write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    parts = list(value.values())
    wrapped = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [list(value), *map(list, zip(*parts))]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(key.isdigit() for key in parts[0]):
            return [{column: cells.get(row) for column, cells in value.items()} for row in parts[0]]
        return [{"id": key} | part for key, part in value.items()]
    return [value]


def _flat(record: dict[str, Any]) -> dict[str, str]:
    """The fields of a nested object become columns, where their names are free."""
    flat = {tidy(key): as_cell(value) for key, value in record.items() if not isinstance(value, dict)}
    for outer, nested in record.items():
        for key, value in nested.items() if isinstance(nested, dict) else ():
            flat[tidy(f"{outer}.{key}" if key in flat else key)] = as_cell(value)
    return flat


def json_table(text: str, source: str) -> Table:
    numbered = json_values(text, source)
    if len(numbered) == 1:
        numbered = list(enumerate(_records(numbered[0][1]), 1))
    if numbered and all(isinstance(record, list) for _, record in numbered):
        header = [as_cell(name) for name in numbered[0][1]]
        numbered = [(number, dict(zip(header, record))) for number, record in numbered[1:]]
    for number, record in numbered:
        if not isinstance(record, dict):
            raise PromptDialError(f'{source}, row {number} is not a JSON object. Write each row as {{"column": ...}}.')
    records = [(number, _flat(record)) for number, record in numbered if record]
    spelling: dict[str, str] = {}
    for _, record in records:
        for key in record:
            spelling.setdefault(key.casefold(), key)
    if len(spelling) > limits.COLUMNS:
        raise PromptDialError(f"{source} has over {limits.COLUMNS:,} columns. Remove those that are not needed.")
    if not records:
        raise PromptDialError(f"{source} is empty. It needs at least one row.")
    folded = ({key.casefold(): cell for key, cell in record.items()} for _, record in records)
    rows = [[record.get(key, "") for key in spelling] for record in folded]
    return Table(source, unique_names(list(spelling.values())), rows, [number for number, _ in records])
