from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_compdist import (
    AdditiveComposer,
    CircularConvolutionComposer,
    CombinedComposer,
    Composer,
    CosineSimilarity,
    DilationComposer,
    FullAdditiveComposer,
    GeneralMultiplicativeComposer,
    MultiplicativeComposer,
    TensorProductComposer,
    VerbOnlyComposer,
    WeightedAdditiveComposer,
)
from sklearn_compdist.phrases import _encoded

A, B, C = (np.random.default_rng(n).normal(size=(6,) * order) for n, order in enumerate([2, 2, 3]))
FORMULAS = [
    (VerbOnlyComposer(), lambda u, v: v),
    (AdditiveComposer(), lambda u, v: u + v),
    (MultiplicativeComposer(), lambda u, v: u * v),
    (WeightedAdditiveComposer(), lambda u, v: 0.2 * u + 0.8 * v),
    (CombinedComposer(), lambda u, v: 0.95 * v + 0.05 * u * v),
    (CombinedComposer(1, 2, 3), lambda u, v: u + 2 * v + 3 * u * v),
    (DilationComposer(4), lambda u, v: (u @ u) * v + 3 * (u @ v) * u),
    (DilationComposer(direction="head"), lambda u, v: (v @ v) * u + (u @ v) * v),
    (CircularConvolutionComposer(), lambda u, v: sum(u[j] * np.roll(v, j) for j in range(6))),
    (FullAdditiveComposer(A, B), lambda u, v: A @ u + B @ v),
    (GeneralMultiplicativeComposer(C), lambda u, v: np.einsum("ijk,j,k->i", C, u, v)),
]


@pytest.fixture
def words():
    return np.random.default_rng(0).normal(size=(9, 5, 6))


@pytest.mark.parametrize("composer, f", FORMULAS)
def test_two_word_formula_applies_along_the_grammar(composer, f, words, monkeypatch):
    monkeypatch.setattr(_encoded, "BATCH_ELEMENTS", 24)
    monkeypatch.setattr(type(composer), "_batch_elements", 18)
    for n_words, literal in [
        (1, lambda word: word),
        (2, f),
        (3, lambda s, v, o: f(s, f(o, v))),
        (4, lambda s, v, i, o: f(s, f(i, f(o, v)))),
        (5, lambda a, s, v, b, o: f(f(a, s), f(f(b, o), v))),
    ]:
        phrases = words[:, :n_words]
        assert_allclose(composer.fit_transform(phrases), [literal(*p) for p in phrases], atol=1e-9)


@pytest.mark.parametrize(
    "composer, expected",
    [
        (AdditiveComposer(), [1, 14, 6, 14, 4]),
        (MultiplicativeComposer(), [0, 48, 8, 40, 0]),
        (WeightedAdditiveComposer(0, 1), [1, 8, 4, 4, 0]),
        (CombinedComposer(1, 1, 1), [1, 62, 14, 54, 4]),
    ],
)
def test_the_horse_ran(composer, expected):
    assert_array_equal(composer.fit_transform([[[0, 6, 2, 10, 4], [1, 8, 4, 4, 0]]]), [expected])


def test_additive_with_unit_words(words):
    expected = (words / np.linalg.norm(words, axis=2, keepdims=True)).sum(axis=1)
    assert_allclose(AdditiveComposer(normalize=True).fit_transform(words), expected)


def test_products_may_leave_the_range_of_float32():
    words = np.full((1, 2, 5, 3), 1e30, np.float32)
    composed = MultiplicativeComposer().fit_transform(words)
    assert_allclose(composed, 1e150, rtol=1e-5)
    assert_allclose(CosineSimilarity().predict(composed), 1)


def test_tensor_product(words):
    s, v, o = words[:, :3].transpose(1, 0, 2)
    expected = np.array([reduce(np.multiply.outer, p) for p in zip(s, o, v, strict=True)])
    composed = TensorProductComposer().fit_transform(words[:, :3])
    assert_allclose(composed.toarray(), expected)
    assert_allclose(composed.inner(composed[::-1]), (expected * expected[::-1]).sum(axis=(1, 2, 3)))


def test_pairs_are_composed_side_by_side(words):
    pairs = words[:8].reshape(4, 2, 5, 6)
    composer = AdditiveComposer().fit(pairs)
    assert_array_equal(composer.transform(pairs).reshape(8, 6), composer.transform(words[:8]))


def test_a_formula_that_gives_nan_is_reported(words):
    class Broken(Composer):
        def combine(self, u, v):
            return u + np.nan

    with pytest.raises(ValueError, match="Broken gave NaN"):
        Broken().fit_transform(words)


@pytest.mark.parametrize(
    "bad, message",
    [(np.ones((2, 3)), "n_words"), (np.ones((2, 0, 3)), "words"), ([[[np.inf]]], "infinity")],
)
def test_bad_arrays(bad, message):
    with pytest.raises(ValueError, match=message):
        AdditiveComposer().fit(bad)
