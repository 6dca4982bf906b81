import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from sklearn_compdist import PhraseEncoder, WardPearsonSenseInducer
from sklearn_compdist.experiments import make_model
from sklearn_compdist.plotting import (
    HighLowDisplay,
    RatingDisplay,
    ScoreDisplay,
    SenseMapDisplay,
    SenseTreeDisplay,
)

pyplot = pytest.importorskip("matplotlib.pyplot")
pyplot.switch_backend("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def model(corpus, pairs):
    return make_model(corpus, "multiplicative", senses=True, preset="paper").fit(*pairs)


def record(model, senses, rho, **others):
    interval = {"rho": rho, "rho_low": rho - 0.1, "rho_high": rho + 0.2}
    return {"dataset": "set", "model": model, "senses": senses, **interval, **others}


def legend(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


def test_tree_shows_the_senses_of_the_pipeline(model):
    display = SenseTreeDisplay.from_estimator(model, "draw")
    sizes = [sense.size for sense in model["words"].describe_senses("draw")]
    assert np.bincount(display.labels).tolist() == sizes
    candidates, scores = display.line_.get_data()
    assert candidates[scores.argmax()] == len(sizes)


@pytest.mark.parametrize("max_contexts", [20, 300])
def test_tree_shows_the_fine_senses_of_rare_and_frequent_words(space, max_contexts):
    encoder = PhraseEncoder(space=space, senses="auto", max_contexts=max_contexts).fit()
    display = SenseTreeDisplay.from_estimator(encoder, "draw")
    sizes = [sense.size for sense in encoder.describe_senses("draw")]
    assert np.bincount(display.labels).tolist() == sizes
    assert_array_equal(display.line_.get_xdata(), range(2, len(sizes) + 1))


@pytest.mark.parametrize("n_senses, n_rows", [(1, 2), (1, 50), (3, 50), (45, 200)])
def test_the_line_cuts_the_tree_into_the_senses(n_senses, n_rows):
    inducer = WardPearsonSenseInducer(min_senses=n_senses, max_senses=n_senses)
    inducer.fit(np.random.default_rng(0).random((n_rows, 9)))
    axes = pyplot.subplots(1, 2)[1]
    display = SenseTreeDisplay.from_estimator(inducer, ax=axes)
    below = fcluster(inducer.linkage_, display.cut_.get_ydata()[0], "distance")
    assert adjusted_rand_score(below, inducer.labels_) == 1
    assert display.axes_ == tuple(axes)


def test_map_keeps_planted_senses_apart(model):
    display = SenseMapDisplay.from_estimator(model, "bank", max_points=120)
    found = KMeans(2, random_state=0).fit_predict(display.points)
    assert adjusted_rand_score(found, display.labels) > 0.7
    assert_array_equal(display.scatters_[1].get_offsets(), display.points[display.labels == 1])
    typical = model["words"].describe_senses("bank")[1].context_words[0].partition("/")[0]
    assert legend(display)[1].startswith(f"1  {typical}, ")


def test_many_senses_from_another_clusterer(space):
    encoder = PhraseEncoder(space=space, senses=KMeans(40)).fit()
    display = SenseMapDisplay.from_estimator(encoder, "draw", projection=PCA(2))
    assert len(legend(display)) == 11 and legend(display)[-1] == "30 other senses"
    assert sum(len(dots.get_offsets()) for dots in display.scatters_.values()) == len(
        display.points
    )
    assert list(display.plot(senses=[31, 12]).scatters_) == [31, 12, -1]
    with pytest.raises(ValueError, match="senses must be up to ten"):
        display.plot(senses=[40])
    with pytest.raises(ValueError, match="KMeans, which has no tree"):
        SenseTreeDisplay.from_estimator(encoder, "draw")


def test_noise_is_grey():
    assert legend(SenseMapDisplay([[0, 0], [1, 1]], [0, -1]).plot())[-1] == "noise"


@pytest.mark.parametrize("display", [SenseMapDisplay, SenseTreeDisplay])
def test_nothing_to_plot(display, model, space):
    with pytest.raises(ValueError, match="snark"):
        display.from_estimator(model, "snark")
    with pytest.raises(ValueError, match="senses=None"):
        display.from_estimator(PhraseEncoder(space=space).fit(), "draw")
    with pytest.raises(TypeError, match="PhraseEncoder"):
        display.from_estimator(KMeans(), "draw")


def test_scores():
    records = [record("a", False, 0.1, agreement=0.6), record("b", False, 0.3)]
    display = ScoreDisplay.from_evaluation([*records, record("b", True, 0.4)])
    points, _, [bars] = display.errorbars_[True].lines
    assert_allclose(points.get_xydata(), [[1.14, 0.4]])
    assert_allclose(bars.get_segments()[0][:, 1], [0.3, 0.6])
    assert display.ceiling_.get_ydata()[0] == 0.6
    assert ScoreDisplay(records[1:]).plot().ceiling_ is None
    with pytest.raises(ValueError, match="one rated set"):
        ScoreDisplay([*records, record("a", True, 0, dataset="other")]).plot()


def test_predictions(model, pairs):
    X, y = pairs
    predicted, ax = model.predict(X), pyplot.subplots()[1]
    display = RatingDisplay.from_estimator(model, X, y, ax=ax)
    assert_allclose(display.scatter_.get_offsets(), np.column_stack([y, predicted]))
    assert display.ax_ is ax and ax.get_title() == f"ρ = {model.score(X, y):.3f}"

    high, low = HighLowDisplay.from_estimator(model, X, y > 4).scatters_
    assert_allclose(high.get_offsets()[:, 1], predicted[y > 4])
    assert_allclose(low.get_offsets()[:, 1], predicted[y <= 4])


@pytest.mark.parametrize("text", [r"$\nosuch$", r"a\\$\nosuch$ $"])
def test_text_is_never_a_formula(text):
    inducer = WardPearsonSenseInducer().fit(np.random.default_rng(0).random((9, 5)))
    for display in [
        SenseTreeDisplay.from_estimator(inducer, text),
        SenseMapDisplay([[0, 0]], [0], context_words={0: [text]}, word=text).plot(),
        ScoreDisplay([record(text, False, 0.1)]).plot(),
        RatingDisplay([1, 2], [1, 2], name=text).plot(),
        HighLowDisplay([1, 0], [1, 2], name=text).plot(),
    ]:
        display.figure_.draw_without_rendering()  # A formula with \nosuch would raise an error.
        texts = [t.get_text() for t in display.figure_.findobj(pyplot.Text)]
        assert any(text in shown.replace(r"\$", "$") for shown in texts)


def test_matplotlib_is_optional():
    script = (
        "import sys; sys.modules['matplotlib'] = None\n"
        "import sklearn_compdist.cli, sklearn_compdist.plotting as plotting\n"
        "plotting.RatingDisplay([1, 2], [1, 2]).plot()"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert error.endswith("need matplotlib: pip install jinja2 matplotlib\n")
