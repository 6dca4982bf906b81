import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from sklearn_compdist.senses._pearson import (
    condensed_pearson_distances,
    pearson_distances,
    standardize_rows,
)

DTYPES = [np.float32, np.float64]


@pytest.mark.parametrize("dtype", DTYPES)
def test_standardized_rows_give_correlations(dtype):
    X = np.random.default_rng(0).random((9, 30)).astype(dtype)
    original = X.copy()
    unit = standardize_rows(X)
    assert unit.dtype == dtype
    assert_allclose(unit @ unit.T, np.corrcoef(X), atol=10 * np.finfo(dtype).eps)
    assert_array_equal(X, original)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n_features", [3, 2001])
def test_rows_constant_up_to_rounding_become_zero(dtype, n_features):
    info = np.finfo(dtype)
    values = np.array([0, 0.1, -7.3, 1e10 / 3, info.max, info.tiny], dtype=dtype)
    X = np.repeat(values[:, None], n_features, axis=1)
    assert not standardize_rows(X).any()
    X[:, ::2] = np.nextafter(X[:, ::2], dtype(0))
    assert not standardize_rows(X).any()


@pytest.mark.parametrize("dtype", DTYPES)
def test_rows_of_any_magnitude(dtype):
    info = np.finfo(dtype)
    row = np.array([4, 4, 1, -4, 2, 0, 3], dtype=dtype)
    X = np.array([row * (info.max / 4), row * info.smallest_subnormal, row + dtype(1e4)])
    expected = (row - row.mean()) / np.linalg.norm(row - row.mean())
    assert_allclose(standardize_rows(X), [expected] * 3, atol=1e-6)


@pytest.mark.parametrize("container", [np.asfortranarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("dtype", DTYPES)
def test_distances_equal_scipy(container, dtype):
    rng = np.random.default_rng(0)
    X = rng.poisson(2, (1500, 900)).astype(dtype)
    X[0] += 1000
    Y = rng.random((4, 900))
    expected = cdist(X.astype(float), Y, "correlation")
    X[1], X[2], Y[3] = 0, 0.1, 5
    expected[1:3] = expected[:, 3] = 1
    distances = pearson_distances(container(X), Y)
    assert distances.dtype == dtype
    assert_allclose(distances, expected, atol=50 * np.finfo(dtype).eps)


def test_distances_stay_in_range():
    X = np.random.default_rng(0).random((200, 50), dtype=np.float32)
    distances = pearson_distances(X, np.vstack([X, -X]))
    assert (distances.min(), distances.max()) == (0, 2)


def test_wrong_shapes_are_refused():
    with pytest.raises(ValueError, match="X has 3 features, but Y has 2"):
        pearson_distances([[1, 2, 3]], [[1, 2]])
    with pytest.raises(ValueError, match="2D array"):
        standardize_rows([1, 2, 3])


@pytest.mark.parametrize("n_rows", [2, 512, 513, 1100])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_condensed_distances_equal_scipy(n_rows, container):
    rng = np.random.default_rng(0)
    X = np.zeros((n_rows + 1, 200))
    X[np.arange(1, n_rows + 1)[:, None], rng.integers(200, size=(n_rows, 4))] = rng.random(4)
    distances, kept = condensed_pearson_distances(container(X))
    assert_array_equal(kept, np.arange(1, n_rows + 1))
    assert_allclose(distances, pdist(X[1:], "correlation"), atol=1e-13)


def test_float32_resolves_highly_correlated_rows():
    rng = np.random.default_rng(0)
    X = (rng.random(300) + 1e-3 * rng.random((40, 300))).astype(np.float32)
    expected = pdist(X.astype(float), "correlation")
    assert_allclose(condensed_pearson_distances(X)[0], expected, rtol=1e-3)
