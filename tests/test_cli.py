import json
import subprocess
import sys

import pytest

from sklearn_compdist import Corpus, spearman
from sklearn_compdist.cli import main
from sklearn_compdist.datasets import make_corpus, make_ratings
from sklearn_compdist.experiments import PAPER_MODELS, make_model


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "en.corpus"
    make_corpus(6000, random_state=5).corpus.save(path)
    return str(path)


@pytest.fixture
def ratings(tmp_path):
    rated, path = make_ratings("verb-object", per_rater=True), tmp_path / "mine.csv"
    rows = zip(rated.raters, rated.data, rated.target, strict=True)
    lines = [",".join([rater, *a.words, *b.words, str(y)]) for rater, (a, b), y in rows]
    path.write_text("\n".join(["rater,verb1,object1,verb2,object2,score", *lines]))
    return str(path)


def test_demo():
    run = [sys.executable, "-m", "sklearn_compdist", "demo"]
    output = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    assert all(text in output for text in ("synthetic", "bank/NOUN: 2 senses", *PAPER_MODELS))


def test_index(tmp_path, capsys):
    source = tmp_path / "a.conllu"
    source.write_text("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n")
    assert main(["index", str(source), "--output", str(tmp_path / "out")]) == 0
    assert Corpus.load(tmp_path / "out").n_tokens == 1

    source.write_text("1\tGo\n")
    assert main(["index", str(source), "--output", str(tmp_path / "bad")]) == 1
    assert "a.conllu, line 1" in capsys.readouterr().err
    assert not (tmp_path / "bad").exists()


def test_evaluate_as_json_equals_the_pipeline(saved, ratings, capsys):
    assert main(["evaluate", ratings, "--corpus", saved, "--preset", "paper", "--json"]) == 0
    records = {(r["model"], r["senses"]): r for r in json.loads(capsys.readouterr().out)}
    assert {model for model, _ in records} == set(PAPER_MODELS) - {"kronecker"}

    pipeline = make_model(Corpus.load(saved), "copy-object", senses=True, preset="paper")
    record = records["copy-object", True]
    for key, per_rater in [("rho", True), ("rho_mean", False)]:
        X, y = make_ratings("verb-object", per_rater=per_rater, return_X_y=True)
        assert record[key] == pytest.approx(spearman(y, pipeline.fit(X, y).predict(X)))
    assert (record["dataset"], record["n_pairs"]) == ("mine", len(X))


def test_evaluate_as_a_table(saved, ratings, capsys):
    assert main(["evaluate", ratings, "--corpus", saved, "--models", "additive,kronecker"]) == 0
    output = capsys.readouterr().out
    assert all(text in output for text in ("disambiguated", "coverage", "phrases: kronecker"))


def test_senses(saved, capsys):
    assert main(["senses", "bank", "--corpus", saved, "--json"]) == 0
    senses = json.loads(capsys.readouterr().out)
    assert len(senses) > 1 and {sense["word"] for sense in senses} == {"bank/NOUN"}


@pytest.mark.parametrize(
    "arguments, message",
    [(["senses", "snark"], "'snark'"), (["evaluate", "absent.csv"], "absent.csv"),
     (["evaluate", "x", "--models", "magic"], "'magic'")],
)  # fmt: skip
def test_errors_are_one_line(saved, capsys, arguments, message):
    assert main([*arguments, "--corpus", saved]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
