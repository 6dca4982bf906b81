"""What both plots of a word's senses start from."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from sklearn_compdist.inventory import Senses, lemma
from sklearn_compdist.phrases import PhraseEncoder

# Matplotlib's "tab10" with navy for its grey, which stands for all the other senses.
SENSE_COLORS = (
    *("#1F77B4", "#FF7F0E", "#2CA02C", "#D62728", "#9467BD"),
    *("#8C564B", "#E377C2", "#1B2A6B", "#BCBD22", "#17BECF"),
)


class ClusteredWord(NamedTuple):
    word: str
    typical_words: dict[int, list[str]]  # Of each sense.
    contexts: np.ndarray
    labels: np.ndarray
    near_words: list[list[str]]  # Of each context.
    clusterer: BaseEstimator | None  # An encoder's.


def clustered_word(estimator: Any, word: str, n_words: int = 0, size: int = 1000) -> ClusteredWord:
    """A word's context vectors and their senses, from `Senses` or from a fitted encoder.

    The encoder may be in a pipeline or a search. `size` limits the contexts of `Senses`.
    """
    if isinstance(estimator, Senses):
        inventory = estimator[word]
        contexts, labels, near = estimator.sample_contexts(word, size)
        typical = {
            # A name that a user gave comes first.
            sense: list(dict.fromkeys([*name.split(", "), *inventory.collocates[sense]]))[:n_words]
            for sense, name in enumerate(inventory.names)
        }
        near = [_other_lemmas(inventory.word, words) for words in near]
        return ClusteredWord(inventory.word, typical, contexts, labels, near, None)

    encoder = getattr(estimator, "best_estimator_", estimator)
    while isinstance(encoder, Pipeline):
        encoder = encoder[0]
    if not isinstance(encoder, PhraseEncoder):
        raise TypeError(
            "A word's senses come from a fitted PhraseEncoder, from a pipeline that starts "
            f"with one, or from Senses; got {type(estimator).__name__}."
        )
    senses = encoder.describe_senses(word, n_words=2 * n_words + 2, n_examples=0)
    if not senses:
        raise ValueError(f"{word!r} has no contexts in the corpus, and so no senses to plot.")
    word, induced = senses[0].word, encoder.lexicon_.inventory
    assert induced is not None
    found, names = induced.senses(word), induced.space.words_
    counts = induced.context_counts(found.positions)
    rows = np.split(counts.indices, counts.indptr[1:-1])
    near = [_other_lemmas(word, [names[row] for row in own]) for own in rows]
    typical = {sense.label: _other_lemmas(word, sense.context_words)[:n_words] for sense in senses}
    contexts = induced.context_vectors(counts)
    return ClusteredWord(word, typical, contexts, found.labels, near, induced.clusterer)


def _other_lemmas(word: str, others: list[str]) -> list[str]:
    """Some words without their tags, each once, and without `word` itself."""
    return list(dict.fromkeys(map(lemma, [word, *others])))[1:]
