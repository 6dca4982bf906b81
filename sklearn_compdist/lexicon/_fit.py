"""How well a word fills a role of a head, judged by the words that are known to fill it."""

from typing import TYPE_CHECKING

import numpy as np

from sklearn_compdist._arrays import group_by, slices, unit_rows
from sklearn_compdist._cache import memoized

if TYPE_CHECKING:
    from sklearn_compdist.lexicon._base import Lexicon

BACKGROUND_WORDS = 5000
# Nearer words count alike, so that one attested pair does not outweigh many similar ones.
MAX_COSINE = 0.7
PRIOR_COUNT = 5


def role_fit(
    lexicon: "Lexicon", role: str, heads: np.ndarray, fillers: np.ndarray, sharpness: float
) -> np.ndarray:
    """The mutual information of each head and filler, smoothed over similar fillers."""

    def unit(rows: np.ndarray) -> np.ndarray:
        return unit_rows(lexicon.vectors[rows].astype(np.float64))

    def density(vectors: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The weighted sum of the kernel between unit vectors and the word of each row."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        sums = np.empty(len(distinct))
        for batch in slices(len(distinct), max(1, (1 << 22) // max(vectors.shape))):
            cosines = np.minimum(vectors @ unit(distinct[batch]).T, MAX_COSINE)
            sums[batch] = weights @ np.exp(sharpness * (cosines - MAX_COSINE))
        return sums[inverse]

    def background() -> tuple[np.ndarray, np.ndarray]:
        rows = background_rows(lexicon, tag)
        return unit(rows), lexicon.counts[rows] / max(lexicon.counts[rows].sum(), 1)

    tag = "ADJ" if role == "adjective" else "NOUN"
    n_bytes = 8 * BACKGROUND_WORDS * lexicon.vectors.shape[1]
    key = ("fillers at large", lexicon._words_key, tag)
    at_large = density(*memoized(key, background, n_bytes), fillers)
    ratios = np.ones(len(heads))
    for head, pairs in group_by(heads):
        rows, counts = lexicon.fillers(head, role)
        evidence = density(unit(rows), counts, fillers[pairs])
        evidence /= np.where(at_large[pairs] > 0, at_large[pairs], 1)
        ratios[pairs] = (evidence + PRIOR_COUNT) / (counts.sum() + PRIOR_COUNT)
    return np.log(ratios) / sharpness


def background_rows(lexicon: "Lexicon", tag: str) -> np.ndarray:
    """The frequent words with a tag, which stand for a role's fillers at large."""
    rows = lexicon.rows_with_tag(tag)
    return rows[rows >= 0][:BACKGROUND_WORDS]
