"""Intervals and tests, all of which take the pair and not the rating as their unit."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.utils import check_consistent_length, check_scalar, column_or_1d

from sklearn_compdist._statistics import (
    N_RESAMPLES,
    check_vector,
    number_labels,
    resample_spearman,
    round_ties,
    summarize,
)
from sklearn_compdist.metrics._scorers import spearman

CONFIDENCE_LEVEL = 0.95


class Estimate(NamedTuple):
    """A correlation, or a difference of two, with its uncertainty.

    Attributes
    ----------
    value : float
        The statistic on the data as given.
    low, high : float
        The ends of its percentile interval.
    pvalue : float
        Two-sided, against a true value of 0. It is at least 2 / (n_resamples + 1).
    """

    value: float
    low: float
    high: float
    pvalue: float


class HighLow(NamedTuple):
    """The result of `high_low_test`.

    Attributes
    ----------
    high, low : float
        The mean similarity of the High pairs and of the Low pairs.
    pvalue : float
        From the two-sided rank-sum test.
    """

    high: float
    low: float
    pvalue: float


def estimate(
    value: float, resampled: np.ndarray, confidence_level: float = CONFIDENCE_LEVEL
) -> Estimate:
    """Summarise the resamples of a statistic."""
    check_scalar(
        confidence_level,
        "confidence_level",
        Real,
        min_val=0,
        max_val=1,
        include_boundaries="neither",
    )
    return Estimate(value, *summarize(resampled, confidence_level))


def spearman_interval(
    y_true: Any,
    y_pred: Any,
    *,
    groups: Any = None,
    confidence_level: float = CONFIDENCE_LEVEL,
    n_resamples: int = N_RESAMPLES,
    random_state: Any = 0,
) -> Estimate:
    """Return Spearman's ρ with a bootstrap interval over the pairs.

    The ratings of one pair are not independent, so a pair is drawn with all of them. A resample
    in which either side is constant has ρ = 0.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        Ratings.
    y_pred : array-like of shape (n,)
        Similarities, equal within a pair.
    groups : array-like of shape (n,), default=None
        The pair of each rating. None makes each row a pair, which is right for mean ratings
        and gives too narrow an interval for individual ones.
    confidence_level : float, default=0.95
    n_resamples : int, default=9999
    random_state : int, RandomState instance or None, default=0

    Returns
    -------
    Estimate

    Examples
    --------
    >>> from sklearn_compdist import spearman_interval
    >>> from sklearn_compdist.datasets import make_ratings
    >>> rated = make_ratings(per_rater=True)
    >>> rho = spearman_interval(rated.target, rated.high, groups=rated.groups)
    >>> 0 < rho.low < rho.value < rho.high < 1
    True
    """
    [resampled] = _resample(y_true, {"y_pred": y_pred}, groups, n_resamples, random_state)
    return estimate(spearman(y_true, y_pred), resampled, confidence_level)


def spearman_difference(
    y_true: Any,
    y_pred: Any,
    y_baseline: Any,
    *,
    groups: Any = None,
    confidence_level: float = CONFIDENCE_LEVEL,
    n_resamples: int = N_RESAMPLES,
    random_state: Any = 0,
) -> Estimate:
    """Test whether two models differ in Spearman's ρ, by a paired bootstrap over the pairs.

    Both models are scored on the same resamples. The p-value is twice the share of resamples
    on the rarer side of 0.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        Ratings.
    y_pred, y_baseline : array-like of shape (n,)
        The similarities of the two models.
    groups, confidence_level, n_resamples, random_state
        As for :func:`spearman_interval`.

    Returns
    -------
    Estimate
        Of the ρ of `y_pred` less that of `y_baseline`.

    Examples
    --------
    >>> from sklearn_compdist import spearman_difference
    >>> from sklearn_compdist.datasets import make_ratings
    >>> rated = make_ratings(per_rater=True)
    >>> gain = spearman_difference(rated.target, rated.high, rated.groups, groups=rated.groups)
    >>> gain.value > 0 and gain.pvalue < 0.001
    True
    """
    predictions = {"y_pred": y_pred, "y_baseline": y_baseline}
    first, second = _resample(y_true, predictions, groups, n_resamples, random_state)
    difference = spearman(y_true, y_pred) - spearman(y_true, y_baseline)
    return estimate(difference, first - second, confidence_level)


def _resample(
    y_true: Any, predictions: dict[str, Any], groups: Any, n_resamples: int, random_state: Any
) -> np.ndarray:
    ratings = check_vector(y_true, "y_true")
    pairs = np.arange(len(ratings)) if groups is None else number_labels(groups, "groups")
    first_rows = np.unique(pairs, return_index=True)[1]
    similarities = []
    for name, given in predictions.items():
        values = check_vector(given, name)
        check_consistent_length(ratings, pairs, values)
        differs = ~np.isclose(values, values[first_rows][pairs], rtol=1e-6, atol=1e-12)
        if differs.any():
            row = differs.argmax()
            raise ValueError(
                f"Rows {first_rows[pairs[row]]} and {row} are one pair by groups, but differ in "
                f"{name}. groups must name the pair of each rating, and not its verb or rater."
            )
        similarities.append(values[first_rows])
    return resample_spearman(ratings, pairs, np.array(similarities), n_resamples, random_state)


def split_high_low(high: Any, y_pred: Any) -> tuple[np.ndarray, np.ndarray]:
    """The similarities of the High pairs and those of the Low pairs."""
    if high is None:
        raise ValueError("high is None: this rated set does not mark pairs as High or Low.")
    marks, similarities = column_or_1d(high), check_vector(y_pred, "y_pred")
    check_consistent_length(marks, similarities)
    if marks.dtype.kind not in "biuf" or not (np.isin(marks, (0, 1)) | np.isnan(marks)).all():
        raise ValueError("high must hold 1 for a High pair, 0 for a Low pair, or NaN for neither.")
    if not np.isin((0, 1), marks).all():
        raise ValueError("high must mark at least one High pair and one Low pair.")
    return similarities[marks == 1], similarities[marks == 0]


def high_low_test(high: Any, y_pred: Any) -> HighLow:
    """Compare the similarities of High and Low pairs, as Mitchell & Lapata (2008) do.

    The test is Wilcoxon's rank-sum test, :func:`scipy.stats.mannwhitneyu`. Give each pair once.

    Parameters
    ----------
    high : array-like of shape (n_pairs,)
        1 for a High pair and 0 for a Low pair. A pair marked NaN is in neither group.
    y_pred : array-like of shape (n_pairs,)
        Similarities, or mean ratings.

    Returns
    -------
    HighLow

    Examples
    --------
    >>> from sklearn_compdist import high_low_test
    >>> result = high_low_test([1, 1, 1, 0, 0, 0], [7, 6, 5, 3, 2, 1])
    >>> result.high, result.low, round(result.pvalue, 3)
    (6.0, 2.0, 0.1)
    """
    highs, lows = split_high_low(high, y_pred)
    pvalue = mannwhitneyu(round_ties(highs), round_ties(lows)).pvalue
    # SciPy gives NaN if all the similarities are equal.
    return HighLow(float(highs.mean()), float(lows.mean()), float(np.nan_to_num(pvalue, nan=1)))
