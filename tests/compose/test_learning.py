"""Mixtures whose weights are learnt, from y and from the corpus."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_compdist import (
    CombinedComposer,
    CosineSimilarity,
    DilationComposer,
    FullAdditiveComposer,
    GeneralMultiplicativeComposer,
    Phrase,
    PhraseEncoder,
    WardPearsonSenseInducer,
    WeightedAdditiveComposer,
    spearman_scorer,
)
from sklearn_compdist.compose import _learning
from sklearn_compdist.compose._learning import two_word_examples
from sklearn_compdist.lexicon import Uses
from sklearn_compdist.tensors._ridge import RELATIVE_STRENGTHS, ridge

rng = np.random.default_rng(0)
A, B, C = rng.normal(size=(4, 4)), rng.normal(size=(4, 4)), rng.normal(size=(4, 4, 4))
WORDS = rng.normal(size=(60, 2, 4))
PLANTED = [
    (WeightedAdditiveComposer("learn", "learn"), lambda u, v: 3 * u - v),
    (WeightedAdditiveComposer(3, "learn"), lambda u, v: 3 * u - v),
    (CombinedComposer("learn", "learn", "learn"), lambda u, v: u + 2 * v + 0.5 * u * v),
    (DilationComposer("learn"), lambda u, v: (u @ u) * v + 6 * (u @ v) * u),
    (DilationComposer("learn", direction="head"), lambda u, v: (v @ v) * u + 6 * (u @ v) * v),
    (FullAdditiveComposer(), lambda u, v: A @ u + B @ v),
    (GeneralMultiplicativeComposer(), lambda u, v: C @ v @ u),
]
LEARNERS = [composer for composer, _ in PLANTED]


@pytest.fixture(scope="module")
def encoder(space):
    return PhraseEncoder(space=space).fit()


@pytest.mark.parametrize("composer, formula", PLANTED)
def test_planted_weights_are_recovered(composer, formula):
    phrases = np.array([formula(*words) for words in WORDS])
    composer.fit(WORDS[:50], phrases[:50])
    assert_allclose(composer.transform(WORDS[50:]), phrases[50:], atol=1e-3)


def test_low_rank_tensor_is_recovered_within_the_span_of_the_words():
    bases = np.random.default_rng(1).normal(size=(2, 4, 30))
    words = np.einsum("nwr,wrd->nwd", WORDS, bases)
    phrases = np.array([C @ v @ u for u, v in WORDS]) @ bases[0]
    composer = GeneralMultiplicativeComposer(rank=4).fit(words[:50], phrases[:50])
    assert composer.core_.shape == (30, 4, 4)
    assert_allclose(composer.transform(words[50:]), phrases[50:], atol=1e-2)


@pytest.mark.parametrize("n", [5, 60])
def test_full_additive_is_ridge_around_the_weighted_sum(n):
    words, phrases = WORDS[:n], WORDS[::-1][:n, 0]
    start = WeightedAdditiveComposer("learn", "learn").fit(words, phrases)
    rest = Ridge(2.0, fit_intercept=False)
    rest.fit(words.reshape(n, -1), phrases - start.transform(words))
    assert_allclose(
        FullAdditiveComposer(alpha=2.0).fit(words, phrases).transform(WORDS),
        start.transform(WORDS) + rest.predict(WORDS.reshape(60, -1)),
    )


@pytest.mark.parametrize("n", [15, 60], ids=["dual", "primal"])
def test_strength_minimises_the_leave_one_out_error(n):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(n, 20))
    targets = inputs @ rng.normal(size=(20, 20)) + 3 * rng.normal(size=(n, 20))
    _, alpha = ridge(inputs, targets, "loo")
    ours, best = (
        -RidgeCV(alphas, fit_intercept=False).fit(inputs, targets).best_score_
        for alphas in ([alpha], 40 * RELATIVE_STRENGTHS)
    )
    assert ours <= 1.01 * best


def test_y_goes_with_encoded_phrases_whichever_word_is_the_head(encoder):
    phrases = [Phrase(verb="chase", object="cat"), Phrase(subject="dog", verb="run")]
    encoded = encoder.transform(phrases)
    (chase, cat), (dog, run) = encoded.toarray()
    composer = WeightedAdditiveComposer("learn", "learn")
    composer.fit(encoded, [2 * cat + chase, 2 * dog + run])
    assert_allclose([composer.alpha_, composer.beta_], [2, 1], rtol=1e-5)


@pytest.mark.parametrize(
    "relation, word, role", [("object", "draw/VERB", "object"), ("adjective", "old/ADJ", "noun")]
)
def test_examples_are_frequent_phrases_counted_as_words(encoder, space, relation, word, role):
    positions, others = space.corpus_.arguments(word, [role])
    other = Counter(others[:, 0]).most_common(1)[0][0]
    words = space.transform([space.corpus_.words[other], word])
    words = words[::-1] if relation == "adjective" else words
    u, v, p = two_word_examples(encoder.lexicon_, [relation], 4000)
    (example,) = np.flatnonzero((u == words[0]).all(axis=1) & (v == words[1]).all(axis=1))
    assert_allclose(p[example], space.count_vectors([positions[others[:, 0] == other]])[0])
    assert len(two_word_examples(encoder.lexicon_, ["subject", relation], 25)[0]) == 25


def test_a_space_that_cannot_count_averages_the_contexts(encoder, space, corpus, monkeypatch):
    monkeypatch.delattr(type(space), "count_vectors")
    monkeypatch.setattr("sklearn_compdist.lexicon._corpus._POSITIONS_PER_BATCH", 4)
    groups = [corpus.occurrences("dog/NOUN")[:7], corpus.occurrences("draw/VERB")[:3]]
    rows = space.corpus_rows(corpus, contexts_only=True)
    vectors = encoder.lexicon_.phrase_vectors(0, (), [Uses(group, None, None) for group in groups])
    for group, vector in zip(groups, vectors, strict=True):
        around = []
        for position in group:
            after = np.searchsorted(corpus.sentence_starts, position, "right")
            sentence = range(*corpus.sentence_starts[after - 1 : after + 1])
            around += [rows[corpus.words_at(i)] for i in sentence if 0 < abs(i - position) <= 5]
        expected = space.vectors_[[row for row in around if row >= 0]].mean(axis=0)
        assert_allclose(vector, expected, rtol=1e-4)


@pytest.mark.parametrize("composer", LEARNERS)
def test_corpus_weights_ignore_the_phrases_the_ratings_and_the_senses(
    composer, encoder, space, pairs, monkeypatch
):
    (X, y), (u, v, p) = pairs, two_word_examples(encoder.lexicon_, _learning.ALL_RELATIONS, 4000)
    encoded = encoder.transform(X[:5])
    expected = composer.fit(np.stack([u, v], axis=1), p).transform(encoded)
    learnt = composer.fit(encoded, y[:5]).transform(encoded)
    assert_allclose(learnt, expected, atol=1e-6 * expected.max())

    monkeypatch.delattr(_learning, "two_word_examples")  # From here on, only the cache has them.
    with_senses = PhraseEncoder(space=space, senses=WardPearsonSenseInducer())
    composer.fit(with_senses.fit_transform(X[9:11]), y[9:11])
    assert_array_equal(composer.transform(encoded), learnt)


def test_weights_are_searched_against_ratings(encoder, pairs):
    steps = [encoder, WeightedAdditiveComposer(), CosineSimilarity()]
    pipeline = Pipeline(list(zip(["words", "compose", "similarity"], steps, strict=True)))
    grid = {"compose__alpha": [0, 0.5, "learn"]}
    search = GridSearchCV(pipeline, grid, scoring=spearman_scorer, cv=2, error_score="raise")
    assert len(set(search.fit(*pairs).cv_results_["mean_test_score"])) == 3


@pytest.mark.parametrize(
    "composer, X, y, message",
    [
        (FullAdditiveComposer(), WORDS, None, r"Pass them as y, of shape \(60, 4\)"),
        (FullAdditiveComposer(), WORDS, np.ones(60), "Pass them as y"),
        (FullAdditiveComposer(), np.ones((2, 3, 4)), np.ones((2, 4)), "two words"),
        (FullAdditiveComposer(), WORDS, np.full((60, 4), np.nan), "y contains NaN"),
        (FullAdditiveComposer(A), WORDS, None, "both A and B"),
        (FullAdditiveComposer(A, C), WORDS, None, r"B must have the shape \(4, 4\)"),
        (FullAdditiveComposer(alpha=-1), WORDS, None, "alpha must be 'loo'"),
        (GeneralMultiplicativeComposer(rank=0), WORDS, None, "rank"),
        (WeightedAdditiveComposer(np.nan), WORDS, None, "alpha must be a finite number"),
        (CombinedComposer(gamma="auto"), WORDS, None, "gamma must be a finite number or 'learn'"),
        (CombinedComposer(relations="verb"), WORDS, None, "relations must be one of"),
        (CombinedComposer(relations=()), WORDS, None, "relations must be one of"),
        (DilationComposer(direction="u"), WORDS, None, "direction must be one of"),
        (DilationComposer("learn"), WORDS, -WORDS[:, 1], "no dilation fits"),
    ],
)
def test_bad_input(composer, X, y, message):
    with pytest.raises(ValueError, match=message):
        composer.fit(X, y)
