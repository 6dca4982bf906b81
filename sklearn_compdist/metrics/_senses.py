"""Scores of induced senses against annotated ones, as in SemEval-2010 task 14."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import v_measure_score
from sklearn.metrics.cluster import pair_confusion_matrix
from sklearn.utils import check_consistent_length, column_or_1d

from sklearn_compdist.senses import check_instances, cluster_by_word, rows_by_word

__all__ = ["paired_f", "paired_f_scorer", "v_measure", "v_measure_scorer"]


def v_measure(y_true: Any, y_pred: Any, *, words: Any = None) -> float:
    """Return each word's V-measure, averaged with its number of instances as weight.

    V-measure is the harmonic mean of homogeneity and completeness, as in
    :func:`sklearn.metrics.v_measure_score`. It rewards many clusters, so report `paired_f` and
    the number of clusters with it.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The annotated sense of each instance.
    y_pred : array-like of shape (n,)
        Its cluster. The label -1 is a cluster like any other.
    words : array-like of shape (n,), default=None
        The word of each instance. None means that all are of one word.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> from sklearn_compdist import v_measure
    >>> words = ["bank"] * 4 + ["bat"] * 4
    >>> v_measure([0, 0, 1, 1, 0, 0, 1, 1], [1, 1, 0, 0, 0, 0, 0, 0], words=words)
    0.5
    """
    return _weighted_mean(v_measure_score, y_true, y_pred, words)


def paired_f(y_true: Any, y_pred: Any, *, words: Any = None) -> float:
    """Return each word's paired F-score, averaged with its number of instances as weight.

    Of the pairs of instances, let S share a sense and C a cluster. The score is
    ``2 |S ∩ C| / (|S| + |C|)``, or 1 if both are empty. It rewards few clusters.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The annotated sense of each instance.
    y_pred : array-like of shape (n,)
        Its cluster. The label -1 is a cluster like any other.
    words : array-like of shape (n,), default=None
        The word of each instance. None means that all are of one word.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> from sklearn_compdist import paired_f
    >>> paired_f(["river", "river", "money", "money"], [0, 0, 0, 0])
    0.5
    """
    return _weighted_mean(_paired_f, y_true, y_pred, words)


def v_measure_scorer(estimator: Any, X: Any, y: Any) -> float:
    """Induce the senses of each word of `X` afresh, and return their `v_measure`.

    Parameters
    ----------
    estimator : Pipeline, fitted or not, or a fitted search over one
        See `cluster_by_word`.
    X : array-like of str of shape (n, 2) or (n, 3)
    y : array-like of shape (n,)
        The annotated senses.

    Returns
    -------
    float

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import ContextVectorizer, WardPearsonSenseInducer, v_measure_scorer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> pipe = make_pipeline(ContextVectorizer(make_corpus().corpus), WardPearsonSenseInducer())
    >>> sentences = ["Artists draw pictures.", "Artists draw portraits.", "Shows draw crowds."]
    >>> v_measure_scorer(pipe, [("draw", text) for text in sentences], [1, 1, 2])
    1.0
    """
    return _score(v_measure, estimator, X, y)


def paired_f_scorer(estimator: Any, X: Any, y: Any) -> float:
    """Induce the senses of each word of `X` afresh, and return their `paired_f`.

    Parameters
    ----------
    estimator : Pipeline, fitted or not, or a fitted search over one
        See `cluster_by_word`.
    X : array-like of str of shape (n, 2) or (n, 3)
    y : array-like of shape (n,)
        The annotated senses.

    Returns
    -------
    float

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import ContextVectorizer, WardPearsonSenseInducer, paired_f_scorer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> pipe = make_pipeline(ContextVectorizer(make_corpus().corpus), WardPearsonSenseInducer())
    >>> sentences = ["Artists draw pictures.", "Artists draw portraits.", "Shows draw crowds."]
    >>> paired_f_scorer(pipe, [("draw", text) for text in sentences], [1, 1, 1])
    0.5
    """
    return _score(paired_f, estimator, X, y)


def _score(metric: Callable[..., float], estimator: Any, X: Any, y: Any) -> float:
    instances = check_instances(X)
    labels = cluster_by_word(getattr(estimator, "best_estimator_", estimator), instances)
    return metric(y, labels, words=instances[:, 0])


def _paired_f(senses: np.ndarray, clusters: np.ndarray) -> float:
    (_, only_cluster), (only_sense, both) = pair_confusion_matrix(senses, clusters)
    total = 2 * both + only_cluster + only_sense
    return 2 * both / total if total else 1.0


def _weighted_mean(metric: Callable[..., float], y_true: Any, y_pred: Any, words: Any) -> float:
    senses, clusters = column_or_1d(y_true), column_or_1d(y_pred)
    words = np.zeros(len(senses)) if words is None else column_or_1d(words)
    check_consistent_length(senses, clusters, words)
    if not len(senses):
        raise ValueError("There are no instances to score.")
    groups = rows_by_word(words).values()
    scores = [metric(senses[rows], clusters[rows]) for rows in groups]
    return float(np.average(scores, weights=[len(rows) for rows in groups]))
