"""One tensor for each sense of a word."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_consistent_length, check_scalar, column_or_1d
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._validation import DefaultPartsMixin
from sklearn_compdist.tensors._base import Contexts, TensorBuilder
from sklearn_compdist.tensors._factored import FactoredTensor
from sklearn_compdist.tensors._relational import RelationalTensor


def uses_of_sense(senses: np.ndarray, sense: int, min_uses: int) -> np.ndarray:
    """Mark the uses that a sense's tensor is built on: its own or, if they are too few, all."""
    own = senses == sense
    return own if sense >= 0 and own.sum() >= min_uses else np.ones_like(own)


def pool_senses(senses: np.ndarray, sense: int, nearness: np.ndarray, share: float) -> np.ndarray:
    """Give `sense` the uses of its nearest senses, until it has a share of all uses."""
    order = np.lexsort((-nearness, np.arange(len(nearness)) != sense))
    sizes = np.bincount(senses[senses >= 0], minlength=len(nearness))[order]
    n_pooled = np.searchsorted(np.cumsum(sizes), share * sizes.sum()) + 1
    return np.where(np.isin(senses, order[:n_pooled]), sense, senses)


def fit_builder(builder: BaseEstimator, contexts: Contexts, y: Any = None) -> BaseEstimator:
    """Fit a clone. A builder whose `fit` is not ours gets a real array."""
    is_ours = type(builder).fit.__module__.startswith(__package__)
    array = contexts if is_ours else np.asarray(contexts)
    return clone(builder).fit(array) if y is None else clone(builder).fit(array, y)


def factors_of(builder: BaseEstimator) -> FactoredTensor:
    """The tensor of any fitted builder."""
    if type(builder).toarray is TensorBuilder.toarray:
        return builder.factors_
    dense = np.asarray(builder.toarray())
    return FactoredTensor.from_dense(dense.astype(np.result_type(dense, np.float32), copy=False))


class PerSenseTensor(DefaultPartsMixin, TensorBuilder):
    """Fit a tensor builder on each sense of a word, as the tensor composers do.

    Parameters
    ----------
    tensor : estimator, default=None
        The builder. None means `RelationalTensor()`.
    min_uses : int, default=5
        A sense with fewer uses gets the word's whole tensor.

    Attributes
    ----------
    tensor_ : estimator
        The builder fitted on all uses.
    tensors_ : dict of int to estimator
        The builder fitted for each sense.

    Examples
    --------
    >>> from sklearn_compdist import PerSenseTensor
    >>> contexts = [[[1, 0]], [[2, 0]], [[0, 5]]]
    >>> tensors = PerSenseTensor(min_uses=2).fit(contexts, senses=[0, 0, 1])
    >>> tensors.toarray(0), tensors.toarray(1)
    (array([3., 0.]), array([3., 5.]))
    """

    _default_parts: ClassVar = {"tensor": RelationalTensor}

    def __init__(self, tensor: BaseEstimator | None = None, *, min_uses: int = 5) -> None:
        self.tensor = tensor
        self.min_uses = min_uses

    def fit(self, contexts: Any, y: Any = None, *, senses: Any = None) -> Self:
        """Fit the whole tensor and those of the senses.

        Parameters
        ----------
        contexts : array-like of shape (n_uses, arity, d)
        y : array-like of shape (n_uses, d), default=None
            Phrase vectors, for a builder that needs them.
        senses : array-like of int, shape (n_uses,), default=None
            The sense of each use; -1 is noise. None means one sense.

        Returns
        -------
        self
        """
        check_scalar(self.min_uses, "min_uses", Integral, min_val=1)
        contexts = self._validate(contexts)
        senses = np.zeros(len(contexts), int) if senses is None else column_or_1d(senses, dtype=int)
        check_consistent_length(contexts.rows, senses, y)
        self.tensor_ = fit_builder(self._part("tensor"), contexts, y)
        self.tensors_ = {}
        for sense in np.unique(senses[senses >= 0]).tolist():
            uses = uses_of_sense(senses, sense, self.min_uses)
            targets = None if y is None else np.asarray(y)[uses]
            self.tensors_[sense] = (
                self.tensor_ if uses.all() else fit_builder(self.tensor_, contexts[uses], targets)
            )
        return self

    def toarray(self, sense: int | None = None) -> np.ndarray:
        """Build the dense tensor of one sense.

        Parameters
        ----------
        sense : int, default=None
            None gives the whole tensor.

        Returns
        -------
        ndarray
        """
        check_is_fitted(self)
        if sense is not None and sense not in self.tensors_:
            raise ValueError(f"sense must be one of {list(self.tensors_)} or None, got {sense!r}.")
        return (self.tensor_ if sense is None else self.tensors_[sense]).toarray()
