"""The words and the vectors in a lexicon's file."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from sklearn_compdist._arrays import ranges, unit_rows
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.lexicon._anchors import anchored_vectors
from sklearn_compdist.lexicon._file import ArrayFile, check_rows
from sklearn_compdist.lexicon._packing import entries_of_word, unpack_matrix
from sklearn_compdist.space import KeyIndex, Space
from sklearn_compdist.text import StringTable


def not_stored(what: str) -> CorpusError:
    return CorpusError(
        f"This lexicon does not hold {what}. Use the corpus that it was made from, or save it "
        "again from there. A bundle holds only what its own steps need."
    )


class StoredWords(WordIndex):
    """The words of a corpus without its sentences. A word's stored contexts are its occurrences."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self._attach_words(file.arrays, file.document["annotation"], file.fingerprint)
        check_rows(file.arrays["spelling_words"], len(self.words))

    @staticmethod
    def of(file: ArrayFile) -> "StoredWords":
        return file.once("words", lambda: StoredWords(file))

    def occurrences(self, word: str) -> np.ndarray:
        own = entries_of_word("contexts", self.file.arrays, self.word_ids[word])
        return np.arange(own.start, own.stop)

    def count_contexts(
        self,
        positions: ArrayLike,
        columns: ArrayLike,
        n_columns: int,
        *,
        kind: str = "sentence",
        window: int = 5,
    ) -> sparse.csr_array:
        stored = self.file.document["contexts"]
        if stored is None or kind != stored[0] or (kind == "window" and window != stored[1]):
            raise not_stored(f"contexts of the kind {kind!r} and window {window}")
        positions = np.asarray(positions, np.intp)
        starts, stops = self._context_starts[positions], self._context_starts[positions + 1]
        word_ids = self.file.arrays["contexts.members"][ranges(starts, stops)]
        owners = np.repeat(np.arange(len(positions)), stops - starts)
        return context_matrix(owners, np.asarray(columns)[word_ids], (len(positions), n_columns))

    @cached_property
    def _context_starts(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.file.arrays["contexts.sizes"], dtype=np.int64))

    def _count_form(self, word_id: int, form: str) -> int:
        entries = self._vocabulary.entries(form)
        own = self._vocabulary.candidates(form).index(word_id)
        return int(self.file.arrays["spelling_counts"][entries[own]])

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredWords.of, (self.file,)

    def __repr__(self) -> str:
        return f"<{len(self.words):,} stored words>"


def context_matrix(
    owners: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """A row for each owner, with a 1 for each of its columns but -1. `owners` is sorted."""
    owners, columns = owners[columns >= 0], columns[columns >= 0]
    starts = np.searchsorted(owners, np.arange(shape[0] + 1))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape)


class StoredSpace(Space):
    """One of the spaces in a lexicon's file. It is fitted already, and cloning shares it."""

    def __init__(self, file: ArrayFile, name: str) -> None:
        self.file = file
        self.name = name

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    @property
    def fingerprint_(self) -> str:  # type: ignore[override]
        return f"{self.file.fingerprint} {self.name}"

    @property
    def vectors_(self) -> np.ndarray:  # type: ignore[override]
        def unpack() -> np.ndarray:
            if "anchor_scale" not in self._record:
                return unpack_matrix(f"{self.name}.vectors", self.file.arrays)
            dense = StoredSpace(self.file, "best").vectors_
            anchors = unit_rows(dense[self._array("anchors")]) * self._record["anchor_scale"]
            vectors = anchored_vectors(dense, anchors)
            vectors.flags.writeable = False
            return vectors

        return self.file.once((self.name, "vectors"), unpack)

    @property
    def weights_(self) -> np.ndarray | None:
        return self.file.arrays.get(f"{self.name}.weights")

    @property
    def unknown_weight_(self) -> float | None:
        return self._record.get("unknown_weight")

    @property
    def spreads_(self) -> np.ndarray | None:
        return self.file.arrays.get(f"{self.name}.spreads")

    @property
    def words_(self) -> Sequence[str]:  # type: ignore[override]
        def read() -> list[str]:
            if not self.has_keys:
                return list(self._index.words)[: len(self._array("is_own"))]
            return list(StringTable(self._array("text"), self._array("offsets")))

        return self.file.once((self.name, "words"), read)

    @property
    def mean_vector(self) -> np.ndarray:
        return self._array("mean")

    @property
    def word_length(self) -> float:
        return self._record["word_length"]

    @property
    def has_keys(self) -> bool:
        """Whether its words are those of pretrained vectors, and not the index's."""
        return self._record["has_keys"]

    @property
    def _record(self) -> dict[str, Any]:
        return self.file.document["spaces"][self.name]

    @property
    def _index(self) -> StoredWords:
        return StoredWords.of(self.file)

    def _array(self, part: str) -> np.ndarray:
        return self.file.arrays[f"{self.name}.{part}"]

    def _find(self, text: str, tag: str | None) -> int:
        rows, is_own = self._array("word_rows"), self._array("is_own")
        found = [rows[self._index.word_ids[word]] for word in self._index.find(text, tag)]
        if self.has_keys:
            keys = self.file.once((self.name, "keys"), lambda: KeyIndex(self.words_))
            found.append(keys.find(text, tag))
        return next((int(row) for row in found if row >= 0 and is_own[row]), -1)

    def _corpus_rows(self, corpus: WordIndex) -> np.ndarray:
        if corpus.fingerprint != self.file.fingerprint:
            return super()._corpus_rows(corpus)
        return check_rows(self._array("word_rows"), len(self._array("is_own")), -1)

    def _stop_list(self) -> Collection[str]:
        return self._record["stop_words"]

    def _copied_rows(self) -> np.ndarray:
        return self._array("copied_rows")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"<stored {self._record['description']}>"
