"""Static word vectors from a transformer, in the same space as its vectors in context."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_scalar

from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._validation import DefaultPartsMixin
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.lexicon import CorpusLexicon
from sklearn_compdist.phrases._phrase import Phrase, layout_of_slots, phrase_of
from sklearn_compdist.phrases._transformer import TransformerEmbedder
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.space import Space, StaysFitted


class TransformerSpace(DefaultPartsMixin, StaysFitted, Space):
    """The vector that a transformer gives each frequent word of a corpus when it stands alone.

    An English verb is read as "to draw". The vectors are computed when one is first needed, and
    are then cached. This is the default space of a `PhraseEncoder` with a `TransformerEmbedder`.
    Regression tensors on this space learn from the transformer's vectors of their phrases.

    Parameters
    ----------
    embedder : TransformerEmbedder, default=None
        None means that of the `PhraseEncoder`, or else `TransformerEmbedder()`.
    max_words : int, default=30_000
        How many of the most frequent words get a vector.

    Attributes
    ----------
    corpus_ : Corpus, WordIndex or None
    embedder_ : TransformerEmbedder
    words_ : list of str
    vectors_ : read-only ndarray of float32, shape (n_words, d)

    Examples
    --------
    >>> from sklearn_compdist import TransformerEmbedder, TransformerSpace
    >>> from sklearn_compdist.datasets import make_corpus
    >>> space = TransformerSpace(TransformerEmbedder("sentence-transformers/all-MiniLM-L6-v2"))
    >>> space.fit(make_corpus().corpus).transform(["dogs", "chase"]).shape  # doctest: +SKIP
    (2, 384)
    """

    _default_parts: ClassVar = {"embedder": TransformerEmbedder}

    def __init__(
        self, embedder: TransformerEmbedder | None = None, *, max_words: int = 30_000
    ) -> None:
        self.embedder = embedder
        self.max_words = max_words

    def fit(self, X: WordIndex | None = None, y: Any = None) -> Self:
        """Choose the words.

        Parameters
        ----------
        X : Corpus or WordIndex, default=None
            None gives a space with no words.
        y : ignored

        Returns
        -------
        self
        """
        if X is not None and not isinstance(X, WordIndex):
            raise TypeError(
                f"TransformerSpace is fitted on a Corpus or on a lexicon's index, got "
                f"{type(X).__name__}."
            )
        check_scalar(self.max_words, "max_words", Integral, min_val=1)
        embedder = clone(check_scalar(self._part("embedder"), "embedder", TransformerEmbedder))
        model = embedder.model_fingerprint()
        # Word ids go by frequency, so the first of them serve as rows.
        self._n_words = 0 if X is None else min(int(self.max_words), len(X.words))
        self.corpus_, self.embedder_ = X, embedder
        self.fingerprint_ = fingerprint(model, X and X.fingerprint, self._n_words)
        return self

    @property
    def words_(self) -> list[str]:  # type: ignore[override]
        def compute() -> list[str]:
            return [self.corpus_.words[row] for row in range(self._n_words)] if self.corpus_ else []

        return memoized(("words", self.fingerprint_), compute, 70 * self._n_words)

    @property
    def vectors_(self) -> np.ndarray:  # type: ignore[override]
        def compute() -> Arrays:
            if not self._n_words:
                return {"vectors": self.embedder_.embed_spans([], [])}
            slots = ["verb" if word.endswith("/VERB") else "word" for word in self.words_]
            phrases = [self._phrase([row], (slot,)) for row, slot in enumerate(slots)]
            return {"vectors": self._embed(phrases)}

        return cached(("transformer space", self.fingerprint_), compute, mapped=True)["vectors"]

    def phrase_vectors(self, row: int, roles: tuple[str, ...], arguments: np.ndarray) -> np.ndarray:
        """Write out a word's phrases, and return the mean vector of the words in each.

        Parameters
        ----------
        row : int
            A verb, or the modifier of a noun if the role is "noun".
        roles : tuple of str
        arguments : ndarray of shape (n_phrases, n_roles)
            The row of the word in each role.

        Returns
        -------
        ndarray of shape (n_phrases, d)
        """
        slots = ("adjective" if "noun" in roles else "verb", *roles)
        vectors = self._embed([self._phrase([row, *others], slots) for others in arguments])
        return vectors.reshape(len(arguments), len(slots), -1).mean(axis=1)

    def _phrase(self, rows: Sequence[int], slots: tuple[str, ...]) -> Phrase:
        grammar, order = layout_of_slots(slots)
        return phrase_of(tuple(self.words_[rows[i]].rpartition("/")[0] for i in order), grammar)

    def _embed(self, phrases: Sequence[Phrase]) -> np.ndarray:
        lexicon = CorpusLexicon(self.corpus_, {"default": self})  # type: ignore[arg-type]
        return self.embedder_.embed(Trees.from_phrases(phrases), lexicon)

    def _find(self, text: str, tag: str | None) -> int:
        if (index := self.corpus_) is None:
            return -1
        rows = (index.word_ids[word] for word in index.find(text, tag))
        return next((row for row in rows if row < self._n_words), -1)
