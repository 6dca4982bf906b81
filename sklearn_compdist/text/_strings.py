"""Many strings as two flat arrays, and a hash table that numbers them."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy import uint64

from sklearn_compdist._bytes import load_word
from sklearn_compdist._kernels import kernel

_TAB, _NEWLINE = b"\t\n"


class StringTable(Sequence[str]):
    """Strings without line breaks, decoded on demand.

    `text` holds their UTF-8 bytes, each followed by a newline, and string ``i`` starts at
    ``offsets[i]``.
    """

    def __init__(self, text: np.ndarray, offsets: np.ndarray) -> None:
        self.text = text
        self.offsets = offsets
        # Single items come several times faster from a memoryview than from an array.
        self._text = text.data
        self._offsets = offsets.data

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> Self:
        return cls.from_lines("\n".join([*strings, ""]))

    @classmethod
    def from_lines(cls, lines: str) -> Self:
        text = np.frombuffer(bytearray(lines, "utf-8"), np.uint8)
        return cls(text, np.concatenate([[0], np.flatnonzero(text == _NEWLINE) + 1]))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self._offsets) - 1)[index]
        if isinstance(index, range):
            return [self[i] for i in index]
        return str(self._text[self._offsets[index] : self._offsets[index + 1] - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return iter(str(self._text, "utf-8").split("\n")[:-1])

    def __repr__(self) -> str:
        return f"<{len(self):,} strings, starting {self[:5]}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.text, self.offsets)


class Interner:
    """Number distinct byte strings in order of first appearance, without holding the GIL."""

    _n_strings: int

    def __init__(self, n_strings: int = 256, n_bytes: int = 4096) -> None:
        """Start with room for this much; the table grows as needed."""
        self._allocate(n_strings, n_bytes)

    def __len__(self) -> int:
        return self._n_strings

    def add(self, data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Return the id of each ``data[start:stop]``."""
        ids = np.empty(len(starts), np.int32)
        done = 0
        while True:
            state = self._slots, self._text, self._offsets, self._n_strings
            done, self._n_strings = _intern(data, starts, stops, ids, done, *state)
            if done == len(ids):
                return ids
            known = self.table()
            n_bytes = 4 * len(known.text) + int(stops[done] - starts[done]) + 1
            self._allocate(4 * len(known) + 1, n_bytes)
            self.add_table(known)

    def add_table(self, table: StringTable) -> np.ndarray:
        """Return the id of each string of a table."""
        return self.add(table.text, table.offsets[:-1], table.offsets[1:] - 1)

    def table(self) -> StringTable:
        """Return the distinct strings, by id."""
        offsets = self._offsets[: self._n_strings + 1]
        return StringTable(self._text[: offsets[-1]], offsets)

    def _allocate(self, n_strings: int, n_bytes: int) -> None:
        self._slots = np.full(2 << (n_strings - 1).bit_length(), -1, np.int32)
        self._text = np.empty(n_bytes, np.uint8)
        self._offsets = np.zeros(n_strings + 1, np.int64)
        self._n_strings = 0


def number_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the rows of a matrix in order of first appearance; return ids and distinct rows."""
    width = rows.shape[1] * rows.itemsize
    starts = np.arange(len(rows)) * width
    distinct = Interner()
    ids = distinct.add(rows.ravel().view(np.uint8), starts, starts + width)
    return ids, distinct.table().text.reshape(-1, width + 1)[:, :width].copy().view(rows.dtype)


def join_tables(tables: Sequence[StringTable], rows: np.ndarray) -> StringTable:
    """For each row of ids, one into each table, join the strings with tabs."""
    columns = list(zip(tables, rows.T.astype(np.int64, order="C"), strict=True))
    offsets = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(sum(np.diff(table.offsets).take(ids) for table, ids in columns), out=offsets[1:])
    text, cursors = np.empty(offsets[-1], np.uint8), offsets[:-1].copy()
    for table, ids in columns:
        _copy_fields(table.text, table.offsets, ids, text, cursors)
    text[offsets[1:] - 1] = _NEWLINE
    return StringTable(text, offsets)


@kernel
def _copy_fields(
    text: np.ndarray, offsets: np.ndarray, ids: np.ndarray, out: np.ndarray, cursors: np.ndarray
) -> None:
    for row in range(len(ids)):
        for i in range(offsets[ids[row]], offsets[ids[row] + 1]):
            out[cursors[row]] = text[i]
            cursors[row] += 1
        out[cursors[row] - 1] = _TAB


@kernel(forceinline=True, makes_arrays=False)
def _piece(data: np.ndarray, start: int, size: int) -> np.uint64:
    """Return up to 8 of the `size` bytes at `start` as one number."""
    if start + 8 <= len(data):
        return load_word(data, start) << uint64(64 - 8 * size if size < 8 else 0)
    piece = uint64(0)
    for i in range(size if size < 8 else 8):
        piece = (piece >> uint64(8)) | (uint64(data[start + i]) << uint64(56))
    return piece


@kernel(forceinline=True, makes_arrays=False)
def hash_bytes(data: np.ndarray, start: int, size: int) -> np.uint64:
    """A multiplicative hash, whose high bits are the best."""
    code = uint64(size)
    for i in range(0, size, 8):
        code ^= _piece(data, start + i, size - i)
        code = (code ^ (code >> uint64(32))) * uint64(0x9E3779B97F4A7C15)
    return code


@kernel(
    plain_seconds=lambda data, starts, stops, *_: 3e-6 * (stops - starts + 8).sum(),
    makes_arrays=False,
)
def _intern(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    ids: np.ndarray,
    first: int,
    slots: np.ndarray,
    text: np.ndarray,
    offsets: np.ndarray,
    n_strings: int,
) -> tuple[int, int]:
    """Fill `ids` from `first` on until the table is full; return how far, and the table's size.

    Collisions are settled by linear probing.
    """
    mask = uint64(len(slots) - 1)
    for k in range(first, len(starts)):
        start, size = starts[k], stops[k] - starts[k]
        slot = (hash_bytes(data, start, size) >> uint64(32)) & mask
        while slots[slot] >= 0:
            known = offsets[slots[slot]]
            if offsets[slots[slot] + 1] - known == size + 1:
                difference = uint64(0)
                for i in range(0, size, 8):
                    rest = size - i
                    difference |= _piece(text, known + i, rest) ^ _piece(data, start + i, rest)
                if not difference:
                    break
            slot = (slot + uint64(1)) & mask
        if slots[slot] < 0:
            end = offsets[n_strings]
            if n_strings + 1 == len(offsets) or end + size >= len(text):
                return k, n_strings
            for i in range(size):
                text[end + i] = data[start + i]
            text[end + size] = _NEWLINE
            slots[slot] = n_strings
            n_strings += 1
            offsets[n_strings] = end + size + 1
        ids[k] = slots[slot]
    return len(starts), n_strings
