"""Word vectors from weighted co-occurrence counts."""

from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._cache import memoized
from sklearn_compdist._validation import check_number, check_option
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.space._base import Space, StaysFitted
from sklearn_compdist.space._counted import CountedVectors
from sklearn_compdist.space._weighting import WEIGHTINGS


class CountSpace(StaysFitted, Space):
    """Word vectors that count the frequent content words around each word.

    The vectors are cached on disk and memory-mapped, so equal spaces are counted once. A fitted
    space stays fitted when it is cloned, and pickles without its vectors.

    Parameters
    ----------
    n_basis : int, default=2000
        How many of the most frequent content words (nouns, verbs, adjectives and adverbs, or
        all but the commonest words of an untagged corpus) are dimensions; with dependency
        contexts, how many of the most frequent features.
    window : int, default=5
        Tokens on each side, inside the sentence.
    context : {"window", "sentence", "dependency"}, default="window"
        Count the window, the whole sentence, or a token's arcs. An arc's feature is its relation,
        its direction and the word at its other end, of any part of speech but punctuation:
        "dobj>cat/NOUN" has the object *cat*, and "dobj<chase/VERB" is the object of *chase*. A
        preposition becomes the relation, as in "prep_on>chair/NOUN" (Levy and Goldberg, 2014).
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
    smoothing : float, default=None
        The power to which context counts are raised in p(c). None is 0.75 for "ppmi", and 1,
        which is no smoothing, for the other weightings.
    shift : float, default=1.0
        See `weighting`.
    reducer : transformer, default=None
        Reduces the weighted counts, such as `TruncatedSVD(300)` or `NMF(300)`. It gets the
        seed 0 if it has none.
    reducer_words : int or None, default=20000
        The reducer is fitted on this many of the most frequent words and transforms the rest.
        None fits it on all.
    n_jobs : int, default=None
        Workers for counting, weighting and transforming. The result does not depend on it.

    Attributes
    ----------
    corpus_ : Corpus
    words_ : list of str
        The word of each row, such as "book/NOUN", by falling frequency.
    vocabulary_ : dict of str to int
    basis_ : list of str
        The word or feature of each dimension before reduction.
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
        smoothing: float | None = None,
        shift: float = 1.0,
        reducer: BaseEstimator | None = None,
        reducer_words: int | None = 20_000,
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
        self.reducer_words = reducer_words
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
        counts = CountedVectors(BaseEstimator.__sklearn_clone__(self), X)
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
        return self._counts.basis().names(self.corpus_)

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

    def _corpus_rows(self, corpus: WordIndex) -> np.ndarray:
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
        if self.reducer_words is not None:
            check_scalar(self.reducer_words, "reducer_words", Integral, min_val=1)
        for name in ("shift",) if self.smoothing is None else ("shift", "smoothing"):
            check_number(getattr(self, name), name, positive=True)
        check_option(self.context, "context", ("window", "sentence", "dependency"))
        check_option(self.weighting, "weighting", WEIGHTINGS)
        if self.reducer is not None and not hasattr(self.reducer, "transform"):
            raise TypeError(
                f"reducer must be a transformer such as TruncatedSVD(300), got {self.reducer!r}."
            )
