"""Numbers that describe single words: their weight in a sum, and how far their neighbours lie."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

import numpy as np

from sklearn_compdist._arrays import slices, unit_rows
from sklearn_compdist._cache import memoized

if TYPE_CHECKING:
    from sklearn_compdist.lexicon._base import Lexicon

_HALF_WEIGHT_FREQUENCY = 1e-3
_NEIGHBORS, _COMMON_WORDS = 10, 10_000


def frequency_weights(counts: np.ndarray) -> np.ndarray:
    """The smooth inverse frequency a / (a + p) of Arora, Liang and Ma (2017)."""
    frequencies = counts / max(counts.sum(), 1)
    return (_HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequencies)).astype(np.float32)


def on_demand(
    key: Hashable, n_rows: int, rows: np.ndarray, compute: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A number for each of some rows. It is computed when this process first asks for the row."""
    table = memoized(key, lambda: np.full(n_rows, np.nan), 8 * n_rows)
    if (is_new := np.isnan(table[rows])).any():
        new = np.unique(rows[is_new])
        table[new] = compute(new)
    return table[rows]


def spreads(lexicon: "Lexicon", rows: np.ndarray) -> np.ndarray:
    """Each word's mean cosine distance from its nearest common words, relative to the typical."""
    vectors, key = lexicon.vectors, lexicon._words_key

    def distances(rows: np.ndarray, common: np.ndarray, table: np.ndarray) -> np.ndarray:
        n_nearest, means = min(_NEIGHBORS, len(common) - 1), np.empty(len(rows))
        for batch in slices(len(rows), 512):
            cosines = unit_rows(vectors[rows[batch]]) @ table.T
            cosines[rows[batch, None] == common] = -1
            means[batch] = np.partition(cosines, -n_nearest)[:, -n_nearest:].mean(axis=1)
        return np.maximum(1 - means, 0.05)  # Words with equal vectors must not divide by zero.

    def reference() -> tuple[np.ndarray, np.ndarray, float]:
        common = np.argsort(-lexicon.counts, kind="stable")[:_COMMON_WORDS]
        table, sample = unit_rows(vectors[common]), common[:: 1 + len(common) // 200]
        return common, table, float(np.median(distances(sample, common, table)))

    def compute(rows: np.ndarray) -> np.ndarray:
        n_bytes = vectors[:_COMMON_WORDS].nbytes
        common, table, typical = memoized(("common words", key), reference, n_bytes)
        return distances(rows, common, table) / typical

    return on_demand(("spreads", key), len(vectors), rows, compute)
