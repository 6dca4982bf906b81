import tracemalloc

import fastcluster
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_compdist.senses import WardPearsonSenseInducer

DTYPES = [np.float32, np.float64]
CONTAINERS = [np.asarray, sparse.csr_array]


def blobs(sizes=(20, 50, 30), dtype=np.float64, spread=1.0, seed=0):
    X, y = make_blobs(list(sizes), n_features=20, cluster_std=spread, random_state=seed)
    return X.astype(dtype), y


def slow_cuts(X, linkage, candidates):
    cuts = [fcluster(linkage, k, "maxclust") for k in candidates]
    return cuts, [calinski_harabasz_score(X.astype(float), cut) for cut in cuts]


@parametrize_with_checks(
    [WardPearsonSenseInducer(), WardPearsonSenseInducer(metric="unit_euclidean", max_samples=15)],
    expected_failed_checks=lambda _: {
        "check_clustering": "On two features every correlation is 1 or -1."
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("dtype", DTYPES)
def test_clustering_on_20_features(dtype):
    X, y = blobs(dtype=dtype)
    X.setflags(write=False)
    inducer = WardPearsonSenseInducer()
    assert_array_equal(inducer.fit_predict(X), np.array([2, 0, 1])[y])
    assert_array_equal(inducer.predict(X), inducer.labels_)
    assert inducer.n_senses_ == 3
    assert inducer.cluster_centers_.dtype == inducer.transform(X).dtype == dtype


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("metric", ["correlation", "unit_euclidean"])
def test_equals_fastcluster_with_scikit_learn_scores(seed, metric):
    rng = np.random.default_rng(seed)
    X, _ = blobs(rng.integers(10, 150, size=2 + seed), spread=1 + seed % 4 * 3, seed=seed)
    if metric == "correlation":
        linkage = fastcluster.linkage(X, "ward", "correlation")
    else:
        linkage = fastcluster.linkage(zscore(X, axis=1) / np.sqrt(20), "ward")
    cuts, scores = slow_cuts(X, linkage, range(2, 11))

    inducer = WardPearsonSenseInducer(metric=metric).fit(X)
    assert_allclose(inducer.linkage_, linkage, rtol=1e-9)
    assert_array_equal(inducer.candidate_n_senses_, range(2, 11))
    assert_allclose(inducer.ch_scores_, scores, rtol=1e-10)
    assert adjusted_rand_score(inducer.labels_, cuts[np.argmax(scores)]) == 1
    assert (np.diff(np.bincount(inducer.labels_)) <= 0).all()
    centers = [X[inducer.labels_ == k].mean(axis=0) for k in range(inducer.n_senses_)]
    assert_allclose(inducer.cluster_centers_, centers, atol=1e-12)
    assert_allclose(inducer.transform(X), cdist(X, centers, "correlation"), atol=1e-12)


def test_scores_are_sound_in_float32_far_from_the_origin():
    X = blobs(dtype=np.float32, spread=0.1)[0] + np.float32(1e4)
    inducer = WardPearsonSenseInducer().fit(X)
    assert_allclose(inducer.ch_scores_, slow_cuts(X, inducer.linkage_, range(2, 11))[1], rtol=1e-9)


@pytest.mark.parametrize("n_senses", [1, 2, 40, 99])
def test_equal_bounds_fix_the_number(n_senses):
    X, _ = blobs()
    inducer = WardPearsonSenseInducer(min_senses=n_senses, max_senses=n_senses).fit(X)
    assert inducer.n_senses_ == len(inducer.get_feature_names_out()) == n_senses
    expected = fcluster(inducer.linkage_, n_senses, "maxclust")
    assert adjusted_rand_score(inducer.labels_, expected) == 1


@pytest.mark.parametrize("density", [0.02, 0.5])
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("max_samples", [None, 40])
def test_sparse_equals_dense(density, dtype, max_samples):
    X = sparse.random(90, 800, density, dtype=dtype, random_state=0).toarray()
    X[3] = 0
    dense = WardPearsonSenseInducer(max_samples=max_samples).fit(X)
    inducer = WardPearsonSenseInducer(max_samples=max_samples).fit(sparse.csc_matrix(X))
    assert_array_equal(inducer.labels_, dense.labels_)
    assert_allclose(inducer.ch_scores_, dense.ch_scores_)
    assert_allclose(inducer.cluster_centers_, dense.cluster_centers_, atol=1e-7)
    assert inducer.cluster_centers_.dtype == dtype


def test_duplicate_sparse_entries_are_summed_in_a_copy():
    X = sparse.random(30, 800, 0.02, format="csr", random_state=0)
    halves = sparse.csr_array((X.data.repeat(2) / 2, X.indices.repeat(2), X.indptr * 2), X.shape)
    inducer = WardPearsonSenseInducer().fit(halves)
    assert_allclose(inducer.ch_scores_, WardPearsonSenseInducer().fit(X).ch_scores_)
    assert halves.nnz == 2 * X.nnz


def test_a_sample_builds_the_tree_and_the_rest_take_the_nearest_sense():
    X, _ = blobs([300, 310, 290, 305], spread=6)
    X[::3] = 0
    inducer = WardPearsonSenseInducer(max_samples=100).fit(X)
    sample = inducer.sample_indices_
    assert len(sample) == 100
    exact = WardPearsonSenseInducer().fit(X[sample])
    assert_allclose(inducer.linkage_, exact.linkage_)
    assert adjusted_rand_score(inducer.labels_[sample], exact.labels_) == 1
    rest = np.setdiff1d(np.arange(len(X)), sample)
    assert_array_equal(inducer.labels_[rest], inducer.predict(X[rest]))
    assert (np.diff(np.bincount(inducer.labels_[X.any(axis=1)])) <= 0).all()

    assert_array_equal(inducer.fit(X).sample_indices_, sample)
    assert set(inducer.set_params(random_state=1).fit(X).sample_indices_) != set(sample)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("max_samples", [None, 5])
@pytest.mark.parametrize(
    "X",
    [
        pytest.param([[1, 2, 4]], id="one"),
        pytest.param([[1, 2, 4], [4, 2, 1]], id="two"),
        pytest.param([[0.1, 0.7, 0.3]] * 30, id="identical"),
        pytest.param(np.outer(np.arange(1, 31) / 7, [0.1, 0.7, 0.3]), id="proportional"),
        pytest.param(np.zeros((30, 3)), id="zero"),
        pytest.param(np.arange(30)[:, None], id="one feature"),
    ],
)
def test_too_few_or_identical_contexts_give_one_sense(X, max_samples, dtype, container):
    X = np.array(X, dtype=dtype)
    inducer = WardPearsonSenseInducer(max_samples=max_samples).fit(container(X))
    assert inducer.n_senses_ == 1
    assert_array_equal(inducer.labels_, np.zeros(len(X)))
    assert len(inducer.ch_scores_) == len(inducer.candidate_n_senses_) == 0
    members = X[inducer.sample_indices_] if len(inducer.sample_indices_) else X
    assert_allclose(inducer.cluster_centers_, [members.mean(axis=0)], rtol=1e-6)
    assert np.isfinite(inducer.transform(X)).all()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n_features", [20, 2000])
def test_repeated_contexts_are_never_parted(dtype, n_features):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1, 2], [300, 200, 101]))
    inducer = WardPearsonSenseInducer().fit(rng.random((3, n_features), dtype=dtype)[y])
    assert_array_equal(inducer.labels_, y)
    assert_array_equal(inducer.candidate_n_senses_, [2, 3])
    assert np.isfinite(inducer.ch_scores_).all()


def test_constant_contexts_stay_out_of_the_tree():
    X, _ = blobs()
    constant = np.outer([0, 1e6, 0.1], np.ones(20))
    constant[2, 0] = np.nextafter(0.1, 1)
    expected = WardPearsonSenseInducer().fit(X)
    inducer = WardPearsonSenseInducer().fit(np.vstack([constant, X]))
    assert_array_equal(inducer.sample_indices_, np.arange(3, 103))
    assert_array_equal(inducer.labels_, [0, 0, 0, *expected.labels_])
    assert_allclose(inducer.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(inducer.transform(constant), 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(
    ("dtype", "scale"),
    [(np.float32, 1e37), (np.float32, 1e-36), (np.float64, 1e307), (np.float64, 1e-305)],
)
def test_magnitude_does_not_matter(dtype, scale, container):
    X, _ = blobs(dtype=dtype)
    expected = WardPearsonSenseInducer().fit(X)
    inducer = WardPearsonSenseInducer().fit(container(X * scale))
    assert_array_equal(inducer.labels_, expected.labels_)
    assert_allclose(inducer.ch_scores_, expected.ch_scores_, rtol=1e-5)
    assert_allclose(inducer.cluster_centers_ / scale, expected.cluster_centers_, atol=1e-5)
    assert_allclose(inducer.transform(container(X * scale)), expected.transform(X), atol=1e-5)


def test_predict_ignores_set_output():
    X, _ = blobs()
    inducer = WardPearsonSenseInducer().set_output(transform="pandas").fit(X)
    assert inducer.transform(X).columns[0] == "wardpearsonsenseinducer0"
    assert_array_equal(inducer.predict(X), inducer.labels_)


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"min_senses": 0}, ValueError, "min_senses == 0"),
        ({"max_senses": 2.5}, TypeError, "max_senses must be an instance of int"),
        ({"min_senses": 11}, ValueError, "max_senses=10 must be at least min_senses=11"),
        ({"metric": "cosine"}, ValueError, "metric must be one of"),
        ({"max_samples": 2}, ValueError, "max_samples == 2, must be >= 3"),
        ({"random_state": "seed"}, ValueError, "cannot be used to seed"),
    ],
)
def test_bad_parameters_are_named(parameters, error, message):
    with pytest.raises(error, match=message):
        WardPearsonSenseInducer(**parameters).fit(blobs()[0])


@pytest.mark.parametrize("max_samples", [None, 60_000])
def test_a_huge_tree_is_refused(max_samples):
    with pytest.raises(ValueError, match="Set max_samples to 50,000 or less"):
        WardPearsonSenseInducer(max_samples=max_samples).fit(np.zeros((100_000, 3)))


def test_the_distances_are_held_once():
    X, _ = blobs([1500, 1500], dtype=np.float32)
    inducer = WardPearsonSenseInducer().fit(X[:20])
    tracemalloc.start()
    try:
        inducer.fit(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 1 < peak / (4 * len(X) ** 2) < 1.5
