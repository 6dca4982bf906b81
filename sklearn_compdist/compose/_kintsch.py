"""Kintsch's predication model."""

from functools import singledispatch
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._cache import recall, remember
from sklearn_compdist._kernels import kernel
from sklearn_compdist.compose._base import Composer
from sklearn_compdist.phrases import EncodedPhrases
from sklearn_compdist.phrases._encoded import PhraseBlock
from sklearn_compdist.space import Space

_NOT_SEARCHED = -2


@singledispatch  # A bundle serves recorded neighbours.
def neighbors_of_words(space: Space, rows: np.ndarray, n_neighbors: int) -> np.ndarray:
    """The nearest other words of each row, padded with -1. New words are searched together."""
    n_columns = min(n_neighbors, len(space.vectors_))
    key = ("neighbors", space.fingerprint_, n_columns)
    # A table for the whole vocabulary, filled on demand. Its last row serves unknown words.
    if (table := recall(key)) is None:
        table = np.full((len(space.vectors_) + 1, n_columns), _NOT_SEARCHED, np.int32)
        table[-1] = -1
        remember(key, table, table.nbytes)
    new = np.unique(rows[(table[rows] == _NOT_SEARCHED).any(axis=1)])
    if len(new):
        found, _ = space.kneighbors(space.vectors_[new], n_columns, exclude=new)
        table[new] = np.pad(found, ((0, 0), (0, n_columns - found.shape[1])), constant_values=-1)
    return table[rows]


@kernel(fastmath={"reassoc", "contract"})
def _add_nearest(
    sums: np.ndarray,
    arguments: np.ndarray,
    argument_rows: np.ndarray,
    neighbors: np.ndarray,
    vectors: np.ndarray,
    n_neighbors: int,
    n_added: int,
) -> None:
    """Of each head's first neighbours other than its argument, add those nearest the argument."""
    scores, rows = np.empty(neighbors.shape[1]), np.empty(neighbors.shape[1], np.int64)
    for phrase in range(len(sums)):
        argument, n_found = arguments[phrase], 0
        for row in neighbors[phrase]:
            if row < 0 or row == argument_rows[phrase] or n_found == n_neighbors:
                continue
            vector, product, square = vectors[row], 0.0, 0.0
            for column in range(len(vector)):
                value = np.float64(vector[column])
                product += value * argument[column]
                square += value * value
            scores[n_found], rows[n_found] = product / np.sqrt(square) if square else 0.0, row
            n_found += 1
        for _ in range(min(n_added, n_found)):
            best = np.argmax(scores[:n_found])
            scores[best] = -np.inf
            for column in range(sums.shape[1]):
                sums[phrase, column] += vectors[rows[best], column]


class KintschComposer(Composer):
    """Kintsch's predication model p = u + v + Σn.

    The n are those of the head's nearest neighbours in the space that are nearest to u, both by
    cosine. Neither of the two words counts as a neighbour. The neighbourhood is that of the head
    word's plain vector, whichever sense it took and whatever has joined it; an unknown word has
    none.

    Parameters
    ----------
    n_neighbors : int, default=20
        The size m of the head's neighbourhood.
    n_added : int, default=1
        The number k of neighbours that are added.

    References
    ----------
    Mitchell & Lapata (2008), "Vector-based models of semantic composition".

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, KintschComposer, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(make_corpus().corpus, space=CountSpace(50), pattern="subject verb")
    >>> KintschComposer().fit_transform(encoder.fit_transform(["horse run"])).shape
    (1, 50)
    """

    _batch_elements = 1 << 20  # Large enough for the search to be a matrix product.

    def __init__(self, n_neighbors: int = 20, n_added: int = 1) -> None:
        self.n_neighbors = n_neighbors
        self.n_added = n_added

    def _encoded(self, X: Any) -> EncodedPhrases:
        return self._require_encoded(X, "looks for neighbours in the space")

    def _check_parameters(self) -> None:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.n_added, "n_added", Integral, min_val=0, max_val=self.n_neighbors)

    def _attach(
        self, block: PhraseBlock, head: int, dependent: int, u: np.ndarray, v: np.ndarray
    ) -> np.ndarray:
        assert block.lexicon is not None
        space, sums = block.lexicon.space, u + v
        # One more than needed, in case the argument is among them.
        neighbors = neighbors_of_words(space, block.rows[:, head], self.n_neighbors + 1)
        # A pretrained space lists a vector again for each corpus word that takes it.
        rows, copied = block.rows[:, dependent].astype(np.int64), space._copied_rows()
        is_copy = rows >= len(space.vectors_) - len(copied)
        rows[is_copy] = copied[rows[is_copy] - len(space.vectors_)]
        sizes = int(self.n_neighbors), int(self.n_added)
        _add_nearest(sums, u, rows, neighbors, np.asarray(space.vectors_), *sizes)
        return sums
