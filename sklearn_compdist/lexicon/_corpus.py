"""The lexicon that computes its answers from a corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import slices
from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist.corpus import ROLES, Corpus
from sklearn_compdist.lexicon._base import Lexicon
from sklearn_compdist.lexicon._uses import Uses
from sklearn_compdist.senses import mean_vectors
from sklearn_compdist.space import fit_space

_POSITIONS_PER_BATCH = 1 << 17


@dataclass(frozen=True, eq=False, repr=False)
class CorpusLexicon(Lexicon):
    """What `Lexicon.from_corpus` gives. It knows every word, and keeps its work in the cache."""

    index: Corpus | None

    def _phrase_vectors(
        self, row: int, roles: tuple[str, ...], phrases: Sequence[Uses]
    ) -> np.ndarray:
        """Count each phrase as if it were a word.

        A space that was not counted in this corpus has no weights to give a new word. There a
        phrase is the mean vector of the content words within five tokens of its uses.
        """
        space, corpus, groups = self.space, self._corpus, [uses.positions for uses in phrases]
        if hasattr(space, "count_vectors") and corpus == getattr(space, "corpus_", None):
            return space.count_vectors(groups)
        rows, n_rows = space.corpus_rows(corpus, contexts_only=True), len(self.vectors)
        positions = np.concatenate(groups)
        owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        counts = sparse.csr_array((len(groups), n_rows))
        for batch in slices(len(positions), _POSITIONS_PER_BATCH):
            found = corpus.count_contexts(positions[batch], rows, n_rows, kind="window", window=5)
            entries = np.repeat(owners[batch], np.diff(found.indptr)), found.indices
            counts += sparse.csr_array((found.data, entries), counts.shape, np.float64)
        return mean_vectors(counts, self.vectors)

    @property
    def _corpus(self) -> Corpus:
        self._require_index()
        assert self.index is not None
        return self.index

    def _with_space(self, space: Any) -> Self:
        fitted, corpus = fit_space(space, self.index, self.n_jobs)
        return replace(self, index=corpus, _selected=fitted)

    def _arguments(self, word: str, roles: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray]:
        if word not in self._corpus.word_ids and self._corpus.is_parsed:
            return np.empty(0, np.int64), np.empty((0, len(roles or ROLES)), np.int32)
        return self._corpus.arguments(word, roles, active_only=self.active_only)

    def _linked_words(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        corpus, n_words = self._corpus, len(self._corpus.words)
        positions = corpus.occurrences(word) if word in corpus.word_ids else np.empty(0, np.int64)
        ids = memoized(("ids", n_words), lambda: np.arange(n_words, dtype=np.int32), 4 * n_words)
        kind = "dependency" if corpus.is_parsed else "window"
        linked = [
            corpus.count_contexts(positions[batch], ids, n_words, kind=kind, window=3).indices
            for batch in slices(len(positions), _POSITIONS_PER_BATCH)
        ]
        return np.unique(np.concatenate([ids[:0], *linked]), return_counts=True)

    def _label(self, word: str, positions: np.ndarray) -> np.ndarray:
        assert self.inventory is not None
        return self.inventory.label(word, positions)

    def _cached(self, key: tuple, compute: Callable[[], Arrays]) -> Arrays:
        return cached(key, compute)
