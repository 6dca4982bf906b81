"""Weighted sums over runs of words."""

import numpy as np

from sklearn_compdist._kernels import kernel


@kernel(plain_seconds=lambda table, slots, scales, starts: 4e-7 * table.shape[1] * np.ptp(starts))
def sum_rows(
    table: np.ndarray, slots: np.ndarray, scales: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """For each run of words, the sum of their scaled vectors."""
    sums = np.zeros((len(starts) - 1, table.shape[1]))
    for run in range(len(sums)):
        total = sums[run]
        for word in range(starts[run], starts[run + 1]):
            scale, vector = scales[word], table[slots[word]]
            for column in range(len(total) if scale else 0):
                total[column] += scale * vector[column]
    return sums
