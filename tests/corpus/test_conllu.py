from collections import Counter

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_compdist.corpus import Corpus, _conllu, _index, _reading, _rows
from sklearn_compdist.corpus._vocabulary import fold
from sklearn_compdist.exceptions import CorpusError, FormatError


def line(id=1, form="a", head=0, tag="X"):
    return f"{id}\t{form}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_\n"


def check_content(corpus, sentences):
    def word(form, lemma, tag):
        lemma = fold(form if fold(lemma) in ("_", "") else lemma)
        return f"{lemma}/{ {'PROPN': 'NOUN', '_': 'X'}.get(tag, tag) }"

    tokens = [token for sentence in sentences for token in sentence]
    words = [word(*token[:3]) for token in tokens]
    counts = Counter(words)
    assert list(corpus.words) == sorted(counts, key=lambda word: (-counts[word], word))
    assert corpus.word_counts.tolist() == [counts[word] for word in corpus.words]
    assert corpus.word_tags.tolist() == [word.rpartition("/")[2] for word in corpus.words]
    assert dict(corpus.word_ids) == {word: i for i, word in enumerate(corpus.words)}
    assert [corpus.words[i] for i in corpus.words_at(range(len(words)))] == words
    assert [corpus.relation_names[i] for i in corpus.relations] == [t[4] for t in tokens]
    assert corpus.heads.tolist() == [
        t[3] - i if t[3] else 0 for sentence in sentences for i, t in enumerate(sentence, 1)
    ]
    assert np.diff(corpus.sentence_starts).tolist() == list(map(len, sentences))
    for stop, sentence in zip(corpus.sentence_starts[1:], sentences, strict=True):
        assert corpus.sentence(stop - 1) == [token[0] for token in sentence]
    for word in counts:
        expected = np.flatnonzero(np.array(words, object) == word)
        np.testing.assert_array_equal(corpus.occurrences(word), expected)


fields = st.sampled_from(
    ["_", "#", '"', "null", "NA", "nan", "New York", "a/b", "İ", "ΟΔΟΣ", "e\u0301", "x" * 150]
) | st.text(st.characters(codec="utf-8", exclude_characters="\t\n "), min_size=1, max_size=20)


@st.composite
def any_sentence(draw):
    length = draw(st.integers(1, 5))
    return [
        (
            draw(fields),
            draw(fields),
            draw(st.sampled_from(["NOUN", "PROPN", "VERB", "_"])),
            draw(st.sampled_from([head for head in range(length + 1) if head != i])),
            draw(st.sampled_from(["nsubj", "obl:agent", "dep"])),
        )
        for i in range(1, length + 1)
    ]


@given(st.lists(any_sentence(), min_size=1, max_size=4))
def test_round_trip(read, to_conllu, sentences):
    check_content(read(to_conllu(sentences)), sentences)


@given(st.integers(0, 100), st.integers(0, 5), st.binary(max_size=4))
def test_damaged_text_is_read_or_refused_with_its_line(read, start, n_removed, inserted):
    data = (line(1, head=2) + line(2) + "\n" + line(1, "é") + line(2, head=1) + "\n").encode()
    data = data[:start] + inserted + data[start + n_removed :]
    try:
        corpus = read(data, encoding="utf-8")
    except FormatError as error:
        assert 1 <= error.line <= data.count(b"\n") + 1
        assert error.path.suffix == ".conllu"
    else:
        ids = [row.split("\t")[0].strip() for row in data.decode().split("\n")]
        assert corpus.n_tokens == sum(map(str.isdigit, ids))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_chunks_and_blocks_do_not_matter(read, text, sentences, corpus, monkeypatch, n_jobs):
    monkeypatch.setattr(_reading.Reader, "chunk_bytes", 3000)
    monkeypatch.setattr(_index, "BLOCK_TOKENS", 300)
    chunked = read(text, n_jobs=n_jobs)
    check_content(chunked, sentences)
    assert chunked.fingerprint == corpus.fingerprint


def test_reading_in_processes(read, text, corpus, monkeypatch):
    monkeypatch.setattr(_reading.Reader, "chunk_bytes", 30_000)
    monkeypatch.setattr(_index, "BLOCK_TOKENS", 2000)
    with joblib.parallel_config(backend="loky", n_jobs=2):
        assert read(text) == corpus


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n\n", "\n\n\ufeff# joined\n"),
        lambda text: text.rstrip("\n"),
        lambda text: text.rstrip("\n") + "\n# the end",
        lambda text: "\n\n" + text.replace("\n\n", "\n\n \n\n"),
        lambda text: text.replace("\n", "\t \n"),
        lambda text: text.replace("\n\n", "\n" + "\t" * 9 + "\n"),
        lambda text: text.replace("\n2\t", "\n" + line("1.1") + line("2-3", head="_") + "2\t"),
    ],
)
def test_layout_does_not_matter(read, text, corpus, monkeypatch, change):
    monkeypatch.setattr(_reading.Reader, "chunk_bytes", 30_000)
    assert read(change(text)) == corpus


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("2\ta\ta\n", "10 tab-separated columns of CoNLL-U, found 3"),
        (line(2).replace("\t", " "), "found 1"),
        (line(2).replace("\n", "\tmore\n"), "found 11"),
        (line(2).replace("\n", "\r") + line(3), "CR alone"),
        ("# text\r" + line(2), "CR alone"),
        ("2\t\n\t\n\tSPACE\t_SP\t_\t1\tdep\t_\t_\n", "a token holds a line break"),
        (line("two"), "the id 'two'"),
        (line("2-"), "the id '2-'"),
        (line(1), "expected the id 2, found 1"),
        (line(2**64 + 2), "expected the id 2"),
        (line(2, form=""), "the form is empty"),
        (line(2, tag="N" * 65), "limit of 64 bytes"),
        (line(2, head=-1), "the head '-1'"),
        (line(2, head=""), "the head ''"),
        (line(2, head=2), "the head '2'"),
        (line(2, head=4) + line(3), "the head 4 is outside the sentence, whose last id is 3"),
        (line(2, head=2**16 + 1), "outside the sentence"),
        (line(2, "é").encode("latin-1"), "0xe9 is not valid UTF-8"),
        (b"# caf\xe9\n", "not valid UTF-8"),
        pytest.param(line(2, "é" * 2**19), "limit of 1,048,576 bytes", id="long line"),
    ],
)
def test_malformed_line(read, text, monkeypatch, bad, cause):
    monkeypatch.setattr(_reading.Reader, "chunk_bytes", 30_000)
    before = text + line()
    bad = bad.encode() if isinstance(bad, str) else bad
    with pytest.raises(FormatError, match=cause) as caught:
        read(
            before.encode() + bad + f"\n{text}a later fault\n".encode(), encoding="utf-8", n_jobs=2
        )
    assert caught.value.line == before.count("\n") + 1
    assert caught.value.path.suffix == ".conllu"


def test_sentence_limit(read):
    longest = "".join(line(i, head=32_767) for i in range(1, 32_767)) + line(32_767)
    corpus = read(longest + "\n" + longest + "\n" + longest)
    assert corpus.heads[0] == 32_766
    for kind in ("sentence", "dependency"):
        assert corpus.count_contexts([3 * 32_767 - 1] * 3, [0], 1, kind=kind).sum() == 3 * 32_766
    with pytest.raises(FormatError, match=r"line 32768: .* limit of 32,767 words"):
        read(longest + line(32_768))


def test_text_without_blank_lines_is_refused_from_its_start(read, monkeypatch):
    monkeypatch.setattr(_reading.Reader, "chunk_bytes", 1000)
    monkeypatch.setattr(_rows, "MAX_SENTENCE_BYTES", 2000)
    monkeypatch.setattr(_conllu, "MAX_SENTENCE_BYTES", 2000)
    with pytest.raises(FormatError, match=r"line 2: .* a blank line missing"):
        read(line() * 1000)
    with pytest.raises(FormatError, match=r"no blank line .* within 2,000 bytes"):
        read("".join(line(i, "é" * 7) for i in range(1, 1000)))


@pytest.mark.parametrize("text", ["", "\n\n", "# only a comment\n"])
def test_empty_corpus(read, text):
    with pytest.raises(CorpusError, match="empty"):
        read(text)


def test_files_folders_and_globs(tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("c[1].conllu", "a.conllu", "b/b.CONLLU", "._a.conllu", "notes.txt"):
        (tmp_path / name).write_text(line(form=name[0]))

    def forms(paths):
        corpus = Corpus.from_conllu(paths)
        return "".join(corpus.sentence(i)[0] for i in range(corpus.n_tokens))

    assert forms(tmp_path) == "abc"
    assert forms(f"{tmp_path}/*.conllu") == "ac"
    assert forms(tmp_path / "b" / "**") == "b"
    assert forms([tmp_path / "c[1].conllu", f"{tmp_path}/b", tmp_path / "*.txt"]) == "cbn"


def test_paths_that_give_no_file(tmp_path):
    for path, cause in [
        (tmp_path, r"holds no \.conllu"),
        (tmp_path / "missing", "No such file"),
        (tmp_path / "*.conllu", "No file matches"),
        ("", "empty string"),
    ]:
        with pytest.raises(FileNotFoundError, match=cause):
            Corpus.from_conllu(path)
    with pytest.raises(ValueError, match="paths is empty"):
        Corpus.from_conllu([])


def test_english_web_treebank(data_dir):
    corpus = Corpus.from_conllu(data_dir / "formats" / "en_ewt-ud-dev.conllu")
    assert (corpus.n_sentences, corpus.n_tokens) == (2001, 25_147)


def test_spaces_around_values(read):
    corpus = read("1\ta\t a \tNOUN \t_\t_\t2\tnsubj \t_\t_\n" + line(2, " b", tag="VERB"))
    assert corpus.words[corpus.arguments("b/VERB", ["subject"])[1].item()] == "a/NOUN"


HERONS = "herons=heron/NOUN/2/nsubj ate=eat/VERB/0/root eels=eel/NOUN/2/obj"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{id} {form} {lemma} {penn} {penn} _ {head} {relation} _ _"),
        ("", "{id} {form} {lemma} _ {penn} _ {head} {relation} _ _"),
        ("", "{id} {form} {lemma} {penn[0]} {penn} _ {head} {relation}"),
        ("ID FORM LEMMA UPOS HEAD DEPREL MY:NOTE", "{id} {form} {lemma} {tag} {head} {relation} *"),
        ("FORM DEPREL UPOS ID LEMMA HEAD", "{form} {relation} {tag} {id} {lemma} {head}"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_conll_x_and_conllu_plus(read, parse, header, row, newline):
    names = ["id", "form", "lemma", "tag", "penn", "head", "relation"]
    words = ["1 herons heron NOUN NNS 2 nsubj", "2 ate eat VERB VBD 0 root"]
    words += ["3 eels eel NOUN NNS 2 obj"]
    lines = [f"# global.columns = {header}"] if header else []
    for word in words:
        lines.append(row.replace(" ", "\t").format(**dict(zip(names, word.split(), strict=True))))
    assert read(newline.join(lines)) == parse(HERONS)


def test_conllu_plus_with_few_columns(read):
    corpus = read("# global.columns = ID FORM UPOS\n1\tEels\tNOUN\n")
    assert (list(corpus.words), corpus.is_parsed) == (["eels/NOUN"], False)
    with pytest.raises(FormatError, match="must name ID and FORM"):
        read("# global.columns = ID LEMMA\n1\teel\n")


def test_conll_x_verb_chains_without_lemmas(parse):
    corpus = parse("eels=_/NNS/2/SBJ were=_/VBD/0/ROOT eaten=_/VBN/2/VC")
    assert corpus.words[corpus.arguments("eaten/VERB", ["object"])[1].item()] == "eels/NOUN"


@pytest.mark.parametrize(
    ("heads", "is_parsed"), [("0123", False), ("2340", False), ("0111", False), ("2042", True)]
)
def test_placeholder_heads_are_no_parse(parse, heads, is_parsed):
    corpus = parse(" ".join(f"a/NOUN/{head}/_" for head in heads))
    assert corpus.is_parsed == corpus.heads.any() == is_parsed
