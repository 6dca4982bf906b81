import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.decomposition import TruncatedSVD

from sklearn_compdist import (
    CopyObjectComposer,
    CountSpace,
    Phrase,
    PhraseEncoder,
    WardPearsonSenseInducer,
)

WORDS = ["old/ADJ", "artist/NOUN", "draw/VERB", "picture/NOUN"]
PHRASE = Phrase(subject_adjective="old", subject="artist", verb="draw", object="picture")
NEIGHBOURS = {
    "dependency": [[1], [0, 2], [1, 3], [2]],
    "window": [[1, 2], [0, 2, 3], [0, 1, 3], [1, 2]],
    "sentence": [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]],
}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def mean_context_word(corpus, space):
    is_content = np.isin(corpus.word_tags, ["NOUN", "VERB", "ADJ", "ADV"])
    ids = np.flatnonzero(is_content[: len(space.vectors_)])
    return np.average(unit(space.vectors_[ids]), axis=0, weights=corpus.word_counts[ids])


@pytest.mark.parametrize("context", NEIGHBOURS)
@pytest.mark.parametrize("reducer", [None, TruncatedSVD(10)], ids=["counts", "signed"])
def test_shifted_vectors_follow_the_formula(corpus, context, reducer):
    encoder = PhraseEncoder(
        corpus, space=CountSpace(reducer=reducer), senses="auto", context=context
    ).fit()
    encoded, plain = encoder.transform([PHRASE]), encoder.space_.transform(WORDS)
    for place, weight in enumerate([0.6, 0.6, 4, 0.6]):
        centroids = encoder.lexicon_.inventory.senses(WORDS[place]).centroids
        around = unit(plain[NEIGHBOURS[context][place]]).mean(axis=0)
        correlations = np.array([np.corrcoef(around, centroid)[0, 1] for centroid in centroids])
        shares = softmax(correlations / 0.2)
        weight *= max(shares @ correlations, 0)
        shift = shares @ centroids - mean_context_word(corpus, encoder.space_)
        shift = np.maximum(shift, 0) if reducer is None else shift
        expected = unit(unit(plain[place]) + weight * unit(shift)) * np.linalg.norm(plain[place])
        assert_allclose(encoded.toarray()[0, place], expected, atol=1e-4)
        assert encoded.senses[0, place] == correlations.argmax()


def test_centroids_average_unit_vectors_of_linked_words(corpus):
    inventory = PhraseEncoder(corpus, senses="auto").fit().lexicon_.inventory
    senses = inventory.senses("draw/VERB")
    counts = inventory.context_counts(senses.positions).toarray()
    contexts = counts @ unit(inventory.space.vectors_ + 1e-30) / counts.sum(axis=1, keepdims=True)
    assert inventory.context == "dependency" and len(senses.centroids) == 50
    assert_allclose(senses.centroids[3], contexts[senses.labels == 3].mean(axis=0), atol=1e-5)


def test_a_rare_word_gets_the_senses_that_its_contexts_allow(corpus):
    encoder = PhraseEncoder(corpus, senses="auto", max_contexts=12).fit()
    assert 5 < len(encoder.describe_senses("draw")) < 12


def test_zero_weights_leave_the_plain_vectors(space):
    encoder = PhraseEncoder(space=space, senses="auto", head_weight=0, dependent_weight=0)
    assert_allclose(encoder.fit_transform([PHRASE]).toarray()[0], space.transform(WORDS), rtol=1e-6)


def test_soft_centroids_approach_the_hard_choice(space):
    encoder = PhraseEncoder(space=space, senses=WardPearsonSenseInducer(), sense_vectors="centroid")
    hard, cold, warm = (
        encoder.set_params(temperature=temperature).fit_transform([PHRASE]).toarray()
        for temperature in (0, 1e-9, 1)
    )
    assert_array_equal(cold, hard)
    assert not np.allclose(warm, hard)


def test_an_unknown_neighbour_is_no_context(space):
    encoder = PhraseEncoder(space=space, senses="auto", handle_unknown="mean").fit()
    encoded = encoder.transform([Phrase(verb="draw", object="snark")])
    assert_array_equal(encoded.toarray()[0, 0], space.transform(["draw/VERB"])[0])


@pytest.mark.parametrize(
    "name, value",
    [("senses", "many"), ("sense_vectors", "own"), ("temperature", -1), ("head_weight", np.nan)],
)
def test_bad_parameters_are_named(corpus, name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        PhraseEncoder(corpus, **{name: value}).fit()


@pytest.mark.parametrize("share", [0.2, 0.5, 1])
def test_a_senses_tensor_learns_from_its_nearest_senses(space, share):
    encoder = PhraseEncoder(space=space, senses="auto", tensor_share=share).fit()
    encoded = encoder.transform([Phrase(subject="artist", verb="draw", object="picture")])
    uses = encoder.lexicon_.uses(space.find("draw/VERB"), ("subject", "object"))
    centroids = encoder.lexicon_.inventory.senses("draw/VERB").centroids
    pooled = np.zeros(len(uses.senses), bool)
    for sense in np.argsort(-np.corrcoef(centroids)[encoded.senses[0, 1]]):
        if pooled.mean() < share:
            pooled |= uses.senses == sense
    subjects, objects = space.vectors_[uses.arguments[pooled].T].astype(float)
    s, _, o = encoded.toarray()[0]
    expected = o * ((subjects.T @ objects).T @ s)
    assert_allclose(CopyObjectComposer().fit_transform(encoded)[0], expected, rtol=1e-5)
