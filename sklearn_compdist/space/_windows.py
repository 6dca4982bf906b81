"""Contexts that are the words near a token."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus import MAX_SENTENCE_TOKENS, Corpus
from sklearn_compdist.space._passage import Passage
from sklearn_compdist.space._tally import NO_SKIP, TokenContexts, span


@dataclass(frozen=True, eq=False)
class WindowBasis:
    """Dimensions that are words within `reach` tokens, inside the sentence."""

    features: np.ndarray  # Word ids.
    reach: int

    @classmethod
    def of(cls, words: np.ndarray, context: str, window: int) -> "WindowBasis":
        reach = MAX_SENTENCE_TOKENS if context == "sentence" else min(window, MAX_SENTENCE_TOKENS)
        return cls(words, int(reach))

    def __len__(self) -> int:
        return len(self.features)

    def names(self, corpus: Corpus) -> list[str]:
        return [corpus.words[id_] for id_ in self.features]

    def contexts(self, passage: Passage, words: np.ndarray) -> TokenContexts:
        word_columns = np.full(self.features.max(initial=0) + 2, -1, np.int32)
        word_columns[self.features] = np.arange(len(self))
        contexts = TokenContexts(np.empty(len(words) + 1, np.int32), np.empty(len(words), np.int64))
        _fill(words, passage.starts, word_columns, self.reach, *contexts)
        return contexts


@kernel
def _fill(
    words: np.ndarray,
    starts: np.ndarray,
    word_columns: np.ndarray,
    reach: int,
    columns: np.ndarray,
    spans: np.ndarray,
) -> None:
    n_before = np.empty(np.diff(starts).max() + 1, np.int64)
    size = 0
    for sentence in range(len(starts) - 1):
        start, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        for place in range(length):
            n_before[place] = size
            column = word_columns[uint64(min(words[start + place], len(word_columns) - 1))]
            columns[uint64(size)] = column  # overwritten unless `size` grows
            size += column >= 0
        n_before[length] = size
        for place in range(length):
            first = n_before[uint64(max(place - reach, 0))]
            last = n_before[uint64(min(place + reach + 1, length))]
            is_in_basis = n_before[place + 1] > n_before[place]
            own = n_before[place] - first if is_in_basis else NO_SKIP
            spans[start + place] = span(first, last, own)
