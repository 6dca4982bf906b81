"""The words of raw sentences: which they are, where they stand, and how they bear on a target."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.text import fold, tokenize

_MAX_PMI_OCCURRENCES = 200_000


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


def read_target(index: WordIndex, word: str) -> Target:
    """Read a word such as "bank" or "bank/NOUN"."""
    text, _, tag = word.strip().rpartition("/")
    if not (text and tag.isalpha()):
        text, tag = word.strip(), ""
    return Target(fold(text), tuple(index.word_ids[each] for each in index.find(text, tag or None)))


def read_contexts(index: WordIndex, texts: Sequence[str], target: Target) -> list[Context]:
    """Find the target's tokens in each text, and the other words."""
    tokens = tokenize(texts, lambda form: fold(form) == target.spelling or bool(index.find(form)))
    usual, is_target = np.full(len(tokens.forms), -1), np.zeros(len(tokens.forms), bool)
    for number, form in enumerate(tokens.forms):
        ids = index.ids_by_form(form)
        is_target[number] = fold(form) == target.spelling or not set(ids).isdisjoint(target.ids)
        usual[number] = ids[0] if ids and not is_target[number] else -1
    contexts = []
    for start, stop in pairwise(tokens.text_starts):
        word_ids = usual[tokens.ids[start:stop]]
        anchors, known = (
            np.flatnonzero(is_target[tokens.ids[start:stop]]),
            np.flatnonzero(word_ids >= 0),
        )
        nearest = (
            anchors[np.searchsorted((anchors[:-1] + anchors[1:]) / 2, known)]
            if len(anchors)
            else known
        )
        contexts.append(Context(word_ids[known], known - nearest, len(anchors) > 0))
    return contexts


def positive_pmi(corpus: WordIndex, target: Target, ids: np.ndarray) -> np.ndarray:
    """max(0, log((n + 1) / (e + 1))) for words seen n times near the target, e by chance."""
    near = [corpus.occurrences(corpus.words[id_]) for id_ in target.ids]
    positions = np.concatenate([np.empty(0, np.int64), *near])
    positions = positions[:: 1 + len(positions) // _MAX_PMI_OCCURRENCES]
    n_words = len(corpus.words)
    columns = np.arange(n_words, dtype=np.int32)
    windows = corpus.count_contexts(positions, columns, n_words, **corpus.near_contexts)
    observed = np.bincount(windows.indices, minlength=n_words)[ids]
    expected = windows.nnz / corpus.word_counts.sum() * corpus.word_counts[ids]
    return np.maximum(np.log((observed + 1) / (expected + 1)), 0)
