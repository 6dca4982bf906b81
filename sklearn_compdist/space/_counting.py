"""Count the contexts of every word, shard by shard, or those of groups of tokens."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Protocol

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import cuts
from sklearn_compdist._cache import Arrays, checkpoint
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._pages import release_pages
from sklearn_compdist._parallel import count_workers, meanwhile, parallel_map
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.space._passage import Passage
from sklearn_compdist.space._tally import TokenContexts, add, row_block, tally

SHARD_TOKENS = 1 << 22
_SHARDS_PER_WAVE = 8
_SECONDS_PER_CHECKPOINT = 20
_ENTRIES_PER_BLOCK = 1 << 21
_POSITIONS_PER_BATCH = 1 << 17
_PARTS = ("data", "indices", "indptr")


class Basis(Protocol):
    """The dimensions of a space."""

    def __len__(self) -> int: ...

    def contexts(self, passage: Passage, words: np.ndarray) -> TokenContexts:
        """The columns that each token of a passage counts."""
        ...


@contextmanager
def count_words(
    corpus: Corpus, basis: Basis, n_words: int, n_jobs: int | None
) -> Iterator[list[sparse.csr_array]]:
    """Count a row for each of the most frequent words, and give blocks of these rows.

    The running total goes to the cache now and then, on an interruption and at the end. The
    last write runs beside the ``with`` block, which may replace blocks but must not change one.
    """
    shards = _shards(corpus)
    entries = np.minimum(4 * corpus.word_counts[:n_words], len(basis))
    bounds = cuts(entries, _ENTRIES_PER_BLOCK)
    count_shard = partial(_count_shard, corpus, basis, n_words)
    wave = max(_SHARDS_PER_WAVE, 2 * count_workers(n_jobs))
    key = fingerprint(corpus.fingerprint, vars(basis), bounds, shards)
    with checkpoint(("counts", key)) as stored:
        total = _Total(bounds, len(basis), stored.load(), n_jobs)
        n_saved, saved_at = total.n_shards, time.monotonic()
        try:
            # In waves, because joblib runs ahead of a slow consumer without limit.
            for first in progress(range(n_saved, len(shards), wave), "Counting contexts"):
                for part in parallel_map(count_shard, shards[first : first + wave], n_jobs, None):
                    total.parts.append(part)
                if total.is_worth_adding():
                    total.add_parts()
                if time.monotonic() - saved_at > _SECONDS_PER_CHECKPOINT:
                    stored.save(total.arrays())
                    n_saved, saved_at = total.n_shards, time.monotonic()
            total.add_parts()
        except BaseException:
            if total.parts or total.n_shards > n_saved:
                stored.save(total.arrays())
            raise
        blocks = list(total.blocks)

        def save_and_release() -> None:
            if total.n_shards > n_saved:
                stored.save(total.arrays())
            total.blocks = []

        with meanwhile(save_and_release, n_jobs):
            yield blocks


def count_groups(corpus: Corpus, basis: Basis, groups: Iterable[np.ndarray]) -> sparse.csr_array:
    """Count a row for each group of positions."""
    checked = [corpus.check_positions(group).ravel() for group in groups]
    positions = np.concatenate([np.empty(0, np.int64), *checked])
    rows = np.repeat(np.arange(len(checked), dtype=np.int32), list(map(len, checked)))
    shape = len(checked), len(basis)
    parts = [sparse.csr_array(shape, dtype=np.int64)]
    for passage, targets, batch in _passages_around(corpus, positions):
        token_rows = np.full(passage.starts[-1], len(checked), np.int32)
        token_rows[targets] = rows[batch]
        contexts = basis.contexts(passage, corpus.words_at(passage.positions))
        parts.append(tally(contexts, token_rows, shape))
        if len(parts) > _SHARDS_PER_WAVE:
            parts = [add(parts)]
    return add(parts)


class _Total:
    """The sum of the first `n_shards` shards, in blocks of rows, and the next shards' counts."""

    def __init__(
        self, bounds: list[int], n_columns: int, stored: Arrays | None, n_jobs: int | None
    ) -> None:
        self.bounds, self.n_jobs = list(pairwise(bounds)), n_jobs
        self.parts: list[sparse.csr_array] = []
        self.n_shards = 0 if stored is None else int(stored["n_shards"][0])
        self.blocks = [
            sparse.csr_array(
                (stop - start, n_columns)
                if stored is None
                else tuple(stored[f"{part}{start}"] for part in _PARTS),
                shape=(stop - start, n_columns),
                dtype=np.int64,
            )
            for start, stop in self.bounds
        ]

    def is_worth_adding(self) -> bool:
        """Whether the parts are as large as the sum. Adding copies the sum, so it must be rare."""
        return sum(part.nnz for part in self.parts) >= sum(block.nnz for block in self.blocks)

    def add_parts(self) -> None:
        if not self.parts:
            return
        numbers, n_shards = range(len(self.blocks)), self.n_shards + len(self.parts)
        blocks = list(parallel_map(self._add_block, numbers, self.n_jobs, None, share_memory=True))
        self.blocks, self.n_shards, self.parts = blocks, n_shards, []

    def _add_block(self, number: int) -> sparse.csr_array:
        rows = (row_block(part, *self.bounds[number]) for part in self.parts)
        return add([self.blocks[number], *rows])

    def arrays(self) -> Arrays:
        self.add_parts()
        arrays = {"n_shards": np.array([self.n_shards])}
        for (start, _), block in zip(self.bounds, self.blocks, strict=True):
            arrays |= {f"{part}{start}": getattr(block, part) for part in _PARTS}
        return arrays


def _shards(corpus: Corpus) -> list[tuple[int, int]]:
    """Ranges of sentence numbers."""
    firsts = np.searchsorted(corpus.sentence_starts, range(0, corpus.n_tokens, SHARD_TOKENS))
    return list(pairwise(np.unique(np.append(firsts, corpus.n_sentences)).tolist()))


def _count_shard(
    corpus: Corpus, basis: Basis, n_words: int, shard: tuple[int, int]
) -> sparse.csr_array:
    passage = Passage.between(corpus, *shard)
    release_pages(corpus.sentence_starts)
    words = corpus.words_at(passage.positions)
    return tally(basis.contexts(passage, words), words, (n_words, len(basis)))


def _passages_around(
    corpus: Corpus, positions: np.ndarray
) -> Iterator[tuple[Passage, np.ndarray, np.ndarray]]:
    """Yield passages that hold one sentence for each of a batch of `positions`.

    With each come the offsets of those tokens in the passage, and their indices in `positions`.
    """
    order = np.argsort(positions, kind="stable")
    for first in range(0, len(order), _POSITIONS_PER_BATCH):
        batch = order[first : first + _POSITIONS_PER_BATCH]
        sentences = np.searchsorted(corpus.sentence_starts, positions[batch], "right") - 1
        starts = corpus.sentence_starts[sentences]
        lengths = corpus.sentence_starts[sentences + 1] - starts
        for a, b in pairwise(cuts(lengths, SHARD_TOKENS)):
            passage = Passage.of_sentences(corpus, starts[a:b], lengths[a:b])
            yield passage, passage.starts[:-1] + positions[batch[a:b]] - starts[a:b], batch[a:b]
