"""What every tensor builder shares."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist.tensors._factored import FactoredTensor


@dataclass(frozen=True, eq=False)
class Contexts:
    """An array of shape (n_uses, arity, d) whose vectors stay in their tables."""

    tables: tuple[np.ndarray, ...]
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int, int]:
        return (len(self.rows), len(self.tables), self.tables[0].shape[1])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, uses: Any) -> Self:
        return type(self)(self.tables, self.rows[uses])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        vectors = [table[rows] for table, rows in zip(self.tables, self.rows.T, strict=True)]
        return np.stack(vectors, axis=1, dtype=dtype)


def check_contexts(contexts: Any) -> Contexts:
    """Validate argument vectors. They are copied, since a fitted tensor refers to them."""
    if isinstance(contexts, Contexts):
        return contexts
    if np.ndim(contexts) != 3 or 0 in np.shape(contexts):
        raise ValueError(
            "contexts must be a non-empty array of shape (n_uses, arity, d), "
            f"got the shape {np.shape(contexts)}."
        )
    array = check_array(
        contexts, allow_nd=True, dtype=[np.float64, np.float32], input_name="contexts"
    )
    n_uses, arity, _ = array.shape
    rows = np.broadcast_to(np.arange(n_uses)[:, None], (n_uses, arity))
    return Contexts(tuple(array[:, axis].copy() for axis in range(arity)), rows)


class TensorBuilder(BaseEstimator):
    """Base class of tensor builders, which keep their tensor factored.

    A builder of your own need not inherit from it: any estimator with `fit(contexts)` and
    `toarray()` can be a composer's `tensor`.

    Attributes
    ----------
    arity_ : int
        The number of arguments.
    n_features_in_ : int
        The dimension d of the vectors.
    """

    # What a composer passes to `fit`: the word's "arguments" in the corpus, its own "vector",
    # or its arguments with the vectors of the "phrases" that they form.
    learns_from: ClassVar[str] = "arguments"

    factors_: FactoredTensor

    def _validate(self, contexts: Any) -> Contexts:
        checked = check_contexts(contexts)
        _, self.arity_, self.n_features_in_ = checked.shape
        return checked

    def toarray(self) -> np.ndarray:
        """Build the dense tensor.

        Returns
        -------
        ndarray with one axis of length d for each argument, subjects first
        """
        check_is_fitted(self)
        return self.factors_.toarray()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
