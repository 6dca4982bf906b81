"""Whole experiments as pipelines and searches."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CopyObjectComposer,
    CosineSimilarity,
    CountSpace,
    KroneckerComposer,
    PhraseEncoder,
    RelationalComposer,
    RelationalTensor,
    WardPearsonSenseInducer,
    clear_cache,
    coverage_scorer,
    spearman,
    spearman_scorer,
)
from sklearn_compdist.datasets import make_ratings


@pytest.fixture
def pipe(corpus):
    return Pipeline(
        [
            ("words", PhraseEncoder(corpus, space=CountSpace(), senses=WardPearsonSenseInducer())),
            ("compose", CopyObjectComposer(tensor=RelationalTensor())),
            ("similarity", CosineSimilarity()),
        ]
    )


def test_pipeline_recovers_the_ratings(pipe, pairs):
    X, y = pairs
    assert pipe.fit(X, y).score(X, y) == spearman(y, pipe.predict(X)) > 0.6
    assert cross_val_score(pipe, X, y, scoring=spearman_scorer).mean() > 0.5
    rated = make_ratings(per_rater=True)
    scores = cross_val_score(
        pipe,
        rated.data,
        rated.target,
        groups=rated.groups,
        cv=GroupKFold(5),
        scoring=spearman_scorer,
    )
    assert scores.mean() > 0.5


def test_search_in_processes_equals_one_in_this_process(pipe, pairs):
    grid = {
        "words__space__weighting": ["ratio", "ppmi"],
        "words__senses": [None, WardPearsonSenseInducer()],
        "compose": [AdditiveComposer(), KroneckerComposer(), CopyObjectComposer()],
    }
    scoring = {"rho": spearman_scorer, "coverage": coverage_scorer}
    search = GridSearchCV(pipe, grid, scoring=scoring, refit="rho", cv=2, error_score="raise")
    parallel = clone(search).set_params(n_jobs=2).fit(*pairs).cv_results_
    assert_allclose(parallel["mean_test_rho"], search.fit(*pairs).cv_results_["mean_test_rho"])
    assert (parallel["mean_test_coverage"] == 1).all()
    assert len(set(parallel["mean_test_rho"])) > 6


@pytest.mark.parametrize("composer", [CopyObjectComposer(), RelationalComposer()])
def test_result_depends_on_neither_the_fitted_pairs_the_cache_nor_n_jobs(
    pipe, pairs, composer, cold_cache
):
    X, y = pairs
    expected = pipe.set_params(compose=composer).fit(X, y).predict(X)
    clear_cache()
    pipe.set_params(words__n_jobs=2).fit(X[:1], y[:1])
    assert_allclose(pipe.predict(X[::-3]), expected[::-3], atol=1e-12)


def test_batches_pass_through_a_global_output_setting(pipe, pairs):
    X, y = pairs
    expected = pipe.fit(X, y).predict(X)
    with config_context(transform_output="pandas"):
        assert_array_equal(clone(pipe).fit(X, y).predict(X), expected)


def test_featuriser_for_a_classifier(corpus):
    model = make_pipeline(
        PhraseEncoder(corpus, pattern="verb object"), AdditiveComposer(), LogisticRegression()
    )
    model.fit(["chase cat", "chase horse", "draw picture", "sketch picture"], [0, 0, 1, 1])
    assert model.predict(np.array(["chase dog", "sketch portrait"])).tolist() == [0, 1]


def test_featuriser_on_a_dataframe_column(corpus):
    frame = pd.DataFrame({"text": ["chase cat", "draw picture"], "n": [1, 2]}, index=[7, 3])
    encoder = PhraseEncoder(corpus, space=CountSpace(3), pattern="verb object")
    text = make_pipeline(encoder, AdditiveComposer())
    columns = make_column_transformer((text, "text"), remainder="passthrough")
    features = clone(columns.set_output(transform="pandas")).fit_transform(frame)
    assert features.index.tolist() == [7, 3]
    assert features.columns[0] == "pipeline__additivecomposer0"
    assert_array_equal(features.iloc[:, :3], text.fit_transform(frame["text"].tolist()))
    polars_frame = text.set_output(transform="polars").transform(["chase cat"])
    assert polars_frame.columns == text.get_feature_names_out().tolist()
