"""The batch that travels from the encoder to a composer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array, gen_batches

from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.phrases._phrase import Grammar, Phrase

_BLOCK_ELEMENTS = 1 << 22
# How the words of a bare array are read.
_PATTERNS = {
    1: "word",
    2: "subject verb",
    3: "subject verb object",
    4: "subject verb indirect_object object",
    5: "adjective subject verb adjective object",
}


@dataclass(frozen=True, eq=False)
class PhraseBlock:
    """Phrases of one shape. `rows`, `senses` and `slots` have a column for each word."""

    grammar: Grammar
    ids: np.ndarray
    rows: np.ndarray  # In the space; -1 for an unknown word.
    senses: np.ndarray  # -1 for a word that keeps its plain vector.
    slots: np.ndarray  # In `table`.
    table: np.ndarray
    lexicon: Lexicon | None

    def __len__(self) -> int:
        return len(self.ids)

    def vectors(self, word: int) -> np.ndarray:
        """The vector of one word of each phrase. Products of many leave the range of float32."""
        return self.table[self.slots[:, word]].astype(np.float64, copy=False)

    def take(self, phrases: Any) -> Self:
        fields = ("ids", "rows", "senses", "slots")
        return replace(self, **{name: getattr(self, name)[phrases] for name in fields})

    def select_words(self, words: list[int], grammar: Grammar) -> Self:
        fields = {name: getattr(self, name)[:, words] for name in ("rows", "senses", "slots")}
        return replace(self, grammar=grammar, **fields)


@dataclass(frozen=True, eq=False, repr=False)
class EncodedPhrases:
    """Phrases, or pairs of them, whose words have vectors. `PhraseEncoder.transform` gives it.

    It is an array-like of shape (n, n_words, d), or (n, 2, n_words, d) for pairs, that stores
    each distinct vector once and also carries the roles, the senses and the way to the corpus.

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

    groups: tuple[PhraseBlock, ...]
    index: np.ndarray  # The id of each phrase, of shape (n,) or (n, 2).
    labels: Any = None  # The index of a pandas input.

    @classmethod
    def from_array(cls, X: Any) -> Self:
        """Read bare word vectors, with no corpus behind them."""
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
        table = array.reshape(-1, d)
        slots = np.arange(len(table)).reshape(-1, n_words)
        ids, none = np.arange(len(slots)), np.full_like(slots, -1)
        return cls(
            (PhraseBlock(grammar, ids, none, none, slots, table, None),), ids.reshape(leading)
        )

    @property
    def lexicon(self) -> Lexicon | None:
        return self.groups[0].lexicon

    @property
    def n_features(self) -> int:
        """The dimension d."""
        return self.groups[0].table.shape[1]

    @cached_property
    def n_ids(self) -> int:
        return sum(map(len, self.groups))

    @property
    def shape(self) -> tuple[int, ...]:
        n_words = max((len(group.grammar.roles) for group in self._present()), default=0)
        return (*self.index.shape, n_words, self.n_features)

    @property
    def known(self) -> np.ndarray:
        """Whether all the words of each phrase, or of each pair, have vectors."""
        known = np.ones(self.n_ids, bool)
        if self.lexicon is not None:
            for group in self.groups:
                known[group.ids] = (group.rows >= 0).all(axis=1)
        return known[self.index].reshape(len(self), -1).all(axis=1)

    @property
    def senses(self) -> np.ndarray:
        """The sense that each word took, or -1 where it kept its plain vector."""
        return self._gather("senses")

    def toarray(self) -> np.ndarray:
        """Return the word vectors as an ndarray."""
        return self.groups[0].table[self._gather("slots")]

    def blocks(self) -> Iterator[PhraseBlock]:
        """Yield each distinct phrase once, in blocks of one shape and of bounded size."""
        for group in self._present():
            root = group.grammar.root
            order = np.lexsort((group.senses[:, root], group.rows[:, root]))
            for batch in gen_batches(len(group), max(1, _BLOCK_ELEMENTS // self.n_features)):
                yield group.take(order[batch])

    def _present(self) -> list[PhraseBlock]:
        is_present = np.zeros(self.n_ids, bool)
        is_present[self.index] = True
        groups = [group.take(is_present[group.ids]) for group in self.groups]
        return [group for group in groups if len(group)]

    def _gather(self, field: str) -> np.ndarray:
        values = np.empty((self.n_ids, self.shape[-2]), np.intp)
        for group in self._present():
            if len(group.grammar.roles) != values.shape[1]:
                raise ValueError("Phrases of different lengths do not fit into one array.")
            values[group.ids] = getattr(group, field)
        return values[self.index]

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
