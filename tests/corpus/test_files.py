import bz2
import gzip
import lzma

import pytest

from sklearn_compdist.cli import main
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import FormatError

SAMPLES = {
    "text": "Le café ouvre.\n",
    "conllu": "# text = café\n1\tcafé\tcafé\tNOUN\t_\t_\t0\troot\t_\t_\n\n",
    "wacky": "<s>\ncafé\tcafé\tNN\t1\t0\tROOT\n</s>\n",
}
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def reader(format):
    return getattr(Corpus, f"from_{format}")


def index(tmp_path, *arguments):
    return main(["index", *map(str, arguments), "--output", str(tmp_path / "out")])


@pytest.mark.parametrize("format", SAMPLES)
def test_compression_and_encoding_do_not_matter(write, small_chunks, format):
    text, read = SAMPLES[format] * 1000, reader(format)
    expected = read(write(text), encoding="utf-8")
    for compress in COMPRESSORS.values():
        two_streams = compress(text[:99].encode()) + compress(text[99:].encode())
        assert read(write(two_streams), encoding="utf-8", n_jobs=2) == expected
    assert read(write(text.encode("utf-16"))) == expected
    assert read(write(gzip.compress(text.encode("cp1252"))), encoding="cp1252") == expected


@pytest.mark.parametrize("compress", COMPRESSORS.values())
def test_faults_in_compressed_files(write, small_chunks, compress):
    data = "".join(f"line {i}\n" for i in range(10_000)).encode()
    with pytest.raises(FormatError, match=r"line 10001: byte 0x81 .* --encoding"):
        Corpus.from_text(write(compress(data + b"\x81")), encoding="utf-8", n_jobs=2)
    with pytest.raises(FormatError, match="line 10001: byte 0x81 is not valid CP1252"):
        Corpus.from_text(write(compress(data + b"\x81")), encoding="cp1252")
    packed = compress(data)
    for damaged in (packed[:-20], packed[:900] + b"!!" + packed[902:]):
        with pytest.raises(FormatError, match=r"line \d+: "):
            Corpus.from_text(write(damaged))


def test_unknown_encoding(write):
    with pytest.raises(ValueError, match="'utf-9' is not the name"):
        Corpus.from_text(write("a"), encoding="utf-9")


@pytest.mark.parametrize("format", SAMPLES)
def test_no_format_is_read_as_another(write, tmp_path, format):
    path = write(gzip.compress(SAMPLES[format].replace("é", "e").encode()), suffix="")
    for other in SAMPLES.keys() - {format}:
        with pytest.raises(FormatError, match=f"Corpus.from_{format} or --format {format}"):
            reader(other)(path)
        assert index(tmp_path, path, "--format", other) == 1
    assert index(tmp_path, path) == 0
    assert Corpus.load(tmp_path / "out") == reader(format)(path)


@pytest.mark.parametrize("separator", [" ", ",", "\t\t"])
def test_damaged_conllu_is_not_prose(write, tmp_path, capsys, separator):
    assert index(tmp_path, write(SAMPLES["conllu"].replace("\t", separator))) == 1
    assert "line 2: expected the 10 tab-separated" in capsys.readouterr().err


@pytest.mark.parametrize("format", SAMPLES)
def test_encoding_need_not_be_named(write, small_chunks, format):
    text, read = SAMPLES[format].replace("é", "e") * 3000 + SAMPLES[format], reader(format)
    expected = read(write(text), encoding="utf-8")
    assert expected.find("café")
    for encoding in ("utf-8", "utf-16", "cp1252"):
        for data in (text.encode(encoding), gzip.compress(text.encode(encoding))):
            assert read(write(data), n_jobs=2) == expected


def test_lines_in_different_encodings(write, forms):
    data = "naïve\n".encode() + "“café”\n".encode("cp1252") + "\x81 über\n".encode("latin-1")
    assert forms(Corpus.from_text(write(data))) == [["naïve"], ["“", "café", "”"], ["über"]]
    with pytest.raises(FormatError, match="line 101: a NUL"):
        Corpus.from_text(write(b"\xe9\n" * 100 + b"\0"))


def test_command_on_folders(tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    (folder / "notes.txt").write_text("Free to use.")
    assert index(tmp_path, folder) == 0
    assert "--spacy" in capsys.readouterr().out
    (folder / "a.conllu.xz").write_bytes(lzma.compress(SAMPLES["conllu"].encode()))
    assert index(tmp_path, folder) == 0
    assert list(Corpus.load(tmp_path / "out").words) == ["café/NOUN"]
    assert index(tmp_path, folder / "*") == 1
    assert "Give files of one format" in capsys.readouterr().err
    assert index(tmp_path, folder, "--format", "conllu", "--pretokenized") == 1
