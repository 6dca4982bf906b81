"""What models are scored on."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils import Bunch, check_consistent_length

from sklearn_compdist._arrays import group_by, number_distinct
from sklearn_compdist._statistics import N_RESAMPLES, number_labels, pair_means, resample_spearman
from sklearn_compdist.datasets._bunch import phrase_key
from sklearn_compdist.metrics import high_low_test, human_agreement, spearman


class Task(ABC):
    """Data, target, groups and a score. A subclass names its `metric` and writes `score`.

    Parameters
    ----------
    data : array-like of shape (n, 2)
        What a model predicts from. Named models take pairs of phrases or texts.
    target : array-like of shape (n,)
    groups : array-like of shape (n,), default=None
        Rows of one group share a fold and are resampled together. None groups the rows that
        hold the same phrases, in either order.
    name : str, default="task"

    Attributes
    ----------
    metric : str
        The score's key in the records and its heading in the tables.
    other_metrics : tuple of str
        Further keys of `measure` that get a column in the tables.
    legend : tuple of str
        Lines that explain the score below the tables.
    n_resamples : int
        The size of the bootstrap behind intervals and p-values.
    citation : str or None
        The work to cite for a public set.

    Examples
    --------
    >>> from sklearn.metrics import roc_auc_score
    >>> from sklearn_compdist.datasets import Task
    >>> class Synonyms(Task):
    ...     metric = "auc"
    ...     def score(self, X, y, predictions):
    ...         return roc_auc_score(y, predictions)
    >>> Synonyms([["dog", "hound"], ["dog", "bank"], ["hound", "dog"]], [1, 0, 1]).groups
    array([0, 1, 0])
    """

    metric = "score"
    other_metrics: tuple[str, ...] = ()
    legend: tuple[str, ...] = ()
    n_resamples = 999
    citation: str | None = None

    def __init__(self, data: Any, target: Any, *, groups: Any = None, name: str = "task") -> None:
        self.data, self.target, self.name = np.asarray(data, object), np.asarray(target), name
        check_consistent_length(self.data, self.target, groups)
        if groups is None:
            rows = self.data.reshape(len(self.data), -1)
            groups = number_distinct(frozenset(map(phrase_key, row)) for row in rows)[1]
        self.groups = number_labels(groups, "groups")

    @abstractmethod
    def score(self, X: np.ndarray, y: np.ndarray, predictions: np.ndarray) -> float:
        """Return the score of the predictions for some rows of the data. Higher is better."""

    def scorer(self, estimator: Any, X: Any, y: Any) -> float:
        """Score a fitted estimator. Pass this method as `scoring` to a search."""
        return self.score(np.asarray(X, object), np.asarray(y), estimator.predict(X))

    def measure(self, predictions: np.ndarray) -> dict[str, Any]:
        """Return a record's entries, given predictions for all rows. A subclass may add more."""
        return {self.metric: float(self.score(self.data, self.target, predictions))}

    def resample(self, predictions: np.ndarray) -> np.ndarray:
        """Return scores of shape (n_models, n_resamples) for predictions of shape (n_models, n).

        Groups are drawn with replacement. All models see the same draws, so tests are paired.
        """
        members = [rows for _, rows in group_by(self.groups)]
        generator, scores = np.random.RandomState(0), []
        for _ in range(self.n_resamples):
            drawn = generator.randint(len(members), size=len(members))
            rows = np.concatenate([members[group] for group in drawn])
            X, y = self.data[rows], self.target[rows]
            scores.append([self.score(X, y, values[rows]) for values in predictions])
        return np.transpose(scores)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}: {len(self.data):,} rows>"


class RatedPairs(Task):
    """Pairs with ratings of their similarity, scored by Spearman's ρ.

    `data` has a row for each pair and `target` holds its mean rating. The records' `rho` is
    against the individual ratings, and the bootstrap draws each pair with all of them.

    Parameters
    ----------
    rated : Bunch
        From `load_ratings(..., per_rater=True)`.
    groups : array-like of shape (n_ratings,), default=None
        The pairs that share a fold, such as `rated.verb_groups`.
    """

    metric = "rho"
    other_metrics = ("rho_mean",)
    legend: tuple[str, ...] = (
        "rho: Spearman's correlation with every individual rating, as in the papers.",
        "rho mean: with each pair's mean rating, which reads higher.",
        "human agreement: the mean rho of each rater with the other raters.",
    )
    n_resamples = N_RESAMPLES

    def __init__(self, rated: Bunch, *, groups: Any = None) -> None:
        check_consistent_length(rated.data, rated.target, rated.groups, groups)
        self.rated, self.citation = rated, rated.get("citation")
        self.pair_of_rating = number_labels(rated.groups, "groups")
        rows = np.unique(self.pair_of_rating, return_index=True)[1]
        super().__init__(
            rated.data[rows],
            pair_means(rated.target, self.pair_of_rating),
            groups=None if groups is None else np.asarray(groups)[rows],
            name=rated.name,
        )
        has_marks = rated.get("high") is not None and np.isin((0, 1), rated.high).all()
        self.high = rated.high[rows] if has_marks else None

    def score(self, X: np.ndarray, y: np.ndarray, predictions: np.ndarray) -> float:
        return spearman(y, predictions)

    def measure(self, predictions: np.ndarray) -> dict[str, Any]:
        high_low = (None,) * 3 if self.high is None else high_low_test(self.high, predictions)
        return {
            "rho": spearman(self.rated.target, predictions[self.pair_of_rating]),
            "rho_mean": spearman(self.target, predictions),
            "n_ratings": len(self.rated.target),
            **dict(zip(("high_mean", "low_mean", "p_high_low"), high_low, strict=True)),
            **self._agreement,
        }

    def resample(self, predictions: np.ndarray) -> np.ndarray:
        ratings, pairs = self.rated.target, self.pair_of_rating
        return resample_spearman(ratings, pairs, predictions, self.n_resamples, 0)

    @cached_property
    def _agreement(self) -> dict[str, float | None]:
        def agree(against: str) -> float | None:
            if (raters := self.rated.get("raters")) is None:
                return None
            ratings, pairs = self.rated.target, self.pair_of_rating
            rho = human_agreement(ratings, groups=pairs, raters=raters, against=against)
            return None if np.isnan(rho) else rho

        return {"agreement": agree("individual"), "agreement_mean": agree("mean")}
