"""Under its defaults no model loses what a sentence says."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import sklearn_compdist as cd
from sklearn_compdist import Phrase
from sklearn_compdist.compose._fallback import negate
from sklearn_compdist.experiments import MODELS, make_model
from sklearn_compdist.inspection import explain

COMPOSING = [*MODELS[1:], "best"]
TENSOR_MODELS = [
    *("relational", "kronecker", "copy-subject", "copy-object", "regression", "tensor-product"),
    *("frobenius-additive", "frobenius-multiplicative", "frobenius-outer"),
    "practical-lexical-function",
]
DIFFERENT = [
    ("is safe", "is not safe"),
    ("The bridge is safe.", "The bridge is not safe."),
    ("went up", "went down"),
    ("Prices went up.", "Prices went down."),
    ("with sugar", "without sugar"),
    ("I like coffee with sugar.", "I like coffee without sugar."),
    ("10 dollars", "9000 dollars"),
    ("He paid 10 dollars.", "He paid 9000 dollars."),
    ("IT department", "the department"),
    ("All dogs bark.", "Some dogs bark."),
]
SWAPPED = [
    ("The dog bit the man.", "The man bit the dog."),
    ("The man said that the dog chased a cat.", "The man said that the cat chased a dog."),
]
WORDS = """the a dog cats man chased is was by not never no that which and or does too to up in of
    without old red 12 she said snark gave very , . ! ? 's $ é 猫"""
texts = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=40).map(" ".join)


@pytest.fixture(scope="module")
def english():
    return cd.Lexicon.load("english")


@pytest.fixture(params=[None, "en_core_web_sm"])
def parser(request):
    if request.param:
        pytest.importorskip(request.param)
    return request.param


def fitted(lexicon, model, parser=None):
    return make_model(lexicon, model).set_params(words__parser=parser).fit([["dog", "cat"]])


@pytest.mark.parametrize("model", COMPOSING)
def test_small_words_count_and_a_text_equals_itself(english, model, parser):
    pipeline = fitted(english, model, parser)
    assert pipeline.predict(DIFFERENT).max() < 0.9995
    same = [[text, text] for pair in DIFFERENT + SWAPPED for text in pair]
    assert_allclose(pipeline.predict(same), 1, atol=1e-6)


@pytest.mark.parametrize("model", [*TENSOR_MODELS, "best"])
def test_swapped_roles_differ_at_any_depth(english, model, parser):
    # These two treat the nouns alike but for V × o and Vᵀ × s, which vary little with the noun.
    is_faint = model in ("frobenius-multiplicative", "practical-lexical-function")
    limit = 0.99999 if is_faint else 0.9995
    assert fitted(english, model, parser).predict(SWAPPED).max() < limit


@pytest.mark.parametrize("model", COMPOSING)
def test_any_text_equals_itself_and_meets_any_other(corpus, model):
    pipeline = fitted(corpus, model)

    @given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
    def check(pairs):
        rows = [row for a, b in pairs for row in ([a, a], [a, b], [b, a])]
        same, there, back = pipeline.predict(rows).reshape(-1, 3).T
        assert_allclose(same, 1, atol=1e-6)
        assert_allclose(there, back, atol=1e-6)
        assert_allclose(pipeline.predict(rows[1:2]), there[:1], atol=1e-5)

    check()


def test_negation_is_an_operator_on_what_it_governs(space):
    model = make_pipeline(cd.PhraseEncoder(space=space), cd.AdditiveComposer())
    texts = ["Dogs chased cats.", "Dogs did not chase cats.", "Dogs chased no cats."]
    plain, verb_negated, noun_negated = model.fit_transform(texts)
    dog, chase, cat = space.transform(["dog", "chase", "cat"])
    assert_allclose(verb_negated, negate(plain[None])[0])
    assert_allclose(noun_negated, dog + chase + negate(cat[None])[0], rtol=1e-6)
    assert_allclose(negate(negate(plain[None]))[0], plain)


@given(st.lists(texts, min_size=1, max_size=4), st.booleans())
def test_the_quick_sum_is_that_of_the_walk_over_the_tree(space, texts, normalize):
    class Walking(cd.AdditiveComposer):
        pass

    encoded = cd.PhraseEncoder(space=space, handle_unknown="spelling").fit_transform(texts)
    expected = Walking(normalize=normalize).fit_transform(encoded)
    found = cd.AdditiveComposer(normalize=normalize).fit_transform(encoded)
    assert_allclose(found, expected, atol=1e-9)


def test_relative_clauses_follow_the_frobenius_formulas(corpus, space):
    model = make_pipeline(cd.PhraseEncoder(space=space), cd.CopyObjectComposer())
    _, arguments = corpus.arguments("chase/VERB", ["subject", "object"])
    V = space.vectors_[arguments[:, 0]].T.astype(float) @ space.vectors_[arguments[:, 1]]
    dog, cat = space.transform(["dog", "cat"])
    phrases = [
        Phrase(noun="dog", relative=Phrase(verb="chase", object="cat")),
        Phrase(noun="cat", relative=Phrase(subject="dog", verb="chase")),
    ]
    assert_allclose(model.fit_transform(phrases), [dog * (V @ cat), cat * (dog @ V)], rtol=1e-5)


def test_ellipsis_equals_the_full_sentence(space):
    model = make_pipeline(cd.PhraseEncoder(space=space), cd.CopySubjectComposer())
    texts = ["Dogs chase cats and hounds do too.", "Dogs chase cats and hounds chase cats."]
    assert_allclose(*model.fit_transform(texts))


def test_a_phrase_holds_phrases_and_reads_its_roles_back():
    inner = Phrase(subject_adjective="old", subject="dog", verb="chase", object="cat")
    outer = Phrase(subject=Phrase(adjective="tired", noun="farmer"), verb="say", object=inner)
    assert (outer.object, outer.subject.noun, outer.verb) == (inner, "farmer", "say")
    assert (inner.subject, inner.subject_adjective, inner.object_adjective) == ("dog", "old", None)
    assert str(outer.grammar) == "adjective-subject-verb-adjective-subject-clause-object"
    assert outer.grammar.heads == (1, 2, -1, 4, 5, 2, 5)
    with pytest.raises(ValueError, match="lacks its subject or its object"):
        Phrase(noun="dog", relative=inner)


def test_fallbacks_are_counted_and_explained(corpus):
    X = [["Dogs chased a cat.", "Hounds hunted a fox."], ["the farm dog", "the old dog"]]
    model = make_model(corpus, "copy-object").fit(X)
    assert model["compose"].fallbacks(model["words"].transform(X)).tolist() == [False, True]
    assert [word.fell_back for word in explain(model, *X[1]).phrases[0]] == [False, True]
    embedded = explain(model, "Men said that dogs chased cats.", "dog").phrases[0][3]
    assert embedded.word == "chase/VERB" and embedded.n_tensor_uses > 100


def test_senses_take_the_evidence_of_the_whole_sentence(corpus):
    texts = [
        "This plant is near green ferns and shrubs.",
        "This plant is near mills and factories.",
    ]
    encoder = cd.PhraseEncoder(corpus, senses=cd.WardPearsonSenseInducer(max_senses=2))
    encoder.set_params(context="sentence", handle_unknown="ignore")
    leafy, industrial = (dict(words) for words in encoder.fit_transform(texts).word_senses())
    assert {leafy["plant"], industrial["plant"]} == {0, 1}
    assert np.unique([leafy["This"], industrial["and"]]).tolist() == [-1]
