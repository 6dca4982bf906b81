import csv
import io
import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from sklearn_compdist import ContextVectorizer, Corpus, Lexicon, SenseInducer, Senses
from sklearn_compdist.exceptions import CorpusError, FormatError, UnknownWordError
from sklearn_compdist.experiments import make_sense_model
from sklearn_compdist.inventory import add_senses, concordance_to_csv

RIVER, MONEY = ("bank", "The river flooded the bank."), ("bank", "The bank lends money.")


@pytest.fixture
def senses(corpus):
    return Senses(corpus).fit(["bank"])


@pytest.fixture(scope="module")
def stored(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "small.lexicon"
    Lexicon.from_corpus(corpus).save(path, sense_words=0)
    add_senses(path, corpus, n_words=corpus.word_ids["bank/NOUN"])
    return Lexicon.load(path)


class ByNextWord:
    """Stands in for a transformer: a span's vector tells whether "money" follows it."""

    def embed_spans(self, texts, spans):
        follows = [text[stop:].count("money") for text, (_, stop) in zip(texts, spans, strict=True)]
        is_bank = [text[a:b].startswith("bank") for text, (a, b) in zip(texts, spans, strict=True)]
        return 100 + np.eye(2)[np.minimum(follows, 1)] * np.array(is_bank)[:, None]


def test_new_sentences_get_their_sense_or_none(senses):
    river, money, empty = senses.label([RIVER, MONEY, ("banks", "zzz banks")])
    assert {river.sense, money.sense} == {0, 1} and min(river.confidence, money.confidence) > 0.9
    assert "river" in senses["bank"].collocates[river.sense]
    assert empty == (-1, None, 0)
    assert senses.predict([("bank", "Dogs chase cats bank dogs chase rabbits")]) == -1


@pytest.mark.parametrize("max_contexts", [100, 5000])
def test_counts_are_those_of_every_occurrence(corpus, max_contexts):
    senses = Senses(corpus, max_contexts=max_contexts)
    bank, (positions, labels, _) = senses["bank"], senses.occurrences("bank")
    assert_array_equal(positions, corpus.occurrences("bank/NOUN"))
    assert np.bincount(labels + 1).tolist() == [bank.n_unfit, *bank.counts]
    assert bank.counts == sorted(bank.counts, reverse=True)
    vectors = senses.vectorizer_.transform_occurrences("bank/NOUN", positions)
    assert_array_equal(bank.assign(vectors)[0], labels)


def test_the_pipeline_learns_the_same_senses(corpus):
    rows = [("bank", corpus.sentence(position)) for position in corpus.occurrences("bank/NOUN")]
    expected = make_sense_model(corpus).fit(rows)["senses"].cluster_centers_
    assert_allclose(Senses(corpus).fit(rows)["bank"].centers, expected, atol=0.01)


def test_few_uses_give_one_sense_and_a_note(corpus):
    bank = Senses(corpus).fit([RIVER, MONEY] * 7)["bank"]
    assert bank.counts == [14] and "Too little evidence" in bank.note
    assert Senses(corpus).fit([RIVER, MONEY] * 10)["bank"].counts == [10, 10]


def test_names_and_merges_are_saved(corpus, tmp_path):
    senses = Senses(corpus, clusterer=KMeans(4)).fit(["bank"])
    before, counts = senses.occurrences("bank"), senses["bank"].counts
    senses.rename("bank", {3: "河岸"}).merge("bank", ["河岸", 0])
    assert senses["bank"].names[0] == "河岸"
    assert senses["bank"].counts == [counts[0] + counts[3], counts[1], counts[2]]
    senses.save(tmp_path / "senses.json")
    for copy in Senses.load(tmp_path / "senses.json", corpus), pickle.loads(pickle.dumps(senses)):
        assert copy.label([RIVER, MONEY]) == senses.label([RIVER, MONEY])
        labels = copy.occurrences("bank").labels
        assert_array_equal(labels, np.array([0, 1, 2, 0, -1])[before.labels])
        assert np.bincount(labels[labels >= 0]).tolist() == senses["bank"].counts
    assert not hasattr(clone(senses), "inventories_")


def test_bad_names_merges_and_words(senses):
    with pytest.raises(ValueError, match="need distinct names"):
        senses.rename("bank", {0: "same", 1: "same"})
    with pytest.raises(ValueError, match="has no sense 7"):
        senses.merge("bank", [0, 7])
    with pytest.raises(ValueError, match="two or more"):
        senses.merge("bank", [0, 0])
    with pytest.raises(UnknownWordError, match="'snark'"):
        senses["snark"]


def test_files_of_another_kind_or_other_vectors_are_refused(senses, corpus, space, tmp_path):
    path = tmp_path / "senses.json"
    path.write_text("my notes")
    with pytest.raises(FileExistsError):
        senses.save(path)
    with pytest.raises(FormatError, match="not a file that Senses"):
        Senses.load(path, corpus)
    senses.save(path, overwrite=True)
    with pytest.raises(ValueError, match="belong to another"):
        Senses.load(path, corpus, space=space)
    document = json.loads(path.read_text())
    document["words"][0]["names"].pop()
    path.write_text(json.dumps(document))
    with pytest.raises(FormatError, match="do not match"):
        Senses.load(path, corpus)


def test_the_concordance_keeps_the_text_and_can_leave_names_out(senses):
    texts = ["=1+1, (the) bank: money!", "Banks lend.", "Mr Bank sat."]
    small = Senses(Corpus.from_sentences(texts * 2), space=senses.vectorizer_.space_)
    table = small.concordance("bank", reach=3)
    assert table.select("left", "match").row(0) == ("(the) ", "bank")
    assert table["right"][0].startswith(": money!")
    assert table["match"].to_list() == ["bank", "Bank"] * 2
    rows = list(csv.DictReader(io.StringIO(concordance_to_csv(small.concordance("bank")))))
    assert rows[0]["left"] == "'=1+1, (the) "
    small.set_params(proper_names=False).fit()
    assert small.concordance("bank")["match"].to_list() == ["bank"] * 2
    assert small["banks"].n_occurrences == 2


def test_a_lexicon_holds_the_senses_of_its_corpus(corpus, stored, senses):
    held, live = Senses(stored), senses["bank"]
    assert (held["bank"].counts, held["bank"].names) == (live.counts, live.names)
    assert held["bank"].substitutes == live.substitutes
    assert_allclose(held["bank"].centers, live.centers, atol=0.02)
    assert_array_equal(held.predict([RIVER, MONEY]), senses.predict([RIVER, MONEY]))
    vectors = [
        ContextVectorizer(each, space="best").fit_transform([RIVER])
        for each in (stored, Lexicon.from_corpus(corpus))
    ]
    assert_allclose(*vectors, atol=0.02)


def test_what_a_lexicon_cannot_give_is_said(stored):
    with pytest.raises(UnknownWordError, match="its commonest words"):
        Senses(stored)[stored.index.words[-1]]
    with pytest.raises(CorpusError, match="holds no sentences"):
        Senses(stored).concordance("bank")
    with pytest.raises(CorpusError, match="another clusterer"):
        Senses(stored, clusterer=SenseInducer(3))["bank"]


def test_an_embedder_alone_needs_no_corpus_and_loses_what_all_its_vectors_share():
    rows = [("bank", "a bank with money"), ("bank", "money on a bank")] * 5
    vectorizer = ContextVectorizer(embedder=ByNextWord())
    vectors = vectorizer.fit_transform(rows)
    assert_allclose(vectors[:2], np.array([[-1, 3], [3, -1]]) / np.sqrt(10), atol=1e-4)
    assert_array_equal(vectorizer.transform(rows[:1]), vectors[:1])
    with pytest.raises(ValueError, match="none of 'money'"):
        vectorizer.transform([("money", "money on a bank")])


def test_an_embedder_joined_with_counts_is_saved(corpus, senses, tmp_path):
    joined = Senses(corpus, embedder=ByNextWord(), max_contexts=200).fit(["bank"])
    assert joined["bank"].centers.shape[1] == 2 + senses["bank"].centers.shape[1]
    table = joined.concordance("bank", reach=20).filter(joined.occurrences("bank").labels >= 0)
    assert adjusted_rand_score(table["right"].str.contains("money"), table["sense"]) > 0.5
    joined.save(tmp_path / "senses.json")
    loaded = Senses.load(tmp_path / "senses.json", corpus, embedder=ByNextWord())
    assert loaded.label([RIVER, MONEY]) == joined.label([RIVER, MONEY])
