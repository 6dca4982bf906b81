"""Text files, workbooks and DataFrames as numbered rows of strings."""

import codecs
import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import accumulate, compress, count, takewhile, tee
from pathlib import Path
from typing import Any, NamedTuple

import python_calamine
from bs4 import UnicodeDammit

from sklearn_compdist.exceptions import FormatError

MAX_FILE_BYTES = 100 * 2**20
MAX_TITLE_ROWS = 100
_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
# A separator is only taken when none before it occurs: commas and spaces also stand in cells.
_SEPARATORS = ["\t", ";", "|", ",", " "]


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    """The rows that are not blank, and where they come from. A DataFrame has no path."""

    lines: list[int]
    records: list[Sequence[str]]  # The cells may still have white space around them.
    path: Path | None = None
    sheet: str | None = None

    def rows(self) -> Iterator[Row]:
        for line, cells in zip(self.lines, self.records, strict=True):
            yield Row(line, [cell.strip() for cell in cells])

    def error(self, cause: str, line: int | None = None) -> FormatError:
        if self.path is None:
            cause = f"DataFrame{f', row {line - 1}' if line else ''}: {cause}"
        elif self.sheet is not None:
            cause = f"{cause} (sheet {self.sheet!r})"
        return FormatError(cause, self.path, line)


def _text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):  # a spreadsheet's idea of the words "true" and "false"
        return str(cell).lower()
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return _normalize(str(cell)).strip()


def _normalize(text: str) -> str:
    """Undo what editors do to typed text, so that a word is spelt as in a corpus."""
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("’", "'").replace("‘", "'")


def _table(records: Iterable[tuple[int, Iterable[object]]], *place: Any) -> Table:
    filled = {line: row for line, cells in records if any(row := tuple(map(_text, cells)))}
    return Table(list(filled), list(filled.values()), *place)


def read_frame(frame: Any) -> Table:
    """Read a pandas or polars DataFrame. Its column labels are line 0."""
    if hasattr(frame, "iter_rows"):
        values = frame.iter_rows()
    else:
        values = frame.astype(object).where(frame.notna(), None).to_numpy()
    return _table(enumerate([frame.columns, *values]))


def read_file(
    path: Path, encoding: str | None, first_row: Callable[[Iterable[Row]], Row]
) -> list[Table]:
    """Read a text file as one table, or a workbook as one table for each sheet.

    `first_row` picks, among the top rows, the one at which the table starts. That row decides
    the separator, which a title above it would not show.
    """
    if path.stat().st_size > MAX_FILE_BYTES:
        raise FormatError(f"a rating file may hold at most {MAX_FILE_BYTES >> 20} MiB", path)
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        return _read_workbook(path)
    lines = io.StringIO(_decode(path, encoding)).readlines()
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    rows = (Row(number, _split(line[:2000])) for number, line in filled)
    top, titles = tee(row for row in rows if any(row.cells))
    if next(copy(top), None) is None:
        return [Table([], [], path)]
    start = first_row(top).line
    above: Iterator[Row] = takewhile(lambda row: row.line < start, titles)
    table = _table(above, path)
    _add_records(table, lines, start)
    return [table]


def _read_workbook(path: Path) -> list[Table]:
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            ]
            return [
                _table(enumerate(sheet.to_python(skip_empty_area=False), 1), path, sheet.name)
                for sheet in sheets
            ]
    except python_calamine.CalamineError as error:
        raise FormatError(f"the workbook cannot be read: {error}", path) from error


def _decode(path: Path, encoding: str | None) -> str:
    # A byte-order mark decides, or else the first encoding that fits. Statistical detectors
    # are of no use here: they misread short lists of words, even in valid UTF-8.
    encodings = [codecs.lookup(encoding).name] if encoding else ["utf-8", "cp1252"]
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=encodings)
    text = decoded.unicode_markup or ""
    expected = (*encodings, decoded.detector.sniffed_encoding)
    is_guess = encoding is None and decoded.original_encoding == "cp1252"
    if (
        decoded.original_encoding not in expected
        or any(character in text for character in "\0\ufffd")
        # Western words seldom have three accented letters in a row; other scripts always do.
        or (is_guess and re.search(r"[\xc0-\xff]{3}|[\xa1-\xff]{4}", text))
    ):
        raise FormatError(
            f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; "
            "save it as UTF-8, or name its encoding with encoding=",
            path,
        )
    if is_guess and (sample := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)):
        warnings.warn(
            f"{path} is not UTF-8 and was read as Windows-1252, which gives {sample[0]!r}. Pass "
            "encoding='cp1252' if that is right, or else the file's own encoding.",
            stacklevel=2,
        )
    # One public set ends its lines with CR CR LF.
    return _normalize(re.sub("\r(\r?\n)?", "\n", text))


def _separator(line: str) -> str:
    return next((separator for separator in _SEPARATORS if separator in line.strip()), ",")


def _split(line: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=_separator(line), skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _add_records(table: Table, lines: list[str], start: int) -> None:
    """Add each record from line `start` on, with the line on which it begins."""
    separator = _separator(lines[start - 1])
    body = lines[start - 1 :]
    if separator == " ":
        body = [line.replace("\t", " ").strip() + "\n" for line in body]
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    records: list[tuple[str, ...]] = []
    try:
        records.extend(map(tuple, reader))  # The garbage collector soon forgets tuples.
    except csv.Error as error:
        line = start + sum(map(_count_lines, records))
        raise table.error(f"a quotation mark or a cell is malformed: {error}", line) from None
    is_one_to_one = len(records) == len(body)
    starts = (
        count(start) if is_one_to_one else accumulate(map(_count_lines, records), initial=start)
    )
    is_filled = list(map(str.strip, map("".join, records)))
    table.lines.extend(compress(starts, is_filled))
    table.records.extend(compress(records, is_filled))


def _count_lines(cells: Sequence[str]) -> int:
    return 1 + sum(cell.count("\n") for cell in cells)
