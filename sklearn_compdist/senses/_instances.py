"""Instances of words in sentences, and their clustering word by word."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist.senses._induction import cluster_contexts


def check_instances(X: Any) -> np.ndarray:
    """Return rows of a word, a sentence, and optionally the text around it and the word's place."""
    table = X if isinstance(X, list | tuple) else np.asarray(X, dtype=object)
    is_table = isinstance(table, list | tuple) or table.ndim == 2
    widths = {len(row) if _is_sequence(row) else 0 for row in table} if is_table else set()
    if len(widths) != 1 or not widths <= {2, 3, 4}:
        raise ValueError(
            "X must have one or more rows of (word, sentence), such as [('bank', 'We sat on the "
            "bank.')]. All rows may add the surrounding text, the word's place, or both."
        )
    rows = np.empty((len(table), widths.pop()), object)
    for number, row in enumerate(table):
        for column, cell in enumerate(row):
            rows[number, column] = cell
    for column, cells in enumerate(rows.T):
        if column == 3 or (column == rows.shape[1] - 1 == 2 and _is_place(cells[0])):
            is_valid, expected = _is_place, "an offset, a pair of offsets or None"
        elif column:
            is_valid, expected = _is_text, "a string or a list of tokens"
        else:
            is_valid, expected = (lambda cell: isinstance(cell, str)), "a string"
        for number, cell in enumerate(cells):
            if not is_valid(cell):
                raise TypeError(
                    f"Row {number}, column {column} of X must be {expected}, got {cell!r:.80}."
                )
    return rows


def optional_columns(instances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The surrounding texts and the places of checked instances. Each is empty if not given."""
    none = instances[:0, 0]
    has_around = instances.shape[1] > 2 and not _is_place(instances[0, 2])
    has_places = instances.shape[1] > 2 + has_around
    return instances[:, 2] if has_around else none, instances[:, -1] if has_places else none


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str) or (_is_sequence(cell) and all(isinstance(t, str) for t in cell))


def _is_place(cell: Any) -> bool:
    offsets = cell if _is_sequence(cell) and len(cell) == 2 else [cell]
    return cell is None or all(isinstance(offset, Integral) for offset in offsets)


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
    X : array-like of shape (n, 2), (n, 3) or (n, 4)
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
