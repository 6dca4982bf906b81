"""How a word that a user types finds its vector."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

from sklearn_compdist import (
    Corpus,
    CountSpace,
    Phrase,
    PhraseEncoder,
    PretrainedSpace,
    VerbOnlyComposer,
)
from sklearn_compdist.experiments import evaluate, make_model

SPELLINGS = [
    ("o’clock", "O'clock"),
    ("hy\u00adphen", "hyphen"),
    ("ﬁeld", "Field"),
    ("İnek", "inek"),
    ("cafe\u0301", "café"),
]


def tagged_corpus(tmp_path, sentences):
    """Each token is written form|lemma|tag."""
    rows = (
        [f"{i}\t{token.replace('|', chr(9))}\t_\t_\t_\t_\t_\t_\n" for i, token in enumerate(s, 1)]
        for s in map(str.split, sentences)
    )
    (tmp_path / "a.conllu").write_text("\n".join(map("".join, rows)))
    return Corpus.from_conllu(tmp_path / "a.conllu")


@pytest.mark.parametrize("one, other", SPELLINGS + [pair[::-1] for pair in SPELLINGS])
def test_spellings_meet_in_corpora_and_vector_keys(one, other):
    corpus = Corpus.from_sentences([f"{one} sleeps {other}"])
    [word] = corpus.find(one)
    assert corpus.find(other) == [word] and len(corpus.occurrences(word)) == 2
    assert PretrainedSpace([[1, 0]], [one]).fit().find(other) == 0


def test_corpus_of_format_1_opens_whole_and_finds_every_spelling(tmp_path):
    corpus = Corpus.load(shutil.copytree(Path(__file__).parent / "data/format-1", tmp_path / "a"))
    assert corpus.sentence(0) == ["İnek", "o’clock", "ﬁeld", "sleeps"]
    corpus.save(tmp_path / "b")
    for each in (corpus, Corpus.load(tmp_path / "b")):
        assert all(len(each.occurrences(word)) for word in each.words)
        for text in ("inek", "İnek", "o'clock", "o’clock", "field", "ﬁeld"):
            assert len(each.find(text)) == 1


def test_plural_is_not_the_name_that_a_tagger_saw_in_it(tmp_path):
    corpus = tagged_corpus(
        tmp_path,
        ["rivers|river|NOUN flow|flow|VERB"] * 8
        + ["Rivers|Rivers|PROPN found|found|VERB"] * 5
        + ["river|river|NOUN founded|found|VERB found|find|VERB"] * 20,
    )
    space = CountSpace(min_count=1).fit(corpus)
    found = [space.find("rivers"), space.find("rivers", "NOUN"), space.find("rivers/NOUN")]
    assert [space.words_[row] for row in found] == ["river/NOUN", "river/NOUN", "rivers/NOUN"]
    assert space.words_[space.find("found", "VERB")] == "found/VERB"


@pytest.mark.parametrize("model", ["additive", "multiplicative", "best"])
def test_unknown_word_equals_itself_and_is_near_nothing(corpus, model):
    X = [["snark", "Snark"], ["snark", "boojum"], ["snark", "dog"], ["cat", "dog"]]
    same, other, dog, cat = make_model(corpus, model).fit(X).predict(X)
    assert same == pytest.approx(1)
    assert max(abs(other), abs(dog)) < min(cat, 0.25)


def test_shared_unknown_word_leaves_a_product_to_the_other_words(corpus):
    X = [[Phrase(subject="snark", verb=verb) for verb in ("chase", "hunt")], ["chase", "hunt"]]
    with_unknown, verbs = make_model(corpus, "multiplicative").fit(X).predict(X)
    assert_allclose(with_unknown, verbs, rtol=1e-6)


@pytest.mark.parametrize("parser", [None, "en_core_web_sm"])
def test_verb_with_its_particle_is_a_word_of_its_own(tmp_path, parser):
    if parser:
        pytest.importorskip(parser)
    sentences = ["They gave up the plan .", "They gave the plan ."]
    rows = {
        "They": "they PRON _ _ 2 nsubj",
        "gave": "give VERB _ _ 0 root",
        "up": "up ADP _ _ 2 prt",
        "the": "the DET _ _ 2 det",
        "plan": "plan NOUN _ _ 2 obj",
        ".": ". PUNCT _ _ 2 punct",
    }
    blocks = [
        "".join(f"{i} {w} {rows[w]} _ _\n" for i, w in enumerate(s.split(), 1)) for s in sentences
    ]
    (tmp_path / "a.conllu").write_text("\n".join(blocks).replace(" ", "\t"))
    space = PretrainedSpace([[1, 0], [0, 1], [1, 1]], ["give", "give up", "plan"])
    encoder = PhraseEncoder(
        Corpus.from_conllu(tmp_path / "a.conllu"), space=space, parser=parser, handle_unknown="mean"
    )
    model = make_pipeline(encoder, VerbOnlyComposer())
    texts = ["They gave the plan.", "They gave up the plan.", "They gave the plan up."]
    assert_allclose(model.fit_transform(texts), [[1, 0], [0, 1], [0, 1]])


def test_set_of_unknown_words_gets_no_rho(corpus):
    data = np.array([[f"qq{'a' * i}", "dog" if i % 2 else f"xx{'a' * i}"] for i in range(20)])
    rated = Bunch(name="odd", data=data, target=np.arange(20.0), groups=np.arange(20))
    [record, _] = evaluate(corpus, rated, models=["additive"]).records
    assert np.isnan(record["rho"]) and np.isnan(record["rho_mean"]) and record["coverage"] == 0


@pytest.mark.parametrize("model", ["multiplicative", "copy-object", "kronecker"])
def test_best_preset_multiplies_no_negative_entries(corpus, model):
    assert make_model(corpus, model, preset="best")["words"].fit().space_.vectors_.min() >= 0
