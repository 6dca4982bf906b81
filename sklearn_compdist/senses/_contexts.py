"""Context vectors: the mean of the vectors of the words around an occurrence."""

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._kernels import kernel
from sklearn_compdist._validation import kernel_input


@kernel(fastmath={"contract", "reassoc"})
def _inverse_length(vector: np.ndarray) -> float:
    square = 0.0
    for column in range(len(vector)):
        square += np.float64(vector[column]) * vector[column]
    return square**-0.5 if square > 0 else 0.0


@kernel(fastmath={"contract"})
def _mean_rows(
    indptr: np.ndarray, indices: np.ndarray, counts: np.ndarray, vectors: np.ndarray, unit: bool
) -> np.ndarray:
    means = np.zeros((len(indptr) - 1, vectors.shape[1]), vectors.dtype)
    shares = np.empty(len(counts), vectors.dtype)
    for row in range(len(means)):
        mean, start, stop = means[row], indptr[row], indptr[row + 1]
        total = vectors.dtype.type(counts[start:stop].sum())
        for entry in range(start, stop):
            shares[entry] = vectors.dtype.type(counts[entry]) / total
            if unit:
                shares[entry] *= vectors.dtype.type(_inverse_length(vectors[indices[entry]]))
        # Reading four vectors at once hides most of the wait for memory.
        for i in range(start, stop - 3, 4):
            a, b, c, d = shares[i], shares[i + 1], shares[i + 2], shares[i + 3]
            p, q = vectors[indices[i]], vectors[indices[i + 1]]
            r, s = vectors[indices[i + 2]], vectors[indices[i + 3]]
            for j in range(len(mean)):
                mean[j] = mean[j] + a * p[j] + b * q[j] + c * r[j] + d * s[j]
        for i in range(stop - (stop - start) % 4, stop):
            a, p = shares[i], vectors[indices[i]]
            for j in range(len(mean)):
                mean[j] += a * p[j]
    return means


def mean_vectors(
    counts: sparse.csr_array, vectors: np.ndarray, *, unit: bool = False, rows: range | None = None
) -> np.ndarray:
    """For each row of word counts, the mean of those words' vectors; zero for an empty row.

    With `unit` each word is first scaled to length 1. `rows` takes some consecutive rows, far
    more quickly than slicing `counts` would.
    """
    indptr = counts.indptr if rows is None else counts.indptr[rows.start : rows.stop + 1]
    entries = slice(indptr[0], indptr[-1])
    return _mean_rows(
        (indptr - indptr[0]).astype(np.int64, copy=False),
        counts.indices[entries].astype(np.int32, copy=False),
        counts.data[entries].astype(np.float32, copy=False),
        kernel_input(vectors),
        unit,
    )


def project_means(
    counts: sparse.csr_array, vectors: np.ndarray, axes: np.ndarray, *, unit: bool = False
) -> np.ndarray:
    """`mean_vectors(counts, vectors) @ axes.T`, at a cost that follows the distinct words."""
    is_used = np.zeros(len(vectors), bool)
    is_used[counts.indices] = True
    used = np.flatnonzero(is_used)
    projected = np.zeros((len(vectors), len(axes)), vectors.dtype)
    axes = axes.astype(vectors.dtype)
    for start in range(0, len(used), 128):  # Small enough to stay in the processor's cache.
        rows = used[start : start + 128]
        projected[rows] = (unit_rows(vectors[rows]) if unit else vectors[rows]) @ axes.T
    return mean_vectors(counts, projected)
