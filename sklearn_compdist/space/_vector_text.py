"""Vectors written as text: word2vec, GloVe, fastText .vec, and DISSECT's .dm and .sm."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TextIO

import numpy as np
from scipy import sparse

from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.exceptions import FormatError

MAX_LINE_CHARACTERS = 2**24
HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})\s*")
_BATCH_NUMBERS = 2**17
# Only spaces and tabs separate: published files have words that are other white space.
_FIELD = re.compile(r"[^ \t]+")
_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.I | re.A)
_INDEX_VALUE = re.compile(rf".+:{_NUMBER.pattern}", _NUMBER.flags)
_INTEGER = re.compile(r"[+-]?\d+")

Line = tuple[int, str]
Batch = tuple[list[str], np.ndarray]


def check_size(n_words: int, d: int, path: Path | None = None) -> None:
    what = "A space" if path is None else f"{path}: a space"
    check_dense_size((n_words, d), np.float32, what, "Keep fewer words with max_words.")


def numbered_lines(file: TextIO, path: Path) -> Iterator[Line]:
    """The lines that are not blank, without their ends."""
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            cause = f"a line may hold at most {MAX_LINE_CHARACTERS:,} characters"
            raise FormatError(cause, path, number)
        if line := line.rstrip(" \t\r\n"):
            yield number, line


def count_numbers(line: str) -> int:
    """How many numbers end a line, given that it starts with a word."""
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, _FIELD.findall(line)[:0:-1]))


def read_dense(lines: Iterator[Line], path: Path, max_words: int | None) -> Iterator[Batch]:
    """Read lines of a word and its numbers, under an optional header "n_words d"."""
    top = _top_lines(lines)
    if not top:
        return
    for number, line in top[:2]:
        if _INDEX_VALUE.fullmatch(line.rsplit(maxsplit=1)[-1] if line.strip() else ""):
            raise FormatError(
                "these are sparse vectors of index:value pairs; write a line 'word index value' "
                "for each pair in a .sm file, or pass a sparse matrix and its words",
                path,
                number,
            )
    header = HEADER.fullmatch(top[0][1])
    if header:
        header_line, _ = top.pop(0)
        expected, d = map(int, header.groups())
        check_size(min(expected, max_words or expected), d, path)
    else:
        widths = Counter(count_numbers(line) for _, line in top)
        d = min(widths, key=lambda width: (width == 0, -widths[width], width))
    if d == 0:
        raise FormatError("expected a word and its numbers, separated by spaces", path, top[0][0])

    body, n_words = islice(chain(top, lines), max_words), 0
    while batch := list(islice(body, max(1, _BATCH_NUMBERS // d))):
        n_words += len(batch)
        check_size(n_words, d, path)
        yield _parse_batch(batch, d, path)
    if header and n_words != min(expected, max_words or expected):
        raise FormatError(
            f"the header announces {expected:,} words, but {n_words:,} follow; "
            "the file is cut short, or its header is out of date and can be deleted",
            path,
            header_line,
        )


def _top_lines(lines: Iterator[Line]) -> list[Line]:
    """Enough lines to tell the dimension, even if some words end in numbers."""
    top, size = [], 0
    for line in lines:
        top.append(line)
        size += len(line[1])
        if len(top) >= 50 or (len(top) > 2 and size > 2**14):
            break
    return top


def _parse_batch(batch: list[Line], d: int, path: Path) -> Batch:
    parts = [line.partition("\t" if "\t" in line else " ") for _, line in batch]
    words = [word.strip(" ") for word, _, _ in parts]
    vectors = _parse_numbers([numbers for _, _, numbers in parts], d)
    if vectors is not None and all(words):
        return words, vectors
    if len(batch) == 1:
        return _parse_odd_line(*batch[0], d, path)
    step = -(-len(batch) // 16)
    pieces = [_parse_batch(batch[i : i + step], d, path) for i in range(0, len(batch), step)]
    return [word for words, _ in pieces for word in words], np.vstack([v for _, v in pieces])


def _parse_numbers(lines: list[str], d: int) -> np.ndarray | None:
    """The vectors, or None unless each line is d finite numbers."""
    if not all(map(str.strip, lines)):
        return None
    try:
        vectors = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
    except ValueError:
        return None
    return vectors if vectors.shape == (len(lines), d) and np.isfinite(vectors).all() else None


def _parse_odd_line(number: int, line: str, d: int, path: Path) -> Batch:
    """Read a line whose word holds a space, or say what is wrong with it."""
    fields = _FIELD.findall(line)
    word_fields, numbers = fields[:-d], fields[-d:]
    if len(fields) < d + (not line.startswith(" ")):
        raise FormatError(f"expected a word and {d} numbers, found {len(fields) - 1}", path, number)
    vectors = _parse_numbers([" ".join(numbers)], d)
    if vectors is None:
        bad = next((text for text in numbers if _parse_numbers([text], 1) is None), numbers[0])
        raise FormatError(
            f"expected a word and {d} numbers, but {bad[:40]!r} is not a finite number"
            + ("; write it with a decimal point" if re.fullmatch(r"-?\d+,\d+", bad) else ""),
            path,
            number,
        )
    # "route 66" is a word among decimals, but "web 2.0" may be a number too many.
    extra = word_fields[1:]
    if any(map(_NUMBER.fullmatch, extra)) and (
        all(map(_INTEGER.fullmatch, numbers))
        or any(_NUMBER.fullmatch(text) and not text.isdigit() for text in extra)
    ):
        raise FormatError(
            f"expected a word and {d} numbers, found {len(fields) - 1}; "
            "if the word ends in a number, put a tab after it",
            path,
            number,
        )
    return [" ".join(word_fields) or " "], vectors


def read_sparse(
    lines: Iterator[Line],
    path: Path,
    max_words: int | None,
    row_labels: list[str] | None,
    column_labels: list[str] | None,
) -> Iterator[Batch]:
    """Read lines of "row column value". Labels that are given choose the order and the subset."""
    row_ids, column_ids = (
        {label: index for index, label in enumerate(dict.fromkeys(labels or ()))}
        for labels in (row_labels, column_labels)
    )
    rows, columns, values, n_unlisted = [], [], [], 0
    for number, line in lines:
        fields = line.split("\t")
        fields = fields if len(fields) == 3 else _FIELD.findall(line)
        try:
            row, column, text = fields
            value = float(text)
        except ValueError:
            value = np.nan
        if not abs(value) < 3e38:
            raise FormatError("expected a row, a column and a finite number", path, number)
        if (row_labels and row not in row_ids) or (column_labels and column not in column_ids):
            n_unlisted += 1
            continue
        rows.append(row_ids.setdefault(row, len(row_ids)))
        columns.append(column_ids.setdefault(column, len(column_ids)))
        values.append(value)
    if n_unlisted:
        message = f"{path}: left out {n_unlisted:,} entries that .rows or .cols does not list."
        warnings.warn(message, stacklevel=2)
    if values:
        words = list(row_ids)[:max_words]
        check_size(len(words), len(column_ids), path)
        matrix = sparse.csr_array(
            (values, (rows, columns)), dtype=np.float32, shape=(len(row_ids), len(column_ids))
        )
        yield words, matrix[: len(words)].toarray()
