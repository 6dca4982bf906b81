import datetime
import json
import random
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sklearn_compdist.corpus import Corpus, _builder, _reading, _text
from sklearn_compdist.corpus._writer import LAYOUT_DTYPES


def texts(corpus):
    """The whole text of each document."""
    parts = corpus.passages(corpus.document_starts[:-1], reach=corpus.n_tokens)
    return list(map("".join, zip(*parts, strict=True)))


def fields(corpus):
    return corpus.documents.drop("document", "file", strict=False).to_dict(as_series=False)


def conllu(*lines):
    """Expand "id form [misc]" to ten columns."""

    def row(line):
        if not line or line[0] == "#":
            return line
        number, form, *misc = line.split()
        return "\t".join([number, form, *"_" * 7, *(misc or "_")])

    return "\n".join(map(row, lines)) + "\n\n"


def test_files_are_documents_named_from_their_common_folder(tmp_path):
    for name, text in {"news/a": "One. Two.", "news/empty": " \n", "prose/é": "Three."}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text)
    corpus = Corpus.from_text(tmp_path)
    assert corpus.documents.rows() == [(0, "news/a.txt"), (1, "prose/é.txt")]
    assert corpus.document_starts.tolist() == [0, 4, 6]
    assert corpus.document_of([[0, 3], [4, 5]]).tolist() == [[0, 0], [1, 1]]
    assert corpus.passages([3, 4], reach=2) == ([". Two", ""], [".", "Three"], ["", "."])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_conllu_comments(read, newline):
    text = conllu(
        *["1 Before", ""],
        *[
            "# newdoc id = a",
            "# global.Entity = x",
            '#author=Zoë\t"\\" ',
            "# sent_id = 1",
        ],
        *["# meta::genre = news", "# speaker = B", "# text = Hi!", "1 Hi SpaceAfter=No", "2 !", ""],
        *["# sent_id = 2", "1 So CorrectSpaceAfter=No", "2 ? A=1|SpaceAfter=No|B=2", "3 !", ""],
        *["# newdoc id = empty", "# meta::genre = lost", ""],
        *["#newdoc", "# meta::year = 1990", "1 Bye"],
    )
    corpus = read(text.replace("\n", newline))
    assert texts(corpus) == ["Before", "Hi! So ?!", "Bye"]
    assert fields(corpus) == {
        "id": [None, "a", None],
        "author": [None, 'Zoë "\\"', None],
        "genre": [None, "news", None],
        "year": [None, None, 1990],
    }


def test_multiword_tokens_keep_their_spelling(read):
    corpus = read(
        conllu(
            *["1-2 Don't", "1 Do", "2 n't", "3-4 du", "3 de", "4 le", "5 pain"],
            *["6-8 dámelo SpaceAfter=No", "6 da", "7 me", "8 lo", "9-12 cut", "9 !"],
        )
    )
    assert texts(corpus) == ["Don't du pain dámelo!"]
    assert corpus.passages([1, 2, 3, 4, 7], reach=1) == (
        ["Do", "n't ", "", "du ", ""],
        ["n't", "du", "du", "pain", "dámelo"],
        [" du", "", " pain", " dámelo", "!"],
    )


def test_vertical_attributes_and_glue(write):
    lines = [
        *['<doc id="d1" genre=\'news\' title="Q &amp; A">', "<text id=t1>", '<p n="1">', "<s>"],
        *["Hi", "<g/>", "!", "</s>", "<g/>", "<s>", ")", ",", "</s>", "</p>", "</text>"],
        *['<text id="t2" year="1990">', "<s>", "Two", "</s>", "</text>", "</doc>"],
        *["<s>", "Loose", "</s>", '<doc file="x.html">', "<docket>", "<s>", "Last", "</s>"],
    ]
    rows = (line if line[0] == "<" else f"{line}\t{line}\tNN" for line in lines)
    corpus = Corpus.from_wacky(write("\n".join(rows), ".vert"))
    assert texts(corpus) == ["Hi!) ,", "Two", "Loose", "Last"]
    assert fields(corpus) == {
        "id": ["d1", "d1", None, None],
        "genre": ["news", "news", None, None],
        "title": ["Q & A", "Q & A", None, None],
        "doc_file": [None, None, None, "x.html"],
        "text_id": ["t1", "t2", None, None],
        "year": [None, 1990, None, None],
    }


@pytest.mark.parametrize("nlp", [None, "blank:en"])
def test_wikiextractor_attributes(write, nlp):
    if nlp:
        pytest.importorskip("spacy")
    text = (
        '<doc id="1" url="u?a=1" title="The "Owl" song">\nOwls don\'t (often) sing.\n</doc>\n'
        '<doc id="2" url="v" title="Empty">\n</doc>\n'
        '<doc id="3" url="w" title="Cat">\nCats.\n</doc>'
    )
    corpus = Corpus.from_text(write(text), nlp=nlp)
    assert texts(corpus) == ["Owls don't (often) sing.", "Cats."]
    assert fields(corpus) == {
        "id": [1, 3],
        "url": ["u?a=1", "w"],
        "title": ['The "Owl" song', "Cat"],
    }


TABLE = {
    "id": ["007", "8", "9", "10"],
    "text": ["Ça va, non?", None, " ", "It broke.\n\nTwice."],
    "stars": [4.5, 1.0, 2.0, None],
    "day": [datetime.date(2020, 1, day) for day in (1, 2, 3, 4)],
    "note": ['a\t"b"\nc', "", "", None],
}


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet", "polars", "pandas"])
def test_other_columns_of_a_table(tmp_path, kind):
    table = pd.DataFrame(TABLE) if kind == "pandas" else pl.DataFrame(TABLE)
    if kind not in ("polars", "pandas"):
        getattr(table, f"write_{kind}")(table := tmp_path / f"table.{kind}")
    corpus = Corpus.from_table(table)
    assert texts(corpus) == ["Ça va, non?", "It broke. Twice."]
    assert fields(corpus) == {k: [v[0], v[3]] for k, v in TABLE.items() if k != "text"}


def test_nested_and_mixed_json_fields(write):
    rows = [
        {"text": "A b.", "meta": {"set": "web", "by": {"age": 30}}, "tags": ["x"], "odd": 1},
        {"text": "C d.", "meta": {}, "odd": {"a": 1}},
    ]
    nested = {"meta.set": ["web", None], "meta.by.age": [30, None], "tags": ['["x"]', None]}
    corpus = Corpus.from_table(write("\n".join(map(json.dumps, rows)), ".jsonl"))
    assert fields(corpus) == nested | {"odd": ["1", '{"a": 1}']}
    frame = pd.DataFrame(rows).drop(columns="odd")
    assert fields(Corpus.from_table(frame)) == nested
    assert fields(Corpus.from_table(pl.DataFrame([rows[0], {"text": "C"}]).drop("odd"))) == nested


def test_table_without_a_header(write):
    corpus = Corpus.from_table(write("1,1,It works very well.\n2,5,It broke at once.\n", ".csv"))
    assert texts(corpus) == ["It works very well.", "It broke at once."]
    assert fields(corpus) == {"column_0": [1, 2], "column_1": [1, 5]}


@pytest.mark.parametrize(
    "metadata",
    [{"n": [1, 2, 3]}, [{"n": n} for n in (1, 2, 3)], pd.DataFrame({"n": [1, 2, 3]}, [5, 3, 1])],
)
@pytest.mark.parametrize("items", [["A b", "", "C"], [["A", "b"], [" "], ["C"]]])
def test_metadata_of_sentences(monkeypatch, items, metadata):
    monkeypatch.setattr(_text, "BATCH_ITEMS", 2)
    corpus = Corpus.from_sentences(iter(items), metadata=metadata)
    assert (texts(corpus), fields(corpus)) == (["A b", "C"], {"n": [1, 3]})


def test_sentences_without_metadata():
    assert texts(Corpus.from_sentences(["A.", "B."])) == ["A. B."]
    assert texts(Corpus.from_sentences(["A.", "B."], split=True)) == ["A.", "B."]
    assert Corpus.from_sentences(["A.", "B."], split=True).documents.rows() == [(0,), (1,)]


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"n": [1]}, "1 rows, and there are more texts"),
        ({"n": [1, 2, 3]}, "3 rows for 2 texts"),
        ({"n": [1, 2], "m": [1]}, "a list of the same length"),
        ({"genre": "ab"}, "a list of the same length"),
        (["news", "prose"], "must be a DataFrame"),
    ],
)
def test_bad_metadata(metadata, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Corpus.from_sentences(["A", "B"], metadata=metadata)


def test_spacy_docs():
    nlp = pytest.importorskip("spacy").blank("en")
    docs = nlp.pipe(["I can't\n(well - say) so", "", " No ,thanks"])
    corpus = Corpus.from_spacy(docs, metadata={"n": [1, 2, 3]})
    assert (texts(corpus), fields(corpus)) == (
        ["I can't (well - say) so", "No ,thanks"],
        {"n": [1, 3]},
    )


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (
            '" Is n\'t he , " she said ( twice ) , " well - off ? "',
            '"Isn\'t he," she said (twice), "well-off?"',
        ),
        ("The dogs ' ' old ' bowl cost $ 5 , or 3 % .", "The dogs' 'old' bowl cost $5, or 3%."),
        ("l' eau qu' il boit", "l'eau qu'il boit"),
        ("我 喜欢 猫 ， 不 喜欢 狗 。", "我喜欢猫，不喜欢狗。"),
    ],
)
def test_unknown_spacing_is_guessed_alike_for_any_reach(tokens, text):
    corpus = Corpus.from_sentences([tokens.split()])
    assert texts(corpus) == [text]
    for part in zip(*corpus.passages(np.arange(corpus.n_tokens), reach=1), strict=True):
        assert "".join(part) in text


def test_passages_are_slices_of_the_text(write, small_chunks):
    rng = random.Random(0)
    pieces = ["owl", "Éa", "猫", ",", "(", '"', "!"]
    tokens, spans, text = [], [], ""
    for _ in range(8000):
        tokens.append(rng.choice(pieces))
        spans.append((len(text), len(text) + len(tokens[-1])))
        text += tokens[-1] + rng.choice([" ", "  ", "\t", "\n"] + [""] * 3 * (len(tokens[-1]) == 1))
    corpus = Corpus.from_text(write(text), format="plain", layout="lines", n_jobs=2)
    positions = rng.choices(range(len(tokens)), k=3000)
    for position, *found in zip(positions, *corpus.passages(positions, 3), strict=True):
        first, last = spans[max(position - 3, 0)], spans[min(position + 3, len(spans) - 1)]
        start, stop = spans[position]
        parts = text[first[0] : start], text[start:stop], text[stop : last[1]]
        assert found == [re.sub(r"\s+", " ", part) for part in parts]


def test_passage_defaults_to_the_sentence_and_checks_its_input():
    corpus = Corpus.from_sentences(["A b.", "C d e."])
    assert corpus.passages([4]) == (["C "], ["d"], [" e."])
    assert corpus.passages([]) == ([], [], [])
    with pytest.raises(ValueError, match="reach"):
        corpus.passages([0], reach=-1)
    with pytest.raises(IndexError, match="Position 7"):
        corpus.passages([7])


DOCUMENTS = {
    ".conllu": lambda i: conllu(
        f"# newdoc id = {i}", "1-2 du", "1 de", "2 le SpaceAfter=No", "3 ."
    ),
    ".vert": lambda i: f'<doc id="{i}">\n<s>\ndu\tdu\tNN\n</s>\n<g/>\n<s>\n.\t.\t.\n</s>\n</doc>\n',
    ".txt": lambda i: f'<doc id="{i}" url="u" title="t">\ndu.\n</doc>\n',
    ".jsonl": lambda i: json.dumps({"id": i, "text": "du."}) + "\n",
}


@pytest.mark.parametrize("suffix", DOCUMENTS)
def test_chunks_workers_and_resuming_change_nothing(write, tmp_path, monkeypatch, suffix):
    path = write("".join(map(DOCUMENTS[suffix], range(200))), suffix)
    read = {".conllu": Corpus.from_conllu, ".vert": Corpus.from_wacky}.get(suffix, Corpus.from_text)
    whole = read(path)
    assert texts(whole) == ["du."] * 200
    assert whole.documents["id"].to_list() == list(range(200))

    for reader in (_reading.Reader, _text.TextReader):
        monkeypatch.setattr(reader, "chunk_bytes", 83)
    append, calls = _builder._Columns.append, []

    def fail_once(self, chunk):
        append(self, chunk)
        calls.append(len(chunk.tokens))
        if len(calls) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(_builder._Columns, "append", fail_once)
    with pytest.raises(KeyboardInterrupt):
        read(path, output=tmp_path / "corpus")
    resumed = read(path, output=tmp_path / "corpus", n_jobs=2)
    assert sum(calls) == whole.n_tokens + calls[4]
    for name in LAYOUT_DTYPES:
        np.testing.assert_array_equal(resumed._arrays[name], whole._arrays[name])


def test_format_1_opens_as_one_document(tmp_path):
    Corpus.from_sentences(["A , b.", "C."], split=True, output=tmp_path / "old")
    file = tmp_path / "old" / "manifest.json"
    manifest = json.loads(file.read_text()) | {"format": 1}
    for name in LAYOUT_DTYPES:
        del manifest["files"][name]
        (file.parent / manifest["data"] / f"{name}.bin").unlink()
    file.write_text(json.dumps(manifest))
    file.parent.rename(tmp_path / "moved")
    Corpus.load(tmp_path / "moved").save(tmp_path / "copy")
    for name in ("moved", "copy"):
        corpus = Corpus.load(tmp_path / name)
        assert (texts(corpus), corpus.documents.rows()) == (["A, b. C."], [(0,)])
