import bz2
import gzip
import lzma
import struct

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from sklearn_compdist import PretrainedSpace
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.space import _vector_binary, _vector_export, _vector_text
from sklearn_compdist.space._vector_files import read_vectors

WORDS = ["null", "NA", "nan", "café", "new york", "#", '"', "7"]
VECTORS = (np.arange(24, dtype=np.float32).reshape(8, 3) - 10.3) / 7
BODY = "".join(f"{w} {' '.join(map(str, v))}\n" for w, v in zip(WORDS, VECTORS, strict=True))
TEXT = f"8 3\n{BODY}"


def binary(words, vectors, end=b""):
    rows = (
        b"%s %s%s" % (w.encode(), v.tobytes(), end) for w, v in zip(words, vectors, strict=True)
    )
    return b"%d %d\n" % vectors.shape + b"".join(rows)


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")

    def write(content, name="vectors.txt"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write


def read(path, format="auto", max_words=None, encoding="utf-8"):
    return read_vectors(path, format, max_words, encoding)


def assert_clean(path, n_words=8, **options):
    words, vectors = read(path, **options)
    assert words == WORDS[:n_words]
    assert_array_equal(vectors, VECTORS[:n_words])


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT, BODY, TEXT.rstrip(), f"\n{TEXT}", TEXT.replace(" ", "  ")),
        *(TEXT.replace("\n", end) for end in ["\r\n", "\r", " \n", "\n\n", "\t\n", "\n  "]),
        *(text.encode(name) for name in ["utf-8-sig", "utf-16", "utf-32"] for text in (TEXT, BODY)),
        BODY.replace(" ", "\t").replace("new\t", "new "),
        *(binary(WORDS, VECTORS, end) for end in (b"", b"\n")),
    ],
)
def test_ways_to_save_a_file(write, content):
    assert_clean(write(content))
    assert_clean(write(content), 3, max_words=3)


@pytest.mark.parametrize("content", [TEXT.encode(), binary(WORDS, VECTORS)])
@pytest.mark.parametrize("suffix, module", [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression(write, content, suffix, module):
    packed = module.compress(content)
    assert_clean(write(packed, f"vectors.{suffix}"))
    assert_clean(write(packed, "misnamed.txt"))
    with pytest.raises(FormatError, match="damaged"):
        read(write(packed[:-20], f"vectors.{suffix}"))


@pytest.mark.parametrize("word", [". . .", "route 66", "\xa0", "\x85", "a\rb", "a\0", " ", "1 a"])
@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_odd_words_even_in_the_first_line(write, word, header):
    words, vectors = read(write(f"{header}{word} 0.5 1\nb 2 3\nc 4 5"))
    assert (words, vectors.tolist()) == ([word, "b", "c"], [[0.5, 1], [2, 3], [4, 5]])


@pytest.mark.parametrize("content", [TEXT.encode(), binary(WORDS, VECTORS)])
def test_other_encodings(write, content, recwarn):
    path = write(content.replace("é".encode(), b"\xe9"))
    assert_clean(path)
    assert_clean(path, encoding="latin-1")
    assert read(path, encoding="cp1251")[0][3] == "cafй"
    assert not recwarn


def test_a_word_cut_within_a_letter_does_not_spoil_the_others(write):
    assert read(write(b"caf\xc3 1 2\n" + "žába 3 4".encode()))[0][1] == "žába"


@pytest.mark.parametrize(
    "keys, word, row",
    [
        (["owl|VERB", "owl|NOUN"], "owl/NOUN", 1),
        (["fox|NOUN", "owl|NOUN"], "Owl", 1),
        (["fox|NOUN", "New_York|GPE"], "new york/NOUN", 1),
        (["Apple|ORG", "apple|NOUN"], "apple/NOUN", 1),
        (["/c/en/fox", "/c/en/barn_owl"], "barn owl", 1),
        (["/c/de/gift", "/c/en/gift"], "gift", 1),
        (["/c/de/eule", "/c/en/owl"], "eule", -1),
        (["/c/de/fuchs", "/c/de/eule"], "Eule", 1),
        (["fox", "o’clock"], "o'clock", 1),
        (["o'neill", "O'Neill"], "O’Neill", 1),
        (["fox", "ﬁeld"], "field", 1),
        (["fox", "İnek"], "inek", 1),
    ],
)
def test_how_keys_are_spelt(write, keys, word, row):
    assert PretrainedSpace(write("".join(f"{key} 1 2\n" for key in keys))).fit().find(word) == row


@pytest.mark.parametrize("is_binary", [False, True])
def test_words_with_spaces_are_exported_for_gensim_and_found_again(tmp_path, is_binary):
    words, path = ["give up/VERB", "give/VERB", "new york", "new_york", "web 2.0"], tmp_path / "out"
    PretrainedSpace(VECTORS[:5], words).fit().save_word2vec(path, binary=is_binary)
    theirs = KeyedVectors.load_word2vec_format(path, binary=is_binary)
    assert theirs.index_to_key[0] == "give_up/VERB"
    assert_array_equal(theirs.vectors, VECTORS[:5])
    assert_array_equal(PretrainedSpace(path).fit().transform(words), VECTORS[:5])


@pytest.mark.parametrize("name", ["out.txt", "out.gz", "out.bz2", "out.xz"])
@pytest.mark.parametrize(
    "content",
    [b"notes", TEXT.encode(), binary(WORDS, VECTORS, b"\n"), gzip.compress(TEXT.encode())[:-9]],
)
def test_an_export_replaces_only_an_export(write, name, content):
    space, path = PretrainedSpace(VECTORS, WORDS).fit(), write(content, name)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        space.save_word2vec(path)
    assert path.read_bytes() == content
    space.save_word2vec(path, overwrite=True)
    space.save_word2vec(path, binary=True)
    space.save_word2vec(path)
    assert_array_equal(read(path)[1], VECTORS)


def test_a_repeated_word_keeps_its_first_vector(write):
    with pytest.warns(UserWarning, match="repeated, such as 'a'"):
        words, vectors = read(write("a 1 2\nb 3 4\na 5 6\nc 7 8"))
    assert (words, vectors[:, 0].tolist()) == (["a", "b", "c"], [1, 3, 7])


@pytest.mark.parametrize("is_binary", [False, True])
def test_against_gensim_across_batches(tmp_path, monkeypatch, is_binary):
    monkeypatch.setattr(_vector_binary, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(_vector_text, "_BATCH_NUMBERS", 1000)
    theirs = KeyedVectors(20)
    theirs.add_vectors(
        [f"wé{i}" for i in range(2000)], np.random.default_rng(0).normal(size=(2000, 20))
    )
    theirs.save_word2vec_format(tmp_path / "theirs", binary=is_binary)
    PretrainedSpace(tmp_path / "theirs").fit().save_word2vec(tmp_path / "ours.gz", binary=is_binary)
    back = KeyedVectors.load_word2vec_format(tmp_path / "ours.gz", binary=is_binary)
    assert back.index_to_key == theirs.index_to_key
    assert_array_equal(back.vectors, theirs.vectors)


def test_sparse_matrices_follow_their_label_files(tmp_path):
    path = tmp_path / "counts.sm"
    path.write_text("dog bark 2\ncat purr 3\ndog bark 1\nnull\tbark\t1.5\n")
    assert PretrainedSpace(path).fit().vectors_.tolist() == [[3, 0], [0, 3], [1.5, 0]]
    path.with_suffix(".rows").write_text("cat\ndog\n\n")
    path.with_suffix(".cols").write_text("purr\nfly\nbark\n")
    with pytest.warns(UserWarning, match="left out 1 entries"):
        space = PretrainedSpace(path).fit()
    assert (space.words_, space.vectors_.tolist()) == (["cat", "dog"], [[3, 0, 0], [0, 0, 3]])
    path.write_text("dog bark 2\ndog 2\n")
    with pytest.raises(FormatError, match="line 2: expected a row, a column"):
        PretrainedSpace(path).fit()


def test_the_example_of_dissect(data_dir):
    space = PretrainedSpace(data_dir / "formats/dissect-ex01.sm").fit()
    assert space.transform(["car", "book"]).tolist() == [[5, 1, 0], [3, 0, 6]]


@pytest.mark.parametrize(
    "content, line, cause",
    [
        ("", None, "no vectors"),
        ("some words\nof text", 1, "a word and its numbers"),
        (TEXT.replace("8 3", "9 3"), 1, "announces 9 words, but 8"),
        (TEXT.replace("8 3", "7 3"), 1, "announces 7 words, but 8"),
        (TEXT.replace("8 3", "8 2"), 2, "2 numbers, found 3"),
        (BODY + "\nx 1 2", 10, "3 numbers, found 2"),
        (BODY + "x", 9, "3 numbers, found 0"),
        (BODY + "x 1 2 3 4", 9, "put a tab after it"),
        (BODY + "web 2.0 0.1 0.2 0.3", 9, "put a tab after it"),
        *((f"{BODY}x 1 {x} 3", 9, f"'{x}' is not a finite") for x in ["nan", "1e99", "a", "1_0"]),
        ("2 5\nowl 1:0.5 4:2\nfox 3:1", 2, r"index:value.*\.sm file"),
        ("owl\tbarn:3 night:2", 1, "index:value"),
        ("version https://git-lfs.github.com/spec/v1\nsize 9", None, "git lfs pull"),
        ("\n<!DOCTYPE html>\n<p>404 1", None, "web page"),
        (b"\x93NUMPY\1\0", None, "numpy.load"),
        ("a 0,5 1,5", 1, "decimal point"),
        (binary(WORDS, VECTORS)[:-1], None, "cut short or damaged after 7"),
        (binary(WORDS, VECTORS) + b"x", None, "more data follows"),
        (binary(["a"], np.float32([[1, np.nan]])), None, "'a' holds NaN"),
        (struct.pack("<4i", 793712314, 12, 300, 5), None, "fastText .bin"),
    ],
)
def test_errors_name_the_file_line_and_cause(write, content, line, cause):
    path = write(content)
    with pytest.raises(FormatError, match=cause) as caught:
        read(path)
    assert (caught.value.path, caught.value.line) == (path, line)


def test_limits(write, monkeypatch):
    for content in (b"9999999999 300\na 1\n", b"9999999999 300\na \0\1\2"):
        with pytest.raises(ValueError, match=r"past the limit.*max_words"):
            read(write(content))
    monkeypatch.setattr(_vector_text, "MAX_LINE_CHARACTERS", 10)
    with pytest.raises(FormatError, match="line 2: a line may hold at most 10"):
        read(write(TEXT))


def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch):
    space, path = PretrainedSpace(VECTORS, WORDS).fit(), tmp_path / "out.txt"
    space.save_word2vec(path, binary=True)
    old = path.read_bytes()
    monkeypatch.setattr(_vector_export, "_text_rows", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        space.save_word2vec(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


words = st.text('aé猫 1.-#"\xa0\x85', min_size=1, max_size=5).map(lambda w: w.strip(" ") or "e")
finite = st.floats(allow_nan=False, allow_infinity=False, width=32)


@given(
    st.lists(words, min_size=1, max_size=6, unique=True),
    st.integers(1, 4),
    st.booleans(),
    st.data(),
)
def test_round_trip(write, words, d, is_binary, data):
    numbers = (
        st.floats(-10, 10).map(lambda x: float(np.float32(round(x, 6)))) if is_binary else finite
    )
    vectors, path = data.draw(arrays(np.float32, (len(words), d), elements=numbers)), write("")
    _vector_export.write_word2vec(path, words, vectors, is_binary)
    read_words, read_values = read(path)
    assert read_words == [word.replace(" ", "_") for word in words]
    assert_array_equal(read_values, vectors)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("clean", [TEXT.encode(), BODY.encode(), binary(WORDS, VECTORS)])
@given(
    st.integers(0, 150),
    st.integers(0, 9),
    st.lists(st.sampled_from(b" \t\r\n\0\xff1-.e"), max_size=4),
)
def test_a_damaged_file_loads_or_raises_our_error(write, clean, start, length, noise):
    path = write(clean[:start] + bytes(noise) + clean[start + length :])
    try:
        words, vectors = read(path)
    except FormatError as error:
        assert error.path == path
    else:
        assert len(set(words)) == len(vectors) and np.isfinite(vectors).all()
