"""Ranks and the bootstrap, for scores, tasks and plots alike."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state, check_scalar, column_or_1d

from sklearn_compdist._arrays import slices

N_RESAMPLES = 9999
_DECIMALS = 10
_BLOCK_ELEMENTS = 1 << 15  # Stays in the processor's cache.


def check_vector(values: Any, name: str) -> np.ndarray:
    return column_or_1d(check_array(values, ensure_2d=False, dtype=np.float64, input_name=name))


def round_ties(similarities: np.ndarray) -> np.ndarray:
    """Round away the last digits, so that values that are equal in theory rank as ties."""
    fraction, exponent = np.frexp(similarities)
    return np.ldexp(fraction.round(_DECIMALS), exponent)


def number_labels(labels: Any, name: str) -> np.ndarray:
    """Number the distinct labels from 0, in their sorted order."""
    labels = column_or_1d(check_array(labels, ensure_2d=False, dtype=None, input_name=name))
    return np.unique(labels, return_inverse=True)[1]


def pair_means(ratings: np.ndarray, pair_of_rating: np.ndarray) -> np.ndarray:
    return np.bincount(pair_of_rating, ratings) / np.bincount(pair_of_rating)


def summarize(resampled: np.ndarray, confidence_level: float = 0.95) -> tuple[float, float, float]:
    """The ends of a statistic's percentile interval, and its two-sided p-value against 0."""
    low, high = np.quantile(resampled, [(1 - confidence_level) / 2, (1 + confidence_level) / 2])
    signs = np.sign(resampled.round(12))
    tail = min(np.count_nonzero(signs <= 0), np.count_nonzero(signs >= 0))
    return float(low), float(high), min(1.0, 2 * int(tail + 1) / (len(signs) + 1))


def resample_spearman(
    ratings: np.ndarray,
    pair_of_rating: np.ndarray,
    similarities: np.ndarray,
    n_resamples: int,
    random_state: Any,
) -> np.ndarray:
    """ρ of shape (n_models, n_resamples), from similarities of shape (n_models, n_pairs).

    All models see the same resamples, and a pair is drawn with all of its ratings. A resample
    only changes how often each pair counts, so nothing is sorted again: the ranks follow from
    the cumulated weights of the distinct values.
    """
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    generator = check_random_state(random_state)
    n_pairs = similarities.shape[1]
    rating_counts = _count_values(ratings, pair_of_rating)
    ratings_per_pair = np.bincount(pair_of_rating)[:, None]
    ties = [_count_values(values, np.arange(n_pairs)) for values in similarities]

    rho = np.zeros((len(similarities), n_resamples))
    for block in slices(n_resamples, max(8, _BLOCK_ELEMENTS // n_pairs)):
        draws = _draw_pairs(generator, n_pairs, block.stop - block.start)
        rating_ranks, rating_spread = _centred_ranks(rating_counts @ draws)
        rank_sums = (rating_counts.T @ rating_ranks) * draws
        weights = draws * ratings_per_pair
        for model, tied in enumerate(ties):
            ranks, spread = _centred_ranks(tied @ weights)
            covariance = np.einsum("vr,vr->r", ranks, tied @ rank_sums)
            scale = np.sqrt(spread * rating_spread)
            np.divide(covariance, scale, out=rho[model, block], where=scale > 0)
    return rho.clip(-1, 1)


def _count_values(values: np.ndarray, pairs: np.ndarray) -> sparse.csr_array:
    """How often each distinct value, in rising order, belongs to each pair."""
    levels = np.unique(round_ties(values), return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(values)), (levels, pairs)))


def _draw_pairs(generator: np.random.RandomState, n_pairs: int, n_resamples: int) -> np.ndarray:
    """How often each pair is drawn, with a column for each resample."""
    drawn = generator.randint(n_pairs, size=(n_resamples, n_pairs))
    cells = drawn * n_resamples + np.arange(n_resamples)[:, None]
    counts = np.bincount(cells.ravel(), minlength=drawn.size)
    return counts.reshape(n_pairs, n_resamples).astype(np.float64)


def _centred_ranks(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Twice the centred mid-rank of each distinct value, and the weighted sum of their squares."""
    ranks = weights.cumsum(axis=0)
    total = ranks[-1].copy()
    ranks += ranks
    ranks -= weights
    ranks -= total
    return ranks, np.einsum("vr,vr,vr->r", weights, ranks, ranks)
