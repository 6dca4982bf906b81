import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils import Bunch

from sklearn_compdist import (
    Phrase,
    PhraseEncoder,
    high_low_test,
    human_agreement,
    spearman_difference,
    spearman_interval,
)
from sklearn_compdist.datasets import make_ratings
from sklearn_compdist.experiments import evaluate, make_model, to_csv, to_latex, to_text

MODELS = ["verb-only", "multiplicative", "relational"]


@pytest.fixture(scope="module")
def rated():
    return make_ratings(per_rater=True)


@pytest.fixture(scope="module")
def result(corpus, rated):
    return evaluate(corpus, rated, models=MODELS, preset="paper")


def line(text, start, occurrence=0):
    return [row for row in text.splitlines() if row.startswith(start)][occurrence].split()


def test_records_equal_the_public_statistics(corpus, rated, result):
    def predict(model, senses):
        pipeline = make_model(corpus, model, senses=senses, preset="paper")
        return pipeline.fit(rated.data).predict(rated.data)

    y, groups, best = rated.target, rated.groups, result.best
    [record] = [r for r in result if (r["model"], r["senses"]) == ("relational", False)]
    predicted = predict("relational", False)
    assert_allclose(
        [record[key] for key in ("rho", "rho_low", "rho_high", "p_rho")],
        spearman_interval(y, predicted, groups=groups),
    )
    rivals = {"p_senses": ("relational", True), "p_best": (best["model"], best["senses"])}
    for key, rival in rivals.items():
        assert record[key] == spearman_difference(y, predicted, predict(*rival), groups=groups)[3]
    rows = np.unique(groups, return_index=True)[1]
    assert_allclose(
        [record[key] for key in ("high_mean", "low_mean", "p_high_low")],
        high_low_test(rated.high[rows], predicted[rows]),
    )
    assert record["agreement"] == human_agreement(y, groups=groups, raters=rated.raters)
    assert best["p_best"] is None
    assert json.loads(json.dumps(result.records, allow_nan=False)) == result.records


def test_phrases_are_encoded_once_for_each_setting(corpus, rated, monkeypatch):
    calls, transform = [], PhraseEncoder.transform
    monkeypatch.setattr(PhraseEncoder, "transform", lambda *a: calls.append(1) or transform(*a))
    assert len(evaluate(corpus, rated, models=MODELS, preset="paper").records) == 6
    assert len(calls) == 2


def test_unknown_words_and_a_bare_set(corpus):
    data = np.array([["dog", "cat"], ["dog", "Snark"], ["cat", "bank"]], dtype=object)
    data[1, 0] = "The dogs chased a boojum."
    data[2, 1] = Phrase(verb="gyre", object="dog")
    bare = Bunch(name="bare", data=data, target=np.array([7.0, 1, 2]), groups=np.arange(3))
    result = evaluate(corpus, bare, models=["additive"], preset="paper")
    assert result.unknown_words == ["Snark", "boojum", "gyre"]
    assert (result.records[0]["coverage"], result.records[0]["agreement"]) == (1 / 3, None)
    text = to_text(result)
    assert "rough" in text and "one rating" in text and "No vector: Snark, boojum, gyre." in text
    assert "High" not in text and "agreement" not in text


@pytest.mark.parametrize(
    "gain, p, mark, shown",
    [(0.1, 0.0008, "<<", "<0.001"), (-0.1, 0.0008, ">>", "<0.001"), (0.1, 0.001, "<", "0.001"),
     (-0.1, 0.5, ">", "0.500"), (0, 1, "=", "1.000")],
)  # fmt: skip
def test_marks(result, gain, p, mark, shown):
    plain, sensed = (record | {"p_senses": p} for record in result.records[:2])
    marked = replace(result, records=[plain, sensed | {"rho": plain["rho"] + gain}])
    cells = line(to_text(marked), "verb-only")
    assert (cells[5], cells[-1]) == (mark, shown)


def test_high_and_low_table(result):
    text, (plain, sensed) = to_text(result), result.records[:2]
    cells = line(text, "verb-only", 1)
    assert cells[1:3] == [f"{plain['high_mean']:.2f}", f"{plain['low_mean']:.2f}"]
    assert (cells[4], cells[8]) == (f"{plain['rho']:.2f}", f"{sensed['rho']:.2f}**")
    assert line(text, "upper bound")[2] == f"{result.ratings[result.high == 1].mean():.2f}"


def test_the_best_model_is_not_compared_with_its_twin(result):
    scores = {"a": (0.5, None), "twin": (0.5, 1), "b": (0.4, 0.02), "c": (0.1, 0.0002)}
    records = [
        result.records[0] | {"model": m, "rho": r, "p_best": p} for m, (r, p) in scores.items()
    ]
    note = "Best: a without senses. Against the next model, b without senses: p = 0.020."
    assert note in to_text(replace(result, records=records))


def test_a_model_left_out_with_senses_only(result):
    half = replace(result, records=result.records[:1], left_out={("verb-only", True): "no luck"})
    assert "Left out, no luck: verb-only with senses." in to_text(half)


def test_csv_holds_the_records(result):
    rows = list(csv.DictReader(io.StringIO(to_csv([result, result]))))
    assert len(rows) == 12 and list(rows[0]) == list(result.records[0])
    assert [float(row["rho_mean"]) for row in rows[:6]] == [r["rho_mean"] for r in result]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1", 'a",=1\r\n=2'])
def test_no_cell_is_a_formula(result, name):
    named = replace(result, records=[result.records[0] | {"dataset": name}])
    _, row = csv.reader(io.StringIO(to_csv(named)))
    assert row[0][0] in "'\\a" and row[1] == "verb-only"


def test_latex_escapes_names(result):
    latex = to_latex(replace(result, name="a_b&c%}$#\\input{x}^^5c~\n\n"))
    assert (
        r"\caption{a\_b\&c\%\}\$\#\textbackslash{}input\{x\}\textasciicircum{}\textasciicircum{}5c"
        r"\textasciitilde{}\textbackslash{}n\textbackslash{}n: 90 pairs"
    ) in latex
    assert r"$\ll$" in line(latex, "verb-only")
