"""From a corpus to the vectors of a CountSpace: choose the basis, count, weigh and reduce."""

import pickle
from collections.abc import Callable, Iterable
from typing import Any

import cloudpickle
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist._fingerprint import fingerprint, is_transient
from sklearn_compdist._parallel import parallel_map, single_blas_thread
from sklearn_compdist._validation import check_dense_size, seeded_clone
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.space._base import content_words, stop_list_of
from sklearn_compdist.space._counting import count_groups, count_words
from sklearn_compdist.space._dependencies import DependencyBasis, Roles, frequent_features
from sklearn_compdist.space._products import QuickMatrix
from sklearn_compdist.space._weighting import weigh
from sklearn_compdist.space._windows import WindowBasis


class CountedVectors:
    """The arrays of a space, for parameters that later `set_params` calls cannot reach."""

    def __init__(self, settings: Any, corpus: Corpus) -> None:
        self.settings, self.corpus = settings, corpus
        self.stop_list = stop_list_of(settings.stop_words)
        self.key = fingerprint(corpus.fingerprint, settings)
        self.n_words = int(np.count_nonzero(corpus.word_counts >= settings.min_count))
        if self.n_words == 0:
            raise CorpusError(
                f"No word occurs min_count={settings.min_count} times; the most frequent one "
                f"occurs {corpus.word_counts[0]} times. Lower min_count or use more text."
            )
        self._arrays: Arrays | None = None

    def arrays(self) -> Arrays:
        if self._arrays is None:
            self._arrays = cached(("space", self.key), self._compute, mapped=True)
        return self._arrays

    def basis(self) -> WindowBasis | DependencyBasis:
        return self._basis_of(self.arrays()["basis"])

    def fold_in(self, groups: Iterable[np.ndarray]) -> np.ndarray:
        arrays = self.arrays()
        weighted = self._weigh(count_groups(self.corpus, self.basis(), groups), arrays["totals"])
        if self.settings.reducer is None:
            return weighted.toarray()
        if weighted.shape[0] == 0:
            return np.empty((0, arrays["vectors"].shape[1]), np.float32)
        reducer = memoized(
            ("reducer", self.key),
            lambda: pickle.loads(arrays["reducer"].data),
            arrays["reducer"].nbytes,
        )
        return _dense(reducer.transform(_input_for(reducer, weighted)))

    def _basis_of(self, features: np.ndarray) -> WindowBasis | DependencyBasis:
        if self.settings.context == "dependency":
            return DependencyBasis(features)
        return WindowBasis.of(features, self.settings.context, self.settings.window)

    def _choose_features(self) -> np.ndarray:
        corpus, n_basis = self.corpus, self.settings.n_basis
        if self.settings.context == "dependency":
            with count_words(
                corpus, Roles.of(corpus), self.n_words, self.settings.n_jobs
            ) as blocks:
                return frequent_features(corpus, sparse.vstack(blocks), self.stop_list, n_basis)
        is_content = content_words(corpus, self.stop_list)[: self.n_words]
        return np.flatnonzero(is_content)[:n_basis].astype(np.int32)

    def _weigh(self, counts: sparse.csr_array, totals: np.ndarray) -> sparse.csr_array:
        settings = self.settings
        smoothing = settings.smoothing or (0.75 if settings.weighting == "ppmi" else 1.0)
        return weigh(counts, totals, settings.weighting, smoothing, settings.shift)

    def _each(self, function: Callable[[int], Any], blocks: list) -> list:
        numbers, n_jobs = range(len(blocks)), self.settings.n_jobs
        return list(parallel_map(function, numbers, n_jobs, None, share_memory=True))

    def _compute(self) -> Arrays:
        basis = self._basis_of(self._choose_features())
        if len(basis) == 0:
            raise CorpusError(
                "No content word is left for the basis. Lower min_count or shorten stop_words."
            )
        if self.settings.reducer is None:
            _check_size((self.n_words, len(basis)))
        with count_words(self.corpus, basis, self.n_words, self.settings.n_jobs) as blocks:
            arrays = {"basis": basis.features, "totals": self._weigh_in_place(blocks)}
            if self.settings.reducer is None:
                return {
                    "vectors": self._stack(blocks, len(basis), sparse.csr_array.toarray),
                    **arrays,
                }
        return self._reduce(blocks) | arrays

    def _weigh_in_place(self, blocks: list[sparse.csr_array]) -> np.ndarray:
        """Replace each block of counts with its weights, and return the total of each column."""
        totals = np.sum(self._each(lambda number: blocks[number].sum(axis=0), blocks), axis=0)
        if not totals.any():
            raise CorpusError("No two words of the corpus occur together, so it gives no vectors.")

        def weigh_block(number: int) -> None:
            blocks[number] = self._weigh(blocks[number], totals)

        self._each(weigh_block, blocks)
        return totals

    def _reduce(self, blocks: list[sparse.csr_array]) -> Arrays:
        reducer = seeded_clone(self.settings.reducer, 0)
        n_fitted = self.settings.reducer_words or self.n_words
        n_blocks = np.searchsorted(_stops(blocks), n_fitted) + 1
        weighted = sparse.vstack(blocks[:n_blocks], format="csr")[:n_fitted]
        with single_blas_thread():
            reducer.fit(_input_for(reducer, weighted, self.settings.n_jobs), None)
            width = reducer.transform(_input_for(reducer, weighted[:1])).shape[1]
        del weighted

        def transform(block: sparse.csr_array, out: np.ndarray) -> None:
            out[:] = _dense(reducer.transform(_input_for(reducer, block)))

        vectors = self._stack(blocks, width, transform)
        return {"vectors": vectors, "reducer": np.frombuffer(cloudpickle.dumps(reducer), np.uint8)}

    def _stack(self, blocks: list, width: int, write: Callable[..., Any]) -> np.ndarray:
        """Have `write(block, out=...)` give each block's vectors, and free the blocks."""
        _check_size((self.n_words, width))
        vectors = np.empty((self.n_words, width), np.float32)
        parts = np.split(vectors, _stops(blocks)[:-1])

        def write_block(number: int) -> None:
            write(blocks[number], out=parts[number])
            blocks[number] = None

        self._each(write_block, blocks)
        return vectors

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the arrays, unless users' code made them: that may not make them again."""
        return vars(self) if is_transient(self.key) else {**vars(self), "_arrays": None}


def _stops(blocks: list[sparse.csr_array]) -> np.ndarray:
    return np.cumsum([block.shape[0] for block in blocks])


def _check_size(shape: tuple[int, int]) -> None:
    remedy = "Raise min_count, lower n_basis, or pass reducer=TruncatedSVD(300)."
    check_dense_size(shape, np.float32, "A space", remedy)


def _input_for(reducer: BaseEstimator, weighted: sparse.csr_array, n_jobs: int | None = 1) -> Any:
    from sklearn.decomposition import TruncatedSVD  # slow to import

    if type(reducer) is TruncatedSVD:
        quick = QuickMatrix(weighted)
        quick.n_jobs = n_jobs
        return quick
    if get_tags(reducer).input_tags.sparse:
        return weighted
    _check_size(weighted.shape)
    return weighted.toarray()


def _dense(vectors: Any) -> np.ndarray:
    return np.ascontiguousarray(vectors.toarray() if sparse.issparse(vectors) else vectors, "f4")
