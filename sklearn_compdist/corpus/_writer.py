"""Write the arrays of a data folder, and take up an interrupted write."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128

# How the text was laid out, which no model reads. A corpus of format 1 has none of these.
LAYOUT_DTYPES = {
    "gaps": "u1",
    "header_positions": "<i8",
    "header_text": "u1",
    "header_offsets": "<i8",
    "contraction_positions": "<i8",
    "contraction_text": "u1",
    "contraction_offsets": "<i8",
}
DTYPES = {
    "tokens": "<i4",
    "heads": "<i2",
    "relations": "<u2",
    "places": "<u2",
    "sentence_starts": "<i8",
    "type_text": "u1",
    "type_offsets": "<i8",
    "type_words": "<i4",
    "word_text": "u1",
    "word_offsets": "<i8",
    "word_counts": "<i8",
    "word_tags": "<i4",
    "spelling_text": "u1",
    "spelling_offsets": "<i8",
    "spelling_words": "<i4",
    "index_blocks": "<i8",
    "index_keys": "<i8",
    "index_runs": "<i8",
    "index_positions": "<u4",
    **LAYOUT_DTYPES,
}
JOURNAL = "journal.jsonl"
PIECE_BYTES = 2**24


def array_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.bin"


def read_array(folder: Path, name: str, start: int = 0, count: int = -1) -> np.ndarray:
    """Read part of an array. Unlike a memory map, it gives its memory back."""
    dtype = np.dtype(DTYPES[name])
    return np.fromfile(array_file(folder, name), dtype, count, offset=start * dtype.itemsize)


class Writer:
    """Append to the arrays of a data folder, with plain writes so that a full disk raises.

    The journal has a line for each checkpoint, with the arrays' sizes and checksums so far. To
    use a folder again, call `replay` for as long as it succeeds, and then `truncate`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sizes = dict.fromkeys(DTYPES, 0)
        self.checksums = {name: xxh3_128() for name in DTYPES}
        self.state: Any = None  # that of the last checkpoint replayed
        self._journal = folder / JOURNAL
        self._journal_size = 0

    def append(self, **arrays: np.ndarray) -> None:
        for name, values in arrays.items():
            data = np.ascontiguousarray(values, DTYPES[name]).data
            with array_file(self.folder, name).open("ab") as file:
                file.write(data)
            self.sizes[name] += data.nbytes
            self.checksums[name].update(data)

    def length(self, name: str) -> int:
        return self.sizes[name] // np.dtype(DTYPES[name]).itemsize

    def pieces(self, name: str) -> Iterator[np.ndarray]:
        """Read back an array in bounded memory."""
        step = PIECE_BYTES // np.dtype(DTYPES[name]).itemsize
        for start in range(0, self.length(name), step):
            yield read_array(self.folder, name, start, step)

    def checkpoint(self, key: str, state: Any) -> None:
        """Record that the work named by `key` is in the arrays."""
        files = {n: (size, self.checksums[n].hexdigest()) for n, size in self.sizes.items() if size}
        with self._journal.open("a", encoding="ascii") as journal:
            journal.write(json.dumps({"key": key, "state": state, "files": files}) + "\n")

    def replay(self, key: str | None) -> bool:
        """Move on to an earlier run's next checkpoint, if it has this key and its data is sound."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            with self._journal.open("rb") as journal:
                journal.seek(self._journal_size)
                line = journal.readline()
            record = json.loads(line)
            if record["key"] != key or not line.endswith(b"\n"):
                return False
            sizes, checksums = {}, {}
            for name, (size, digest) in record["files"].items():
                sizes[name], checksums[name] = size, self.checksums[name].copy()
                with array_file(self.folder, name).open("rb") as file:
                    file.seek(self.sizes[name])
                    checksums[name].update(file.read(size - self.sizes[name]))
                if checksums[name].hexdigest() != digest:
                    return False
            self.state = record["state"]
            self.sizes |= sizes
            self.checksums |= checksums
            self._journal_size += len(line)
            return True
        return False

    def truncate(self) -> None:
        """Drop all that an earlier run wrote after the last checkpoint replayed."""
        files = {array_file(self.folder, name): size for name, size in self.sizes.items()}
        for path, size in {self._journal: self._journal_size, **files}.items():
            with path.open("ab") as file:
                file.truncate(size)
