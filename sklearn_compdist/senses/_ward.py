"""Ward's tree on Pearson distances, its cuts and their Caliński–Harabasz scores."""

from typing import NamedTuple

import fastcluster
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_compdist._kernels import kernel
from sklearn_compdist.senses._pearson import (
    VECTORIZE,
    Matrix,
    condensed_pearson_distances,
    safe_scale,
)

METRICS = ("correlation", "unit_euclidean")


class Cut(NamedTuple):
    """The best cut of a tree, with the cuts that were compared and their scores."""

    labels: NDArray
    centers: NDArray
    candidates: NDArray
    scores: NDArray


class _Disposable:
    """An array that hands itself over when NumPy asks for a copy.

    fastcluster copies its input even with ``preserve_input=False``, which would double
    the memory that a tree needs.
    """

    def __init__(self, array: NDArray) -> None:
        self.array = array

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray:
        return self.array


def ward_tree(X: Matrix, metric: str) -> tuple[NDArray, NDArray]:
    """Return the linkage matrix of the rows that are not constant, and their indices."""
    distances, leaves = condensed_pearson_distances(X)
    if len(leaves) < 2:
        return np.empty((0, 4)), leaves
    if metric == "unit_euclidean":
        distances *= 2
        np.sqrt(distances, out=distances)
    return fastcluster.linkage(_Disposable(distances), "ward", preserve_input=False), leaves


def cut_tree(linkage: NDArray, n_clusters: int) -> tuple[NDArray, NDArray]:
    """Undo the last merges. Return the nodes that head the clusters, and each leaf's label."""
    n_leaves = len(linkage) + 1
    n_merges = n_leaves - n_clusters
    heads = np.arange(n_leaves + n_merges)
    heads[linkage[:n_merges, :2].astype(np.intp)] = heads[n_leaves:, None].copy()
    # Each round doubles the number of steps that a node has taken up the tree.
    for _ in range(n_merges.bit_length()):
        heads = heads[heads]
    return np.unique(heads[:n_leaves], return_inverse=True)


def best_cut(X: Matrix, linkage: NDArray, min_clusters: int, max_clusters: int) -> Cut:
    """Choose the cut of the tree over the rows of `X` by its Caliński–Harabasz score.

    The cuts are nested, so only the finest reads the data. Each merge above it moves a
    known sum of squares from between the clusters to within them. Where the tree
    allows no cut in the range, the result is one cluster.
    """
    n_rows = X.shape[0]
    # A score needs a cluster of two rows, and rows at distance zero are never parted.
    n_finest = int(min(max_clusters, n_rows - 1, 1 + np.count_nonzero(linkage[:, 2])))
    candidates = np.arange(min_clusters, n_finest + 1)
    if not len(candidates):
        n_finest = 1

    nodes, labels = cut_tree(linkage, n_finest)
    sizes = np.bincount(labels)
    means, within, scale = _scatter(X, labels, sizes)

    clusters = dict(zip(nodes.tolist(), zip(sizes.tolist(), means, strict=True), strict=True))
    n_coarsest = min(min_clusters, n_finest)
    costs = np.zeros(n_finest)  # costs[k] is that of going from k + 1 clusters to k
    for k in range(n_finest - 1, n_coarsest - 1, -1):
        merge = n_rows - 1 - k
        (size_a, mean_a), (size_b, mean_b) = (clusters.pop(int(i)) for i in linkage[merge, :2])
        size, gap = size_a + size_b, mean_b - mean_a
        costs[k] = size_a * size_b / size * np.square(gap).sum()
        clusters[n_rows + merge] = size, mean_a + size_b / size * gap
    if n_coarsest > 1:  # The merges above the coarsest cut matter only in their sum.
        top_sizes, gaps = map(np.array, zip(*clusters.values(), strict=True))
        gaps -= gaps[0]
        gaps -= top_sizes @ gaps / n_rows
        costs[0] = top_sizes @ np.vecdot(gaps, gaps)

    between = np.cumsum(costs)[candidates - 1]
    merged = np.append(np.cumsum(costs[::-1])[::-1], 0)[candidates]
    # With this floor a perfect cut has the highest score, and a finite one.
    floor = np.finfo(float).eps ** 2 * between + np.finfo(float).tiny
    scores = between / np.maximum(within + merged, floor)
    scores *= (n_rows - candidates) / np.maximum(candidates - 1, 1)

    n_best = int(candidates[scores.argmax()]) if len(candidates) else 1
    best_labels = cut_tree(linkage, n_best)[1]
    parents = np.empty(n_finest, dtype=np.intp)
    parents[labels] = best_labels
    shares = sizes / np.bincount(best_labels)[parents]
    centers = _membership(parents, shares) @ means / scale
    return Cut(best_labels, centers.astype(X.dtype), candidates, scores)


def no_cut(X: Matrix) -> Cut:
    """Return the cut of a tree without leaves, whose one centre is the mean of `X`."""
    n_rows = X.shape[0]
    means, _, scale = _scatter(X, np.zeros(n_rows, dtype=np.intp), np.array([n_rows]))
    nothing = np.empty(0, dtype=np.intp)
    return Cut(nothing, (means / scale).astype(X.dtype), nothing, np.empty(0))


def _membership(labels: NDArray, weights: NDArray) -> sparse.csr_array:
    """Return the matrix that sums weighted rows by their label."""
    return sparse.csr_array((weights, (labels, np.arange(len(labels)))))


def _scatter(X: Matrix, labels: NDArray, sizes: NDArray) -> tuple[NDArray, float, float]:
    """Return the clusters' means and their sum of squares for ``X * scale``, and `scale`."""
    values = X.ravel() if isinstance(X, np.ndarray) else X.data
    scale = 1.0 if X.dtype == np.float32 else safe_scale(values)

    if isinstance(X, np.ndarray):
        # Sums around a member of each cluster do not cancel as sums around zero would.
        members = np.empty(len(sizes), dtype=np.intp)
        members[labels] = np.arange(len(labels))
        origins = X[members].astype(np.float64) * scale
        sums = np.zeros_like(origins)
        squares = _add_deviations(X, scale, labels, origins, sums)
        shifts = sums / sizes[:, None]
        return origins + shifts, squares - (sums * shifts).sum(), scale

    X = sparse.csr_array(X, dtype=np.float64) * scale
    X.sum_duplicates()
    means = (_membership(labels, 1 / sizes[labels]) @ X).toarray()
    cells = np.repeat(labels, np.diff(X.indptr)) * X.shape[1] + X.indices
    n_zeros = sizes[:, None] - np.bincount(cells, minlength=means.size).reshape(means.shape)
    within = np.square(X.data - means.ravel()[cells]).sum() + (n_zeros * means**2).sum()
    return means, within, scale


@kernel(fastmath=VECTORIZE)
def _add_deviations(
    X: NDArray, scale: float, labels: NDArray, origins: NDArray, sums: NDArray
) -> float:
    """Add each row's deviation from its origin to `sums`, and return the sum of squares."""
    squares = 0.0
    for i in range(len(X)):
        row, origin, total = X[i], origins[labels[i]], sums[labels[i]]
        for j in range(len(row)):
            deviation = row[j] * scale - origin[j]
            total[j] += deviation
            squares += deviation * deviation
    return squares
