import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CopyObjectComposer,
    Corpus,
    CountSpace,
    Phrase,
    PhraseEncoder,
    PretrainedSpace,
    WardPearsonSenseInducer,
)
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.text import normalize

SVO = "subject verb object"


def reading(space, text, **options):
    """Each word as "lemma:role", followed by its head's place."""
    encoder = PhraseEncoder(space=space, handle_unknown="ignore", **options)
    words = encoder.fit_transform([text]).trees.composed()
    return " ".join(
        f"{space.words_[row].partition('/')[0] if row >= 0 else form}:{role}{head}"
        for row, (form, role, head) in zip(words.rows, words.describe(0), strict=True)
    )


@pytest.mark.parametrize(
    "text, expected",
    [
        ("The old dogs chased a cat", "old:adjective1 dog:subject2 chase:verb-1 cat:object2"),
        (
            "“Dogs didn’t chase her cats!”",
            "dog:subject2 n't:negation2 chase:verb-1 her:word4 cat:object2",
        ),
        ("A cat was chased by the dogs.", "cat:object1 chase:verb-1 dog:subject1"),
        ("The cat was chased", "cat:object1 chase:verb-1"),
        ("She chased a cat", "She:subject1 chase:verb-1 cat:object1"),
        (
            "They gave the horse some hay",
            "They:subject1 give:verb-1 horse:indirect_object1 some:word4 hay:object1",
        ),
        ("The horse ran in the field", "horse:subject1 run:verb-1 in:preposition3 field:noun1"),
        ("the old farm dog", "old:adjective2 farm:modifier2 dog:noun-1"),
        ("show/NOUN draw/VERB crowd/NOUN.", "show:subject1 draw:verb-1 crowd:object1"),
        ("Dogs", "dog:word-1"),
        ("Dogs ran. Cats ran", "dog:subject1 run:verb-1 cat:subject3 run:verb-1"),
        (
            "Dogs chased cats in a field",
            "dog:subject1 chase:verb-1 cat:object1 in:preposition4 field:noun1",
        ),
        ("Dogs, cats and horses", "dog:noun-1 cat:conjunct0 and:word1 horse:conjunct1"),
        ("The dog is not old", "dog:subject2 not:negation2 old:word-1"),
        ("No dog is in the field", "No:negation1 dog:subject3 in:preposition3 field:noun-1"),
        ("the cat that a dog chased", "cat:noun-1 dog:subject2 chase:object_relative0"),
        ("dogs that chase cats", "dog:noun-1 chase:subject_relative0 cat:object1"),
        ("Men said that dogs ran", "man:subject1 said:verb-1 dog:subject3 run:clause1"),
        (
            "Dogs chase wild cats and farmers do too",
            "dog:subject1 chase:verb-1 wild:adjective3 cat:object1 and:word1 "
            "farmer:subject6 chase:conjunct1 wild:adjective8 cat:object6",
        ),
    ],
)
def test_default_settings(space, text, expected):
    assert reading(space, text) == expected


def test_a_sentence_composes_as_its_phrase(space):
    encoder = PhraseEncoder(space=space, senses=WardPearsonSenseInducer())
    phrase = Phrase(subject_adjective="old", subject="dog", verb="chase", object="cat")
    pipe = make_pipeline(encoder, CopyObjectComposer())
    assert_allclose(*pipe.fit_transform(["The old dogs chased a cat.", phrase]))


@pytest.mark.parametrize(
    "text",
    [
        "dog chase cat.",
        "The dogs have chased a cat",
        "A cat was chased by dogs",
        "cat chased by dog",
    ],
)
def test_patterns(space, text):
    assert reading(space, text, pattern=SVO) == "dog:subject1 chase:verb-1 cat:object1"


@pytest.mark.parametrize(
    "text, message",
    [
        ("The dog ran", "Row 0 of X: .* 2 words with content"),
        ("The old dogs chased a cat", "4 words with content"),
        ("Well, cats were, by dogs, chased", "may be passive"),
    ],
)
def test_patterns_that_do_not_fit(space, text, message):
    with pytest.raises(ValueError, match=message):
        reading(space, text, pattern=SVO)


def test_a_pattern_keeps_negation(space):
    expected = "dog:subject1 chase:verb-1 cat:object1 not:negation1"
    assert reading(space, "The dog did not chase a cat", pattern=SVO) == expected


def test_with_no_corpus():
    space = PretrainedSpace(np.eye(6), ["the", "dogs", "have", "cats", "U.S.", "c++"]).fit()
    assert reading(space, "The dogs of the U.S.") == "dogs:noun-1 of:preposition2 U.S.:noun0"
    expected = "dogs:subject1 have:verb-1 cats:object1"
    assert reading(space, "The dogs have the cats.", pattern=SVO) == expected
    assert reading(space, "cats have", pattern="object verb") == "have:verb-1 cats:object0"


def test_text_is_cut_as_a_plain_corpus_is():
    space = PretrainedSpace(np.eye(5), ["猫", "狗", "Dr", "dog", "किताबें"]).fit()
    model = make_pipeline(PhraseEncoder(space=space), AdditiveComposer())
    vectors = model.fit_transform(["猫狗。", "Dr. Dog's किताबें."])
    assert_array_equal(vectors, [[1, 1, 0, 0, 0], [0, 0, 1, 1, 1]])


def test_english_order_is_not_forced_on_another_language(tmp_path):
    tagged = [("den", "DET"), ("hund", "NOUN"), ("jagt", "VERB"), ("was", "NOUN")]
    lines = (f"{i}\t{w}\t{w}\t{tag}\t_\t_\t_\t_\t_\t_\n" for i, (w, tag) in enumerate(tagged, 1))
    (tmp_path / "de.conllu").write_text("".join(lines))
    space = CountSpace(min_count=1).fit(Corpus.from_conllu(tmp_path))
    assert reading(space, "Den Hund jagt was") == "den:word2 hund:noun2 jagt:verb-1 was:noun2"


def test_unknown_words_and_empty_texts(space):
    pipe = make_pipeline(PhraseEncoder(space=space), AdditiveComposer())
    with pytest.raises(UnknownWordError, match="Row 1 of X: the object 'snark'"):
        pipe.fit_transform(["dog", "Dogs chased a snark."])
    with pytest.raises(ValueError, match="Row 1 of X: the text is empty"):
        pipe.fit_transform(["dog", ""])
    with pytest.raises(ValueError, match=r"Row 1 of X: .*Fill missing texts"):
        pipe.fit_transform(pd.Series(["dog", None]))
    pipe.set_params(phraseencoder__handle_unknown="ignore")
    assert not pipe.fit_transform(["", " \n"]).any()


pieces = st.sampled_from(
    ["the", "dog", "was", "chased", "by", "to", "old", "cats", "n't", "show/VERB", *"_.’/7é "]
)


@given(st.lists(pieces, max_size=9), st.sampled_from(["", " "]))
def test_any_text_gives_a_tree(space, pieces, separator):
    encoder = PhraseEncoder(space=space, handle_unknown="ignore")
    text = separator.join(pieces)
    trees = encoder.fit_transform([text]).trees
    for (form, *_), (start, stop) in zip(trees.describe(0), trees.spans, strict=True):
        assert normalize(str(trees.texts[0])[start:stop]) == form
    for heads in (trees.heads, trees.composed().heads):
        words = np.arange(len(heads))
        for _ in heads:
            words = words + heads[words]
        assert len(heads) and not heads[words].any()


def test_a_text_featuriser(space):
    texts = ["The dogs chased a cat.", "An artist drew a picture!"] * 3
    frame, y = pd.DataFrame({"text": texts, "size": 1}, index=list("abcdef")), [0, 1] * 3
    features = make_pipeline(PhraseEncoder(space=space), AdditiveComposer())
    expected = features.fit_transform(texts)
    for X in (np.array(texts), frame["text"], frame[["text"]]):
        assert make_pipeline(features, LogisticRegression()).fit(X, y).score(X, y) == 1
    for column in ("text", ["text"]):
        columns = ColumnTransformer([("text", features, column)], remainder="passthrough")
        table = columns.set_output(transform="pandas").fit_transform(frame)
        assert table.columns.tolist() == columns.get_feature_names_out().tolist()
        assert table.columns[0] == "text__additivecomposer0"
        assert_array_equal(table.index, frame.index)
        assert_array_equal(table.iloc[:, :-1], expected)
