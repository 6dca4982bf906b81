import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from sklearn_compdist import PerSenseTensor, RegressionTensor
from sklearn_compdist.tensors._ridge import RELATIVE_STRENGTHS


def apply(tensor, contexts):
    results = []
    for use in contexts:
        result = tensor
        for vector in use[::-1]:
            result = result @ [*vector, 1]
        results.append(result)
    return np.array(results)


def draw_contexts(rng, n_uses, vocabulary_sizes, d):
    words = [
        rng.normal(size=(size, d))[rng.integers(size, size=n_uses)] for size in vocabulary_sizes
    ]
    return np.stack(words, axis=1)


def stepwise(contexts, targets, alpha):
    """Regress the tensors that share a last argument on that argument."""
    inputs = contexts[:, -1]
    if contexts.shape[1] > 1:
        inputs, inverse = np.unique(inputs, axis=0, return_inverse=True)
        sets = [inverse == word for word in range(len(inputs))]
        targets = np.array([stepwise(contexts[uses, :-1], targets[uses], alpha) for uses in sets])
    ridge = Ridge(alpha).fit(inputs, targets.reshape(len(targets), -1))
    return np.column_stack([ridge.coef_, ridge.intercept_]).reshape(*targets.shape[1:], -1)


@pytest.mark.parametrize("n_uses", [1, 4, 60], ids=["one", "dual", "primal"])
@pytest.mark.parametrize("sizes", [(50,), (50, 8), (9, 4, 3)])
def test_equals_ridge_step_by_step(n_uses, sizes):
    rng = np.random.default_rng(0)
    contexts, phrases = draw_contexts(rng, n_uses, sizes, 5), rng.normal(size=(n_uses, 5))
    tensor = RegressionTensor(alpha=0.7).fit(contexts, phrases)
    assert_allclose(tensor.toarray(), stepwise(contexts, phrases, 0.7), atol=1e-10)


@pytest.mark.parametrize("n_uses", [15, 60], ids=["dual", "primal"])
def test_strength_minimises_the_gcv_error(n_uses):
    rng = np.random.default_rng(0)
    nouns = rng.normal(size=(n_uses, 20))
    phrases = nouns @ rng.normal(size=(20, 20)) + 3 * rng.normal(size=nouns.shape)

    def error(alpha):
        rest = np.eye(n_uses) - Ridge(alpha).fit(nouns, np.eye(n_uses)).predict(nouns)
        return ((rest @ phrases) ** 2).sum() / np.trace(rest) ** 2

    (alpha,) = RegressionTensor().fit(nouns[:, None], phrases).alpha_
    errors = [error(strength) for strength in 40 * RELATIVE_STRENGTHS]
    assert error(alpha) <= 1.002 * min(errors) < 0.9 * max(errors)


@pytest.mark.parametrize("noise, tolerance", [(0, 1e-4), (0.3, 0.05)])
def test_recovers_a_planted_order_3_tensor(noise, tolerance):
    rng = np.random.default_rng(0)
    planted, contexts = rng.normal(size=(6, 7, 7)), draw_contexts(rng, 900, (200, 30), 6)
    phrases = apply(planted, contexts) + noise * rng.normal(size=(900, 6))
    learnt = RegressionTensor().fit(contexts, phrases).toarray()
    assert np.linalg.norm(learnt - planted) < tolerance * np.linalg.norm(planted)


def test_recovers_two_planted_senses_better_than_one_tensor():
    rng = np.random.default_rng(0)
    planted, senses = rng.normal(size=(2, 5, 6, 6)), rng.integers(2, size=1200)
    contexts = draw_contexts(rng, 1200, (200, 20), 5)
    phrases = np.where(senses[:, None], apply(planted[1], contexts), apply(planted[0], contexts))
    phrases += 0.3 * rng.normal(size=phrases.shape)
    tensors = PerSenseTensor(RegressionTensor()).fit(contexts, phrases, senses=senses)
    for sense, truth in enumerate(planted):
        own, whole = (np.linalg.norm(tensors.toarray(s) - truth) for s in (sense, None))
        assert own < 0.05 * np.linalg.norm(truth) < 0.1 * whole


def test_memory_stays_far_below_the_dense_tensor():
    rng = np.random.default_rng(0)
    contexts, phrases = draw_contexts(rng, 100, (50, 20), 2000), rng.normal(size=(100, 2000))
    tracemalloc.start()
    tensor = RegressionTensor().fit(contexts, phrases)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000**2 * 8
    with pytest.raises(ValueError, match="past the limit"):
        tensor.toarray()


def test_identical_arguments_leave_only_the_bias():
    tensor = RegressionTensor().fit(np.full((3, 1, 2), 0.1), [[1, 0], [2, 0], [3, 3]])
    assert_allclose(tensor.toarray(), [[0, 0, 2], [0, 0, 1]])


@pytest.mark.parametrize("y", [None, np.ones(3), np.ones((2, 4))])
def test_needs_phrase_vectors(y):
    with pytest.raises(ValueError, match=r"needs y, the phrase vectors, of shape \(3, d\)"):
        RegressionTensor().fit(np.ones((3, 1, 4)), y)
