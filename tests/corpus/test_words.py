import pytest

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError, UnknownWordError


@pytest.fixture(scope="module")
def saws(parse):
    return parse(
        "Saw=see/VERB/0/_ saw=see/VERB/0/_ saw=see/VERB/0/_ saw/VERB/0/_",
        "saws=saw/NOUN/0/_ saws=saw/NOUN/0/_ Saw/PROPN/0/_ saws=saw/VERB/0/_ Café/NOUN/0/_",
    )


@pytest.mark.parametrize(
    ("text", "tag", "expected"),
    [
        ("SAW", None, ["saw/NOUN", "saw/VERB", "see/VERB"]),
        ("saw", "VERB", ["saw/VERB", "see/VERB"]),
        ("saw", "propn", ["saw/NOUN"]),
        ("saws", None, ["saw/NOUN", "saw/VERB"]),
        ("see", None, ["see/VERB"]),
        ("cafe\u0301", None, ["café/NOUN"]),
        ("saw", "ADJ", []),
        ("zebra", None, []),
        ("", None, []),
    ],
)
def test_find(saws, text, tag, expected):
    assert saws.find(text, tag) == expected


def test_unknown_word(saws):
    assert "saws/NOUN" not in saws.word_ids
    assert 3 not in saws.word_ids
    with pytest.raises(UnknownWordError, match="It has 'see/VERB'"):
        saws.occurrences("see")


def test_words_are_a_sequence(saws):
    assert saws.words[:2] == ["saw/NOUN", "see/VERB"]
    assert saws.words[-1] == "café/NOUN"
    with pytest.raises(IndexError):
        saws.words[4]


def test_untagged_and_unparsed(parse):
    corpus = parse("Dogs=_/_/_/_ bark=_/_/_/_")
    assert not corpus.is_tagged
    assert not corpus.is_parsed
    assert corpus.find("dogs", "NOUN") == ["dogs/X"]
    with pytest.raises(CorpusError, match="Parse the text"):
        corpus.arguments("bark/X", ["subject"])
    with pytest.raises(CorpusError, match="Parse the text"):
        corpus.count_contexts([0], [0, 1], 2, kind="dependency")
    with pytest.raises(CorpusError, match="no parts of speech"):
        parse("dogs/_/2/nsubj bark/_/0/root").arguments("bark/X", ["subject"])


def test_the_constructor_points_to_the_readers():
    with pytest.raises(TypeError, match="from_conllu"):
        Corpus("parsed/")
