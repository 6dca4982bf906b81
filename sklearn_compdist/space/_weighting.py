"""Association weights for co-occurrence counts."""

import numpy as np
from scipy import sparse
from scipy.special import xlogy

WEIGHTINGS = ("ratio", "ppmi", "lmi", "llr", "count", "log")


def weigh(
    counts: sparse.csr_array,
    context_totals: np.ndarray,
    weighting: str,
    smoothing: float = 1.0,
    shift: float = 1.0,
) -> sparse.csr_array:
    """Weigh rows of counts, given each context's total count over the whole vocabulary.

    A pair that was never seen keeps the weight 0.
    """
    joint = counts.data.astype(np.float64)
    if weighting in ("count", "log"):
        weights = joint if weighting == "count" else np.log1p(joint)
    else:
        smoothed = context_totals.astype(np.float64) ** smoothing
        context_share = (smoothed / max(smoothed.sum(), 1.0))[counts.indices]
        target_total = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        ratio = joint / (target_total * context_share)
        if weighting == "ratio":
            weights = ratio
        elif weighting == "llr":
            weights = _g_squared(joint, target_total, context_share, float(context_totals.sum()))
            weights[ratio <= 1] = 0
        else:
            weights = np.maximum(np.log(ratio / shift), 0)
            if weighting == "lmi":
                weights *= joint
    weighted = sparse.csr_array(
        (weights.astype(np.float32), counts.indices.copy(), counts.indptr.copy()), counts.shape
    )
    weighted.eliminate_zeros()
    return weighted


def _g_squared(
    joint: np.ndarray, target_total: np.ndarray, context_share: np.ndarray, total: float
) -> np.ndarray:
    """Dunning's log-likelihood ratio of each two-by-two table."""
    context_total = context_share * total
    cells = (
        (joint, target_total * context_share),
        (target_total - joint, target_total * (1 - context_share)),
        (context_total - joint, (total - target_total) * context_share),
        (
            total - target_total - context_total + joint,
            (total - target_total) * (1 - context_share),
        ),
    )
    statistic = np.zeros_like(joint)
    for observed, expected in cells:
        observed = np.maximum(observed, 0)
        statistic += 2 * xlogy(observed, observed / np.maximum(expected, 1e-300))
    return statistic
