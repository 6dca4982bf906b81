"""Vectors for words that have none."""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np

from sklearn_compdist.text import fold
from sklearn_compdist.text._tags import TAGS


def bare_spelling(word: str) -> str:
    """A word in lower case, without its tag."""
    text, _, tag = word.rpartition("/")
    return fold(text if text and tag.upper() in TAGS else word)


def spelling_vectors(spellings: Sequence[str] | np.ndarray, known: np.ndarray) -> np.ndarray:
    """Give each spelling a vector of random signs, as long as a typical one of `known`.

    Such a vector is nearly orthogonal to all others. In a product it keeps the size of every
    element, so two phrases that share an unknown word are still compared by their other words.
    """
    d = known.shape[1]
    digests = (shake_128(text.encode(errors="replace")).digest(-(-d // 8)) for text in spellings)
    bits = np.frombuffer(b"".join(digests), np.uint8).reshape(len(spellings), -1)
    length = np.median(np.linalg.norm(known[:: 1 + len(known) // 200], axis=1))
    signs = 2.0 * np.unpackbits(bits, axis=1)[:, :d] - 1
    signs[[not text for text in spellings]] = 0  # An empty text has no word.
    return (signs * length / np.sqrt(d)).astype(known.dtype)
