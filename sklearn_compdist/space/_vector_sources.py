"""Where pretrained vectors come from: small handles that name them by their content."""

import hashlib
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils import check_array
from xxhash import xxh3_128

from sklearn_compdist._cache import Arrays, cached, checksum
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.space._vector_files import label_files, read_vectors
from sklearn_compdist.space._vector_text import Batch, check_size
from sklearn_compdist.text import StringTable


class VectorSource(ABC):
    """Words and vectors that are read once into the cache, and mapped from there.

    `key` names the content.
    """

    key: str
    _arrays: Arrays | None = None

    @abstractmethod
    def _read(self) -> Batch:
        """Read the origin, or fail if it is no longer what `key` names."""

    def arrays(self) -> Arrays:
        if self._arrays is None:
            self._arrays = cached(("pretrained", self.key), self._compute, mapped=True)
        return self._arrays

    def words(self) -> StringTable:
        return StringTable(self.arrays()["text"], self.arrays()["offsets"])

    def _compute(self) -> Arrays:
        words, vectors = self._read()
        table = StringTable.from_strings(words)
        return {"vectors": vectors, "text": table.text, "offsets": table.offsets}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_arrays": None}


class FileSource(VectorSource):
    """A file. It is hashed once for each state that the file system reports, by any process."""

    def __init__(self, path: Path, format: str, max_words: int | None, encoding: str) -> None:
        if not path.exists():
            raise FileNotFoundError(f"No such file of vectors: {path}")
        if not path.is_file():
            raise ValueError(f"{path} is not a regular file. Name one file of vectors.")
        self.path, self.options = path, (format, max_words, encoding)
        self.digest = self._digest()
        is_sparse = bool(label_files(path, format))
        self.key = fingerprint(self.digest, self.options, is_sparse)

    def _files(self) -> list[Path]:
        return [self.path, *label_files(self.path, self.options[0])]

    def _stamp(self) -> tuple:
        """What the file system reports, which changes when a file is written to."""
        states = (file.stat() if file.exists() else None for file in self._files())
        return tuple(s and (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states)

    def _digest(self) -> str:
        stamp = self._stamp()

        def compute() -> Arrays:
            _wait_for_next_tick(max(max(state[2:]) for state in stamp if state))
            digests = [_hash_file(file) if file.exists() else "" for file in self._files()]
            self._check_unchanged(stamp)
            return {"digests": np.array(digests)}

        return " ".join(cached(("file digest", str(self.path), stamp), compute)["digests"])

    def _read(self) -> Batch:
        stamp = self._stamp()
        if not self.path.exists() or self._digest() != self.digest:
            raise FormatError(
                "the file has moved or changed since this space was fitted, and the cache no "
                "longer holds its vectors; restore it, or fit again",
                self.path,
            )
        result = read_vectors(self.path, *self.options)
        self._check_unchanged(stamp)
        return result

    def _check_unchanged(self, stamp: tuple) -> None:
        if self._stamp() != stamp:
            raise FormatError("the file changed while it was being read", self.path)


def _wait_for_next_tick(changed_ns: int) -> None:
    """File times move in ticks, so a second write within the same tick would go unseen."""
    tick = 2.0 if changed_ns % 10**9 == 0 else 0.02
    if 0 <= (age := time.time() - changed_ns / 1e9) < tick:
        time.sleep(tick - age)


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


class ArraySource(VectorSource):
    """An array with its words, or gensim's KeyedVectors."""

    def __init__(self, vectors: Any, words: Sequence[str] | None, max_words: int | None) -> None:
        self.vectors, self.given_words, self.max_words = vectors, words, max_words
        self.key = _digest(*self._checked())

    def _checked(self) -> Batch:
        words: Any
        words, vectors = self.given_words, self.vectors
        if is_keyed_vectors(vectors):
            words, vectors = vectors.index_to_key, vectors.vectors
        if isinstance(words, str | Mapping) or not hasattr(words, "__getitem__"):
            raise TypeError(
                f"An array needs words, a list with the word of each row; got {words!r:.60}."
            )
        if len(shape := np.shape(vectors)) != 2 or shape[0] != len(words):
            raise ValueError(
                f"vectors must have a row for each of the {len(words)} words, got shape {shape}."
            )
        words = list(words[: self.max_words])
        check_size(len(words), shape[1])
        for word in words:
            if not isinstance(word, str) or not word or "\n" in word or "\t" in word:
                raise ValueError(
                    f"Each of words must be a string with no tab or newline, got {word!r}. With "
                    "pandas, keep_default_na=False keeps the words null, NA and nan."
                )
        if len(set(words)) < len(words):
            raise ValueError(f"words holds {Counter(words).most_common(1)[0][0]!r} more than once.")
        return words, _as_float32(vectors[: self.max_words])

    def _read(self) -> Batch:
        words, vectors = self._checked()
        if _digest(words, vectors) != self.key:
            raise ValueError(
                "The vectors were changed in place after this space was fitted. Fit it again."
            )
        return words, vectors.view()  # The cache makes what it is given read-only.


def is_keyed_vectors(value: Any) -> bool:
    return hasattr(value, "index_to_key") and hasattr(value, "vectors")


def _as_float32(vectors: Any) -> np.ndarray:
    dense = vectors.toarray() if hasattr(vectors, "toarray") else vectors
    return check_array(dense, dtype=np.float32, order="C", input_name="vectors")


def _digest(words: Sequence[str], vectors: np.ndarray) -> str:
    text = np.frombuffer("\n".join(words).encode(), np.uint8)
    return checksum({"words": text, "vectors": vectors})
