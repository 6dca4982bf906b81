import warnings

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from sklearn_compdist import PhraseEncoder, Senses, WardPearsonSenseInducer
from sklearn_compdist.plotting import SenseMapDisplay, SenseTreeDisplay

matplotlib = pytest.importorskip("matplotlib")
matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pytest.importorskip("matplotlib.pyplot").close("all")


def branch_words(display):
    return [label.get_text() for label in display.axes_[0].get_xticklabels()]


def test_both_plots_show_the_senses_of_an_inventory(corpus):
    senses = Senses(corpus).rename("bank", {0: "mine"})
    tree = SenseTreeDisplay.from_estimator(senses, "bank")
    assert np.bincount(tree.labels).tolist() == senses["bank"].counts
    below = fcluster(tree.linkage, tree.cut_.get_ydata()[0], "distance")
    assert adjusted_rand_score(below, tree.labels) == 1
    assert all(set(words) & set(branch_words(tree)) for words in senses["bank"].collocates)
    display = SenseMapDisplay.from_estimator(senses, "bank", projection=PCA(2))
    assert display.scatters_[0].get_label().startswith("0  mine, ")


def test_the_tree_of_an_encoder_has_words(space):
    encoder = PhraseEncoder(space=space, senses=WardPearsonSenseInducer()).fit()
    words = branch_words(SenseTreeDisplay.from_estimator(encoder, "bank"))
    assert len(words) == 60 and all(map(space.corpus_.find, words)) and "bank" not in words


def test_a_branch_has_its_own_word_in_a_font_that_has_the_letters():
    words = [["all", "ℊ"], ["all", "ℊ"], ["all", "⌒"], ["all", "⌒"]]
    none, tree = np.empty(0), linkage([[0], [1], [10], [12]])
    display = SenseTreeDisplay(tree, np.array([0, 0, 1, 1]), none, none, leaf_words=words).plot()
    assert sorted(branch_words(display)) == ["ℊ", "ℊ", "⌒", "⌒"]
    with warnings.catch_warnings(action="error"):
        display.figure_.canvas.draw()
