"""The file of a lexicon or a bundle: a JSON document, then arrays that are mapped in place.

16 bytes   "compdist lexicon"
16 bytes   the XXH3-128 hash of all that follows
 8 bytes   the length of the document, little-endian
           the document, with the dtype, shape and offset of each array under "arrays"
           the arrays, little-endian, each at a multiple of 64 bytes
"""

import json
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import file_digest
from math import prod
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from xxhash import xxh3_128

from sklearn_compdist._cache import Arrays
from sklearn_compdist._output import FileKind, atomic_write, first_bytes
from sklearn_compdist.exceptions import FormatError

T = TypeVar("T")

FORMAT = 1
ENGLISH = Path(__file__).with_name("english.lexicon")
MAGIC = b"compdist lexicon"
LEXICON = FileKind("a lexicon", lambda path: first_bytes(path, len(MAGIC)) == MAGIC)
_HASHED, _DOCUMENT, _ALIGNMENT = 32, 40, 64
_OPEN: "WeakValueDictionary[str, ArrayFile]" = WeakValueDictionary()


def write_arrays(
    path: Path, document: dict[str, Any], arrays: Arrays, kind: FileKind, overwrite: bool
) -> None:
    layout, offset = {}, 0
    pieces: list[Any] = []
    for name, array in arrays.items():
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        layout[name] = array.dtype.str, array.shape, offset
        pieces += [array.reshape(-1).view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)]
        offset += array.nbytes + len(pieces[-1])
    text = json.dumps({"format": FORMAT, **document, "arrays": layout}).encode()
    text += b" " * (-(_DOCUMENT + len(text)) % _ALIGNMENT)
    pieces = [len(text).to_bytes(8, "little"), text, *pieces]
    checksum = xxh3_128()
    for piece in pieces:
        checksum.update(piece)
    with atomic_write(path, kind, overwrite=overwrite) as file:
        file.writelines([MAGIC, checksum.digest(), *pieces])


class ArrayFile:
    """An open file. It pickles as a memory map, which joblib dumps whole but sends by name.

    The built-in English file pickles as its name alone.
    """

    def __init__(self, data: np.ndarray) -> None:
        self.data, self.fingerprint = data, _stated_hash(data)
        start = _DOCUMENT + int.from_bytes(data[_HASHED:_DOCUMENT].tobytes(), "little")
        self.document: dict[str, Any] = json.loads(data[_DOCUMENT:start].tobytes())
        if self.document["format"] != FORMAT:
            raise FormatError(
                f"the file has format {self.document['format']!r}, and this version of "
                f"sklearn-compdist reads format {FORMAT}; upgrade sklearn-compdist"
            )
        self.arrays: Arrays = {}
        for name, (dtype, shape, offset) in self.document["arrays"].items():
            if np.dtype(dtype).kind not in "biuf":
                raise ValueError(f"{name} does not hold numbers")
            array = np.frombuffer(data, dtype, prod(shape), start + offset).reshape(shape)
            array.flags.writeable = False
            self.arrays[name] = array
        self.is_built_in = False
        self.unpacked: dict[Any, Any] = {}  # What was made of the arrays, for all their users.

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Make something of the arrays, unless that has been done."""
        if key not in self.unpacked:
            self.unpacked.setdefault(key, compute())
        return self.unpacked[key]

    @classmethod
    def open(cls, path: Path) -> "ArrayFile":
        if not LEXICON.recognizes(path):
            raise FormatError("this is not a lexicon; Lexicon.save writes one", path)
        with report_damage(path), path.open("rb") as file:
            data = np.memmap(file, np.uint8, "r")
            file.seek(_HASHED)  # Hashing through the map would keep the whole file in memory.
            if file_digest(file, xxh3_128).hexdigest() != _stated_hash(data):
                raise ValueError("its checksum is wrong")
            return _shared(data)

    def __reduce__(self) -> tuple[Any, ...]:
        return (english_file, ()) if self.is_built_in else (_shared, (self.data,))


@cache
def english_file() -> ArrayFile:
    """The built-in lexicon's file, which stays open."""
    file = ArrayFile.open(ENGLISH)
    file.is_built_in = True
    return file


def _stated_hash(data: np.ndarray) -> str:
    return data[len(MAGIC) : _HASHED].tobytes().hex()


def _shared(data: np.ndarray) -> ArrayFile:
    """One object for each content, so that a worker unpacks its vectors once for all tasks."""
    return _OPEN.get(_stated_hash(data)) or _OPEN.setdefault(_stated_hash(data), ArrayFile(data))


@contextmanager
def report_damage(path: Path, *symptoms: type[Exception]) -> Iterator[None]:
    """Name the file in any error that content which makes no sense would cause."""
    caught: Any = (AttributeError, LookupError, TypeError, ValueError, *symptoms)
    try:
        yield
    except FormatError as error:
        raise FormatError(error.cause, path) from None
    except caught as error:
        cause = f"{type(error).__name__}: {error!s:.200}"
        raise FormatError(
            f"the file is damaged or truncated ({cause}); copy it again, or save it again", path
        ) from error


def check_rows(rows: np.ndarray, n_rows: int, lowest: int = 0) -> np.ndarray:
    """Compiled code takes rows on trust, so those from a file are checked."""
    if rows.dtype.kind not in "iu" or (
        rows.size and not lowest <= rows.min() <= rows.max() < n_rows
    ):
        raise ValueError("a row is out of range")
    return rows
