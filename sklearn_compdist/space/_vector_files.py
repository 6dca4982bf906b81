"""Open a file of vectors in any format, and write word2vec's."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
from sklearn.utils import gen_batches

from sklearn_compdist.corpus._sources import Source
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
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_HEAD_BYTES = 2**16


def _open(path: Path) -> BinaryIO:
    return Source.inspect(path, "utf-8").opener(path, "rb")


def _uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def label_files(path: Path, format: str) -> list[Path]:
    """Where DISSECT keeps the rows and columns of a sparse matrix; nothing for other formats."""
    name = _uncompressed_name(path)
    is_sparse = format == "sparse" or (format == "auto" and name.suffix.lower() == ".sm")
    return [name.with_suffix(".rows"), name.with_suffix(".cols")] if is_sparse else []


def read_vectors(path: Path, format: str, max_words: int | None, encoding: str) -> Batch:
    """Read the words and their float32 vectors. Of a repeated word the first vector is kept."""
    try:
        words, vectors = _join(_batches(path, format, max_words, encoding))
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        if getattr(error, "errno", None):
            raise
        raise FormatError(f"the compressed data is cut short or damaged: {error}", path) from error
    if not words:
        raise FormatError("there are no vectors", path)
    if odd := [word for word in words if "\\x" in word]:
        warnings.warn(
            f"{path}: {len(odd):,} words are not {encoding} and keep their bytes as escapes, such "
            f"as {odd[0]}. If the file has another encoding, name it with encoding=.",
            stacklevel=2,
        )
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
    if labels := label_files(path, format):
        rows, columns = (
            [line.strip(" \t") for _, line in _lines(file, encoding)] if file.exists() else None
            for file in labels
        )
        yield from read_sparse(_lines(path, encoding), path, max_words, rows, columns)
    elif format == "binary" or (format == "auto" and _is_binary(_head(path))):
        with _open(path) as file:
            yield from read_binary(file, path, max_words, encoding)
    else:
        yield from read_dense(_lines(path, encoding), path, max_words)


def _head(path: Path) -> bytes:
    with _open(path) as file:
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
    head = _head(path)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif head.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    text = head.decode(encoding, "ignore")
    if text.count("\0") > 1 and not count_numbers(text.strip().partition("\n")[0].rstrip()):
        raise FormatError(
            "this is neither text nor word2vec's binary format. Unpack an archive first; load a "
            "fastText .bin or a gensim model with gensim, and pass its KeyedVectors",
            path,
        )
    # A carriage return may be part of a word, unless the file has no other line ends.
    newline = "\r" if "\r" in text and "\n" not in text else "\n"
    with io.TextIOWrapper(_open(path), encoding, "backslashreplace", newline) as file:
        yield from numbered_lines(file, path)


def write_word2vec(path: Path, words: Sequence[str], vectors: np.ndarray, binary: bool) -> None:
    """Write a temporary file beside `path`, and move it into place once it is whole."""
    if binary and (spaced := next((word for word in words if " " in word), None)):
        raise ValueError(
            f"The binary format ends each word at a space, so it cannot hold {spaced!r}. "
            "Write text with binary=False."
        )
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {path.parent}.")
    with TemporaryDirectory(prefix=".compdist-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with _OPENERS.get(path.suffix.lower(), open)(draft, "wb") as file:
            file.write(b"%d %d\n" % vectors.shape)
            for batch in gen_batches(len(words), max(1, 2**22 // vectors.shape[1])):
                format_rows = _binary_rows if binary else _text_rows
                file.write(format_rows(words[batch], vectors[batch].astype("<f4", copy=False)))
        draft.replace(path)


def _binary_rows(words: Sequence[str], vectors: np.ndarray) -> bytes:
    rows = zip(words, vectors, strict=True)
    return b"".join(b"%s %s\n" % (word.encode(), vector.tobytes()) for word, vector in rows)


def _text_rows(words: Sequence[str], vectors: np.ndarray) -> bytes:
    import polars as pl  # slow to import

    # Polars writes the shortest digits that read back as the same float32.
    table = pl.from_numpy(vectors, orient="row").write_csv(separator=" ", include_header=False)
    return "".join(
        word + ("\t" if " " in word else " ") + numbers
        for word, numbers in zip(words, table.splitlines(keepends=True), strict=True)
    ).encode()
