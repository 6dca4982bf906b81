"""Weighted sums over runs of words."""

import numpy as np

from sklearn_compdist._kernels import kernel


@kernel(plain_seconds=lambda table, slots, scales, starts: 1e-5 * (starts[-1] - starts[0]))
def sum_rows(
    table: np.ndarray, slots: np.ndarray, scales: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """For each run of words, the sum of their scaled vectors."""
    sums, term = np.zeros((len(starts) - 1, table.shape[1])), np.empty(table.shape[1])
    for run in range(len(sums)):
        total = sums[run]
        for word in range(starts[run], starts[run + 1]):
            if scales[word]:
                total += np.multiply(table[slots[word]], scales[word], term)
    return sums
