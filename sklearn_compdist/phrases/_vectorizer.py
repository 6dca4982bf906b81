"""Turn any texts into dense features."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import cuts
from sklearn_compdist._cache import memoized
from sklearn_compdist._parallel import parallel_map
from sklearn_compdist._validation import check_option
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.lexicon import Lexicon, as_lexicon
from sklearn_compdist.space import Space
from sklearn_compdist.text import TAGS, WordSums, fold, without_tag

_BATCH = 2**19  # characters, so that a batch's arrays stay in the processor's cache


class TextVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn texts into dense vectors: the weighted sums of their words' unit vectors.

    It takes the place of scikit-learn's ``TfidfVectorizer``, but learns nothing from the texts.
    Every word counts, "not" included, and an unknown word gets a vector from its spelling. Letter
    case, punctuation and word order do not count. For word order, use `PhraseEncoder` and a
    composer.

    Parameters
    ----------
    corpus : Lexicon or Corpus, default=None
        Where the words and their weights come from. None means the built-in English lexicon,
        unless `space` brings its own vectors.
    space : Space or str, default="best"
        The word vectors, or the name of one of the lexicon's spaces. They are rounded to 8 bits.
    norm : {"l2"} or None, default="l2"
        Whether each row is scaled to length 1. A text with no word stays zero.
    n_jobs : int, default=-1
        The number of threads. -1 means all cores.

    Attributes
    ----------
    lexicon_ : Lexicon
        The lexicon, with its space selected.

    Examples
    --------
    >>> from sklearn_compdist import TextVectorizer
    >>> texts = ["The film was great.", "An excellent movie!", "Interest rates fell."]
    >>> film, movie, rates = TextVectorizer().fit_transform(texts)
    >>> bool(film @ movie > film @ rates)
    True
    """

    def __init__(
        self,
        corpus: Lexicon | Corpus | None = None,
        *,
        space: Space | str = "best",
        norm: str | None = "l2",
        n_jobs: int | None = -1,
    ) -> None:
        self.corpus = corpus
        self.space = space
        self.norm = norm
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Open the lexicon.

        Parameters
        ----------
        X, y : ignored

        Returns
        -------
        self
        """
        check_option(self.norm, "norm", ("l2", None))
        is_english = self.corpus is None and self.space in ("best", "default")
        lexicon = Lexicon.load("english") if is_english else as_lexicon(self.corpus)
        self.lexicon_ = lexicon.select(self.space, n_jobs=self.n_jobs)
        self._n_features_out = _word_sums(self.lexicon_).n_dimensions
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """Compute a vector for each text.

        Parameters
        ----------
        X : iterable of str

        Returns
        -------
        ndarray of shape (n_texts, d) and type float32
        """
        check_is_fitted(self)
        texts, words = _as_texts(X), _word_sums(self.lexicon_)
        vectors = np.zeros((len(texts), words.n_dimensions), np.float32)

        def fill(batch: slice) -> None:
            words.add(texts[batch], sums := vectors[batch])
            if self.norm is not None:
                sums *= 1 / row_norms(sums).clip(np.finfo(np.float32).tiny)[:, None]

        if len(batches := _batches(texts)) == 1:
            fill(batches[0])
        else:
            list(parallel_map(fill, batches, self.n_jobs, None, share_memory=True))
        return vectors

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def _as_texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes) or not isinstance(X, Iterable):
        raise ValueError(
            f"X must be an iterable of texts, got {type(X).__name__}. For one text, pass [text]."
        )
    if len(shape := getattr(X, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise ValueError(f"X must be one column of texts, got a table of shape {shape}.")
        X = np.asarray(X, object)[:, 0]
    texts = X.tolist() if hasattr(X, "tolist") else list(X)
    if not all(issubclass(kind, str) for kind in set(map(type, texts))):
        row = next(row for row, text in enumerate(texts) if not isinstance(text, str))
        raise ValueError(
            f"Row {row} of X is {texts[row]!r:.40}, which is no text. Decode bytes, and replace "
            "missing values, for example with ''."
        )
    return texts


def _batches(texts: list[str]) -> list[slice]:
    bounds = cuts(np.fromiter(map(len, texts), np.int64, len(texts)) + 1, _BATCH)
    return [slice(*ends) for ends in pairwise(bounds) if texts]


def _word_sums(lexicon: Lexicon) -> WordSums:
    """Built once in a process, and no part of a pickle."""

    def build() -> WordSums:
        rows = _rows_of_forms(lexicon)
        return WordSums(rows, lexicon.vectors, lexicon.weights, lexicon.is_english)

    n_bytes = lexicon.vectors.size + 200 * len(lexicon.vectors)
    return memoized(("word sums", lexicon.fingerprint), build, n_bytes)


def _rows_of_forms(lexicon: Lexicon) -> dict[str, int]:
    """The row of every spelling that the lexicon knows."""
    spellings: dict[str, Any] = dict.fromkeys(map(without_tag, lexicon.words))
    if (index := lexicon.index) is not None:
        spellings |= dict(index.forms(lexicon.space.corpus_rows(index) >= 0))
    listed = [spelling for spelling in spellings if spelling.split() == [spelling]]
    untagged = np.full(len(listed), TAGS.index("X"))
    found = lexicon.find_forms(listed, np.arange(len(listed)), untagged).tolist()
    rows: dict[str, int] = {}
    for form, row in zip(map(fold, listed), found, strict=True):
        if row >= 0:
            rows.setdefault(form, row)
    # The tokeniser takes the last stop off "U.S.".
    dotted = {form[:-1]: row for form, row in rows.items() if form[-1:] == "." and "." in form[:-1]}
    return rows | {form: row for form, row in dotted.items() if form not in rows}
