import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import Pipeline

import sklearn_compdist as cd

RNG = np.random.default_rng(0)
WORDS = [f"word{letter}" for letter in "abcdefghijkl"]
SPACE = cd.PretrainedSpace(RNG.random((12, 5)), WORDS)
X = [[" ".join(phrase) for phrase in pair] for pair in RNG.choice(WORDS, (60, 2, 2))]
GROUPS, WEIGHTS = np.arange(60) % 6, RNG.integers(0, 4, 60)


def make_pipeline(composer):
    encoder = cd.PhraseEncoder(space=SPACE, pattern="verb object")
    return Pipeline([("words", encoder), ("compose", composer), ("cosine", cd.CosineSimilarity())])


def repeated_rho(y, predicted, weights):
    return spearmanr(np.repeat(y, weights), np.repeat(predicted, weights)).statistic


@pytest.fixture
def rated():
    """A pipeline, its similarities, and ratings that follow them roughly."""
    pipeline = make_pipeline(cd.MultiplicativeComposer()).fit(X)
    predicted = pipeline.predict(X).round(12)
    return pipeline, predicted, (predicted * 7).round()


@pytest.mark.parametrize("is_on", [False, True])
def test_score(rated, is_on):
    pipeline, predicted, y = rated
    with config_context(enable_metadata_routing=is_on):
        assert pipeline.score(X, y) == pytest.approx(repeated_rho(y, predicted, 1))
        weighted = pipeline.score(X, y, sample_weight=WEIGHTS)
    assert weighted == pytest.approx(repeated_rho(y, predicted, WEIGHTS))


@pytest.mark.parametrize("scoring", [None, cd.spearman_scorer])
@pytest.mark.parametrize("is_on, is_weighted", [(False, False), (True, False), (True, True)])
def test_cross_validation_and_search(rated, scoring, is_on, is_weighted):
    pipeline, predicted, y = rated
    cv, weights = GroupKFold(3), WEIGHTS if is_weighted else np.ones(60, int)
    expected = [repeated_rho(y[i], predicted[i], weights[i]) for _, i in cv.split(X, y, GROUPS)]
    metadata = {"groups": GROUPS} | ({"sample_weight": weights} if is_weighted else {})
    grid = {"compose": [cd.AdditiveComposer(), cd.MultiplicativeComposer()]}
    with config_context(enable_metadata_routing=is_on):
        given = {"params": metadata} if is_on else metadata
        assert_allclose(cross_val_score(pipeline, X, y, cv=cv, scoring=scoring, **given), expected)
        search = GridSearchCV(pipeline, grid, cv=cv, scoring=scoring).fit(X, y, **metadata)
    assert (search.best_index_, search.best_score_) == (1, pytest.approx(np.mean(expected)))


@pytest.mark.parametrize("weights", [[1, -1, 1], [0, 0, 0], [1, np.nan, 1]])
def test_bad_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        cd.spearman([1, 2, 3], [1, 3, 2], sample_weight=weights)
