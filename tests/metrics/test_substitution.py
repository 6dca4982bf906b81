import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from sklearn_compdist import (
    AdditiveComposer,
    Corpus,
    CosineSimilarity,
    CountSpace,
    Phrase,
    PhraseEncoder,
    PretrainedSpace,
    SubstitutionSimilarity,
)
from sklearn_compdist.exceptions import CorpusError


@pytest.fixture(scope="module")
def encoder(corpus):
    return PhraseEncoder(corpus, handle_unknown="mean").fit()


def cosine(u, v):
    return u @ v / (np.linalg.norm(u) * np.linalg.norm(v))


def slow_fit(corpus, vectors, head, role, filler, tag):
    def kernel(word):
        return np.exp(7 * min(cosine(vectors[word], vectors[filler]), 0.7))

    words = [i for i in range(len(vectors)) if corpus.word_tags[i] == tag]
    if role == "adjective":
        ids = np.arange(len(corpus.words))
        linked = corpus.count_contexts(corpus.occurrences(head), ids, len(ids), kind="dependency")
        attested = [word for word in linked.indices if word in words]
    else:
        attested = [word for word in corpus.arguments(head, [role])[1][:, 0] if word in words]
    at_large = np.average([kernel(word) for word in words], weights=corpus.word_counts[words])
    return np.log((sum(map(kernel, attested)) / at_large + 5) / (len(attested) + 5)) / 7


@pytest.mark.parametrize(
    "heads, fillers",
    [
        (("draw/VERB", "attract/VERB"), {"subject": ("artist", "show"), "object": ("crowd",) * 2}),
        (("dog/NOUN", "picture/NOUN"), {"adjective": ("old", "big")}),
    ],
)
def test_equals_the_formula(corpus, encoder, heads, fillers):
    vectors = encoder.space_.vectors_.astype(float)
    head_role, tag = ("verb", "NOUN") if "object" in fillers else ("noun", "ADJ")
    pair = [
        Phrase(**{head_role: heads[i]}, **{role: words[i] for role, words in fillers.items()})
        for i in (0, 1)
    ]
    swaps = np.zeros(2)
    for role, words in fillers.items():
        ids = [corpus.word_ids[f"{word}/{tag}"] for word in words]
        for i in (0, 1):
            fit = slow_fit(corpus, vectors, heads[i], role, ids[1 - i], tag)
            swaps[i] += cosine(*vectors[ids]) * fit / len(fillers)
    encoded = encoder.transform([pair, pair[::-1]])
    cosines = CosineSimilarity().predict(AdditiveComposer(normalize=True).fit_transform(encoded))
    assert abs(swaps.min()) > 1e-3
    predicted = SubstitutionSimilarity(weight=3).fit(encoded).predict(encoded)
    assert_allclose(predicted, cosines + 3 * swaps.min(), atol=1e-6)  # Cosines are float32.


def test_pairs_with_nothing_to_swap_get_their_cosine(encoder):
    encoded = encoder.transform(
        [
            ["dog", "cat"],
            [Phrase(subject="dog", verb="chase"), Phrase(verb="draw", object="crowd")],
            [Phrase(verb="snark", object="cat"), Phrase(verb="chase", object="cat")],
        ]
    )
    cosines = CosineSimilarity().predict(AdditiveComposer(normalize=True).fit_transform(encoded))
    assert_allclose(SubstitutionSimilarity().fit(encoded).predict(encoded), cosines)


def test_misuse_is_explained(encoder, pairs):
    with pytest.raises(TypeError, match="must follow PhraseEncoder"):
        make_pipeline(encoder, AdditiveComposer(), SubstitutionSimilarity()).fit(*pairs)
    with pytest.raises(ValueError, match="two phrases in each row"):
        SubstitutionSimilarity().fit(encoder.transform(["dog"]))
    with pytest.raises(ValueError, match="sharpness"):
        SubstitutionSimilarity(sharpness=0).fit(encoder.transform(pairs[0]))
    alone = PhraseEncoder(space=PretrainedSpace(np.eye(2), ["dog", "cat"]))
    with pytest.raises(CorpusError, match="in a corpus"):
        make_pipeline(alone, SubstitutionSimilarity()).fit([["dog", "cat"]])


def test_without_a_parse_nearby_words_are_the_evidence():
    corpus = Corpus.from_sentences(["eat fresh bread", "devour bread", "drive fast cars"] * 20)
    encoder = PhraseEncoder(corpus, space=CountSpace(min_count=1), pattern="verb object")
    X = encoder.fit_transform([["eat bread", "devour bread"], ["eat bread", "drive bread"]])
    cosines, scores = (SubstitutionSimilarity(weight=w).fit(X).predict(X) for w in (0, 1))
    assert scores[0] > cosines[0] and scores[1] < cosines[1]
