"""Word vectors that were trained elsewhere."""

import codecs
from collections.abc import Collection, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_scalar

from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._validation import check_option
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.space._base import Space, StaysFitted, stop_list_of
from sklearn_compdist.space._keys import KeyIndex
from sklearn_compdist.space._vector_files import FORMATS
from sklearn_compdist.space._vector_sources import (
    ArraySource,
    FileSource,
    VectorSource,
    is_keyed_vectors,
)
from sklearn_compdist.space._vector_text import check_size


class PretrainedSpace(StaysFitted, Space):
    """Word vectors from a file, from gensim or from an array.

    The vectors are read once, cached by their content and memory-mapped; clones share them.

    Fitted on a corpus, the space gives each corpus word a row of its own with the vector of its
    lemma. So "draw/VERB" and "draw/NOUN" share the vector of "draw", but each has its own
    senses and tensors. Without a corpus it serves the vector mixtures and Kronecker.

    Parameters
    ----------
    vectors : path-like, KeyedVectors or array-like of shape (n_words, d)
        A file is word2vec text or binary, GloVe, fastText ``.vec``, or DISSECT's ``.dm`` or
        ``.sm``, and may be compressed with gzip, bzip2 or xz.
    words : list of str, default=None
        The word of each row of an array.
    format : {"auto", "text", "binary", "sparse"}, default="auto"
        "auto" takes a ``.sm`` file as sparse, and tells text from binary by the content.
    max_words : int, default=None
        Keep only the first words. Published files start with the most frequent ones.
    encoding : str, default="utf-8"
        Of the words in a file with no byte-order mark. A word that does not fit it is read as
        UTF-8, Windows-1252 or Latin-1.
    stop_words : "english" or collection of str, default=None
        Lemmas that are not contexts of senses. They keep their own vectors.

    Attributes
    ----------
    corpus_ : Corpus, WordIndex or None
    words_ : list of str
        The words as given, then the corpus words that take their vectors.
    vocabulary_ : dict of str to int
    vectors_ : read-only ndarray of float32, shape (n_words, d)

    Examples
    --------
    >>> from sklearn_compdist import PretrainedSpace
    >>> space = PretrainedSpace([[1, 0], [0, 2]], ["dog", "Paris"]).fit()
    >>> space.transform(["paris", "dog/NOUN"])
    array([[0., 2.],
           [1., 0.]], dtype=float32)
    """

    _shared_parameters = ("vectors", "words")

    def __init__(
        self,
        vectors: Any = None,
        words: Sequence[str] | None = None,
        *,
        format: str = "auto",
        max_words: int | None = None,
        encoding: str = "utf-8",
        stop_words: str | Collection[str] | None = None,
    ) -> None:
        self.vectors = vectors
        self.words = words
        self.format = format
        self.max_words = max_words
        self.encoding = encoding
        self.stop_words = stop_words

    def fit(self, X: WordIndex | None = None, y: Any = None) -> Self:
        """Read the vectors, unless the cache has them, and match them with a corpus's words.

        Parameters
        ----------
        X : Corpus or WordIndex, default=None
        y : ignored

        Returns
        -------
        self

        Raises
        ------
        FormatError
            If the file is malformed. The message names the line.
        """
        if X is not None and not isinstance(X, WordIndex):
            raise TypeError(
                f"PretrainedSpace is fitted on a Corpus or on None, got {type(X).__name__}. "
                "The vectors are its first parameter."
            )
        self._check_parameters()
        rows = _Rows(self._source(), X, stop_list_of(self.stop_words))
        rows.arrays()
        self._table, self._fitted_file = rows, self._file_parameters()
        self.corpus_, self.fingerprint_ = X, fingerprint(rows.key, rows.stop_list)
        return self

    @property
    def vectors_(self) -> np.ndarray:  # type: ignore[override]
        return self._table.arrays()["vectors"]

    @property
    def words_(self) -> list[str]:  # type: ignore[override]
        return memoized(("words", self._table.key), self._table.words, 70 * len(self.vectors_))

    def _find(self, text: str, tag: str | None) -> int:
        if self.corpus_ is not None:
            rows = self._table.arrays()["corpus_rows"]
            for word in self.corpus_.find(text, tag):
                if (row := rows[self.corpus_.word_ids[word]]) >= 0:
                    return int(row)
        return self._table.index().find(text, tag)

    def _corpus_rows(self, corpus: WordIndex) -> np.ndarray:
        if self.corpus_ is not None and corpus.fingerprint == self.corpus_.fingerprint:
            return self._table.arrays()["corpus_rows"]
        return _match(self._table.index(), corpus)

    def _stop_list(self) -> Collection[str]:
        return self._table.stop_list

    def _copied_rows(self) -> np.ndarray:
        return self._table.arrays().get("copied_rows", super()._copied_rows())

    def _file_parameters(self) -> tuple | None:
        is_file = isinstance(self.vectors, str | PathLike)
        return (self.vectors, self.format, self.max_words, self.encoding) if is_file else None

    def _source(self) -> VectorSource:
        parameters = self._file_parameters()
        if parameters is None:
            return ArraySource(self.vectors, self.words, self.max_words)
        path = Path(self.vectors).expanduser().absolute()
        if parameters == getattr(self, "_fitted_file", None):
            # A fitted space keeps its file in any working directory, or else its cached vectors.
            fitted = cast(FileSource, self._table.source)
            if not (path := fitted.path).exists():
                return fitted
        return FileSource(path, *parameters[1:])

    def _check_parameters(self) -> None:
        if self.vectors is None:
            raise ValueError("vectors must be a path, a gensim KeyedVectors or an array, got None.")
        has_own_words = isinstance(self.vectors, str | PathLike) or is_keyed_vectors(self.vectors)
        if has_own_words and self.words is not None:
            raise ValueError("words is for an array; a file or a KeyedVectors has its own.")
        check_option(self.format, "format", FORMATS)
        codecs.lookup(check_scalar(self.encoding, "encoding", str))
        if self.max_words is not None:
            check_scalar(self.max_words, "max_words", Integral, min_val=1)


class _Rows:
    """The rows of a space: those of its source, then a copy for each corpus word with a vector."""

    def __init__(
        self, source: VectorSource, corpus: WordIndex | None, stop_list: frozenset[str]
    ) -> None:
        self.source, self.corpus, self.stop_list = source, corpus, stop_list
        self.key = fingerprint(source.key, corpus and corpus.fingerprint)
        self._arrays: Arrays | None = None

    def arrays(self) -> Arrays:
        if self.corpus is None:
            return self.source.arrays()
        if self._arrays is None:
            self._arrays = cached(("matched", self.key), self._compute, mapped=True)
        return self._arrays

    def index(self) -> KeyIndex:
        words = self.source.words()
        return memoized(("keys", self.source.key), lambda: KeyIndex(words), 150 * len(words))

    def words(self) -> list[str]:
        words = list(self.source.words())
        if self.corpus is not None:
            corpus_words = list(self.corpus.words)
            copied = np.flatnonzero(self.arrays()["corpus_rows"] >= len(words))
            words += [corpus_words[word_id] for word_id in copied.tolist()]
        return words

    def _compute(self) -> Arrays:
        assert self.corpus is not None
        index, vectors = self.index(), self.source.arrays()["vectors"]
        rows = _match(index, self.corpus)
        is_key = np.array([word in index.rows for word in self.corpus.words], bool)
        needs_copy = (rows >= 0) & ~is_key
        copied = rows[needs_copy]
        check_size(len(vectors) + len(copied), vectors.shape[1])
        rows[needs_copy] = len(vectors) + np.arange(len(copied))
        vectors = vectors[np.concatenate([np.arange(len(vectors)), copied])]
        return {"vectors": vectors, "corpus_rows": rows, "copied_rows": copied}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_arrays": None}


def _match(index: KeyIndex, corpus: WordIndex) -> np.ndarray:
    """The row of each corpus word among the keys, or -1."""
    rows = (
        index.rows[word] if word in index.rows else index.find(*word.rsplit("/", 1))
        for word in corpus.words
    )
    return np.fromiter(rows, np.int32, len(corpus.words))


def as_space(obj: Any) -> Space:
    """Return the space that a `space` parameter stands for.

    Parameters
    ----------
    obj : Space, FrozenEstimator of a Space, or KeyedVectors

    Returns
    -------
    Space
        Not a copy: clone it before fitting. A fitted space stays fitted when it is cloned.

    Examples
    --------
    >>> from sklearn.frozen import FrozenEstimator
    >>> from sklearn_compdist import PretrainedSpace, as_space
    >>> space = PretrainedSpace([[1, 0]], ["dog"]).fit()
    >>> as_space(FrozenEstimator(space)) is space
    True
    """
    space = obj.estimator if isinstance(obj, FrozenEstimator) else obj
    if isinstance(space, Space):
        return space
    if is_keyed_vectors(space):
        return PretrainedSpace(space)
    raise TypeError(
        "space must be a Space such as CountSpace() or PretrainedSpace('vectors.txt'), or a "
        f"gensim KeyedVectors; got {obj!r:.80}."
    )
