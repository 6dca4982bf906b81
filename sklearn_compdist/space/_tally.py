"""Sparse counts: summing contexts by row, and adding up the sums of shards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy import sparse

from sklearn_compdist._bytes import prefetch
from sklearn_compdist._kernels import kernel

# A span is a range of `TokenContexts.columns`. One int64 holds its start, its length, and the
# offset of an entry to skip, which is the token itself.
NO_SKIP = 0xFFFF


class TokenContexts(NamedTuple):
    """The contexts of each token of a passage. Neighbours share entries of `columns`."""

    columns: np.ndarray  # int32
    spans: np.ndarray  # int64, one for each token


@kernel(inline="always")
def span(start: int, stop: int, skipped: int) -> np.int64:
    return (np.int64(start) << 32) | ((stop - start) << 16) | skipped


def tally(contexts: TokenContexts, rows: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Sum each token's contexts into its row, as int64. A row past the last leaves a token out."""
    stops, spans = np.zeros(shape[0], np.int64), np.empty(len(rows), np.int64)
    size = _sort_spans(contexts.spans, rows, shape[1], stops, spans)
    counts, indices, indptr = _room(size, shape)
    _sum_spans(
        contexts.columns, spans, stops, np.zeros(shape[1], np.int64), counts, indices, indptr
    )
    return _matrix(counts, indices, indptr, shape)


def add(parts: Sequence[sparse.csr_array]) -> sparse.csr_array:
    """Add matrices of counts. A row's columns stay in the order of their first appearance."""
    shape = parts[0].shape
    if len(parts) == 1:
        return parts[0]
    stacked = sparse.vstack(parts, format="csr")
    counts, indices, indptr = _room(stacked.nnz, shape)
    _sum_layers(
        stacked.data,
        stacked.indices.astype(np.int32, copy=False),
        stacked.indptr.astype(np.int64),
        np.zeros(shape[1], np.int64),
        counts,
        indices,
        indptr,
    )
    return _matrix(counts, indices, indptr, shape)


def row_block(matrix: sparse.csr_array, start: int, stop: int) -> sparse.csr_array:
    """`matrix[start:stop]`, without a look at each entry."""
    first, last = matrix.indptr[start], matrix.indptr[stop]
    arrays = matrix.data[first:last], matrix.indices[first:last], matrix.indptr[start : stop + 1]
    return sparse.csr_array((*arrays[:2], arrays[2] - first), (stop - start, matrix.shape[1]))


def _room(size: int, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # The kernels write one entry ahead.
    return np.empty(size + 1, np.int64), np.empty(size + 1, np.int32), np.zeros(shape[0] + 1, "i8")


def _matrix(
    counts: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    counts.resize(indptr[-1], refcheck=False)
    indices.resize(indptr[-1], refcheck=False)
    if indptr[-1] < 2**31:
        indptr = indptr.astype(np.int32)  # or scipy would widen the indices
    return sparse.csr_array((counts, indices, indptr), shape)


@kernel
def _sort_spans(
    spans: np.ndarray, rows: np.ndarray, n_columns: int, stops: np.ndarray, by_row: np.ndarray
) -> int:
    """Sort the spans by row, and return the most entries that their sums can have."""
    lengths = np.zeros(len(stops), np.int64)
    for token in range(len(rows)):
        row = uint64(rows[token])
        if row < uint64(len(stops)):
            stops[row] += 1
            lengths[row] += (spans[token] >> 16) & 0xFFFF
    total = 0
    for place in range(len(stops)):
        stops[place], total = total, total + stops[place]
    for token in range(len(rows)):
        row = uint64(rows[token])
        if row < uint64(len(stops)):
            by_row[uint64(stops[row])] = spans[token]
            stops[row] += 1
    return np.minimum(lengths, n_columns).sum()


@kernel
def _sum_spans(
    columns: np.ndarray,
    spans: np.ndarray,
    stops: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
) -> None:
    size = first = 0
    for row in range(len(stops)):
        for token in range(first, stops[row]):
            prefetch(columns, spans[min(token + 8, len(spans) - 1)] >> 32)
            packed = spans[token]
            start, skipped = packed >> 32, packed & 0xFFFF
            for place in range((packed >> 16) & 0xFFFF):
                column = uint64(columns[uint64(start + place)])
                indices[uint64(size)] = column  # overwritten unless `size` grows
                size += (sums[column] == 0) & (place != skipped)
                sums[column] += place != skipped
        first = stops[row]
        _close_row(row, size, sums, counts, indices, indptr)


@kernel
def _sum_layers(
    layer_counts: np.ndarray,
    layer_indices: np.ndarray,
    layer_indptr: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
) -> None:
    size, n_rows = 0, len(indptr) - 1
    for row in range(n_rows):
        for layer_row in range(row, len(layer_indptr) - 1, n_rows):
            for entry in range(layer_indptr[layer_row], layer_indptr[layer_row + 1]):
                column = uint64(layer_indices[uint64(entry)])
                indices[uint64(size)] = column
                size += sums[column] == 0
                sums[column] += layer_counts[uint64(entry)]
        _close_row(row, size, sums, counts, indices, indptr)


@kernel(inline="always")
def _close_row(
    row: int,
    size: int,
    sums: np.ndarray,
    counts: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
) -> None:
    for entry in range(indptr[row], size):
        column = uint64(indices[uint64(entry)])
        counts[uint64(entry)] = sums[column]
        sums[column] = 0
    indptr[row + 1] = size
