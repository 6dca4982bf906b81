"""Choose each word's sense and vector, with the phrase's other words as its context."""

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import group_by, unit_rows
from sklearn_compdist._cache import memoized
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.phrases._encoded import PhraseBlock
from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.phrases._lookup import Groups
from sklearn_compdist.phrases._phrase import Grammar
from sklearn_compdist.phrases._sense_vectors import SenseRule, correlate
from sklearn_compdist.phrases._unknown import bare_spelling, spelling_vectors
from sklearn_compdist.senses._contexts import mean_vectors
from sklearn_compdist.senses._induction import SenseInventory

_CONTEXT_ELEMENTS = 1 << 17  # A batch of contexts stays in the processor's cache.
_SENTENCE_REACH = 50  # In a long text, the words that count as a word's sentence.


def context_links(grammar: Grammar, inventory: SenseInventory) -> np.ndarray:
    """The pairs (word, a word of its context), sorted, as an array of shape (2, n)."""
    heads = np.array(grammar.heads)
    if inventory.context == "dependency":
        first = np.flatnonzero(heads >= 0)
        second = heads[first]
    else:
        reach = inventory.window if inventory.context == "window" else _SENTENCE_REACH
        steps = np.arange(1, min(reach + 1, len(heads)))
        first, step = np.nonzero(np.arange(len(heads))[:, None] + steps < len(heads))
        second = first + steps[step]
    links = np.array([np.concatenate([first, second]), np.concatenate([second, first])])
    return links[:, np.lexsort(links[::-1])]


def choose_vectors(
    lexicon: Lexicon, rule: SenseRule, groups: Groups, unknown: list[str], handle_unknown: str
) -> tuple[PhraseBlock, ...]:
    """Build blocks, which share one table of vectors, from each shape's ids and word rows."""
    vectors = lexicon.space.vectors_
    # The words of all phrases stand in one line. Slot 0 is for unknown words.
    line = np.concatenate([rows.ravel() for *_, rows in groups])
    distinct = np.union1d([-1], line)
    table = vectors[distinct]
    table[0] = 0
    slots, senses = np.searchsorted(distinct, line), np.full_like(line, -1)
    if lexicon.inventory is not None:
        table = _disambiguate(lexicon, rule, groups, table, distinct, slots, senses)
    if handle_unknown == "spelling" and unknown:
        spellings, own = np.unique([bare_spelling(word) for word in unknown], return_inverse=True)
        slots[line < 0] = len(table) + own
        table = np.concatenate([table, spelling_vectors(spellings, vectors)])
    if handle_unknown == "mean" and unknown:
        key = ("mean vector", lexicon.space.fingerprint_)
        table[0] = memoized(key, lambda: vectors.mean(axis=0, dtype=np.float64), table[0].nbytes)

    blocks, start = [], 0
    for grammar, ids, rows in groups:
        own = np.arange(start, start + rows.size).reshape(rows.shape)
        blocks.append(PhraseBlock(grammar, ids, rows, senses[own], slots[own], table, lexicon))
        start += rows.size
    return tuple(blocks)


def phrase_contexts(
    inventory: SenseInventory, groups: Groups, slots: np.ndarray
) -> sparse.csr_array:
    """For each word of the line, the known words of its context, by slot."""
    words, neighbours, start = [], [], 0
    for grammar, _, rows in groups:
        firsts = start + np.arange(0, rows.size, rows.shape[1])[:, None]
        links = context_links(grammar, inventory)
        words.append((firsts + links[0]).ravel())
        neighbours.append((firsts + links[1]).ravel())
        start += rows.size
    columns = slots[np.concatenate(neighbours)]
    is_known = columns > 0
    indptr = np.searchsorted(np.concatenate(words)[is_known], np.arange(len(slots) + 1))
    arrays = np.ones(indptr[-1], np.float32), columns[is_known], indptr
    return sparse.csr_array(arrays, shape=(len(slots), slots.max() + 1))


def _are_heads(groups: Groups) -> np.ndarray:
    """Mark the verbs and the root of each phrase in the line."""
    return np.concatenate(
        [
            np.tile(
                [role == "verb" or head < 0 for role, head in zip(*grammar, strict=True)], len(rows)
            )
            for grammar, _, rows in groups
        ]
    )


def _disambiguate(
    lexicon: Lexicon,
    rule: SenseRule,
    groups: Groups,
    plain: np.ndarray,
    distinct: np.ndarray,
    slots: np.ndarray,
    senses: np.ndarray,
) -> np.ndarray:
    """Update `slots` and `senses`, and return `plain` with the new vectors after it."""
    inventory = lexicon.inventory
    assert inventory is not None
    contexts, is_head = phrase_contexts(inventory, groups, slots), _are_heads(groups)
    # A word with no known neighbour has no context, and keeps its plain vector.
    in_context = np.flatnonzero((slots > 0) & (np.diff(contexts.indptr) > 0))
    places_of = {slot: in_context[places] for slot, places in group_by(slots[in_context])}
    words = {slot: lexicon.corpus_word(distinct[slot]) for slot in places_of}
    induced = inventory.senses_of_all(words.values(), lexicon.n_jobs)
    found = {slot: induced[word] for slot, word in words.items() if len(induced[word].centroids)}

    sizes = [len(found[slot].centroids if rule.is_discrete else places_of[slot]) for slot in found]
    shape = (len(plain) + sum(sizes), plain.shape[1])
    check_dense_size(shape, plain.dtype, "The words' vectors", "Take fewer phrases at a time.")
    table, start = np.empty(shape, plain.dtype), len(plain)
    table[:start] = plain
    neighbours = unit_rows(plain) if inventory.unit_words else plain
    background = inventory.background if rule.sense_vectors == "shifted" else {}
    step = max(32, _CONTEXT_ELEMENTS // plain.shape[1])
    # In the order of the loop, so that each batch of contexts is a run of rows.
    contexts, row = contexts[np.concatenate([in_context[:0], *(places_of[s] for s in found)])], 0
    for (slot, word_senses), size in zip(found.items(), sizes, strict=True):
        places, own = places_of[slot], table[start : start + size]
        for first in range(0, len(places), step):
            batch = places[first : first + step]
            means = mean_vectors(contexts, neighbours, rows=range(row, row + len(batch)))
            correlations, row = correlate(means, word_senses), row + len(batch)
            senses[batch] = correlations.argmax(axis=1)
            if not rule.is_discrete:
                own[first : first + step] = rule.vectors(
                    plain[slot], word_senses, correlations, is_head[batch], background
                )
        if rule.is_discrete:
            own[:] = word_senses.centroids
        slots[places] = start + (senses[places] if rule.is_discrete else np.arange(size))
        start += size
    return table
