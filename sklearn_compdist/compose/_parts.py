"""Factored phrases that share one tensor, and their inner products."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul
from typing import Any, Self

import numpy as np

from sklearn_compdist._arrays import slices
from sklearn_compdist._cache import cached, memoized
from sklearn_compdist._kernels import kernel
from sklearn_compdist._pages import release_pages
from sklearn_compdist._parallel import threads_if_slow
from sklearn_compdist.compose._fallback import weighted_by_role
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.tensors import BLOCK_ELEMENTS, FactoredTensor

_MAX_MATRIX_ELEMENTS = 1 << 25
_ELEMENTS_PER_BATCH = 1 << 19
_PHRASES_PER_PASS = 64  # Their vectors stay in the processor's cache.
_LARGE_MATRIX_BYTES = 4 * 10**6
_RANK_WORTH_STORING = 250  # Below it, building a matrix is as quick as writing it.


@dataclass(frozen=True, eq=False)
class Part:
    """The phrases core ⊙ (scales[0] ⊗ scales[1] ⊗ …), one for each row of the scales.

    A core of None is all ones. For each of `operands` the core has one more axis at its end,
    which each phrase contracts with its own row. `key` names the core's content.
    """

    core: FactoredTensor | None
    scales: tuple[np.ndarray, ...]
    key: Any = None
    operands: tuple[np.ndarray, ...] = ()

    def __len__(self) -> int:
        return len(self.scales[0])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(scale.shape[1] for scale in self.scales)

    def take(self, phrases: Any) -> Self:
        operands = tuple(operand[phrases] for operand in self.operands)
        return replace(self, scales=tuple(s[phrases] for s in self.scales), operands=operands)

    def term_weights(self) -> np.ndarray:
        """The weight of each term of the core in each phrase, of shape (n_terms, n)."""
        assert self.core is not None
        weights = np.broadcast_to(self.core.weights[:, None], (len(self.core.weights), len(self)))
        for axis, operand in enumerate(self.operands, len(self.scales)):
            weights = weights * self.core.term_values(axis, operand)
        return weights

    def toarray(self) -> np.ndarray:
        result = np.ones(len(self))
        for scale in self.scales:
            result = np.einsum("n...,ni->n...i", result, scale)
        if self.core is None:
            return result
        if not self.operands:
            return result * self.core.toarray()
        tables, rows = self.core.tables[: len(self.scales)], self.core.rows[:, : len(self.scales)]
        cores = [FactoredTensor(tables, rows, weights) for weights in self.term_weights().T]
        return result * [core.toarray() for core in cores]

    def flatten(self) -> np.ndarray:
        """A vector for each phrase: its sums along each axis, weighted by role."""
        if self.operands:
            raise PhraseShapeError("A regression's matrix has no vector. Set verb_phrase='vector'.")
        sums = list(self.scales)
        if self.core is not None:
            sums = [scale * self.core.contract(self.scales, k) for k, scale in enumerate(sums)]
        return weighted_by_role(sums)

    def is_zero(self) -> np.ndarray:
        """Mark the phrases that have vanished."""
        if self.core is None or self.operands:
            return ~np.all([scale.any(axis=1) for scale in self.scales], axis=0)
        return ~(self.scales[0] * self.core.contract(self.scales, 0)).any(axis=1)

    def matrix(self) -> np.ndarray:
        """The dense core: one for a verb or a sense, never one for a phrase."""
        core = self.core
        assert core is not None
        n_bytes = core.dtype.itemsize * core.shape[0] * core.shape[1]
        is_large = n_bytes > _LARGE_MATRIX_BYTES
        if is_large and self.key is not None and core.rank_bound > _RANK_WORTH_STORING:
            return cached(("matrix", *self.key), lambda: {"V": core.toarray()}, mapped=True)["V"]
        # A large one is quick to build again, so such matrices get only a quarter of the memory.
        return memoized(
            ("matrix", self.key or core), core.toarray, n_bytes * (4 if is_large else 1)
        )


Task = tuple[Part, np.ndarray, Part, np.ndarray]


def inner_products(tasks: Sequence[Task], n_jobs: int | None) -> Iterable[np.ndarray]:
    """For each task, the products of some phrases of one part with some of another."""
    return threads_if_slow(_inner, tasks, n_jobs, "Comparing")


def _inner(task: Task) -> np.ndarray:
    left, left_places, right, right_places = task
    batches = slices(len(left_places), max(1, _ELEMENTS_PER_BATCH // max(left.shape)))
    pairs = ((left.take(left_places[b]), right.take(right_places[b])) for b in batches)
    return np.concatenate([_inner_in_order(*pair) for pair in pairs])


def _inner_in_order(left: Part, right: Part) -> np.ndarray:
    if left.core is None:
        left, right = right, left
    scales = [a * b for a, b in zip(left.scales, right.scales, strict=True)]
    if left.core is None:
        return np.prod([scale.sum(axis=1) for scale in scales], axis=0)
    if right.core is None:
        values = (left.core.term_values(axis, scale) for axis, scale in enumerate(scales))
        return reduce(mul, values, left.term_weights().astype(np.float64)).sum(axis=0)
    has_operands = bool(left.operands or right.operands)
    if len(scales) == 2 and not has_operands and np.prod(left.shape) <= _MAX_MATRIX_ELEMENTS:
        return _inner_by_matrices(left, right, *scales)
    return _inner_by_terms(left, right, scales)


def _inner_by_matrices(
    left: Part, right: Part, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """⟨(s₁⊗o₁)⊙V₁, (s₂⊗o₂)⊙V₂⟩ = (s₁⊙s₂)ᵀ (V₁⊙V₂) (o₁⊙o₂), for all phrases of two verbs."""
    first, second = left.matrix(), right.matrix()
    if len(columns) % 2:
        columns = np.concatenate([columns, columns[:1]])
    needed = np.flatnonzero(rows.any(axis=0))  # Counted vectors have many zeros.
    products = np.empty((len(columns), len(needed) + 3))
    for batch in slices(len(columns), _PHRASES_PER_PASS):
        _apply_product(first, second, needed, columns[batch], products[batch])
    release_pages(first, second)
    return np.vecdot(rows.take(needed, axis=1), products[: len(rows), : len(needed)])


@kernel(fastmath={"reassoc", "contract"})
def _apply_product(
    first: np.ndarray, second: np.ndarray, needed: np.ndarray, vectors: np.ndarray, out: np.ndarray
) -> None:
    """out[n] = (first ⊙ second)[needed] @ vectors[n] in float64, for an even number of vectors.

    The product is never stored, and four of its rows meet two vectors at a time in registers.
    For the few phrases of a pair of verbs that is faster than BLAS. `out` has 3 spare columns.
    """
    n_rows, d = len(needed), first.shape[1]
    rows = np.zeros((4, d))
    for start in range(0, n_rows, 4):
        for row in range(min(4, n_rows - start)):
            left, right = first[needed[start + row]], second[needed[start + row]]
            for i in range(d):
                rows[row, i] = np.float64(left[i]) * right[i]
        for n in range(0, len(vectors), 2):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0.0
            for i in range(d):
                r0, r1, r2, r3 = rows[0, i], rows[1, i], rows[2, i], rows[3, i]
                a, b = vectors[n, i], vectors[n + 1, i]
                a0, a1, a2, a3 = a0 + r0 * a, a1 + r1 * a, a2 + r2 * a, a3 + r3 * a
                b0, b1, b2, b3 = b0 + r0 * b, b1 + r1 * b, b2 + r2 * b, b3 + r3 * b
            out[n, start : start + 4] = a0, a1, a2, a3
            out[n + 1, start : start + 4] = b0, b1, b2, b3


def _inner_by_terms(left: Part, right: Part, scales: list[np.ndarray]) -> np.ndarray:
    """Sum over all pairs of terms of the two cores, which needs no dense tensor."""
    assert left.core is not None and right.core is not None
    # Phrases with equal scales, as under regression, share their sum over pairs of terms.
    is_shared = all((scale == scale[0]).all() for scale in scales)
    sets = [slice(None)] if is_shared else [slice(n, n + 1) for n in range(len(left))]
    left_weights, right_weights = left.term_weights(), right.term_weights()
    products = np.zeros(len(left))
    for phrases in sets:
        for block in slices(len(left_weights), max(1, BLOCK_ELEMENTS // len(right_weights))):
            gram = np.ones((block.stop - block.start, len(right_weights)))
            for axis, scale in enumerate(scales):
                vectors = left.core.tables[axis][left.core.rows[block, axis]] * scale[phrases][0]
                gram *= right.core.term_values(axis, vectors).T
            sums = gram @ right_weights[:, phrases]
            products[phrases] += np.einsum("tn,tn->n", left_weights[block, phrases], sums)
    return products
