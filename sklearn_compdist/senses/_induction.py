"""The senses of corpus words, induced on demand and cached."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from xxhash import xxh3_64_intdigest

from sklearn_compdist._cache import Arrays, cached, recall, remember
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._parallel import parallel_map, single_blas_thread
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.senses._contexts import mean_vectors, project_means
from sklearn_compdist.senses._inducer import WardPearsonSenseInducer
from sklearn_compdist.senses._pearson import standardize_rows
from sklearn_compdist.space import Space

# Parameters by which clusterers state the fewest samples that they accept.
_SIZE_PARAMETERS = ("n_clusters", "n_components", "min_samples", "min_cluster_size", "n_neighbors")
_POSITIONS_PER_BATCH = 1 << 18
_BACKGROUND_WORDS = 20_000


@dataclass(frozen=True, eq=False)
class WordSenses:
    """The clustered occurrences of one word. A word with no contexts has no centroids."""

    positions: np.ndarray
    labels: np.ndarray
    centroids: np.ndarray

    @cached_property
    def axes(self) -> np.ndarray:
        """A context's products with these rank the senses as Pearson's r does."""
        return standardize_rows(self.centroids.astype(np.float64))

    @cached_property
    def scales(self) -> np.ndarray:
        """One over the length of each centred centroid; 0 for a constant one."""
        lengths = self.centroids.std(axis=1, dtype=np.float64) * self.centroids.shape[1] ** 0.5
        return 1 / np.where(np.ptp(self.centroids, axis=1) > 0, lengths, np.inf)


def _adapted(clusterer: BaseEstimator, contexts: np.ndarray) -> BaseEstimator:
    """A clone. A rare word gets the senses that its contexts allow, and not just one."""
    clusterer = clone(clusterer)
    if isinstance(clusterer, WardPearsonSenseInducer):
        clusterer._check_parameters()
        distinct = set()
        for row in contexts:
            distinct.add(row.tobytes())
            if len(distinct) > clusterer.min_senses:
                return clusterer
        if len(distinct) > 2:
            clusterer.set_params(min_senses=len(distinct) - 1, max_senses=len(distinct) - 1)
    return clusterer


def cluster_contexts(
    clusterer: BaseEstimator, contexts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Labels from any clusterer, numbered by falling size with -1 for noise, and centroids."""
    needed = [
        value
        for name, value in clusterer.get_params().items()
        if name.rpartition("__")[2] in _SIZE_PARAMETERS and isinstance(value, int)
    ]
    labels = np.zeros(len(contexts), np.intp)
    if len(contexts) > max([2, *needed]) and any((row != contexts[0]).any() for row in contexts):
        found = np.asarray(_adapted(clusterer, contexts).fit_predict(contexts))
        if (found >= 0).any():
            _, inverse, sizes = np.unique(
                found[found >= 0], return_inverse=True, return_counts=True
            )
            labels[found < 0] = -1
            labels[found >= 0] = np.argsort(np.argsort(-sizes, kind="stable"))[inverse]
    members = sparse.csr_array(labels == np.arange(labels.max(initial=-1) + 1)[:, None])
    return labels, mean_vectors(members, contexts)


@dataclass(frozen=True, eq=False)
class SenseInventory:
    """Induces each word's senses from the corpus alone, so no phrase affects another."""

    corpus: WordIndex
    space: Space
    clusterer: BaseEstimator
    context: str
    window: int
    max_contexts: int
    seed: int
    unit_words: bool = False  # Whether context words are scaled to length 1.

    @cached_property
    def key(self) -> str:
        return fingerprint(
            self.corpus.fingerprint,
            self.space.fingerprint_,
            (self.clusterer, self.context, self.window, self.max_contexts, self.seed),
            self.unit_words,
        )

    @cached_property
    def background(self) -> Arrays:
        """The "mean" context word of the corpus, and whether vectors are "signed"."""

        def compute() -> Arrays:
            rows = self.space.corpus_rows(self.corpus, contexts_only=True)
            ids = np.flatnonzero(rows >= 0)[:_BACKGROUND_WORDS]
            arrays = self.corpus.word_counts[ids], rows[ids], [0, len(ids)]
            counts = sparse.csr_array(arrays, shape=(1, len(self.space.vectors_)))
            is_signed = any(self.space.vectors_[row].min() < 0 for row in rows[ids])
            return {"mean": self.context_vectors(counts)[0], "signed": np.array([is_signed])}

        return cached(("background", self.key), compute)

    def senses(self, word: str) -> WordSenses:
        """The senses of one corpus word."""
        return recall((self.key, word)) or self._hold(word, self._fetch(word))

    def senses_of_all(self, words: Iterable[str], n_jobs: int | None) -> dict[str, WordSenses]:
        """The senses of many words, the missing ones induced in parallel."""
        found = {word: recall((self.key, word)) for word in words}
        missing = [word for word, senses in found.items() if senses is None]
        # Workers of a search need the same words: in different orders they share the work.
        np.random.default_rng().shuffle(missing)
        results = parallel_map(self._fetch, missing, n_jobs, "Inducing senses")
        for word, arrays in zip(missing, results, strict=True):
            found[word] = self._hold(word, arrays)
        return found

    def label(self, word: str, positions: np.ndarray) -> np.ndarray:
        """The sense of any occurrences: their cluster, or else the nearest centroid (eq. 9)."""
        senses = self.senses(word)
        labels = np.zeros(len(positions), np.intp)
        if len(senses.positions) == 0:
            return labels - 1
        nearest = np.searchsorted(senses.positions[:-1], positions)
        is_clustered = senses.positions[nearest] == positions
        labels[is_clustered] = senses.labels[nearest[is_clustered]]
        others = np.flatnonzero(~is_clustered)
        with single_blas_thread():
            for start in range(0, len(others), _POSITIONS_PER_BATCH):
                batch = others[start : start + _POSITIONS_PER_BATCH]
                labels[batch] = self.nearest(word, self.context_counts(positions[batch]))
        return labels

    def nearest(self, word: str, counts: sparse.csr_array) -> np.ndarray:
        """The sense that is nearest to each row of `context_counts`; -1 if the word has none."""
        if not len(axes := self.senses(word).axes):
            return np.full(counts.shape[0], -1)
        return project_means(counts, self.space.vectors_, axes, unit=self.unit_words).argmax(axis=1)

    def sample(self, word: str) -> np.ndarray:
        """The positions of the occurrences that are clustered."""
        is_in_corpus = word in self.corpus.word_ids
        positions = self.corpus.occurrences(word) if is_in_corpus else np.empty(0, np.int64)
        if len(positions) <= self.max_contexts:
            return positions
        generator = np.random.default_rng([self.seed, xxh3_64_intdigest(word.encode())])
        return positions[
            np.sort(generator.choice(len(positions), self.max_contexts, replace=False))
        ]

    def context_counts(self, positions: np.ndarray) -> sparse.csr_array:
        """The context words of each occurrence, with a column for each row of the space."""
        return self.corpus.count_contexts(
            positions,
            self.space.corpus_rows(self.corpus, contexts_only=True),
            len(self.space.vectors_),
            kind=self.context,
            window=self.window,
        )

    def context_vectors(self, counts: sparse.csr_array) -> np.ndarray:
        """The vector of each row of `context_counts`."""
        return mean_vectors(counts, self.space.vectors_, unit=self.unit_words)

    def _hold(self, word: str, arrays: Arrays) -> WordSenses:
        n_bytes = 1024 + 2 * arrays["centroids"].nbytes
        return remember((self.key, word), WordSenses(**arrays), n_bytes)

    def _fetch(self, word: str) -> Arrays:
        # Few contexts, such as a stored lexicon has, take less time to cluster than to keep.
        if not isinstance(self.corpus, Corpus):
            return self._induce(word)
        return cached(("senses", self.key, word), lambda: self._induce(word))

    def _induce(self, word: str) -> Arrays:
        if not len(positions := self.sample(word)):
            nothing = self.space.vectors_[:0].copy()
            return {"positions": positions, "labels": np.empty(0, np.intp), "centroids": nothing}
        counts = self.context_counts(positions)
        has_context = np.diff(counts.indptr) > 0
        contexts = self.context_vectors(counts[has_context])
        with single_blas_thread():
            labels, centroids = cluster_contexts(self.clusterer, contexts)
        return {"positions": positions[has_context], "labels": labels, "centroids": centroids}
