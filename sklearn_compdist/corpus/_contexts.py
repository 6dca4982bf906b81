"""Count the words around token positions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sklearn_compdist._bytes import prefetch
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import MAX_SENTENCE_TOKENS
from sklearn_compdist.corpus._prepositions import preposition_above
from sklearn_compdist.corpus.grammar import sentence_bounds

KINDS = ("sentence", "window", "dependency")


def count_contexts(
    arrays: Mapping[str, np.ndarray],
    grammar: tuple[np.ndarray, ...] | None,
    positions: np.ndarray,
    columns: np.ndarray,
    n_columns: int,
    kind: str,
    window: int,
) -> csr_array:
    """Return a row of context counts per position. The arguments have been checked.

    Dependency contexts need `grammar`: each relation's kind, and which words are prepositions.
    """
    shared = arrays["tokens"], arrays["type_words"], arrays["places"], positions, columns
    fill: Callable[..., int]
    extra: tuple[Any, ...]
    if grammar is not None:
        governors = np.empty(MAX_SENTENCE_TOKENS, np.int64)
        fill, extra = (
            _fill_linked,
            (arrays["heads"], arrays["relations"], *grammar, governors),
        )
    else:
        reach = MAX_SENTENCE_TOKENS if kind == "sentence" else min(window, MAX_SENTENCE_TOKENS)
        fill, extra = _fill_near, (int(reach),)

    # A kernel stops at the first row that might not fit, and goes on in a larger buffer.
    indptr = np.zeros(len(positions) + 1, np.int64)
    indices = np.empty(16 * len(positions) + MAX_SENTENCE_TOKENS, np.int32)
    row = 0
    while (row := fill(*shared, indptr, indices, row, *extra)) < len(positions):
        indices.resize(2 * len(indices), refcheck=False)
    indices.resize(indptr[-1], refcheck=False)

    if len(indices) and indices.max() >= n_columns:
        raise ValueError(f"columns holds {indices.max()}, but n_columns is {n_columns}.")
    if len(indices) < 2**31:
        indptr = indptr.astype(np.int32)  # or scipy would widen the indices
    data = np.ones(len(indices), np.float32)
    return csr_array((data, indices, indptr), shape=(len(positions), n_columns))


@kernel
def _fill_near(
    tokens: np.ndarray,
    type_words: np.ndarray,
    places: np.ndarray,
    positions: np.ndarray,
    columns: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    first_row: int,
    reach: int,
) -> int:
    size = indptr[first_row]
    for row in range(first_row, len(positions)):
        if size + MAX_SENTENCE_TOKENS > len(indices):
            return row
        # A word's tokens lie far apart, so without this the loop mostly waits for memory.
        ahead = positions[min(row + 8, len(positions) - 1)]
        for other in (ahead - 6, ahead + 6):
            prefetch(tokens, other)
            prefetch(places, other)
        position = positions[row]
        start = position - (places[position] if places[position] < reach else reach)
        for other in range(start, position + reach + 1):
            if other > position and (other == len(places) or places[other] == 0):
                break
            column = columns[type_words[tokens[other]]]
            indices[size] = column  # overwritten unless `size` grows
            size += (column >= 0) & (other != position)
        indptr[row + 1] = size
    return len(positions)


@kernel
def _fill_linked(
    tokens: np.ndarray,
    type_words: np.ndarray,
    places: np.ndarray,
    positions: np.ndarray,
    columns: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    first_row: int,
    heads: np.ndarray,
    relations: np.ndarray,
    kinds: np.ndarray,
    is_preposition: np.ndarray,
    governors: np.ndarray,
) -> int:
    size = indptr[first_row]
    for row in range(first_row, len(positions)):
        if size + MAX_SENTENCE_TOKENS > len(indices):
            return row
        ahead = positions[min(row + 8, len(positions) - 1)]
        for other in (ahead - 16, ahead, ahead + 16):
            prefetch(tokens, other)
            prefetch(places, other)
            prefetch(heads, other)
            prefetch(relations, other)
        position = positions[row]
        start, stop = sentence_bounds(places, position)
        for token in range(start, stop):
            governors[token - start] = token + heads[token]  # a root governs itself
        # Give prepositions the shape they have in UD: sit > on > chair becomes sit > chair > on.
        for token in range(start, stop):
            head = token + heads[token]
            is_under_adp = is_preposition[type_words[tokens[head]]]
            first = preposition_above(token, heads, relations, kinds, is_under_adp)
            if first >= 0:
                governors[head - start] = governors[first - start] = token
                governors[token - start] = first + heads[first] if heads[first] else token
        for other in range(start, stop):
            linked = governors[other - start] == position or governors[position - start] == other
            if linked and other != position:
                column = columns[type_words[tokens[other]]]
                indices[size] = column
                size += column >= 0
        indptr[row + 1] = size
    return len(positions)
