"""The checks that scikit-learn cannot run on estimators of text and of three-dimensional arrays."""

import copy
import inspect
import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks, get_tags

import sklearn_compdist
from sklearn_compdist import (
    AlignmentSimilarity,
    Composer,
    ContextVectorizer,
    DistilledSpace,
    PhraseEncoder,
    PretrainedSpace,
    Space,
    SubstitutionSimilarity,
    TensorBuilder,
    TextVectorizer,
    TransformerEmbedder,
    TransformerSimilarity,
    TransformerSpace,
    WardPearsonSenseInducer,
)

CLASSES = [
    cls
    for cls in map(vars(sklearn_compdist).get, sklearn_compdist.__all__)
    if inspect.isclass(cls) and issubclass(cls, BaseEstimator)
    if cls not in (Composer, Space, TensorBuilder, WardPearsonSenseInducer)
    if cls.__name__ not in ("SenseInducer", "Senses")  # They have checks of their own.
    if not inspect.isabstract(cls) and hasattr(cls, "fit")
]


def small_embedder():
    pytest.importorskip("sentence_transformers")
    return TransformerEmbedder("sentence-transformers/all-MiniLM-L6-v2")


class Case:
    """An estimator with data that it accepts."""

    def __init__(self, cls, corpus, space, phrases):
        rng = np.random.default_rng(0)
        encoder = PhraseEncoder(space=space, senses=WardPearsonSenseInducer())
        self.estimator, self.y, self.narrow = cls(), None, None
        if cls is PhraseEncoder:
            self.estimator, self.fit_on = encoder, phrases
        elif cls is TextVectorizer:
            self.estimator = cls(corpus, space=space)
            self.fit_on = np.array([f"The dogs drew {n} pictures." for n in range(12)])
        elif cls is ContextVectorizer:
            self.estimator = cls(space=space)
            subjects, objects = ("dog", "cat", "artist"), ("picture", "crowd", "money", "old")
            self.fit_on = np.array([("draw", f"{s} draw {o}") for s in subjects for o in objects])
        elif cls in (SubstitutionSimilarity, AlignmentSimilarity):
            self.fit_on = encoder.fit_transform(phrases)
        elif cls is TransformerSimilarity:
            self.estimator, self.fit_on = cls(small_embedder()), encoder.fit_transform(phrases)
        elif cls is DistilledSpace:
            self.estimator, self.fit_on = cls(small_embedder(), max_sentences=50), corpus
        elif cls is PretrainedSpace:
            self.estimator = cls(rng.random((4, 3)), ["dog", "cat", "draw", "old"])
            self.fit_on = corpus
        elif cls is TransformerSpace:
            self.estimator = cls(small_embedder())
            self.fit_on = corpus
        elif issubclass(cls, Composer):
            self.fit_on = encoder.fit_transform(phrases)
            self.narrow = clone(encoder).set_params(space__n_basis=9).fit_transform(phrases)
        elif issubclass(cls, Space):
            self.fit_on = corpus
        else:
            self.fit_on = rng.random((12, 2, 4))
            self.y = rng.random((12, 4)) if issubclass(cls, TensorBuilder) else None
        self.X = (
            np.array(["dog", "cat", "draw", "old"] * 3) if self.fit_on is corpus else self.fit_on
        )

    def fitted(self):
        return clone(self.estimator).fit(self.fit_on, self.y)

    def output(self, estimator, rows=slice(None)):
        if isinstance(estimator, TensorBuilder):
            return estimator.toarray()
        method = getattr(estimator, "predict", None) or estimator.transform
        return np.asarray(method(self.X[rows]))


@pytest.fixture(params=CLASSES, ids=lambda cls: cls.__name__)
def case(request, corpus, space, pairs):
    return Case(request.param, corpus, space, pairs[0][::7][:12])


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_mixin_order,
    ],
)
@pytest.mark.parametrize("cls", CLASSES)
def test_conventions(cls, check):
    check(cls.__name__, cls())


def test_fit_returns_self_and_leaves_the_parameters(case):
    estimator = clone(case.estimator)
    before = joblib.hash(estimator.get_params())
    assert estimator.fit(case.fit_on, case.y) is estimator
    assert joblib.hash(estimator.get_params()) == before


def test_pickle_and_refit(case):
    estimator = case.fitted()
    expected = case.output(estimator)
    assert_array_equal(case.output(pickle.loads(pickle.dumps(estimator))), expected)
    assert_array_equal(case.output(estimator.fit(case.fit_on, case.y)), expected)


def test_use_before_fit(case):
    if get_tags(case.estimator).requires_fit:
        with pytest.raises(NotFittedError):
            case.output(case.estimator)
    else:
        assert_array_equal(case.output(case.estimator), case.output(case.fitted()))


def test_subset_and_order(case):
    estimator, order = case.fitted(), np.random.default_rng(0).permutation(12)
    expected = case.output(estimator)
    if isinstance(estimator, TensorBuilder):
        y = None if case.y is None else case.y[order]
        assert_allclose(estimator.fit(case.fit_on[order], y).toarray(), expected, atol=1e-9)
        return
    for rows in (order, order[:1], order[3:7]):
        assert_allclose(case.output(estimator, rows), expected[rows], atol=1e-5 * expected.max())


def test_use_changes_neither_the_estimator_nor_its_input(case):
    estimator, X = case.fitted(), copy.deepcopy(np.asarray(case.X))
    attributes = dict(vars(estimator))
    first = case.output(estimator).copy()
    assert vars(estimator).keys() == attributes.keys()
    assert all(vars(estimator)[name] is value for name, value in attributes.items())
    assert_array_equal(np.asarray(case.X), X)
    assert_array_equal(case.output(estimator), first)


@pytest.mark.parametrize("cls", [cls for cls in CLASSES if issubclass(cls, Composer)])
def test_another_dimension_is_refused(cls, corpus, space, pairs):
    case = Case(cls, corpus, space, pairs[0][:3])
    with pytest.raises(ValueError, match="9 dimensions"):
        case.fitted().transform(case.narrow)
