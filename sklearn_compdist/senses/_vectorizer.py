"""The first step of a pipeline from sentences to senses."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_scalar, gen_batches
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._cache import memoized
from sklearn_compdist._validation import DefaultPartsMixin, check_dense_size, check_option
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.senses._contexts import mean_vectors
from sklearn_compdist.senses._instances import check_instances, rows_by_word
from sklearn_compdist.senses._sentences import (
    Context,
    Target,
    positive_pmi,
    read_contexts,
    read_target,
)
from sklearn_compdist.space import CountSpace, Space, fit_space

# The weight of a word that is no more frequent near the target than elsewhere.
_PMI_FLOOR = 0.5


class ContextVectorizer(
    DefaultPartsMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Turn raw sentences into vectors of the contexts in which they use a word.

    The word is found in its sentence in any form that the corpus knows, and is left out. Every
    other token stands for the corpus word that most often has its spelling. The context
    vector is a weighted mean of the content words' vectors, followed by one for the tokens just
    before the word and one for those just after it. A row does not depend on the other rows.

    Parameters
    ----------
    corpus : Corpus or Lexicon, default=None
        The unlabelled text. None takes the corpus of a fitted `space`.
    space : Space, default=None
        The word vectors, fitted or not. None means `CountSpace()`.
    weighting : {"pmi", None}, default="pmi"
        "pmi" weighs a word by 0.5 + max(0, log((n + 1) / (e + 1))), where the corpus has it n
        times within five tokens of the target, and would e times by chance.
    decay : float, default=0.5
        A word that is t tokens from the target is also weighed by t to the power of -`decay`.
    surrounding_weight : float, default=0.15
        Takes the place of that factor for the words of the third column of `X`.
    neighbor_weight : float, default=0.5
        Scales the means of the tokens before and after the target, which include function
        words and punctuation. 0 leaves both out.
    window : int, default=3
        The number of those tokens on each side.
    normalize : bool, default=True
        Whether each dimension is standardised over the vocabulary, and then each word vector
        and each mean is scaled to length 1.

    Attributes
    ----------
    corpus_ : Corpus
    space_ : Space
        The fitted space.

    Notes
    -----
    With ``weighting=None, decay=0, surrounding_weight=0, neighbor_weight=0, normalize=False``
    the vector is the plain mean over the sentence, as in Kartsaklis & Sadrzadeh (2013).

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import ContextVectorizer, WardPearsonSenseInducer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> pipe = make_pipeline(ContextVectorizer(make_corpus().corpus), WardPearsonSenseInducer())
    >>> sentences = ["Artists draw pictures.", "The show drew a crowd.", "Artists drew portraits."]
    >>> pipe.fit_predict([("draw/VERB", sentence) for sentence in sentences])
    array([0, 1, 0])
    """

    _default_parts: ClassVar = {"space": CountSpace}

    def __init__(
        self,
        corpus: Any = None,
        *,
        space: Space | None = None,
        weighting: str | None = "pmi",
        decay: float = 0.5,
        surrounding_weight: float = 0.15,
        neighbor_weight: float = 0.5,
        window: int = 3,
        normalize: bool = True,
    ) -> None:
        self.corpus = corpus
        self.space = space
        self.weighting = weighting
        self.decay = decay
        self.surrounding_weight = surrounding_weight
        self.neighbor_weight = neighbor_weight
        self.window = window
        self.normalize = normalize

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Fit the space on the corpus.

        Parameters
        ----------
        X, y : ignored

        Returns
        -------
        self
        """
        self._check_parameters()
        corpus = self.corpus
        if hasattr(corpus, "select"):
            lexicon = corpus.select(self.space)
            self.space_, corpus = lexicon.space, lexicon.index
        elif corpus is None or isinstance(corpus, Corpus):
            self.space_, corpus = fit_space(self._part("space"), corpus)
        if not isinstance(corpus, WordIndex):
            raise TypeError(f"corpus must be a Corpus or a Lexicon, got {self.corpus!r:.80}.")
        self.corpus_ = corpus
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Compute the context vectors.

        Parameters
        ----------
        X : array-like of str of shape (n, 2) or (n, 3)
            In each row a word such as "bank" or "bank/NOUN", a sentence that uses it, and
            optionally the text around that sentence.

        Returns
        -------
        ndarray of float32 of shape (n, 3 * d), or (n, d) if `neighbor_weight` is 0
            A mean over no known word is zero.

        Warns
        -----
        UserWarning
            If a sentence lacks its word. All its words then count as next to the target.
        """
        check_is_fitted(self)
        instances = check_instances(X)
        shape = len(instances), self._n_features_out
        check_dense_size(shape, np.float32, "Context vectors", "Pass fewer sentences at a time.")
        vectors, index, lacking = np.empty(shape, np.float32), self.corpus_, []
        for word, rows in rows_by_word(instances[:, 0]).items():
            target = read_target(index, word)
            sentences = read_contexts(index, instances[rows, 1].tolist(), target)
            lacking += [row for row, s in zip(rows, sentences, strict=True) if not s.has_target]
            around = []
            if instances.shape[1] == 3 and self.surrounding_weight:
                around = read_contexts(index, instances[rows, 2].tolist(), target)
            vectors[rows] = self._vectorize(target, sentences, around)
        if lacking:
            word, sentence = instances[min(lacking), :2]
            warnings.warn(
                f"{len(lacking)} of {len(instances)} sentences hold no known form of their word, "
                f"first row {min(lacking)}: {word!r} in {sentence[:80]!r}.",
                stacklevel=2,
            )
        return vectors

    @property
    def _n_features_out(self) -> int:
        return self.space_.vectors_.shape[1] * (3 if self.neighbor_weight else 1)

    def _vectorize(
        self, target: Target, sentences: list[Context], around: list[Context]
    ) -> np.ndarray:
        """The vectors of one word's sentences; `around` is as long as those, or empty."""
        texts = sentences + around
        ids = np.concatenate([text.ids for text in texts])
        offsets = np.concatenate([text.offsets for text in texts])
        owners = np.repeat(np.arange(len(texts)), [len(text.ids) for text in texts])
        distances, in_sentence = np.abs(offsets), owners < len(sentences)

        closeness = np.maximum(distances, 1.0) ** -self.decay
        weights = np.where(in_sentence, closeness, self.surrounding_weight)
        if self.weighting == "pmi":
            weights *= _PMI_FLOOR + positive_pmi(self.corpus_, target, ids)

        rows = self.space_.corpus_rows(self.corpus_)[ids]
        parts = [(1.0, self.space_.corpus_rows(self.corpus_, contexts_only=True)[ids] >= 0)]
        if self.neighbor_weight:
            is_near = in_sentence & (distances <= self.window) & (rows >= 0)
            parts += [(self.neighbor_weight, is_near & side) for side in (offsets < 0, offsets > 0)]

        used, columns = np.unique(rows, return_inverse=True)
        table = self._word_vectors(used)
        means = []
        for scale, kept in parts:
            cells = owners[kept] % len(sentences), columns[kept]
            counts = sparse.csr_array((weights[kept], cells), (len(sentences), len(used)), "f4")
            counts.eliminate_zeros()  # A steep decay underflows.
            mean = mean_vectors(counts, table)
            means.append(scale * (unit_rows(mean) if self.normalize else mean))
        return np.hstack(means)

    def _word_vectors(self, rows: np.ndarray) -> np.ndarray:
        table = self.space_.vectors_
        if not self.normalize:
            return table[rows]

        def moments() -> np.ndarray:
            scaler = StandardScaler()
            for batch in gen_batches(len(table), 1024):
                scaler.partial_fit(table[batch])
            return np.array([scaler.mean_, scaler.scale_], table.dtype)

        mean, scale = memoized(("moments", self.space_.fingerprint_), moments, 2 * table[0].nbytes)
        return unit_rows((table[rows] - mean) / scale)

    def _check_parameters(self) -> None:
        check_option(self.weighting, "weighting", ("pmi", None))
        for name in ("decay", "surrounding_weight", "neighbor_weight"):
            value = check_scalar(getattr(self, name), name, Real)
            if not 0 <= value < np.inf:
                raise ValueError(f"{name} must be zero or a positive number, got {value}.")
        check_scalar(self.window, "window", Integral, min_val=1)
        check_scalar(self.normalize, "normalize", (bool, np.bool_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags
