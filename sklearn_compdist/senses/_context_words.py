"""What a corpus says of context words: their vectors, their rarity and their ties to a target."""

from typing import Any

import numpy as np

from sklearn_compdist._arrays import slices, unit_rows
from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.space import Space

MAX_DIMENSION = 256
_FREQUENT_WORDS = 20_000
# A word with this share of all tokens counts half as much as a rare one (Arora et al. 2017).
_HALF_WEIGHT_SHARE = 3e-4
_NEAR = 5
_MAX_COUNTED_OCCURRENCES = 20_000
_MAX_COLLOCATIONS = 200
_PSEUDO_COUNT = 2
# A stored lexicon keeps each mutual information in one byte, as a multiple of this.
INFORMATION_STEP = 1 / 16


def row_shares(index: WordIndex, space: Space) -> np.ndarray:
    """The share of the corpus's tokens that each row of the space stands for."""

    def compute() -> np.ndarray:
        counts = np.bincount(space.corpus_rows(index) + 1, index.word_counts, n_rows + 1)[1:]
        return counts / max(counts.sum(), 1)

    n_rows = len(space.vectors_)
    return memoized(("row shares", index.fingerprint, space.fingerprint_), compute, 8 * n_rows)


def rarity(shares: np.ndarray) -> np.ndarray:
    return _HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)


def word_table(space: Space) -> np.ndarray:
    """The words as centred unit vectors on their principal axes, the strongest axis first.

    It depends on the vectors alone, so that senses from a corpus serve a lexicon without one.
    """

    def compute() -> Arrays:
        frequent = unit_rows(space.vectors_[:_FREQUENT_WORDS]).astype(np.float64)
        mean = frequent.mean(axis=0)
        frequent = unit_rows(frequent - mean)
        axes = np.linalg.eigh(frequent.T @ frequent)[1][:, ::-1][:, :MAX_DIMENSION]
        # An eigenvector's sign is arbitrary, and saved senses need the same one everywhere.
        axes = (axes * np.sign((axes**3).sum(axis=0) + 1e-12)).astype(np.float32)
        table = np.empty((len(space.vectors_), axes.shape[1]), np.float32)
        for batch in slices(len(table), 4096):
            table[batch] = unit_rows((unit_rows(space.vectors_[batch]) - mean.astype("f4")) @ axes)
        return {"table": table}

    return cached(("context words", space.fingerprint_), compute, mapped=True)["table"]


def typical_words(counts: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are counted more often than their shares predict, and the log of that ratio.

    They come in falling order of the evidence for them.
    """
    rows = np.flatnonzero(counts)
    expected = counts.sum() * shares[rows]
    information = np.log((counts[rows] + _PSEUDO_COUNT) / (expected + _PSEUDO_COUNT))
    order = np.argsort(-information * np.sqrt(counts[rows]), kind="stable")
    order = order[information[order] > 0][:_MAX_COLLOCATIONS]
    return rows[order], information[order]


def collocations(index: Any, space: Space, word_id: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the words that keep a word company, and their mutual information with it."""
    rows = space.corpus_rows(index)
    if not isinstance(index, Corpus):
        arrays = index.file.arrays
        starts = arrays.get("collocations.starts", ())
        if word_id + 1 >= len(starts):
            return np.empty(0, np.intp), np.empty(0)
        own = slice(*starts[word_id : word_id + 2])
        found = rows[arrays["collocations.words"][own]]
        information = arrays["collocations.information"][own] * INFORMATION_STEP
        return found[found >= 0], information[found >= 0]

    def compute() -> tuple[np.ndarray, np.ndarray]:
        positions, shares = index.occurrences(index.words[word_id]), row_shares(index, space)
        positions = positions[:: 1 + len(positions) // _MAX_COUNTED_OCCURRENCES]
        near = index.count_contexts(positions, rows, len(shares), kind="window", window=_NEAR)
        return typical_words(np.bincount(near.indices, minlength=len(shares)), shares)

    key = ("collocations", index.fingerprint, space.fingerprint_, word_id)
    return memoized(key, compute, 16 * _MAX_COLLOCATIONS)
