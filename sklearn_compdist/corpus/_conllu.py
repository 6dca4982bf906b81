"""The CoNLL-U reader: a byte scanner that turns spans of a file into chunks."""

from collections.abc import Iterable, Iterator

import numpy as np
from numba import njit, uint64

from sklearn_compdist.corpus._bytes import BLOCK, block_masks, load_word, lowest_bit
from sklearn_compdist.corpus._chunk import (
    MAX_LABEL_BYTES,
    MAX_LINE_BYTES,
    MAX_SENTENCE_TOKENS,
    Chunk,
)
from sklearn_compdist.corpus._parallel import map_in_order
from sklearn_compdist.corpus._sources import (
    MAX_SENTENCE_BYTES,
    Span,
    StrPath,
    find_files,
    split_at_blank_lines,
)
from sklearn_compdist.corpus._strings import Interner
from sklearn_compdist.exceptions import FormatError

_TAB, _LF, _CR, _SPACE, _HASH, _DASH, _DOT, _ZERO, _NINE, _UNDERSCORE = b"\t\n\r #-.09_"
_SHORTEST_LINE = 12  # nine tabs, an id, a form and a head

_OK, _LONG_LINE, _COLUMNS, _ID, _ORDER, _FORM, _LABEL, _HEAD, _OUTSIDE, _LONG_SENTENCE = range(10)
_CAUSES = {
    _LONG_LINE: f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes",
    _COLUMNS: "expected the 10 tab-separated columns of CoNLL-U, found {n_columns}",
    _ID: "the id {0!r} is not a number, a range such as 2-3 or an empty node such as 8.1",
    _ORDER: "expected the id {length}, found {0}; is a word or a blank line missing?",
    _FORM: "the form is empty",
    _LABEL: f"the tag or relation is longer than the limit of {MAX_LABEL_BYTES} bytes",
    _HEAD: "the head {6!r} is not 0, _ or the id of another word",
    _OUTSIDE: "the head {6} is outside the sentence, whose last id is {length}",
    _LONG_SENTENCE: f"the sentence is longer than the limit of {MAX_SENTENCE_TOKENS:,} words",
}


def read_conllu(paths: StrPath | Iterable[StrPath], n_jobs: int | None) -> Iterator[Chunk]:
    """Find the files at once, and read them as the chunks are consumed."""
    files = find_files(paths, (".conllu", ".conll"))
    spans = [span for file in files for span in split_at_blank_lines(file)]
    return map_in_order(_read_span, spans, "Reading", n_jobs)


def _read_span(span: Span) -> Chunk:
    data = span.read(padding=BLOCK)
    size = len(data) - BLOCK
    if not span.ends_sentence:
        # It is refused either way, but an earlier fault says more. Drop the line that was cut.
        size -= max(0, data[:size][::-1][:MAX_LINE_BYTES].tobytes().find(b"\n"))
        data[size:] = _LF

    capacity = size // _SHORTEST_LINE + 1
    bounds = np.empty((4, capacity), np.int64)
    heads, lengths = np.empty((2, capacity), np.int16)
    non_ascii = np.empty_like(data)
    fault, offset, length, n_tokens, n_sentences, n_non_ascii = _scan(
        data, size, bounds, heads, lengths, non_ascii, np.empty(10, np.int64)
    )
    if fault != _OK:
        line = data[offset : offset + MAX_LINE_BYTES].tobytes().partition(b"\n")[0]
        _check_encoding(span, data[: offset + (0 if fault == _LONG_LINE else len(line))])
        raise FormatError(_explain(fault, line, length), span.path, span.line_number(offset))
    try:
        str(non_ascii[:n_non_ascii].data, "utf-8")
    except UnicodeDecodeError:
        _check_encoding(span, data)
    if not span.ends_sentence:
        cause = f"no blank line has ended a sentence within {MAX_SENTENCE_BYTES:,} bytes"
        raise FormatError(cause, span.path, span.line_number(size))

    types, relation_names = Interner(), Interner()
    tokens = types.add(data, bounds[0, :n_tokens], bounds[1, :n_tokens])
    relations = relation_names.add(data, bounds[2, :n_tokens], bounds[3, :n_tokens])
    return Chunk(
        types=types.table(),
        relation_names=relation_names.table(),
        tokens=tokens,
        relations=relations,
        heads=heads[:n_tokens].copy(),
        sentence_lengths=lengths[:n_sentences].copy(),
    )


def _check_encoding(span: Span, data: np.ndarray) -> None:
    try:
        str(data.data, "utf-8")
    except UnicodeDecodeError as error:
        cause = f"byte {data[error.start]:#04x} is not valid UTF-8; save as plain UTF-8 text"
        raise FormatError(cause, span.path, span.line_number(error.start)) from None


def _explain(fault: int, line: bytes, length: int) -> str:
    fields = line.decode(errors="replace").removeprefix("\ufeff").split("\t")
    cause = _CAUSES[fault].format(
        *(field[:40] for field in fields[:10]), n_columns=len(fields), length=length
    )
    if b"\r" in line.rstrip():
        cause += "; lines must end with LF or CRLF, not with CR alone"
    return cause


@njit(nogil=True, cache=True)
def _digits(data: np.ndarray, start: int) -> tuple[int, int]:
    """Return the number at `start`, capped, and its end. A tab must follow on the line."""
    value = 0
    while _ZERO <= data[uint64(start)] <= _NINE:
        if value < 10**9:
            value = 10 * value + data[uint64(start)] - _ZERO
        start += 1
    return value, start


@njit(nogil=True, cache=True)
def _scan(
    data: np.ndarray,
    size: int,
    bounds: np.ndarray,
    heads: np.ndarray,
    lengths: np.ndarray,
    non_ascii: np.ndarray,
    tabs: np.ndarray,
) -> tuple[int, int, int, int, int, int]:
    """Check every line and note where each word's type and relation start and stop.

    `size` bytes are followed by a block of newlines. The few lines that need decoding to be
    checked are copied to `non_ascii`. Unsigned indices spare numba's test for negative ones.

    Returns a fault or `_OK`; the offset of the faulty line and its sentence's length so far; and
    the numbers of words, sentences and bytes copied.
    """
    n_tokens = n_sentences = n_non_ascii = length = 0
    last_head = last_head_line = 0
    end = -1
    while end < size or length:
        line = start = end = end + 1
        n_tabs = high_bytes = 0
        width = BLOCK if line < size else 0  # past the end, an empty line closes the sentence
        while width == BLOCK:
            newlines, tab_mask, high_mask = block_masks(data, end)
            on_line = (newlines - 1) & ~newlines
            high_bytes |= high_mask & on_line
            tab_mask &= on_line
            while tab_mask:
                if n_tabs < 10:
                    tabs[uint64(n_tabs)] = end + lowest_bit(tab_mask)
                n_tabs += 1
                tab_mask &= tab_mask - 1
            width = lowest_bit(newlines)
            end += width
        if end - line > MAX_LINE_BYTES:
            return _LONG_LINE, line, length, 0, 0, 0
        if high_bytes:
            for i in range(line, end + 1):
                non_ascii[uint64(n_non_ascii)] = data[uint64(i)]
                n_non_ascii += 1

        # Files joined with cat have a byte-order mark on any line.
        if high_bytes and load_word(data, line) & uint64(0xFFFFFF) == uint64(0xBFBBEF):
            start += 3
        while start < end and data[uint64(start)] == _SPACE:
            start += 1
        stop = end
        while stop > start:
            byte = data[uint64(stop - 1)]
            if byte != _SPACE and byte != _TAB and byte != _CR:
                break
            stop -= 1

        if start == stop:
            if last_head > length:
                return _OUTSIDE, last_head_line, length, 0, 0, 0
            if length:
                lengths[n_sentences] = length
                n_sentences += 1
            length = last_head = 0
            continue
        if data[start] == _HASH:
            for i in range(start, stop if n_tabs >= 9 else start):
                if data[i] == _CR:  # words hidden behind CR line ends
                    return _COLUMNS, line, length, 0, 0, 0
            continue
        if n_tabs < 9 or (n_tabs > 9 and tabs[9] < stop):
            return _COLUMNS, line, length, 0, 0, 0

        number, after = _digits(data, start)
        if after == start:
            return _ID, line, length, 0, 0, 0
        if after != tabs[0]:
            is_separator = data[after] == _DASH or data[after] == _DOT
            if is_separator and after + 1 < tabs[0] and _digits(data, after + 1)[1] == tabs[0]:
                continue
            return _ID, line, length, 0, 0, 0
        length += 1
        if number != length:
            return _ORDER, line, length, 0, 0, 0
        if length > MAX_SENTENCE_TOKENS:
            return _LONG_SENTENCE, line, length, 0, 0, 0
        if tabs[1] == tabs[0] + 1:
            return _FORM, line, length, 0, 0, 0
        if tabs[3] - tabs[2] > MAX_LABEL_BYTES + 1 or tabs[7] - tabs[6] > MAX_LABEL_BYTES + 1:
            return _LABEL, line, length, 0, 0, 0

        head, after = _digits(data, tabs[5] + 1)
        if after == tabs[5] + 1 and data[after] == _UNDERSCORE:
            after += 1
        if after != tabs[6] or after == tabs[5] + 1 or head == number:
            return _HEAD, line, length, 0, 0, 0
        if head > last_head:
            last_head, last_head_line = head, line

        heads[n_tokens] = head - number if head else 0
        bounds[0, n_tokens], bounds[1, n_tokens] = tabs[0] + 1, tabs[3]
        bounds[2, n_tokens], bounds[3, n_tokens] = tabs[6] + 1, tabs[7]
        n_tokens += 1
    return _OK, 0, 0, n_tokens, n_sentences, n_non_ascii
