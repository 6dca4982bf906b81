"""What the formats with a word on each line have in common."""

from typing import NoReturn

import numpy as np
from numpy import uint64

from sklearn_compdist._bytes import BLOCK, leaf, load_word
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import (
    MAX_LABEL_BYTES,
    MAX_LINE_BYTES,
    MAX_SENTENCE_BYTES,
    MAX_SENTENCE_TOKENS,
    Chunk,
)
from sklearn_compdist.corpus._sources import Span
from sklearn_compdist.text import Interner, StringTable

_TAB, _LF, _CR, _SPACE, _ZERO, _NINE = b"\t\n\r 09"

OK, LONG_LINE, COLUMNS, ID, ORDER, FORM, LABEL, HEAD, OUTSIDE, LONG_SENTENCE = range(10)
# A cause may name the faulty line's `fields` and `n_fields`, and its sentence's `length` so far.
CAUSES = {
    LONG_LINE: f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes",
    FORM: "the form is empty",
    LABEL: f"the tag or relation is longer than the limit of {MAX_LABEL_BYTES} bytes",
    LONG_SENTENCE: f"the sentence is longer than the limit of {MAX_SENTENCE_TOKENS:,} words",
}


def read_lines(span: Span) -> tuple[np.ndarray, int]:
    """Return a span's bytes, followed by a block of newlines, and their number."""
    data = span.read(padding=BLOCK)
    size = len(data) - BLOCK
    if not span.is_whole:
        # It is refused either way, but an earlier fault says more. Drop the line that was cut.
        size -= max(0, data[:size][::-1][:MAX_LINE_BYTES].tobytes().find(b"\n"))
        data[size:] = _LF
    return data, size


def refuse_line(span: Span, data: np.ndarray, offset: int, cause: str, length: int) -> NoReturn:
    """Raise the error for the line at `offset`, unless the encoding is the earlier fault."""
    line = data[offset : offset + MAX_LINE_BYTES + 1].tobytes().partition(b"\n")[0]
    span.decode(data[: offset + (len(line) if len(line) <= MAX_LINE_BYTES else 0)])
    fields = [field[:40] for field in line.decode(errors="replace").strip("\ufeff\r").split("\t")]
    cause = cause.format(fields=fields, n_fields=len(fields), length=length)
    if b"\r" in line.rstrip():
        cause += "; lines must end with LF or CRLF, not with CR alone"
    span.refuse(cause, offset)


def column(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> tuple[StringTable, np.ndarray]:
    """Return the distinct strings of a column, and each word's id among them."""
    room = len(starts) // 8 + 1  # enough for most text, so that the table seldom grows
    strings = Interner(room, 32 * room)
    ids = strings.add(data, starts, stops)
    return strings.table(), ids


def missing_column(n_words: int) -> tuple[StringTable, np.ndarray]:
    """Stand in for a column that the file does not have."""
    return StringTable.from_strings(["_"]), np.zeros(n_words, np.int32)


def check_ending(span: Span, size: int, sentence_end: str) -> None:
    """Refuse a span that was cut inside a sentence."""
    if not span.is_whole:
        cause = f"no {sentence_end} has ended a sentence within {MAX_SENTENCE_BYTES:,} bytes"
        span.refuse(cause, size)


def drop_placeholder_heads(chunk: Chunk) -> Chunk:
    """Clear, in place, the heads that a tagger wrote only to fill the column.

    Their sentence has no labels, and its words all point to one word, or each to its neighbour.
    """
    is_blank = np.array([name.strip() in ("_", "-", "") for name in chunk.relation_names], bool)
    if is_blank.any():
        _clear_heads(is_blank.take(chunk.relations), chunk.heads, chunk.sentence_lengths)
    return chunk


@kernel
def _clear_heads(is_blank: np.ndarray, heads: np.ndarray, lengths: np.ndarray) -> None:
    stop = 0
    for length in lengths:
        start, stop = stop, stop + length
        first, is_chain, is_star, is_unlabelled = -1, True, True, True
        for token in range(start, stop):
            if heads[token]:
                first = token if first < 0 else first
                is_unlabelled &= is_blank[token]
                is_chain &= heads[token] == heads[first]
                is_star &= token + heads[token] == first + heads[first]
        if is_unlabelled and (is_chain or is_star):
            heads[start:stop] = 0


@leaf
def digits(data: np.ndarray, start: int) -> tuple[int, int]:
    """Return the number at `start`, capped, and its end. Something else must follow it."""
    value = 0
    while _ZERO <= data[uint64(start)] <= _NINE:
        if value < 10**9:
            value = 10 * value + data[uint64(start)] - _ZERO
        start += 1
    return value, start


@leaf
def strip(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """Return the bounds of a line without its byte-order mark and outer whitespace."""
    # Files joined with cat have a byte-order mark on any line.
    if load_word(data, start) & uint64(0xFFFFFF) == uint64(0xBFBBEF):
        start += 3
    while start < stop and data[uint64(start)] == _SPACE:
        start += 1
    while stop > start:
        byte = data[uint64(stop - 1)]
        if byte != _SPACE and byte != _TAB and byte != _CR:
            break
        stop -= 1
    return start, stop
