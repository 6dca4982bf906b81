"""The words of raw sentences: which they are, where they stand, and how they bear on a target."""

import re
from typing import NamedTuple

import numpy as np

from sklearn_compdist._cache import memoized
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.text import fold
from sklearn_compdist.text._scanner import as_data, tokenise

_PMI_WINDOW = 5
_MAX_PMI_OCCURRENCES = 200_000
_MAX_PIECES = 2**17
_JOINT = re.compile(r"(n't$|'s$|[-'/.])")


class Token(NamedTuple):
    """A folded spelling, the ids of the words that it may stand for, and its usual one or -1."""

    spelling: str
    ids: frozenset[int]
    usual: int


class Target(NamedTuple):
    """A word whose senses are sought, and the ids of the corpus words that it may stand for."""

    spelling: str
    ids: tuple[int, ...]


class Context(NamedTuple):
    """The corpus words of a text, bar the target, and their offsets from its nearest token.

    Without a target in the text, `has_target` is false and the offsets are 0.
    """

    ids: np.ndarray
    offsets: np.ndarray
    has_target: bool


class SentenceReader:
    """Finds the corpus words of raw text, and looks each spelling up once."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        key = ("tokens by piece", corpus.fingerprint)
        self._pieces: dict[str, list[Token]] = memoized(key, dict, 500 * _MAX_PIECES)

    def target(self, word: str) -> Target:
        """Read a word such as "bank" or "bank/NOUN"."""
        word = word.strip()
        text, _, tag = word.rpartition("/")
        if not (text and tag.isalpha()):
            text, tag = word, ""
        words = self.corpus.find(text, tag or None)
        return Target(fold(text), tuple(self.corpus.word_ids[word] for word in words))

    def read(self, text: str, target: Target) -> Context:
        """Find the target's tokens in a text, and the other words."""
        whole = (token for piece in text.split() for token in self._cut(piece))
        tokens = [part for token in whole for part in self._parts(token, target)]
        ids = np.array([token.usual for token in tokens], np.intp)
        found = [
            position
            for position, token in enumerate(tokens)
            if token.spelling == target.spelling or not token.ids.isdisjoint(target.ids)
        ]
        ids[found] = -1
        positions = np.flatnonzero(ids >= 0)
        if not found:
            return Context(ids[positions], np.zeros_like(positions), False)
        anchors = np.array(found)
        nearest = np.searchsorted((anchors[:-1] + anchors[1:]) / 2, positions)
        return Context(ids[positions], positions - anchors[nearest], True)

    def _cut(self, piece: str) -> list[Token]:
        """The tokens of a piece of text without spaces."""
        if (tokens := self._pieces.get(piece)) is None:
            if len(self._pieces) > _MAX_PIECES:
                self._pieces.clear()
            data = as_data(piece)
            found = tokenise(data, "lines", False)
            spans = zip(found.starts, found.stops, strict=True)
            texts = [data[start:stop].tobytes().decode() for start, stop in spans]
            tokens = self._pieces[piece] = [self._look_up(text) for text in texts]
        return tokens

    def _parts(self, token: Token, target: Target) -> list[Token]:
        """Split "bank's", and what the corpus does not know whole, such as "river-bank"."""
        is_whole = token.usual >= 0 and not token.spelling.endswith("'s")
        if is_whole or token.spelling == target.spelling:
            return [token]
        parts = _JOINT.split(token.spelling)
        return [self._look_up(part) for part in parts if part] if len(parts) > 1 else [token]

    def _look_up(self, text: str) -> Token:
        counts = self.corpus.form_counts(text)
        ids = {word: self.corpus.word_ids[word] for word in counts}
        usual = ids[max(counts, key=counts.__getitem__)] if counts else -1
        return Token(fold(text), frozenset(ids.values()), usual)


def positive_pmi(corpus: Corpus, target: Target, ids: np.ndarray) -> np.ndarray:
    """max(0, log((n + 1) / (e + 1))) for words seen n times near the target, e by chance."""
    near = [corpus.occurrences(corpus.words[id_]) for id_ in target.ids]
    positions = np.concatenate([np.empty(0, np.int64), *near])
    positions = positions[:: 1 + len(positions) // _MAX_PMI_OCCURRENCES]
    n_words = len(corpus.words)
    columns = np.arange(n_words, dtype=np.int32)
    windows = corpus.count_contexts(positions, columns, n_words, kind="window", window=_PMI_WINDOW)
    observed = np.bincount(windows.indices, minlength=n_words)[ids]
    expected = windows.nnz / corpus.n_tokens * corpus.word_counts[ids]
    return np.maximum(np.log((observed + 1) / (expected + 1)), 0)
