"""Rating files and DataFrames as numbered rows of strings."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import Any, NamedTuple

from sklearn_compdist._decoding import decode
from sklearn_compdist._tables import (
    SEPARATORS,
    find_separator,
    open_bytes,
    read_json_lines,
    read_parquet,
    read_rows,
    table_format,
)
from sklearn_compdist.datasets._workbooks import WORKBOOK_SUFFIXES, read_sheets
from sklearn_compdist.exceptions import FormatError

MAX_FILE_BYTES = 100 * 2**20
MAX_TITLE_ROWS = 100


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    """The rows that are not blank, and where they come from. A DataFrame has no path."""

    lines: list[int]
    records: list[Sequence[str]]  # The cells may still have white space around them.
    path: Path | None = None
    sheet: str | None = None
    separator: str | None = None  # Only delimited text has one.

    @property
    def has_labels(self) -> bool:
        """Whether the format itself names the columns. Their names are then line 0."""
        return self.sheet is None and self.separator is None

    def rows(self) -> Iterator[Row]:
        for line, cells in zip(self.lines, self.records, strict=True):
            yield Row(line, [cell.strip() for cell in cells])

    def top(self) -> list[Row]:
        """The rows among which the header must be."""
        return list(islice(self.rows(), MAX_TITLE_ROWS + 1))

    def select(self, is_kept: Sequence[object]) -> "Table":
        lines, records = compress(self.lines, is_kept), compress(self.records, is_kept)
        return self._replace(lines=list(lines), records=list(records))

    def error(self, cause: str, line: int | None = None) -> FormatError:
        if self.path is None:
            cause = f"DataFrame{f', row {line - 1}' if line else ''}: {cause}"
        elif self.sheet is not None:
            cause = f"{cause} (sheet {self.sheet!r})"
        return FormatError(cause, self.path, line or None)


def _text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):  # a spreadsheet's idea of the words "true" and "false"
        return str(cell).lower()
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    text = re.sub(r"\s", " ", str(cell))  # One for one, which keeps offsets into the text right.
    return text if text.strip() else ""


def _table(records: Iterable[tuple[int, Iterable[object]]], *place: Any) -> Table:
    filled = {line: row for line, cells in records if any(row := tuple(map(_text, cells)))}
    return Table(list(filled), list(filled.values()), *place)


def read_frame(frame: Any, path: Path | None = None) -> Table:
    """Read a pandas or polars DataFrame."""
    if hasattr(frame, "iter_rows"):
        values = frame.iter_rows()
    else:
        values = frame.astype(object).where(frame.notna(), None).to_numpy()
    return _table(enumerate([frame.columns, *values]), path)


def read_file(
    path: Path, encoding: str | None, first_row: Callable[[Sequence[Row]], Row]
) -> list[Table]:
    """Read a file as one table, or a workbook as one table for each sheet.

    `first_row` picks, among the top rows of a text, the one at which the table starts. That row
    decides the separator, which a title above it would not show.
    """
    with open_bytes(path) as file:
        mebibytes = iter(lambda: file.read(2**20), b"")
        data = b"".join(islice(mebibytes, (MAX_FILE_BYTES >> 20) + 1))
    if len(data) > MAX_FILE_BYTES:
        raise FormatError(f"a rating file may hold at most {MAX_FILE_BYTES >> 20} MiB", path)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return [_table(rows, path, name) for name, rows in read_sheets(path)]
    if table_format(path) == "parquet" or data[:4] == data[-4:] == b"PAR1":
        return [read_frame(read_parquet(data, path), path)]
    # One public set ends its lines with CR CR LF. Joined files have a byte-order mark inside.
    text = re.sub("\r(\r?\n)?", "\n", decode(data, encoding)).replace("\ufeff", "")
    lines = text.split("\n")
    filled = (number for number, line in enumerate(lines, 1) if line.strip())
    if re.match(r'\s*\[\s*\{\s*"', text):
        raise FormatError("this is a JSON array; save it as JSON Lines, an object a line", path)
    if re.match(r'\s*\{\s*"', text):
        frame, numbers = read_json_lines(text, path), [0, *filled]
        return [_table(zip(numbers, [frame.columns, *frame.iter_rows()], strict=False), path)]

    rows = (Row(number, _split_roughly(lines[number - 1][:2000])) for number in filled)
    top = list(islice((row for row in rows if any(row.cells)), MAX_TITLE_ROWS + 1))
    if not top:
        return [Table([], [], path)]
    start = first_row(top).line
    separator, body = _separator(lines[start - 1]), lines[start - 1 :]
    if separator == " ":
        body = [" ".join(line.split()) for line in body]
    numbers, records = read_rows("\n".join(body), separator, path, start)
    titles = [row for row in top if row.line < start]
    cells: list[Sequence[str]] = [*(row.cells for row in titles), *records]
    table = Table([*(row.line for row in titles), *numbers], cells, path, None, separator)
    return [table.select(list(map(str.strip, map("".join, cells))))]


def _separator(line: str) -> str:
    # A rating needs three columns. Colons come last, for sentences and times hold them too.
    return find_separator(re.sub(r"[^\S\t]+", " ", line), SEPARATORS + " :", min_columns=3)


def _split_roughly(line: str) -> list[str]:
    """The cells of a line, well enough to tell a header from a title."""
    separator = _separator(line)
    return [cell.strip().strip('"') for cell in line.split(None if separator == " " else separator)]
