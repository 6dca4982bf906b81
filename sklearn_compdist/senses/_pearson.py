"""Pearson distances, as products of centred unit rows."""

import math
import mmap
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from sklearn_compdist._kernels import kernel
from sklearn_compdist._parallel import blas_threads, parallel_map

Matrix: TypeAlias = NDArray | sparse.sparray | sparse.spmatrix

# Lets sums be vectorised, but keeps the meaning of infinity and NaN.
VECTORIZE = {"reassoc", "contract"}

_BLOCK_ROWS = 512
_SLOW_TO_CLAIM_BYTES = 2**26
_BLOCK_VALUES = 2**20
# Above this share of non-zeros, BLAS beats a sparse product.
_MAX_SPARSE_DENSITY = 1 / 32

# Rounding errors, in units of the machine epsilon: of a value that was given to us,
# of a centred unit row, and of an inner product.
_VALUE_ERROR = 4
_UNIT_ROW_ERROR = 32
_PRODUCT_ERROR = 64


def standardize_rows(X: ArrayLike) -> NDArray:
    """Centre each row and scale it to unit length.

    The inner product of two such rows is their Pearson correlation.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Dense and finite values, of any magnitude.

    Returns
    -------
    ndarray of shape (n_rows, n_features)
        In float32 if `X` is, else in float64. A row that is constant up to
        rounding becomes zero.

    Examples
    --------
    >>> standardize_rows([[1, 1, 3, 3], [7, 7, 7, 7]])
    array([[-0.5, -0.5,  0.5,  0.5],
           [ 0. ,  0. ,  0. ,  0. ]])
    """
    return _standardize(_as_floats(np.asarray(X)))[0]


def pearson_distances(X: ArrayLike | Matrix, Y: ArrayLike) -> NDArray:
    """Compute 1 − r between each row of `X` and each row of `Y`.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_rows_X, n_features)
        Finite values. They are read in blocks, so there may be many rows.
    Y : array-like of shape (n_rows_Y, n_features)
        Dense and finite values.

    Returns
    -------
    ndarray of shape (n_rows_X, n_rows_Y)
        Distances from 0 to 2, in float32 if `X` is, else in float64. A constant
        row has no correlation: it is at distance 1 from everything.

    Examples
    --------
    >>> pearson_distances([[1, 1, 3, 3], [7, 7, 7, 7]], [[0, 0, 5, 5], [5, 5, 0, 0]])
    array([[0., 2.],
           [1., 1.]])
    """
    rows = _as_floats(X)
    targets = standardize_rows(Y)
    if rows.shape[1] != targets.shape[1]:
        raise ValueError(f"X has {rows.shape[1]} features, but Y has {targets.shape[1]}.")
    targets = targets.astype(np.float64 if sparse.issparse(rows) else rows.dtype, copy=False)
    totals = targets.sum(axis=1)

    distances = np.empty((rows.shape[0], len(targets)), dtype=rows.dtype)
    for block in _row_blocks(rows):
        unit, offsets, _ = _standardize(rows[block])
        distances[block] = 1 - (unit @ targets.T - np.outer(offsets, totals))
    return distances.clip(0, 2, out=distances)


def varying_rows(X: Matrix) -> NDArray:
    """Return the indices of the rows that are not constant up to rounding."""
    X = _as_floats(X)
    return np.flatnonzero(np.concatenate([_standardize(X[rows])[2] for rows in _row_blocks(X)]))


def condensed_pearson_distances(X: Matrix) -> tuple[NDArray, NDArray]:
    """Compute 1 − r between all the rows of `X` that are not constant.

    Returns the distances in float64, in the order of `scipy.spatial.distance.pdist`,
    and the indices of those rows. A distance within rounding error of zero is zero.
    """
    X = _as_floats(X)
    n_rows, n_features = X.shape
    if not isinstance(X, np.ndarray) and X.nnz > _MAX_SPARSE_DENSITY * n_rows * n_features:
        X = X.toarray()
    unit, offsets, varies = _standardize(X)
    kept = np.flatnonzero(varies)
    if len(kept) < n_rows:
        unit, offsets, n_rows = unit[kept], offsets[kept], len(kept)

    if isinstance(unit, np.ndarray) and n_rows:
        # 1 − r is half the squared distance of two unit rows, wherever the origin is.
        # An origin among the rows keeps the digits that r would lose when close to 1.
        unit -= unit[:: math.isqrt(n_rows)].mean(axis=0)

    distances = np.empty(n_rows * (n_rows - 1) // 2)
    if distances.nbytes > _SLOW_TO_CLAIM_BYTES:
        _claim_pages(distances)
    half_norms = np.empty(n_rows)
    relative_error = _PRODUCT_ERROR * float(np.finfo(unit.dtype).eps)
    absolute_error = (_UNIT_ROW_ERROR * float(np.finfo(X.dtype).eps)) ** 2
    for start, products in _upper_products(unit, offsets):
        half_norms[start : start + len(products)] = products.diagonal() / 2
        _write_condensed(products, half_norms, start, relative_error, absolute_error, distances)
    return distances, kept


def _claim_pages(array: NDArray) -> None:
    """The first write to each page is slow, so share those writes among BLAS's threads."""
    n_threads = blas_threads()
    parts = np.array_split(array[:: mmap.PAGESIZE // array.itemsize], n_threads)
    list(parallel_map(lambda part: np.copyto(part, 0), parts, n_threads, None, share_memory=True))


def _upper_products(unit: Matrix, offsets: NDArray) -> Iterator[tuple[int, NDArray]]:
    """Yield the products of each block of rows with itself and all later rows, last block first."""
    n_rows, n_features = unit.shape
    buffer = np.empty(min(_BLOCK_ROWS, n_rows) * n_rows, dtype=unit.dtype)
    for start in reversed(range(0, n_rows, _BLOCK_ROWS)):
        stop = min(start + _BLOCK_ROWS, n_rows)
        block, size = unit[start:stop], stop - start
        products = buffer[: size * (n_rows - start)].reshape(size, -1)
        if isinstance(unit, np.ndarray):
            # NumPy sees that the first product is symmetric, and computes half of it.
            np.matmul(block, block.T, out=products[:, :size])
            np.matmul(block, unit[stop:].T, out=products[:, size:])
        else:
            (block @ unit[start:].T).toarray(out=products)
            products -= np.outer(n_features * offsets[start:stop], offsets[start:])
        yield start, products


@kernel
def _write_condensed(
    products: NDArray,
    half_norms: NDArray,
    start: int,
    relative_error: float,
    absolute_error: float,
    distances: NDArray,
) -> None:
    n_rows = len(half_norms)
    for i in range(len(products)):
        row = start + i
        own, others, inner = half_norms[row], half_norms[row + 1 :], products[i, i + 1 :]
        out = distances[row * (2 * n_rows - row - 1) // 2 :]
        for j in range(len(others)):
            norms = own + others[j]
            distance = norms - inner[j]
            out[j] = distance if distance > relative_error * norms + absolute_error else 0.0


def _as_floats(X: ArrayLike | Matrix) -> Matrix:
    """Return a C-ordered array or a CSR array without duplicates, in float32 or float64."""
    rows = sparse.csr_array(X) if sparse.issparse(X) else np.ascontiguousarray(X)
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError(f"Expected a 2D array with one feature or more, got shape {rows.shape}.")
    if rows.dtype != np.float32:
        rows = rows.astype(np.float64, copy=False)
    if not isinstance(rows, np.ndarray) and not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def _row_blocks(X: Matrix) -> Iterator[slice]:
    n_rows = X.shape[0]
    # The size of a sparse matrix is its number of stored values.
    step = max(1, _BLOCK_VALUES * n_rows // max(1, X.size))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def _standardize(X: Matrix) -> tuple[Matrix, NDArray, NDArray]:
    """Return `unit`, `offsets` and the mask of the rows that vary.

    The centred unit rows are ``unit - offsets[:, None]``. The offsets let sparse rows
    stay sparse, and are zero for dense ones.
    """
    n_rows, n_features = X.shape
    if isinstance(X, np.ndarray):
        values, bounds = X.ravel(), np.arange(n_rows + 1) * n_features
        out = np.empty_like(values)
        unit = out.reshape(X.shape)
    else:
        values, bounds = np.ascontiguousarray(X.data), X.indptr.astype(np.intp)
        # Taking the offsets out of a product cancels digits, so float32 would not do.
        out = np.empty(len(values))
        unit = sparse.csr_array((out, X.indices, X.indptr), shape=X.shape)
    offsets, varies = np.zeros(n_rows), np.zeros(n_rows, dtype=bool)
    tolerance = _VALUE_ERROR * float(np.finfo(X.dtype).eps)
    _standardize_values(values, bounds, n_features, tolerance, out, offsets, varies)
    return unit, offsets, varies


@kernel
def _standardize_values(
    values: NDArray,
    bounds: NDArray,
    n_features: int,
    tolerance: float,
    out: NDArray,
    offsets: NDArray,
    varies: NDArray,
) -> None:
    for i in range(len(varies)):
        row, unit = values[bounds[i] : bounds[i + 1]], out[bounds[i] : bounds[i + 1]]
        scale = 1.0
        mean, squares = _mean_and_squares(row, n_features, scale)
        if not 1e-200 < squares < 1e200:
            scale = safe_scale(row)
            mean, squares = _mean_and_squares(row, n_features, scale)

        factor = 0.0
        if not squares <= n_features * (tolerance * mean) ** 2:
            factor, varies[i] = 1 / math.sqrt(squares), True
        if len(row) < n_features:
            offsets[i], mean = mean * factor, 0.0
        for j in range(len(row)):
            unit[j] = (row[j] * scale - mean) * factor


@kernel(fastmath=VECTORIZE)
def _mean_and_squares(row: NDArray, n_features: int, scale: float) -> tuple[float, float]:
    """Return the mean and the sum of squared deviations of a scaled row padded with zeros."""
    mean = 0.0
    for j in range(len(row)):
        mean += _deviation(row[j], scale, 0.0)
    mean /= n_features

    # The sum of the deviations corrects the rounding error of the mean.
    n_zeros = n_features - len(row)
    total, squares = -n_zeros * mean, n_zeros * mean * mean
    for j in range(len(row)):
        deviation = _deviation(row[j], scale, mean)
        total += deviation
        squares += deviation * deviation
    return mean + total / n_features, squares - total * total / n_features


@kernel(fastmath=False)
def _deviation(value: float, scale: float, origin: float) -> float:
    """Keep these two operations in their order, inside sums that may be reordered."""
    return value * scale - origin


@kernel
def safe_scale(values: NDArray) -> float:
    """Return a power of two that brings the values to where their squares fit in float64."""
    peak = 0.0
    for value in values:
        peak = max(peak, abs(value))
    return math.ldexp(1.0, -max(math.frexp(peak)[1], -1000))
