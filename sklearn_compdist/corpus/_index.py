"""The occurrence index.

The tokens are cut into blocks, and each block's positions are sorted by word on their own. So
building takes bounded memory, and a position is stored in 32 bits, relative to its block. A run
is one word's positions in one block, and has the key ``block * n_words + word``.
"""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from numba import njit

from sklearn_compdist.corpus._parallel import map_in_order

BLOCK_TOKENS = 2**23


def build_index(
    tokens: np.ndarray, type_words: np.ndarray, n_words: int, n_jobs: int | None
) -> Iterator[dict[str, np.ndarray]]:
    """Yield the pieces of the stored index arrays, block by block."""
    starts = range(0, len(tokens), BLOCK_TOKENS)
    blocks = [tokens[start : start + BLOCK_TOKENS] for start in starts]
    sort = partial(_sort_block, type_words=type_words, n_words=n_words)
    yield {"index_blocks": np.array(starts), "index_runs": np.array([0])}
    for block, (order, words, stops) in enumerate(map_in_order(sort, blocks, "Indexing", n_jobs)):
        yield {
            "index_positions": order,
            "index_keys": block * n_words + words,
            "index_runs": starts[block] + stops,
        }


def find_occurrences(arrays: Mapping[str, np.ndarray], word_id: int) -> np.ndarray:
    """Return a word's positions in ascending order."""
    blocks, keys, runs = arrays["index_blocks"], arrays["index_keys"], arrays["index_runs"]
    wanted = np.arange(len(blocks)) * len(arrays["word_counts"]) + word_id
    found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    present = keys[found] == wanted
    return np.concatenate(
        [
            np.add(arrays["index_positions"][runs[run] : runs[run + 1]], start, dtype=np.int64)
            for run, start in zip(found[present], blocks[present], strict=True)
        ]
    )


def _sort_block(
    tokens: np.ndarray, type_words: np.ndarray, n_words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the positions by word, the words that occur, and where the run of each stops."""
    order, stops = np.empty(len(tokens), np.uint32), np.zeros(n_words, np.uint32)
    _counting_sort(np.asarray(tokens), np.asarray(type_words), order, stops)
    words = np.flatnonzero(np.diff(stops, prepend=0))
    return order, words, stops[words].astype(np.int64)


@njit(nogil=True, cache=True)
def _counting_sort(
    tokens: np.ndarray, type_words: np.ndarray, order: np.ndarray, cursors: np.ndarray
) -> None:
    for position in range(len(tokens)):
        cursors[type_words[tokens[position]]] += 1
    total = 0
    for word in range(len(cursors)):
        cursors[word], total = total, total + cursors[word]
    for position in range(len(tokens)):
        word = type_words[tokens[position]]
        order[cursors[word]] = position
        cursors[word] += 1
