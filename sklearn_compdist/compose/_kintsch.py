"""Kintsch's predication model."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._kernels import kernel
from sklearn_compdist.compose._base import Composer
from sklearn_compdist.compose._nodes import Node
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.phrases import EncodedPhrases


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

    def needs(self) -> Needs:
        return Needs(neighbors=int(self.n_neighbors) + 1)

    def compose_node(self, node: Node) -> np.ndarray:
        lexicon, vectors = node.lexicon, node.vectors
        sizes = int(self.n_neighbors), int(self.n_added)
        for dependent in node.dependents:
            # One more than needed, in case the argument is among them.
            neighbors = lexicon.neighbors(node.rows, self.n_neighbors + 1)
            rows, vectors = lexicon.space.original_rows(dependent.rows), dependent.vectors + vectors
            _add_nearest(vectors, dependent.vectors, rows, neighbors, lexicon.vectors, *sizes)
        return vectors
