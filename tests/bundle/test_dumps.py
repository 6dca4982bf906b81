"""Fitted pipelines in another process, and when what they stand on has moved or changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.pipeline import make_pipeline

import sklearn_compdist as cd
from sklearn_compdist import Corpus, CountSpace, PhraseEncoder, PretrainedSpace
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.exceptions import CorpusError, FormatError

X = [
    ["artist draw picture", "show draw crowd"],
    ["dog chase cat", "cat chase dog"],
    ["artist draw crowd", "dog draw cat"],
]
PREDICT = f"""
import os, sys, joblib, numpy
from pathlib import Path
from sklearn_compdist import load_bundle
for path in map(Path, sys.argv[1:]):
    os.environ["COMPDIST_CACHE_DIR"] = f"cache of {{path.name}}"
    model = (load_bundle if path.suffix == ".bundle" else joblib.load)(path)
    numpy.save(path.name, model.predict({X}))
"""


def fit(corpus, space, *steps, senses=None):
    """Fit on one pair, so that the words of the others are new."""
    encoder = PhraseEncoder(
        corpus, space=space, senses=senses, max_contexts=50, pattern="subject verb object"
    )
    if not isinstance(steps[-1], cd.SubstitutionSimilarity):
        steps = (*steps, cd.CosineSimilarity())
    return make_pipeline(encoder, *steps).fit(X[1:2])


def new_corpus(seed, path=None):
    corpus = make_corpus(1500, random_state=np.random.RandomState(seed)).corpus
    if path is not None:
        corpus.save(path)
    return corpus


@pytest.fixture
def here(tmp_path, monkeypatch, cold_cache):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


def test_another_process_and_folder_with_an_empty_cache(here, tmp_path):
    saved, unsaved, gone = new_corpus(0, "en.corpus"), new_corpus(1), new_corpus(2, "gone.corpus")
    counted = CountSpace(20).fit(saved)
    counted.save_word2vec("vectors.txt")
    array = PretrainedSpace(np.array(counted.vectors_), counted.words_)
    parts = [CountSpace(30, reducer=TruncatedSVD(8)), CountSpace(10, context="dependency")]
    learnt = cd.FullAdditiveComposer(max_examples=40)
    models = {
        "count": fit(saved, CountSpace(20), cd.CopyObjectComposer(), senses="auto"),
        "unsaved": fit(unsaved, CountSpace(20), cd.RelationalComposer(), senses=KMeans(2)),
        "learnt": fit(unsaved, CountSpace(20), learnt),
        "joined": fit(saved, cd.JoinedSpace(parts), cd.SubstitutionSimilarity()),
        "regression": fit(unsaved, cd.JoinedSpace(parts), cd.RegressionComposer(max_examples=9)),
        "file": fit(saved, PretrainedSpace("vectors.txt"), cd.CopySubjectComposer(), senses="auto"),
        "file alone": fit(None, PretrainedSpace("vectors.txt"), cd.KroneckerComposer()),
        "array": fit(unsaved, array, cd.KintschComposer(), senses=cd.WardPearsonSenseInducer()),
        "array alone": fit(None, array, cd.AdditiveComposer()),
    }
    expected = {}
    for name, model in models.items():
        joblib.dump(model, name)
        expected[name] = model.predict(X)
    model = fit(
        gone, CountSpace(20), cd.SubstitutionSimilarity(cd.CopyObjectComposer()), senses="auto"
    )
    cd.save_bundle(model, "model.bundle", X)
    expected["model.bundle"] = model.predict(X)
    shutil.rmtree("gone.corpus", ignore_errors=os.name == "nt")

    (there := tmp_path / "there").mkdir()
    command = [sys.executable, "-c", PREDICT, *(here / name for name in expected)]
    subprocess.run(command, cwd=there, check=True)
    for name, similarities in expected.items():
        assert np.ptp(similarities) > 0
        assert_allclose(np.load(there / f"{name}.npy"), similarities, atol=1e-6, err_msg=name)


@pytest.fixture
def dumped(here):
    """The predictions of a dumped pipeline. The cache holds all that they took."""
    model = fit(new_corpus(0, "en.corpus"), CountSpace(20), cd.CopyObjectComposer())
    joblib.dump(model, "model.joblib")
    return model.predict(X)


def test_moved_corpus_is_reported_and_found_once_loaded(dumped):
    Path("en.corpus").rename("moved.corpus")
    with pytest.raises(
        CorpusError, match=r"no corpus at .*en\.corpus\. .* Corpus\.load\(new_path\)"
    ):
        joblib.load("model.joblib")
    corpus = Corpus.load("moved.corpus")
    model = joblib.load("model.joblib")
    assert model[0].corpus.path == corpus.path
    assert_allclose(model.predict(X), dumped)


def test_replaced_corpus_is_reported(dumped):
    new_corpus(1, "en.corpus")
    with pytest.raises(CorpusError, match=r"has changed since .* fit again"):
        joblib.load("model.joblib")


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda data: data[:-4], "has .* bytes instead of"), (lambda data: data[::-1], "has changed")],
)
def test_damaged_corpus_is_reported(change, message, dumped):
    file = next(Path("en.corpus").glob("*/tokens.bin"))
    Path("draft").write_bytes(change(file.read_bytes()))
    Path("draft").replace(file)
    with pytest.raises(CorpusError, match=rf"tokens\.bin {message}.* index the text again"):
        joblib.load("model.joblib")


def test_changed_vector_file_never_changes_the_results(here):
    Path("vectors.txt").write_text("dog 1 2\nchase 2 1\ncat 3 1\n")
    model = fit(None, PretrainedSpace("vectors.txt"), cd.WeightedAdditiveComposer())
    joblib.dump(model, "model.joblib")
    Path("vectors.txt").write_text("dog 9 2\nchase 2 9\ncat 3 9\n")
    assert_allclose(joblib.load("model.joblib").predict(X[1:2]), model.predict(X[1:2]))
    cd.clear_cache()
    with pytest.raises(FormatError, match=r"vectors\.txt: the file has moved or changed"):
        joblib.load("model.joblib").predict(X[1:2])
