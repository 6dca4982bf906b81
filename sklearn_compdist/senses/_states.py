"""A transformer's vectors of a word in its sentences."""

import re
from typing import Any

import numpy as np

from sklearn_compdist.senses._sentences import Sentences

_OTHER_WORDS = 16
_LETTERS = re.compile(r"\w{1,12}")
# This share of what the uses of a word have in common is removed. Its senses are then about as
# unlike as they are in counts, so that one threshold serves both.
_COMMON_SHARE = 0.5


def target_states(embedder: Any, sentences: Sentences) -> np.ndarray:
    """The embedder's vector of each target, or zero where a sentence lacks it."""
    rows = np.flatnonzero(sentences.spans[:, 1])
    if not len(rows):
        raise ValueError(
            f"No sentence holds its word, first {sentences.texts[0]!r:.80}. Give the word's place."
        )
    found = embedder.embed_spans([sentences.texts[row] for row in rows], sentences.spans[rows])
    states = np.zeros((len(sentences.texts), found.shape[1]), np.float32)
    states[rows] = found
    return states


def common_state(embedder: Any, sentences: Sentences, states: np.ndarray) -> np.ndarray:
    """A point between the mean of a word's vectors and the mean of some other words around it.

    The latter stands for what all the vectors of this model share, which is much in some models.
    """
    own = states[states.any(axis=1)].mean(axis=0)
    generator, texts, spans = np.random.default_rng(0), [], []
    for row in generator.integers(len(states), size=_OTHER_WORDS):
        text, (start, stop) = sentences.texts[row], sentences.spans[row]
        others = [
            m.span() for m in _LETTERS.finditer(text) if m.end() <= start or m.start() >= stop
        ]
        if others:
            texts.append(text)
            spans.append(others[generator.integers(len(others))])
    shared = embedder.embed_spans(texts, np.array(spans)).mean(axis=0) if texts else 0 * own
    return shared + _COMMON_SHARE * (own - shared)
