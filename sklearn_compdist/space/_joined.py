"""Several spaces side by side."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import slices, unit_rows
from sklearn_compdist._cache import Arrays, cached
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._validation import check_dense_size, check_number
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.space._base import Space, StaysFitted
from sklearn_compdist.space._count_space import CountSpace

_FREQUENT_WORDS = 20_000


class JoinedSpace(StaysFitted, Space):
    """Join count spaces: a word's vector is its vectors in each, at equal length, end to end.

    The cosine of two words is then the mean of their cosines in the parts.

    Parameters
    ----------
    spaces : list of CountSpace, default=None
        The parts. The words are those that have a vector in all of them. None means a window
        of 5 over 20,000 words and 50,000 dependency features, each for the words seen 3 times,
        weighted by PPMI and reduced to 300 dimensions. With no parse, the window alone.
    whiten : float, default=0.5
        Each dimension is first divided by this power of its length over the 20,000 most frequent
        words. After an SVD, 0 leaves UΣ, 0.5 gives U√Σ and 1 gives U.
    n_jobs : int, default=None
        Workers for the parts that set none.

    Attributes
    ----------
    spaces_ : list of CountSpace
        The fitted parts.
    corpus_ : Corpus
    words_ : list of str
    vectors_ : read-only ndarray of float32, shape (n_words, d)

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, JoinedSpace
    >>> from sklearn_compdist.datasets import make_corpus
    >>> space = JoinedSpace([CountSpace(30), CountSpace(20, context="dependency")])
    >>> space.fit(make_corpus().corpus).transform(["dog"]).shape
    (1, 50)
    """

    def __init__(
        self,
        spaces: Sequence[CountSpace] | None = None,
        *,
        whiten: float = 0.5,
        n_jobs: int | None = None,
    ) -> None:
        self.spaces = spaces
        self.whiten = whiten
        self.n_jobs = n_jobs

    def fit(self, X: Corpus, y: Any = None) -> Self:
        """Fit the parts and join them, unless the cache has the result.

        Parameters
        ----------
        X : Corpus
        y : ignored

        Returns
        -------
        self
        """
        check_number(self.whiten, "whiten", 1)
        if not isinstance(X, Corpus):
            raise TypeError(f"JoinedSpace counts words in a Corpus, got {type(X).__name__}.")
        parts = _default_parts(X) if self.spaces is None else self.spaces
        is_list = isinstance(parts, Sequence) and len(parts) > 0
        if not is_list or not all(isinstance(part, CountSpace) for part in parts):
            raise TypeError(f"spaces must be a list of CountSpace, got {self.spaces!r}.")
        self.spaces_ = [
            clone(part).set_params(n_jobs=part.n_jobs or self.n_jobs).fit(X) for part in parts
        ]
        self.corpus_, self._power = X, float(self.whiten)
        self.fingerprint_ = fingerprint([part.fingerprint_ for part in self.spaces_], self._power)
        self._arrays()
        return self

    @property
    def vectors_(self) -> np.ndarray:  # type: ignore[override]
        return self._arrays()["vectors"]

    @property
    def words_(self) -> list[str]:  # type: ignore[override]
        return self._smallest.words_

    def count_vectors(self, groups: Iterable[np.ndarray]) -> np.ndarray:
        """Count groups of tokens as if each group were a word.

        Parameters
        ----------
        groups : iterable of ndarray of int
            Positions in `corpus_`.

        Returns
        -------
        ndarray of shape (n_groups, d)
        """
        check_is_fitted(self)
        groups = list(groups)
        parts = [part.count_vectors(groups) for part in self.spaces_]
        return _join(parts, self._arrays()["scales"])

    @property
    def _smallest(self) -> CountSpace:
        """Rows go by frequency in every part, so this one's words are in all."""
        return min(self.spaces_, key=lambda part: len(part.vectors_))

    def _arrays(self) -> Arrays:
        return cached(("joined space", self.fingerprint_), self._compute, mapped=True)

    def _compute(self) -> Arrays:
        tables = [part.vectors_ for part in self.spaces_]
        shape = len(self._smallest.vectors_), sum(table.shape[1] for table in tables)
        check_dense_size(shape, np.float32, "A space", "Raise min_count or reduce the parts.")
        frequent = [table[: min(shape[0], _FREQUENT_WORDS)] for table in tables]
        squares = np.concatenate([np.einsum("ij,ij->j", t, t, dtype=float) for t in frequent])
        # A dimension that holds nothing but rounding errors must not be blown up.
        scales = np.where(squares > 1e-10 * squares.max(), squares, np.inf) ** (-self._power / 2)
        vectors, scales = np.empty(shape, np.float32), scales.astype(np.float32)
        for batch in slices(len(vectors), 1024):
            vectors[batch] = _join([table[batch] for table in tables], scales)
        return {"vectors": vectors, "scales": scales}

    def _find(self, text: str, tag: str | None) -> int:
        return self._smallest._find(text, tag)

    def _corpus_rows(self, corpus: WordIndex) -> np.ndarray:
        return self._smallest._corpus_rows(corpus)

    def _stop_list(self) -> set[str]:
        return {word for part in self.spaces_ for word in part._stop_list()}


def _join(parts: list[np.ndarray], scales: np.ndarray) -> np.ndarray:
    by_part = np.split(scales, np.cumsum([part.shape[1] for part in parts[:-1]], dtype=int))
    return unit_rows(np.hstack([unit_rows(p * s) for p, s in zip(parts, by_part, strict=True)]))


def _default_parts(corpus: Corpus) -> list[CountSpace]:
    from sklearn.decomposition import TruncatedSVD  # slow to import

    # A tiny corpus has fewer features than the usual dimension.
    n_components = int(np.clip(np.count_nonzero(corpus.word_counts >= 3) // 4, 1, 300))
    reducer = TruncatedSVD(n_components, n_iter=2, n_oversamples=100)
    return [
        CountSpace(n_basis, context=context, min_count=3, reducer=reducer)
        for context, n_basis in (("window", 20_000), ("dependency", 50_000))
        if corpus.is_parsed or context == "window"
    ]
