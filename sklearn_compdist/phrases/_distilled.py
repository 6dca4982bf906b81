"""Static word vectors whose sums imitate a sentence transformer."""

import re
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.fft import dct
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.base import clone
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import ranges, unit_rows
from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._validation import DefaultPartsMixin
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.lexicon import frequency_weights
from sklearn_compdist.phrases._transformer import TransformerEmbedder
from sklearn_compdist.space import JoinedSpace, Space, StaysFitted
from sklearn_compdist.text import CONTENT_TAGS

_FITTED_DIMENSIONS, _COUNTED_DIMENSIONS = 272, 128
_CAPITALISED_SHARE = 0.15  # What a capitalised token counts for, since names are many.
_MIN_TOKENS, _MAX_TOKENS = 4, 15  # The sentences that are read. Short ones say more of each word.
_SELECTION_ROUNDS = 160
_MAP_PENALTY, _WORD_PENALTY = 10.0, 3.0


class DistilledSpace(DefaultPartsMixin, StaysFitted, Space):
    """Word vectors and weights that are fitted so that their sums match a sentence transformer's.

    The transformer reads each word alone, and some short sentences of the corpus. One ridge
    regression maps a word's own vector and its `JoinedSpace` vector to what the word adds to a
    sentence, and a second one corrects each word. The length of the result is the word's weight.
    Its direction is joined with the leading dimensions of the word's window counts. The vectors
    of the built-in English lexicon were made in this way.

    Parameters
    ----------
    embedder : TransformerEmbedder, default=None
        None means `TransformerEmbedder()`.
    max_words : int, default=48_000
        How many of the most frequent words get a vector. Names count for less than other words.
    max_sentences : int, default=80_000
        How many sentences the transformer reads. They are chosen to cover many words.
    n_jobs : int, default=None
        Workers for counting.

    Attributes
    ----------
    corpus_ : Corpus
    words_ : list of str
    vectors_ : read-only ndarray of float32, shape (n_words, d)
        At length 1, with at most 400 dimensions.
    weights_ : read-only ndarray of shape (n_words,)

    Examples
    --------
    >>> from sklearn_compdist import DistilledSpace
    >>> from sklearn_compdist.datasets import make_corpus
    >>> space = DistilledSpace(max_sentences=500).fit(make_corpus().corpus)  # doctest: +SKIP
    """

    _default_parts: ClassVar = {"embedder": TransformerEmbedder}

    def __init__(
        self,
        embedder: TransformerEmbedder | None = None,
        *,
        max_words: int = 48_000,
        max_sentences: int = 80_000,
        n_jobs: int | None = None,
    ) -> None:
        self.embedder = embedder
        self.max_words = max_words
        self.max_sentences = max_sentences
        self.n_jobs = n_jobs

    def fit(self, X: Corpus, y: Any = None) -> Self:
        """Count the corpus and fit the vectors, unless the cache has them.

        Parameters
        ----------
        X : Corpus
        y : ignored

        Returns
        -------
        self
        """
        check_scalar(self.max_words, "max_words", Integral, min_val=1)
        check_scalar(self.max_sentences, "max_sentences", Integral, min_val=1)
        embedder = clone(check_scalar(self._part("embedder"), "embedder", TransformerEmbedder))
        model = embedder.model_fingerprint()
        counted = JoinedSpace(n_jobs=self.n_jobs).fit(X)
        limits = int(self.max_words), int(self.max_sentences)
        self._inputs = counted, embedder, *limits
        self.corpus_, self.fingerprint_ = X, fingerprint(model, counted.fingerprint_, limits)
        self._arrays()
        return self

    @property
    def vectors_(self) -> np.ndarray:  # type: ignore[override]
        return self._arrays()["vectors"]

    @property
    def weights_(self) -> np.ndarray:
        return self._arrays()["weights"]

    @property
    def words_(self) -> list[str]:  # type: ignore[override]
        ids, words = self._arrays()["word_ids"], self.corpus_.words
        key = ("words", self.fingerprint_)
        return memoized(key, lambda: [words[id_] for id_ in ids.tolist()], 70 * len(ids))

    def _arrays(self) -> Arrays:
        key = ("distilled space", self.fingerprint_)
        return cached(key, lambda: _distil(*self._inputs), mapped=True)

    def _find(self, text: str, tag: str | None) -> int:
        rows = self.vocabulary_
        return next((rows[word] for word in self.corpus_.find(text, tag) if word in rows), -1)


def _distil(
    counted: JoinedSpace, embedder: TransformerEmbedder, max_words: int, max_sentences: int
) -> Arrays:
    corpus = counted.corpus_
    importance = _importance(corpus)[: len(counted.vectors_)]
    ids = np.sort(np.argsort(-importance, kind="stable")[:max_words])
    ids = ids[importance[ids] > 0]
    tags, counts = corpus.word_tags[ids], counted.vectors_[ids]
    sentences, bags = _choose_sentences(corpus, ids, importance[ids], max_sentences)

    targets = embedder.encode([_write(corpus, sentence) for sentence in sentences])
    targets = unit_rows(unit_rows(targets) - unit_rows(targets).mean(axis=0))
    alone = _read_alone(corpus, ids, embedder)
    moments = targets.T @ targets + alone[:20_000].T @ alone[:20_000]
    axes = np.linalg.eigh(moments).eigenvectors[:, ::-1][:, :_FITTED_DIMENSIONS]
    alone, targets = unit_rows(alone @ axes), unit_rows(targets @ axes)

    prior_weights = frequency_weights(corpus.word_counts)[ids, None]
    lengths = np.linalg.norm(bags @ (alone * prior_weights), axis=1)
    bags = sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ bags
    fitted = fit_summands(bags, targets, np.hstack([alone, counts]) * prior_weights)

    # A sentence's vector says more of its nouns than of its verbs, so verbs lean on their own.
    is_verb = (tags == "VERB")[:, None]
    directions = unit_rows(unit_rows(fitted) + np.float32(2) * is_verb * alone)
    n_window = min(_COUNTED_DIMENSIONS, counted.spaces_[0].vectors_.shape[1])
    window = np.where(is_verb, 0.3, 0.55) * unit_rows(counts[:, :n_window])
    vectors = unit_rows(np.hstack([directions, window], dtype=np.float32))
    # This rotation keeps all cosines, and evens out the elements so that they quantise well.
    vectors = dct(vectors, norm="ortho")
    return {"word_ids": ids, "vectors": vectors, "weights": np.linalg.norm(fitted, axis=1)}


def fit_summands(bags: sparse.csr_array, targets: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Find a vector for each word such that `bags @ vectors` is near `targets`.

    The vectors are a linear map of the words' features, plus a correction for each word.
    """
    sums = bags @ features
    penalty = _MAP_PENALTY * np.eye(features.shape[1], dtype=np.float32)
    mapped = features @ np.linalg.solve(sums.T @ sums + penalty, sums.T @ targets)

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        corrections = flat.reshape(mapped.shape)
        return (bags.T @ (bags @ corrections) + _WORD_PENALTY * corrections).ravel()

    diagonal = np.repeat(bags.power(2).sum(axis=0) + _WORD_PENALTY, mapped.shape[1])
    corrections, _ = cg(
        LinearOperator((mapped.size,) * 2, normal_equations, dtype=np.float32),
        (bags.T @ (targets - bags @ mapped)).ravel(),
        rtol=1e-3,
        M=sparse.diags_array(1 / diagonal),
    )
    return mapped + corrections.reshape(mapped.shape)


def _importance(corpus: Corpus) -> np.ndarray:
    """The count of each word id, in which capitalised tokens count little and punctuation not."""
    shares = np.array([_CAPITALISED_SHARE if form[:1].isupper() else 1 for form in corpus.types])
    type_counts = np.bincount(corpus.tokens, minlength=len(shares))
    return np.bincount(corpus.type_words, shares * type_counts) * (corpus.word_tags != "PUNCT")


def _choose_sentences(
    corpus: Corpus, ids: np.ndarray, importance: np.ndarray, max_sentences: int
) -> tuple[np.ndarray, sparse.csr_array]:
    """Short sentences of known words, and how often each has each word.

    Each round takes those whose words are the most frequent and the least covered so far.
    """
    starts, lengths = corpus.sentence_starts, np.diff(corpus.sentence_starts)
    short = np.flatnonzero((lengths >= _MIN_TOKENS) & (lengths <= _MAX_TOKENS))
    words = corpus.words_at(ranges(starts[short], starts[short + 1]))
    entries = np.ones(len(words), np.float32), words, np.append(0, np.cumsum(lengths[short]))
    bags = sparse.csr_array(entries, (len(short), len(corpus.words)))
    is_unknown = corpus.word_tags != "PUNCT"
    is_unknown[ids] = False
    is_open = bags @ is_unknown == 0
    if corpus.is_tagged:
        is_open &= bags @ (corpus.word_tags == "VERB") > 0
    short, bags = short[is_open], bags[is_open][:, ids]
    if not len(short):
        raise ValueError(
            f"The corpus has no sentence of {_MIN_TOKENS} to {_MAX_TOKENS} tokens whose words all "
            "get a vector. Raise max_words, or use a larger corpus."
        )
    worth, n_seen = np.sqrt(np.minimum(importance, 2000)), np.zeros(len(ids))
    is_chosen = np.zeros(len(short), bool)
    for places in np.array_split(np.arange(min(max_sentences, len(short))), _SELECTION_ROUNDS):
        gains = np.where(is_chosen, -1, bags @ (worth / (2 + n_seen)) / (lengths[short] + 2))
        best = np.argsort(-gains, kind="stable")[: len(places)]
        is_chosen[best] = True
        n_seen += bags[best].sum(axis=0)
    return short[is_chosen], bags[is_chosen]


def _write(corpus: Corpus, sentence: int) -> str:
    text = " ".join(corpus.sentence(corpus.sentence_starts[sentence]))
    return re.sub(r" ([.,;:?!)]|n't|'s)", r"\1", text)


def _read_alone(corpus: Corpus, ids: np.ndarray, embedder: TransformerEmbedder) -> np.ndarray:
    """The transformer's vector of each word, less what its part of speech has in common."""
    tags, before_verb = corpus.word_tags[ids], "to " if corpus.find("the", "DET") else ""
    lemmas = (corpus.words[id_].rpartition("/")[0] for id_ in ids.tolist())
    texts = [before_verb * (tag == "VERB") + lemma for lemma, tag in zip(lemmas, tags, strict=True)]
    vectors = unit_rows(embedder.encode(texts))
    kinds = np.where(np.isin(tags, CONTENT_TAGS), tags, "")
    for kind in np.unique(kinds):
        vectors[kinds == kind] -= vectors[kinds == kind][:3000].mean(axis=0)
    return unit_rows(vectors)
