import csv
import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest

from sklearn_compdist.cli import main
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import FormatError

TEXTS = ['Bees visit "wild" flowers, then fly home.', "The café shuts at noon.", "Ants dig nests."]
COLUMNS = {"id": [7, 8, 9], "review": TEXTS, "author": ["Ann Lee", "Bo Wu", "Cy Roy"]}
ROWS = list(zip(*COLUMNS.values(), strict=True))


def delimited(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def json_lines(rows, names):
    return "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)


def parquet(columns):
    file = io.BytesIO()
    pl.DataFrame(columns).write_parquet(file)
    return file.getvalue()


ESCAPED = [text.replace("at noon", '&lt;a href="Noon"&gt;at noon&lt;/a&gt;') for text in TEXTS]
FILES = {
    "plain": ("\n".join(TEXTS), ".txt"),
    "csv": (delimited([COLUMNS, *ROWS]), ".csv"),
    "csv named txt": (delimited([COLUMNS, *ROWS]), ".txt"),
    "semicolons": (delimited([COLUMNS, *ROWS], ";"), ".csv"),
    "tsv": ("".join(f"{a}\t{b}\t{c}\n" for a, b, c in [COLUMNS, *ROWS]), ".tsv"),
    "json lines": (json_lines([*ROWS, (1, None, "Di")], COLUMNS), ".json"),
    "numbered": ("".join(f"{i}\t{text}\n" for i, text in enumerate(TEXTS, 1)), ".txt"),
    "wiki": ("".join(f'<doc id="1" url="u" title="T">\n{x}\n</doc>\n' for x in ESCAPED), ""),
    "wiki json": (
        json_lines([(1, "u", "T", x) for x in ESCAPED], ["id", "url", "title", "text"]),
        "",
    ),
}
FILES["wide"] = (
    delimited([("id", "text", *"abcde"), *((1, text, *range(5)) for text in TEXTS)], "\t"),
    ".tsv",
)
FILES["no header"] = (FILES["tsv"][0].partition("\n")[2], ".tsv")


@pytest.fixture(scope="module")
def expected():
    return Corpus.from_sentences(TEXTS)


@pytest.fixture(scope="module")
def by_spacy():
    return Corpus.from_spacy(TEXTS, nlp="blank:en")


@pytest.mark.parametrize("name", FILES)
def test_only_the_text_is_indexed(write, tmp_path, expected, by_spacy, name):
    text, suffix = FILES[name]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert Corpus.from_text(write(text.encode(encoding), suffix)) == expected
    assert Corpus.from_text(write(text, suffix), nlp="blank:en", n_jobs=1) == by_spacy
    path = write(gzip.compress(text.encode()), f"{suffix}.gz")
    assert main(["index", str(path), "-o", str(tmp_path / "out")]) == 0
    assert Corpus.load(tmp_path / "out") == expected


def test_parquet_and_frames(write, expected, by_spacy):
    assert Corpus.from_text(write(parquet(COLUMNS), ".parquet")) == expected
    gaps = {"id": [1, 2, 3, 4], "review": [None, *TEXTS]}
    for frame in (pl.DataFrame(gaps), pd.DataFrame(gaps), pd.DataFrame(ROWS)):
        assert Corpus.from_table(frame) == expected
        assert Corpus.from_table(frame, column=1, nlp="blank:en") == by_spacy


def test_large_table_with_line_breaks_and_a_late_accent(write, small_chunks):
    texts = [f"Row {i} is\nwrapped. So it goes." for i in range(40_000)] + ["A café."]
    path = write(delimited([("id", "text"), *enumerate(texts)]).encode("cp1252"), ".csv")
    assert Corpus.from_table(path, n_jobs=2) == Corpus.from_sentences(texts, split=True)


def test_choice_of_column(write, tmp_path, capsys, expected):
    rows = [("question", "answer"), *(("What do they do?", text) for text in TEXTS)]
    command = ["index", str(path := write(delimited(rows), ".csv")), "-o", str(tmp_path / "out")]
    assert main(command) == 1
    assert "--column, with the name or number of one of: 0 ('question')" in capsys.readouterr().err
    for column in ("answer", "1"):
        assert main([*command, "--column", column]) == 0
        assert Corpus.load(tmp_path / "out") == expected
    assert Corpus.from_text(write(delimited([("question", "Text"), *rows[1:]]), ".csv")) == expected
    with pytest.raises(FormatError, match=f"{path.name}: there is no column 'reply'"):
        Corpus.from_table(path, column="reply")
    with pytest.raises(FormatError, match="'id' holds 7, and no text"):
        Corpus.from_table(pl.DataFrame(COLUMNS), column="id")


def test_malformed_tables(write):
    with pytest.raises(FormatError, match=r"\.csv: a row has more cells"):
        Corpus.from_text(write("Exported today\nid,text\n1,Bees fly.\n", ".csv"))
    with pytest.raises(FormatError, match="one JSON value"):
        Corpus.from_text(write('[\n  {"text": "Bees fly."}\n]', ".jsonl"))


@pytest.mark.parametrize("separator", "/_")
def test_tagged_text(write, forms, separator):
    text = "Bees/NNS love/VBP red/blue/JJ buds/NNS ./.\nAnts/NNS dig/VBP ./.\n"
    path = write(text.replace("/", separator))
    corpus = Corpus.from_text(path)
    assert forms(corpus) == [
        ["Bees", "love", f"red{separator}blue", "buds", "."],
        ["Ants", "dig", "."],
    ]
    assert [corpus.words[i] for i in corpus.words_at([5, 6, 7])] == [
        "ants/NOUN",
        "dig/VERB",
        "./PUNCT",
    ]
    assert forms(Corpus.from_text(path, nlp="blank:en", n_jobs=1))[1] == ["Ants", "dig", "."]


def test_tag_set_is_that_of_the_file(write):
    assert Corpus.from_text(write("il/PRO:PER dort/VER:pres avec/PRP")).find("avec") == ["avec/ADP"]
    assert Corpus.from_text(write("It/prp ran/vbd fast/rb ./.")).find("it") == ["it/PRON"]


@pytest.mark.parametrize(
    "text",
    [
        '<?xml version="1.0"?>\n<a>Bees fly.</a>',
        "<!DOCTYPE html><html><body><p>Bees fly.</p>",
        "<page>\n<title>Bee</title>\nBees fly.\nAnts dig.\nOwls hunt.\n</page>",
        "<s> Bees fly . </s>\n<s> Ants dig . </s>",
        '[\n  {"text": "Bees fly."}\n]',
        '{\n  "text": "Bees fly."\n}',
        r"{\rtf1\ansi Bees fly.}",
    ],
)
def test_other_markup_is_refused(write, text):
    for options in ({}, {"nlp": "blank:en"}):
        with pytest.raises(FormatError, match=r"markup.*--format plain"):
            Corpus.from_text(write(text), **options)
    assert Corpus.from_text(write(text), format="plain").find("fly") == ["fly/X"]


@pytest.mark.parametrize(
    "text",
    [
        "<unk> bees fly\nants dig",
        "new_york los_angeles\nsan_diego",
        "Yes,sir,no.\nWell, bees fly.",
        "\tBees fly.\n\tAnts dig.\n\tOwls hunt.",
        "Bees and/or ants, 1/2 of them",
        "# Bees\n\nBees fly.",
    ],
)
def test_odd_prose_is_prose(write, text):
    assert Corpus.from_text(write(text)) == Corpus.from_text(write(text), format="plain")
