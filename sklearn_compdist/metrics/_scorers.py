"""Scores of a model against human ratings."""

import warnings
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import make_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length

from sklearn_compdist._statistics import check_vector, round_ties
from sklearn_compdist.phrases import PhraseEncoder


def rank_correlation(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Spearman's ρ of checked input, or NaN if either side is constant.

    A row with the weight w counts as w equal rows.
    """
    weights = np.ones(len(first)) if weights is None else weights
    ranks = []
    for values in (first, second):
        levels = np.unique(round_ties(values), return_inverse=True)[1]
        totals = np.bincount(levels, weights)
        if np.count_nonzero(totals) < 2:
            return np.nan
        # Tied values share their middle rank. The ranks are centred.
        ranks.append((totals.cumsum() - totals / 2 - totals.sum() / 2)[levels])
    products = (weights * ranks) @ np.transpose(ranks)
    return float(np.clip(products[0, 1] / np.sqrt(products[0, 0] * products[1, 1]), -1, 1))


def spearman(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Return Spearman's rank correlation ρ.

    Values are rounded to ten significant digits before ranking, so that rounding errors break
    no ties. If either side is constant, ρ is undefined: the result is 0, with a warning.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        Ratings.
    y_pred : array-like of shape (n,)
        Similarities.
    sample_weight : array-like of shape (n,), default=None
        A row with the weight w counts as w equal rows.

    Returns
    -------
    float

    Examples
    --------
    >>> from sklearn_compdist import spearman
    >>> round(spearman([1, 4, 7], [0.1, 0.3, 0.2]), 3)
    0.5
    """
    columns = check_vector(y_true, "y_true"), check_vector(y_pred, "y_pred")
    weights = None if sample_weight is None else check_vector(sample_weight, "sample_weight")
    check_consistent_length(*columns, weights)
    if weights is not None and (weights.min() < 0 or not weights.any()):
        raise ValueError("sample_weight must have no negative element, and not be all zero.")
    rho = rank_correlation(*columns, weights)
    if np.isnan(rho):
        name = "ratings" if np.ptp(round_ties(columns[0])) == 0 else "similarities"
        message = f"All {name} are equal, so Spearman's rho is undefined and scored as 0."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        return 0.0
    return rho


# A request can be set only while routing is on. It has no effect while routing is off.
with config_context(enable_metadata_routing=True):
    spearman_scorer = make_scorer(spearman).set_score_request(sample_weight=True)


def coverage_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Return the share of rows in which every word has a vector.

    Parameters
    ----------
    estimator : fitted Pipeline that starts with a PhraseEncoder, or a search over one
    X : array-like of shape (n,) or (n, 2)
    y : ignored

    Returns
    -------
    float

    Examples
    --------
    >>> from sklearn_compdist import PhraseEncoder, coverage_scorer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(make_corpus().corpus, handle_unknown="mean").fit()
    >>> coverage_scorer(encoder, [["dog", "cat"], ["dog", "snark"]])
    0.5
    """
    estimator = getattr(estimator, "best_estimator_", estimator)
    if isinstance(estimator, PhraseEncoder):
        return float(estimator.transform(X).known.mean())
    if not isinstance(estimator, Pipeline):
        raise TypeError(f"Coverage needs a pipeline with a PhraseEncoder, got {estimator!r}.")
    for index, (_, step) in enumerate(estimator.steps):
        if isinstance(step, PhraseEncoder | Pipeline):
            return coverage_scorer(step, estimator[:index].transform(X) if index else X)
    raise TypeError("Coverage needs a pipeline with a PhraseEncoder.")
