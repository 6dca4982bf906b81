"""Pairs of composed phrases as features for a classifier or a regressor."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from sklearn_compdist._arrays import slices
from sklearn_compdist._validation import check_option
from sklearn_compdist.metrics._similarity import CosineSimilarity, check_pairs

_FEATURES = {
    "first": lambda u, v: u,
    "second": lambda u, v: v,
    "difference": lambda u, v: u - v,
    "distance": lambda u, v: np.abs(u - v),
    "product": lambda u, v: u * v,
}
_DENSE_ELEMENTS = 1 << 23


class PairFeatures(TransformerMixin, BaseEstimator):
    """Turn each pair of phrases into one row, so that any estimator can learn from pairs.

    Both phrases are scaled to unit length first, as u and v. A matrix enters as its row sums and
    column sums, except in the cosine.

    Parameters
    ----------
    features : sequence of str, default=("cosine", "distance", "product")
        Any of "cosine", "distance" (``abs(u - v)``), "product" (``u * v``), "difference"
        (``u - v``), "first" (u) and "second" (v). Only the last three tell the order of a pair,
        as entailment needs.

    Examples
    --------
    >>> from sklearn_compdist.metrics import PairFeatures
    >>> PairFeatures().fit_transform([[[3, 4], [4, 3]]])
    array([[0.96, 0.2 , 0.2 , 0.48, 0.48]])
    """

    def __init__(self, features: Sequence[str] = ("cosine", "distance", "product")) -> None:
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the input; nothing is learnt."""
        self._check(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the features of pairs of shape (n, 2, d) or (n, 2, d, d), side by side."""
        pairs = self._check(X)
        if len(shape := np.shape(X)) == 4:
            matrices = np.reshape(pairs, shape) if isinstance(pairs, np.ndarray) else pairs
            batches = slices(len(pairs), max(1, _DENSE_ELEMENTS // int(np.prod(shape[1:]))))
            dense = (np.asarray(matrices[batch]) for batch in batches)
            vectors = np.vstack([np.dstack([m.sum(axis=3), m.sum(axis=2)]) for m in dense])
        else:
            vectors = np.asarray(pairs).reshape(len(pairs), 2, -1)
        u, v = normalize(vectors[:, 0]), normalize(vectors[:, 1])
        return np.column_stack(
            [
                CosineSimilarity().predict(pairs) if name == "cosine" else _FEATURES[name](u, v)
                for name in self.features
            ]
        )

    def _check(self, X: Any) -> Any:
        if isinstance(self.features, str) or not len(self.features):
            raise ValueError(f"features must be a list of names, got {self.features!r}.")
        for name in self.features:
            check_option(name, "features", ("cosine", *_FEATURES))
        return check_pairs(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
