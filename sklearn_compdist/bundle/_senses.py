"""The senses in a bundle: their centroids or, if that is smaller, the contexts behind them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_compdist._cache import Arrays, memoized
from sklearn_compdist.bundle._space import BundledSpace, check_rows
from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.senses._contexts import mean_vectors
from sklearn_compdist.senses._induction import SenseInventory, WordSenses

_NONE = np.empty(0, np.intp)


def record_senses(
    lexicon: Lexicon, rows: np.ndarray, is_kept: np.ndarray
) -> tuple[dict[str, Any] | None, Arrays]:
    """A record for JSON, and arrays. `is_kept` marks the vectors that the bundle holds anyway."""
    if (inventory := lexicon.inventory) is None:
        return None, {}
    words = list(map(lexicon.corpus_word, rows))
    induced = inventory.senses_of_all(words, lexicon.n_jobs)
    senses = [induced[word] for word in words]

    arrays = _contexts(inventory, senses)
    extra = np.setdiff1d(arrays["context_rows"], np.flatnonzero(is_kept))
    vectors = lexicon.space.vectors_
    # A row's number compresses to about half of what an element of a vector does.
    size = len(arrays["context_rows"]) // 2 + sum(np.count_nonzero(vectors[row]) for row in extra)
    if size >= sum(np.count_nonzero(each.centroids) for each in senses):
        arrays = {"centroids": np.concatenate([each.centroids for each in senses])}
    record = {
        "context": inventory.context,
        "window": inventory.window,
        "unit_words": inventory.unit_words,
        "signed": bool(inventory.background["signed"][0]),
        "n_senses": [len(each.centroids) for each in senses],
    }
    return record, arrays | {"mean_context": inventory.background["mean"]}


def _contexts(inventory: SenseInventory, senses: list[WordSenses]) -> Arrays:
    """The number of contexts of each sense, the number of words of each context, and the words."""
    members = [
        each.positions[each.labels == sense]
        for each in senses
        for sense in range(len(each.centroids))
    ]
    counts = inventory.context_counts(np.concatenate([_NONE, *members]))
    return {
        "sense_sizes": np.array(list(map(len, members)), np.int32),
        "context_sizes": np.diff(counts.indptr).astype(np.int32),
        "context_rows": counts.indices,
    }


class BundledInventory:
    """The part of a `SenseInventory` that phrases need, from what `record_senses` gave."""

    def __init__(self, record: dict[str, Any], arrays: Arrays, space: BundledSpace) -> None:
        self.space, self.context, self.window = space, record["context"], record["window"]
        self.unit_words = bool(record["unit_words"])
        self.background = {"mean": arrays["mean_context"], "signed": np.array([record["signed"]])}
        stops = np.cumsum(record["n_senses"])
        self._places = {
            space.words_[row]: slice(stop - n_senses, stop)
            for row, n_senses, stop in zip(space.own_rows, record["n_senses"], stops, strict=True)
        }
        n_rows, n_dimensions = space.vectors_.shape
        self._centroids = arrays.get("centroids")
        if self._centroids is None:
            self._counts = _groups(arrays["context_sizes"], arrays["context_rows"], n_rows)
            n_contexts = self._counts.shape[0]
            self._members = _groups(arrays["sense_sizes"], np.arange(n_contexts), n_contexts)
        elif self._centroids.shape != (stops[-1], n_dimensions):
            raise ValueError("the centroids have the wrong shape")
        if self.background["mean"].shape != (n_dimensions,):
            raise ValueError("the mean context has the wrong shape")

    def senses(self, word: str) -> WordSenses:
        own = self._places[word]
        return memoized(
            ("senses", self.space.fingerprint_, word),
            lambda: WordSenses(_NONE, _NONE, self._centroids_at(own)),
            3 * int(own.stop - own.start) * self.space.vectors_[0].nbytes,
        )

    def senses_of_all(self, words: Iterable[str], n_jobs: int | None) -> dict[str, WordSenses]:
        return {word: self.senses(word) for word in words}

    def _centroids_at(self, own: slice) -> np.ndarray:
        """Sum in the order in which the senses were induced, so as to round alike."""
        if self._centroids is not None:
            return self._centroids[own]
        contexts = slice(*self._members.indptr[[own.start, own.stop]])
        vectors = mean_vectors(self._counts[contexts], self.space.vectors_, unit=self.unit_words)
        return mean_vectors(self._members[own, contexts], vectors)


def _groups(sizes: np.ndarray, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
    """A row for each run of `columns`."""
    indptr = np.concatenate([[0], np.cumsum(check_rows(sizes, len(columns) + 1))])
    entries = np.ones(len(columns), np.float32), check_rows(columns, n_columns), indptr
    return sparse.csr_array(entries, shape=(len(sizes), n_columns))
