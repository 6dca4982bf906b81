"""The reader of CoNLL-U, CoNLL-U Plus and CoNLL-X: a byte scanner that makes chunks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy import uint64

from sklearn_compdist._bytes import BLOCK, block_masks, leaf, lowest_bit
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
)
from sklearn_compdist.corpus._conllu_layout import (
    find_headers,
    has_no_space_after,
    is_document_comment,
    join_multiword_tokens,
)
from sklearn_compdist.corpus._paths import Paths
from sklearn_compdist.corpus._reading import Reader, Reading, file_tasks
from sklearn_compdist.corpus._rows import digits, strip
from sklearn_compdist.corpus._sources import Boundary, Span, TextFile
from sklearn_compdist.corpus._tags import UNIVERSAL, choose_tag_set, is_known_tag
from sklearn_compdist.corpus._wacky_labels import Column, convert, plain_lemmas
from sklearn_compdist.exceptions import FormatError

_CR, _HASH, _DASH, _DOT, _UNDERSCORE = b"\r#-._"
_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_DECLARATION = re.compile(r"^#\s*global\.columns\s*=(.*)", re.MULTILINE)


class _Columns(NamedTuple):
    """How many columns there are, and where each field is, or -1."""

    size: int
    id: int
    form: int
    lemma: int
    tag: int
    head: int
    relation: int
    misc: int


def read_conllu(paths: Paths, encoding: str | None, n_jobs: int | None) -> Reading:
    """Plan the reading of CoNLL-U files."""
    return Reading(file_tasks(paths, "conllu", encoding, _choose_reader), n_jobs)


def _choose_reader(source: TextFile, head: str) -> Reader:
    lines = head.split("\n", 200)[:200]
    words = [line.strip().split("\t") for line in lines if "\t" in line and line[0] != "#"]
    names: Sequence[str] = _NAMES
    if declared := _DECLARATION.search(head):
        names = declared[1].split()
        if not {"ID", "FORM"} <= set(names):
            line = head.count("\n", 0, declared.start()) + 1
            raise FormatError("global.columns must name ID and FORM", source.path, line)
    elif {len(fields) for fields in words[:-1] or words} == {8}:
        names = _NAMES[:8]  # CoNLL-X without its projective heads and relations

    def tags_in(name: str) -> list[str]:
        found = (dict(zip(names, fields, strict=False)).get(name, "") for fields in words)
        return [tag for tag in found if tag[:1].isalpha() and is_known_tag(tag)]

    upos, xpos = tags_in("UPOS"), tags_in("XPOS")
    is_universal = bool(upos) and choose_tag_set(upos) == UNIVERSAL
    tag = "XPOS" if xpos and len(xpos) >= len(upos) and not is_universal else "UPOS"
    wanted = ("ID", "FORM", "LEMMA", tag, "HEAD", "DEPREL", "MISC")
    indices = (names.index(name) if name in names else -1 for name in wanted)
    gap = SPACED if "SpaceAfter=No" in head else UNKNOWN
    return _ConlluReader(_Columns(len(names), *indices), choose_tag_set(tags_in(tag)), gap)


def _cause(fault: int, columns: _Columns, text: bytes) -> str:
    number, head = f"fields[{columns.id}]", f"fields[{columns.head}]"
    expected = f"expected the {columns.size} tab-separated columns of CoNLL-U, found {{n_fields}}"
    if re.match(rb"\d+\t[^\t\n]*\n\s*\t", text):
        expected = "a token holds a line break; leave whitespace tokens out of the file"
    causes = rows.CAUSES | {
        rows.COLUMNS: expected,
        rows.ID: f"the id {{{number}!r}} is not a number, a range such as 2-3 or an empty node "
        "such as 8.1",
        rows.ORDER: f"expected the id {{length}}, found {{{number}}}; "
        "is a word or a blank line missing?",
        rows.HEAD: f"the head {{{head}!r}} is not 0, _ or the id of another word",
        rows.OUTSIDE: f"the head {{{head}}} is outside the sentence, whose last id is {{length}}",
    }
    return causes[fault]


@dataclass(frozen=True)
class _ConlluReader(Reader):
    columns: _Columns
    tag_set: str
    gap: int  # after a word with no SpaceAfter=No

    @property
    def boundaries(self) -> Sequence[Boundary]:
        return [Boundary(re.compile(rb"\n[ \t\r]*\n"), MAX_SENTENCE_BYTES)]

    def read(self, span: Span) -> Chunk:
        data, size = rows.read_lines(span)
        columns = self.columns
        form, lemma, tag = columns.form, columns.lemma, columns.tag
        # Where form, lemma and universal tag are neighbours, together they are a word's type.
        is_plain = self.tag_set == UNIVERSAL and (lemma, tag) == (form + 1, form + 2)
        type_ranges = [(form, tag)] if is_plain else [(form, form), (lemma, lemma), (tag, tag)]
        ranges = np.array([*type_ranges, (columns.relation, columns.relation)])
        capacity = size // (columns.size + 2) + 1  # a word has an id, a form, tabs and a newline
        bounds = np.empty((len(ranges), 2, capacity), np.int32)
        heads, lengths = np.empty((2, capacity), np.int16)
        non_ascii = np.empty_like(data)
        gaps = np.empty(capacity, np.uint8)
        comments, multiwords = (
            np.empty((size // 8 + 1, 2), np.int32),
            np.empty((capacity, 5), np.int32),
        )
        outputs = bounds, heads, lengths, gaps, comments, multiwords, non_ascii
        edges, counts = np.zeros(columns.size + 1, np.int64), np.zeros(5, np.int64)
        fault, offset, length = _scan(
            data, size, columns, ranges, self.gap, edges, *outputs, counts
        )
        n_tokens, n_sentences, n_comments, n_multiwords, n_non_ascii = counts.tolist()
        if fault != rows.OK:
            cause = _cause(fault, columns, data[offset : offset + 1000].tobytes())
            rows.refuse_line(span, data, offset, cause, length)
        try:
            str(non_ascii[:n_non_ascii].data, "utf-8")
        except UnicodeDecodeError:
            span.decode(data)
        rows.check_ending(span, size, "blank line")

        found: list[Column] = [
            rows.column(data, *span_bounds[:, :n_tokens])
            if first >= 0
            else rows.missing_column(n_tokens)
            for (first, _), span_bounds in zip(ranges, bounds, strict=True)
        ]
        heads, lengths = heads[:n_tokens].copy(), lengths[:n_sentences].copy()
        gaps = gaps[:n_tokens].copy()
        contractions = join_multiword_tokens(
            data, multiwords[:n_multiwords], bounds[0, 0], lengths, gaps
        )
        headers = find_headers(data, comments[:n_comments])
        if is_plain:
            (types, tokens), (relation_names, relations) = found
            chunk = Chunk(types, relation_names, tokens, relations, heads, lengths, gaps)
        else:
            if self.tag_set != UNIVERSAL:
                found[1] = plain_lemmas(found[1], has_suffix=False)
            chunk = convert(found, heads, lengths, gaps, self.tag_set)
        return rows.drop_placeholder_heads(
            replace(chunk, headers=headers, contractions=contractions)
        )


@kernel(makes_arrays=False)
def _scan(
    data: np.ndarray,
    size: int,
    columns: _Columns,
    ranges: np.ndarray,
    usual_gap: int,
    edges: np.ndarray,  # Room for one line: field i lies between edges i and i + 1.
    bounds: np.ndarray,
    heads: np.ndarray,
    lengths: np.ndarray,
    gaps: np.ndarray,
    comments: np.ndarray,
    multiwords: np.ndarray,
    non_ascii: np.ndarray,
    counts: np.ndarray,
) -> tuple[int, int, int]:
    """Check every line and note where each word's `ranges` of columns start and stop.

    `size` bytes are followed by a block of newlines. The few lines that need decoding to be
    checked are copied to `non_ascii`. Unsigned indices spare numba's test for negative ones.

    A row of `comments` is the position and the offset of a sentence's first document comment.
    One of `multiwords` is a position, a number of words, a gap and the bounds of a spelling.
    `counts` gets the numbers of words, sentences, those two kinds of row and bytes copied.

    Returns a fault or `OK`, the offset of the faulty line and its sentence's length so far.
    """
    n_tokens = n_sentences = n_comments = n_multiwords = n_non_ascii = length = 0
    has_header = False
    last_head = last_head_line = 0
    last = columns.size - 1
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
                n_tabs += 1
                if n_tabs <= columns.size:
                    edges[uint64(n_tabs)] = end + lowest_bit(tab_mask)
                tab_mask &= tab_mask - 1
            width = lowest_bit(newlines)
            end += width
        if end - line > MAX_LINE_BYTES:
            return rows.LONG_LINE, line, length
        if high_bytes:
            for i in range(line, end + 1):
                non_ascii[uint64(n_non_ascii)] = data[uint64(i)]
                n_non_ascii += 1

        start, stop = strip(data, line, end)
        if start == stop:
            if last_head > length:
                return rows.OUTSIDE, last_head_line, length
            if length:
                lengths[n_sentences] = length
                n_sentences += 1
            length = last_head = 0
            has_header = False
            continue
        if data[start] == _HASH and (columns.id == 0 or n_tabs < last):
            for i in range(start, stop if n_tabs >= last else start):
                if data[i] == _CR:  # words hidden behind CR line ends
                    return rows.COLUMNS, line, length
            if not (has_header or length) and is_document_comment(data, start):
                comments[n_comments, 0], comments[n_comments, 1] = n_tokens, start
                n_comments, has_header = n_comments + 1, True
            continue
        if n_tabs < last or (n_tabs > last and edges[uint64(columns.size)] < stop):
            return rows.COLUMNS, line, length
        edges[0], edges[uint64(columns.size)] = start - 1, max(stop, edges[uint64(last)] + 1)

        gap = usual_gap
        if columns.misc >= 0:
            start, stop = _field(edges, columns.misc)
            if stop - start > 1 and has_no_space_after(data, start, stop):
                gap = GLUED

        start, stop = _field(edges, columns.id)
        number, after = digits(data, start)
        if after == start:
            return rows.ID, line, length
        if after != stop:
            is_separator = data[after] == _DASH or data[after] == _DOT
            if is_separator and after + 1 < stop and digits(data, after + 1)[1] == stop:
                if data[after] == _DASH and number == length + 1:
                    row = multiwords[n_multiwords]
                    row[0], row[1], row[2] = n_tokens, digits(data, after + 1)[0] - length, gap
                    row[3], row[4] = _field(edges, columns.form)
                    n_multiwords += 1
                continue
            return rows.ID, line, length
        length += 1
        if number != length:
            return rows.ORDER, line, length
        if length > MAX_SENTENCE_TOKENS:
            return rows.LONG_SENTENCE, line, length
        start, stop = _field(edges, columns.form)
        if start == stop:
            return rows.FORM, line, length
        if _is_long_label(edges, columns.tag) or _is_long_label(edges, columns.relation):
            return rows.LABEL, line, length

        head = 0
        if columns.head >= 0:
            start, stop = _field(edges, columns.head)
            head, after = digits(data, start)
            if after == start and data[after] == _UNDERSCORE:
                after += 1
            if after != stop or after == start or head == number:
                return rows.HEAD, line, length
        if head > last_head:
            last_head, last_head_line = head, line

        gaps[uint64(n_tokens)] = gap
        heads[n_tokens] = head - number if head else 0
        for i in range(len(ranges)):
            bounds[i, 0, uint64(n_tokens)] = edges[ranges[i, 0]] + 1
            bounds[i, 1, uint64(n_tokens)] = edges[ranges[i, 1] + 1]
        n_tokens += 1
    for i, count in enumerate((n_tokens, n_sentences, n_comments, n_multiwords, n_non_ascii)):
        counts[i] = count
    return rows.OK, 0, 0


@leaf
def _field(edges: np.ndarray, column: int) -> tuple[int, int]:
    return edges[uint64(column)] + 1, edges[uint64(column + 1)]


@leaf
def _is_long_label(edges: np.ndarray, column: int) -> bool:
    return column >= 0 and edges[uint64(column + 1)] - edges[uint64(column)] > MAX_LABEL_BYTES + 1
