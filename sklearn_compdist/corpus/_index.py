"""The occurrence index.

The tokens are cut into blocks, and each block's positions are sorted by word on their own. So
building takes bounded memory, and a position is stored in 32 bits, relative to its block. A run
is one word's positions in one block, and has the key ``block * n_words + word``.
"""

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel
from sklearn_compdist._parallel import parallel_stream
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus._writer import DTYPES, Writer, array_file, read_array

BLOCK_TOKENS = 2**22


def build_index(writer: Writer, n_jobs: int | None) -> None:
    """Write the index of the tokens and words that a writer holds."""
    n_words = writer.length("word_counts")
    starts = range(0, writer.length("tokens"), BLOCK_TOKENS)
    sort = partial(_sort_block, writer.folder, starts.step, n_words)
    writer.append(index_blocks=np.array(starts), index_runs=np.array([0]))
    with closing(parallel_stream(sort, starts, n_jobs)) as results:
        blocks = progress(results, "Indexing", total=len(starts), unit="block")
        for block, (order, words, stops) in enumerate(blocks):
            writer.append(
                index_positions=order,
                index_keys=block * n_words + words,
                index_runs=starts[block] + stops,
            )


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
    folder: Path, n_tokens: int, n_words: int, start: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the positions by word, the words that occur, and where the run of each stops."""
    tokens = read_array(folder, "tokens", start, n_tokens)
    order, stops = np.empty(len(tokens), np.uint32), np.zeros(n_words, np.uint32)
    type_words = np.memmap(array_file(folder, "type_words"), DTYPES["type_words"], "r")
    words = np.empty(min(len(tokens), n_words), np.int64)
    words = words[: _counting_sort(tokens, np.asarray(type_words), order, stops, words)]
    return order, words, stops[words].astype(np.int64)


@kernel
def _counting_sort(
    tokens: np.ndarray,
    type_words: np.ndarray,
    order: np.ndarray,
    cursors: np.ndarray,
    words: np.ndarray,
) -> int:
    """Sort the positions by word, overwriting `tokens`; return how many `words` occur."""
    for position in range(len(tokens)):
        tokens[position] = type_words[uint64(tokens[position])]
        cursors[uint64(tokens[position])] += 1
    total = n_found = 0
    for word in range(len(cursors)):
        if cursors[word]:
            cursors[word], total = total, total + cursors[word]
            words[n_found] = word
            n_found += 1
    for position in range(len(tokens)):
        cursor = uint64(tokens[position])
        order[cursors[cursor]] = position
        cursors[cursor] += 1
    return n_found
