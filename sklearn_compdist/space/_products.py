"""A sparse matrix whose products with dense ones use vector instructions and threads.

Those products are nearly all the work of a truncated SVD, and SciPy's have neither.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy import uint64
from scipy import sparse

from sklearn_compdist._kernels import kernel
from sklearn_compdist._parallel import parallel_map

_PANEL = 64  # Columns of the dense matrix at a time, so that more of its rows stay in the cache.


class QuickMatrix(sparse.csr_array):
    """A `csr_array` of float32 that must not be changed, since it keeps its transpose."""

    n_jobs: int | None = 1
    _transposed: "QuickMatrix | None" = None

    @property
    def T(self) -> "QuickMatrix":
        if self._transposed is None:
            self._transposed = QuickMatrix(sparse.csr_array(self).T.tocsr())
            self._transposed.n_jobs = self.n_jobs
        return self._transposed

    def __matmul__(self, other: Any) -> Any:
        if not self._suits(other) or len(other) != self.shape[1]:
            return sparse.csr_array(self) @ other
        product = np.empty((self.shape[0], other.shape[1]), np.float32)
        fill, firsts = partial(self._fill_panel, other, product), range(0, other.shape[1], _PANEL)
        list(parallel_map(fill, firsts, self.n_jobs, None, share_memory=True))
        return product

    def __rmatmul__(self, other: Any) -> Any:
        return (self.T @ other.T).T if self._suits(other) else other @ sparse.csr_array(self)

    def _suits(self, other: Any) -> bool:
        is_matrix = isinstance(other, np.ndarray) and other.ndim == 2
        return is_matrix and other.dtype == self.dtype == np.float32

    def _fill_panel(self, other: np.ndarray, product: np.ndarray, first: int) -> None:
        columns = other[:, first : first + _PANEL]
        panel = np.zeros((len(other), _PANEL), np.float32)
        panel[:, : columns.shape[1]] = columns
        _multiply(self.data, self.indices, self.indptr, panel.ravel(), product, first)


@kernel(fastmath={"contract"})
def _multiply(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    panel: np.ndarray,
    product: np.ndarray,
    first: int,
) -> None:
    width, sums = uint64(_PANEL), np.empty(_PANEL, np.float32)
    for row in range(len(product)):
        sums[:] = 0
        start, stop = indptr[row], indptr[row + 1]
        rest = stop - (stop - start) % 4
        for entry in range(start, rest, 4):
            a, b, c, d = data[entry], data[entry + 1], data[entry + 2], data[entry + 3]
            i, j = uint64(indices[entry]) * width, uint64(indices[entry + 1]) * width
            k, m = uint64(indices[entry + 2]) * width, uint64(indices[entry + 3]) * width
            for n in range(width):
                sums[n] += a * panel[i + n] + b * panel[j + n] + c * panel[k + n] + d * panel[m + n]
        for entry in range(rest, stop):
            a, i = data[entry], uint64(indices[entry]) * width
            for n in range(width):
                sums[n] += a * panel[i + n]
        for column in range(first, min(first + _PANEL, product.shape[1])):
            product[row, column] = sums[column - first]
