"""Give each word of some trees a vector."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from hashlib import shake_128
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.text import fold, without_tag

UNKNOWN_RULES = ("error", "ignore", "mean", "spelling")


class Embedding(NamedTuple):
    """The vectors of the words of some trees. Words with equal vectors may share a row.

    Attributes
    ----------
    table : ndarray of shape (n_vectors, d)
    slots : ndarray of shape (n_words,)
        Where each word's vector stands in `table`.
    senses : ndarray of shape (n_words,)
        The sense that each word took, or -1.
    choices : sequence
        How the senses were chosen, for `explain`.
    """

    table: np.ndarray
    slots: np.ndarray
    senses: np.ndarray
    choices: Sequence[Any] = ()

    @classmethod
    def of(cls, vectors: "np.ndarray | Embedding") -> "Embedding":
        """Wrap an array with a row for each word."""
        if isinstance(vectors, Embedding):
            return vectors
        return cls(np.asarray(vectors), np.arange(len(vectors)), np.full(len(vectors), -1))


class Embedder(BaseEstimator, ABC):
    """Base class of embedders, which give `PhraseEncoder` its word vectors. Write `embed`.

    Examples
    --------
    >>> from sklearn_compdist import Embedder, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> class LoudHeads(Embedder):
    ...     def embed(self, words, lexicon):
    ...         return lexicon.vectors[words.rows] * (1 + (words.heads == 0))[:, None]
    >>> encoder = PhraseEncoder(make_corpus().corpus, embedder=LoudHeads())
    >>> encoder.fit_transform(["The dogs chased a cat."]).shape[:2]
    (1, 3)
    """

    @abstractmethod
    def embed(self, words: Trees, lexicon: Lexicon) -> np.ndarray | Embedding:
        """Compute a vector for each word. A text's vectors must not depend on the other texts.

        Parameters
        ----------
        words : Trees
            The words that are composed, with their texts, spans, heads and rows.
        lexicon : Lexicon

        Returns
        -------
        ndarray of shape (n_words, d), or Embedding
        """


class StaticEmbedder(Embedder):
    """Give each word its one vector in the lexicon.

    Parameters
    ----------
    handle_unknown : {"spelling", "ignore", "mean"}, default="spelling"
        See `PhraseEncoder`.

    Examples
    --------
    >>> from sklearn_compdist import PhraseEncoder, PretrainedSpace, StaticEmbedder
    >>> space = PretrainedSpace([[1, 0], [0, 1]], ["dog", "cat"])
    >>> encoder = PhraseEncoder(space=space, embedder=StaticEmbedder("mean"), handle_unknown="mean")
    >>> encoder.fit_transform(["snark"]).toarray()
    array([[[0.5, 0.5]]], dtype=float32)
    """

    def __init__(self, handle_unknown: str = "spelling") -> None:
        self.handle_unknown = handle_unknown

    def embed(self, words: Trees, lexicon: Lexicon) -> Embedding:
        # An unknown word is told from other unknown words by its form.
        keys = np.where(words.rows >= 0, words.rows, -1 - words.form_ids)
        distinct, slots = np.unique(keys, return_inverse=True)
        table, n_unknown = lexicon.vectors[distinct.clip(0)], np.searchsorted(distinct, 0)
        if n_unknown and self.handle_unknown == "ignore":
            table[:n_unknown] = 0
        elif n_unknown and self.handle_unknown == "mean":
            table[:n_unknown] = lexicon.space.mean_vector
        elif n_unknown:
            forms = [words.forms[-1 - key] for key in distinct[:n_unknown].tolist()]
            table[:n_unknown] = spelling_vectors(forms, table.shape[1]) * lexicon.space.word_length
        return Embedding(table, slots, np.full(len(slots), -1))


def spelling_vectors(words: Sequence[str], d: int) -> np.ndarray:
    """Give each word a unit vector of random signs that its spelling seeds; zero if it is empty.

    Such a vector is nearly orthogonal to all others. In a product it keeps the size of every
    element, so two phrases that share an unknown word are still compared by their other words.
    """
    spellings = (fold(without_tag(word)).encode(errors="replace") for word in words)
    digests = [shake_128(spelling).digest(-(-d // 8)) for spelling in spellings]
    bits = np.frombuffer(b"".join(digests), np.uint8).reshape(len(words), -1)
    signs = 2 * np.unpackbits(bits, axis=1)[:, :d].astype(np.float32) - 1
    signs[[not word for word in words]] = 0
    return signs / np.float32(np.sqrt(d))
