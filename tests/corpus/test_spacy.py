import sys

import pytest

from sklearn_compdist.cli import main
from sklearn_compdist.corpus import Corpus, _spacy
from sklearn_compdist.exceptions import CorpusError, FormatError

spacy = pytest.importorskip("spacy")

TEXTS = ["The old dog chased a cat.  It was\ntired.", "The letter was written by a student."]


@pytest.fixture(scope="module")
def blank():
    return spacy.blank("xx")


@pytest.fixture(scope="module")
def model():
    return pytest.importorskip("en_core_web_sm").load()


def test_docs_equal_their_conllu(blank, read, to_conllu, monkeypatch):
    doc = spacy.tokens.Doc(
        blank.vocab,
        words=["Dogs", "\n", "chased", "New York", "Run", " "],
        lemmas=["dog", "\n", "chase", "", "run", " "],
        pos=["NOUN", "SPACE", "VERB", "PROPN", "VERB", "SPACE"],
        heads=[1, 2, 2, 2, 4, 4],
        deps=["nsubj", "dep", "ROOT", "dobj", "ROOT", "dep"],
    )
    first = [
        ("Dogs", "dog", "NOUN", 2, "nsubj"),
        ("chased", "chase", "VERB", 0, "ROOT"),
        ("New York", "_", "PROPN", 2, "dobj"),
    ]
    expected = read(to_conllu([first, [("Run", "run", "VERB", 0, "ROOT")]] * 2))
    assert Corpus.from_spacy([doc, blank(""), doc]) == expected
    monkeypatch.setattr(_spacy, "BATCH_TOKENS", 1)
    assert Corpus.from_spacy([blank(""), doc, blank(" "), doc]) == expected
    assert Corpus.from_spacy(doc).n_tokens == Corpus.from_spacy(doc.sents).n_tokens == 4


def test_pipeline_without_a_parser(write, forms, blank):
    corpus = Corpus.from_text(write("Ein Hund bellt. Er schläft.\n"), nlp=blank)
    assert forms(corpus) == [["Ein", "Hund", "bellt", "."], ["Er", "schläft", "."]]
    assert not corpus.is_parsed
    assert not corpus.is_tagged


def test_long_texts_are_cut_between_words(blank):
    corpus = Corpus.from_spacy(["word " * 40_000], nlp=blank)
    assert (list(corpus.words), corpus.n_tokens) == (["word/X"], 40_000)
    with pytest.raises(FormatError, match="32,767 tokens"):
        Corpus.from_spacy([blank("a b"), blank("word " * 40_000)])


def test_real_model(model, write, tmp_path):
    corpus = Corpus.from_spacy(TEXTS, nlp=model)
    assert corpus.n_sentences == 3
    for verb, nouns in [("chase", "dog cat"), ("write", "student letter")]:
        [found] = corpus.arguments(f"{verb}/VERB", ["subject", "object"])[1]
        assert [corpus.words[i] for i in found] == [f"{noun}/NOUN" for noun in nouns.split()]
    assert Corpus.from_spacy(model.pipe(" ".join(text.split()) for text in TEXTS)) == corpus

    path, output = write("\n\n".join(TEXTS)), tmp_path / "out"
    options = ["--spacy", "en_core_web_sm", "--layout", "wrapped", "--output", str(output)]
    assert main(["index", str(path), *options]) == 0
    assert Corpus.load(output) == corpus


def test_mistakes(blank, write, monkeypatch):
    with pytest.raises(TypeError, match="not a single str"):
        Corpus.from_spacy("A dog.", nlp=blank)
    with pytest.raises(TypeError, match="name a pipeline"):
        Corpus.from_spacy(["A dog."])
    with pytest.raises(CorpusError, match="empty"):
        Corpus.from_text(write("\n \n"), nlp=blank)
    with pytest.raises(FormatError, match="line 2: byte 0xe9"):
        Corpus.from_text(write(b"a\ncaf\xe9"), nlp=blank, encoding="utf-8")
    with pytest.raises(OSError, match="spacy download xx_missing"):
        _spacy.load_pipeline("xx_missing")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ImportError, match="pip install spacy"):
        _spacy.load_pipeline("en_core_web_sm")
