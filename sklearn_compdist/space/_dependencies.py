"""Contexts that are a token's arcs, after Levy and Goldberg (2014).

A feature is a word and a role. A role is twice a label, plus 1 if the word is the token's head.
The labels are those of `Corpus.collapsed_arcs`.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.space._passage import Passage
from sklearn_compdist.space._tally import NO_SKIP, TokenContexts, span


@dataclass(frozen=True, eq=False)
class Roles:
    """Dimensions that are a word's own roles, so that its counts are those of its features."""

    n_roles: int

    @classmethod
    def of(cls, corpus: Corpus) -> "Roles":
        return cls(2 * (len(corpus.relation_names) + len(corpus.words)))

    def __len__(self) -> int:
        return self.n_roles

    def contexts(self, passage: Passage, words: np.ndarray) -> TokenContexts:
        heads, labels = passage.corpus.collapsed_arcs(passage.positions)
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

    def contexts(self, passage: Passage, words: np.ndarray) -> TokenContexts:
        heads, labels = passage.corpus.collapsed_arcs(passage.positions)
        (word_numbers, rows), (role_numbers, columns) = map(_numbering, self.features.T)
        table = np.full((rows.max() + 1, columns.max() + 1), -1, np.int32)
        table[rows, columns] = np.arange(len(self))
        of_dependents, of_heads = np.empty((2, len(words)), np.int32)
        _look_up(words, heads, labels, word_numbers, role_numbers, table, of_dependents, of_heads)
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


def _numbering(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct values from 1. Return a table of these numbers, and each value's.

    The table gives 0 for any other value, and ends with a 0 that serves all larger ones.
    """
    numbers, distinct = np.zeros(values.max() + 2, np.int32), np.unique(values)
    numbers[distinct] = np.arange(1, len(distinct) + 1)
    return numbers, numbers[values]


def _by_token(
    passage: Passage, heads: np.ndarray, of_dependents: np.ndarray, of_heads: np.ndarray
) -> TokenContexts:
    contexts = TokenContexts(np.empty(2 * len(heads), np.int32), np.empty(len(heads), np.int64))
    _group(passage.starts, heads, of_dependents, of_heads, *contexts)
    return contexts


@kernel
def _look_up(
    words: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    word_numbers: np.ndarray,
    role_numbers: np.ndarray,
    table: np.ndarray,
    of_dependents: np.ndarray,
    of_heads: np.ndarray,
) -> None:
    """Find the column that each arc gives its dependent, and the one that it gives its head."""
    last_word, last_role = len(word_numbers) - 1, len(role_numbers) - 1
    for token in range(len(words)):
        head = word_numbers[min(words[token + heads[token]], last_word)]
        own = word_numbers[min(words[token], last_word)]
        of_dependents[token] = table[head, role_numbers[min(2 * labels[token] + 1, last_role)]]
        of_heads[token] = table[own, role_numbers[min(2 * labels[token], last_role)]]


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
