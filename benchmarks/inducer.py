"""Sense induction beside the recipe of the paper: fastcluster, then scikit-learn's score."""

from collections.abc import Iterator

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from sklearn.metrics import calinski_harabasz_score

from benchmarks.harness import Cost, Data, Row, best_of, isolated, stopwatch
from sklearn_compdist import WardPearsonSenseInducer
from sklearn_compdist.senses._pearson import standardize_rows
from sklearn_compdist.senses._ward import _Disposable

RECIPE = "fastcluster + scikit-learn"
FLOOR = "matrix product + linkage alone"


def recipe(contexts: np.ndarray) -> np.ndarray:
    tree = fastcluster.linkage(contexts, "ward", "correlation")
    cuts = [fcluster(tree, k, "maxclust") for k in range(2, min(11, len(contexts)))]
    return max(cuts, key=lambda labels: calinski_harabasz_score(contexts, labels))


def make_contexts(n: int, d: int, dtype: str) -> np.ndarray:
    generator = np.random.default_rng(0)
    contexts = generator.random((n, d), dtype)
    # In place, so that making the data does not set the peak memory.
    for sense, center in enumerate(0.2 * generator.random((4, d), dtype)):
        contexts[sense::4] += center
    return contexts


def _ours(n: int, d: int, dtype: str, n_runs: int, options: dict) -> Cost:
    contexts = make_contexts(n, d, dtype)
    WardPearsonSenseInducer().fit(contexts[:50])  # Loads the compiled kernels.
    return best_of(n_runs, lambda: WardPearsonSenseInducer(**options).fit(contexts))


def _peer(n: int, d: int, dtype: str, n_runs: int) -> Cost:
    contexts = make_contexts(n, d, dtype)
    return best_of(n_runs, lambda: recipe(contexts))


def _floor(n: int, d: int, dtype: str, n_runs: int) -> Cost:
    """The two steps that no method can avoid, with nothing between them timed."""
    unit = standardize_rows(make_contexts(n, d, dtype))
    product = best_of(n_runs, lambda: unit @ unit.T)
    distances = (1 - squareform(unit @ unit.T, checks=False)).astype(np.float64)
    seconds = []
    for _ in range(n_runs):
        copy = _Disposable(distances.copy())
        with stopwatch() as linkage:
            fastcluster.linkage(copy, "ward", preserve_input=False)
        seconds.append(linkage.seconds)
        del copy
    return Cost(product.seconds + min(seconds))


def five_thousand_contexts(data: Data) -> Iterator[Row]:
    for n, dtype in [(200, "float32"), (5000, "float64"), (5000, "float32")]:
        ours, peer = isolated(_ours, n, 2000, dtype, 3, {}), isolated(_peer, n, 2000, dtype, 2)
        yield Row(f"induce senses, {n:,} × 2,000 {dtype}", ours, RECIPE, peer)


def many_senses(data: Data) -> Iterator[Row]:
    for d, k in [(300, 40), (600, 100)]:
        ours = isolated(_ours, 2000, d, "float32", 10, {"min_senses": k, "max_senses": k})
        floor = isolated(_floor, 2000, d, "float32", 10)
        yield Row(f"induce {k} senses, 2,000 × {d} float32", ours, FLOOR, floor)


def large(data: Data, n: int = 20_000, n_sampled: int = 500_000) -> Iterator[Row]:
    ours = isolated(_ours, n, 2000, "float32", 2, {"max_samples": None})
    floor = isolated(_floor, n, 2000, "float32", 2)
    note = f"{ours.seconds / floor.seconds:.2f} times as long; the target is 1.25"
    yield Row(f"induce senses, {n:,} × 2,000 float32, no sampling", ours, FLOOR, floor, note)
    for dtype in ("float32", "float64"):
        ours = isolated(_ours, n_sampled, 300, dtype, 1, {})
        yield Row(f"induce senses, {n_sampled:,} × 300 {dtype}", ours, note="the target is 4 GB")


def large_beside_the_recipe(data: Data, n: int = 20_000) -> Iterator[Row]:
    """The recipe takes minutes at this size."""
    ours = isolated(_ours, n, 2000, "float32", 2, {"max_samples": None})
    peer = isolated(_peer, n, 2000, "float32", 1)
    note = "the target is 16 times, in no more memory"
    yield Row(f"induce senses, {n:,} × 2,000 float32, no sampling", ours, RECIPE, peer, note)


BENCHMARKS = {
    "inducer": five_thousand_contexts,
    "inducer-many-senses": many_senses,
    "inducer-large": large,
    "inducer-large-recipe": large_beside_the_recipe,
}
