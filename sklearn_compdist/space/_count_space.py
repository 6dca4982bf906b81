"""Word vectors from weighted co-occurrence counts."""

import pickle
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import check_scalar, get_tags
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist._fingerprint import code_version, fingerprint
from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist._validation import check_dense_size, check_option, seeded_clone
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.space._base import Space, content_words
from sklearn_compdist.space._counting import Counter
from sklearn_compdist.space._weighting import WEIGHTINGS, weigh


class CountSpace(Space):
    """Word vectors that count the frequent content words around each word.

    The vectors are cached on disk and memory-mapped, so equal spaces are counted once. A fitted
    space stays fitted when it is cloned, and pickles without its vectors.

    Parameters
    ----------
    n_basis : int, default=2000
        How many of the most frequent content words (nouns, verbs, adjectives and adverbs, or
        any word of an untagged corpus) are dimensions.
    window : int, default=5
        Tokens on each side, inside the sentence.
    context : {"window", "sentence", "dependency"}, default="window"
        Count the window, the whole sentence, or the words one dependency arc away.
    min_count : int, default=5
        Rarer words get no vector.
    stop_words : "english" or collection of str, default=None
        Lemmas that are neither dimensions nor contexts of senses. They keep their own vectors.
    weighting : {"ppmi", "ratio", "lmi", "llr", "count", "log"}, default="ppmi"
        With r = p(c|t) / p(c) for a target t and a context c that occur together n times:

        - "ratio" is r, the weight of both papers;
        - "ppmi" is max(0, log(r / shift));
        - "lmi", local mutual information, is n times that;
        - "llr" is Dunning's log-likelihood ratio G², or 0 where r ≤ 1;
        - "count" is n, and "log" is log(1 + n).
    smoothing : float, default=1.0
        The power to which context counts are raised in p(c). 0.75 is usual with PPMI.
    shift : float, default=1.0
        See `weighting`.
    reducer : transformer, default=None
        Reduces the weighted counts, such as `TruncatedSVD(300)` or `NMF(300)`. It gets the
        seed 0 if it has none.
    n_jobs : int, default=None
        Workers for counting.

    Attributes
    ----------
    corpus_ : Corpus
    words_ : list of str
        The word of each row, such as "book/NOUN", by falling frequency.
    vocabulary_ : dict of str to int
    basis_ : list of str
        The word of each dimension before reduction.
    vectors_ : read-only ndarray of float32, shape (n_words, d)

    Examples
    --------
    >>> from sklearn_compdist import CountSpace
    >>> from sklearn_compdist.datasets import make_corpus
    >>> space = CountSpace(n_basis=100, weighting="ratio").fit(make_corpus().corpus)
    >>> space.transform(["dog", "draw/VERB"]).shape
    (2, 100)
    """

    def __init__(
        self,
        n_basis: int = 2000,
        *,
        window: int = 5,
        context: str = "window",
        min_count: int = 5,
        stop_words: str | Collection[str] | None = None,
        weighting: str = "ppmi",
        smoothing: float = 1.0,
        shift: float = 1.0,
        reducer: BaseEstimator | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_basis = n_basis
        self.window = window
        self.context = context
        self.min_count = min_count
        self.stop_words = stop_words
        self.weighting = weighting
        self.smoothing = smoothing
        self.shift = shift
        self.reducer = reducer
        self.n_jobs = n_jobs

    def fit(self, X: Corpus, y: Any = None) -> Self:
        """Count, weigh and reduce, unless the cache has the result.

        Parameters
        ----------
        X : Corpus
        y : ignored

        Returns
        -------
        self
        """
        self._check_parameters()
        if not isinstance(X, Corpus):
            raise TypeError(f"CountSpace counts words in a Corpus, got {type(X).__name__}.")
        counts = _Counts(super().__sklearn_clone__(), X)
        counts.arrays()
        self.corpus_, self.fingerprint_, self._counts = X, counts.key, counts
        return self

    @property
    def vectors_(self) -> np.ndarray:  # type: ignore[override]
        return self._counts.arrays()["vectors"]

    @property
    def words_(self) -> list[str]:  # type: ignore[override]
        n_words = self._counts.n_words
        key = ("words", self.corpus_.fingerprint, n_words)
        return memoized(key, lambda: list(self.corpus_.words[:n_words]), 70 * n_words)

    @property
    def basis_(self) -> list[str]:
        return [self.corpus_.words[id_] for id_ in self._counts.arrays()["basis"]]

    def count_vectors(self, groups: Iterable[np.ndarray]) -> np.ndarray:
        """Count groups of tokens as if each group were a word.

        Parameters
        ----------
        groups : iterable of ndarray of int
            Positions in `corpus_`, such as those of a verb in all uses of one phrase.

        Returns
        -------
        ndarray of shape (n_groups, d)
        """
        check_is_fitted(self)
        return self._counts.fold_in(groups)

    def _find(self, text: str, tag: str | None) -> int:
        ids = (self.corpus_.word_ids[word] for word in self.corpus_.find(text, tag))
        return next((id_ for id_ in ids if id_ < self._counts.n_words), -1)

    def _corpus_rows(self, corpus: Corpus) -> np.ndarray:
        if corpus != self.corpus_:
            return super()._corpus_rows(corpus)
        rows = np.arange(len(corpus.words), dtype=np.int32)
        rows[self._counts.n_words :] = -1
        return rows

    def _stop_list(self) -> Collection[str]:
        return self._counts.stop_list

    def _check_parameters(self) -> None:
        for name in ("n_basis", "window", "min_count"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name in ("smoothing", "shift"):
            value = check_scalar(getattr(self, name), name, Real)
            if not 0 < value < np.inf:
                raise ValueError(f"{name} must be a positive number, got {value}.")
        check_option(self.context, "context", ("window", "sentence", "dependency"))
        check_option(self.weighting, "weighting", WEIGHTINGS)
        if isinstance(self.stop_words, str) and self.stop_words != "english":
            raise ValueError(
                f"stop_words must be 'english' or a list of words, got {self.stop_words!r}."
            )
        if self.reducer is not None and not hasattr(self.reducer, "transform"):
            raise TypeError(
                f"reducer must be a transformer such as TruncatedSVD(300), got {self.reducer!r}."
            )

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        if hasattr(self, "corpus_"):
            twin.corpus_, twin.fingerprint_ = self.corpus_, self.fingerprint_
            twin._counts = self._counts
        return twin


class _Counts:
    """The arrays of a space, for parameters that later `set_params` calls cannot reach."""

    def __init__(self, settings: CountSpace, corpus: Corpus) -> None:
        self.settings, self.corpus = settings, corpus
        given = ENGLISH_STOP_WORDS if isinstance(settings.stop_words, str) else settings.stop_words
        self.stop_list = frozenset(() if given is None else given)
        self.key = fingerprint(code_version("corpus", "space"), corpus.fingerprint, settings)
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

    def fold_in(self, groups: Iterable[np.ndarray]) -> np.ndarray:
        arrays = self.arrays()
        weighted = self._weigh(self._counter(arrays["basis"]).count(groups), arrays["totals"])
        if self.settings.reducer is None:
            return weighted.toarray()
        reducer = memoized(
            ("reducer", self.key),
            lambda: pickle.loads(arrays["reducer"].data),
            arrays["reducer"].nbytes,
        )
        return _dense(reducer.transform(_input_for(reducer, weighted)))

    def _counter(self, basis: np.ndarray) -> Counter:
        return Counter(self.corpus, basis, self.settings.context, self.settings.window)

    def _weigh(self, counts: sparse.csr_array, totals: np.ndarray) -> sparse.csr_array:
        settings = self.settings
        return weigh(counts, totals, settings.weighting, settings.smoothing, settings.shift)

    def _compute(self) -> Arrays:
        is_content = content_words(self.corpus, self.stop_list)[: self.n_words]
        basis = np.flatnonzero(is_content)[: self.settings.n_basis]
        if len(basis) == 0:
            raise CorpusError(
                "No content word is left for the basis. Lower min_count or shorten stop_words."
            )
        if self.settings.reducer is None:
            _check_size((self.n_words, len(basis)))
        counts = self._counter(basis).count_words(self.n_words, self.settings.n_jobs)
        if counts.nnz == 0:
            raise CorpusError("No two words of the corpus occur together, so it gives no vectors.")
        totals = counts.sum(axis=0)
        weighted = self._weigh(counts, totals)
        del counts
        if self.settings.reducer is None:
            return {"vectors": weighted.toarray(), "basis": basis, "totals": totals}
        reducer = seeded_clone(self.settings.reducer, 0)
        with single_blas_thread():
            vectors = _dense(reducer.fit_transform(_input_for(reducer, weighted)))
        stored = np.frombuffer(pickle.dumps(reducer), np.uint8)
        return {"vectors": vectors, "basis": basis, "totals": totals, "reducer": stored}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_arrays": None}


def _check_size(shape: tuple[int, int]) -> None:
    remedy = "Raise min_count, lower n_basis, or pass reducer=TruncatedSVD(300)."
    check_dense_size(shape, np.float32, "A space", remedy)


def _input_for(reducer: BaseEstimator, weighted: sparse.csr_array) -> Any:
    if get_tags(reducer).input_tags.sparse:
        arrays = weighted.data, weighted.indices.astype(np.int32), weighted.indptr.astype(np.int32)
        return sparse.csr_array(arrays, weighted.shape) if weighted.nnz < 2**31 else weighted
    _check_size(weighted.shape)
    return weighted.toarray()


def _dense(vectors: Any) -> np.ndarray:
    return np.ascontiguousarray(vectors.toarray() if sparse.issparse(vectors) else vectors, "f4")
