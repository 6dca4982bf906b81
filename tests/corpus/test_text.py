import re
import textwrap

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_compdist import CountSpace
from sklearn_compdist.corpus import Corpus, _text
from sklearn_compdist.exceptions import CorpusError, FormatError

STORY = [
    "The old dog chased a cat across the yard and over the fence .",
    "Nobody saw where they went after that , not even the neighbours .",
    "Did the cat escape ?",
    "It was back on its wall before the evening meal had been served .",
]
PROSE = [re.sub(" (?=[.,?])", "", sentence) for sentence in STORY]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A well-known dog's bowl--empty.", "A well-known dog's bowl - - empty ."),
        ("It cost $1,000.50 at 10:30, too.", "It cost $ 1,000.50 at 10:30 , too ."),
        (
            "Dr. J. Li met Mrs. Wu. in the U.S. Army.",
            "Dr . J . Li met Mrs . Wu . in the U.S . Army .",
        ),
        ('"Why?" he asked... "Go!" She left.', '" Why ? " he asked ...|" Go ! "|She left .'),
        (
            "A _very_ old _snake_case name._ It ran.",
            "A _ very _ old _ snake_case name . _|It ran .",
        ),
        ("the dog barked. the cat ran", "the dog barked .|the cat ran"),
        ("It ran (fast.) Then it slept.", "It ran ( fast . )|Then it slept ."),
        ("„Gut.“ Am 3. Mai ging er.", "„ Gut . “|Am 3 . Mai ging er ."),
        ("L’eau bout. « Oui ! » Il part.", "L’eau bout .|« Oui ! »|Il part ."),
        ("Собака бежит. Кошка спит.", "Собака бежит .|Кошка спит ."),
        ("यह किताब है। वह घर है।", "यह किताब है ।|वह घर है ।"),
        ("هل أنت هنا؟ نعم.", "هل أنت هنا ؟|نعم ."),
        ("狗追猫。猫跑了！", "狗 追 猫 。|猫 跑 了 ！"),
        ("cafe\u0301\u00a0null\tNA nan 👍🏽", "cafe\u0301 null NA nan 👍🏽"),
    ],
)
def test_tokens_and_sentences(write, forms, text, expected):
    corpus = Corpus.from_text(write(text), layout="paragraphs")
    assert "|".join(map(" ".join, forms(corpus))) == expected
    assert Corpus.from_sentences([text], split=True) == corpus


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PROSE * 2),
        "\n".join(STORY * 2),
        "\n\n".join(PROSE * 2),
        "\n".join([" ".join(PROSE)] * 2),
        "\n\n".join([textwrap.fill(" ".join(PROSE), 50)] * 2),
    ],
    ids=["lines", "tokenised", "spaced", "paragraphs", "wrapped"],
)
def test_layout_is_recognised(write, forms, text, newline):
    corpus = Corpus.from_text(write("\ufeff" + text.replace("\n", newline)))
    assert forms(corpus) == [sentence.split() for sentence in STORY * 2]


def test_lines_stay_whole(write):
    bare = [sentence.lower()[:-2] for sentence in STORY]
    assert Corpus.from_text(write("\n".join(bare))).n_sentences == 4
    assert Corpus.from_text(write("\n".join([*PROSE * 5, "Ask Prof. Wu."]))).n_sentences == 21


def test_pretokenized(write, forms):
    corpus = Corpus.from_text(write("北京 大学 c++ a/b .com X"), pretokenized=True)
    assert forms(corpus) == [["北京", "大学", "c++", "a/b", ".com", "X"]]


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from(" \n.'a")))
def test_no_character_is_lost(write, forms, text):
    text = "a " + text
    tokens = [
        t for sentence in forms(Corpus.from_text(write(text), format="plain")) for t in sentence
    ]
    assert "".join(tokens) == re.sub("[\\s\u200b\ufeff]", "", text)


@given(
    st.lists(
        st.sampled_from([b"a", b"\n", "é€😀".encode(), b"\xed\xa0\x80"]) | st.binary(max_size=3)
    )
)
def test_bytes_are_read_or_refused_with_their_line(write, pieces):
    data = b"start " + b"".join(pieces).replace(b"\0", b"")
    path = write(data)
    try:
        data.decode()
    except UnicodeDecodeError as error:
        with pytest.raises(FormatError, match="not valid UTF-8") as caught:
            Corpus.from_text(path, format="plain", encoding="utf-8")
        assert (caught.value.path, caught.value.line) == (
            path,
            data[: error.start].count(b"\n") + 1,
        )
    else:
        assert Corpus.from_text(path, format="plain").sentence(0)[0] == "start"


@pytest.mark.parametrize("width", [50, 1000])
def test_chunks_do_not_matter(write, small_chunks, width):
    paragraphs = [textwrap.fill(" ".join(PROSE), width)] * 300
    corpus = Corpus.from_text(write("\n\n".join(paragraphs)), n_jobs=2)
    assert corpus == Corpus.from_sentences(PROSE * 300)


def test_one_huge_line(write, small_chunks):
    words = [f"w{i % 977}" for i in range(250_000)]
    corpus = Corpus.from_text(write(" ".join(words)))
    assert [corpus.words[i][:-2] for i in corpus.words_at(range(corpus.n_tokens))] == words
    assert np.diff(corpus.sentence_starts).max() == 1000


@pytest.mark.parametrize(
    ("bad", "cause"),
    [("a\0b", "NUL"), ("é" * 2**20, "1,048,576 bytes without")],
    ids=["NUL", "long"],
)
def test_refusals(write, monkeypatch, bad, cause):
    for chunk_bytes in (1001, 2**23):
        monkeypatch.setattr(_text.TextReader, "chunk_bytes", chunk_bytes)
        with pytest.raises(FormatError, match=f"line 3: .*{cause}"):
            Corpus.from_text(write(f"a\nb\n{bad}"))
    with pytest.raises(FormatError, match="Item 2"):
        Corpus.from_sentences(["a", "b", bad])


def test_untagged_text_gives_a_space_without_punctuation():
    corpus = Corpus.from_sentences(PROSE * 10)
    assert not corpus.is_tagged
    assert corpus.find("Dog", "NOUN") == ["dog/X"]
    assert corpus.find(".") == ["./PUNCT"]
    CountSpace(5).fit(corpus)
    with pytest.raises(CorpusError, match="compdist index --spacy"):
        corpus.arguments("chased/X", ["subject"])


def test_kinds_of_collection(monkeypatch, forms):
    expected = Corpus.from_sentences(PROSE)
    monkeypatch.setattr(_text, "BATCH_ITEMS", 20)
    token_lists = [sentence.split() for sentence in STORY]
    for given_as in (iter(PROSE), np.array(PROSE), pd.Series(PROSE), token_lists, ["", *PROSE]):
        assert Corpus.from_sentences(given_as) == expected
    assert forms(Corpus.from_sentences(["Go on.\nNow, go."])) == [
        ["Go", "on", ".", "Now", ",", "go", "."]
    ]


@given(st.lists(st.lists(st.text(st.characters(codec="utf-8"), max_size=3), max_size=5)))
def test_token_lists_round_trip(forms, sentences):
    sentences = [*sentences, ["a\tb", "a b", "_"]]
    kept = [[re.sub("[\t\n]", " ", t) for t in sentence if t.strip()] for sentence in sentences]
    corpus = Corpus.from_sentences(sentences)
    assert forms(corpus) == [sentence for sentence in kept if sentence]
    assert corpus.word_counts.sum() == corpus.n_tokens


@pytest.mark.parametrize(
    ("sentences", "error", "cause"),
    [
        ("a dog barks", TypeError, "not a single str"),
        (pd.DataFrame({"text": ["a"]}), TypeError, "text column"),
        ({"a": "b"}, TypeError, "not dict"),
        (["a", float("nan")], TypeError, "item 1 is nan"),
        ([["a"], "b c"], TypeError, "item 1 is 'b c'"),
        ([["a"], ["b", 2]], TypeError, "item 1 has 2"),
        ([[["a"]]], TypeError, "item 0 has"),
        ([["a"], ["b"] * 2**15], FormatError, "Item 1 .* 32,767"),
        ([], CorpusError, "empty"),
        ([[], [" "]], CorpusError, "empty"),
        ([" "], CorpusError, "empty"),
    ],
)
def test_bad_sentences(sentences, error, cause):
    with pytest.raises(error, match=cause):
        Corpus.from_sentences(sentences)
