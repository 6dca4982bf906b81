from collections import Counter
from itertools import combinations
from math import log

import numpy as np
import pytest

from sklearn_compdist import paired_f, v_measure


def slow_paired_f(senses, clusters):
    true, found = (
        {(i, j) for i, j in combinations(range(len(labels)), 2) if labels[i] == labels[j]}
        for labels in (senses, clusters)
    )
    precision, recall = len(true & found) / len(found), len(true & found) / len(true)
    return 2 * precision * recall / (precision + recall)


def entropy(*columns):
    n = len(columns[0])
    return -sum(c / n * log(c / n) for c in Counter(zip(*columns, strict=True)).values())


def slow_v_measure(senses, clusters):
    joint = entropy(senses, clusters)
    homogeneity = 1 - (joint - entropy(clusters)) / entropy(senses)
    completeness = 1 - (joint - entropy(senses)) / entropy(clusters)
    return 2 * homogeneity * completeness / (homogeneity + completeness)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("metric", "slow"), [(paired_f, slow_paired_f), (v_measure, slow_v_measure)]
)
def test_each_word_counts_by_its_instances(seed, metric, slow):
    rng = np.random.default_rng(seed)
    words = rng.choice(["a", "b", "c"], 150, p=[0.6, 0.25, 0.15])
    senses, clusters = rng.choice(["x", "y", "z"], 150), rng.integers(-1, 3, 150)
    expected = sum(
        (words == word).mean() * slow(senses[words == word], clusters[words == word])
        for word in "abc"
    )
    assert metric(senses, clusters, words=words) == pytest.approx(expected)
    assert metric(senses, clusters) == pytest.approx(slow(senses, clusters))


def test_partitions_without_pairs():
    assert paired_f([0, 1, 2], [5, 6, 7]) == paired_f([0], [0]) == 1
    assert paired_f([0, 0, 1], [5, 6, 7]) == 0


@pytest.mark.parametrize("metric", [paired_f, v_measure])
def test_bad_input(metric):
    with pytest.raises(ValueError, match="inconsistent numbers"):
        metric([0, 1], [0, 1], words=["a"])
    with pytest.raises(ValueError, match="no instances"):
        metric([], [])
