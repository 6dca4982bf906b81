"""A stored lexicon answers as the corpus that it was made from."""

import io
import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sklearn_compdist as cd
from sklearn_compdist import Lexicon
from sklearn_compdist.exceptions import CorpusError, FormatError, UnknownWordError
from sklearn_compdist.experiments import MODELS, make_model, make_sense_model
from sklearn_compdist.text import TAGS


@pytest.fixture(scope="module")
def live(corpus):
    return Lexicon.from_corpus(corpus)


@pytest.fixture(scope="module")
def path(live, tmp_path_factory):
    live.save(path := tmp_path_factory.mktemp("lexicon") / "all.lexicon")
    return path


@pytest.fixture(scope="module")
def stored(path):
    return Lexicon.load(path)


def predictions(corpus, model, X, **options):
    return make_model(corpus, model, **options).fit(X).predict(X)


def test_answers_are_those_of_the_corpus(live, stored, corpus):
    assert stored.words == live.words
    assert_array_equal(stored.vectors, live.vectors)
    assert_array_equal(stored.counts, live.counts)
    for form, _ in corpus.forms(np.ones(len(corpus.words), bool)):
        for tag in (None, "NOUN", "VERB"):
            assert stored.find(form, tag) == live.find(form, tag)
            assert stored.find_form(form, tag) == live.find_form(form, tag)
    for row in map(live.find, ["draw", "give", "old", "crowd"]):
        for roles in [("subject",), ("subject", "object", "indirect_object"), ("noun",)]:
            uses = (sorted(each.uses(row, roles).arguments.tolist()) for each in (live, stored))
            assert next(uses) == next(uses)
    for word, role in [("draw", "object"), ("crowd", "adjective"), ("crowd", "modifier")]:
        assert_array_equal(*(each.fillers(live.find(word), role) for each in (live, stored)))


def test_the_table_of_forms_answers_as_single_look_ups_do(live, stored, corpus):
    forms = [form for form, _ in corpus.forms(np.ones(len(corpus.words), bool))]
    forms += [*map(str.upper, forms), "snark", "", "a.b"]
    tokens = np.indices((len(forms), len(TAGS))).reshape(2, -1)
    assert len(forms) > 500
    assert_array_equal(stored.find_forms(forms, *tokens), live.find_forms(forms, *tokens))


@pytest.mark.parametrize("model", [*MODELS, "best"])
def test_every_model_runs_on_a_stored_lexicon(corpus, stored, model, pairs):
    X = pairs[0][:20]
    found = predictions(stored, model, X)
    assert np.ptp(found) > 0
    if model not in ("regression", "full-additive", "general-multiplicative"):
        assert_allclose(found, predictions(corpus, model, X), atol=1e-6)


def test_senses_are_induced_from_stored_contexts(corpus, stored, pairs):
    X = pairs[0][:20]
    found, expected = (predictions(each, "additive", X, senses=True) for each in (stored, corpus))
    assert_allclose(found, expected, atol=1e-6)
    assert not np.allclose(found, predictions(stored, "additive", X), atol=1e-3)
    found, expected = (
        predictions(each, "copy-object", X, senses=True) for each in (stored, corpus)
    )
    assert_allclose(found, expected, atol=0.05)
    texts = ["Artists draw pictures.", "Artists drew portraits.", "The show drew a crowd."]
    labels = make_sense_model(stored, "ward").fit_predict([("draw/VERB", text) for text in texts])
    assert labels[0] == labels[1] != labels[2]


def test_size_quantisation_and_senses_of_frequent_words(live, tmp_path, path):
    live.save(tmp_path / "a", size=150, quantize=True, sense_words=3, min_uses=2)
    small = Lexicon.load(tmp_path / "a")
    assert small.words == live.words[:150] and small.find(live.words[150]) == -1
    assert_allclose(small.vectors, live.vectors[:150], atol=live.vectors.max() / 250)
    assert (tmp_path / "a").stat().st_size < path.stat().st_size / 8
    encoder = cd.PhraseEncoder(small, senses="auto").fit()
    assert sum(bool(encoder.describe_senses(word)) for word in small.words) == 3
    with pytest.raises(UnknownWordError):
        encoder.transform([live.words[150]])


def test_vocabulary_keeps_the_results_for_its_words(corpus, live, tmp_path):
    live.save(tmp_path / "a", ["dog", "cat", "chase", "draw/VERB"])
    X, small = [["Dogs chased a cat.", "The cat drew a dog."]], Lexicon.load(tmp_path / "a")
    for model in ("copy-object", "kintsch", "best"):
        assert_allclose(predictions(small, model, X), predictions(corpus, model, X), atol=1e-6)
    assert small.find("fox") == -1


class MaxComposer(cd.Composer):
    def combine(self, u, v):
        return np.maximum(u, v)


def test_dump_with_a_users_composer_and_a_classifier_needs_no_other_file(live, tmp_path):
    live.save(tmp_path / "a", size=300)
    encoder = cd.PhraseEncoder(Lexicon.load(tmp_path / "a"), handle_unknown="ignore")
    X, y = ["Dogs chase cats.", "An artist drew a picture."] * 2, [0, 1] * 2
    model = make_pipeline(encoder, MaxComposer(), LogisticRegression()).fit(X, y)
    expected, size = model.predict_proba(X), (tmp_path / "a").stat().st_size
    joblib.dump(model, dump := io.BytesIO())
    del model, encoder
    (tmp_path / "a").unlink()
    cd.clear_cache()
    assert size < dump.tell() < 1.1 * size
    assert_array_equal(joblib.load(io.BytesIO(dump.getvalue())).predict_proba(X), expected)


def test_lexicon_is_shared_by_clones_and_serves_workers(stored, pairs):
    model = make_model(stored, "additive")
    assert clone(model)["words"].corpus is stored
    assert pickle.loads(pickle.dumps(stored)).fingerprint == stored.fingerprint
    grid = {"words__space": ["default", "best", cd.JoinedSpace()]}
    scores = GridSearchCV(model, grid, cv=2, n_jobs=2).fit(*pairs).cv_results_["mean_test_score"]
    assert scores[0] != scores[1] == scores[2]


@pytest.mark.parametrize(
    "settings",
    [{"space": cd.CountSpace(7)}, {"active_only": True}, {"senses": "auto", "context": "sentence"}],
)
def test_what_was_not_stored_is_refused(stored, settings):
    with pytest.raises(CorpusError, match="does not hold"):
        cd.PhraseEncoder(stored, **settings).fit_transform(["Dogs chase cats."])


def test_other_and_damaged_files(live, path, tmp_path):
    (other := tmp_path / "notes").write_text("mine")
    with pytest.raises(FileExistsError):
        live.save(other)
    with pytest.raises(FormatError, match="notes: this is not a lexicon"):
        Lexicon.load(other)
    other.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(FormatError, match=r"notes: .*damaged or truncated"):
        Lexicon.load(other)


@pytest.mark.parametrize("model", ["additive", "relational", "best"])
@pytest.mark.parametrize("senses", [False, True])
def test_many_pairs_are_scored_in_batches_alike(corpus, pairs, model, senses, monkeypatch):
    X = pairs[0][:30]
    expected = predictions(corpus, model, X, senses=senses)
    monkeypatch.setattr("sklearn_compdist.phrases._encoded.BATCH_ELEMENTS", 10_000)
    monkeypatch.setattr("sklearn_compdist.compose._base._MAX_PAIR_ELEMENTS", 10_000)
    assert_allclose(predictions(corpus, model, X, senses=senses), expected, atol=1e-6)


def test_pairs_that_are_composed_on_demand_act_as_their_array(corpus, pairs, monkeypatch):
    model = make_model(corpus, "additive")[:-1].fit(pairs[0])
    expected = model.transform(pairs[0])
    monkeypatch.setattr("sklearn_compdist.compose._base._MAX_PAIR_ELEMENTS", 10)
    lazy = model.transform(pairs[0])
    assert not isinstance(lazy, np.ndarray) and lazy.shape == expected.shape
    for key in (3, slice(2, 5), (slice(None), 1), ([4, 1], 0), (2, 1, 5)):
        assert_allclose(lazy[key], expected[key])
    assert_allclose(np.asarray(lazy), expected)
