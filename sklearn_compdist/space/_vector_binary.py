"""The binary format of word2vec: a header, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.space._vector_text import HEADER, Batch, check_size

MAX_WORD_BYTES = 2**12
_BLOCK_BYTES = 2**19  # Small enough to stay in the processor's cache.
# Up to the next space, bytes that could be more of a word.
_MORE_TEXT = re.compile(rb"(?:[!-~]|[\xc2-\xf4][\x80-\xbf]{1,3}){0,100} ")


def read_binary(
    file: BinaryIO, path: Path, max_words: int | None, encoding: str
) -> Iterator[Batch]:
    """Read batches of words and vectors. A newline after each vector is optional."""
    header = HEADER.fullmatch(file.readline(100).decode("latin-1"))
    if header is None or int(header[2]) == 0:
        raise FormatError("expected the header 'n_words dimension'", path, 1)
    expected, d = map(int, header.groups())
    wanted = min(expected, max_words or expected)
    check_size(wanted, d, path)

    n_bytes, n_words, data = 4 * d, 0, b""
    while n_words < wanted:
        block = file.read(_BLOCK_BYTES)
        data += block
        # Leave a record to the next block unless it is sure to be whole.
        limit = len(data) - n_bytes - 2 * MAX_WORD_BYTES if block else len(data)
        words, values, start, view = [], [], 0, memoryview(data)
        while start < limit and n_words < wanted:
            space = data.find(b" ", start, start + MAX_WORD_BYTES)
            if space < 0 or space + n_bytes >= len(data):
                break
            if _MORE_TEXT.match(data, space + 1):
                space = _end_of_word(data, space, d)
            words.append(data[start:space].lstrip(b"\n").decode(encoding, "surrogateescape"))
            start = space + 1 + n_bytes
            values.append(view[space + 1 : start])
            n_words += 1
        if n_words < wanted and (start < limit or not block):
            raise FormatError(
                f"the header announces {expected:,} words, but the file is cut short or "
                f"damaged after {n_words:,}",
                path,
            )
        data = data[start:]
        vectors = np.frombuffer(b"".join(values), "<f4").reshape(-1, d)
        if not np.isfinite(vectors).all():
            word = words[np.isfinite(vectors).all(axis=1).argmin()]
            raise FormatError(f"the vector of {word!r} holds NaN or infinity", path)
        yield [word.replace("\n", r"\n") or " " for word in words], vectors
    if wanted == expected and (data + file.read(100)).strip():
        raise FormatError(f"the header announces {expected:,} words, but more data follows", path)


def _end_of_word(data: bytes, first_space: int, d: int) -> int:
    """The format cannot mark a space inside a word, but floats read off their place are wild."""
    space = first_space
    while space + 4 * d < len(data) and space < first_space + MAX_WORD_BYTES:
        exponents = (np.frombuffer(data, "<u4", d, space + 1) >> 23) & 0xFF
        if ((exponents == 0) | ((exponents > 127 - 50) & (exponents < 127 + 40))).all():
            return space
        if (more := _MORE_TEXT.match(data, space + 1)) is None:
            break
        space = more.end() - 1
    return first_space
