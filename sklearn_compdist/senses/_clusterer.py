"""The default clusterer, which finds the number of senses from one upwards."""

from numbers import Integral
from typing import Any, Self

import fastcluster
import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_compdist._validation import check_number

# The probability of a sense is proportional to exp(_CONCENTRATION * cosine), as in a mixture of
# von Mises-Fisher distributions. At 15, a lead of 0.15 in cosine gives odds of about ten to one.
_CONCENTRATION = 15
# No sense fits a context whose cosine is under this fraction of that of the sense's own contexts.
_MIN_FIT = 1 / 3
_TREE_SIZE = 1500
_FIRST_GROUPS = 5
_CONTEXTS_PER_FURTHER_GROUP = 100
_FIRST_ROUNDS = 3
_SOFT_ROUNDS = 2
# Keeps cohesions and sizes above zero, where they divide.
_TINY = 1e-3


def _cosines(unit: np.ndarray, centers: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(centers, axis=1, keepdims=True)
    return unit @ (centers / np.where(lengths > 0, lengths, 1)).T


def nearest_senses(unit: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The sense whose centre has the highest cosine to each unit context."""
    return _cosines(unit, centers).argmax(axis=1)


def sense_probabilities(unit: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The probability of each sense for each unit context."""
    return softmax(_CONCENTRATION * _cosines(unit, centers), axis=1)


def any_sense_fits(unit: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Whether each unit context is near enough to some centre, which is a mean of unit contexts."""
    # The length of a mean of unit vectors is their mean cosine to it.
    return (_cosines(unit, centers) > _MIN_FIT * np.linalg.norm(centers, axis=1)).any(axis=1)


class _Groups:
    """Groups of unit contexts, from each context's degree of membership of each group."""

    def __init__(self, unit: np.ndarray, members: np.ndarray) -> None:
        self.sizes = members.sum(axis=0, dtype=np.float64)
        sums = members.T @ unit
        self.centers = sums / np.maximum(self.sizes, _TINY).astype(unit.dtype)[:, None]
        # The mean cosine between groups and within them. No context is paired with itself.
        own = members.T @ members
        n_pairs = np.maximum(np.outer(self.sizes, self.sizes) - own, _TINY)
        self.mean_cosines = (sums @ sums.T - own) / n_pairs
        self.cohesion = np.maximum(self.mean_cosines.diagonal(), _TINY)
        evidence = np.maximum(self.sizes, _TINY) * self.cohesion
        self.evidence = evidence / evidence.sum()

    @classmethod
    def from_labels(cls, unit: np.ndarray, labels: np.ndarray) -> Self:
        return cls(unit, (labels[:, None] == np.unique(labels)).astype(unit.dtype))

    def likeness(self, minor_share: float) -> np.ndarray:
        """The likeness of each two groups, raised where one of them is minor."""
        weight = self.evidence / np.maximum(self.evidence, minor_share)
        scale = np.outer(self.cohesion, self.cohesion) * np.minimum.outer(weight, weight)
        likeness = self.mean_cosines / np.sqrt(scale)
        np.fill_diagonal(likeness, -np.inf)
        return likeness

    def joined_centers(self, pair: list[int]) -> np.ndarray:
        """The centres, with those of a pair replaced by their mean, which comes first."""
        joined = np.average(self.centers[pair], axis=0, weights=self.sizes[pair])
        return np.vstack([joined, np.delete(self.centers, pair, axis=0)], dtype=self.centers.dtype)


class SenseInducer(ClusterMixin, BaseEstimator):
    """Induce a word's senses from the vectors of its contexts, and find how many there are.

    Average linkage cuts the contexts into more groups than the word has senses. The two most
    alike groups are then joined, again and again, until all are distinct. After each step every
    context moves to the nearest group, and groups with too little evidence are dissolved.

    The likeness of two groups is the mean cosine between them, divided by the geometric mean of
    the cosines within each. It estimates the cosine that their centroids would have without
    noise, so it is 1 for two samples of one sense, however few or short the sentences are.
    For this measure a context between two groups counts towards both, so that a cut through one
    broad sense does not pass for a gap.

    Parameters
    ----------
    n_senses : int, default=None
        Join groups until this many are left, whatever their likeness. None finds the number.
    threshold : float, default=0.5
        Groups with at least this likeness are one sense. Raise it for finer senses.
    minor_share : float, default=0.1
        A group with a smaller share s of the evidence has to be more distinct: its `threshold`
        is multiplied by √(s / `minor_share`). A group's evidence is its size times the mean
        cosine within it, so stray contexts have next to none.
    min_share : float, default=0.015
        The least share of the evidence that makes a sense.
    min_contexts : int, default=3
        The fewest contexts that make a sense.
    max_samples : int or None, default=5000
        Senses are learnt from at most this many contexts, and the others are then labelled.
    random_state : int, RandomState instance or None, default=0
        Draws the samples. It has no effect on 1,500 contexts or fewer.

    Attributes
    ----------
    n_senses_ : int
    labels_ : ndarray of shape (n_samples,)
        Senses are numbered from 0 by falling size. Stray contexts have their likeliest sense.
    cluster_centers_ : ndarray of shape (n_senses, n_features)
        The mean of each sense's contexts, which are first scaled to length 1.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Defined only when `X` has feature names that are all strings.

    See Also
    --------
    WardPearsonSenseInducer : The method of Kartsaklis & Sadrzadeh (2013).

    Notes
    -----
    Unrelated contexts should have a cosine near zero, as those of `ContextVectorizer` do. From
    other vectors, subtract the mean context of the language, and not that of the word.

    Examples
    --------
    >>> from sklearn_compdist import SenseInducer
    >>> money = [[9, 1, 0], [8, 0, 1], [9, 0, 0], [7, 1, 1]]
    >>> river = [[0, 9, 1], [1, 8, 0], [0, 7, 0]]
    >>> SenseInducer().fit(money).n_senses_
    1
    >>> inducer = SenseInducer().fit(money + river)
    >>> inducer.labels_
    array([0, 0, 0, 0, 1, 1, 1])
    >>> inducer.fits([[1, 5, 0], [0, 0, 5]])
    array([ True, False])
    """

    def __init__(
        self,
        n_senses: int | None = None,
        *,
        threshold: float = 0.5,
        minor_share: float = 0.1,
        min_share: float = 0.015,
        min_contexts: int = 3,
        max_samples: int | None = 5000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_senses = n_senses
        self.threshold = threshold
        self.minor_share = minor_share
        self.min_share = min_share
        self.min_contexts = min_contexts
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the senses.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            A vector for each context of one word. A zero vector takes the largest sense.
        y : ignored

        Returns
        -------
        self
        """
        self._check_parameters()
        unit = self._unit_contexts(X, reset=True)
        rows = np.flatnonzero(unit.any(axis=1))
        if len(rows) > min(_TREE_SIZE, self.max_samples or _TREE_SIZE):
            rows = check_random_state(self.random_state).permutation(rows)[: self.max_samples]
        centers = self._induce(unit[rows]) if len(rows) else unit[:1]

        sizes = np.bincount(nearest_senses(unit, centers)[unit.any(axis=1)], minlength=1)
        self.n_senses_ = max(1, int(np.count_nonzero(sizes)))
        self.cluster_centers_ = centers[np.argsort(-sizes, kind="stable")[: self.n_senses_]]
        self.labels_ = nearest_senses(unit, self.cluster_centers_)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give each context its likeliest sense, even if none `fits`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        labels : ndarray of shape (n_samples,)
        """
        return nearest_senses(self._new_contexts(X), self.cluster_centers_)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Estimate the probability of each sense. The highest is the confidence of `predict`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_senses)
        """
        return sense_probabilities(self._new_contexts(X), self.cluster_centers_)

    def fits(self, X: ArrayLike) -> np.ndarray:
        """Tell whether any sense fits each context.

        A sense fits if the cosine to its centroid is over a third of its own contexts' mean.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        fits : ndarray of bool of shape (n_samples,)
        """
        return any_sense_fits(self._new_contexts(X), self.cluster_centers_)

    def _induce(self, unit: np.ndarray) -> np.ndarray:
        """The centres of the senses of unit contexts that are in random order or few."""
        leaves, n_senses = unit[:_TREE_SIZE], self.n_senses or 1
        n_groups = _FIRST_GROUPS + len(leaves) // _CONTEXTS_PER_FURTHER_GROUP + (self.n_senses or 0)
        min_size = max(self.min_contexts, self.min_share * len(leaves))
        groups = _Groups.from_labels(
            leaves, _cut_average_tree(leaves, n_groups, min_size, n_senses)
        )
        for _ in range(_FIRST_ROUNDS):
            groups = self._regroup(unit, self._supported(groups))

        while len(centers := self._supported(groups)) > n_senses:
            if len(centers) == len(groups.centers):
                likeness = _soften(unit, groups).likeness(self.minor_share)
                if self.n_senses is None and likeness.max() < self.threshold:
                    return centers
                centers = groups.joined_centers(list(divmod(int(likeness.argmax()), len(likeness))))
            groups = self._regroup(unit, centers)
        return self._regroup(unit, centers).centers

    @staticmethod
    def _regroup(unit: np.ndarray, centers: np.ndarray) -> _Groups:
        return _Groups.from_labels(unit, nearest_senses(unit, centers))

    def _supported(self, groups: _Groups) -> np.ndarray:
        """The centres of the groups that have enough contexts and evidence to be senses."""
        is_kept = (groups.sizes >= self.min_contexts) & (groups.evidence >= self.min_share)
        is_kept[np.lexsort((-groups.evidence, ~is_kept))[: self.n_senses or 1]] = True
        return groups.centers[is_kept]

    def _new_contexts(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._unit_contexts(X, reset=False)

    def _unit_contexts(self, X: ArrayLike, *, reset: bool) -> np.ndarray:
        return normalize(validate_data(self, X, reset=reset, dtype=[np.float64, np.float32]))

    def _check_parameters(self) -> None:
        for name in ("n_senses", "max_samples"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.min_contexts, "min_contexts", Integral, min_val=2)
        for name in ("threshold", "minor_share", "min_share"):
            check_number(getattr(self, name), name, 1)


def _cut_average_tree(
    unit: np.ndarray, n_groups: int, min_size: float, at_least: int
) -> np.ndarray:
    """Labels from the highest cut that has `n_groups` of `min_size`, or as many as any cut has.

    Average linkage splits stray contexts off first, so these must not count as groups. The cut
    has `at_least` groups of any size.
    """
    n_leaves = len(unit)
    if n_leaves < 2:
        return np.zeros(n_leaves, np.intp)
    distances = squareform(np.maximum(1 - unit @ unit.T, 0), checks=False)
    tree = fastcluster.linkage(distances, "average")
    is_large = np.concatenate([np.ones(n_leaves), tree[:, 3]]) >= min_size
    n_large = np.cumsum(is_large[n_leaves:] - is_large[tree[:, :2].astype(np.intp)].sum(axis=1))
    n_merges = 1 + np.flatnonzero(n_large >= min(n_groups, n_large.max()))[-1]
    return fcluster(tree, max(n_leaves - n_merges, at_least), "maxclust")


def _soften(unit: np.ndarray, groups: _Groups) -> _Groups:
    """Share each context among the groups. Those with no gap between them draw together."""
    for _ in range(_SOFT_ROUNDS):
        groups = _Groups(unit, sense_probabilities(unit, groups.centers))
    return groups
