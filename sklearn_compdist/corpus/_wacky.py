"""The WaCky reader: a word on each line, between ``<s>`` and ``</s>``."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit, uint64

from sklearn_compdist.corpus import _rows as rows
from sklearn_compdist.corpus._chunk import (
    MAX_LABEL_BYTES,
    MAX_LINE_BYTES,
    MAX_SENTENCE_BYTES,
    MAX_SENTENCE_TOKENS,
    Chunk,
    encode,
)
from sklearn_compdist.corpus._paths import Paths
from sklearn_compdist.corpus._reading import Reader, Reading, file_tasks
from sklearn_compdist.corpus._rows import digits, strip
from sklearn_compdist.corpus._sources import Boundary, Source, Span
from sklearn_compdist.corpus._strings import Interner, StringTable
from sklearn_compdist.corpus._wacky_labels import LEMMAS, RELATIONS, convert

_TAB, _LF, _SPACE, _OPEN, _CLOSE, _SLASH, _S = b"\t\n <>/s"
_SHORTEST_LINE = 5  # two tabs, a form, a lemma and a newline
_UNKNOWN = LEMMAS.index("<unknown>")

_CAUSES = rows.CAUSES | {
    rows.ID: "the index {fields[3]!r} is not a number",
    rows.ORDER: "expected the index {length}, found {fields[3]}; is a word or an <s> missing?",
    rows.HEAD: "the head {fields[4]!r} is not 0 or the index of another word",
    rows.OUTSIDE: "the head {fields[4]} is outside the sentence, whose last index is {length}",
}
_COLUMN_NAMES = {3: "word, tag, lemma", 6: "word, lemma, tag, index, head, relation"}


def read_wacky(paths: Paths, encoding: str, n_jobs: int | None) -> Reading:
    """Plan the reading of WaCky files."""
    return Reading(file_tasks(paths, "wacky", encoding, _choose_reader), n_jobs)


def _choose_reader(source: Source, head: str) -> Reader:
    if source.encoding == "iso8859-1" and not head.isascii():
        # ukWaC itself has the UTF-8 bytes of U+FFFD among its Latin-1.
        data = head.encode("latin-1").rpartition(b"\n")[0].replace("\ufffd".encode(), b"")
        if not data.isascii() and "\ufffd" not in data.decode(errors="replace"):
            warnings.warn(
                f"{source.path} is read as Latin-1, but looks like UTF-8. If it is, "
                "give encoding='utf-8' or --encoding utf-8.",
                stacklevel=5,
            )
    n_tabs = Counter(line.strip().count("\t") for line in head.split("\n"))
    return _WackyReader(n_columns=3 if n_tabs[2] > n_tabs[5] else 6)


@dataclass(frozen=True)
class _WackyReader(Reader):
    n_columns: int

    @property
    def boundaries(self) -> Sequence[Boundary]:
        return [Boundary(re.compile(rb"\n *(</s>)?[ \t\r]*\n"), MAX_SENTENCE_BYTES)]

    def read(self, span: Span) -> Chunk:
        data, size = rows.read_lines(span)
        capacity = size // _SHORTEST_LINE + 1
        starts = np.empty((self.n_columns + 1, capacity), np.int64)
        heads, lengths = np.zeros((2, capacity), np.int16)
        fault, offset, length, n_tokens, n_sentences = _scan(data, size, starts, heads, lengths)
        if fault != rows.OK:
            layout = f"{self.n_columns} tab-separated columns ({_COLUMN_NAMES[self.n_columns]})"
            cause = _CAUSES.get(fault, f"expected {layout}, found {{n_fields}}")
            rows.refuse_line(span, data, offset, cause, length)
        if span.source.encoding == "utf-8":
            span.decode(data)
        rows.check_ending(span, size, "</s>")

        def column(index: int | None, first: Sequence[str] = ()) -> tuple[StringTable, np.ndarray]:
            """Number a column's strings, after some whose ids are fixed."""
            strings = Interner()
            strings.add_table(StringTable.from_strings(first))
            if index is None:
                return strings.table(), np.zeros(n_tokens, np.int32)
            ids = strings.add(data, starts[index, :n_tokens], starts[index + 1, :n_tokens] - 1)
            return strings.table(), ids

        lemma, tag, relation = (1, 2, 5) if self.n_columns == 6 else (2, 1, None)
        heads, lengths = heads[:n_tokens].copy(), lengths[:n_sentences].copy()
        lemma_names, lemmas = column(lemma, LEMMAS)
        lemmas[lemmas == _UNKNOWN] = LEMMAS.index("_")
        relation_names, relations = column(relation, RELATIONS)
        tags = convert(*column(tag), lemmas, relations, heads, lengths)
        types, tokens = encode(column(0), (lemma_names, lemmas), tags)
        relation_names, relations = encode((relation_names, relations))
        return Chunk(types, relation_names, tokens, relations, heads, lengths)


@njit(nogil=True, cache=True)
def _scan(
    data: np.ndarray, size: int, starts: np.ndarray, heads: np.ndarray, lengths: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Check every line, and note where each word's fields start and where a further one would.

    Returns a fault or `OK`; the offset of the faulty line and its sentence's length so far; and
    the numbers of words and sentences.
    """
    n_columns = len(starts) - 1
    n_tokens = n_sentences = length = last_head = last_head_line = 0
    end = -1
    while end < size or length:  # past the end, an empty line closes the sentence
        line = end = end + 1
        n_tabs = 0
        while data[uint64(end)] != _LF:
            if data[uint64(end)] == _TAB:
                n_tabs += 1
                if n_tabs <= n_columns:
                    starts[uint64(n_tabs), uint64(n_tokens)] = end + 1
            end += 1
        if end - line > MAX_LINE_BYTES:
            return rows.LONG_LINE, line, length, 0, 0
        start, stop = strip(data, line, end)

        is_markup = data[start] == _OPEN and (n_tabs < 2 or starts[1, n_tokens] > stop)
        if start == stop or (is_markup and data[stop - 1] == _CLOSE):
            name = start + 1 + (data[start + 1] == _SLASH)
            after = data[name + 1]
            if start == stop or (data[name] == _S and after in (_CLOSE, _SPACE)):
                if last_head > length:
                    return rows.OUTSIDE, last_head_line, length, 0, 0
                if length:
                    lengths[n_sentences] = length
                    n_sentences += 1
                length = last_head = 0
            continue

        if n_tabs < n_columns - 1 or starts[n_columns - 1, n_tokens] >= stop:
            return rows.COLUMNS, line, length, 0, 0
        if n_tabs >= n_columns and starts[n_columns, n_tokens] <= stop:
            return rows.COLUMNS, line, length, 0, 0
        starts[0, n_tokens], starts[n_columns, n_tokens] = start, stop + 1
        length += 1
        if length > MAX_SENTENCE_TOKENS:
            return rows.LONG_SENTENCE, line, length, 0, 0
        if starts[1, n_tokens] == start + 1:
            return rows.FORM, line, length, 0, 0
        for label in (2, 5) if n_columns == 6 else (1, 1):
            if starts[label + 1, n_tokens] - starts[label, n_tokens] > MAX_LABEL_BYTES + 1:
                return rows.LABEL, line, length, 0, 0
        if n_columns == 6:
            number, past = digits(data, starts[3, n_tokens])
            if past == starts[3, n_tokens] or past + 1 != starts[4, n_tokens]:
                return rows.ID, line, length, 0, 0
            if number != length:
                return rows.ORDER, line, length, 0, 0
            head, past = digits(data, starts[4, n_tokens])
            if past == starts[4, n_tokens] or past + 1 != starts[5, n_tokens] or head == number:
                return rows.HEAD, line, length, 0, 0
            if head > last_head:
                last_head, last_head_line = head, line
            heads[n_tokens] = head - number if head else 0
        n_tokens += 1
    return rows.OK, 0, 0, n_tokens, n_sentences
