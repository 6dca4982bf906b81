"""Products with some rows of a table of vectors, which is never copied whole.

They are float64: products of many factors overflow float32, and its rounding would make a
phrase's result depend visibly on the batch.
"""

from collections.abc import Iterator

import numpy as np

from sklearn_compdist._kernels import kernel
from sklearn_compdist._validation import kernel_input

_FEW_VECTORS = 4  # Up to here, copying rows for BLAS takes longer than the arithmetic.


def project_rows(table: np.ndarray, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """table[rows] @ vectors.T"""
    if len(vectors) <= _FEW_VECTORS and table.flags.c_contiguous:
        return _project(
            kernel_input(table), rows.astype(np.intp), np.array(vectors, float, order="C")
        )
    return np.concatenate([block @ vectors.T for _, block in _blocks(table, rows)])


def mix_rows(table: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """shares.T @ table[rows]"""
    if shares.shape[1] <= _FEW_VECTORS and table.flags.c_contiguous:
        return _mix(kernel_input(table), rows.astype(np.intp), np.array(shares, float, order="C"))
    result = np.zeros((shares.shape[1], table.shape[1]))
    for places, block in _blocks(table, rows):
        result += shares[places].T @ block
    return result


@kernel(fastmath={"contract"})
def add_terms(
    values: np.ndarray, sources: np.ndarray, weights: np.ndarray, targets: np.ndarray, n_sums: int
) -> np.ndarray:
    """For each term, sums[target] += weight * values[source]"""
    sums = np.zeros((n_sums, values.shape[1]))
    for term in range(len(weights)):
        total, row = sums[targets[term]], values[sources[term]]
        for column in range(len(row)):
            total[column] += weights[term] * row[column]
    return sums


def _blocks(table: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows in pieces that stay in the processor's cache."""
    size = max(64, (1 << 16) // table.shape[1])
    for start in range(0, len(rows), size):
        places = slice(start, start + size)
        yield places, table[rows[places]].astype(np.float64, copy=False)


@kernel(fastmath={"reassoc", "contract"})
def _project(table: np.ndarray, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    result = np.empty((len(rows), len(vectors)))
    for place in range(len(rows)):
        row = table[rows[place]]
        for number in range(len(vectors)):
            vector, total = vectors[number], 0.0
            for column in range(len(row)):
                total += row[column] * vector[column]
            result[place, number] = total
    return result


@kernel(fastmath={"contract"})
def _mix(table: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    result = np.zeros((shares.shape[1], table.shape[1]))
    for place in range(len(rows)):
        row = table[rows[place]]
        for number in range(len(result)):
            total, share = result[number], shares[place, number]
            for column in range(len(row)):
                total[column] += share * row[column]
    return result
