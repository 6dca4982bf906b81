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
    scales = lexicon.space.inverse_lengths

    def density(
        table: np.ndarray, words: np.ndarray, weights: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """For each row, the weighted sum of its kernel with some words, whose vectors are given."""
        sums = np.empty(len(rows))
        for batch in slices(len(rows), max(1, (1 << 21) // max(table.shape))):
            cosines = vectors[rows[batch]] @ table.T * scales[words] * scales[rows[batch], None]
            distances = np.minimum(cosines - MAX_COSINE, 0, dtype=np.float64)
            sums[batch] = np.exp(sharpness * distances) @ weights
        return sums

    def background() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = background_rows(lexicon, tag)
        return vectors[rows], rows, lexicon.counts[rows] / max(lexicon.counts[rows].sum(), 1)

    def density_at_large(rows: np.ndarray) -> np.ndarray:
        n_bytes = vectors[:BACKGROUND_WORDS].nbytes
        return density(*memoized(("fillers at large", key, tag), background, n_bytes), rows)

    codes, inverse = np.unique(heads.astype(np.int64) * len(vectors) + fillers, return_inverse=True)
    heads, fillers = np.divmod(codes, len(vectors))
    evidence, totals = np.empty((2, len(codes)))
    for head, pairs in group_by(heads):
        rows, counts = lexicon.fillers(head, role)
        evidence[pairs] = density(vectors[rows], rows, counts, fillers[pairs])
        totals[pairs] = counts.sum()
    at_large = on_demand(("at large", key, tag, sharpness), len(vectors), fillers, density_at_large)
    evidence /= np.where(at_large > 0, at_large, 1)
    return np.log((evidence + PRIOR_COUNT) / (totals + PRIOR_COUNT))[inverse] / sharpness


def background_rows(lexicon: "Lexicon", tag: str) -> np.ndarray:
    """The frequent words with a tag, which stand for a role's fillers at large."""
    rows = lexicon.rows_with_tag(tag)
    return rows[rows >= 0][:BACKGROUND_WORDS]
