"""Instances of words in sentences, and their clustering word by word."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist.senses._induction import cluster_contexts


def check_instances(X: Any) -> np.ndarray:
    """Return rows of (word, sentence) or (word, sentence, surrounding text) as an object array."""
    rows = np.asarray(X, dtype=object)
    if rows.ndim != 2 or rows.shape[1] not in (2, 3) or not len(rows):
        raise ValueError(
            "X must have one or more rows of (word, sentence) or of (word, sentence, surrounding "
            f"text), such as [('bank', 'We sat on the bank.')], got the shape {rows.shape}."
        )
    for (row, column), text in np.ndenumerate(rows):
        if not isinstance(text, str):
            raise TypeError(f"Row {row}, column {column} of X must be a string, got {text!r}.")
    return rows


def rows_by_word(words: Iterable[Hashable]) -> dict[Any, list[int]]:
    """The indices at which each word stands."""
    rows = defaultdict(list)
    for row, word in enumerate(words):
        rows[word].append(row)
    return dict(rows)


def cluster_by_word(pipeline: BaseEstimator, X: Any) -> np.ndarray:
    """Induce the senses of many words, with a fresh copy of a pipeline for each.

    A word with too few sentences for the clusterer gets one sense, and a sentence with no known
    word gets its word's largest sense.

    Parameters
    ----------
    pipeline : Pipeline
        Transformers, such as a `ContextVectorizer`, and then any estimator with `fit_predict`.
    X : array-like of str of shape (n, 2) or (n, 3)
        Rows as for `ContextVectorizer`. Those with the same first cell are clustered together.

    Returns
    -------
    labels : ndarray of shape (n,)
        The senses of each word are numbered from 0 by falling size; -1 is noise.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import ContextVectorizer, WardPearsonSenseInducer, cluster_by_word
    >>> from sklearn_compdist.datasets import make_corpus
    >>> pipe = make_pipeline(ContextVectorizer(make_corpus().corpus), WardPearsonSenseInducer())
    >>> X = [
    ...     ("draw", "The artist drew a picture."),
    ...     ("draw", "The show draws a crowd."),
    ...     ("draw", "An artist draws a portrait."),
    ...     ("dog", "The dog chased a cat."),
    ... ]
    >>> cluster_by_word(pipe, X)
    array([0, 1, 0, 0])
    """
    if not (isinstance(pipeline, Pipeline) and len(pipeline) > 1):
        raise TypeError(
            f"Expected a Pipeline of a ContextVectorizer and a clusterer, got {pipeline!r}."
        )
    instances = check_instances(X)
    labels = np.empty(len(instances), np.intp)
    for rows in rows_by_word(instances[:, 0]).values():
        contexts = clone(pipeline[:-1]).fit_transform(instances[rows])
        labels[rows] = label_contexts(pipeline[-1], contexts)
    return labels


def label_contexts(clusterer: BaseEstimator, contexts: Any) -> np.ndarray:
    """Cluster one word's contexts. Empty ones stay out, and take the largest sense."""
    contexts = contexts.toarray() if sparse.issparse(contexts) else np.asarray(contexts)
    labels, is_filled = np.zeros(len(contexts), np.intp), contexts.any(axis=1)
    with single_blas_thread():
        labels[is_filled] = cluster_contexts(clusterer, contexts[is_filled])[0]
    return labels
