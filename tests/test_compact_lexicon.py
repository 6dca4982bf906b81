"""The parts of `compdist lexicon`, and the built-in lexicon that it made."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import sklearn_compdist as cd
from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.cli import main
from sklearn_compdist.experiments import make_model
from sklearn_compdist.lexicon._file import ENGLISH
from sklearn_compdist.lexicon._packing import pack_matrix, unpack_matrix
from sklearn_compdist.phrases._distilled import fit_summands

MINI = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def english():
    return cd.Lexicon.load("english")


@pytest.fixture(scope="module")
def compact(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("compact") / "a.lexicon"
    cd.Lexicon.from_corpus(corpus).save(path, quantize=4, anchors=20, max_uses=3)
    return cd.Lexicon.load(path)


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("d", [6, 7])
def test_quantized_elements_are_within_half_a_step(bits, d):
    matrix = np.random.default_rng(0).normal(size=(30, d)).astype(np.float32)
    matrix[3] = 0
    unpacked = unpack_matrix("m", pack_matrix("m", matrix, np.arange(30), bits))
    steps = np.abs(matrix).max(axis=1, keepdims=True) / (2 ** (bits - 1) - 1)
    assert unpacked.dtype == np.float32
    assert (np.abs(unpacked - matrix) <= steps / 2 + 1e-6).all()


def test_the_anchored_space_is_rectified_cosines(compact):
    dense, tags = unit_rows(compact.select("best").vectors), compact.index.word_tags
    anchors = np.flatnonzero(np.isin(tags, ["NOUN", "VERB", "ADJ", "ADV"]))[:20]
    cosines = np.maximum(dense @ dense[anchors].T, 0)
    assert_allclose(compact.vectors, 10 * cosines / cosines[cosines > 0].mean(), atol=1e-3)
    assert_allclose(compact.space.mean_vector, compact.vectors.mean(axis=0), rtol=1e-4)


def test_max_uses_keeps_the_commonest(corpus, compact):
    def counts(lexicon):
        uses = lexicon.uses(lexicon.find("chase/VERB"), ("subject", "object"))
        return sorted(np.unique(uses.arguments, axis=0, return_counts=True)[1], reverse=True)

    everything = counts(cd.Lexicon.from_corpus(corpus))
    assert len(everything) > 3
    assert counts(compact) == everything[:3]


def test_weights_and_spreads(corpus, compact):
    lexicon = cd.Lexicon.from_corpus(corpus).select("best")
    assert_allclose(lexicon.weights, 1e-3 / (1e-3 + lexicon.counts / lexicon.counts.sum()), 1e-6)
    vectors, rows = unit_rows(lexicon.vectors), np.arange(len(lexicon.words))
    distances = np.maximum(1 - np.sort(vectors @ vectors.T)[:, -11:-1].mean(axis=1), 0.05)
    ratios = lexicon.spreads(rows) / distances
    assert_allclose(ratios, ratios[0], rtol=1e-3)
    assert np.median(lexicon.spreads(rows)) == pytest.approx(1, abs=0.1)
    assert_array_equal(compact.select("best").weights, lexicon.weights)
    assert_allclose(compact.select("best").spreads(rows), lexicon.spreads(rows), rtol=1e-6)


def test_fit_summands_solves_two_ridge_regressions():
    rng = np.random.default_rng(0)
    bags = (rng.random((200, 30)) < 0.2).astype(np.float32)
    targets, features = rng.normal(size=(200, 4)), rng.normal(size=(30, 5))

    def ridge(X, y, penalty):
        return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)

    mapped = features @ ridge(bags @ features, targets, 10)
    expected = mapped + ridge(bags, targets - bags @ mapped, 3)
    assert_allclose(fit_summands(sparse.csr_array(bags), targets, features), expected, atol=5e-3)


@pytest.mark.parametrize("options", [[], ["--transformer", MINI]])
def test_the_command_builds_a_lexicon(options, tmp_path, capsys):
    if options:
        pytest.importorskip("sentence_transformers")
    cd.datasets.make_corpus(3000).corpus.save(tmp_path / "a.corpus")
    paths = ["--corpus", str(tmp_path / "a.corpus"), "--output", str(tmp_path / "a.lexicon")]
    main(["lexicon", *paths, "--size", "100", *options])
    assert "Saved 100 words" in capsys.readouterr().out
    lexicon = cd.Lexicon.load(tmp_path / "a.lexicon")
    X = [["The dog chased a cat.", f"The {s}."] for s in ("dog chased a fox", "show drew a crowd")]
    for model in ("best", "copy-object"):
        near, far = make_model(lexicon, model, senses=True).fit(X).predict(X)
        assert near > far


def test_english_is_small_and_never_copied(english):
    assert ENGLISH.stat().st_size < 40e6
    assert len(english.words) >= 40_000
    assert len(dump := pickle.dumps(make_model(english, "best").fit([["a", "b"]]))) < 20_000
    assert pickle.loads(dump)["words"].corpus.file is english.file


def test_english_prefers_the_paraphrase(english):
    others = ["The show attracted a crowd.", "The show sketched a crowd.", "The crowd drew a show."]
    X = [["The show drew a crowd.", other] for other in others]
    paraphrase, wrong_sense, swapped = make_model(english, "best").fit(X).predict(X)
    assert 1 > paraphrase > wrong_sense
    assert paraphrase > swapped
