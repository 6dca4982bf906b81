from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_compdist import KroneckerTensor, PerSenseTensor, RelationalTensor
from sklearn_compdist.tensors._base import Contexts
from sklearn_compdist.tensors._factored import FactoredTensor


def sum_of_outer_products(contexts):
    return sum(reduce(np.multiply.outer, use) for use in contexts)


@pytest.fixture(params=[1, 2, 3, 4])
def contexts(request):
    return np.random.default_rng(request.param).normal(size=(17, request.param, 5))


def test_relational(contexts):
    assert_allclose(RelationalTensor().fit(contexts).toarray(), sum_of_outer_products(contexts))


def test_kronecker(contexts):
    expected = reduce(np.multiply.outer, [contexts.mean(axis=(0, 1))] * contexts.shape[1])
    assert_allclose(KroneckerTensor().fit(contexts).toarray(), expected)


@pytest.mark.parametrize("builder", [RelationalTensor(), KroneckerTensor()])
def test_per_sense(contexts, builder):
    senses = np.array([0] * 8 + [1] * 6 + [2] * 2 + [-1])
    tensors = PerSenseTensor(builder, min_uses=3).fit(contexts, senses=senses)
    for sense, uses in [(0, slice(8)), (1, slice(8, 14)), (2, slice(None)), (None, slice(None))]:
        assert_allclose(tensors.toarray(sense), builder.fit(contexts[uses]).toarray())


@pytest.mark.parametrize("sizes", [(6,), (2, 6), (6, 2), (3, 6, 2)])
def test_repeated_arguments_and_contractions(sizes):
    rng = np.random.default_rng(0)
    contexts = Contexts(
        (rng.normal(size=(6, 4)),) * len(sizes), rng.integers(sizes, size=(50, len(sizes)))
    )
    dense = sum_of_outer_products(np.asarray(contexts))
    tensor = RelationalTensor().fit(contexts)
    assert_allclose(tensor.toarray(), dense)
    vectors = list(rng.normal(size=(len(sizes), 1, 4)))
    for factors in (tensor.factors_, FactoredTensor.from_dense(dense)):
        for keep in range(len(sizes)):
            expected = np.moveaxis(dense, keep, 0)
            for axis in reversed(range(len(sizes))):
                expected = expected if axis == keep else expected @ vectors[axis][0]
            assert_allclose(factors.contract(vectors, keep)[0], expected)


def test_float32_stays_float32(contexts):
    assert RelationalTensor().fit(contexts.astype("f4")).toarray().dtype == np.float32


def test_tensor_does_not_follow_later_changes_to_its_input(contexts):
    expected = sum_of_outer_products(contexts)
    tensor = RelationalTensor().fit(contexts)
    contexts[:] = 0
    assert_allclose(tensor.toarray(), expected)


def test_huge_tensor_is_fitted_but_not_built():
    tensor = RelationalTensor().fit(np.ones((2, 3, 2000)))
    with pytest.raises(ValueError, match="past the limit"):
        tensor.toarray()


@pytest.mark.parametrize(
    "bad, message",
    [(np.ones((3, 4)), "shape"), (np.ones((0, 2, 4)), "non-empty"), ([[[np.nan]]], "NaN")],
)
def test_bad_contexts(bad, message):
    with pytest.raises(ValueError, match=message):
        RelationalTensor().fit(bad)
