"""A tensor kept as a weighted sum of outer products."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Self

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import slices
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.tensors._rows import add_terms, mix_rows, project_rows

BLOCK_ELEMENTS = 1 << 23
_SMALL_MATRIX_ELEMENTS = 1 << 19


@dataclass(frozen=True, eq=False)
class FactoredTensor:
    """The tensor Σₜ weights[t] · tables[0][rows[t, 0]] ⊗ tables[1][rows[t, 1]] ⊗ …

    Terms point into tables of vectors, so a verb's tensor takes a few integers for each
    distinct tuple of arguments.
    """

    tables: tuple[np.ndarray, ...]
    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_dense(cls, tensor: np.ndarray) -> Self:
        """One term for each vector along the last axis."""
        leading = tensor.shape[:-1]
        fibres = tensor.reshape(-1, tensor.shape[-1])
        grid = np.indices(leading).reshape(len(leading), len(fibres))
        tables = (*(np.eye(size, dtype=tensor.dtype) for size in leading), fibres)
        return cls(tables, np.column_stack([*grid, np.arange(len(fibres))]), np.ones(len(fibres)))

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(table.shape[1] for table in self.tables)

    @property
    def dtype(self) -> np.dtype:
        return self.tables[0].dtype

    @property
    def rank_bound(self) -> int:
        """The fewest distinct vectors on any axis."""
        return min(len(distinct) for distinct, _ in self._distinct)

    @property
    def n_own_bytes(self) -> int:
        """The memory that the tensor may come to hold besides its tables."""
        return (
            4 * self.rows.nbytes
            + 8 * self.shape[0]
            + (8 * prod(self.shape) if self._is_cheaper_dense else 0)
        )

    @cached_property
    def _distinct(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [np.unique(rows, return_inverse=True) for rows in self.rows.T]

    def _vectors(self, axis: int) -> np.ndarray:
        """The distinct vectors on an axis."""
        return self.tables[axis][self._distinct[axis][0]]

    def _summing(self, axis: int, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
        """Add weighted terms, which stand in `columns`, by their vector on an axis."""
        distinct, terms = self._distinct[axis]
        weights = self.weights.astype(np.float64)
        return sparse.csr_array((weights, (terms, columns)), shape=(len(distinct), n_columns))

    @cached_property
    def _vector(self) -> np.ndarray:
        return self._contract_terms([None], 0)

    def term_values(self, axis: int, vectors: np.ndarray | None) -> np.ndarray:
        """Each term's inner product on one axis with each vector; None is a vector of ones."""
        return self._project(axis, vectors)[self._distinct[axis][1]]

    def _project(self, axis: int, vectors: np.ndarray | None) -> np.ndarray:
        vectors = np.ones((1, self.shape[axis])) if vectors is None else vectors
        return project_rows(self.tables[axis], self._distinct[axis][0], vectors)

    def contract(self, vectors: Sequence[np.ndarray | None], keep: int) -> np.ndarray:
        """Contract every axis but `keep`, for many phrases at once.

        `vectors` holds for each axis an array of shape (n, d), or None to sum over the axis.
        The result has the shape (n, d), or (1, d) if no array took part.
        """
        if len(self.tables) == 1:
            return self._vector.copy()
        if self._is_cheaper_dense:
            other = vectors[1 - keep]
            other = np.ones((1, self.shape[1 - keep])) if other is None else other
            return other @ (self._wide_matrix if keep else self._wide_matrix.T)
        return self._contract_terms(vectors, keep)

    @cached_property
    def _is_cheaper_dense(self) -> bool:
        is_small = len(self.tables) == 2 and prod(self.shape) <= _SMALL_MATRIX_ELEMENTS
        return is_small and sum(len(rows) for rows, _ in self._distinct) > min(self.shape) / 4

    @cached_property
    def _wide_matrix(self) -> np.ndarray:
        return self._contract_terms([np.eye(self.shape[0]), None], 1)

    def _contract_terms(self, vectors: Sequence[np.ndarray | None], keep: int) -> np.ndarray:
        axes = [axis for axis in range(len(self.tables)) if axis != keep]
        given = {axis: array for axis in axes if (array := vectors[axis]) is not None}
        (rows, targets), results = self._distinct[keep], []
        n_phrases = max(map(len, given.values()), default=1)
        weights = self.weights.astype(np.float64)
        for batch in slices(n_phrases, max(16, BLOCK_ELEMENTS // self._n_values)):
            operands = {axis: array[batch] for axis, array in given.items()}
            if len(axes) == 1:  # Terms that share a vector share its products.
                values = self._project(axes[0], operands.get(axes[0]))
                sources = self._distinct[axes[0]][1]
            else:
                values, sources = np.ones((len(self.rows), 1)), np.arange(len(self.rows))
                for axis in axes:
                    values = values * self.term_values(axis, operands.get(axis))
            shares = add_terms(values, sources, weights, targets, len(rows))
            results.append(mix_rows(self.tables[keep], rows, shares))
        return results[0] if len(results) == 1 else np.concatenate(results)

    @cached_property
    def _n_values(self) -> int:
        """How many numbers a contraction holds for each phrase."""
        is_matrix = len(self.tables) == 2
        return max(len(rows) for rows, _ in self._distinct) if is_matrix else len(self.rows)

    def toarray(self) -> np.ndarray:
        """Build the dense tensor."""
        check_dense_size(self.shape, self.dtype, "A dense tensor", "Reduce the space's dimension.")
        if len(self.tables) == 1:
            return self.contract([None], 0)[0].astype(self.dtype)
        if len(self.tables) == 2:
            return self._matrix()
        result = np.zeros((self.shape[0], np.prod(self.shape[1:])), self.dtype)
        for batch in slices(len(self.rows), max(1, BLOCK_ELEMENTS // result.shape[1])):
            first, *others = (
                t[rows] for t, rows in zip(self.tables, self.rows[batch].T, strict=True)
            )
            product = self.weights[batch, None].astype(self.dtype)
            for vectors in others:
                product = (product[:, :, None] * vectors[:, None, :]).reshape(len(first), -1)
            result += first.T @ product
        return result.reshape(self.shape)

    def _matrix(self) -> np.ndarray:
        """One BLAS product, over the distinct vectors of whichever axis has fewer."""
        if self._is_plain_product():
            return self.tables[0].T @ self.tables[1]
        few, many = sorted((0, 1), key=lambda axis: len(self._distinct[axis][0]))
        table = self.tables[many]
        if table.flags.c_contiguous:
            sums = self._summing(few, self.rows[:, many], len(table)).astype(self.dtype) @ table
        else:
            distinct, terms = self._distinct[many]
            sums = self._summing(few, terms, len(distinct)).astype(self.dtype) @ self._vectors(many)
        return self._vectors(0).T @ sums if few == 0 else sums.T @ self._vectors(1)

    def _is_plain_product(self) -> bool:
        n_terms = len(self.rows)
        return bool(
            all(len(table) == n_terms for table in self.tables)
            and (self.rows == np.arange(n_terms)[:, None]).all()
            and (self.weights == 1).all()
        )
