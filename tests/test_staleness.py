"""No result is served that the code, ours or a user's, would no longer give."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sklearn_compdist as cd

SETTINGS = {"width": 3, "n_senses": 2}
FITS = []


class Narrow(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        FITS.append(None)
        return self

    def transform(self, X):
        return X[:, : SETTINGS["width"]]


class InTurn(BaseEstimator):
    def fit_predict(self, X):
        return np.arange(len(X)) % SETTINGS["n_senses"]


def test_reducer_follows_a_global_and_leaves_nothing_on_disk(corpus, cold_cache, monkeypatch):
    cd.CountSpace(10).fit(corpus)
    files = set(cold_cache.iterdir())
    space = cd.CountSpace(10, reducer=Narrow())
    assert space.fit(corpus).vectors_.shape[1] == 3
    dumped = pickle.dumps(space)
    monkeypatch.setitem(SETTINGS, "width", 5)
    assert space.fit(corpus).vectors_.shape[1] == 5
    assert set(cold_cache.iterdir()) == files
    cd.clear_cache()
    assert pickle.loads(dumped).vectors_.shape[1] == 3


def test_local_function_follows_its_array_and_its_keyword_default(corpus):
    scales = np.ones(10)

    def scale(X, *, power=1):
        return (X * scales) ** power

    space = cd.CountSpace(10, reducer=FunctionTransformer(scale))
    plain = space.fit(corpus).vectors_
    scales[:] = 2
    assert_allclose(space.fit(corpus).vectors_, 2 * plain)
    scale.__kwdefaults__["power"] = 2
    assert_allclose(space.fit(corpus).vectors_, 4 * plain**2, rtol=1e-6)
    counted = space.count_vectors([corpus.occurrences(corpus.words[5])])
    assert_allclose(counted[0], space.vectors_[5], rtol=1e-5)
    assert_array_equal(pickle.loads(cloudpickle.dumps(space)).vectors_, space.vectors_)


def test_frozen_reducers_with_equal_parameters_stay_apart(corpus):
    rng = np.random.default_rng(0)
    reducers = [FrozenEstimator(PCA(2).fit(rng.random((20, 10)))) for _ in range(2)]
    first, second = (cd.CountSpace(10, reducer=each).fit(corpus).vectors_ for each in reducers)
    assert not np.allclose(first, second)


def test_clusterer_follows_a_global(space, monkeypatch):
    encoder = cd.PhraseEncoder(space=space, senses=InTurn())
    assert len(encoder.fit().describe_senses("draw")) == 2
    monkeypatch.setitem(SETTINGS, "n_senses", 4)
    assert len(encoder.fit().describe_senses("draw")) == 4


def test_one_search_fits_a_reducer_once_and_the_next_fits_it_again(corpus, pairs):
    encoder = cd.PhraseEncoder(corpus, space=cd.CountSpace(10, reducer=Narrow()))
    model = make_pipeline(encoder, cd.AdditiveComposer(), cd.CosineSimilarity())
    FITS.clear()
    GridSearchCV(model, {"additivecomposer__normalize": [False, True]}, cv=2).fit(*pairs)
    assert len(FITS) == 1
    cross_val_score(model, *pairs, cv=2)
    assert len(FITS) == 2


@pytest.fixture
def installed(tmp_path):
    """A copy of the package with one more kernel, and a way to run code against it."""
    package = tmp_path / "sklearn_compdist"
    shutil.copytree(Path(cd.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "_constant.py").write_text("VALUE = 1")
    (package / "_loop.py").write_text(
        "from sklearn_compdist._constant import VALUE\n"
        "from sklearn_compdist._kernels import kernel\n"
        "@kernel\ndef value():\n    return VALUE\n"
    )

    def run(code, **variables):
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **variables}
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return package, run


def test_an_edit_to_any_file_renews_cache_entries_and_kernels(installed):
    package, run = installed
    code = (
        "import numpy; from sklearn_compdist import _cache, _constant, _loop\n"
        "print(_loop.value(), *_cache.cached(('k',), lambda: {'a': numpy.ones(1, int) "
        "* _constant.VALUE})['a'])"
    )
    assert run(code) == ["1", "1"]
    (package / "_constant.py").write_text("VALUE = 2")
    assert run(code) == ["2", "2"]


def test_package_works_where_nothing_can_be_written(installed):
    package, run = installed
    # Files stand where the folders would be made, which stops root too.
    for folder in [package, *(path for path in package.iterdir() if path.is_dir())]:
        (folder / "__pycache__").touch()
    nowhere = str(package / "_loop.py")
    code = "from sklearn_compdist import _loop; print(_loop.value())"
    assert run(code, HOME=nowhere, XDG_CACHE_HOME=nowhere, NUMBA_CACHE_DIR="") == ["1"]
