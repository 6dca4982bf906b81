"""The regression composer against dense tensors, fitted on phrases that the test counts."""

from collections import defaultdict

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator

from sklearn_compdist import (
    CopyObjectComposer,
    CosineSimilarity,
    Phrase,
    PhraseEncoder,
    PretrainedSpace,
    RegressionComposer,
    RegressionTensor,
    RelationalTensor,
    WardPearsonSenseInducer,
)
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.lexicon import CorpusLexicon, Uses

SVO, BOTH = "subject verb object", ("subject", "object")
ALL = (*BOTH, "indirect_object")
# The formulas take the dense tensor and then the words, each with a 1 at its end.
CASES = [
    ("adjective noun", ["old dog", "big dog"], ("noun",), "matrix", lambda M, a, n: M @ n),
    ("subject verb", ["horse run", "drum boom"], ("subject",), "matrix", lambda M, s, v: M @ s),
    (SVO, ["artist draw picture", "show draw crowd"], BOTH, "matrix", lambda V, s, v, o: V @ o @ s),
    ("verb object", ["draw crowd", "play football"], BOTH, "matrix", lambda V, v, o: V @ o),
    ("verb object", ["draw crowd", "chase cat"], ("object",), "vector", lambda M, v, o: M @ o),
    (
        "subject verb indirect_object object",
        ["bank give client money", "farmer feed horse hay"],
        ALL,
        "matrix",
        lambda V, s, v, i, o: V @ i @ o @ s,
    ),
    (
        "verb indirect_object object",
        ["give client money", "feed horse hay"],
        ALL,
        "matrix",
        lambda V, v, i, o: V @ i @ o,
    ),
]


@pytest.fixture(scope="module", params=[None, WardPearsonSenseInducer()], ids=["plain", "senses"])
def encoder(request, space):
    return PhraseEncoder(space=space, senses=request.param, tensor_share=0, pattern=SVO).fit()


def dense_tensor(encoder, word, roles, sense):
    space, phrases = encoder.space_, defaultdict(list)
    positions, arguments = space.corpus_.arguments(word, roles)
    if sense >= 0 and (own := encoder.lexicon_.inventory.label(word, positions) == sense).sum() > 4:
        positions, arguments = positions[own], arguments[own]
    for position, nouns in zip(positions, arguments, strict=True):
        phrases[tuple(nouns)].append(position)
    vectors = space.count_vectors([np.array(group) for group in phrases.values()])
    contexts = space.vectors_[np.array(list(phrases))]
    return RegressionTensor().fit(contexts, vectors.astype(float)).toarray()


@pytest.mark.parametrize("pattern, texts, roles, verb_phrase, formula", CASES)
def test_equals_the_equation(encoder, pattern, texts, roles, verb_phrase, formula):
    encoded = encoder.transform([Phrase.from_string(text, pattern) for text in texts])
    place, tag = (0, "ADJ") if roles == ("noun",) else (pattern.split().index("verb"), "VERB")
    expected = []
    for text, words, senses in zip(texts, encoded.toarray(), encoded.senses, strict=True):
        tensor = dense_tensor(encoder, f"{text.split()[place]}/{tag}", roles, senses[place])
        expected.append(formula(tensor, *(np.append(word, 1) for word in words)))
    composed = RegressionComposer(verb_phrase=verb_phrase).fit_transform(encoded)
    assert_allclose(np.asarray(composed), expected, atol=1e-4 * np.abs(expected).max())
    assert_allclose(
        CosineSimilarity().predict(composed[np.array([[0, 1]])]),
        CosineSimilarity().predict([expected]),
        atol=1e-4,
    )


def test_a_verb_with_no_phrases_gives_its_own_vector(encoder):
    encoded = encoder.transform(["dog boom cat"])
    assert_allclose(RegressionComposer().fit_transform(encoded), encoded.toarray()[:, 1])


def test_tensors_are_learnt_once_for_each_setting(encoder, monkeypatch):
    encoded = encoder.transform(["dog chase cat"])
    first = RegressionComposer().fit_transform(encoded)
    assert not np.allclose(RegressionComposer(max_examples=1).fit_transform(encoded), first)
    assert not np.allclose(
        RegressionComposer(RegressionTensor(alpha=1e9)).fit_transform(encoded), first
    )
    monkeypatch.setattr(CorpusLexicon, "phrase_vectors", None)
    assert_array_equal(RegressionComposer().fit_transform(encoded), first)


def test_the_most_frequent_phrases_keep_all_their_uses():
    arguments = np.array([[1, 7], [3, 8], [2, 9], [3, 8], [4, 8], [3, 8]])
    phrases = Uses(10 * np.arange(6), arguments, np.zeros(6)).frequent_phrases(2)
    assert [phrase.arguments[0].tolist() for phrase in phrases] == [[3, 8], [4, 8]]
    assert [phrase.positions.tolist() for phrase in phrases] == [[10, 30, 50], [40]]


def test_pretrained_vectors_learn_from_mean_contexts(corpus, space):
    vectors = PretrainedSpace(space.vectors_, words=space.words_)
    texts = [["dog chase cat", "hound pursue fox"], ["dog chase cat", "artist paint picture"]]
    encoded = PhraseEncoder(corpus, space=vectors, pattern=SVO).fit_transform(texts)
    near, far = CosineSimilarity().predict(RegressionComposer().fit_transform(encoded))
    assert near > far
    with pytest.raises(CorpusError, match="parsed corpus"):
        RegressionComposer().fit_transform(
            PhraseEncoder(space=vectors, pattern=SVO).fit_transform(texts)
        )


class MeanPhrase(BaseEstimator):
    def __init__(self, n_extra=1):
        self.n_extra = n_extra

    def fit(self, contexts, y):
        d = y.shape[1]
        self.tensor_ = np.zeros((d, d + self.n_extra, d + self.n_extra))
        self.tensor_[:, -1, -1] = y.mean(axis=0)
        return self

    def toarray(self):
        return self.tensor_


def test_a_builder_of_ones_own(space):
    encoded = PhraseEncoder(space=space, pattern=SVO).fit_transform(["dog chase cat"])
    positions, arguments = space.corpus_.arguments("chase/VERB", BOTH)
    phrases = Uses(positions, arguments, positions).frequent_phrases(500)
    expected = space.count_vectors([phrase.positions for phrase in phrases]).mean(axis=0)
    assert_allclose(RegressionComposer(MeanPhrase()).fit_transform(encoded)[0], expected, rtol=1e-5)
    with pytest.raises(ValueError, match=r"shape \(24, 25, 25\)"):
        RegressionComposer(MeanPhrase(0)).fit_transform(encoded)
    for composer in RegressionComposer(RelationalTensor()), CopyObjectComposer(RegressionTensor()):
        with pytest.raises(TypeError, match="cannot apply"):
            composer.fit(encoded)
