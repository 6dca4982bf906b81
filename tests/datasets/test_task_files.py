import json
import pickle
import socket

import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

from sklearn_compdist import (
    AdditiveComposer,
    PairFeatures,
    Phrase,
    PhraseEncoder,
    TensorProductComposer,
)
from sklearn_compdist.cli import main
from sklearn_compdist.datasets import (
    LabelledPairs,
    Ranking,
    Usage,
    WordInContext,
    _fetch,
    fetch_task,
    load_task,
    load_tasks,
    make_corpus,
    make_ratings,
)
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.experiments import evaluate

CLAUSES = """SBJ dog_N: animal_N that chase_V cat_N
OBJ cat_N: animal_N that dog_N chase_V
SBJ artist_N: person_N that draw_V picture_N
SBJ cat_N: animal_N that chase_V cat_N
"""
COMPOUNDS = """compound,compositionality,sentence1,sentence2
dog show,"4,5",the crowd likes Dog Shows and cats,"sent2: ('somewhere', 3)"
cat money,"0,5",an artist draws cat-money from the bank,
bank crowd,2,"sent1: ('somewhere', 1)",
"""
USAGES = "\n".join(
    json.dumps(
        {"word": word, "sentence1": f" The  {word} won.", "start1": 6, "end1": 6 + len(word)}
        | {"sentence2": f"{word} {other}", "start2": 0, "end2": len(word), "label": label}
    )
    for word in ("bank", "show", "crowd")
    for other, label in [("won", True), ("money", False)]
)


@pytest.fixture
def write(tmp_path):
    def write(text, name="mine.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_every_term_meets_every_clause(write):
    task = load_task(write(CLAUSES))
    assert [str(term) for term in task.data[::3, 0]] == ["dog", "cat", "artist"]
    assert task.data[1, 1] == Phrase(noun="animal", relative=Phrase(subject="dog", verb="chase"))
    assert task.target.reshape(3, 3).tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 1]]
    predictions = np.array([3, 2, 1, 3, 1, 2, 5, 5, 5])
    assert task.measure(predictions) == {"map": pytest.approx((1 + (1 + 2 / 3) / 2 + 1 / 3) / 3)}
    resampled = task.resample(predictions[None])
    assert (resampled.min(), resampled.max()) == pytest.approx((1 / 3, 1))
    assert resampled.mean() == pytest.approx(13 / 18, abs=0.01)
    with pytest.raises(ValueError, match="'b' has no right candidate"):
        Ranking([["a", "x"], ["b", "x"]], [1, 0])


def test_a_compound_is_taken_out_of_its_sentences(write):
    alone, in_context = load_tasks(write(COMPOUNDS)).values()
    assert (alone.target.tolist(), list(map(str, alone.data[2]))) == (
        [4.5, 0.5, 2],
        ["bank", "crowd"],
    )
    assert list(in_context.data[:, 1]) == [
        "the crowd likes and cats",
        "an artist draws from the bank",
    ]


def test_offsets_count_every_space(write):
    task = pickle.loads(pickle.dumps(load_task(write(USAGES))))
    assert [usage[usage.start : usage.end] for usage in task.data[0]] == ["bank", "bank"]
    assert task.measure(task.target * 0.1) == {"auc": 1, "accuracy": 1}


def test_the_target_word_has_the_vector_of_its_sentence(corpus):
    show, artist = "The show drew a crowd.", "The artist drew a picture."
    drew, crowd = Usage(show, 9, 13), Usage(show, 16, 21)
    pairs = [[drew, Usage(artist, 11, 15)], [drew, crowd], [drew, drew]]
    result = evaluate(corpus, WordInContext(pairs, [0, 0, 1], groups=range(3)), preset="best")
    encoder = result.pipelines["target-word", True].encoder
    (_, verb, noun), (_, other, _) = encoder.fit_transform([show, artist]).toarray()
    expected = cosine_similarity([verb], [other, noun, verb])[0]
    assert_allclose(result.similarities["target-word", True], expected, atol=1e-5)
    assert expected[0] < 0.99


def test_auc_equals_scikit_learn():
    y, values = np.random.RandomState(0).randint([[2], [5]], size=(2, 60))
    task = WordInContext(np.zeros((60, 2)), y, groups=range(60))
    assert task.score(task.data, y, values) == pytest.approx(roc_auc_score(y, values))


@pytest.mark.parametrize(
    "text, message",
    [(CLAUSES + "SBJ a_N: b_N that c_N d_V", "line 5: expected 'SBJ"),
     (COMPOUNDS + "dog,3", "line 5: the compound 'dog'"),
     (COMPOUNDS + "dog show,3,5,a,b", "line 5: the row has more cells"),
     (USAGES.replace('"end2": 5', '"end2": 50'), "line 5: the characters 0 to 50"),
     (USAGES.replace("  ", " "), "line 1: the characters 6 to 10 are not a word"),
     (USAGES.replace("false", "true"), "all labels are equal"),
     (USAGES.replace("label", "idx"), "no header has the columns")],
)  # fmt: skip
def test_errors_name_the_line(write, text, message):
    with pytest.raises(FormatError, match=message):
        load_tasks(write(text))


def test_the_command_tells_the_tasks_apart(write, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    make_corpus(6000, random_state=5).corpus.save(tmp_path / "corpus")
    files = [str(write(*file)) for file in [(CLAUSES, "a"), (COMPOUNDS, "b"), (USAGES, "c")]]
    options = ["--corpus", str(tmp_path / "corpus"), "--models", "additive", "--json"]
    assert main(["evaluate", *files, *options, "--report", str(tmp_path / "page")]) == 0
    metrics = {r["dataset"]: list(r)[3] for r in json.loads(capsys.readouterr().out)}
    assert metrics == {"a": "map", "b": "rho", "b-in-context": "rho", "c": "auc"}
    page = BeautifulSoup((tmp_path / "page").read_text("utf-8"), "html.parser")
    assert page.text.count("A plain baseline") == 4 and "similarity 0." in page.pre.text


def test_the_baseline_and_the_worst_pairs(corpus):
    table = {"phrase1": ["dog cat", "dog", "cat bank"], "phrase2": ["dog cat", "bank", "cat crowd"]}
    task = load_task(pl.DataFrame(table | {"score": [1, 7, 4]}))
    result = evaluate(corpus, task, models=["additive"])
    _, score, lead = result.baseline()
    assert (score, lead.value) == pytest.approx((-1, result.best["rho"] + 1))
    [miss] = result.worst_pairs(1)
    assert (miss.first, miss.target) == ("dog cat", 1)
    assert miss.explanation.similarity == pytest.approx(miss.prediction)


def test_a_classifier_learns_from_pair_features(corpus):
    pairs = make_ratings()
    table = {f"sentence_{s}": list(map(str, pairs.data[:, i])) for i, s in enumerate("AB")}
    table["Kind"] = np.where(pairs.high, "same", "other")
    task = load_task(pl.DataFrame(table), labels="Kind", pattern="subject verb object")
    steps = AdditiveComposer(), PairFeatures(["cosine"]), LogisticRegression(C=1e6)
    model = make_pipeline(PhraseEncoder(corpus, senses="auto"), *steps)
    result = evaluate(corpus, task, models={"learnt": model})
    assert isinstance(task, LabelledPairs) and result.best["accuracy"] > 0.8
    assert result.baseline()[1] == max(pairs.high.mean(), 1 - pairs.high.mean())
    assert all(miss.target != miss.prediction for miss in result.worst_pairs())
    with pytest.raises(ValueError, match="PairFeatures"):
        evaluate(corpus, task, models=["additive"])


def test_pair_features_of_factored_matrices(corpus):
    encoded = PhraseEncoder(corpus).fit_transform(make_ratings("verb-object").data[:3])
    tensors = TensorProductComposer().fit_transform(encoded)
    dense = tensors.toarray()
    sums = np.dstack([dense.sum(axis=3), dense.sum(axis=2)])
    u, v = (sums / np.linalg.norm(sums, axis=2, keepdims=True)).transpose(1, 0, 2)
    for pairs in (tensors, dense):
        features = PairFeatures(["difference", "product"]).transform(pairs)
        assert_allclose(features, np.hstack([u - v, u * v]), atol=1e-6)


def test_a_silent_host_times_out(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(_fetch, "_HOST", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr(_fetch, "_TIMEOUT", 0.05)
        with pytest.raises(OSError, match="timed out"):
            fetch_task("relpron-dev", data_home=tmp_path, n_retries=0)


@pytest.mark.parametrize(
    "name, n_rows",
    [("relpron-dev", 65 * 518), ("ellsim", 432), ("compounds", 281), ("compounds-in-context", 246),
     ("wic-dev", 500)],
)  # fmt: skip
def test_public_tasks_put_in_place_by_hand(data_dir, tmp_path, monkeypatch, name, n_rows):
    monkeypatch.setattr(_fetch, "urlopen", lambda *_, **__: pytest.fail("a download has started"))
    (tmp_path / "compdist_ratings").symlink_to(data_dir / "tasks")
    task = fetch_task(name, data_home=tmp_path)
    assert (task.name, len(task.data)) == (name, n_rows) and task.citation
