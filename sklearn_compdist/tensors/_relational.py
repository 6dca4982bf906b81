"""Tensors that are sums of outer products."""

from typing import Any, Self

import numpy as np

from sklearn_compdist._arrays import distinct_rows
from sklearn_compdist.tensors._base import TensorBuilder
from sklearn_compdist.tensors._factored import FactoredTensor


class RelationalTensor(TensorBuilder):
    """The sum of the outer products of a word's arguments.

    For a transitive verb V = Σ subject ⊗ object over its uses; for any arity,
    V = Σ arg₁ ⊗ … ⊗ argₙ.

    Attributes
    ----------
    arity_ : int
    n_features_in_ : int

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), "Prior disambiguation of word tensors for constructing
    sentence vectors", equations 10 and 11.

    Examples
    --------
    >>> from sklearn_compdist import RelationalTensor
    >>> RelationalTensor().fit([[[1, 0], [2, 3]], [[1, 1], [0, 1]]]).toarray()
    array([[2., 4.],
           [0., 1.]])
    """

    def fit(self, contexts: Any, y: Any = None) -> Self:
        """Collect the uses of one word.

        Parameters
        ----------
        contexts : array-like of shape (n_uses, arity, d)
            The vectors of the arguments of each use, subject first.
        y : ignored

        Returns
        -------
        self
        """
        contexts = self._validate(contexts)
        rows, inverse = distinct_rows(contexts.rows)
        self.factors_ = FactoredTensor(contexts.tables, rows, np.bincount(inverse))
        return self


class KroneckerTensor(TensorBuilder):
    """The outer product of a word's vector with itself, V = v ⊗ … ⊗ v, once for each argument.

    Inside a composer v is the word's vector, or that of its sense.

    Attributes
    ----------
    vector_ : ndarray of shape (d,)
    arity_ : int
    n_features_in_ : int

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), "Prior disambiguation of word tensors for constructing
    sentence vectors", equations 12 and 13.

    Examples
    --------
    >>> from sklearn_compdist import KroneckerTensor
    >>> KroneckerTensor().fit([[[1, 2], [1, 2]]]).toarray()
    array([[1., 2.],
           [2., 4.]])
    """

    learns_from = "vector"

    def fit(self, contexts: Any, y: Any = None) -> Self:
        """Take v as the centroid of the contexts, which is how a sense gets its vector.

        Parameters
        ----------
        contexts : array-like of shape (n_uses, arity, d)
        y : ignored

        Returns
        -------
        self
        """
        self.vector_ = np.asarray(self._validate(contexts)).mean(axis=(0, 1))
        tables = (self.vector_[None],) * self.arity_
        self.factors_ = FactoredTensor(tables, np.zeros((1, self.arity_), np.intp), np.ones(1))
        return self
