"""Choose each word's sense and vector, with the phrase's other words as its context."""

from collections.abc import Iterator

import numpy as np

from sklearn_compdist._cache import memoized
from sklearn_compdist.phrases._encoded import PhraseBlock
from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.phrases._phrase import Grammar

_CONTEXTS_PER_BATCH = 1024


def group_by(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each distinct integer with the indices where it stands."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    yield from zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def choose_vectors(
    lexicon: Lexicon, groups: list[tuple[Grammar, np.ndarray, np.ndarray]], use_mean: bool
) -> tuple[PhraseBlock, ...]:
    """Build blocks, which share one table of vectors, from each shape's ids and word rows."""
    vectors = lexicon.space.vectors_
    distinct = np.unique(np.concatenate([[-1], *(rows.ravel() for *_, rows in groups)]))
    plain = vectors[distinct]
    plain[0] = 0
    tables, n_slots = [plain], len(plain)
    slots = [np.searchsorted(distinct, rows) for *_, rows in groups]
    senses = [np.full_like(rows, -1) for *_, rows in groups]

    if lexicon.inventory is not None:
        # A word with no known neighbour has no context, and keeps its plain vector.
        in_context = [
            np.where((rows >= 0).sum(axis=1, keepdims=True) > 1, rows, -1) for *_, rows in groups
        ]
        needed = np.unique(np.concatenate([rows[rows >= 0] for rows in in_context]))
        words = {row: lexicon.corpus_word(row) for row in needed.tolist()}
        induced = lexicon.inventory.senses_of_all(words.values(), lexicon.n_jobs)
        for rows, group_slots, group_senses in zip(in_context, slots, senses, strict=True):
            plain_slots, n_words = group_slots.copy(), rows.shape[1]
            others = np.array([np.delete(np.arange(n_words), word) for word in range(n_words)])
            for row, places in group_by(rows.ravel()):
                if row < 0 or len((word_senses := induced[words[row]]).centroids) == 0:
                    continue
                phrase, word = np.divmod(places, n_words)
                context = plain_slots[phrase[:, None], others[word]]
                chosen = np.concatenate(
                    [
                        (
                            plain[context[start : start + _CONTEXTS_PER_BATCH]].sum(1, np.float64)
                            @ word_senses.axes.T
                        ).argmax(axis=1)
                        for start in range(0, len(context), _CONTEXTS_PER_BATCH)
                    ]
                )
                group_senses[phrase, word] = chosen
                group_slots[phrase, word] = n_slots + chosen
                tables.append(word_senses.centroids)
                n_slots += len(word_senses.centroids)

    table = np.concatenate(tables)
    if use_mean and any((rows < 0).any() for *_, rows in groups):
        key = ("mean vector", lexicon.space.fingerprint_)
        table[0] = memoized(key, lambda: vectors.mean(axis=0, dtype=np.float64), table[0].nbytes)
    return tuple(
        PhraseBlock(grammar, ids, rows, group_senses, group_slots, table, lexicon)
        for (grammar, ids, rows), group_senses, group_slots in zip(
            groups, senses, slots, strict=True
        )
    )
