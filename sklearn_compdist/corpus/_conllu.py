"""The CoNLL-U reader: a byte scanner that turns spans of a file into chunks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit, uint64

from sklearn_compdist.corpus import _rows as rows
from sklearn_compdist.corpus._bytes import BLOCK, block_masks, lowest_bit
from sklearn_compdist.corpus._chunk import (
    MAX_LABEL_BYTES,
    MAX_LINE_BYTES,
    MAX_SENTENCE_BYTES,
    MAX_SENTENCE_TOKENS,
    Chunk,
)
from sklearn_compdist.corpus._paths import Paths
from sklearn_compdist.corpus._reading import Reader, Reading, file_tasks
from sklearn_compdist.corpus._rows import digits, strip
from sklearn_compdist.corpus._sources import Boundary, Span
from sklearn_compdist.corpus._strings import Interner

_CR, _HASH, _DASH, _DOT, _UNDERSCORE = b"\r#-._"
_SHORTEST_LINE = 12  # nine tabs, an id, a form and a head

_CAUSES = rows.CAUSES | {
    rows.COLUMNS: "expected the 10 tab-separated columns of CoNLL-U, found {n_fields}",
    rows.ID: "the id {fields[0]!r} is not a number, a range such as 2-3 or an empty node "
    "such as 8.1",
    rows.ORDER: "expected the id {length}, found {fields[0]}; is a word or a blank line missing?",
    rows.HEAD: "the head {fields[6]!r} is not 0, _ or the id of another word",
    rows.OUTSIDE: "the head {fields[6]} is outside the sentence, whose last id is {length}",
}


def read_conllu(paths: Paths, encoding: str, n_jobs: int | None) -> Reading:
    """Plan the reading of CoNLL-U files."""
    return Reading(file_tasks(paths, "conllu", encoding, lambda *_: _ConlluReader()), n_jobs)


@dataclass(frozen=True)
class _ConlluReader(Reader):
    @property
    def boundaries(self) -> Sequence[Boundary]:
        return [Boundary(re.compile(rb"\n[ \t\r]*\n"), MAX_SENTENCE_BYTES)]

    def read(self, span: Span) -> Chunk:
        data, size = rows.read_lines(span)
        capacity = size // _SHORTEST_LINE + 1
        bounds = np.empty((4, capacity), np.int64)
        heads, lengths = np.empty((2, capacity), np.int16)
        non_ascii = np.empty_like(data)
        fault, offset, length, n_tokens, n_sentences, n_non_ascii = _scan(
            data, size, bounds, heads, lengths, non_ascii, np.empty(10, np.int64)
        )
        if fault != rows.OK:
            rows.refuse_line(span, data, offset, _CAUSES[fault], length)
        try:
            str(non_ascii[:n_non_ascii].data, "utf-8")
        except UnicodeDecodeError:
            span.decode(data)
        rows.check_ending(span, size, "blank line")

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

    Returns a fault or `OK`; the offset of the faulty line and its sentence's length so far; and
    the numbers of words, sentences and bytes copied.
    """
    n_tokens = n_sentences = n_non_ascii = length = 0
    last_head = last_head_line = 0
    end = -1
    while end < size or length:
        line = end = end + 1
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
            return rows.LONG_LINE, line, length, 0, 0, 0
        if high_bytes:
            for i in range(line, end + 1):
                non_ascii[uint64(n_non_ascii)] = data[uint64(i)]
                n_non_ascii += 1

        start, stop = strip(data, line, end)
        if start == stop:
            if last_head > length:
                return rows.OUTSIDE, last_head_line, length, 0, 0, 0
            if length:
                lengths[n_sentences] = length
                n_sentences += 1
            length = last_head = 0
            continue
        if data[start] == _HASH:
            for i in range(start, stop if n_tabs >= 9 else start):
                if data[i] == _CR:  # words hidden behind CR line ends
                    return rows.COLUMNS, line, length, 0, 0, 0
            continue
        if n_tabs < 9 or (n_tabs > 9 and tabs[9] < stop):
            return rows.COLUMNS, line, length, 0, 0, 0

        number, after = digits(data, start)
        if after == start:
            return rows.ID, line, length, 0, 0, 0
        if after != tabs[0]:
            is_separator = data[after] == _DASH or data[after] == _DOT
            if is_separator and after + 1 < tabs[0] and digits(data, after + 1)[1] == tabs[0]:
                continue
            return rows.ID, line, length, 0, 0, 0
        length += 1
        if number != length:
            return rows.ORDER, line, length, 0, 0, 0
        if length > MAX_SENTENCE_TOKENS:
            return rows.LONG_SENTENCE, line, length, 0, 0, 0
        if tabs[1] == tabs[0] + 1:
            return rows.FORM, line, length, 0, 0, 0
        if tabs[3] - tabs[2] > MAX_LABEL_BYTES + 1 or tabs[7] - tabs[6] > MAX_LABEL_BYTES + 1:
            return rows.LABEL, line, length, 0, 0, 0

        head, after = digits(data, tabs[5] + 1)
        if after == tabs[5] + 1 and data[after] == _UNDERSCORE:
            after += 1
        if after != tabs[6] or after == tabs[5] + 1 or head == number:
            return rows.HEAD, line, length, 0, 0, 0
        if head > last_head:
            last_head, last_head_line = head, line

        heads[n_tokens] = head - number if head else 0
        bounds[0, n_tokens], bounds[1, n_tokens] = tabs[0] + 1, tabs[3]
        bounds[2, n_tokens], bounds[3, n_tokens] = tabs[6] + 1, tabs[7]
        n_tokens += 1
    return rows.OK, 0, 0, n_tokens, n_sentences, n_non_ascii
