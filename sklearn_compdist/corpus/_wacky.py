"""The reader of vertical files, such as WaCky's: a word on each line, amid lines of markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy import uint64

from sklearn_compdist._bytes import BLOCK, block_masks, load_word, lowest_bit
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus import _rows as rows
from sklearn_compdist.corpus._chunk import (
    GLUED,
    MAX_LABEL_BYTES,
    MAX_LINE_BYTES,
    MAX_SENTENCE_BYTES,
    MAX_SENTENCE_TOKENS,
    SPACED,
    UNKNOWN,
    Chunk,
    Notes,
    notes,
)
from sklearn_compdist.corpus._headers import element_header
from sklearn_compdist.corpus._paths import Paths
from sklearn_compdist.corpus._reading import Reader, Reading, file_tasks
from sklearn_compdist.corpus._rows import digits, strip
from sklearn_compdist.corpus._sources import Boundary, Span, TextFile
from sklearn_compdist.corpus._vertical_layout import Layout, find_layout
from sklearn_compdist.corpus._wacky_labels import Column, convert, plain_lemmas
from sklearn_compdist.text import StringTable

_TAB, _LF, _SPACE, _OPEN, _CLOSE, _SLASH = b"\t\n <>/"
_RELATION_COLUMN = 5
_GLUE = "<g/>"
_GLUE_CODE = int.from_bytes(_GLUE.encode(), "little")
_DOCUMENT_ELEMENTS = ("corpus", "subcorpus", "file", "doc", "document", "text", "article")
_DOCUMENT_TAG = re.compile(rf"</?({'|'.join(_DOCUMENT_ELEMENTS)})(\s.*)?(?<!/)>".encode(), re.I)
# The scanner picks out tags by the first three letters of their name.
_DOCUMENT_CODES = tuple(int.from_bytes(x[:3].encode(), "little") for x in _DOCUMENT_ELEMENTS)

_CAUSES = rows.CAUSES | {
    rows.ID: "the index {fields[3]!r} is not a number",
    rows.ORDER: "expected the index {length}, found {fields[3]}; is a word or an <s> missing?",
    rows.HEAD: "the head {fields[4]!r} is not 0 or the index of another word",
    rows.OUTSIDE: "the head {fields[4]} is outside the sentence, whose last index is {length}",
}


def read_wacky(paths: Paths, encoding: str | None, n_jobs: int | None) -> Reading:
    """Plan the reading of vertical files."""
    return Reading(file_tasks(paths, "wacky", encoding, _choose_reader), n_jobs)


def _choose_reader(_: TextFile, head: str) -> Reader:
    return _WackyReader(find_layout(head), SPACED if _GLUE in head else UNKNOWN)


@dataclass(frozen=True)
class _WackyReader(Reader):
    layout: Layout
    gap: int  # after a word that no <g/> follows

    @property
    def boundaries(self) -> Sequence[Boundary]:
        layout = self.layout
        last_line = rf"(</?{re.escape(layout.element)}([ /][^\t\n]*)?>)?"
        for final in layout.finals:
            last_line += rf"|([^\t\n]*\t){{{layout.final_column}}}{re.escape(final)}(\t.*)?"
        # A word stays in one span with the <g/> that follows it.
        glue = rf"(\s{{0,9}}<[^\t\n]*>){{0,6}}\s{{0,9}}{_GLUE}"
        pattern = rf"\n *({last_line})[ \t\r]*\n(?!{glue})"
        return [Boundary(re.compile(pattern.encode()), MAX_SENTENCE_BYTES)]

    def read(self, span: Span) -> Chunk:
        layout = self.layout
        data, size = rows.read_lines(span)
        if not span.source.is_encoding_known:  # Many are in Latin-1, and need not be scanned twice.
            span.decode(data)
        capacity = size // (layout.n_columns + 1) + 2  # a word has a form, tabs and a newline
        starts = np.empty((layout.n_columns + 1, capacity), np.int64)
        heads, lengths = np.zeros((2, capacity), np.int16)
        relation = _RELATION_COLUMN if layout.is_parsed else None
        labels = np.array([index for index in (layout.tag, relation) if index], np.int64)
        names = StringTable.from_strings([layout.element, *layout.finals])
        gaps, tags = np.empty(capacity, np.uint8), np.empty((size // 5 + 1, 3), np.int32)
        fault, offset, length, n_tokens, n_sentences, n_tags = _scan(
            data,
            size,
            layout.is_parsed,
            labels,
            names.text,
            names.offsets,
            layout.final_column,
            self.gap,
            starts,
            heads,
            lengths,
            gaps,
            tags,
        )
        if fault != rows.OK:
            expected = f"{layout.n_columns} tab-separated columns as at the start of the file"
            cause = _CAUSES.get(fault, f"expected {expected}, found {{n_fields}}")
            rows.refuse_line(span, data, offset, cause, length)
        if span.source.is_encoding_known and span.source.encoding == "utf-8":
            span.decode(data)
        rows.check_ending(span, size, f"</{layout.element}>")

        def column(index: int | None) -> Column:
            if index is None:
                return rows.missing_column(n_tokens)
            return rows.column(data, starts[index, :n_tokens], starts[index + 1, :n_tokens] - 1)

        lemmas = plain_lemmas(column(layout.lemma), layout.has_lemma_suffix)
        columns = column(0), lemmas, column(layout.tag), column(relation)
        heads, lengths = heads[:n_tokens].copy(), lengths[:n_sentences].copy()
        chunk = convert(columns, heads, lengths, gaps[:n_tokens].copy(), layout.tag_set)
        return rows.drop_placeholder_heads(replace(chunk, headers=_headers(data, tags[:n_tags])))


def _headers(data: np.ndarray, tags: np.ndarray) -> Notes:
    found = (
        _DOCUMENT_TAG.fullmatch(data.data, start, stop) for start, stop in tags[:, 1:].tolist()
    )
    return notes(tags[:, 0], [element_header(tag[0].decode()) if tag else "" for tag in found])


@kernel(inline="always")
def _end_of(names: np.ndarray, offsets: np.ndarray, index: int, data: np.ndarray, at: int) -> int:
    """Return where one of the names ends if the data has it at some offset, or else -1."""
    for i in range(offsets[index], offsets[index + 1] - 1):
        if data[at] != names[i]:
            return -1
        at += 1
    return at


@kernel(makes_arrays=False)
def _scan(
    data: np.ndarray,
    size: int,
    is_parsed: bool,
    label_columns: np.ndarray,
    names: np.ndarray,
    name_offsets: np.ndarray,
    final_column: int,
    usual_gap: int,
    starts: np.ndarray,
    heads: np.ndarray,
    lengths: np.ndarray,
    gaps: np.ndarray,
    tags: np.ndarray,
) -> tuple[int, int, int, int, int, int]:
    """Check every line, and note where each word's fields start and where a further one would.

    `names` holds the sentence element, then the values in `final_column` that end a sentence.
    A row of `tags` is the position and the bounds of a tag that may start or end a document.

    Returns a fault or `OK`; the offset of the faulty line and its sentence's length so far; and
    the numbers of words, sentences and tags.
    """
    n_columns = len(starts) - 1
    n_tokens = n_sentences = n_tags = length = last_head = last_head_line = 0
    end = -1
    while end < size or length:  # past the end, an empty line closes the sentence
        line = end = end + 1
        n_tabs, width = 0, BLOCK if line < size else 0
        while width == BLOCK:
            newlines, tab_mask, _ = block_masks(data, end)
            tab_mask &= (newlines - 1) & ~newlines
            while tab_mask:
                n_tabs += 1
                if n_tabs <= n_columns:
                    starts[uint64(n_tabs), uint64(n_tokens)] = end + lowest_bit(tab_mask) + 1
                tab_mask &= tab_mask - 1
            width = lowest_bit(newlines)
            end += width
        if end - line > MAX_LINE_BYTES:
            return rows.LONG_LINE, line, length, 0, 0, 0
        start, stop = strip(data, line, end)

        is_markup = data[start] == _OPEN and (n_tabs < 2 or starts[1, n_tokens] > stop)
        if start == stop or (is_markup and data[stop - 1] == _CLOSE):
            name = start + 1 + (data[start + 1] == _SLASH)
            if stop - start == len(_GLUE) and np.uint32(load_word(data, start)) == _GLUE_CODE:
                gaps[max(n_tokens - 1, 0)] = GLUED
            elif (
                start < stop
                and (np.int64(load_word(data, name)) | 0x202020) & 0xFFFFFF in _DOCUMENT_CODES
            ):
                tags[n_tags, 0], tags[n_tags, 1], tags[n_tags, 2] = n_tokens, start, stop
                n_tags += 1
            after = _end_of(names, name_offsets, 0, data, name)
            if start == stop or (after >= 0 and data[after] in (_CLOSE, _SPACE, _SLASH)):
                if last_head > length:
                    return rows.OUTSIDE, last_head_line, length, 0, 0, 0
                if length:
                    lengths[n_sentences] = length
                    n_sentences += 1
                length = last_head = 0
            continue

        starts[0, n_tokens] = start
        if n_tabs < n_columns - 1 or starts[n_columns - 1, n_tokens] >= stop:
            return rows.COLUMNS, line, length, 0, 0, 0
        if n_tabs >= n_columns and starts[n_columns, n_tokens] <= stop:
            return rows.COLUMNS, line, length, 0, 0, 0
        starts[n_columns, n_tokens] = stop + 1
        length += 1
        if length > MAX_SENTENCE_TOKENS:
            return rows.LONG_SENTENCE, line, length, 0, 0, 0
        if starts[1, n_tokens] == start + 1:
            return rows.FORM, line, length, 0, 0, 0
        for label in label_columns:
            if starts[label + 1, n_tokens] - starts[label, n_tokens] > MAX_LABEL_BYTES + 1:
                return rows.LABEL, line, length, 0, 0, 0
        if is_parsed:
            number, past = digits(data, starts[3, n_tokens])
            if past == starts[3, n_tokens] or past + 1 != starts[4, n_tokens]:
                return rows.ID, line, length, 0, 0, 0
            if number != length:
                return rows.ORDER, line, length, 0, 0, 0
            head, past = digits(data, starts[4, n_tokens])
            if past == starts[4, n_tokens] or past + 1 != starts[5, n_tokens] or head == number:
                return rows.HEAD, line, length, 0, 0, 0
            if head > last_head:
                last_head, last_head_line = head, line
            heads[n_tokens] = head - number if head else 0
        for final in range(1, len(name_offsets) - 1):
            after = _end_of(names, name_offsets, final, data, starts[final_column, n_tokens])
            if after + 1 == starts[final_column + 1, n_tokens]:
                lengths[n_sentences] = length
                n_sentences, length = n_sentences + 1, 0
        gaps[uint64(n_tokens)] = usual_gap
        n_tokens += 1
    return rows.OK, 0, 0, n_tokens, n_sentences, n_tags
