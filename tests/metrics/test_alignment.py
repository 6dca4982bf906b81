import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import sklearn_compdist as cd
from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.experiments import make_model
from sklearn_compdist.metrics import _alignment, _grid

TEXTS = [
    "dog",
    "The dog chased a cat.",
    "The cat chased a dog.",
    "The dog did not chase a cat.",
    "The big dog pursued a small fox.",
    "the dog that chased a cat",
    "the rabbit that the fox chased",
    "The show drew a crowd. The artist drew a picture.",
    "The show attracted a snark in the morning.",
]
PAIRS = [[first, second] for first in TEXTS for second in TEXTS]


@pytest.fixture(scope="module")
def best(corpus):
    return make_model(corpus, "best").fit(PAIRS)


def slow_similarity(encoder, first, second):
    lexicon, texts = encoder.lexicon_, []
    for text in (first, second):
        batch = next(encoder.transform([text]).batches())
        vectors, trees = unit_rows(batch.vectors(slice(None))), batch.words
        words = [
            {"role": role, "head": head, "place": i, "row": trees.rows[i], "vector": vectors[i]}
            | {"tag": trees.tags[i], "negated": trees.is_negated[i]}
            for i, (_, role, head) in enumerate(trees.describe(0))
        ]
        for word in words:
            is_known = word["row"] >= 0
            word["weight"] = (
                lexicon.weights[word["row"]] if is_known else np.median(lexicon.weights)
            )
            word["spread"] = lexicon.spreads(np.array([word["row"]]))[0] if is_known else 1
            word["parent"] = words[word["head"]] if word["head"] >= 0 else None
            own = [other for other in words if other["head"] == word["place"]]
            own.sort(key=lambda other, word=word: -abs(other["place"] - word["place"]))
            nearest = {other["role"]: other for other in own}
            word["fillers"] = {role: other for role, other in nearest.items() if other["row"] >= 0}
        texts.append(words)

    def fit(role, head, filler):
        return lexicon.role_fit(role, np.array([head["row"]]), np.array([filler["row"]]))[0]

    def swap(x, y):
        if x["tag"] != y["tag"] or x["row"] == y["row"] or min(x["row"], y["row"]) < 0:
            return 0
        totals, total_weight = np.zeros(2), 0
        for role, weight in {"subject": 0.3, "object": 1, "adjective": 1, "modifier": 1}.items():
            if role in x["fillers"] and role in y["fillers"]:
                a, b = x["fillers"][role], y["fillers"][role]
                overlap = max(a["vector"] @ b["vector"] - 0.2, 0) / 0.8
                totals += weight * overlap * np.array([fit(role, x, b), fit(role, y, a)])
                total_weight += weight
        gaps = [
            fit(role, noun["fillers"][f"{role}_relative"], other)
            for noun, other in ((x, y), (y, x))
            for role in ("subject", "object")
            if f"{role}_relative" in noun["fillers"] and x["head"] == y["head"] == -1
        ]
        return totals.min() / (total_weight or 1) + min(gaps, default=0)

    def distance(x, y):
        scale = np.exp(-10 * swap(x, y)) / np.sqrt(x["spread"] * y["spread"])
        return min((1 - x["vector"] @ y["vector"]) * scale, 2)

    def match(x, y):
        if {x["role"], y["role"]} == {"subject", "object"} or x["negated"] != y["negated"]:
            return 0
        of_heads = distance(x["parent"], y["parent"]) if x["parent"] and y["parent"] else 0
        return (1 - distance(x, y)) * (1 if x["role"] == y["role"] else 0.9) * (1 - of_heads / 5)

    covers = [
        np.average([max(match(x, y) for y in other) for x in own], None, [x["weight"] for x in own])
        for own, other in (texts, texts[::-1])
    ]
    sums = unit_rows(np.array([sum(x["weight"] * x["vector"] for x in own) for own in texts]))
    share = (
        0.8 * min(map(len, texts)) / (longer := max(map(len, texts))) * min(5 / longer, 1) ** 0.5
    )
    return (1 - share) * (sums[0] @ sums[1]) + share * min(covers)


@pytest.mark.parametrize("form", ["plain", "compiled"])
def test_it_follows_the_formula(best, form, monkeypatch):
    for name in "_multiply", "_match":
        monkeypatch.setattr(_grid, name, getattr(getattr(_grid, name), form))
    expected = [slow_similarity(best["words"], *pair) for pair in PAIRS]
    assert_allclose(best.predict(PAIRS), expected, atol=1e-4)


def test_batches_change_nothing(best, monkeypatch):
    expected = best.predict(PAIRS)
    monkeypatch.setattr(_alignment, "_WORDS_PER_BATCH", 100)
    monkeypatch.setattr("sklearn_compdist.phrases._encoded.BATCH_ELEMENTS", 2000)
    assert_allclose(best.predict(PAIRS), expected, atol=1e-5)


words = st.sampled_from("the dog cat chased drew not that big crowd and in snark 10 .".split())
texts = st.lists(words, max_size=9).map(" ".join)


@given(texts, texts)
def test_it_is_a_similarity(best, first, second):
    forth, back, same = best.predict([[first, second], [second, first], [first, first]])
    assert forth == pytest.approx(back, abs=1e-5)
    assert -1 <= forth <= 1
    assert same == 1


def test_very_long_texts_are_compared_by_their_sums(best, monkeypatch):
    sums = cd.AlignmentSimilarity(alignment=0).predict(encoded := best["words"].transform(PAIRS))
    aligned, is_short = best.predict(PAIRS), np.array([len(min(p, key=len)) == 3 for p in PAIRS])
    monkeypatch.setattr(_grid, "MAX_CELLS", 8)
    assert_allclose(best.predict(PAIRS), np.where(is_short, aligned, sums), atol=1e-5)
    assert best["similarity"].align(encoded[[11]]) == [[], []]


def test_align_names_the_counterparts(best):
    pair = best["words"].transform([["The dog chased a cat.", "A cat was pursued by the dog."]])
    first, second = best["similarity"].align(pair)
    assert [match[:2] for match in first] == [("dog", "dog"), ("chased", "pursued"), ("cat", "cat")]
    assert [match.counterpart for match in second] == ["cat", "chased", "dog"]
    assert sum(match.share for match in second) == pytest.approx(1)


def test_plain_vectors_need_no_corpus_without_the_test():
    space = cd.PretrainedSpace([[1, 0], [0, 1], [1, 1]], ["dog", "cat", "chase"])
    encoder = cd.PhraseEncoder(space=space, pattern="subject verb object")
    X = [["dog chase cat", "cat chase dog"]]
    assert make_pipeline(encoder, cd.AlignmentSimilarity(substitution=0)).fit(X).predict(X) < 0.9


def test_bad_input(best):
    encoded = best["words"].transform(PAIRS)
    with pytest.raises(ValueError, match="alignment must be from 0 to 1"):
        cd.AlignmentSimilarity(alignment=2).fit(encoded)
    with pytest.raises(TypeError, match="AlignmentSimilarity must follow PhraseEncoder"):
        cd.AlignmentSimilarity().fit(np.ones((3, 2, 4)))
    with pytest.raises(ValueError, match="one pair"):
        best["similarity"].align(encoded)


def test_best_neural_follows_its_formula(corpus, best):
    pytest.importorskip("sentence_transformers")
    embedder = cd.TransformerEmbedder("sentence-transformers/all-MiniLM-L6-v2", layers=[3, 5])
    model = make_model(corpus, "best-neural").set_params(similarity__embedder=embedder)
    first, second = "The dog chased a cat.", "The big fox pursued a rabbit."
    of_texts = np.vecdot(*unit_rows(embedder.encode([first, second])))
    of_heads = np.vecdot(*unit_rows(embedder.embed_spans([first, second], [(8, 14), (12, 19)])))
    expected = (4 * of_texts + 2.5 * best.predict([[first, second]])[0] + 0.75 * of_heads) / 7.25
    X = [[first, second], [second, first], [first, first]]
    assert_allclose(model.fit(X).predict(X), [expected, expected, 1], atol=1e-5)


def test_a_lone_word_has_no_role_to_differ_in(best):
    assert_allclose(best.predict([["dog", "dog?"], ["Dog.", "dog"]]), 1, atol=1e-6)
