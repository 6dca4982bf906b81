"""How well a word fills a role of a head, judged by the words that are known to fill it."""

from typing import TYPE_CHECKING

import numpy as np

from sklearn_compdist._arrays import group_by, slices
from sklearn_compdist._cache import memoized
from sklearn_compdist.lexicon._word_measures import on_demand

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

    vectors, key = lexicon.vectors, lexicon._words_key
    tag = "ADJ" if role == "adjective" else "NOUN"

    def unit(rows: np.ndarray) -> np.ndarray:
        def inverse_lengths(new: np.ndarray) -> np.ndarray:
            return 1 / np.maximum(np.linalg.norm(vectors[new], axis=1), 1e-30)

        scales = on_demand(("inverse lengths", key), len(vectors), rows, inverse_lengths)
        return vectors[rows] * scales[:, None].astype(vectors.dtype)

    def density(table: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The weighted sum of the kernel between unit vectors and the word of each row."""
        distinct, inverse = np.unique(rows, return_inverse=True)
        sums = np.empty(len(distinct))
        for batch in slices(len(distinct), max(1, (1 << 22) // max(table.shape))):
            cosines = np.minimum(table @ unit(distinct[batch]).T, MAX_COSINE, dtype=np.float64)
            sums[batch] = weights @ np.exp(sharpness * (cosines - MAX_COSINE))
        return sums[inverse]

    def background() -> tuple[np.ndarray, np.ndarray]:
        rows = background_rows(lexicon, tag)
        return unit(rows), lexicon.counts[rows] / max(lexicon.counts[rows].sum(), 1)

    def density_at_large(rows: np.ndarray) -> np.ndarray:
        n_bytes = vectors[:BACKGROUND_WORDS].nbytes
        return density(*memoized(("fillers at large", key, tag), background, n_bytes), rows)

    at_large = on_demand(("at large", key, tag, sharpness), len(vectors), fillers, density_at_large)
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
