"""The general additive and multiplicative classes, learnt by ridge regression."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy.linalg import eigh
from sklearn.utils import check_array, check_scalar

from sklearn_compdist._arrays import slices
from sklearn_compdist._cache import Arrays
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.compose._learning import ALL_RELATIONS, LearningComposer, least_squares
from sklearn_compdist.tensors import check_strength, ridge

_PRODUCT_ELEMENTS = 1 << 20


def _check_weights(weights: Any, name: str, shape: tuple[int, ...]) -> np.ndarray:
    if np.shape(weights) != shape:
        raise ValueError(f"{name} must have the shape {shape}, got {np.shape(weights)}.")
    return check_array(weights, allow_nd=True, dtype=np.float64, copy=True, input_name=name)


class FullAdditiveComposer(LearningComposer):
    """The general additive model p = Au + Bv.

    A and B are learnt from phrase vectors: the y of `fit` if it has the shape (n, d), or else
    phrases counted in the corpus. Ridge regression shrinks them towards the best weighted sum
    αu + βv, so that directions which the examples never show still pass through.

    Parameters
    ----------
    A, B : array-like of shape (d, d), default=None
        Give both to learn nothing.
    alpha : "loo" or float, default="loo"
        The ridge strength. "loo" chooses it by leave-one-out cross-validation.
    relations, max_examples
        See `WeightedAdditiveComposer`.

    Attributes
    ----------
    A_, B_ : ndarray of shape (d, d)
    alpha_ : float
        The ridge strength, or NaN if the matrices were given.

    References
    ----------
    Mitchell & Lapata (2008), "Vector-based models of semantic composition".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_compdist import FullAdditiveComposer
    >>> words = np.random.default_rng(0).normal(size=(20, 2, 2))
    >>> phrases = words[:, 0] @ [[1, 3], [2, 4]] + words[:, 1]
    >>> FullAdditiveComposer().fit(words, phrases).A_.round(3)
    array([[1., 2.],
           [3., 4.]])
    """

    _batch_elements = 1 << 20
    A_: np.ndarray
    B_: np.ndarray

    def __init__(
        self,
        A: Any = None,
        B: Any = None,
        *,
        alpha: float | str = "loo",
        relations: str | Sequence[str] = ALL_RELATIONS,
        max_examples: int = 4000,
    ) -> None:
        self.A = A
        self.B = B
        self.alpha = alpha
        self.relations = relations
        self.max_examples = max_examples

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return u @ self.A_.T + v @ self.B_.T

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_strength(self.alpha, "loo")
        if (self.A is None) != (self.B is None):
            raise ValueError("Give both A and B, or neither to have them learnt.")

    def _given_weights(self, n_dimensions: int) -> dict[str, Any] | None:
        shape = (n_dimensions, n_dimensions)
        if self.A is None:
            check_dense_size((2, *shape), np.float64, "A and B", "Reduce the space's dimension.")
            return None
        A, B = _check_weights(self.A, "A", shape), _check_weights(self.B, "B", shape)
        return {"A_": A, "B_": B, "alpha_": np.nan}

    def _learn_weights(self, u: np.ndarray, v: np.ndarray, p: np.ndarray) -> Arrays:
        a, b = least_squares([u, v], p)
        matrices, strength = ridge(np.hstack([u, v]), p - a * u - b * v, self.alpha)
        (A, B), identity = np.hsplit(matrices, 2), np.eye(u.shape[1])
        return {"A_": A + a * identity, "B_": B + b * identity, "alpha_": np.array(strength)}


class GeneralMultiplicativeComposer(LearningComposer):
    """The general multiplicative model pᵢ = Σⱼₖ Cᵢⱼₖ uⱼ vₖ, with C of low rank.

    C is a core of shape (d, rank, rank) that acts on the leading singular directions of the
    examples' u and v. The core is learnt by ridge regression from phrase vectors: the y of `fit`
    if it has the shape (n, d), or else phrases counted in the corpus.

    Parameters
    ----------
    C : array-like of shape (d, d, d), default=None
        Give it to learn nothing.
    rank : int, default=32
        How many directions of u and of v are kept. From d up, C is unrestricted.
    alpha : "loo" or float, default="loo"
        The ridge strength. "loo" chooses it by leave-one-out cross-validation.
    relations, max_examples
        See `WeightedAdditiveComposer`.

    Attributes
    ----------
    core_ : ndarray of shape (d, rank, rank)
    components_ : ndarray of shape (2, rank, d)
        The directions of u and of v.
    alpha_ : float
        The ridge strength, or NaN if C was given.

    References
    ----------
    Mitchell & Lapata (2008), "Vector-based models of semantic composition".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_compdist import GeneralMultiplicativeComposer
    >>> words = np.random.default_rng(0).normal(size=(20, 2, 2))
    >>> composer = GeneralMultiplicativeComposer().fit(words, words[:, 0] * words[:, 1])
    >>> composer.transform([[[2, 3], [5, 1]]]).round(3)
    array([[10.,  3.]])
    """

    _batch_elements = 1 << 20
    core_: np.ndarray
    components_: np.ndarray

    def __init__(
        self,
        C: Any = None,
        *,
        rank: int = 32,
        alpha: float | str = "loo",
        relations: str | Sequence[str] = ALL_RELATIONS,
        max_examples: int = 4000,
    ) -> None:
        self.C = C
        self.rank = rank
        self.alpha = alpha
        self.relations = relations
        self.max_examples = max_examples

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        core = self.core_.reshape(len(self.core_), -1)
        batches = slices(len(u), max(64, _PRODUCT_ELEMENTS // core.shape[1]))
        return np.concatenate([_products(u[b], v[b], self.components_) @ core.T for b in batches])

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_strength(self.alpha, "loo")
        check_scalar(self.rank, "rank", Integral, min_val=1)

    def _given_weights(self, n_dimensions: int) -> dict[str, Any] | None:
        if self.C is None:
            return None
        core = _check_weights(self.C, "C", (n_dimensions,) * 3)
        components = np.stack([np.eye(n_dimensions)] * 2)
        return {"core_": core, "components_": components, "alpha_": np.nan}

    def _learn_weights(self, u: np.ndarray, v: np.ndarray, p: np.ndarray) -> Arrays:
        n, d = u.shape
        rank = min(self.rank, d)
        check_dense_size((3 * n + d, rank, rank), np.float64, "A regression", "Lower rank.")
        leading = [eigh(x.T @ x, subset_by_index=(d - rank, d - 1))[1] for x in (u, v)]
        components = np.ascontiguousarray(np.stack(leading).mT[:, ::-1])
        core, strength = ridge(_products(u, v, components), p, self.alpha)
        core = np.ascontiguousarray(core).reshape(d, rank, rank)
        return {"core_": core, "components_": components, "alpha_": np.array(strength)}


def _products(u: np.ndarray, v: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Each product of a coordinate of u with one of v."""
    return np.einsum("nj,nk->njk", u @ components[0].T, v @ components[1].T).reshape(len(u), -1)
