import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_compdist import SenseInducer
from sklearn_compdist.senses._clusterer import _Groups

N_FEATURES = 200


def make_contexts(sizes, n_strays=0, noise=1.5, seed=0):
    """Noisy contexts around an axis for each sense, and then strays of noise alone."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(labels) + n_strays, N_FEATURES))
    X *= noise / np.sqrt(N_FEATURES)
    X[np.arange(len(labels)), labels] += 1
    return X, labels


@parametrize_with_checks([SenseInducer()])
def test_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "sizes",
    [[14], [30], [3000], [20, 10], [300, 100, 30], [100] * 9, [970, 30], [9000, 2000, 700, 300]],
    ids=str,
)
def test_finds_the_senses_and_numbers_them_by_size(sizes):
    X, y = make_contexts(sizes)
    inducer = SenseInducer().fit(X)
    assert inducer.n_senses_ == len(sizes)
    assert adjusted_rand_score(y, inducer.labels_) > 0.98
    assert (np.diff(np.bincount(inducer.labels_)) <= 0).all()
    assert_array_equal(inducer.predict(X), inducer.labels_)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("sizes", "n_strays"), [([30], 3), ([200, 60], 12), ([1000], 30)])
def test_strays_are_absorbed_and_no_sense_fits_them(sizes, n_strays, seed):
    X, y = make_contexts(sizes, n_strays, seed=seed)
    inducer = SenseInducer().fit(X)
    assert inducer.n_senses_ == len(sizes)
    assert inducer.fits(X[: len(y)]).all()
    assert inducer.fits(X[len(y) :]).mean() < 0.4


def test_two_topics_of_one_sense_part_only_at_a_higher_threshold():
    X, y = make_contexts([200, 200])
    X[:, -1] += 1.3
    assert SenseInducer().fit(X).n_senses_ == 1
    assert adjusted_rand_score(y, SenseInducer(threshold=0.8).fit_predict(X)) > 0.98


def test_seeds_and_the_order_of_rows_agree():
    X, _ = make_contexts([3000, 800, 150], 40, noise=2)
    order = np.random.default_rng(0).permutation(len(X))
    first = SenseInducer(max_samples=2000).fit_predict(X)
    second = SenseInducer(max_samples=2000, random_state=1).fit_predict(X[order])
    assert np.mean(first[order] == second) > 0.99


@pytest.mark.parametrize("n_senses", [1, 2, 3, 5, 12])
def test_a_fixed_number_of_senses(n_senses):
    X, _ = make_contexts([60, 40, 20])
    assert set(SenseInducer(n_senses).fit_predict(X)) == set(range(n_senses))


def test_a_fixed_number_of_senses_needs_no_least_size():
    assert_array_equal(SenseInducer(2).fit_predict([[1, 0], [0, 1], [1, 0.1]]), [0, 1, 0])


@pytest.mark.parametrize("X", [[[1, 2]], [[0, 0]] * 3, [[1, 2]] * 40, [[1, 0], [-1, 0]]])
def test_contexts_that_allow_only_one_sense(X):
    inducer = SenseInducer().fit(X)
    assert_array_equal(inducer.labels_, 0)
    assert_array_equal(inducer.predict_proba(X), 1)


def test_empty_contexts_change_nothing_and_take_the_largest_sense():
    X, _ = make_contexts([10, 30])
    inducer = SenseInducer().fit(np.vstack([np.zeros((50, N_FEATURES)), X]))
    assert_allclose(inducer.cluster_centers_, SenseInducer().fit(X).cluster_centers_)
    assert_array_equal(inducer.labels_[:50], 0)
    assert not inducer.fits(np.zeros((1, N_FEATURES)))[0]


def test_a_context_between_two_senses_has_a_low_confidence():
    inducer = SenseInducer().fit(make_contexts([100, 80])[0])
    first, second = normalize(inducer.cluster_centers_)
    assert_allclose(inducer.predict_proba([first, first + second]), [[1, 0], [0.5, 0.5]], atol=1e-4)


def test_mean_cosines_are_those_of_all_pairs_of_different_contexts():
    unit = normalize(make_contexts([6, 5])[0])
    members = np.random.default_rng(0).dirichlet(np.ones(3), len(unit))
    different = 1 - np.eye(len(unit))
    expected = [
        [np.average(unit @ unit.T, weights=np.outer(a, b) * different) for b in members.T]
        for a in members.T
    ]
    assert_allclose(_Groups(unit, members).mean_cosines, expected)


@pytest.mark.parametrize(
    "parameters",
    [{"n_senses": 0}, {"threshold": np.nan}, {"min_share": 2}, {"min_contexts": 1}],
    ids=str,
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        SenseInducer(**parameters).fit([[1, 0]])
