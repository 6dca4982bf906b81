import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sklearn_compdist import Phrase
from sklearn_compdist.datasets import _tables, load_rating_sets, load_ratings
from sklearn_compdist.exceptions import FormatError

CLEAN = "rater,word1,word2,score\nr1,café,null,6.5\nr1,NA,nan,2\nr2,café,null,5.5\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("ratings") / "mine.csv"

    def write(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index + 1, 1, row)
    return path


def texts(rated):
    return [[str(phrase) for phrase in pair] for pair in rated.data]


def assert_clean(rated):
    assert texts(rated) == [["café", "null"], ["NA", "nan"], ["café", "null"]]
    assert rated.target.tolist() == [6.5, 2, 5.5]
    assert rated.raters.tolist() == ["r1", "r1", "r2"]


def test_pairs_means_groups_and_marks(write):
    path = write(
        "participant verb subject object landmark input hilo\n"
        "a draw show crowd attract 7 HIGH\n"
        "a play child football portray 1 LOW\n"
        "b Draw show crowd attract 4 HIGH\n"
        "a draw show crowd sketch 2 LOW\n"
        "b draw show crowd sketch 3 HIGH\n"
    )
    pairs = load_ratings(path)
    assert pairs.data[0, 0] == Phrase(subject="show", verb="draw", object="crowd")
    assert pairs.data[0, 1] == Phrase(subject="show", verb="attract", object="crowd")
    assert_array_equal(pairs.target, [5.5, 1, 2.5])
    assert_array_equal(pairs.groups, [0, 1, 2])
    assert_array_equal(pairs.verb_groups, [0, 1, 0])
    assert_array_equal(pairs.high, [1, 0, np.nan])
    assert (pairs.name, pairs.citation, pairs.raters) == ("mine", None, None)

    rated = load_ratings(path, per_rater=True)
    assert_array_equal(rated.groups, [0, 1, 0, 2, 2])
    assert_array_equal(rated.data, pairs.data[rated.groups])
    assert_array_equal(rated.high, [1, 0, 1, np.nan, np.nan])
    assert_array_equal(rated.raters, list("aabab"))
    assert_array_equal(load_ratings(path, per_rater=True, return_X_y=True)[1], [7, 1, 4, 2, 3])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        *(CLEAN.replace(",", separator) for separator in ["\t", "|", " ", "   ", ", ", "\xa0"]),
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\r\r\n", "\n\n", ",\n", "\n,,,\n"]),
        *(CLEAN.encode(encoding) for encoding in ["utf-8-sig", "utf-16"]),
        CLEAN.replace(",", ";").replace(".", ","),
        "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
        "\n".join(",".join(row[::-1]) for row in ROWS),
        f'The "score of word1 and word2; 2024\n\n{CLEAN}',
        CLEAN.replace("rater,word1,word2,score", "Annotator ID,Word 1,WORD_2,Similarity"),
        CLEAN.replace("r2", "rater,word1,word2,score\nr2"),
        CLEAN.replace("r2,café", "r2,Café."),
    ],
)
def test_ways_to_save_a_file(write, content):
    assert_clean(load_ratings(write(content), per_rater=True))


@pytest.mark.filterwarnings("error")
def test_windows_1252_needs_no_option(write):
    assert_clean(load_ratings(write(CLEAN.encode("cp1252")), per_rater=True))


def test_words_are_spelt_as_in_a_corpus(write):
    rated = load_ratings(write("w1,w2,sim\nﬁeld,İnek,1\nfi\xadeld,inek,3\ncafe\u0301,a，b,5"))
    assert texts(rated) == [["field", "İnek"], ["café", "a,b"]]
    assert rated.target.tolist() == [2, 5]


def test_curly_apostrophes_are_straight(write):
    rated = load_ratings(write("w1,w2,sim\no’clock,dog’s,1\no'clock,dog‘s,3"))
    assert (texts(rated), rated.target.tolist()) == ([["o'clock", "dog's"]], [2])


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["rater_1", "rater_2"], {}),
        (["Judge A", "Judge B"], {}),
        (["1", "2"], {}),
        (["left", "right"], {"columns": {"rating": ["left", "right"]}}),
    ],
)
def test_a_column_for_each_rater(write, names, options):
    path = write(f"id,word1,word2,{','.join(names)}\n1,a,b,6,5\n2,c,d,,2\n3,e,f,1,NA\n")
    assert load_ratings(path, **options).target.tolist() == [5.5, 2, 1]
    for source in (path, pd.read_csv(path)):
        rated = load_ratings(source, per_rater=True, **options)
        assert rated.target.tolist() == [6, 5, 2, 1]
        assert rated.groups.tolist() == [0, 0, 1, 2]
        assert rated.raters.tolist() == [names[i] for i in (0, 1, 1, 0)]


def test_raters_beside_their_mean(write):
    path = write("Word 1,Word 2,Human (mean),1,2\na,b,5.5,6,5\n")
    assert load_ratings(path).target.tolist() == [5.5]
    assert load_ratings(path, per_rater=True).target.tolist() == [6, 5]
    with pytest.raises(FormatError, match="one column 9"):
        load_ratings(path, columns={"rating": [1, 9]})


@pytest.mark.parametrize("library", [pd, pl])
def test_dataframes(library):
    table = {name: cells for name, *cells in zip(*ROWS, strict=True)} | {"score": [6.5, 2.0, 5.5]}
    assert_clean(load_ratings(library.DataFrame(table), per_rater=True))
    with pytest.raises(FormatError, match="DataFrame, row 0: the word2 is missing"):
        load_ratings(library.DataFrame(table | {"word2": [None, "a", "b"]}))
    with pytest.raises(FormatError, match="DataFrame, row 1: the rating is missing"):
        load_ratings(library.DataFrame(table | {"score": [1.0, np.nan, 2.0]}))
    with pytest.raises(FormatError, match="DataFrame"):
        load_ratings(library.DataFrame())


def test_workbooks(tmp_path):
    path = write_workbook(tmp_path / "one.xlsx", notes=[["Read me"]], data=[["Title"], *ROWS])
    assert_clean(load_ratings(path, name="one", per_rater=True))
    path = write_workbook(tmp_path / "two.xlsx", pilot=ROWS[:2], main=ROWS)
    assert list(load_rating_sets(path)) == ["two-pilot", "two-main"]
    write_workbook(path, main=[*ROWS, ["r3", "a", "b", "x"]])
    with pytest.raises(FormatError, match=r"line 6: the rating 'x' .*sheet 'main'"):
        load_ratings(path)
    path.write_text(CLEAN[:5])
    with pytest.raises(FormatError, match="workbook cannot be read"):
        load_ratings(path)


@pytest.mark.parametrize(
    ("content", "options", "first", "second"),
    [
        ("book-n read-v 3", {}, Phrase(word="book/NOUN"), Phrase(word="read/VERB")),
        ("# Mine\nplan-a\tcat\t3", {}, Phrase(word="plan-a"), Phrase(word="cat")),
        ("w1,w2,sim\n;,aλ,3", {}, Phrase(word=";"), Phrase(word="aλ")),
        ("w1,w2,POS,sim\nold,new,A,3", {}, Phrase(word="old/ADJ"), Phrase(word="new/ADJ")),
        ("w1,pos1,w2,pos2,sim\nold,JJ,new,,3", {}, Phrase(word="old/ADJ"), Phrase(word="new")),
        ("verb1,verb2,score\nrun,go,3", {}, Phrase(word="run/VERB"), Phrase(word="go/VERB")),
        ("subject,word1,word2,score\n1,a,b,3", {}, Phrase(word="a"), Phrase(word="b")),
        ("sentence1,sentence2,score\nA dog ran.,Run,3", {}, "A dog ran.", Phrase(word="Run")),
        (
            "phrase1,phrase2,score\nold dog,young cat.,3",
            {"pattern": "adjective noun"},
            Phrase(adjective="old", noun="dog"),
            Phrase(adjective="young", noun="cat"),
        ),
        (
            "verb noun landmark input\nrun horse gallop 3",
            {},
            Phrase(subject="horse", verb="run"),
            Phrase(subject="horse", verb="gallop"),
        ),
        (
            "adj_subj subj landmark verb adj_obj obj annotator_score\n"
            "new show draw lure big crowd 3",
            {},
            Phrase.from_string(
                "new show draw big crowd", "adjective subject verb adjective object"
            ),
            Phrase.from_string(
                "new show lure big crowd", "adjective subject verb adjective object"
            ),
        ),
        (
            "Title\ncue;target;Avg;score\na;b;3;9",
            {"columns": {"word1": "cue", "word2": "target", "rating": "avg"}},
            Phrase(word="a"),
            Phrase(word="b"),
        ),
        (
            "pos,word1,word2,score\n7,a,b,3",
            {"columns": {"pos": None}},
            Phrase(word="a"),
            Phrase(word="b"),
        ),
        (
            "3 17 a b",
            {"columns": ["rating", "id", "word1", "word2"]},
            Phrase(word="a"),
            Phrase(word="b"),
        ),
        (
            "word1,word2,score\nкот,собака,3".encode("cp1251"),
            {"encoding": "cp1251"},
            Phrase(word="кот"),
            Phrase(word="собака"),
        ),
    ],
)
def test_layouts(write, content, options, first, second):
    X, y = load_ratings(write(content), return_X_y=True, **options)
    assert X.tolist() == [[first, second]]
    assert y.tolist() == [3]


def test_several_sets_in_one_file(write):
    path = write(
        "participant type ver s1lemma1 s1lemma2 s2lemma1 s2lemma2 rating\n"
        "p verbobjects 1 cat chase fox hunt 6\n"
        "p compoundnouns 1 farm dog oil picture 1\n"
    )
    assert list(load_rating_sets(path)) == ["mine-vo", "mine-nn"]
    assert load_ratings(path, name="mine-vo").data[0, 0] == Phrase(verb="chase", object="cat")
    with pytest.raises(ValueError, match=r"'mine-vo', 'mine-nn'\. Choose one with name="):
        load_ratings(path)
    with pytest.raises(ValueError, match="no set 'ml2010-vo'"):
        load_ratings(path, name="ml2010-vo")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "it is empty"),
        (b"\x89PNG\0\0\1", 1, "no column of ratings"),
        ('[{"word1": "a"}]', None, "JSON array"),
        ("word1,word2,score\n", 1, "no ratings below the header"),
        ("word1,word2,score,rating\na,b,1,2", 1, "'score' and 'rating' could each be the rating"),
        ("word1,word2,verb1,verb2,score\na,b,c,d,1", 1, "ambiguous"),
        ("word1,word2,x\na,b,1", 1, "no column of ratings"),
        ("word1,x,score\na,b,1", 1, "the two phrases are not among"),
        ("a,b,1\nword1,word2,score\nc,d,2", 1, "above the header"),
        ("a b\nc d 2", 1, "no column of ratings"),
        ("a b 1\nc d x", 2, "'x' is not a finite number"),
        ("word1,word2,pos,score\na,b,Q,1", 2, "part of speech 'Q'"),
        ("word1,word2,hilo,score\na,b,mid,1", 2, "mark 'mid'"),
        ("adjective1,verb1,verb2,score\na,b,c,1", 2, "also needs 'noun'"),
        ("word1,word2,r1,r2\na,b,1,2\nc,d,,", 3, "no rater has rated"),
        ("word1,word2,r1,r2\na,b,1,2\nc,d,3,x", 3, "'x' is not a finite"),
        ('word1,word2,score,note\na,b,1,"two\nlines"\nc,d,x,', 4, "'x' is not a finite"),
        (CLEAN + "r3,a,b,", 5, "rating is missing"),
        *((f"{CLEAN}r3,a,b,{x}", 5, "finite number") for x in ["nan", "inf", "1e999", "1_0"]),
        (CLEAN + 'r3,a,b,"1,250"', 5, "ambiguous"),
        (CLEAN + "\nr3, ,b,1", 6, "word1 is missing"),
        (CLEAN + ",a,b,1", 5, "rater is missing"),
        (CLEAN + "r3,a,b,1,5", 5, "expected 4 cells"),
        ((CLEAN + "r3,a,1").replace("\n", "\r\r\n"), 5, "expected 4 cells"),
        (CLEAN + 'r3,"a,b,1\nr3,a,b,1', 5, "quotation mark"),
        (CLEAN + 'r3,"a,b,1\nr3,a",b,1', 5, "quotation mark"),
    ],
)
def test_errors_name_the_file_line_and_cause(write, content, line, cause):
    path = write(content)
    with pytest.raises(FormatError, match=cause) as caught:
        load_ratings(path)
    assert (caught.value.path, caught.value.line) == (path, line)


def test_bad_parameters(write):
    path = write(CLEAN)
    with pytest.raises(FormatError, match=r"line 2: .* has 2 roles"):
        load_ratings(path, pattern="verb object")
    with pytest.raises(FormatError, match="no column 'avg'"):
        load_ratings(path, columns={"rating": "avg"})
    with pytest.raises(ValueError, match="unknown key 'avg'"):
        load_ratings(path, columns={"avg": "rating"})
    with pytest.raises(TypeError, match="dict or a list"):
        load_ratings(path, columns="score")
    with pytest.raises(TypeError, match="path or a pandas or polars"):
        load_ratings(ROWS)


def test_a_huge_file_is_refused(write, monkeypatch):
    monkeypatch.setattr(_tables, "MAX_FILE_BYTES", 10)
    with pytest.raises(FormatError, match="at most"):
        load_ratings(write(CLEAN))


words = st.text("abéñжλ猫,;|\"'#-", min_size=1, max_size=6)


@given(
    st.lists(st.tuples(words, words, st.floats(-1e6, 1e6)), min_size=1, max_size=8),
    st.sampled_from(",;\t "),
)
def test_round_trip(write, rows, separator):
    path = write("")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("phrase1", "phrase2", "score"), *rows])
    rated = load_ratings(path, per_rater=True)
    assert texts(rated) == [[first, second] for first, second, _ in rows]
    assert rated.target.tolist() == [rating for *_, rating in rows]


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(',;"\n\r\t #a1\0', max_size=5))
def test_a_damaged_file_loads_or_raises_our_error(write, start, length, noise):
    path = write(CLEAN[:start] + noise + CLEAN[start + length :])
    try:
        assert np.isfinite(load_ratings(path).target).all()
    except FormatError as error:
        assert error.path == path
