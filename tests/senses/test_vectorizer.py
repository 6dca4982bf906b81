import pickle
from collections import Counter
from math import log

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from sklearn_compdist import ContextVectorizer

PLAIN = {
    "weighting": None,
    "decay": 0,
    "surrounding_weight": 0,
    "neighbor_weight": 0,
    "normalize": False,
}
ROWS = [
    ("draw", "The old artist drew a picture.", "Crowds came."),
    ("dog/NOUN", "A dog chased the cat, and the cat chased dogs.", ""),
    ("draw", "Shows draw crowds", "The artist draws."),
]


def slow_pmi(corpus, target):
    near = Counter()
    for position in corpus.occurrences(target):
        after = np.searchsorted(corpus.sentence_starts, position, "right")
        start, stop = corpus.sentence_starts[after - 1 : after + 1]
        window = range(max(start, position - 5), min(stop, position + 6))
        near.update(corpus.words_at([i for i in window if i != position]).tolist())
    expected = near.total() * corpus.word_counts / corpus.n_tokens
    return {
        word: max(0, log((near[i] + 1) / (expected[i] + 1))) for i, word in enumerate(corpus.words)
    }


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_plain_settings_give_the_mean_of_the_other_content_words(space):
    vectors = ContextVectorizer(space=space, **PLAIN).fit_transform(ROWS)
    words = ["old artist picture", "chase cat cat chase", "show crowd"]
    assert_allclose(vectors, [space.transform(w.split()).mean(axis=0) for w in words], rtol=1e-5)


def test_defaults_equal_the_formula(corpus, space):
    pmi, table = slow_pmi(corpus, "draw/VERB"), zscore(space.vectors_.astype(float))

    def mean(factors):
        rows = {space.find(word): factor for word, factor in factors.items()}
        return unit(sum(f * (0.5 + pmi[space.words_[r]]) * unit(table[r]) for r, f in rows.items()))

    before = {"the": 3**-0.5, "old": 2**-0.5, "artist": 1}
    after = {"a": 1, "picture": 3**-0.5}
    content = {"dog": 0.5, "old": 2**-0.5, "artist": 1, "picture": 3**-0.5, "crowd": 0.15}
    row = "draw/VERB", "Dogs the old artist DREW a zzz picture", "The crowd draws"
    expected = np.concatenate([mean(content), mean(before) / 2, mean(after) / 2])
    assert_allclose(ContextVectorizer(space=space).fit_transform([row])[0], expected, atol=1e-5)


def test_distance_is_to_the_nearest_use_of_the_word(space):
    vectorizer = ContextVectorizer(space=space, **PLAIN | {"decay": 1})
    vector = vectorizer.fit_transform([("draw", "draw dog cat old artist draws")])[0]
    words = space.transform(["dog", "cat", "old", "artist"])
    assert_allclose(vector, np.average(words, 0, [1, 1 / 2, 1 / 2, 1]), rtol=1e-5)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("“Dogs”\tchase\u00a0cats!", "“ dog ” chase cat !"),
        ("The dog’s cat", "the dog 's cat"),
        ("an old-dog/cat picture", "an old - dog / cat picture"),
    ],
)
def test_text_as_people_type_it(space, typed, clean):
    vectors = ContextVectorizer(space=space, decay=0).fit_transform(
        [("dog", typed), ("dog", clean)]
    )
    assert vectors[0].any()
    assert_allclose(*vectors, atol=1e-6)


def test_a_row_does_not_depend_on_the_others(space):
    vectorizer = ContextVectorizer(space=space).fit()
    together = vectorizer.transform(ROWS)
    assert_allclose(np.vstack([vectorizer.transform([row]) for row in ROWS]), together, atol=1e-6)
    assert_array_equal(pickle.loads(pickle.dumps(vectorizer)).transform(ROWS), together)
    assert_array_equal(clone(vectorizer).fit_transform(ROWS), together)


def test_a_word_outside_the_corpus_is_found_by_its_spelling(space):
    vectorizer = ContextVectorizer(space=space, weighting=None).fit()
    assert_array_equal(
        vectorizer.transform([("snark", "Artists Snark pictures")]),
        vectorizer.transform([("draw", "Artists draw pictures")]),
    )
    assert vectorizer.set_params(weighting="pmi").transform([("snark", "Dogs snark")]).any()


def test_a_sentence_without_its_word_warns_and_an_empty_one_is_zero(space):
    rows = [("draw", "draw"), ("draw", "dog cat"), ("draw", "")]
    with pytest.warns(UserWarning, match="2 of 3 sentences .* row 1: 'draw' in 'dog cat'"):
        vectors = ContextVectorizer(space=space).fit_transform(rows)
    assert vectors.any(axis=1).tolist() == [False, True, False]
    assert not vectors[1, 24:].any()


def test_data_frames_and_nested_parameters(corpus):
    pd = pytest.importorskip("pandas")
    vectorizer = ContextVectorizer(corpus).set_params(space__n_basis=24, space__reducer=None)
    frame = vectorizer.set_output(transform="pandas").fit_transform(pd.DataFrame(ROWS, [7, 8, 9]))
    assert frame.shape == (3, 72)
    assert frame.index.tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    "params",
    [
        {"weighting": "idf"},
        {"decay": -1},
        {"surrounding_weight": np.nan},
        {"neighbor_weight": "high"},
        {"window": 0},
        {"normalize": "no"},
        {"corpus": "en.corpus"},
    ],
)
def test_bad_parameters(space, params):
    with pytest.raises((TypeError, ValueError), match=next(iter(params))):
        ContextVectorizer(space=space, **params).fit()


def test_bad_input(space):
    with pytest.raises(NotFittedError):
        ContextVectorizer(space=space).transform(ROWS)
    vectorizer = ContextVectorizer(space=space).fit()
    for X in (["Dogs draw.", "Cats draw."], [], "draw", [("draw", "a"), ("draw", "a", "b")]):
        with pytest.raises(ValueError, match=r"rows of \(word, sentence\)"):
            vectorizer.transform(X)
    with pytest.raises(TypeError, match="Row 1, column 1 of X must be a string, got nan"):
        vectorizer.transform([("draw", "Dogs draw."), ("draw", np.nan)])
