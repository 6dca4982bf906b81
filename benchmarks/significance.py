"""Bootstrap intervals over the rated pairs."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import bootstrap, spearmanr

from benchmarks.harness import Data, Row, best_of
from sklearn_compdist import spearman_interval
from sklearn_compdist.datasets import load_ratings


def interval(data: Data) -> Iterator[Row]:
    rated = load_ratings(data.ratings / "KS2013-CoNLL.txt", per_rater=True)
    rows = [np.flatnonzero(rated.groups == pair) for pair in np.unique(rated.groups)]
    # The cost does not depend on the model.
    y, predicted = rated.target, np.random.default_rng(0).random(len(rows))[rated.groups]

    def rho(pairs: np.ndarray) -> float:
        drawn = np.concatenate([rows[pair] for pair in pairs])
        return spearmanr(y[drawn], predicted[drawn]).statistic

    ours = best_of(3, lambda: spearman_interval(y, predicted, groups=rated.groups))
    peer = best_of(1, lambda: bootstrap([np.arange(len(rows))], rho, method="percentile"))
    job = "spearman_interval on ks2013, 9,999 resamples"
    yield Row(job, ours, "scipy.stats.bootstrap of spearmanr", peer)


BENCHMARKS = {"interval": interval}
