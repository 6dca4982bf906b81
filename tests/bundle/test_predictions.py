"""A bundle gives the results of its pipeline, or refuses."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import sklearn_compdist as cd
from sklearn_compdist import Phrase, PhraseEncoder, load_bundle, save_bundle
from sklearn_compdist.bundle._steps import CLASSES
from sklearn_compdist.exceptions import CorpusError, PhraseShapeError, UnknownWordError

NOUNS, VERBS = ["artist", "crowd", "picture", "dog", "cat"], ["draw", "chase", "give"]
WORDS = [*NOUNS, *VERBS, "old"]
SHAPES = [
    "subject verb object",
    "subject verb",
    "verb object",
    "adjective noun",
    "noun noun",
    "adjective subject verb adjective object",
    "subject verb indirect_object object",
]
SENTENCES = [
    "The old dogs chased a cat.",
    "A cat was chased by the old dogs!",
    "Artists have drawn pictures",
    "The artist didn’t draw the crowd's (old) picture.",
    "DOGS chase cats. Cats, dogs and artists drew a crowd",
    '"dog-cat" [picture]',
    "draw/NOUN",
    "dog's",
]
COMPOSERS = [
    *(cls() for cls in CLASSES.values() if issubclass(cls, cd.Composer)),
    cd.WeightedAdditiveComposer("learn", "learn", relations=["object"], max_examples=50),
    cd.FullAdditiveComposer(np.eye(24)[::-1], np.eye(24).tolist()),
    cd.CopyObjectComposer(cd.KroneckerTensor(), modifier=cd.KintschComposer(5, 2)),
    cd.RegressionComposer(verb_phrase="vector", max_examples=9, modifier=cd.RegressionComposer()),
]


def random_pairs(shape, n=12):
    rng = np.random.default_rng(0)
    options = [{"verb": VERBS, "adjective": ["old", "dog"]}.get(r, NOUNS) for r in shape.split()]
    texts = [" ".join(rng.choice(words) for words in options) for _ in range(2 * n)]
    return np.array([Phrase.from_string(text, shape) for text in texts]).reshape(n, 2)


@pytest.fixture
def export(tmp_path):
    def export(pipeline, vocabulary=WORDS, **options):
        save_bundle(pipeline, tmp_path / "model.bundle", vocabulary)
        return load_bundle(tmp_path / "model.bundle", **options)

    return export


def assert_same_predictions(pipeline, bundle):
    n_compared = 0
    for shape in SHAPES:
        X = random_pairs(shape)
        try:
            expected = pipeline.predict(X)
        except PhraseShapeError:
            with pytest.raises(PhraseShapeError):
                bundle.predict(X)
        else:
            assert_allclose(bundle.predict(X), expected, atol=1e-9)
            n_compared += np.ptp(expected) > 0
    assert n_compared >= 4


def fitted(*steps):
    return make_pipeline(*steps).fit(random_pairs(SHAPES[0]))


@pytest.mark.parametrize("senses", [None, cd.WardPearsonSenseInducer()], ids=["plain", "senses"])
@pytest.mark.parametrize("composer", COMPOSERS, ids=lambda composer: type(composer).__name__)
def test_every_composer(composer, senses, space, export):
    encoder = PhraseEncoder(space=space, senses=senses, max_contexts=100)
    pipeline = fitted(encoder, clone(composer), cd.CosineSimilarity())
    assert_same_predictions(pipeline, export(pipeline))


@pytest.mark.parametrize(
    "options",
    [
        {"senses": "auto"},
        {"senses": "auto", "tensor_share": 0, "context": "window", "window": 1},
        {"senses": KMeans(3, n_init=1), "sense_vectors": "centroid", "temperature": 0},
        {"senses": DBSCAN(0.2, metric="cosine"), "active_only": True, "head_weight": 1},
    ],
)
def test_any_senses(options, space, export):
    encoder = PhraseEncoder(space=space, max_contexts=100, **options)
    pipeline = fitted(encoder, cd.CopySubjectComposer(), cd.PearsonSimilarity())
    bundle, X = export(pipeline), random_pairs(SHAPES[0])
    assert_same_predictions(pipeline, bundle)
    assert_array_equal(bundle[0].transform(X).senses, encoder.transform(X).senses)


def test_similarity_keeps_its_parameters(space, export):
    similarity = cd.ConfusionSimilarity(prior=np.arange(1, 25))
    pipeline = fitted(PhraseEncoder(space=space), cd.RelationalComposer(), similarity)
    assert_same_predictions(pipeline, export(pipeline))


@pytest.fixture(params=["count", "joined", "pretrained"])
def any_space(request, space):
    if request.param == "pretrained":
        lemmas = list(dict.fromkeys(word.rpartition("/")[0] for word in space.words_))
        return cd.PretrainedSpace(np.random.default_rng(0).normal(size=(len(lemmas), 8)), lemmas)
    parts = [cd.CountSpace(12), cd.CountSpace(12, context="dependency")]
    return space if request.param == "count" else cd.JoinedSpace(parts)


@pytest.mark.parametrize("composer", [None, cd.KintschComposer(), cd.RegressionComposer()])
def test_substitution_in_every_space(composer, any_space, corpus, export):
    encoder = PhraseEncoder(corpus, space=any_space)
    pipeline = fitted(encoder, "passthrough", cd.SubstitutionSimilarity(composer))
    assert_same_predictions(pipeline, export(pipeline))


@pytest.mark.parametrize("senses", [None, cd.WardPearsonSenseInducer()])
def test_sentences_and_inflected_forms(senses, any_space, corpus, export):
    encoder = PhraseEncoder(
        corpus, space=any_space, senses=senses, max_contexts=100, handle_unknown="ignore"
    )
    pipeline = fitted(encoder, cd.WeightedAdditiveComposer())
    assert_allclose(export(pipeline).transform(SENTENCES), pipeline.transform(SENTENCES))


def test_words_of_pairs_form_new_phrases(space, export):
    X = [["Dogs chased a cat", "artist draw picture"]]
    encoder = PhraseEncoder(space=space, pattern="subject verb object")
    pipeline = make_pipeline(encoder, cd.CopyObjectComposer(), cd.CosineSimilarity()).fit(X)
    new = [["Pictures were drawn by cats", "the dog draws an artist"], ["cat chase dog"] * 2]
    assert_allclose(export(pipeline, X).predict(new), pipeline.predict(new))


def test_word_outside_the_vocabulary_follows_the_policy(any_space, corpus, export):
    bundle = export(fitted(PhraseEncoder(corpus, space=any_space), cd.CopySubjectComposer()))
    # "fox" has a vector, and is in the bundle as an argument of "chase".
    texts = ["fox", "snark", "Dogs chased foxes.", "fox/NOUN", Phrase(subject="fox", verb="chase")]
    for text in texts:
        with pytest.raises(UnknownWordError, match="has no vector"):
            bundle.transform([text])
    bundle.set_params(phraseencoder__handle_unknown="spelling").fit(texts)
    assert cd.coverage_scorer(bundle, [*texts, "dog"]) == pytest.approx(1 / 6)


@pytest.mark.parametrize("policy", ["ignore", "mean", "spelling"])
def test_listed_word_without_a_vector_follows_the_policy(policy, space, export):
    pipeline = fitted(PhraseEncoder(space=space, handle_unknown=policy), cd.KintschComposer())
    bundle, X = export(pipeline, ["Snarks chased a cat", "dog"]), ["snarks chase dogs", "dog", ""]
    assert_allclose(bundle.transform(X), pipeline.transform(X))
    assert cd.coverage_scorer(bundle, X) == pytest.approx(1 / 3)


def test_letter_case_and_joined_words_of_pretrained_vectors(export):
    words = ["dog", "Dog", "cat", "dog-cat", "Paris", "the"]
    encoder = PhraseEncoder(space=cd.PretrainedSpace(np.eye(6), words), handle_unknown="ignore")
    pipeline = make_pipeline(encoder, cd.AdditiveComposer()).fit(["dog"])
    bundle, X = export(pipeline, {"dog", "cat", "paris"}), ["Dog", "DOG", "cat-dog", "the Paris"]
    assert_array_equal(bundle.transform(X), pipeline.transform(X))


def test_form_that_is_also_another_word(export, tmp_path):
    rows = ["spell spell VERB", "spelling spell VERB", *["spelling spelling NOUN"] * 3]
    lines = ("1 we we PRON _ _ 2 dep _ _\n2 " + row + " _ _ 0 root _ _\n\n" for row in rows)
    (tmp_path / "tiny.conllu").write_text("".join(lines).replace(" ", "\t"))
    space = cd.PretrainedSpace(np.eye(2), ["spell", "spelling"])
    encoder = PhraseEncoder(cd.Corpus.from_conllu(tmp_path / "tiny.conllu"), space=space).fit()
    assert_array_equal(export(encoder, ["spell"]).transform(["Spelling."]), [[[0, 1]]])
    assert_array_equal(encoder.transform(["Spelling."]), [[[0, 1]]])


def test_untagged_corpus(export):
    corpus = cd.Corpus.from_sentences(["Der Hund jagt die Katze.", "Die Katze sieht den Hund."])
    encoder = PhraseEncoder(corpus, space=cd.CountSpace(min_count=1), senses="auto")
    X = ["Die Katze jagt den Hund!"]
    pipeline = make_pipeline(encoder, cd.AdditiveComposer()).fit(X)
    assert_allclose(export(pipeline, X).transform(X), pipeline.transform(X))


def test_parser_is_passed_again(space, export):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{}, {}]], {"POS": "VERB", "DEP": "ROOT"}, index=1)
    encoder, X = PhraseEncoder(space=space, parser=nlp), ["dogs chased"]
    pipeline = make_pipeline(encoder, cd.AdditiveComposer()).fit(X)
    with pytest.raises(ValueError, match="parses with 'a spaCy pipeline'"):
        export(pipeline)
    assert_allclose(export(pipeline, parser=nlp).transform(X), pipeline.transform(X))


def test_featuriser_keeps_its_output_and_serves_a_classifier(space, export):
    pipeline = fitted(PhraseEncoder(space=space), cd.AdditiveComposer())
    bundle = export(make_pipeline(pipeline).set_output(transform="pandas"))
    X, y = ["Dogs chase cats", "An artist drew a picture"] * 2, [0, 1] * 2
    assert bundle.transform(X).equals(pipeline.transform(X))
    assert pickle.loads(pickle.dumps(bundle)).transform(X).equals(pipeline.transform(X))
    assert cross_val_score(make_pipeline(bundle, LogisticRegression()), X, y, cv=2).min() == 1


def test_search_is_exported_as_its_best_pipeline(space, pairs, export):
    pipeline = make_pipeline(
        PhraseEncoder(space=space), cd.CombinedComposer(), cd.CosineSimilarity()
    )
    search = GridSearchCV(pipeline, {"combinedcomposer__alpha": np.array([0.5, 1])}, cv=2)
    X, y = pairs
    assert_allclose(export(search.fit(X, y), X).predict(X), search.predict(X))


@pytest.mark.parametrize(
    "composer", [cd.CopyObjectComposer(), cd.KintschComposer(), cd.RegressionComposer()]
)
def test_steps_that_need_more_than_was_saved_are_refused(composer, space, export):
    encoder, X = export(fitted(PhraseEncoder(space=space)))[0], random_pairs(SHAPES[0])
    with pytest.raises(CorpusError, match="This lexicon does not hold"):
        make_pipeline(encoder, clone(composer)).fit_transform(X)
    with pytest.raises(CorpusError, match="fillers"):
        make_pipeline(encoder, cd.SubstitutionSimilarity()).fit(X).predict(X)
