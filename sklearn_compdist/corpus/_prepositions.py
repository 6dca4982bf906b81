"""Give "sit on a chair" the same arcs under every label scheme.

spaCy and WaCky parse it as sit > on > chair, and Universal Dependencies as sit > chair > on.
"""

import numpy as np

from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus.grammar import CASE, PREPOSITION, is_preposition_object


@kernel(forceinline=True, makes_arrays=False)
def preposition_above(
    token: int, heads: np.ndarray, relations: np.ndarray, kinds: np.ndarray, is_under_adp: bool
) -> int:
    """Return the position of the preposition whose object `token` is, or -1.

    Of two prepositions, as in "out of", it is the first. `is_under_adp` tells whether the
    token's head is tagged as a preposition.
    """
    head = token + heads[token]
    if head == token or not is_preposition_object(kinds[relations[token]], is_under_adp):
        return -1
    return head - (heads[head] == -1 and kinds[relations[head - 1]] == PREPOSITION)


@kernel
def collapse(
    words: np.ndarray,
    heads: np.ndarray,
    relations: np.ndarray,
    kinds: np.ndarray,
    is_preposition: np.ndarray,
    is_particle: np.ndarray,
    is_punctuation: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Turn either shape into one arc with the label "on"; see `Corpus.collapsed_arcs`."""
    new_heads, labels = heads.copy(), relations.astype(np.int32)
    for token in range(len(words)):
        head = token + heads[token]
        first = preposition_above(token, heads, relations, kinds, is_preposition[words[head]])
        if head == token or is_punctuation[words[token]] or is_punctuation[words[head]]:
            new_heads[token] = 0
        elif heads[head] and first >= 0:
            first = first if heads[first] else head
            new_heads[token] = first + heads[first] - token
            labels[token] = len(kinds) + words[first]
            new_heads[head] = new_heads[first] = 0
        elif kinds[relations[token]] == CASE and heads[head] and not is_particle[words[token]]:
            # The possessive 's marks case too, but is a particle. Of "out of", "out" counts.
            if labels[head] < len(kinds):
                labels[head] = len(kinds) + words[token]
            new_heads[token] = 0
    return new_heads, labels
