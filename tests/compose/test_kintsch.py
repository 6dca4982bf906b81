import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_compdist import (
    KintschComposer,
    Phrase,
    PhraseEncoder,
    PretrainedSpace,
    WardPearsonSenseInducer,
)

HORSE, RUN, RIDE, PAINT = [0, 6, 2, 10, 4], [1, 8, 4, 4, 0], [2, 15, 7, 9, 1], [2, 16, 8, 7, 0]


@pytest.fixture
def toy():
    space = PretrainedSpace(
        np.array([HORSE, RUN, RIDE, PAINT]), words=["horse", "run", "ride", "paint"]
    )
    return PhraseEncoder(space=space, pattern="subject verb", handle_unknown="ignore").fit()


def test_the_horse_ran(toy):
    phrases = toy.transform(["horse run"])
    assert_array_equal(KintschComposer().fit_transform(phrases), [[3, 29, 13, 23, 5]])
    assert_array_equal(KintschComposer(1).fit_transform(phrases), [np.sum([HORSE, RUN, PAINT], 0)])
    everything = np.sum([HORSE, RUN, RIDE, PAINT], axis=0)
    assert_array_equal(KintschComposer(20, 20).fit_transform(phrases), [everything])


def test_a_corpus_word_is_not_its_own_neighbour_under_another_name(corpus, toy):
    encoder = PhraseEncoder(corpus, space=toy.space, pattern="subject verb")
    composed = KintschComposer().fit_transform(encoder.fit_transform(["horse run"]))
    assert_array_equal(composed, [[3, 29, 13, 23, 5]])


def test_an_unknown_verb_has_no_neighbours(toy):
    assert_array_equal(KintschComposer().fit_transform(toy.transform(["horse fly"])), [HORSE])


@pytest.mark.parametrize("senses", [None, WardPearsonSenseInducer()])
@pytest.mark.parametrize("m, k", [(20, 1), (5, 3), (4, 0)])
def test_equals_a_search_for_each_phrase(space, senses, m, k):
    vectors = space.vectors_.astype(float)

    def predicate(u, v, argument, verb):
        own = space.find(argument, "NOUN"), space.find(verb, "VERB")
        nearest = np.argsort(-cosine_similarity(vectors[[own[1]]], vectors)[0])
        neighbors = vectors[[row for row in nearest if row not in own][:m]]
        return u + v + neighbors[np.argsort(-cosine_similarity([u], neighbors)[0])[:k]].sum(axis=0)

    texts = ["artist draw picture", "show draw crowd", "dog chase cat", "child play football"]
    phrases = [Phrase.from_string(text, "subject verb object") for text in texts]
    encoded = PhraseEncoder(space=space, senses=senses).fit_transform(phrases)
    expected = [
        predicate(s, predicate(o, v, phrase.words[2], phrase.words[1]), *phrase.words[:2])
        for phrase, (s, v, o) in zip(phrases, encoded.toarray().astype(float), strict=True)
    ]
    assert_allclose(KintschComposer(m, k).fit_transform(encoded), expected, rtol=1e-6)


def test_bad_input(toy):
    with pytest.raises(TypeError, match="PhraseEncoder"):
        KintschComposer().fit([[HORSE, RUN]])
    with pytest.raises(ValueError, match="n_added"):
        KintschComposer(2, 3).fit(toy.transform(["horse run"]))
