"""Each tensor composer against a dense, literal version of its equation."""

from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator

from sklearn_compdist import (
    AdditiveComposer,
    CopyObjectComposer,
    CopySubjectComposer,
    CosineSimilarity,
    CountSpace,
    FrobeniusComposer,
    KroneckerComposer,
    KroneckerTensor,
    PearsonSimilarity,
    Phrase,
    PhraseEncoder,
    PracticalLexicalFunctionComposer,
    RelationalComposer,
    WardPearsonSenseInducer,
)
from sklearn_compdist.compose import _parts
from sklearn_compdist.exceptions import PhraseShapeError

SVO, SV, VO, AN = "subject verb object", "subject verb", "verb object", "adjective noun"
SVIO, VIO = "subject verb indirect_object object", "verb indirect_object object"
TEXTS = {
    SVO: ["artist draw picture", "show draw crowd", "dog chase cat", "child play football"],
    SV: ["horse run", "market boom", "drum boom", "dog run"],
    VO: ["draw picture", "draw crowd", "chase cat", "play football"],
    AN: ["old dog", "old horse", "big dog", "big market"],
    SVIO: ["bank give client money", "child give dog picture"],
    VIO: ["give client money", "give dog picture"],
}
ROLES = {SV: ("subject",), AN: ("noun",), SVO: ("subject", "object"), VO: ("subject", "object")}
ROLES[SVIO] = ROLES[VIO] = ("subject", "object", "indirect_object")
outer = np.multiply.outer

# Each formula takes the dense tensor and then the vectors of the words.
FORMULAS = [
    (RelationalComposer(), SVO, lambda V, s, v, o: outer(s, o) * V),
    (RelationalComposer(), VO, lambda V, v, o: V @ o),
    (RelationalComposer(), SVIO, lambda V, s, v, i, o: outer(outer(s, o), i) * V),
    (RelationalComposer(KroneckerTensor()), SVO, lambda V, s, v, o: outer(s, o) * outer(v, v)),
    (KroneckerComposer(), SVO, lambda V, s, v, o: outer(s, o) * outer(v, v)),
    (KroneckerComposer(), SV, lambda V, s, v: s * v),
    (KroneckerComposer(), AN, lambda V, a, n: n * a),
    (KroneckerComposer(), SVIO, lambda V, s, v, i, o: outer(outer(s * v, o * v), i * v)),
    (CopySubjectComposer(), SVO, lambda V, s, v, o: s * (V @ o)),
    (CopySubjectComposer(), VO, lambda V, v, o: V @ o),
    (CopySubjectComposer(), SVIO, lambda V, s, v, i, o: s * (V @ i @ o)),
    (CopySubjectComposer(), VIO, lambda V, v, i, o: V @ i @ o),
    (CopyObjectComposer(), SVO, lambda V, s, v, o: o * (V.T @ s)),
    (CopyObjectComposer(), VO, lambda V, v, o: V * o),
    (CopyObjectComposer(verb_phrase="vector"), VO, lambda V, v, o: (V * o).sum(axis=0)),
    (CopyObjectComposer(), SVIO, lambda V, s, v, i, o: o * (s @ (V @ i))),
    (CopyObjectComposer(), VIO, lambda V, v, i, o: o * (V @ i).sum(axis=0)),
    (CopyObjectComposer(KroneckerTensor()), SVO, lambda V, s, v, o: o * (outer(v, v) @ s)),
]
for combination, join in {
    "additive": np.add,
    "multiplicative": np.multiply,
    "outer": outer,
}.items():
    both = FrobeniusComposer(combination=combination)
    FORMULAS += [
        (both, SVO, lambda V, s, v, o, f=join: f(s * (V @ o), o * (V.T @ s))),
        (both, VO, lambda V, v, o, f=join: f(V @ o, o * V.sum(axis=0))),
        (both, SV, lambda V, s, v, f=join: f(s * V, s * V)),
        (both, AN, lambda V, a, n, f=join: f(n * V, n * V)),
        (both, SVIO, lambda V, s, v, i, o, f=join: f(s * (V @ i @ o), o * (s @ (V @ i)))),
    ]


def plus(own, *terms):
    return own + sum(term * np.linalg.norm(own) / (np.linalg.norm(term) or 1) for term in terms)


practical = PracticalLexicalFunctionComposer
FORMULAS += [
    (practical(), SVO, lambda V, s, v, o: plus(v, V @ o, V.T @ s)),
    (practical(), VO, lambda V, v, o: plus(v, V @ o)),
    (practical(), SVIO, lambda V, s, v, i, o: plus(v, V @ i @ o, s @ (V @ i), V.T @ s @ o)),
    (practical(), SV, lambda V, s, v: plus(v, s * V)),
    (practical(), AN, lambda V, a, n: plus(a, n * V)),
]
for make in (RelationalComposer, CopySubjectComposer, CopyObjectComposer):
    FORMULAS += [(make(), SV, lambda V, s, v: s * V), (make(), AN, lambda V, a, n: n * V)]


@pytest.fixture(scope="module", params=[None, WardPearsonSenseInducer()], ids=["plain", "senses"])
def encoder(request, space):
    return PhraseEncoder(space=space, senses=request.param, tensor_share=0).fit()


def encode(encoder, pattern, texts=None):
    return encoder.transform([Phrase.from_string(t, pattern) for t in texts or TEXTS[pattern]])


def dense_tensor(encoder, word, roles, sense, min_uses=5):
    positions, arguments = encoder.space.corpus_.arguments(word, roles)
    if sense >= 0:
        own = encoder.lexicon_.inventory.label(word, positions) == sense
        arguments = arguments[own] if own.sum() >= min_uses else arguments
    return sum(reduce(outer, encoder.space_.vectors_[use].astype(float)) for use in arguments)


def literal(encoder, pattern, formula, **options):
    encoded = encode(encoder, pattern)
    place = 0 if pattern == AN else pattern.split().index("verb")
    results = []
    for text, vectors, senses in zip(
        TEXTS[pattern], encoded.toarray(), encoded.senses, strict=True
    ):
        word = f"{text.split()[place]}/{'ADJ' if pattern == AN else 'VERB'}"
        tensor = dense_tensor(encoder, word, ROLES[pattern], senses[place], **options)
        results.append(formula(tensor, *vectors.astype(float)))
    return np.array(results)


@pytest.mark.parametrize("composer, pattern, formula", FORMULAS)
def test_equals_the_equation(encoder, composer, pattern, formula):
    expected = literal(encoder, pattern, formula)
    composed = composer.fit_transform(encode(encoder, pattern))
    assert composed.shape == expected.shape
    assert_allclose(np.asarray(composed), expected, rtol=1e-4)

    index = np.argwhere(np.ones((len(expected),) * 2))
    flat = expected.reshape(len(expected), -1)
    unit = flat / np.linalg.norm(flat, axis=1, keepdims=True)
    assert_allclose(CosineSimilarity().predict(composed[index]), (unit @ unit.T).ravel(), atol=1e-5)
    assert_allclose(
        PearsonSimilarity().predict(composed[index]), np.corrcoef(flat).ravel(), atol=1e-5
    )


def test_matrices_too_large_to_build_give_the_same_products(encoder, monkeypatch):
    composed = RelationalComposer().fit_transform(encode(encoder, SVO))
    expected = composed.inner(composed[::-1])
    monkeypatch.setattr(_parts, "_MAX_MATRIX_ELEMENTS", 0)
    assert_allclose(composed.inner(composed[::-1]), expected, rtol=1e-5)


def test_products_of_many_phrases_in_a_dimension_that_fills_no_block(corpus, pairs, monkeypatch):
    monkeypatch.setattr(_parts, "_PHRASES_PER_PASS", 2)
    monkeypatch.setattr(_parts, "_ELEMENTS_PER_BATCH", 35)
    encoded = PhraseEncoder(corpus, space=CountSpace(7)).fit_transform(pairs[0])
    composed = RelationalComposer().fit_transform(encoded)
    dense = composed.toarray()
    assert_allclose(composed.inner(composed[:, ::-1]), (dense * dense[:, ::-1]).sum(axis=(2, 3)))


def test_a_rare_sense_takes_the_whole_tensor(encoder):
    expected = literal(encoder, SVO, lambda V, s, v, o: s * (V @ o), min_uses=10**6)
    composed = CopySubjectComposer(min_uses=10**6).fit_transform(encode(encoder, SVO))
    assert_allclose(composed, expected, rtol=1e-4)


@pytest.mark.parametrize("modifier, join", [(None, np.multiply), (AdditiveComposer(), np.add)])
def test_modifier_joins_adjectives_to_their_nouns(encoder, modifier, join):
    pattern = "adjective subject verb adjective object"
    encoded = encode(encoder, pattern, ["old dog chase big cat"])
    a, s, _, b, o = encoded.toarray()[0].astype(float)
    V = dense_tensor(encoder, "chase/VERB", ROLES[SVO], encoded.senses[0, 2])
    composed = CopyObjectComposer(modifier=modifier).fit_transform(encoded)
    assert_allclose(composed[0], join(b, o) * (V.T @ join(a, s)), rtol=1e-4)


def test_modifier_may_be_a_tensor_composer(encoder):
    encoded = encode(encoder, "adjective subject verb", ["old dog run"])
    _, s, v = encoded.toarray()[0]
    nouns = dense_tensor(encoder, "old/ADJ", ("noun",), encoded.senses[0, 0])
    composed = KroneckerComposer(modifier=RelationalComposer()).fit_transform(encoded)
    assert_allclose(composed[0], s * nouns * v, rtol=1e-4)


def test_a_verb_never_seen_with_its_arguments_takes_its_kronecker_tensor(encoder):
    encoded = encode(encoder, SVO, ["dog boom cat"])
    s, v, o = encoded.toarray()[0]
    assert_allclose(CopySubjectComposer().fit_transform(encoded)[0], s * v * (v @ o), rtol=1e-4)


def test_any_arity_shares_one_space(encoder):
    phrases = [Phrase.from_string(texts[0], pattern) for pattern, texts in TEXTS.items()]
    encoded = encoder.transform([*phrases, Phrase(word="dog")])
    composed = CopyObjectComposer(verb_phrase="vector").fit_transform(encoded)
    assert composed.shape == (7, 24)
    assert_allclose(composed[-1], encoder.space_.transform(["dog"])[0])


@pytest.mark.parametrize(
    "composer",
    [CopySubjectComposer(), CopyObjectComposer()]
    + [FrobeniusComposer(combination=name) for name in ("additive", "multiplicative", "outer")],
)
def test_intransitive_sentences_compare_with_transitive_ones(encoder, composer):
    long = Phrase(subject="child", verb="play", object="football")
    pairs = [[Phrase.from_string(text, SV), long] for text in ("boy play", "market boom")]
    near, far = CosineSimilarity().predict(composer.fit_transform(encoder.transform(pairs)))
    assert near > far


def test_vectors_and_matrices_keep_their_places_in_one_batch(encoder):
    texts = [(SVO, "dog chase cat"), (SV, "horse run"), (SVO, "show draw crowd"), (AN, "old dog")]
    encoded = encoder.transform([Phrase.from_string(text, pattern) for pattern, text in texts])
    composer = RelationalComposer().fit(encoded)
    order = np.array([3, 0, 1, 3])
    together = composer.transform(encoded[order])
    for place, phrase in enumerate(order):
        assert_allclose(together[place], composer.transform(encoded[phrase : phrase + 1])[0])


class MeanTensor(BaseEstimator):
    def fit(self, contexts, y=None):
        self.matrix_ = contexts[:, 0].T @ contexts[:, 1] / len(contexts)
        return self

    def toarray(self):
        return self.matrix_


@pytest.mark.parametrize("make", [RelationalComposer, CopyObjectComposer])
def test_a_builder_of_ones_own(encoder, make):
    pairs = encode(encoder, SVO)[np.array([[0, 1], [2, 3]])]
    ours, theirs = (make(tensor).fit_transform(pairs) for tensor in (None, MeanTensor()))
    assert_allclose(CosineSimilarity().predict(theirs), CosineSimilarity().predict(ours), atol=1e-5)
    assert np.asarray(theirs).sum() < np.asarray(ours).sum()


def test_shapes_with_no_meaning_are_refused(encoder):
    with pytest.raises(PhraseShapeError, match="verb-object"):
        KroneckerComposer().fit_transform(encode(encoder, VO))
    with pytest.raises(PhraseShapeError, match="noun-noun"):
        CopyObjectComposer().fit_transform(encode(encoder, "noun noun", ["football team"]))
    mixed = [[Phrase.from_string(TEXTS[pattern][0], pattern) for pattern in (SV, SVO)]]
    with pytest.raises(PhraseShapeError, match="Row 0 pairs"):
        CosineSimilarity().predict(RelationalComposer().fit_transform(encoder.transform(mixed)))
    with pytest.raises(TypeError, match="PhraseEncoder"):
        RelationalComposer().fit(np.ones((2, 3, 4)))
