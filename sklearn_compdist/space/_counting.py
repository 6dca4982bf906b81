"""Co-occurrence counts, summed over groups of token positions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np
from scipy import sparse

from sklearn_compdist._parallel import parallel_map
from sklearn_compdist.corpus import Corpus

_POSITIONS_PER_BATCH = 1 << 17
_POSITIONS_PER_TASK = 1 << 21


@numba.njit(nogil=True, cache=True)
def _tally(
    columns: np.ndarray, starts: np.ndarray, n_columns: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count the columns between each start and the next, as the arrays of a CSR matrix."""
    indptr = np.zeros(len(starts), np.int64)
    indices = np.empty(len(columns) + 1, np.int32)
    counts = np.empty(len(columns), np.float64)
    tally = np.zeros(n_columns, np.int64)
    size = 0
    for row in range(len(starts) - 1):
        for column in columns[starts[row] : starts[row + 1]]:
            indices[size] = column
            size += tally[column] == 0
            tally[column] += 1
        for entry in range(indptr[row], size):
            counts[entry] = tally[indices[entry]]
            tally[indices[entry]] = 0
        indptr[row + 1] = size
    return counts[:size].copy(), indices[:size].copy(), indptr


@dataclass(frozen=True, eq=False)
class Counter:
    """Counts the basis words around tokens. Counts are float64, which is exact up to 2⁵³."""

    corpus: Corpus
    basis: np.ndarray  # Word ids.
    kind: str
    window: int

    def count(self, groups: Iterable[np.ndarray]) -> sparse.csr_array:
        """One row for each group of positions."""
        columns = np.full(len(self.corpus.words), -1, np.int32)
        columns[self.basis] = np.arange(len(self.basis))
        blocks: list[sparse.csr_array] = []
        for batch, continues in _batches(groups):
            found = self.corpus.count_contexts(
                np.concatenate(batch), columns, len(self.basis), kind=self.kind, window=self.window
            )
            starts = found.indptr[np.cumsum([0, *map(len, batch)])].astype(np.int64)
            arrays = _tally(found.indices.astype(np.int32, copy=False), starts, len(self.basis))
            block = sparse.csr_array(arrays, shape=(len(batch), len(self.basis)))
            blocks.append(blocks.pop() + block if continues else block)
        return sparse.vstack(blocks, format="csr")

    def count_words(self, n_words: int, n_jobs: int | None) -> sparse.csr_array:
        """One row for each of the most frequent words."""
        tokens_before = np.cumsum(self.corpus.word_counts[:n_words])
        cuts = np.flatnonzero(np.diff(tokens_before // _POSITIONS_PER_TASK)) + 1
        tasks = [range(a, b) for a, b in zip([0, *cuts], [*cuts, n_words], strict=True)]
        blocks = parallel_map(self._count_ids, tasks, n_jobs, "Counting contexts")
        return sparse.vstack(list(blocks), format="csr")

    def _count_ids(self, ids: Sequence[int]) -> sparse.csr_array:
        return self.count(self.corpus.occurrences(self.corpus.words[id_]) for id_ in ids)


def _batches(groups: Iterable[np.ndarray]) -> Iterator[tuple[list[np.ndarray], bool]]:
    """Gather small groups and split large ones; the flag marks the rest of a split group."""
    batch: list[np.ndarray] = []
    size = 0
    for group in groups:
        if batch and size + len(group) > _POSITIONS_PER_BATCH:
            yield batch, False
            batch, size = [], 0
        if len(group) > _POSITIONS_PER_BATCH:
            for start in range(0, len(group), _POSITIONS_PER_BATCH):
                yield [group[start : start + _POSITIONS_PER_BATCH]], start > 0
        else:
            batch.append(group)
            size += len(group)
    if batch:
        yield batch, False
