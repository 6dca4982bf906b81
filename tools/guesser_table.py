"""Build the guesser's table of words, by clustering words that are used alike."""

from collections import Counter

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans

from sklearn_compdist.text import LABELS, TAGS, fold
from sklearn_compdist.text._guesser_words import (
    N_CLASSES,
    N_ENDINGS,
    N_VERB_LEVELS,
    WordTable,
    endings_of,
    key_of,
)
from tools.treebank import Treebank

MAX_WORDS = 60_000
MIN_COUNT = 5
MIN_COUNT_IN_CAPITALS = 100  # Rarer ones are mostly ordinary words in headings.
N_OWN_CLASSES = 150  # Each of the commonest words is a class by itself.
# What a word governs tells a verb's frame, and a participle from a past tense.
DEPENDANTS = ("nsubj", "dobj", "ccomp xcomp", "auxpass agent", "aux", "prt", "det", "prep")


def build_table(treebank: Treebank, seed: int) -> WordTable:
    keys, key_numbers = np.unique(
        np.array([key_of(spelling) for spelling in treebank.spellings], object), return_inverse=True
    )
    uses = _count_uses(treebank, key_numbers, len(keys))
    counts = uses[0].sum(axis=1) + uses[1].sum(axis=1) / 4
    needed = [MIN_COUNT if key == key.lower() else MIN_COUNT_IN_CAPITALS for key in keys]
    ranked = np.argsort(-counts, kind="stable")
    words = ranked[(counts >= needed)[ranked]][:MAX_WORDS]

    # An ending stands for unknown words, so it is described by the rarer words that have it.
    rare = ranked[len(words) // 2 :]
    rare_endings = [endings_of(fold(key)) for key in keys[rare]]
    common = Counter(end for ends in rare_endings for end in set(ends)).most_common(N_ENDINGS)
    endings = {ending: number for number, (ending, _) in enumerate(common)}
    longest = [next(endings[end] for end in ends if end in endings) for ends in rare_endings]
    pool = sparse.csr_array((np.ones(len(rare)), (longest, rare)), (len(endings), len(keys)))
    uses = [np.vstack([table[words], pool @ table]) for table in uses]

    tag_counts = uses[0][:, : len(TAGS)] + uses[0][:, len(TAGS) :] + uses[1]
    verbs = tag_counts[:, [TAGS.index("VERB"), TAGS.index("AUX")]].sum(axis=1)
    log_odds = np.log((verbs + 0.01) / (tag_counts.sum(axis=1) - verbs + 1))
    verb_levels = 1 + np.digitize(log_odds, np.linspace(-5, 2, N_VERB_LEVELS - 2))
    return WordTable.of(keys[words].tolist(), list(endings), _cluster(uses, seed), verb_levels)


def _count_uses(treebank: Treebank, key_numbers: np.ndarray, n_keys: int) -> list[np.ndarray]:
    """Tables with a row for each key: its tags as a form, as a lemma, and then its contexts."""
    forms, lemmas, tags = key_numbers[treebank.forms], key_numbers[treebank.lemmas], treebank.tags

    def count(keys: np.ndarray, values: np.ndarray, n_values: int) -> np.ndarray:
        counts = np.bincount(keys * n_values + values, minlength=n_keys * n_values)
        return counts.reshape(n_keys, n_values).astype(np.float32)

    governed = [forms[treebank.governs(treebank.is_labelled(names))] for names in DEPENDANTS]
    return [
        count(forms, tags + np.uint8(len(TAGS)) * (forms != lemmas), 2 * len(TAGS)),
        count(lemmas, tags, len(TAGS)),
        count(forms, treebank.labels, len(LABELS)),
        count(forms, np.roll(tags, 1), len(TAGS)),
        count(forms, np.roll(tags, -1), len(TAGS)),
        np.column_stack([np.bincount(heads, minlength=n_keys) for heads in governed]),
    ]


def _cluster(uses: list[np.ndarray], seed: int) -> np.ndarray:
    """A class from 1 for each row, by k-means on the Hellinger distance between their uses."""
    counts = uses[0].sum(axis=1, keepdims=True) + 1
    as_lemma = uses[1].sum(axis=1, keepdims=True) + counts / 4
    shares = [4 * uses[0] / counts, 2 * uses[1] / as_lemma, *(use / counts for use in uses[2:])]
    n_own = min(N_OWN_CLASSES, len(counts) // 2)
    profiles = np.sqrt(np.hstack(shares), dtype=np.float32)[n_own:]
    n_clusters = min(N_CLASSES - 1 - n_own, len(profiles))
    clusters = KMeans(n_clusters, init="random", n_init=1, max_iter=15, random_state=seed)
    clusters.fit(profiles, sample_weight=counts[n_own:, 0] ** 0.75)
    return 1 + np.concatenate([np.arange(n_own), n_own + clusters.labels_])
