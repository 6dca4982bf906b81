"""Confusion probability, which reads phrases as distributions over contexts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sklearn_compdist._statistics import check_vector
from sklearn_compdist.compose import PhraseTensors
from sklearn_compdist.metrics._similarity import Similarity

_NEGATIVE = (
    "Confusion probability reads a phrase as a distribution, but {} negative elements. Use "
    "counts, ratios or PPMI with no SVD and a composer that keeps them non-negative, or use "
    "CosineSimilarity."
)


class ConfusionSimilarity(Similarity):
    """Confusion probability: how readily one phrase stands in the contexts of the other.

    For words, P(b | a) = P(b) Σ P(c | a) P(c | b) / P(c), summed over the contexts c [1]_.
    A composed phrase has no frequency, so the factor P(b) is left out. The result is symmetric,
    0 for phrases with no context in common, and 1 if either is distributed as P(c).

    P(c | a) is the phrase's vector scaled to sum to 1, so negative elements are refused. A zero
    phrase has the similarity 0 to everything.

    Parameters
    ----------
    prior : array-like of shape (d,), default=None
        The frequency of each context, at any scale. None makes them equal, which suits vectors
        whose weighting has already discounted frequent contexts. For a matrix-valued phrase it
        applies to each axis.

    References
    ----------
    .. [1] U. Essen and V. Steinbiss, "Co-occurrence smoothing for stochastic language modeling",
       ICASSP 1992, as implemented in Byblo, the University of Sussex's thesaurus builder.

    Examples
    --------
    >>> from sklearn_compdist import ConfusionSimilarity
    >>> ConfusionSimilarity().predict([[[3, 1], [3, 1]], [[1, 0], [0, 1]]]).round(2)
    array([1.25, 0.  ])
    """

    def __init__(self, *, prior: Any = None) -> None:
        self.prior = prior

    def compare(self, pairs: np.ndarray | PhraseTensors) -> np.ndarray:
        if isinstance(pairs, np.ndarray):
            if len(rows := np.flatnonzero((pairs < 0).any(axis=(1, 2)))):
                raise ValueError(_NEGATIVE.format(f"row {rows[0]} has"))
            sums = pairs.sum(axis=2, keepdims=True)
            shares = pairs / np.where(sums > 0, sums, 1)
            return (shares[:, 0] * shares[:, 1]) @ self._inverse_prior(pairs.shape[2])
        if any((factor < 0).any() for factor in _factors(pairs)):
            raise ValueError(_NEGATIVE.format("the factors of these tensors have"))
        parts = [
            replace(part, scales=tuple(s * self._inverse_prior(s.shape[1]) for s in part.scales))
            for part in pairs.parts
        ]
        products = pairs[:, 0].inner(replace(pairs, parts=parts)[:, 1])
        sums = pairs.inner(pairs.ones_like()).prod(axis=1)
        return np.divide(products, sums, out=np.zeros_like(sums), where=sums > 0)

    def _inverse_prior(self, d: int) -> np.ndarray:
        prior = np.ones(d) if self.prior is None else check_vector(self.prior, "prior")
        if len(prior) != d:
            raise ValueError(f"prior has {len(prior)} elements, but the phrases have {d}.")
        if (prior <= 0).any():
            raise ValueError(f"prior must be positive, but element {prior.argmin()} is not.")
        return prior.sum() / prior


def _factors(tensors: PhraseTensors) -> Iterator[np.ndarray]:
    """Every array that enters the phrases. If none is negative, no phrase is."""
    for part in tensors.parts:
        yield from part.scales
        yield from part.operands
        if part.core is not None:
            yield part.core.weights
            for table, rows in zip(part.core.tables, part.core.rows.T, strict=True):
                yield table[np.unique(rows)]
