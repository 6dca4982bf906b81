import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from sklearn_compdist import PretrainedSpace, TextVectorizer, _kernels
from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._kernels import Kernel
from sklearn_compdist.phrases import _vectorizer
from sklearn_compdist.text import tokenize

WORDS = ["dog", "do", "n't", "'s", "can", "not", "well-known", "well", "café", "u.s.", "10", "$"]
TYPED = [
    *(word for word in WORDS if word != "'s"),
    "Dog",
    "DON’T",
    "dog's",
    "cannot",
    "well-dog",
    "CAFÉ",
    "U.S.",
    ",",
    "…",
    "“",
    "...",
]


@pytest.fixture(scope="module")
def small():
    vectors = np.random.default_rng(0).integers(-127, 128, (len(WORDS), 37))
    vectors[:, 0] = 127  # So 8 bits lose nothing.
    return TextVectorizer(space=PretrainedSpace(vectors / 64, WORDS), norm=None).fit()


@pytest.fixture(scope="module")
def english():
    return TextVectorizer().fit()


def slow_sum(text, lexicon):
    tokens = tokenize([text], lambda form: lexicon.find_form(form) >= 0)
    rows = [lexicon.find_form(tokens.forms[id_]) for id_ in tokens.ids]
    rows = [row for row in rows if row >= 0]
    return lexicon.weights[rows] @ unit_rows(lexicon.vectors[rows])


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(TYPED), max_size=12).map(" ".join), min_size=1, max_size=5)
)
def test_a_vector_is_the_weighted_sum_of_the_tokenisers_words(small, texts):
    expected = [slow_sum(text, small.lexicon_) for text in texts]
    assert_allclose(small.transform(texts), expected, atol=1e-4)


def test_inflected_forms_of_a_corpus_are_found(corpus):
    vectorizer = TextVectorizer(corpus, space="default", norm=None).fit()
    expected = slow_sum("dogs chased cats", vectorizer.lexicon_)
    assert expected.any()
    found = vectorizer.transform(["Dogs chased cats."])[0]
    assert_allclose(found, expected, atol=expected.max() / 80)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.characters() | st.sampled_from("ab -'.\n\0\ud800"), max_size=20)))
def test_any_text_gets_a_vector_that_depends_on_nothing_else(small, texts):
    plain = Kernel(small.transform, None, {}).plain
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_kernels, "_MIN_SECONDS", np.inf)
        patch.setattr(_vectorizer, "_BATCH", 30)
        together = small.transform(texts)
    assert together.shape == (len(texts), 37) and together.dtype == np.float32
    assert np.isfinite(together).all()
    for text, vector in zip(texts, together, strict=True):
        assert_array_equal(plain([text])[0], vector)


def test_an_endless_word_is_no_error(small):
    assert small.transform(["x" * 3_000_000, "dog"]).any(axis=1).all()


def test_rows_have_unit_length_unless_there_is_no_word(english):
    vectors = english.transform(["A dog.", "zxqv", "😀", "", " ?! "])
    assert_allclose(np.linalg.norm(vectors, axis=1), [1, 1, 1, 0, 0], atol=1e-6)


@pytest.mark.parametrize(
    "pair",
    [
        ("is safe", "is not safe"),
        ("is safe", "isn't safe"),
        ("can go", "cannot go"),
        ("went up", "went down"),
        ("with sugar", "without sugar"),
        ("10 dollars", "9000 dollars"),
        ("10 dollars", "9137 dollars"),
        ("IT department", "the department"),
    ],
)
def test_small_words_count(english, pair):
    first, second = english.transform(pair)
    assert first @ second < 0.999


def test_unknown_words_are_near_if_spelt_alike(english):
    word, plural, other = english.transform(["zorblaxian", "Zorblaxians", "quuffle"])
    assert word @ plural > 0.7 and abs(word @ other) < 0.3


@pytest.mark.parametrize(
    "container",
    [tuple, iter, np.array, pd.Series, pl.Series, pd.DataFrame, pl.DataFrame],
)
def test_containers(small, container):
    texts = ["well dog", "café 10"]
    assert_array_equal(small.transform(container(texts)), small.transform(texts))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("a dog", r"pass \[text\]"),
        (None, "iterable of texts"),
        (pd.Series(["a", None]), "Row 1 of X is (nan|None)"),
        (["a", "b", b"c"], "Row 2 of X is b'c'"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), r"one column.*\(1, 2\)"),
    ],
)
def test_what_is_no_text_is_named(small, X, message):
    with pytest.raises(ValueError, match=message):
        small.transform(X)


def test_output_as_a_table_keeps_the_index(small):
    vectorizer = TextVectorizer(space=small.space).set_output(transform="pandas")
    table = vectorizer.fit_transform(pd.Series(["dog", "can"], index=[7, 9]))
    assert table.index.tolist() == [7, 9]
    assert table.columns.tolist() == [f"textvectorizer{i}" for i in range(37)]


def test_a_classifier_generalises_and_loads_in_another_process(tmp_path):
    texts = ["The dog barked.", "Cats purr.", "Shares fell.", "The bank raised its rates."]
    model = make_pipeline(TextVectorizer(), LogisticRegression())
    joblib.dump(model.fit(texts, ["pets", "pets", "money", "money"]), tmp_path / "model.joblib")
    assert (tmp_path / "model.joblib").stat().st_size < 100_000
    program = "import joblib; print(*joblib.load('model.joblib').predict(['a puppy', 'stocks']))"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output.split() == ["pets", "money"]
