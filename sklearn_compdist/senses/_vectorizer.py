"""The first step of a pipeline from sentences to senses."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import slices, unit_rows
from sklearn_compdist._cache import memoized
from sklearn_compdist._validation import (
    DefaultPartsMixin,
    check_dense_size,
    check_number,
    check_option,
)
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.senses._context_words import collocations, rarity, row_shares, word_table
from sklearn_compdist.senses._contexts import mean_vectors
from sklearn_compdist.senses._instances import check_instances, optional_columns, rows_by_word
from sklearn_compdist.senses._sentences import (
    Contexts,
    Sentences,
    Target,
    corpus_contexts,
    read_sentences,
    read_target,
)
from sklearn_compdist.senses._states import common_state, target_states
from sklearn_compdist.space import CountSpace, Space, fit_space

# A verb's sense shows most in its object, particle or clause, which usually follow it.
_AFTER_VERB = 2
_POSITIONS_PER_BATCH = 2048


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
        The unlabelled text. None takes the corpus of a fitted `space`. With an `embedder` there
        need be neither.
    space : Space or str, default=None
        The word vectors, fitted or not, or the name of a lexicon's space. None means
        `CountSpace()` for a corpus and "best" for a lexicon.
    embedder : TransformerEmbedder, default=None
        Its vector of the word in the sentence comes first in the result. `fit` then needs
        sentences, from which it learns what all uses of each word have in common.
    count_weight : float, default=1.0
        The length of the three means together, beside the embedder's vector of length 1. With 0
        they are left out. It has no effect without an embedder.
    weighting : {"pmi", None}, default="pmi"
        "pmi" favours the 200 words that are most typical of the target, and rare content words.
    decay : float, default=0.5
        A word that is t tokens from the target is also weighed by t to the power of -`decay`.
    surrounding_weight : float, default=0.25
        Takes the place of that factor for the words of the text around the sentence.
    neighbor_weight : float, default=0.35
        Scales the means of the tokens before and after the target, which include function
        words and punctuation. After a verb it is doubled. 0 leaves both out.
    window : int, default=3
        The number of those tokens on each side.
    normalize : bool, default=True
        Whether words are centred unit vectors on at most 256 principal axes, and each mean has
        that of the whole corpus subtracted and is scaled to length 1. Unrelated contexts then
        have a cosine near zero.

    Attributes
    ----------
    corpus_ : Corpus or WordIndex
    space_ : Space or None
        The fitted space.
    common_states_ : dict of str to ndarray
        For each word in `fit`, what is subtracted from the embedder's vectors.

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
        space: Space | str | None = None,
        embedder: Any = None,
        count_weight: float = 1.0,
        weighting: str | None = "pmi",
        decay: float = 0.5,
        surrounding_weight: float = 0.25,
        neighbor_weight: float = 0.35,
        window: int = 3,
        normalize: bool = True,
    ) -> None:
        self.corpus = corpus
        self.space = space
        self.embedder = embedder
        self.count_weight = count_weight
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
        X : array-like, default=None
            Rows as for `transform`. Only an `embedder` learns from them.
        y : ignored

        Returns
        -------
        self
        """
        self._fit_space()
        if self.embedder is not None and X is not None:
            self._transform(X, learn=True)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit and transform, with one pass of the embedder.

        Parameters
        ----------
        X : array-like
            Rows as for `transform`.
        y : ignored

        Returns
        -------
        ndarray of float32 of shape (n, n_features)
        """
        self._fit_space()
        return self._transform(X, learn=True)

    def transform(self, X: Any) -> np.ndarray:
        """Compute the context vectors.

        Parameters
        ----------
        X : array-like of shape (n, 2), (n, 3) or (n, 4)
            In each row a word such as "bank" or "bank/NOUN", and a sentence that uses it, as a
            string or a list of tokens. Then may come the text around the sentence, and then the
            word's place: the offset of a character or token, or a pair of a start and a stop.

        Returns
        -------
        ndarray of float32 of shape (n, n_features)
            A mean over no known word is zero.

        Warns
        -----
        UserWarning
            If a sentence lacks its word. All its words then count as next to the target.
        """
        check_is_fitted(self)
        return self._transform(X, learn=False)

    def transform_occurrences(self, word: str, positions: np.ndarray) -> np.ndarray:
        """Compute the means for tokens of the corpus, with the sentences around them.

        Parameters
        ----------
        word : str
            Such as "bank/NOUN".
        positions : ndarray of int of shape (n,)
            From `Corpus.occurrences`.

        Returns
        -------
        ndarray of float32 of shape (n, n_features)
            Without an embedder's part.
        """
        check_is_fitted(self)
        if not isinstance(self.corpus_, Corpus):
            raise TypeError("Only a Corpus has occurrences, and this vectorizer has none.")
        target = read_target(self.corpus_, word)
        vectors = np.empty((len(positions), self._n_mean_features), np.float32)
        for batch in slices(len(positions), _POSITIONS_PER_BATCH):
            vectors[batch] = self._means(target, corpus_contexts(self.corpus_, positions[batch]))
        return vectors

    def _fit_space(self) -> None:
        self._check_parameters()
        self.common_states_: dict[str, np.ndarray] = {}
        corpus = self.corpus
        self.space_: Any = None
        if corpus is None and self.space is None and self.embedder is not None:
            corpus = WordIndex.empty()
        elif hasattr(corpus, "select"):
            lexicon = corpus.select("best" if self.space is None else self.space)
            self.space_, corpus = lexicon.space, lexicon.index
        elif corpus is None or isinstance(corpus, Corpus):
            self.space_, corpus = fit_space(self._part("space"), corpus)
        if not isinstance(corpus, WordIndex):
            raise TypeError(f"corpus must be a Corpus or a Lexicon, got {self.corpus!r:.80}.")
        self.corpus_ = corpus

    def _transform(self, X: Any, *, learn: bool) -> np.ndarray:
        instances = check_instances(X)
        shape = len(instances), self._n_mean_features
        check_dense_size(shape, np.float32, "Context vectors", "Pass fewer sentences at a time.")
        around, places = optional_columns(instances)
        vectors, lacking = None, []
        for word, rows in rows_by_word(instances[:, 0]).items():
            target = read_target(self.corpus_, word)
            own_places = places[rows] if len(places) else ()
            sentences = read_sentences(self.corpus_, instances[rows, 1], target, own_places)
            lacking += np.array(rows)[sentences.spans[:, 1] == 0].tolist()
            contexts = sentences.contexts
            if len(around) and self.surrounding_weight and self._n_mean_features:
                others = read_sentences(self.corpus_, around[rows], target).contexts
                contexts = contexts.with_surroundings(others)
            own = self._means(target, contexts)
            if self.embedder is not None:
                states = self._states(word, sentences, learn=learn)
                own = np.hstack([states, self.count_weight * unit_rows(own)])
            if vectors is None:
                vectors = np.empty((len(instances), own.shape[1]), np.float32)
            vectors[rows] = own
        if lacking:
            word, sentence = instances[min(lacking), :2]
            warnings.warn(
                f"{len(lacking)} of {len(instances)} sentences hold no known form of their word, "
                f"first row {min(lacking)}: {word!r} in {sentence[:80]!r}.",
                stacklevel=3,
            )
        assert vectors is not None
        return vectors

    def _states(self, word: str, sentences: Sentences, *, learn: bool) -> np.ndarray:
        states = target_states(self.embedder, sentences)
        if learn:
            self.common_states_[word] = common_state(self.embedder, sentences, states)
        elif word not in self.common_states_:
            raise ValueError(
                f"With an embedder, fit needs sentences of each word, and it had none of {word!r}."
            )
        return unit_rows(states - self.common_states_[word]) * states.any(axis=1, keepdims=True)

    @property
    def _n_mean_features(self) -> int:
        if self.space_ is None or (self.embedder is not None and not self.count_weight):
            return 0
        return self._table.shape[1] * (3 if self.neighbor_weight else 1)

    @property
    def _n_features_out(self) -> int:
        return self._n_mean_features + len(next(iter(self.common_states_.values()), ()))

    @property
    def _table(self) -> np.ndarray:
        return word_table(self.space_) if self.normalize else self.space_.vectors_

    def _means(self, target: Target, contexts: Contexts) -> np.ndarray:
        """The three means of each context, side by side."""
        if not self._n_mean_features:
            return np.empty((contexts.n_contexts, 0), np.float32)
        table, (topic_weights, topic_mean, token_mean) = self._table, self._background()
        rows, distances = self.space_.corpus_rows(self.corpus_)[contexts.ids], abs(contexts.offsets)
        weights = np.maximum(distances, 1, dtype=np.float32) ** np.float32(-self.decay)
        weights[contexts.is_outside] = self.surrounding_weight
        if self.weighting == "pmi" and target.ids:
            typical, information = collocations(self.corpus_, self.space_, target.ids[0])
            factors = np.ones(len(table), np.float32)
            factors[typical] += information
            weights *= factors[rows]

        parts = [(1.0, weights * topic_weights[contexts.ids], topic_mean)]
        if self.neighbor_weight:
            weights = weights * (~contexts.is_outside & (distances <= self.window) & (rows >= 0))
            after = self.neighbor_weight * (_AFTER_VERB if target.is_verb else 1)
            parts.append((self.neighbor_weight, weights * (contexts.offsets < 0), token_mean))
            parts.append((after, weights * (contexts.offsets > 0), token_mean))

        means = np.empty((contexts.n_contexts, len(parts), table.shape[1]), np.float32)
        for number, (scale, own_weights, corpus_mean) in enumerate(parts):
            kept = np.flatnonzero(own_weights)
            starts = np.searchsorted(contexts.owners[kept], np.arange(len(means) + 1))
            counts = sparse.csr_array(
                (own_weights[kept], rows[kept], starts), (len(means), len(table))
            )
            mean, scales = mean_vectors(counts, table), np.float32(scale) * (np.diff(starts) > 0)
            if self.normalize:
                mean -= corpus_mean
                scales /= np.sqrt(np.einsum("ij,ij->i", mean, mean)).clip(1e-6)
            np.multiply(mean, scales[:, None], out=means[:, number])
        return means.reshape(len(means), -1)

    def _background(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word id's weight in the first mean, that mean for the corpus, and its mean token."""
        index, space, table = self.corpus_, self.space_, self._table

        def compute() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            shares, rows = row_shares(index, space), space.corpus_rows(index, contexts_only=True)
            weights = (rows >= 0) * (rarity(shares)[rows] if self.weighting == "pmi" else 1.0)
            topic = np.bincount(rows + 1, weights * index.word_counts, len(table) + 1)[1:]
            means = mean_vectors(sparse.csr_array(np.array([topic, shares])), table)
            return weights.astype(np.float32), means[0], means[1]

        key = (
            "context means",
            index.fingerprint,
            space.fingerprint_,
            self.weighting,
            self.normalize,
        )
        return memoized(key, compute, 4 * len(index.words) + 2 * table[0].nbytes)

    def _check_parameters(self) -> None:
        check_option(self.weighting, "weighting", ("pmi", None))
        for name in ("count_weight", "decay", "surrounding_weight", "neighbor_weight"):
            check_number(getattr(self, name), name)
        check_scalar(self.window, "window", Integral, min_val=1)
        check_scalar(self.normalize, "normalize", (bool, np.bool_))
        if self.embedder is not None and not hasattr(self.embedder, "embed_spans"):
            raise TypeError(f"embedder must be a TransformerEmbedder, got {self.embedder!r:.80}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags
