import pickle
from collections import Counter
from math import log

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import normalize

from sklearn_compdist import ContextVectorizer, Corpus, PretrainedSpace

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
        word: max(0, log((near[i] + 2) / (expected[i] + 2))) for i, word in enumerate(corpus.words)
    }


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_plain_settings_give_the_mean_of_the_other_content_words(space):
    vectors = ContextVectorizer(space=space, **PLAIN).fit_transform(ROWS)
    words = ["old artist picture", "chase cat cat chase", "show crowd"]
    assert_allclose(vectors, [space.transform(w.split()).mean(axis=0) for w in words], rtol=1e-5)


def test_defaults_equal_the_formula(corpus, space):
    pmi, shares = slow_pmi(corpus, "draw/VERB"), corpus.word_counts / corpus.n_tokens
    table = normalize(space.vectors_.astype(float))
    table = normalize(table - table.mean(axis=0))
    rows, content = space.corpus_rows(corpus), space.corpus_rows(corpus, contexts_only=True) >= 0
    rarity = 3e-4 / (3e-4 + shares)

    def mean(factors, weights):
        ids = [corpus.word_ids[space.words_[space.find(word)]] for word in factors]
        own = [
            f * weights[i] * (1 + pmi[corpus.words[i]])
            for i, f in zip(ids, factors.values(), strict=True)
        ]
        at_large = np.average(table[rows], 0, shares * weights)
        return unit(np.average(table[rows[ids]], 0, own) - at_large)

    before = mean({"the": 3**-0.5, "old": 2**-0.5, "artist": 1}, rows >= 0)
    after = mean({"a": 1, "picture": 3**-0.5}, rows >= 0)
    words = {"dog": 0.5, "old": 2**-0.5, "artist": 1, "picture": 3**-0.5, "crowd": 0.25}
    expected = np.array([mean(words, content * rarity), 0.35 * before, 0.7 * after])
    row = "draw/VERB", "Dogs the old artist DREW a zzz picture", "The crowd draws"
    found = ContextVectorizer(space=space).fit_transform([row]).reshape(3, -1)
    # The principal axes turn all three means alike, which keeps their products.
    assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4)


def test_tokens_and_places_name_the_same_context_as_a_string(space):
    vectorizer, text = ContextVectorizer(space=space).fit(), "The artist drew a picture ."
    expected = vectorizer.transform([("draw", text, "Crowds came")])
    disguised = text.replace("drew", "zzzz")
    for sentence, place in [
        (text.split(), None),
        (disguised.split(), 2),
        (disguised.split(), (2, 3)),
        (disguised, 13),
        (disguised, (11, 15)),
    ]:
        assert_allclose(vectorizer.transform([("draw", sentence, "Crowds came", place)]), expected)


def test_a_place_picks_one_of_two_uses(space):
    text = "artist draw picture and dogs draw crowd"
    vectorizer = ContextVectorizer(space=space, **PLAIN | {"decay": 50})
    vectors = vectorizer.fit_transform([("draw", text, 7), ("draw", text, 29)])
    expected = [space.transform(w.split()).mean(axis=0) for w in ("artist picture", "dog crowd")]
    assert_allclose(vectors, expected, atol=1e-5)
    for place in (6, 99, -1, (9, 8)):
        with pytest.raises(ValueError, match="There is no word at"):
            vectorizer.transform([("draw", text, place)])


@pytest.mark.filterwarnings("error")
def test_segmented_chinese():
    tokens = [["我们", "去", "银行", "存款"], ["河水", "淹没", "银行", "大楼"]]
    space = PretrainedSpace(np.eye(7), sorted({*tokens[0], *tokens[1]}))
    vectorizer = ContextVectorizer(Corpus.from_sentences(tokens), space=space, **PLAIN).fit()
    expected = vectorizer.space_.transform(["我们", "去", "存款"]).mean(axis=0)
    rows = [("银行", tokens[0]), ("银行", " ".join(tokens[0]))]
    assert_allclose(vectorizer.transform(rows), [expected] * 2)
    unsegmented = vectorizer.transform([("银行", "".join(tokens[0]))])
    assert_allclose(unsegmented, vectorizer.space_.transform(["去"]))


def test_occurrences_equal_their_sentences_with_the_text_around(corpus, space):
    vectorizer = ContextVectorizer(space=space).fit()
    positions, starts, rows = corpus.occurrences("bank/NOUN")[5:25], corpus.sentence_starts, []
    for position in positions:
        number = np.searchsorted(starts, position, "right") - 1
        before, own, after = (corpus.sentence(starts[number + step]) for step in (-1, 0, 1))
        rows.append(("bank/NOUN", own, before + after, int(position - starts[number])))
    found = vectorizer.transform_occurrences("bank/NOUN", positions)
    # In a raw sentence a form such as "show" may be read as another word than in the corpus.
    assert np.median(abs(found - vectorizer.transform(rows)).max(axis=1)) < 1e-5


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
        vectorizer.transform([("snark/VERB", "Artists Snark pictures")]),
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
    with pytest.raises(TypeError, match=r"Row 1, column 1 of X must be a string or .*, got nan"):
        vectorizer.transform([("draw", "Dogs draw."), ("draw", np.nan)])


def test_a_full_stop_that_a_tagger_took_for_a_noun_is_no_context_word(tmp_path):
    lines = [
        f"{n}\t{w}\t{w}\tNOUN\t_\t_\t_\t_\t_\t_\n" for n, w in enumerate(["bank", "river", "."], 1)
    ]
    (tmp_path / "a.conllu").write_text("".join(lines) + "\n")
    space = PretrainedSpace(np.eye(3), ["bank", "river", "."])
    vectorizer = ContextVectorizer(Corpus.from_conllu(tmp_path / "a.conllu"), space=space, **PLAIN)
    assert_array_equal(vectorizer.fit_transform([("bank", "river bank.")]), [[0, 1, 0]])
