"""Open a file of vectors in any format."""

import codecs
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from sklearn_compdist._compression import open_bytes, uncompressed_name
from sklearn_compdist._decoding import decode, detect_encoding
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.space._vector_binary import read_binary
from sklearn_compdist.space._vector_text import (
    HEADER,
    Batch,
    Line,
    count_numbers,
    numbered_lines,
    read_dense,
    read_sparse,
)

FORMATS = ("auto", "text", "binary", "sparse")
_HEAD_BYTES = 2**16
_UNDECODED = re.compile("[\udc80-\udcff]")
# How files start that are often mistaken for vectors, and what to do with them.
_OTHER_LAYOUTS = {
    rb"version https://git-lfs": (
        "this is a Git LFS pointer, and not the vectors; fetch them with `git lfs pull`"
    ),
    rb"(?i)\s*<(!doctype html|html>\s*<|html lang)": (
        "this is a web page, and not the vectors; download the raw file"
    ),
    rb"\x93NUMPY": "this is a NumPy array; pass numpy.load(path) and its words to PretrainedSpace",
}


def label_files(path: Path, format: str) -> list[Path]:
    """Where DISSECT keeps the rows and columns of a sparse matrix; nothing for other formats."""
    name = uncompressed_name(path)
    is_sparse = format == "sparse" or (format == "auto" and name.suffix.lower() == ".sm")
    return [name.with_suffix(".rows"), name.with_suffix(".cols")] if is_sparse else []


def read_vectors(path: Path, format: str, max_words: int | None, encoding: str) -> Batch:
    """Read the words and their float32 vectors. Of a repeated word the first vector is kept."""
    try:
        words, vectors = _join(_batches(path, format, max_words, encoding))
    except UnicodeDecodeError as error:
        raise FormatError(f"the text is not {error.encoding}: {error.reason}", path) from error
    if not words:
        raise FormatError("there are no vectors", path)
    words = [word if word.isascii() else _decode_rest(word, encoding) for word in words]
    if len(set(words)) < len(words):
        rows: dict[str, int] = {}
        repeated = [word for row, word in enumerate(words) if rows.setdefault(word, row) != row]
        warnings.warn(
            f"{path}: {len(repeated):,} words are repeated, such as {repeated[0]!r}; "
            "each keeps its first vector.",
            stacklevel=2,
        )
        return list(rows), vectors[list(rows.values())]
    return words, vectors


def _decode_rest(word: str, encoding: str) -> str:
    """Decode a word whose bytes did not fit `encoding`, and were kept as surrogates.

    This goes word by word, since word2vec cuts long words within a letter. One such word must
    not change how the others are read.
    """
    if _UNDECODED.search(word) is None:
        return word
    return decode(word.encode(encoding, "surrogateescape"))


def _join(batches: Iterable[Batch]) -> Batch:
    """Concatenate in a buffer that grows in place, so that memory holds the vectors once."""
    words: list[str] = []
    data, d = bytearray(), 1
    for batch_words, vectors in batches:
        words += batch_words
        data += vectors.astype(np.float32, copy=False).data
        d = vectors.shape[1]
    return words, np.frombuffer(data, np.float32).reshape(-1, d)


def _batches(path: Path, format: str, max_words: int | None, encoding: str) -> Iterator[Batch]:
    head = read_head(path)
    for signature, cause in _OTHER_LAYOUTS.items():
        if re.match(signature, head):
            raise FormatError(cause, path)
    if labels := label_files(path, format):
        rows, columns = (
            [line.strip(" \t") for _, line in _lines(file, encoding)] if file.exists() else None
            for file in labels
        )
        yield from read_sparse(_lines(path, encoding), path, max_words, rows, columns)
    elif format == "binary" or (format == "auto" and _is_binary(head)):
        with open_bytes(path) as file:
            yield from read_binary(file, path, max_words, encoding)
    else:
        yield from read_dense(_lines(path, encoding), path, max_words)


def read_head(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read(_HEAD_BYTES)


def _is_binary(head: bytes) -> bool:
    """Whether a header is followed by something other than a line of text."""
    first, _, rest = head.partition(b"\n")
    if (header := HEADER.fullmatch(first.decode("latin-1"))) is None:
        return False
    line, d = rest.lstrip().partition(b"\n")[0].rstrip(), int(header[2])
    values = rest.partition(b" ")[2][: max(4 * d, 256)].decode(errors="replace")[:-1]
    is_text = count_numbers(line.decode("latin-1")) >= d
    return not is_text and re.search("[\0-\b\x0e-\x1f\ufffd]", values) is not None


def _lines(path: Path, encoding: str) -> Iterator[Line]:
    head = read_head(path)
    if head.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    elif head and (found := detect_encoding(head[:4])).startswith(("utf-16", "utf-32")):
        encoding = found[:6]  # With no byte order in its name, the codec removes the mark.
    text = head.decode(encoding, "ignore")
    if text.count("\0") > 1 and not count_numbers(text.strip().partition("\n")[0].rstrip()):
        raise FormatError(
            "this is neither text nor word2vec's binary format. Unpack an archive first; load a "
            "fastText .bin or a gensim model with gensim, and pass its KeyedVectors",
            path,
        )
    # A carriage return may be part of a word, unless the file has no other line ends.
    newline = "\r" if "\r" in text and "\n" not in text else "\n"
    with (
        open_bytes(path) as file,
        io.TextIOWrapper(file, encoding, "surrogateescape", newline) as lines,
    ):
        yield from numbered_lines(lines, path)
