"""The words of a bundle: their vectors, and the spellings that lead to them."""

import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from sklearn_compdist._cache import Arrays
from sklearn_compdist.compose._kintsch import neighbors_of_words
from sklearn_compdist.exceptions import CorpusError, UnknownWordError
from sklearn_compdist.phrases._lookup import _Reader, reader_for
from sklearn_compdist.phrases._phrase import Grammar, Phrase
from sklearn_compdist.phrases._tokens import Token, Tokenizer, _own_tag
from sklearn_compdist.space import Space
from sklearn_compdist.text import fold

LEFT_OUT = -2  # In place of a row: the word has a vector, which the bundle does not hold.
_PIECE = re.compile(r"[^\W_]+")


def pieces_of(spellings: Iterable[str]) -> frozenset[str]:
    """The runs of letters in some spellings."""
    return frozenset(filter(str.isalpha, _PIECE.findall(" ".join(spellings))))


def is_joined(text: str, pieces: frozenset[str]) -> bool:
    """Whether a text is some of the pieces with punctuation, as "dog's" and "dog]" may be."""
    return not text.isalnum() and "/" not in text and pieces.issuperset(_PIECE.findall(text))


def outside(text: str, role: str = "word") -> UnknownWordError:
    return UnknownWordError(
        f"The {role} {text!r} is outside the vocabulary of this bundle. Add it, or the phrase "
        "that holds it, to the vocabulary of save_bundle."
    )


def not_recorded(what: str) -> CorpusError:
    return CorpusError(
        f"This bundle does not hold {what}: it has only what its own steps need. Change the "
        "pipeline where the corpus is, and export it again with save_bundle."
    )


def check_rows(rows: np.ndarray, n_rows: int, lowest: int = 0) -> np.ndarray:
    """Compiled code takes rows on trust."""
    if rows.dtype.kind != "i" or ((rows < lowest) | (rows >= n_rows)).any():
        raise ValueError("a row is out of range")
    return rows


class BundledSpace(Space):
    """Answers as the original space did. Rows keep their order, but not their numbers.

    Only the rows in `own_rows` are words of the vocabulary; the others are their arguments and
    neighbours.
    """

    def restore(self, record: dict[str, Any], arrays: Arrays, key: str) -> Self:
        """Take up what `record_spellings` and `record_lexicon` gave."""
        self.vectors_, self.fingerprint_, self._record = arrays["vectors"], key, record
        n_rows, _ = self.vectors_.shape
        self.own_rows = check_rows(arrays["own_rows"], n_rows)
        names = dict(zip(self.own_rows.tolist(), record["words"], strict=True))
        self.words_ = [names.get(row, "") for row in range(n_rows)]
        self._places = {text: place for place, text in enumerate(record["spellings"])}
        self._tokens, self._others = record["tokens"], frozenset(record["other_spellings"])
        self._pieces = pieces_of(self._places)
        self._columns = {query: column for column, query in enumerate(record["queries"])}
        self._found = check_rows(arrays["found"], n_rows, LEFT_OUT).reshape(
            len(self._tokens), len(self._columns)
        )
        self._copied = check_rows(arrays["copied_rows"], n_rows, LEFT_OUT)
        self._neighbors = {
            n: check_rows(arrays[f"neighbors-{n}"], n_rows, -1) for n in record["neighbors"]
        }
        return self

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def find(self, word: str, tag: str | None = None) -> int:
        """As in any space, but a word whose vector was left out gets the row after the last."""
        text, query = word, (tag or "").upper()
        stem, _, own_tag = word.rpartition("/")
        if stem and f"/{own_tag.upper()}" in self._columns and fold(word) not in self._places:
            text, query = stem, f"/{own_tag.upper()}"
        if (place := self._place(text)) is None:
            return -1
        row = int(self._found[place, self._columns[query]])
        return len(self.vectors_) if row == LEFT_OUT else row

    def _find(self, text: str, tag: str | None) -> int:
        return self.find(text, tag)

    def _place(self, text: str) -> int | None:
        """The number of a spelling, or None if it is sure that the original did not know it."""
        folded = fold(text)
        place = self._places.get(text, self._places.get(folded))
        if place is None and (folded in self._others or not is_joined(folded, self._pieces)):
            raise outside(text)
        return place

    def _rows(self, words: Iterable[str]) -> np.ndarray:
        words = words if isinstance(words, str) else list(words)
        rows = super()._rows(words)
        if (rows == len(self.vectors_)).any():
            raise outside(words[rows.argmax()])
        return rows

    def _copied_rows(self) -> np.ndarray:
        return self._copied

    def _own_vectors(self) -> np.ndarray:
        raise not_recorded("the whole space")


@neighbors_of_words.register
def _recorded_neighbors(space: BundledSpace, rows: np.ndarray, n_neighbors: int) -> np.ndarray:
    if n_neighbors not in space._neighbors:
        raise not_recorded("these neighbourhoods")
    table = space._neighbors[n_neighbors]
    return np.where(rows[:, None] < 0, np.int32(-1), table[np.searchsorted(space.own_rows, rows)])


class _BundledTokenizer(Tokenizer):
    space: BundledSpace

    def __init__(self, space: BundledSpace) -> None:
        super().__init__(space, None)
        self.is_tagged, self.is_english = space._record["is_tagged"], space._record["is_english"]
        self.function_words = frozenset(space._record["function_words"])

    def _describe(self, text: str) -> Token:
        needs_corpus = any(map(str.isalnum, text)) and not _own_tag(text)
        if needs_corpus and (place := self.space._place(text)) is not None:
            return Token(text, *self.space._tokens[place])
        return super()._describe(text)


class _BundledReader(_Reader):
    def __init__(self, space: BundledSpace) -> None:
        super().__init__(space, None)
        self.tokenizer, self.left_out = _BundledTokenizer(space), len(space.vectors_)

    def rows(self, grammar: Grammar, phrases: list[Phrase]) -> np.ndarray:
        rows = super().rows(grammar, phrases)
        for phrase, word in np.argwhere(rows == self.left_out):
            raise outside(phrases[phrase].words[word], grammar.roles[word].replace("token", "word"))
        return rows


@reader_for.register
def _bundled_reader(space: BundledSpace, corpus: None) -> _Reader:
    return _BundledReader(space)
