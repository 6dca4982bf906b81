"""Text files, workbooks and DataFrames as numbered rows of strings."""

import codecs
import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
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

    rows: list[Row]
    path: Path | None = None
    sheet: str | None = None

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
    return unicodedata.normalize("NFC", str(cell)).replace("\ufeff", "").strip()


def _rows(records: Iterable[tuple[int, Iterable[object]]]) -> list[Row]:
    rows = (Row(line, [_text(cell) for cell in cells]) for line, cells in records)
    return [row for row in rows if any(row.cells)]


def read_frame(frame: Any) -> Table:
    """Read a pandas or polars DataFrame. Its column labels are line 0."""
    if hasattr(frame, "iter_rows"):
        values = frame.iter_rows()
    else:
        values = frame.astype(object).where(frame.notna(), None).to_numpy()
    return Table(_rows(enumerate([frame.columns, *values])))


def read_file(
    path: Path, encoding: str | None, first_row: Callable[[list[Row]], Row]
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
    top = _rows((n, _split(line[:2000])) for n, line in islice(filled, MAX_TITLE_ROWS + 1))
    if not top:
        return [Table([], path)]
    start = first_row(top).line
    titles = [row for row in top if row.line < start]
    return [Table(titles + _rows(_records(lines, start, path)), path)]


def _read_workbook(path: Path) -> list[Table]:
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            ]
            return [
                Table(_rows(enumerate(sheet.to_python(skip_empty_area=False), 1)), path, sheet.name)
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
    if decoded.original_encoding not in expected or re.search("[\0\ufffd]", text):
        raise FormatError(
            f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; "
            "save it as UTF-8, or name its encoding with encoding=",
            path,
        )
    # One public set ends its lines with CR CR LF.
    return re.sub("\r(\r?\n)?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")


def _separator(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = _SEPARATORS
    try:
        return sniffer.sniff(re.sub("[\"']", "", line[:2000]), "".join(_SEPARATORS)).delimiter
    except csv.Error:  # a line of one cell
        return ","


def _split(line: str) -> list[str]:
    return next(csv.reader([line], delimiter=_separator(line.strip()), skipinitialspace=True))


def _records(lines: list[str], start: int, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each record from line `start` on, with the line on which it begins."""
    separator = _separator(lines[start - 1].strip())
    body = lines[start - 1 :]
    if separator == " ":
        body = [line.replace("\t", " ").strip() for line in body]
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    line = start
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num
    except csv.Error as error:
        raise FormatError(f"a quotation mark or a cell is malformed: {error}", path, line) from None
