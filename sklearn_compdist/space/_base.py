"""What every space of word vectors offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import inverse_lengths, slices, unit_rows
from sklearn_compdist._cache import memoized
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.space._readings import usual_reading
from sklearn_compdist.space._vector_export import write_word2vec
from sklearn_compdist.text import CONTENT_TAGS, TAGS


class Space(BaseEstimator, ABC):
    """Base class of spaces: `fit(corpus)` gives each word of a vocabulary a vector.

    Attributes
    ----------
    words_ : sequence of str
        The word of each row.
    vocabulary_ : mapping of str to int
        The row of each word.
    vectors_ : ndarray of shape (n_words, d)
    fingerprint_ : str
        Equal for equal spaces; the cache's key for all that is derived from the vectors.

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, Space
    >>> isinstance(CountSpace(), Space)
    True
    """

    words_: Sequence[str]
    vectors_: np.ndarray
    fingerprint_: str

    @abstractmethod
    def _find(self, text: str, tag: str | None) -> int:
        """The row for a word as a user typed it, or -1."""

    @property
    def vocabulary_(self) -> Mapping[str, int]:
        words = self.words_
        key = ("vocabulary", self.fingerprint_)
        return memoized(key, lambda: {word: row for row, word in enumerate(words)}, 80 * len(words))

    def corpus_rows(self, corpus: WordIndex, *, contexts_only: bool = False) -> np.ndarray:
        """Return the row of each of a corpus's words, or -1 where it has no vector.

        Parameters
        ----------
        corpus : Corpus or WordIndex
        contexts_only : bool, default=False
            Whether function words and stop words get -1 too.

        Returns
        -------
        ndarray of int32, with an entry for each word id
        """

        def compute() -> np.ndarray:
            if contexts_only:
                is_context = content_words(corpus, self._stop_list())
                return np.where(is_context, self.corpus_rows(corpus), np.int32(-1))
            return self._corpus_rows(corpus)

        key = ("rows", self.fingerprint_, corpus.fingerprint, contexts_only)
        return memoized(key, compute, 4 * len(corpus.words))

    def _corpus_rows(self, corpus: WordIndex) -> np.ndarray:
        rows = self.vocabulary_
        return np.array([rows.get(word, -1) for word in corpus.words], np.int32)

    @property
    def mean_vector(self) -> np.ndarray:
        """The mean of all vectors."""
        key, vectors = ("mean vector", self.fingerprint_), self.vectors_
        return memoized(key, lambda: vectors.mean(axis=0, dtype=np.float64), 8 * vectors.shape[1])

    @property
    def word_length(self) -> float:
        """The length of a typical vector."""
        sample = self.vectors_[:: 1 + len(self.vectors_) // 200]
        key = ("word length", self.fingerprint_)
        return memoized(key, lambda: float(np.median(np.linalg.norm(sample, axis=1))), 64)

    @property
    def inverse_lengths(self) -> np.ndarray:
        """One over the length of each vector, or 0 for a zero vector."""
        key, vectors = ("inverse lengths", self.fingerprint_), self.vectors_
        return memoized(key, lambda: inverse_lengths(vectors).astype("f4"), 4 * len(vectors))

    def original_rows(self, rows: np.ndarray) -> np.ndarray:
        """Replace each row that only repeats a pretrained vector by that vector's first row."""
        copied, rows = self._copied_rows(), np.array(rows, np.intp)
        is_copy = rows >= len(self.vectors_) - len(copied)
        rows[is_copy] = copied[rows[is_copy] - len(self.vectors_)]
        return rows

    @property
    def _index(self) -> WordIndex | None:
        """The words whose forms this space knows."""
        return getattr(self, "corpus_", None)

    def _stop_list(self) -> Collection[str]:
        return ()

    def find(self, word: str, tag: str | None = None) -> int:
        """Return the row of a word, or -1 if it has no vector.

        Parameters
        ----------
        word : str
            In any letter case, with or without a tag as in ``"book/VERB"``. A space that
            was fitted on a corpus knows inflected forms too. A word with no tag of its own is
            a lemma, unless the corpus has it ten times as often as a form of another word.
        tag : str, default=None
            The part of speech of a word that names none itself.

        Returns
        -------
        int
        """
        corpus = self._index
        text, _, own_tag = word.rpartition("/")
        own_tag = own_tag.upper()
        # The slash of "km/h" marks no tag.
        has_tag = own_tag in TAGS or (own_tag and corpus is not None and corpus.is_tagged)
        if text and has_tag and (row := self._find(text, own_tag)) >= 0:
            return row
        usual = None if corpus is None else usual_reading(corpus, word, tag)
        if usual is not None and (row := self._find(*usual.rsplit("/", 1))) >= 0:
            return row
        return self._find(word, tag)

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """Look up words.

        Parameters
        ----------
        X : iterable of str

        Returns
        -------
        ndarray of shape (n_words, d)
        """
        rows = self._rows(X)
        return self.vectors_[rows]

    def nearest_neighbors(self, word: str, n_neighbors: int = 10) -> list[tuple[str, float]]:
        """Return the other words with the highest cosine to `word`.

        Parameters
        ----------
        word : str
        n_neighbors : int, default=10

        Returns
        -------
        list of (word, cosine), nearest first
        """
        check_scalar(n_neighbors, "n_neighbors", Integral, min_val=1)
        rows = self._rows([word])
        neighbors, cosines = self.kneighbors(self.vectors_[rows], n_neighbors, exclude=rows)
        return [(self.words_[r], float(c)) for r, c in zip(neighbors[0], cosines[0], strict=True)]

    def kneighbors(
        self, vectors: np.ndarray, n_neighbors: int, *, exclude: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the words with the highest cosine to each of many vectors.

        Parameters
        ----------
        vectors : ndarray of shape (n, d)
        n_neighbors : int
        exclude : ndarray of shape (n,) or (n, n_excluded), default=None
            For each vector the rows that may not be its neighbours; -1 stands for none.

        Returns
        -------
        rows, cosines : ndarray of shape (n, n_neighbors), nearest first
        """
        table = self._own_vectors()
        exclude = np.empty((len(vectors), 0), int) if exclude is None else exclude
        exclude = self.original_rows(exclude.reshape(len(vectors), -1))
        n_neighbors = min(n_neighbors, len(table) - exclude.shape[1])
        queries = unit_rows(vectors).astype(table.dtype)
        rows = np.empty((len(queries), n_neighbors), np.intp)
        cosines = np.empty(rows.shape)
        for batch in slices(len(queries), max(1, (1 << 24) // len(table))):
            distances = queries[batch] @ table.T
            distances *= -self.inverse_lengths[: len(table)]
            query, column = np.nonzero(exclude[batch] >= 0)
            distances[query, exclude[batch][query, column]] = np.inf
            nearest = np.argpartition(distances, n_neighbors - 1, axis=1)[:, :n_neighbors]
            found = np.take_along_axis(distances, nearest, axis=1)
            order = np.lexsort((nearest, found), axis=1)
            rows[batch] = np.take_along_axis(nearest, order, axis=1)
            cosines[batch] = -np.take_along_axis(found, order, axis=1)
        return rows, cosines

    def save_word2vec(
        self, path: str | PathLike[str], *, binary: bool = False, overwrite: bool = False
    ) -> None:
        """Write the vectors in word2vec's format, all or nothing and with no loss of precision.

        The format ends a word at a space, so "give up" is written as "give_up".

        Parameters
        ----------
        path : path-like
            A name that ends in ``.gz``, ``.bz2`` or ``.xz`` gives a compressed file.
        binary : bool, default=False
        overwrite : bool, default=False
            Whether to replace a file that this method did not write.

        Raises
        ------
        FileExistsError
            If `path` holds something other than an earlier export, and `overwrite` is false.
        """
        check_is_fitted(self)
        vectors = self._own_vectors()
        write_word2vec(
            Path(path).expanduser(), self.words_[: len(vectors)], vectors, binary, overwrite
        )

    def _copied_rows(self) -> np.ndarray:
        """The last rows may repeat earlier ones under other names; these are their originals."""
        return np.empty(0, np.int32)

    def _own_vectors(self) -> np.ndarray:
        return self.vectors_[: len(self.vectors_) - len(self._copied_rows())]

    def _rows(self, words: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        if isinstance(words, str):
            raise ValueError(f"Expected a list of words, got the string {words!r}.")
        rows = []
        for word in words:
            rows.append(self.find(word))
            if rows[-1] < 0:
                raise UnknownWordError(f"The word {word!r} has no vector.")
        return np.array(rows, np.intp)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class StaysFitted(BaseEstimator):
    """Mixin for a space whose clones keep what was fitted, so that a fold need not fit it again."""

    _shared_parameters: ClassVar[tuple[str, ...]] = ()  # These are too large to copy.

    def __sklearn_clone__(self) -> Self:
        twin = copy(self)
        for name, value in self.get_params(deep=False).items():
            if name not in self._shared_parameters:
                setattr(twin, name, clone(value, safe=False))
        return twin


def stop_list_of(stop_words: str | Collection[str] | None) -> frozenset[str]:
    """The words that a `stop_words` parameter stands for."""
    if not isinstance(stop_words, str):
        return frozenset(() if stop_words is None else stop_words)
    if stop_words != "english":
        raise ValueError(f"stop_words must be 'english' or a list of words, got {stop_words!r}.")
    return ENGLISH_STOP_WORDS


def content_words(corpus: WordIndex, stop_list: Collection[str]) -> np.ndarray:
    """Mark the nouns, verbs, adjectives and adverbs, bar stop words.

    With no tags, the most frequent 1% of the words, up to 150, stand for the function words.
    """
    tags = CONTENT_TAGS if corpus.is_tagged else ("X",)
    is_content = np.isin(corpus.word_tags, tags)
    if not corpus.is_tagged:
        words = np.flatnonzero(is_content)
        is_content[words[: min(150, len(words) // 100)]] = False
    for text in stop_list:
        for word in (text, *(f"{text.lower()}/{tag}" for tag in tags)):
            if word in corpus.word_ids:
                is_content[corpus.word_ids[word]] = False
    return is_content
