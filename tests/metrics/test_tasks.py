import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from sklearn_compdist import AdditiveComposer, CosineSimilarity, PhraseEncoder
from sklearn_compdist.datasets import RatedPairs, Task, make_ratings
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.experiments import evaluate, make_model, make_peer, to_csv, to_latex, to_text


class Memory(BaseEstimator):
    """Recalls the target of a pair that it has seen, in either order."""

    def fit(self, X, y):
        self.seen_ = {frozenset(pair): value for pair, value in zip(X, y, strict=True)}
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.array([self.seen_.get(frozenset(pair), -self.mean_) for pair in X])


class MyComposer(AdditiveComposer):
    pass


class Gap(Task):
    metric = "gap"
    legend = ("gap: High less Low.",)

    def score(self, X, y, predictions):
        if len(set(y)) < 2:
            return np.nan
        return predictions[y == 1].mean() - predictions[y == 0].mean()


@pytest.fixture(scope="module")
def rated():
    return make_ratings(per_rater=True)


@pytest.fixture(scope="module")
def gap():
    pairs = make_ratings()
    return Gap(pairs.data, pairs.high, groups=pairs.verb_groups, name="gaps")


def test_estimators_score_as_their_names(corpus, rated):
    own = make_model(corpus, "additive").set_params(compose=MyComposer(normalize=True))
    models = {"named": "additive", "given": make_model(corpus, "additive", senses=True), "own": own}
    plain, sensed, given, folded = evaluate(corpus, rated=rated, models=models)
    assert (given["model"], given["senses"], given["rho"]) == ("given", True, sensed["rho"])
    assert (given["cross_validated"], folded["cross_validated"]) == (False, True)
    assert (folded["rho"], folded["coverage"]) == (pytest.approx(plain["rho"]), 1)


def test_no_pair_is_predicted_from_itself_or_its_mirror(corpus, rated):
    both = type(rated)(
        name="mirrored",
        data=np.vstack([rated.data, rated.data[:, ::-1]]),
        target=np.tile(rated.target, 2),
        groups=np.r_[rated.groups, rated.groups + 1000],
    )
    result = evaluate(corpus, both, models={"memory": Memory().fit(both.data, both.target)})
    assert (result.similarities["memory", False] < 0).all()
    assert result.records[0]["coverage"] is None
    assert "Scored on out-of-fold predictions: memory." in to_text(result)
    with pytest.raises(ValueError, match="both sides"):
        evaluate(
            corpus, both, models={"memory": Memory()}, cv=list(KFold(2).split(both.data[:180]))
        )


def test_out_of_fold_predictions_equal_scikit_learn(corpus, rated):
    task, cv = RatedPairs(rated, groups=rated.verb_groups), GroupKFold(3)
    result = evaluate(corpus, task, models={"memory": Memory()}, cv=cv)
    expected = cross_val_predict(Memory(), task.data, task.target, groups=task.groups, cv=cv)
    assert_array_equal(result.similarities["memory", False], expected)


def test_a_search_gets_the_groups(corpus, gap):
    pipeline = make_pipeline(PhraseEncoder(corpus), AdditiveComposer(), CosineSimilarity())
    search = GridSearchCV(pipeline, {}, scoring=gap.scorer, cv=GroupKFold(2))
    searched, plain = evaluate(corpus, gap, models={"search": search, "plain": pipeline}, cv=2)
    assert (searched["gap"], searched["coverage"]) == (pytest.approx(plain["gap"]), 1)


def test_the_bootstrap_draws_whole_groups(gap):
    values = np.random.RandomState(1).rand(1, len(gap.data))
    n_groups = gap.groups.max() + 1
    draws = np.random.RandomState(0).randint(n_groups, size=(gap.n_resamples, n_groups))
    weights = np.array([np.bincount(drawn, minlength=n_groups)[gap.groups] for drawn in draws])
    high, low = (weights * (gap.target == mark) for mark in (1, 0))
    expected = high @ values[0] / high.sum(axis=1) - low @ values[0] / low.sum(axis=1)
    assert_allclose(gap.resample(values)[0], expected, atol=1e-12)


def test_a_new_task_reaches_every_output(corpus, rated, gap):
    models = {"a&b\n": "additive", "memory": Memory()}
    results = [evaluate(corpus, task, models=models) for task in (gap, rated)]
    record = results[0].records[0]
    values = make_model(corpus, "additive").fit(gap.data).predict(gap.data)
    assert record["gap"] == pytest.approx(gap.score(gap.data, gap.target, values))
    assert record["gap_low"] < record["gap"] < record["gap_high"] and "rho" not in record
    assert f"a&b\\n    {record['gap']:.3f}" in to_text(results)
    assert "% gap: High less Low." in to_latex(results) and r"a\&b" in to_latex(results)
    rows = list(csv.DictReader(io.StringIO(to_csv(results))))
    assert (float(rows[0]["gap"]), rows[0]["rho"], rows[-1]["gap"]) == (record["gap"], "", "")
    pytest.importorskip("matplotlib")
    from sklearn_compdist.cli._report import to_html

    page = to_html(results, corpus, "default")
    assert "Memory()" in page and "a&amp;b" in page and "gaps: 90 pairs" in page


def test_a_model_that_the_corpus_cannot_serve_is_left_out(corpus, rated):
    class Needy(Memory):
        def fit(self, X, y):
            raise CorpusError("Its labels are unknown.")

    result = evaluate(corpus, rated, models={"needy": Needy(), "memory": Memory()})
    assert result.notes() == [
        "Left out, the corpus cannot serve it (Its labels are unknown): needy."
    ]


def test_bad_models_are_refused(corpus, rated):
    class Shy(Memory):
        def predict(self, X):
            return np.full(len(X), np.nan)

    for models, message in [([Memory()], "needs a label"), ({"x": 3}, "fit and predict")]:
        with pytest.raises(TypeError, match=message):
            evaluate(corpus, rated, models=models)
    with pytest.raises(ValueError, match="'shy' must predict one finite value"):
        evaluate(corpus, rated, models={"shy": Shy()})


def test_the_share_of_fallbacks_is_reported(corpus):
    pairs = [["The dog chased a cat.", "The show drew a crowd."], ["old dog", "Dogs chase cats."]]
    result = evaluate(corpus, Gap(pairs, [1, 0]), models=["additive", "kronecker"])
    shares = {record["model"]: record["fallback"] for record in result}
    assert shares == {"additive": 0, "kronecker": 0.5}
    assert "fell back on a mixture: kronecker 50.0%." in to_text(result)


def test_a_transformer_runs_beside_named_models(corpus, rated):
    pytest.importorskip("transformers")
    name, task = "sentence-transformers/all-MiniLM-L6-v2", RatedPairs(rated)
    result = evaluate(corpus, task, models=[name, "best"], preset="paper")
    assert [(r["model"], r["cross_validated"]) for r in result] == [(name, False), ("best", False)]
    expected = make_peer(name).fit(task.data).predict(task.data)
    assert_allclose(result.similarities[name, False], expected, atol=1e-5)
