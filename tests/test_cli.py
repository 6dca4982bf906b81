import csv
import errno
import json
import os
import subprocess
import sys
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from sklearn_compdist import Corpus, experiments, spearman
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
    assert all(text in output for text in ("plant/NOUN", "keyboard", "copy-object with senses"))
    # The columns are "attract" and "paint" for the crowd, and then for the picture.
    stars = {
        cells[0]: [cell.endswith("*") for cell in cells[1:]]
        for cells in map(str.split, output.splitlines())
        if len(cells) == 5
    }
    assert stars["best"] == [True, False, False, True]
    assert stars["verb-only"][:2] == stars["verb-only"][2:]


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
    expected = "disambiguated", "coverage", "phrases: kronecker", "95% interval", "human agreement"
    assert all(text in output for text in expected)


def test_an_undefined_score_is_named(saved, tmp_path, capsys, recwarn):
    path = tmp_path / "same.csv"
    path.write_text("verb1,object1,verb2,object2,score\nchase,cat,draw,cat,1\nchase,dog,draw,dog,2")
    assert main(["evaluate", str(path), "--corpus", saved, "--models", "verb-only"]) == 0
    assert "all similarities are equal: verb-only without senses" in capsys.readouterr().out
    assert not recwarn


@pytest.mark.parametrize("keeps_tags", [False, True])
def test_evaluate_without_a_parse(saved, ratings, tmp_path, capsys, keeps_tags):
    corpus, lines = Corpus.load(saved), []
    for start, stop in zip(corpus.sentence_starts[:2000], corpus.sentence_starts[1:], strict=False):
        for number, word in enumerate(corpus.words_at(range(start, stop)), 1):
            lemma, _, tag = corpus.words[word].rpartition("/")
            lines.append(f"{number}\t{lemma}\t{lemma}\t{tag if keeps_tags else '_'}" + "\t_" * 6)
        lines.append("")
    (tmp_path / "flat.conllu").write_text("\n".join(lines))
    Corpus.from_conllu(tmp_path / "flat.conllu").save(tmp_path / "flat")

    command = ["evaluate", ratings, "--corpus", str(tmp_path / "flat"), "--preset", "paper"]
    assert main([*command, "--json", "--models", "additive", "relational", "--n-jobs", "1"]) == 0
    output = capsys.readouterr()
    assert [record["model"] for record in json.loads(output.out)] == ["additive"] * 2
    assert "mine: Left out, the corpus has no dependency parse: relational." in output.err


def test_report_and_exports(saved, ratings, tmp_path):
    pytest.importorskip("matplotlib")
    name, word = "=<img src=x>&_", "<script>alert(1)"
    source = tmp_path / f"{name}.csv"
    source.write_text(Path(ratings).read_text() + f"\nr,draw,{word},attract,crowd,3")
    page, table, latex = (tmp_path / f"out.{suffix}" for suffix in ("html", "csv", "tex"))
    command = ["evaluate", str(source), "--corpus", saved, "--preset", "paper", "--csv", str(table)]
    assert main([*command, "--models", "kronecker", "--report", str(page)]) == 0
    assert "no model applies" in page.read_text(encoding="utf-8")
    command += ["--models", "additive"]
    assert main([*command, "--report", str(page), "--latex", str(latex)]) == 0

    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    assert soup.h2.text == name and word in soup.text and not soup.script
    assert [image["src"][:15] for image in soup("img")] == ["data:image/png;"] * 2
    assert all(link["href"].startswith("#") for link in soup(href=True))
    assert "window=5" in soup.dl.text and soup.tbody.th.text == "additive"
    assert table.read_text().splitlines()[1].startswith(f'"\'{name}","additive",False,')
    assert r"\&\_: " in latex.read_text()
    assert main([*command, "--report", str(page), "--latex", str(latex)]) == 0  # Its own output.


@pytest.fixture
def quick(saved, ratings):
    return ["evaluate", ratings, "--corpus", saved, "--models", "additive", "--preset", "paper"]


@pytest.mark.parametrize("option", ["--csv", "--latex", "--report"])
def test_other_files_are_replaced_only_on_request(quick, tmp_path, capsys, monkeypatch, option):
    path = tmp_path / "odd.csv"
    path.write_text("cue;target;how alike\nowl;fox;quite")
    assert main([*quick, option, str(path)]) == 1
    assert "--overwrite" in capsys.readouterr().err and path.read_text().endswith("quite")
    assert main([*quick, option, str(path), "--overwrite"]) == 0
    earlier = path.read_bytes()
    assert b"additive" in earlier

    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    assert main([*quick, option, str(path), "--models", "verb-only"]) == 1
    assert "No space left" in capsys.readouterr().err and path.read_bytes() == earlier


@pytest.mark.parametrize(
    "columns",
    ["word1=cue,word2=other one,rating=r1,rating=r2", "word1=1, word2=2, rating=3,rating=4"],
)
def test_columns(quick, ratings, capsys, columns):
    Path(ratings).write_text("cue,other one,r1,r2\ndog,cat,6,7\ndog,crowd,1,2\ncat,bank,2,1")
    assert main([*quick, "--json", "--columns", columns]) == 0
    record = json.loads(capsys.readouterr().out)[0]
    assert (record["n_pairs"], record["n_ratings"]) == (3, 6)
    with pytest.raises(SystemExit):
        main([*quick, "--columns", "rating"])
    assert "expected NAME=COLUMN" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options, expected", [([], b"\x9e\xe1ba\\u732b"), (["--json"], "žába".encode())]
)
def test_a_windows_console(quick, ratings, monkeypatch, options, expected):
    quick[1] = str(Path(ratings).rename(Path(ratings).with_stem("žába猫")))
    monkeypatch.setattr(sys, "stdout", console := TextIOWrapper(BytesIO(), "cp1252"))
    assert main([*quick, *options]) == 0
    console.flush()
    assert expected in console.buffer.getvalue()


def test_a_missing_rho_is_shown_plainly(quick, tmp_path, monkeypatch, capsys):
    def without_rho(*args, evaluate=experiments.evaluate, **kwargs):
        result = evaluate(*args, **kwargs)
        gap = {"rho": float("nan"), "rho_mean": float("nan"), "coverage": 0.0}
        return replace(result, records=[record | gap for record in result])

    monkeypatch.setattr(experiments, "evaluate", without_rho)
    table, latex, page = (tmp_path / name for name in ("a.csv", "a.tex", "a.html"))
    assert main([*quick, "--json", "--csv", str(table)]) == 0
    output = capsys.readouterr()
    assert [record["rho"] for record in json.loads(output.out)] == [None, None]
    assert [row["rho"] for row in csv.DictReader(table.read_text().splitlines())] == ["", ""]
    assert main([*quick, "--latex", str(latex), "--report", str(page)]) == 0
    for text in (output.err, capsys.readouterr().out, latex.read_text(), page.read_text("utf-8")):
        assert "no rho, since too many words are unknown" in text


@pytest.mark.parametrize(
    "options, message",
    [("--csv mine.csv", "one of the input files"), ("--latex link", "one of the input files"),
     ("--csv other.csv", "holds ratings"), ("--report .", "is a folder"),
     ("--report absent/a.html", "no folder"), ("--csv corpus/a.csv", "inside the corpus"),
     ("--csv a --latex ./a", "both name")],
)  # fmt: skip
def test_refusals_come_before_the_work(saved, ratings, monkeypatch, capsys, options, message):
    monkeypatch.chdir(Path(ratings).parent)
    monkeypatch.setattr(experiments, "evaluate", lambda *_, **__: pytest.fail("work has started"))
    original = Path(ratings).read_text()
    Path("other.csv").write_text(original)
    Path("link").hardlink_to(ratings)
    Path("corpus").symlink_to(saved)
    assert main(["evaluate", ratings, *options.split(), "--corpus", saved]) == 1
    assert message in capsys.readouterr().err
    assert Path(ratings).read_text() == Path("other.csv").read_text() == original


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


def test_the_number_of_senses_can_be_chosen(saved, capsys):
    assert main(["senses", "bank", "--corpus", saved, "--n-senses", "4", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)) == 4
