"""Vectors of phrases that are counted in the corpus as if they were words."""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import slices
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.senses._contexts import mean_vectors
from sklearn_compdist.tensors._relational import distinct_rows

# For each role of a dependent: the tag of the word under which the corpus lists such phrases,
# and the role of the other word there.
RELATIONS = {
    "subject": ("VERB", "subject"),
    "object": ("VERB", "object"),
    "adjective": ("ADJ", "noun"),
    "modifier": ("NOUN", "noun"),
}
_PHRASES_PER_WORD = 10
_POSITIONS_PER_BATCH = 1 << 17


def frequent_phrases(
    positions: np.ndarray, arguments: np.ndarray, n_phrases: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The most frequent tuples of arguments among a word's uses, each with all its positions.

    Ties go to the more frequent last argument, so that phrases tend to share their objects.
    """
    tuples, inverse = distinct_rows(arguments)
    counts = np.bincount(inverse)
    shared = np.bincount(arguments[:, -1])[tuples[:, -1]]
    chosen = np.lexsort((-shared, -counts))[:n_phrases]
    ordered, stops = positions[np.argsort(inverse, kind="stable")], np.cumsum(counts)
    return tuples[chosen], [ordered[stops[i] - counts[i] : stops[i]] for i in chosen]


@singledispatch  # A bundle serves recorded vectors.
def phrase_vectors(lexicon: Lexicon, groups: Sequence[np.ndarray]) -> np.ndarray:
    """A vector for each group of positions, counted in batches.

    A space that was not counted in this corpus has no weights to give a new word. There a phrase
    is the mean vector of the content words within five tokens of its uses.
    """
    space, corpus = lexicon.space, lexicon.corpus
    assert corpus is not None
    if hasattr(space, "count_vectors") and corpus == getattr(space, "corpus_", None):
        return space.count_vectors(groups)
    rows, n_rows = space.corpus_rows(corpus, contexts_only=True), len(space.vectors_)
    positions = np.concatenate(groups)
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    counts = sparse.csr_array((len(groups), n_rows))
    for batch in slices(len(positions), _POSITIONS_PER_BATCH):
        found = corpus.count_contexts(positions[batch], rows, n_rows, kind="window", window=5)
        entries = np.repeat(owners[batch], np.diff(found.indptr)), found.indices
        counts += sparse.csr_array((found.data, entries), counts.shape, np.float64)
    return mean_vectors(counts, space.vectors_)


def two_word_examples(
    lexicon: Lexicon, relations: Sequence[str], n_examples: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Dependents u, heads v and phrases p: the most frequent phrases of the most frequent words."""
    corpus, space = lexicon.corpus, lexicon.space
    assert corpus is not None
    rows = space.corpus_rows(corpus)
    n_each = -(-n_examples // len(relations))
    pairs, vectors = [], []
    for relation in relations:
        tag, role = RELATIONS[relation]
        n_left = n_each
        # An untagged corpus has no candidates, so one word is asked for and the corpus explains.
        candidates = np.flatnonzero((corpus.word_tags == tag) & (rows >= 0)).tolist() or [0]
        for word in candidates[:n_each]:
            positions, others = corpus.arguments(
                corpus.words[word], (role,), active_only=lexicon.active_only
            )
            is_known = (rows[others[:, 0]] >= 0) & (rows[word] >= 0)
            if not is_known.any():
                continue
            others, groups = frequent_phrases(
                positions[is_known], rows[others[is_known]], min(_PHRASES_PER_WORD, n_left)
            )
            own = np.full_like(others, rows[word])
            pairs.append(np.hstack([own, others] if role == "noun" else [others, own]))
            vectors.append(phrase_vectors(lexicon, groups))
            if (n_left := n_left - len(groups)) == 0:
                break
    if not pairs:
        raise CorpusError(
            f"The corpus has no phrase with any of the relations {list(relations)} whose words "
            "both have vectors, so there is nothing to learn from."
        )
    u, v = space.vectors_[np.concatenate(pairs)[:n_examples].T].astype(np.float64)
    return u, v, np.concatenate(vectors, dtype=np.float64)[:n_examples]
