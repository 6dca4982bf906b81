"""What both plots of a word's senses start from."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.senses import Sense

# Matplotlib's "tab10" with navy for its grey, which stands for all the other senses.
SENSE_COLORS = (
    *("#1F77B4", "#FF7F0E", "#2CA02C", "#D62728", "#9467BD"),
    *("#8C564B", "#E377C2", "#1B2A6B", "#BCBD22", "#17BECF"),
)


class ClusteredWord(NamedTuple):
    word: str
    senses: list[Sense]
    contexts: np.ndarray
    labels: np.ndarray
    clusterer: BaseEstimator


def clustered_word(estimator: Any, word: str, n_words: int = 0) -> ClusteredWord:
    """A word's context vectors and their senses, from a fitted encoder, pipeline or search."""
    encoder = getattr(estimator, "best_estimator_", estimator)
    while isinstance(encoder, Pipeline):
        encoder = encoder[0]
    if not isinstance(encoder, PhraseEncoder):
        raise TypeError(
            "A word's senses come from a fitted PhraseEncoder, or from a pipeline that starts "
            f"with one; got {type(estimator).__name__}."
        )
    senses = encoder.describe_senses(word, n_words=n_words, n_examples=0)
    if not senses:
        raise ValueError(f"{word!r} has no contexts in the corpus, and so no senses to plot.")
    inventory = encoder.lexicon_.inventory
    assert inventory is not None
    found = inventory.senses(senses[0].word)
    contexts = inventory.context_vectors(inventory.context_counts(found.positions))
    return ClusteredWord(senses[0].word, senses, contexts, found.labels, inventory.clusterer)
