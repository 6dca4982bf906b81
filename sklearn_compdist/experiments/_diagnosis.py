"""What the report says of the best model: its lead over a baseline, and where it fails."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.pipeline import Pipeline

from sklearn_compdist._statistics import round_ties, summarize
from sklearn_compdist.datasets import Task
from sklearn_compdist.inspection import Explanation, explain
from sklearn_compdist.metrics import Estimate
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.text import fold


class Miss(NamedTuple):
    """A pair on which a model is far from the target."""

    first: Any
    second: Any
    target: Any
    prediction: Any
    explanation: Explanation | None


def predicts_labels(task: Task) -> bool:
    return task.metric == "accuracy" or task.target.dtype.kind not in "biuf"


def baseline(task: Task, predictions: np.ndarray) -> tuple[str, float, Estimate]:
    """The name and score of a model that knows no language, and the lead of `predictions`."""
    if predicts_labels(task):
        labels, counts = np.unique(task.target, return_counts=True)
        name, plain = "the most frequent label", np.full(len(task.data), labels[counts.argmax()])
    else:
        name = "the share of words that both sides have"
        plain = np.array([_overlap(*row) for row in task.data])
    # In many rated sets all pairs share equally many words, which scores 0.
    with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
        ours, theirs = (task.measure(values)[task.metric] for values in (predictions, plain))
    leads = np.subtract(*task.resample(np.array([predictions, plain])))
    return name, theirs, Estimate(ours - theirs, *summarize(leads[~np.isnan(leads)]))


def _overlap(first: Any, second: Any) -> float:
    a, b = (set(re.findall(r"\w+", fold(str(side)))) for side in (first, second))
    return len(a & b) / max(1, len(a | b))


def worst_pairs(task: Task, predictions: np.ndarray, pipeline: Any, n_pairs: int) -> Iterator[Miss]:
    """The pairs whose rank is furthest from that of their target. `pipeline` may be None."""
    if predicts_labels(task):
        errors = (predictions != task.target).astype(float)
    else:
        errors = np.abs(rankdata(round_ties(predictions.astype(float))) - rankdata(task.target))
    can_explain = isinstance(pipeline, Pipeline) and isinstance(pipeline[0], PhraseEncoder)
    fitted = clone(pipeline).fit(task.data[:1]) if can_explain else None
    for row in np.argsort(-errors, kind="stable")[: min(n_pairs, np.count_nonzero(errors))]:
        first, second = task.data[row]
        why = None if fitted is None else explain(fitted, first, second)
        yield Miss(first, second, task.target[row].item(), predictions[row].item(), why)
