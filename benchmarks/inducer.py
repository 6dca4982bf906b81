"""Sense induction beside the recipe of the paper: fastcluster, then scikit-learn's score."""

from collections.abc import Iterator

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import fcluster
from sklearn.metrics import calinski_harabasz_score

from benchmarks.harness import Cost, Data, Row, best_of, isolated
from sklearn_compdist import WardPearsonSenseInducer

RECIPE = "fastcluster + scikit-learn"


def recipe(contexts: np.ndarray) -> np.ndarray:
    tree = fastcluster.linkage(contexts, "ward", "correlation")
    cuts = [fcluster(tree, k, "maxclust") for k in range(2, min(11, len(contexts)))]
    return max(cuts, key=lambda labels: calinski_harabasz_score(contexts, labels))


def make_contexts(n: int, d: int, dtype: str) -> np.ndarray:
    generator = np.random.default_rng(0)
    contexts = generator.random((n, d), dtype)
    contexts += 0.2 * generator.random((4, d), dtype)[generator.integers(4, size=n)]
    return contexts


def _ours(n: int, d: int, dtype: str, n_runs: int, options: dict) -> Cost:
    contexts = make_contexts(n, d, dtype)
    WardPearsonSenseInducer().fit(contexts[:50])  # Loads the compiled kernels.
    return best_of(n_runs, lambda: WardPearsonSenseInducer(**options).fit(contexts))


def _peer(n: int, d: int, dtype: str, n_runs: int) -> Cost:
    contexts = make_contexts(n, d, dtype)
    return best_of(n_runs, lambda: recipe(contexts))


def five_thousand_contexts(data: Data) -> Iterator[Row]:
    for n, dtype in [(200, "float32"), (5000, "float64"), (5000, "float32")]:
        ours, peer = isolated(_ours, n, 2000, dtype, 3, {}), isolated(_peer, n, 2000, dtype, 2)
        yield Row(f"induce senses, {n:,} × 2,000 {dtype}", ours, RECIPE, peer)


BENCHMARKS = {"inducer": five_thousand_contexts}
