"""Whole sentences, read out of a corpus for counting."""

from dataclasses import dataclass

import numpy as np

from sklearn_compdist.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Passage:
    """Some sentences of a corpus, end to end."""

    corpus: Corpus
    positions: slice | np.ndarray
    starts: np.ndarray  # Where each sentence starts in the passage, then its length.

    @classmethod
    def between(cls, corpus: Corpus, first: int, last: int) -> "Passage":
        """The sentences from number `first` up to, but without, number `last`."""
        starts = corpus.sentence_starts[first : last + 1]
        return cls(corpus, slice(int(starts[0]), int(starts[-1])), starts - starts[0])

    @classmethod
    def of_sentences(cls, corpus: Corpus, firsts: np.ndarray, lengths: np.ndarray) -> "Passage":
        """The sentences that start at the positions `firsts`."""
        starts = np.append(0, np.cumsum(lengths))
        return cls(corpus, np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1]), starts)
