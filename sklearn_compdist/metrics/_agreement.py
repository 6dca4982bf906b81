"""How well the raters agree with each other."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_consistent_length

from sklearn_compdist._validation import check_option
from sklearn_compdist.metrics._scorers import check_vector, number_labels, rank_correlation
from sklearn_compdist.phrases._disambiguation import group_by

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
    rows_of_pair = sparse.csr_array((np.ones(len(pairs), bool), (pairs, np.arange(len(pairs)))))

    correlations = []
    for rater, rows in group_by(raters):
        places, others = rows_of_pair[pairs[rows]].nonzero()
        is_other = raters[others] != rater
        own, theirs = rows[places[is_other]], ratings[others[is_other]]
        if len(np.unique(pairs[own])) < _MIN_SHARED_PAIRS:
            continue
        if against == "mean":
            own, places, counts = np.unique(own, return_inverse=True, return_counts=True)
            theirs = np.bincount(places, theirs) / counts
        if not np.isnan(rho := rank_correlation(ratings[own], theirs)):
            correlations.append(rho)
    return float(np.mean(correlations)) if correlations else np.nan
