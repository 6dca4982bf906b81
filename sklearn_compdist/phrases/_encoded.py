"""The batch that travels from the encoder to a composer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import check_array

from sklearn_compdist._arrays import cuts
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._embedder import Embedder, Embedding
from sklearn_compdist.phrases._phrase import Grammar, Phrase
from sklearn_compdist.phrases._trees import Trees

BATCH_ELEMENTS = 1 << 23  # In the vectors of the words that are held at one time.
# How the words of a bare array are read.
_PATTERNS = {
    1: "word",
    2: "subject verb",
    3: "subject verb object",
    4: "subject verb indirect_object object",
    5: "adjective subject verb adjective object",
}


class WordBatch(NamedTuple):
    """Some trees with the vectors of their words, from `EncodedPhrases.batches`.

    Attributes
    ----------
    ids : ndarray of shape (n_texts,)
        The index of each text in `EncodedPhrases.trees`, in rising order.
    words : Trees
        The words that are composed.
    embedding : Embedding
    lexicon : Lexicon or None
    """

    ids: np.ndarray
    words: Trees
    embedding: Embedding
    lexicon: Lexicon | None

    def vectors(self, words: Any) -> np.ndarray:
        """Return the vectors of some words as float64, whose range a long product needs."""
        return self.embedding.table[self.embedding.slots[words]].astype(np.float64, copy=False)


@dataclass(frozen=True, eq=False, repr=False)
class EncodedPhrases:
    """Phrases, or pairs of them, whose words have vectors. `PhraseEncoder.transform` gives it.

    It is an array-like of shape (n, n_words, d), or (n, 2, n_words, d) for pairs. It holds each
    distinct phrase once, and computes the vectors of many phrases batch by batch.

    Attributes
    ----------
    trees : Trees
        The distinct phrases.
    index : ndarray of shape (n,) or (n, 2)
        The tree of each phrase.
    lexicon : Lexicon or None

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(
    ...     make_corpus().corpus, space=CountSpace(n_basis=50), pattern="subject verb object"
    ... )
    >>> encoder.fit_transform(["dog chase cat"]).toarray().shape
    (1, 3, 50)
    """

    trees: Trees
    index: np.ndarray
    n_features: int
    lexicon: Lexicon | None = None
    embedder: Embedder | None = None
    labels: Any = None  # The index of a pandas input.
    reads_any_word: bool = False  # Whether the embedder knows words that the lexicon lacks.
    _whole: WordBatch | None = None  # All the trees, if they are few enough to keep embedded.

    @classmethod
    def from_trees(
        cls,
        trees: Trees,
        index: np.ndarray,
        lexicon: Lexicon,
        embedder: Embedder,
        d: int,
        reads_any_word: bool = False,
    ) -> Self:
        """Pair trees with an embedder of `d` dimensions."""
        phrases = cls(trees, index, d, lexicon, embedder, reads_any_word=reads_any_word)
        if np.count_nonzero(trees.roles) * d > BATCH_ELEMENTS:
            return phrases
        return replace(phrases, _whole=phrases._batch(np.arange(len(trees))))

    @classmethod
    def from_array(cls, X: Any) -> Self:
        """Read bare word vectors, with no lexicon behind them."""
        if np.ndim(X) not in (3, 4) or (np.ndim(X) == 4 and np.shape(X)[1] != 2):
            raise ValueError(
                "A composer takes the output of PhraseEncoder, or word vectors of shape "
                f"(n_phrases, n_words, d) or (n_pairs, 2, n_words, d); got the shape {np.shape(X)}."
            )
        array = check_array(X, allow_nd=True, dtype=[np.float64, np.float32], input_name="X")
        *leading, n_words, d = array.shape
        if not n_words or not d:
            raise ValueError(f"Phrases need words and dimensions; got the shape {array.shape}.")
        if n_words in _PATTERNS:
            grammar = Phrase.from_string("word " * n_words, _PATTERNS[n_words]).grammar
        else:
            grammar = Grammar(("word",) * n_words, (*range(1, n_words), -1))
        ids = np.arange(np.prod(leading))
        trees = Trees.from_shapes([grammar], np.zeros_like(ids))
        whole = WordBatch(ids, trees, Embedding.of(array.reshape(-1, d)), None)
        return cls(trees, ids.reshape(leading), d, _whole=whole)

    @property
    def shape(self) -> tuple[int, ...]:
        n_words = int(self.trees.n_composed[self.index].max(initial=0))
        return (*self.index.shape, n_words, self.n_features)

    @property
    def n_jobs(self) -> int | None:
        """The encoder's `n_jobs`, which the later steps follow."""
        return self.lexicon.n_jobs if self.lexicon else None

    @property
    def known_shares(self) -> np.ndarray:
        """The share of each phrase's words that have vectors, of shape (n,) or (n, 2)."""
        n_unknown = np.add.reduceat(self._is_unknown, self.trees.starts[:-1], dtype=np.intp)
        return (1 - n_unknown / self.trees.n_composed)[self.index]

    @property
    def known(self) -> np.ndarray:
        """Whether all the words of each phrase, or of each pair, have vectors."""
        return (self.known_shares == 1).reshape(len(self), -1).all(axis=1)

    @property
    def unknown_words(self) -> list[str]:
        """The words that have no vector, sorted."""
        words = self.trees.words_of(np.unique(self.index))
        form_ids = np.unique(self.trees.form_ids[words[self._is_unknown[words]]])
        return sorted({self.trees.forms[form] for form in form_ids.tolist()} - {""})

    @property
    def senses(self) -> np.ndarray:
        """The sense that each word took, or -1 where it kept its plain vector."""
        return self._gather(lambda embedding: embedding.senses)

    def word_senses(self) -> list[Any]:
        """Return for each phrase, of any length, a list of its words with the senses they took."""
        by_tree: dict[int, list[tuple[str, int]]] = {}
        for ids, words, embedding, _ in self.batches():
            forms = [words.forms[form] for form in words.form_ids.tolist()]
            senses = list(zip(forms, embedding.senses.tolist(), strict=True))
            bounds = pairwise(words.starts.tolist())
            by_tree |= {id_: senses[a:b] for id_, (a, b) in zip(ids.tolist(), bounds, strict=True)}
        if self.index.ndim == 1:
            return [by_tree[id_] for id_ in self.index.tolist()]
        return [[by_tree[id_] for id_ in pair] for pair in self.index.tolist()]

    def toarray(self) -> np.ndarray:
        """Return the word vectors as an ndarray."""
        check_dense_size(self.shape, np.float32, "The words' vectors", "Take fewer phrases.")
        return self._gather(lambda embedding: embedding.table[embedding.slots])

    def batches(self) -> Iterator[WordBatch]:
        """Yield each distinct phrase once, in batches of bounded size."""
        ids = np.flatnonzero(np.bincount(self.index.ravel()))
        bounds = cuts(self.trees.n_composed[ids] * self.n_features, BATCH_ELEMENTS)
        if len(bounds) > 2:  # Phrases with one head share its tensors.
            ids = ids[np.argsort(self.trees.head_rows[ids], kind="stable")]
            bounds = cuts(self.trees.n_composed[ids] * self.n_features, BATCH_ELEMENTS)
        for start, stop in pairwise(bounds):
            yield self._batch(np.sort(ids[start:stop]))

    def row_batches(self) -> Iterator[tuple[np.ndarray, Self]]:
        """Yield some rows at a time, with their indices, so that a step's memory is bounded."""
        index = self.index.reshape(len(self), -1)
        rows = _in_tiles(self.trees.head_rows[index])  # So a batch needs few words' tensors.
        sizes = self.trees.n_composed[index[rows]].sum(axis=1) * self.n_features
        for start, stop in pairwise(cuts(sizes, BATCH_ELEMENTS)):
            ids, own = np.unique(self.index[rows[start:stop]], return_inverse=True)
            batch = self._batch(ids)
            whole = batch._replace(ids=np.arange(len(ids)))
            yield rows[start:stop], replace(self, trees=batch.words, index=own, _whole=whole)

    @property
    def _is_unknown(self) -> np.ndarray:
        needs_row = self.lexicon is not None and not self.reads_any_word
        return (self.trees.rows < 0) & self.trees.is_content & needs_row

    def _batch(self, ids: np.ndarray) -> WordBatch:
        if self._whole is None:
            assert self.embedder is not None and self.lexicon is not None
            words = (self.trees if len(ids) == len(self.trees) else self.trees.take(ids)).composed()
            embedding = Embedding.of(self.embedder.embed(words, self.lexicon))
            if len(embedding.slots) != len(words.rows) or embedding.table.ndim != 2:
                raise ValueError(
                    f"{self.embedder!r} must give one vector for each of the {len(words.rows)} "
                    f"words, got the shape {embedding.table.shape}."
                )
            return WordBatch(ids, words, embedding, self.lexicon)
        if len(ids) == len(self.trees):
            return self._whole
        _, words, (table, slots, senses, _), _ = self._whole
        chosen = words.words_of(ids)
        embedding = Embedding(table, slots[chosen], senses[chosen])
        return WordBatch(ids, words.take(ids), embedding, self.lexicon)

    def _gather(self, of_words: Any) -> np.ndarray:
        n_words = self.shape[-2]
        if (self.trees.n_composed[self.index] != n_words).any():
            raise ValueError("Phrases of different lengths do not fit into one array.")
        ids, values = zip(*((b.ids, of_words(b.embedding)) for b in self.batches()), strict=True)
        by_text = np.concatenate(values).reshape(-1, n_words, *values[0].shape[1:])
        order = np.argsort(all_ids := np.concatenate(ids))
        return by_text[order[np.searchsorted(all_ids[order], self.index)]]

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, key: Any) -> Any:
        index = self.index[key]
        if index.ndim == 0:
            return replace(self, index=index[None]).toarray()[0]
        return replace(self, index=index, labels=None)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.toarray(), dtype=dtype)

    def __repr__(self) -> str:
        return f"<EncodedPhrases of shape {self.shape}>"


def _in_tiles(heads: np.ndarray) -> np.ndarray:
    """Order rows so that a run of them has few distinct values in every column (Z-order)."""
    ranks = np.unique(heads, return_inverse=True)[1]
    codes, n_columns = np.zeros(len(ranks), np.int64), ranks.shape[1]
    for bit in range(int(ranks.max(initial=0)).bit_length()):
        for column in range(n_columns):
            codes |= (ranks[:, column] >> bit & 1) << (bit * n_columns + column)
    return np.argsort(codes, kind="stable")
