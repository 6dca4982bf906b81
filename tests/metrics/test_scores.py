import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import distance
from scipy.stats import spearmanr
from sklearn.exceptions import UndefinedMetricWarning

from sklearn_compdist import CosineSimilarity, PearsonSimilarity, spearman


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
@pytest.mark.parametrize(
    "similarity, oracle",
    [(CosineSimilarity(), distance.cosine), (PearsonSimilarity(), distance.correlation)],
)
def test_similarities_equal_scipy(similarity, oracle, scale):
    pairs = np.random.default_rng(0).normal(size=(20, 2, 7))
    assert_allclose(similarity.predict(pairs * scale), [1 - oracle(*pair) for pair in pairs])


def test_undefined_similarities_are_zero():
    assert CosineSimilarity().predict([[[0, 0], [1, 2]]]) == 0
    assert PearsonSimilarity().predict([[[0.1, 0.1, 0.1], [1, 2, 4]]]) == 0


@pytest.mark.parametrize("bad", [np.ones((3, 4)), np.ones((3, 3, 4)), np.full((1, 2, 2), np.nan)])
def test_bad_pairs(bad):
    with pytest.raises(ValueError, match=r"pairs|NaN"):
        CosineSimilarity().predict(bad)


def test_score_is_spearman():
    rng = np.random.default_rng(0)
    pairs, ratings = rng.normal(size=(50, 2, 4)), rng.integers(1, 8, 50)
    expected = spearmanr(ratings, CosineSimilarity().predict(pairs)).statistic
    assert CosineSimilarity().score(pairs, ratings) == pytest.approx(expected)


def test_rounding_errors_break_no_ties_and_small_values_keep_their_order():
    assert spearman([1, 2, 3], [0, 1 - 1e-15, 1]) == spearman([1, 2, 3], [0, 1, 1])
    assert spearman([1, 2, 3], [1e-30, 2e-30, 3e-30]) == pytest.approx(1)


def test_score_is_never_nan():
    with pytest.warns(UndefinedMetricWarning, match="similarities are equal"):
        assert spearman([1, 2], [0.5, 0.5]) == 0
    with pytest.raises(ValueError, match="y_true contains NaN"):
        spearman([1, np.nan], [0, 1])
