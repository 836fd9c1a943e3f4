"""Rows of text that take less memory than their file does."""

import marshal
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import overload

_ROWS_A_BLOCK = 256
_FASTEST = 1  # of zlib's levels

Row = list[str]


def _unpacked(block: bytes) -> list[Row]:
    rows: list[Row] = marshal.loads(zlib.decompress(block))
    return rows


class PackedRows(Sequence[Row]):
    """Rows in compressed blocks. As lists, short cells would take twenty times more.

    Each row that it gives is a copy. They are quickest to read in order.
    """

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self._blocks: list[bytes] = []
        self._length = 0
        self._open_block: tuple[int, list[Row]] = (-1, [])

        remaining = iter(rows)
        while block := list(islice(remaining, _ROWS_A_BLOCK)):
            self._blocks.append(zlib.compress(marshal.dumps(block), _FASTEST))
            self._length += len(block)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(_unpacked, self._blocks))

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        positions = range(self._length)[index]
        if isinstance(positions, range):
            return [self._row_at(position) for position in positions]
        return self._row_at(positions)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(map(list.__eq__, self, other))

    def __repr__(self) -> str:
        return f"PackedRows({list(self)!r})"

    def _row_at(self, position: int) -> Row:
        wanted, place = divmod(position, _ROWS_A_BLOCK)
        number, rows = self._open_block
        if number != wanted:
            rows = _unpacked(self._blocks[wanted])
            self._open_block = (wanted, rows)
        return list(rows[place])
