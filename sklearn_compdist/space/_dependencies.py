"""Contexts that are a token's arcs, after Levy and Goldberg (2014).

A feature is a word and a role. A role is twice a label, plus 1 if the word is the token's head.
A label is a relation's number, or for a collapsed preposition the number of relations plus the
preposition's word id.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sklearn_compdist._cache import memoized
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.corpus._grammar import (
    CASE,
    PREPOSITION,
    is_preposition_object,
    relation_kinds,
)
from sklearn_compdist.space._passage import Passage
from sklearn_compdist.space._tally import NO_SKIP, Contexts, span


@dataclass(frozen=True, eq=False)
class Roles:
    """Dimensions that are a word's own roles, so that its counts are those of its features."""

    n_roles: int

    @classmethod
    def of(cls, corpus: Corpus) -> "Roles":
        return cls(2 * (len(corpus.relation_names) + len(corpus.words)))

    def __len__(self) -> int:
        return self.n_roles

    def contexts(self, passage: Passage, words: np.ndarray) -> Contexts:
        heads, labels = _collapsed_arcs(passage, words)
        return _by_token(passage, heads, 2 * labels, 2 * labels + 1)


@dataclass(frozen=True, eq=False)
class DependencyBasis:
    """Dimensions that are a relation, its direction and the word at its other end."""

    features: np.ndarray  # A word id and a role in each row.

    def __len__(self) -> int:
        return len(self.features)

    def names(self, corpus: Corpus) -> list[str]:
        relations, names = corpus.relation_names, []
        for word, role in self.features.tolist():
            preposition = role // 2 - len(relations)
            if preposition < 0:
                label = relations[role // 2]
            else:
                label = f"prep_{corpus.words[preposition].rpartition('/')[0]}"
            names.append(f"{label}{'><'[role % 2]}{corpus.words[word]}")
        return names

    def contexts(self, passage: Passage, words: np.ndarray) -> Contexts:
        heads, labels = _collapsed_arcs(passage, words)
        (word_slots, rows), (role_slots, columns) = map(_slots, self.features.T)
        table = np.full((rows.max() + 1, columns.max() + 1), -1, np.int32)
        table[rows, columns] = np.arange(len(self))
        of_dependents, of_heads = np.empty((2, len(words)), np.int32)
        _look_up(words, heads, labels, word_slots, role_slots, table, of_dependents, of_heads)
        return _by_token(passage, heads, of_dependents, of_heads)


def frequent_features(
    corpus: Corpus, role_counts: sparse.csr_array, stop_list: Collection[str], n_features: int
) -> np.ndarray:
    """The most frequent features whose word is not a stop word."""
    is_allowed = np.ones(len(corpus.words), bool)
    for text in stop_list:
        lemmas = (word for word in corpus.find(text) if word.rpartition("/")[0] == text.lower())
        for word in (text, *lemmas):
            if word in corpus.word_ids:
                is_allowed[corpus.word_ids[word]] = False
    entries = role_counts.tocoo()
    kept = np.flatnonzero(is_allowed[entries.row])
    words, roles, counts = entries.row[kept], entries.col[kept], entries.data[kept]
    order = np.lexsort((roles, words, -counts))[:n_features]
    return np.column_stack([words[order], roles[order]]).astype(np.int32)


def _slots(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A table that numbers the distinct values from 1 and ends with a 0, and their numbers."""
    slots, distinct = np.zeros(values.max() + 2, np.int32), np.unique(values)
    slots[distinct] = np.arange(1, len(distinct) + 1)
    return slots, slots[values]


def _collapsed_arcs(passage: Passage, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's offset to its head, or 0 if it has none, and the label of that arc."""
    corpus = passage.corpus
    heads, relations = passage.parse()
    is_preposition, is_particle, is_punctuation = memoized(
        ("prepositions, particles and punctuation", corpus.fingerprint),
        lambda: tuple(corpus.word_tags == tag for tag in ("ADP", "PART", "PUNCT")),
        3 * len(corpus.words),
    )
    arcs = heads.copy(), relations.astype(np.int32)
    kinds = relation_kinds(corpus.relation_names)
    _collapse(words, heads, relations, kinds, is_preposition, is_particle, is_punctuation, *arcs)
    return arcs


def _by_token(
    passage: Passage, heads: np.ndarray, of_dependents: np.ndarray, of_heads: np.ndarray
) -> Contexts:
    contexts = Contexts(np.empty(2 * len(heads), np.int32), np.empty(len(heads), np.int64))
    _group(passage.starts, heads, of_dependents, of_heads, *contexts)
    return contexts


@kernel
def _collapse(
    words: np.ndarray,
    heads: np.ndarray,
    relations: np.ndarray,
    kinds: np.ndarray,
    is_preposition: np.ndarray,
    is_particle: np.ndarray,
    is_punctuation: np.ndarray,
    new_heads: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Turn sit > on > chair, and UD's sit > chair > on, into one arc with the label "on"."""
    for token in range(len(words)):
        head = token + heads[token]
        if head == token:
            continue
        if is_punctuation[words[token]] or is_punctuation[words[head]]:
            new_heads[token] = 0
        elif heads[head] and is_preposition_object(
            kinds[relations[token]], is_preposition[words[head]]
        ):
            first = head
            if heads[head] == -1 and kinds[relations[head - 1]] == PREPOSITION and heads[head - 1]:
                first -= 1  # out of
            new_heads[token] = first + heads[first] - token
            labels[token] = len(kinds) + words[first]
            new_heads[head] = new_heads[first] = 0
        elif kinds[relations[token]] == CASE and heads[head] and not is_particle[words[token]]:
            # The possessive 's marks case too, but is a particle. Of "out of", "out" counts.
            if labels[head] < len(kinds):
                labels[head] = len(kinds) + words[token]
            new_heads[token] = 0


@kernel
def _look_up(
    words: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    word_slots: np.ndarray,
    role_slots: np.ndarray,
    table: np.ndarray,
    of_dependents: np.ndarray,
    of_heads: np.ndarray,
) -> None:
    """Find the column that each arc gives its dependent, and the one that it gives its head."""
    last_word, last_role = len(word_slots) - 1, len(role_slots) - 1
    for token in range(len(words)):
        head_slot = word_slots[min(words[token + heads[token]], last_word)]
        own_slot = word_slots[min(words[token], last_word)]
        of_dependents[token] = table[head_slot, role_slots[min(2 * labels[token] + 1, last_role)]]
        of_heads[token] = table[own_slot, role_slots[min(2 * labels[token], last_role)]]


@kernel
def _group(
    starts: np.ndarray,
    heads: np.ndarray,
    of_dependents: np.ndarray,
    of_heads: np.ndarray,
    columns: np.ndarray,
    spans: np.ndarray,
) -> None:
    """Gather the columns, other than -1, that the arcs give each token."""
    cursors = np.empty(np.diff(starts).max(), np.int64)
    size = 0
    for sentence in range(len(starts) - 1):
        start, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        cursors[:length] = 0
        for place in range(length):
            offset = heads[start + place]
            cursors[place] += (offset != 0) & (of_dependents[start + place] >= 0)
            cursors[place + offset] += (offset != 0) & (of_heads[start + place] >= 0)
        for place in range(length):
            spans[start + place] = span(size, size + cursors[place], NO_SKIP)
            cursors[place], size = size, size + cursors[place]
        for place in range(length):
            offset = heads[start + place]
            if offset and of_dependents[start + place] >= 0:
                columns[cursors[place]] = of_dependents[start + place]
                cursors[place] += 1
            if offset and of_heads[start + place] >= 0:
                columns[cursors[place + offset]] = of_heads[start + place]
                cursors[place + offset] += 1
