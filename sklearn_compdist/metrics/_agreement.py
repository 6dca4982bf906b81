"""How well the raters agree with each other."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_consistent_length

from sklearn_compdist._arrays import group_by
from sklearn_compdist._statistics import check_vector, number_labels
from sklearn_compdist._validation import check_option
from sklearn_compdist.metrics._scorers import rank_correlation

_MIN_SHARED_PAIRS = 3


def human_agreement(y_true: Any, *, groups: Any, raters: Any, against: str = "individual") -> float:
    """Return the leave-one-out agreement: the mean of each rater's ρ with the other raters.

    A rater counts who shares at least three pairs with others, and whose ρ is defined.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        Individual ratings.
    groups : array-like of shape (n,)
        The pair of each rating.
    raters : array-like of shape (n,)
        Who gave each rating.
    against : {"individual", "mean"}, default="individual"
        Whether a rating is set against each rating that others gave its pair, or against their
        mean. Compare a model's ρ with the agreement that was computed the same way.

    Returns
    -------
    float
        NaN if no rater counts.

    Examples
    --------
    >>> from sklearn_compdist import human_agreement
    >>> ratings = [1, 4, 7, 2, 6, 5]
    >>> round(human_agreement(ratings, groups=[0, 1, 2, 0, 1, 2], raters=list("aaabbb")), 3)
    0.5
    """
    check_option(against, "against", ("individual", "mean"))
    if raters is None:
        raise ValueError(
            "raters is None. Agreement needs to know who gave each rating: load a file with a "
            "rater column, with per_rater=True."
        )
    ratings = check_vector(y_true, "y_true")
    pairs, raters = number_labels(groups, "groups"), number_labels(raters, "raters")
    check_consistent_length(ratings, pairs, raters)
    # A rater may have rated a pair more than once. None of those ratings is another's.
    visits = number_labels(raters * (pairs.max() + 1) + pairs, "raters")
    n_others = np.bincount(pairs)[pairs] - np.bincount(visits)[visits]
    if against == "mean":
        correlate = _against_mean(ratings, pairs, visits, n_others)
    else:
        correlate = _against_individuals(ratings, pairs, visits)

    correlations = []
    for _, rows in group_by(raters):
        shared = rows[n_others[rows] > 0]
        if len(np.unique(pairs[shared])) >= _MIN_SHARED_PAIRS:
            correlations.append(correlate(shared))
    defined = [rho for rho in correlations if not np.isnan(rho)]
    return float(np.mean(defined)) if defined else np.nan


def _against_mean(
    ratings: np.ndarray, pairs: np.ndarray, visits: np.ndarray, n_others: np.ndarray
) -> Callable[[np.ndarray], float]:
    """A function from one rater's rows to their ρ with the mean of the others."""
    sums = np.bincount(pairs, ratings)[pairs] - np.bincount(visits, ratings)[visits]
    # The subtraction leaves a rounding error, which would break the ties of means that are 0.
    sums[np.abs(sums) < 1e-12 * np.bincount(pairs, np.abs(ratings))[pairs]] = 0
    return lambda rows: rank_correlation(ratings[rows], sums[rows] / n_others[rows])


def _against_individuals(
    ratings: np.ndarray, pairs: np.ndarray, visits: np.ndarray
) -> Callable[[np.ndarray], float]:
    """A function from one rater's rows to their ρ with each rating of the others.

    Equal ratings of a pair enter once, with their number as a weight, so a rating costs at most
    as many steps as the scale has points, however many raters there are.
    """
    scale, points = np.unique(ratings, return_inverse=True)
    by_pair, by_visit = (
        sparse.csr_array((np.ones(len(points)), (labels, points))) for labels in (pairs, visits)
    )

    def correlate(rows: np.ndarray) -> float:
        others = (by_pair[pairs[rows]] - by_visit[visits[rows]]).tocoo()
        return rank_correlation(ratings[rows][others.row], scale[others.col], others.data)

    return correlate
