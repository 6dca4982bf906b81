import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_compdist import (
    ConfusionSimilarity,
    KroneckerComposer,
    PhraseEncoder,
    RelationalComposer,
    TensorProductComposer,
)


def test_equals_the_probability_of_confusing_two_words():
    counts = np.random.default_rng(0).integers(1, 9, (5, 7)).astype(float)
    context_given_word = counts / counts.sum(axis=1, keepdims=True)
    word_given_context = counts / counts.sum(axis=0)
    expected = word_given_context @ context_given_word[0]  # P(b | a) for each word b.

    pairs = [[counts[0], row] for row in counts]
    similarities = ConfusionSimilarity(prior=counts.sum(axis=0)).predict(pairs)
    assert_allclose(similarities * counts.sum(axis=1) / counts.sum(), expected)


@pytest.mark.parametrize("composer", [RelationalComposer(), KroneckerComposer()])
def test_factored_phrases_equal_dense_ones(space, pairs, composer):
    tensors = composer.fit_transform(PhraseEncoder(space=space).fit_transform(pairs[0][::9]))
    prior = np.arange(1, 25)
    expected = ConfusionSimilarity(prior=np.outer(prior, prior).ravel()).predict(tensors.toarray())
    assert expected.any()
    assert_allclose(ConfusionSimilarity(prior=prior).predict(tensors), expected, rtol=1e-4)


def test_zero_phrases_and_scale():
    pairs = np.array([[[0, 0], [1, 2]], [[3e200, 1e200], [3e-200, 1e-200]]])
    assert_allclose(ConfusionSimilarity().predict(pairs), [0, 1.25])


def test_negative_elements_are_refused():
    with pytest.raises(ValueError, match=r"row 1 has negative.*CosineSimilarity"):
        ConfusionSimilarity().predict([[[1, 1], [1, 1]], [[1, 1], [2, -1]]])
    tensors = TensorProductComposer().fit_transform([[[[1, 2], [3, -4]], [[1, 2], [3, 4]]]])
    with pytest.raises(ValueError, match="negative"):
        ConfusionSimilarity().predict(tensors)


@pytest.mark.parametrize("prior, message", [([1, 2, 3], "has 3 elements"), ([1, 0], "element 1")])
def test_bad_prior(prior, message):
    with pytest.raises(ValueError, match=message):
        ConfusionSimilarity(prior=prior).predict([[[1, 1], [1, 2]]])
