import ast
import bz2
import gzip
import lzma
import re
import shlex
import tracemalloc
import zipfile

import polars as pl
import pytest
import xlsxwriter

from sklearn_compdist import Phrase
from sklearn_compdist.cli._evaluate import _columns as parse_option
from sklearn_compdist.datasets import _tables, load_rating_sets, load_ratings
from sklearn_compdist.exceptions import FormatError

PAIRS = [["fox", "wolf"], ["fox", "kettle"]]
FRAME = pl.DataFrame({"word1": "fox", "word2": ["wolf", "kettle"], "score": [6.5, 1]})


@pytest.fixture
def write(tmp_path):
    def write(content, name="mine.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def contents(rated):
    return [[str(phrase) for phrase in pair] for pair in rated.data], rated.target.tolist()


def advised(error):
    """The two forms of `columns` that an error proposes."""
    call, option = re.search(r"columns=(\{.*\}) or --columns (.*)", error.cause).groups()
    return ast.literal_eval(call), parse_option(shlex.split(option)[0])


@pytest.mark.parametrize("per_rater", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        "word1,word2,rating,1990,2000\nfox,wolf,6.5,310,280\nfox,kettle,1,12,40",
        "word1,word2,rating,score1,score2\nfox,wolf,6.5,0.7,0.9\nfox,kettle,1,0.1,0.2",
        "word1,word2,rating,r1,r2\nfox,wolf,6.5,yes,no\nfox,kettle,1,,",
        "fox\twolf\t6.5\t7\t6\t7\t1\nfox\tkettle\t1\t0\t2\t\t",
        "fox wolf 6.5 7 6\nfox kettle 1 0 2 1",
        "fox\twolf\t6.5\tNEAR\nfox\tkettle\t1\tFAR",
        "news\tfeed\t2016\t0001\t6.5\tfox\twolf\nforum\tqa\t2012test\t0002\t1\tfox\tkettle\tx\ty",
        "news\tfeed\t2012test\t0001\t6.5\tfox\twolf\tx\ty\nforum\tqa\t2016\t0002\t1\tfox\tkettle",
        "score\tsentence1\tsentence2\n6.5\tfox\twolf\n1\tfox\tkettle\tblog\tpaper",
        "term1\tterm2\trelatedness score\tpos\nfox\twolf\t6.5\tn-n\nfox\tkettle\t1\ta-n",
        ",word1,word2,score\n0,fox,wolf,6.5\n1,,,\n2,fox,kettle,1",
        "#WORD1:WORD2:Value\nfox:wolf:6.5\nfox:kettle:1",
        "sentence1,sentence2,label,idx\nfox,wolf,6.5,0\nfox,kettle,1,1",
        "word1,word2,score,\nfox,wolf,6.5,unsure\nfox,kettle,1,",
        'word1, word2, score, note\nfox, "wolf", 6.5, "a, b"\nfox, kettle, 1, a 5" one',
    ],
)
def test_layouts_need_no_option(write, content, per_rater):
    assert contents(load_ratings(write(content), per_rater=per_rater)) == (PAIRS, [6.5, 1])


def test_verbs_with_a_tag_and_a_relation(write):
    rated = load_ratings(write("walk\tstroll\tV\t9.1\tSYNONYMS\nwalk\tboil\tV\t0.3\tNONE"))
    assert rated.data[0].tolist() == [Phrase(word="walk/VERB"), Phrase(word="stroll/VERB")]
    assert rated.target.tolist() == [9.1, 0.3]


@pytest.mark.parametrize("stray", ["raters", "Raters", "judges", "2024", "score1"])
@pytest.mark.parametrize("raters", ["rater1,rater2", "raterA,raterB"])
def test_a_count_of_raters_is_no_rater(write, raters, stray):
    path = write(f"word1,word2,{raters},{stray}\nfox,wolf,6,7,2\nfox,kettle,1,1,2")
    assert load_ratings(path).target.tolist() == [6.5, 1]


@pytest.mark.parametrize("words", ["landmark\tobject", "verb\tlandmark", "score\tlandmark"])
def test_words_that_are_names_of_columns(write, words):
    path = write(f"fox\twolf\t6\n{words}\t4\nfox\tkettle\t1")
    assert load_ratings(path).target.tolist() == [6, 4, 1]


def test_quotation_marks_between_tabs_are_text(write):
    pairs = [['"Sit," she said.', '"Up" or "down"'], ['"It is open', 'It is shut"']]
    lines = ["sentence1\tsentence2\tscore", *(f"{a}\t{b}\t2" for a, b in pairs)]
    assert contents(load_ratings(write("\n".join(lines)))) == (pairs, [2, 2])


def test_punctuation_in_the_first_sentence_is_no_separator(write):
    path = write('It rains; we stay.,"No, it snows.",2\nIt is hot.,It is warm.,4')
    assert load_ratings(path).data[0].tolist() == ["It rains; we stay.", "No, it snows."]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("word1,word2,rating,\nfox,wolf,6,5", 2, "expected 3 cells"),
        ("word1,word2,rating,note,\nfox,wolf,6,5,sure", 2, "expected 4 cells"),
        ("score,sentence1,sentence2\n1,Yes, I do,No", 2, "expected 3 cells"),
        ("word1\tword2\tscore\nfox\twolf\t6\t5", 2, "expected 3 cells"),
        ("id,word1,word2,score\n1,a,b,2\n2;c;d;3,,,", 3, "word1 is missing"),
        ("word1,word2,score\n#REF!,wolf,6", 2, "spreadsheet error"),
        ('{"w1": "a", "w2": "b", "sim": 1}\n\n{"w1": "a", "w2": "c"}', 3, "rating is missing"),
        ('{"w1": "a", "w2": "b", "sim": 1}\n{"w1": "a", "w2": "c", "sim": NaN}', 2, "valid JSON"),
        ("walk\t\tV\t9\tNONE\nboil\t\tV\t1\tNONE", 1, "no header"),
    ],
)
def test_slipped_and_missing_cells(write, content, line, cause):
    with pytest.raises(FormatError, match=cause) as caught:
        load_ratings(write(content))
    assert caught.value.line == line


@pytest.mark.parametrize(
    "content",
    [
        "1 fox wolf 6.5\n2 fox kettle 1",
        "6.5\tfox\twolf\n1\tfox\tkettle",
        "fox,wolf,6.5,0.4\nfox,kettle,1,0.2",
        "fox,wolf,6.5,1,2\nfox,kettle,1,3",
        "fox,wolf,6.5,NA\nfox,kettle,NA,1",
        "fox,wolf,6.5,\nfox,kettle,1,4",
        "fox wolf easy 6.5\nfox kettle easy 1",
        "cue,target,avg\nfox,wolf,6.5\nfox,kettle,1",
        'id,Cue word,"a, b",avg\n1,fox,wolf,6.5\n2,fox,kettle,1',
        "word,word,score\nfox,wolf,6.5\nfox,kettle,1",
        "word1,word2,avg,1990,2000\nfox,wolf,6.5,3,4\nfox,kettle,1,5,6",
        "word1,word2,score,score\nfox,wolf,6.5,3\nfox,kettle,1,5",
        "word1,word2,verb1,verb2,score\nfox,wolf,a,b,6.5\nfox,kettle,c,d,1",
        "word1,word2,rater1,rater2,score1,score2\nfox,wolf,6,7,0,0\nfox,kettle,1,1,0,0",
        '{"cue": "fox", "to": "wolf", "y": 6.5}\n{"cue": "fox", "to": "kettle", "y": 1}',
    ],
)
def test_the_advised_call_works_and_loses_no_row(write, content):
    path = write(content)
    with pytest.raises(FormatError) as caught:
        load_ratings(path)
    for columns in advised(caught.value):
        assert contents(load_ratings(path, columns=columns)) == (PAIRS, [6.5, 1])


@pytest.mark.parametrize("rating", ["", "NA", "#REF!", "inf", "about 6.5"])
def test_a_spoilt_first_row_is_not_taken_for_a_header(write, rating):
    path = write(f"fox,wolf,{rating}\nfox,kettle,1")
    with pytest.raises(FormatError, match="line 1: the rating"):
        load_ratings(path, columns={"word1": 1, "word2": 2, "rating": 3})


def test_a_line_break_in_json_is_a_space(write):
    path = write('{"sentence1": "It rains.\\nWe stay.", "sentence2": "It is wet.", "score": 3}')
    assert load_ratings(path).data[0, 0] == "It rains. We stay."


def test_a_first_rater_is_not_taken_for_the_mean(write):
    path = write("fox wolf 6 5 7\nfox kettle 1 1 4")
    with pytest.raises(FormatError, match="no header"):
        load_ratings(path)
    rated = load_ratings(path, columns={"word1": 1, "word2": 2, "rating": [3, 4, 5]})
    assert contents(rated) == (PAIRS, [6, 2])


@pytest.mark.parametrize("header", ["", "cue,target,n,avg\n", "word1,word2,score,avg\n"])
def test_columns_by_number(write, header):
    path = write(f"{header}fox,wolf,4,6.5\nfox,kettle,2,1")
    rated = load_ratings(path, columns={"word1": 1, "word2": 2, "rating": 4})
    assert contents(rated) == (PAIRS, [6.5, 1])


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
def test_formats_and_compression(write, tmp_path, suffix, compress):
    FRAME.write_parquet(tmp_path / "table")
    for kind, data in [
        ("tsv", FRAME.write_csv(separator="\t").encode()),
        ("jsonl", FRAME.write_ndjson().encode("utf-16")),
        ("parquet", (tmp_path / "table").read_bytes()),
    ]:
        rated = load_ratings(write(compress(data), f"mine.{kind}{suffix}"))
        assert (rated.name, *contents(rated)) == ("mine", PAIRS, [6.5, 1])


def test_the_limit_applies_after_decompression(write, monkeypatch):
    monkeypatch.setattr(_tables, "MAX_FILE_BYTES", 1000)
    with pytest.raises(FormatError, match="at most"):
        load_ratings(write(gzip.compress(b"a,b,1\n" * 1000)))


def fill(sheet, rows):
    for index, row in enumerate(rows):
        sheet.write_row(index, 0, row)
    return sheet


def test_a_spreadsheet_error_is_no_skipped_pair(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = fill(book.add_worksheet(), [["word1", "word2", "r1", "r2"], ["fox", "wolf", 6]])
        sheet.write_formula("D2", "=#REF!", None, "#REF!")
    with pytest.raises(FormatError, match=r"line 2: .* spreadsheet error #REF!"):
        load_ratings(tmp_path / "a.xlsx")


def test_an_opendocument_sheet(tmp_path):
    def row(*cells):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, cells))}</table:table-row>"

    rows = row("word1", "word2", "score") + row("fox", "wolf", 6.5) + row("fox", "kettle", 1)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="one">{rows}</table:table>')
    assert contents(load_ratings(tmp_path / "a.ods")) == (PAIRS, [6.5, 1])


def test_a_sheet_with_unknown_headers_does_not_vanish(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as book:
        fill(book.add_worksheet("pilot"), [FRAME.columns, *FRAME.rows()])
        fill(book.add_worksheet("main"), [["cue", "target", "avg"], *FRAME.rows()])
    with pytest.raises(FormatError, match=r"sheet 'main'.*name='a'") as caught:
        load_rating_sets(path)
    assert contents(load_ratings(path, name="a")) == (PAIRS, [6.5, 1])
    for columns in advised(caught.value):
        sets = load_rating_sets(path, columns=columns)
        assert list(sets) == ["a-pilot", "a-main"]
        assert all(contents(rated) == (PAIRS, [6.5, 1]) for rated in sets.values())


def test_a_stray_cell_far_down_costs_no_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        fill(book.add_worksheet(), [FRAME.columns, *FRAME.rows()]).write("Z200000", " ")
    load_ratings(tmp_path / "a.xlsx")  # Imports are not to be counted.
    tracemalloc.start()
    try:
        rated = load_ratings(tmp_path / "a.xlsx")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert contents(rated) == (PAIRS, [6.5, 1])
    assert peak < 5e6
