"""Word senses as clusters of context vectors."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_compdist.senses._pearson import Matrix, pearson_distances, varying_rows
from sklearn_compdist.senses._ward import METRICS, best_cut, no_cut, ward_tree

# The distances between this many rows take 10 GB.
MAX_TREE_SIZE = 50_000


class WardPearsonSenseInducer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """Induce a word's senses from the vectors of its contexts.

    The contexts are clustered by Ward's method on Pearson distance, 1 − r, and the
    tree is cut where the Caliński–Harabasz score is highest [1]_. A sense is the
    centroid of a cluster, and a new context takes the nearest sense by Pearson distance.

    Parameters
    ----------
    min_senses : int, default=2
        The smallest number of senses to try. A single sense scores zero, so 1
        matters only together with ``max_senses=1``.
    max_senses : int, default=10
        The largest number of senses to try. Equal bounds fix the number.
    metric : {"correlation", "unit_euclidean"}, default="correlation"
        The distance to which Ward's update is applied.

        - "correlation": 1 − r, as in ``fastcluster.linkage(X, "ward", "correlation")``.
        - "unit_euclidean": √(2(1 − r)), the Euclidean distance between centred rows
          of unit length.
    max_samples : int or None, default=10_000
        With more contexts than this, a random sample of this size gives the tree and
        the centroids, and the other contexts take the nearest sense. None never
        samples. A tree over n contexts takes 4n² bytes, and one over more than
        50,000 is refused.
    random_state : int, RandomState instance or None, default=0
        Seeds the sample.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The sense of each context. Senses are numbered by falling size.
    n_senses_ : int
        The number of senses. It is 1 if the tree has no more than `min_senses`
        contexts, or fewer than `min_senses` distinct ones.
    cluster_centers_ : ndarray of shape (n_senses, n_features)
        For each sense, the mean of its contexts in the tree.
    linkage_ : ndarray of shape (n_leaves - 1, 4)
        The tree, in the format of :func:`scipy.cluster.hierarchy.linkage`.
    sample_indices_ : ndarray of shape (n_leaves,)
        The row of `X` at each leaf of the tree, in rising order.
    candidate_n_senses_ : ndarray of shape (n_candidates,)
        The numbers of senses that were compared: those from `min_senses` to
        `max_senses` that the contexts allow.
    ch_scores_ : ndarray of shape (n_candidates,)
        The Caliński–Harabasz score of each candidate, on the contexts in the tree.
    n_features_in_ : int
        The number of features seen in :meth:`fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of those features, if they are all strings.

    Notes
    -----
    A constant context has no correlation. It stays out of the tree, is at distance 1
    from every sense, and takes sense 0. Contexts with a correlation of 1 are not
    distinct, and the tree is never cut between them.

    The scores are those of :func:`sklearn.metrics.calinski_harabasz_score`, except for
    a cut whose clusters have no spread at all: that one scores highest, and not 1.

    References
    ----------
    .. [1] D. Kartsaklis and M. Sadrzadeh, "Prior Disambiguation of Word Tensors for
       Constructing Sentence Vectors", EMNLP 2013, section 6.

    Examples
    --------
    >>> from sklearn_compdist.senses import WardPearsonSenseInducer
    >>> contexts = [[9, 7, 0, 1], [8, 9, 1, 0], [7, 8, 0, 0], [0, 1, 8, 9], [1, 0, 9, 7]]
    >>> inducer = WardPearsonSenseInducer().fit(contexts)
    >>> inducer.n_senses_, inducer.labels_
    (2, array([0, 0, 0, 1, 1]))
    >>> inducer.predict([[0, 0, 2, 3]])
    array([1])
    >>> inducer.transform([[0, 0, 2, 3]]).round(2)
    array([[1.96, 0.05]])
    """

    def __init__(
        self,
        *,
        min_senses: int = 2,
        max_senses: int = 10,
        metric: str = "correlation",
        max_samples: int | None = 10_000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.min_senses = min_senses
        self.max_senses = max_senses
        self.metric = metric
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike | Matrix, y: object = None) -> Self:
        """Find the senses.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The vector of each context of one word.
        y : ignored
            Present for consistency with the scikit-learn API.

        Returns
        -------
        self : object
            The fitted inducer.
        """
        self._check_parameters()
        random_state = check_random_state(self.random_state)
        contexts = self._check_contexts(X, reset=True)
        n_samples = contexts.shape[0]

        rows, sample = self._draw_sample(contexts, random_state)
        linkage, kept = ward_tree(_take_rows(contexts, sample), self.metric)
        leaves = sample[kept]
        if len(leaves):
            cut = best_cut(_take_rows(contexts, leaves), linkage, self.min_senses, self.max_senses)
        else:
            cut = no_cut(contexts)

        labels = np.zeros(n_samples, dtype=np.intp)
        if len(sample) < len(rows):
            labels[rows] = pearson_distances(contexts, cut.centers).argmin(axis=1)[rows]
        else:
            rows = leaves
        labels[leaves] = cut.labels
        # Constant contexts are not in `rows`, so they stay in sense 0.
        order = np.argsort(-np.bincount(labels[rows], minlength=1), kind="stable")
        labels[rows] = np.argsort(order)[labels[rows]]

        self.labels_ = labels
        self.n_senses_ = self._n_features_out = len(order)
        self.cluster_centers_ = cut.centers[order]
        self.linkage_ = linkage
        self.sample_indices_ = leaves
        self.candidate_n_senses_ = cut.candidates
        self.ch_scores_ = cut.scores
        return self

    def predict(self, X: ArrayLike | Matrix) -> NDArray:
        """Give each context the nearest sense by Pearson distance.

        For a context in the tree, this need not be the cluster that `labels_` gives.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Context vectors.

        Returns
        -------
        ndarray of shape (n_samples,)
            The sense of each context.
        """
        return self._distances(X).argmin(axis=1)

    def transform(self, X: ArrayLike | Matrix) -> NDArray:
        """Compute the Pearson distance from each context to each sense.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Context vectors.

        Returns
        -------
        ndarray of shape (n_samples, n_senses)
            The distances 1 − r, from 0 to 2.
        """
        return self._distances(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _distances(self, X: ArrayLike | Matrix) -> NDArray:
        # Unlike `transform`, this is not wrapped by `set_output`.
        check_is_fitted(self, "cluster_centers_")
        return pearson_distances(self._check_contexts(X, reset=False), self.cluster_centers_)

    def _check_contexts(self, X: ArrayLike | Matrix, *, reset: bool) -> Matrix:
        # The quick test for NaN is a sum, which huge values of both signs turn into NaN.
        with np.errstate(invalid="ignore"):
            return validate_data(
                self, X, reset=reset, accept_sparse="csr", dtype=[np.float64, np.float32], order="C"
            )

    def _check_parameters(self) -> None:
        check_scalar(self.min_senses, "min_senses", Integral, min_val=1)
        check_scalar(self.max_senses, "max_senses", Integral, min_val=1)
        if self.max_senses < self.min_senses:
            raise ValueError(
                f"max_senses={self.max_senses} must be at least min_senses={self.min_senses}."
            )
        if self.metric not in METRICS:
            raise ValueError(f"metric must be one of {METRICS}, got {self.metric!r}.")
        if self.max_samples is not None:
            check_scalar(self.max_samples, "max_samples", Integral, min_val=self.min_senses + 1)

    def _draw_sample(
        self, X: Matrix, random_state: np.random.RandomState
    ) -> tuple[NDArray, NDArray]:
        """Return the indices of the rows that the sample is drawn from, and the sample."""
        n_samples = X.shape[0]
        size = min(n_samples, self.max_samples or n_samples)
        if size > MAX_TREE_SIZE:
            raise ValueError(
                f"A tree over {size:,} contexts needs {4 * int(size) ** 2 / 1e9:,.0f} GB. Set "
                f"max_samples to {MAX_TREE_SIZE:,} or less: the contexts outside the sample "
                "then take the nearest sense."
            )
        if size == n_samples:
            return np.arange(n_samples), np.arange(n_samples)
        rows = varying_rows(X)
        return rows, np.sort(random_state.permutation(rows)[:size])


def _take_rows(X: Matrix, rows: NDArray) -> Matrix:
    """Select rising, distinct rows, with no copy if they are all of them."""
    return X if len(rows) == X.shape[0] else X[rows]
