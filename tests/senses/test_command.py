import csv
import json

import pytest
from bs4 import BeautifulSoup

from sklearn_compdist import Corpus, Senses
from sklearn_compdist.cli import main

HOSTILE = "<script>alert(1)</script> the bank <img src=x onerror=alert(2)> money"


@pytest.fixture(scope="module")
def saved(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("senses") / "en.corpus"
    corpus.save(path)
    return ["--corpus", str(path)]


def test_an_unknown_word_does_not_stop_the_others(saved, capsys):
    assert main(["senses", "snark", "bank", *saved]) == 1
    out, err = capsys.readouterr()
    assert out.startswith("bank/NOUN: 2 senses in ") and "'snark'" in err
    lines = [line for line in out.splitlines() if "[bank" in line.lower()]
    assert len(lines) == 6 and len({line.index("[") for line in lines}) == 1


def test_every_output_has_the_senses_of_the_library(corpus, saved, tmp_path, capsys):
    table, bank = tmp_path / "lines.csv", Senses(corpus)["bank"]
    assert main(["senses", "bank", *saved, "--json", "--csv", str(table)]) == 0
    assert [sense["size"] for sense in json.loads(capsys.readouterr().out)] == bank.counts
    with table.open() as file:
        labels = [row["sense"] for row in csv.DictReader(file)]
    assert [labels.count(label) for label in ("0", "1", "-1")] == [*bank.counts, bank.n_unfit]
    assert main(["senses", "bank", *saved, "--concordance", "--csv", str(table)]) == 0
    assert capsys.readouterr().out.lower().count("[bank") == bank.n_occurrences


def test_saved_names_label_a_sentence(corpus, saved, tmp_path, capsys):
    path, sentence = tmp_path / "senses.json", "The river flooded the bank."
    assert main(["senses", "bank", *saved, "--save", str(path)]) == 0
    senses = Senses.load(path, corpus)
    senses.rename("bank", {senses.label([("bank", sentence)])[0].sense: "shore"}).save(path)
    capsys.readouterr()
    assert main(["senses", "bank", *saved, "--load", str(path), "--label", sentence]) == 0
    assert ". shore (" in capsys.readouterr().out


def test_the_papers_method(saved, capsys):
    assert main(["senses", "bank", *saved, "--preset", "paper", "--json"]) == 0
    assert "river/NOUN" in {
        w for s in json.loads(capsys.readouterr().out) for w in s["context_words"]
    }
    assert main(["senses", "bank", *saved, "--preset", "paper", "--no-names"]) == 1
    assert "--no-names cannot go with --preset paper" in capsys.readouterr().err


def test_corpus_text_stays_text_in_the_report_and_the_terminal(tmp_path, capsys):
    pytest.importorskip("jinja2")
    texts = [HOSTILE, "The \x1b[31m river bank is muddy", "A bank lends money"] * 3
    Corpus.from_sentences([text.split() for text in texts]).save(tmp_path / "c")
    page = tmp_path / "senses.html"
    assert main(["senses", "bank", "--corpus", str(tmp_path / "c"), "--report", str(page)]) == 0
    out = capsys.readouterr().out
    assert "\x1b" not in out and "Too little evidence" in out
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    assert not soup.select("script, img, link")
    assert len(soup.select(".lines tbody tr")) == len(soup.select("circle")) == 9
    assert "<script>alert(1)</script>" in soup.select_one(".lines tbody tr").text


def test_a_file_of_the_user_is_not_replaced(saved, tmp_path):
    (path := tmp_path / "notes.csv").write_text("mine")
    for option in ("--csv", "--report", "--save"):
        assert main(["senses", "bank", *saved, option, str(path)]) == 1
    assert path.read_text() == "mine"


def test_shares_and_change_by_a_column_of_the_documents(corpus, tmp_path, capsys):
    pytest.importorskip("jinja2")
    texts = [corpus.sentence(start) for start in corpus.sentence_starts[:-1]]
    genres = ["<b>nature" if "river" in text else "other" for text in texts]
    Corpus.from_sentences(texts, metadata={"name": genres}).save(tmp_path / "c")
    command = ["senses", "dog", "bank", "--corpus", str(tmp_path / "c"), "--by", "name"]
    outputs = ["--report", str(tmp_path / "r.html"), "--csv", str(tmp_path / "r.csv")]
    assert main([*command, "--json", *outputs]) == 0
    senses = [s for s in json.loads(capsys.readouterr().out) if s["word"] == "bank/X"]
    river = max(senses, key=lambda sense: sense["shares"][0]["share"])
    assert river["shares"][0]["part"] == "<b>nature" and "river" in river["context_words"]
    assert sum(part["count"] for part in river["shares"]) == river["size"]
    soup = BeautifulSoup((tmp_path / "r.html").read_text(encoding="utf-8"), "html.parser")
    assert "<b>nature" in [cell.text for cell in soup.select(".shares tbody th")]
    with (tmp_path / "r.csv").open() as file:
        assert {row["document_name"] for row in csv.DictReader(file)} == set(genres)
    assert main([*command, "--change", "<b>nature", "other"]) == 0
    assert capsys.readouterr().out.splitlines()[2].startswith("bank/X ")


def test_the_built_in_english_needs_no_corpus(capsys):
    sentences = ["We sat on the grassy bank of the stream.", "She paid the cheque into the bank."]
    assert main(["senses", "bank", "--json", *(f"--label={text}" for text in sentences)]) == 0
    shore, money = (
        Senses()["bank"].collocates[row["sense"]] for row in json.loads(capsys.readouterr().out)
    )
    assert "river" in shore and "loan" in money
