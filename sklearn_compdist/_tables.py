"""The one place where polars reads a table: delimited text, JSON Lines or Parquet."""

import io
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from sklearn_compdist._compression import open_bytes, uncompressed_name
from sklearn_compdist._decoding import detect_encoding
from sklearn_compdist.exceptions import FormatError

if TYPE_CHECKING:
    import polars as pl  # Slow to import, so each function imports it when called.

TableFormat = Literal["delimited", "jsonl", "parquet"]

# In order of preference: the later ones also stand inside cells.
SEPARATORS = "\t;|,"
_FORMATS: dict[str, TableFormat] = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_HEAD_BYTES = 2**20
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def table_format(path: Path) -> TableFormat | None:
    """The kind of table that the name of a file promises, if any."""
    return _FORMATS.get(uncompressed_name(path).suffix.lower())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turn the errors of polars into ours."""
    import polars as pl

    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0][:200]
        raise FormatError(f"the table cannot be read: {cause}", path) from error


def find_separator(line: str, separators: str = SEPARATORS, min_columns: int = 2) -> str:
    """The first separator that cuts `line` into enough columns, or else at all, or a comma."""
    bare = _QUOTED.sub("x", line).strip()
    enough = [separator for separator in separators if bare.count(separator) >= min_columns - 1]
    return next((separator for separator in (*enough, *separators) if separator in bare), ",")


def _cells_with_quotes(separator: str) -> re.Pattern[str]:
    """Matches each cell that has a quotation mark. Group 1 is set if it is quoted as in CSV."""
    inside = f"[^{separator}\n]"
    # Many tab-separated files know no quoting. There, two stray marks must not join two cells.
    quoted = r'"(?:[^"\t]++|"")*+"' if separator == "\t" else _QUOTED.pattern
    padding = "" if separator == " " else " *+"
    return re.compile(
        f'(?<!{inside})(?:{padding}({quoted}){padding}(?!{inside})|[^{separator}\n"]*+"{inside}*)'
    )


def read_rows(
    text: str, separator: str, path: Path, first_line: int = 1
) -> tuple[list[int], list[tuple[str, ...]]]:
    """The line on which each row of delimited text begins, and its cells. Rows may be ragged."""
    import polars as pl

    def quote(cell: re.Match[str]) -> str:
        if cell[1] is None and separator != "\t" and cell[0].lstrip().startswith('"'):
            line = first_line + text.count("\n", 0, cell.start())
            raise FormatError("a quotation mark is left open, or text follows it", path, line)
        return cell[1] or '"{}"'.format(cell[0].replace('"', '""'))

    # polars takes a quotation mark only inside a quoted cell, and wants a header for every column.
    if '"' in text:
        text = _cells_with_quotes(separator).sub(quote, text)
    text = text.removesuffix("\n")
    lengths = [row.count(separator) + 1 for row in _QUOTED.sub("", text).split("\n")]
    width = max(lengths)
    if width * len(lengths) > 10**7 + 10 * len(text):
        raise FormatError(f"one row has {width} cells, far more than the others", path)
    header = separator.join(map(str, range(width)))
    with _reading(path):
        frame = pl.read_csv(f"{header}\n{text}\n".encode(), separator=separator, infer_schema=False)
    columns = [column.fill_null("").to_list() for column in frame]
    rows = [row[:length] for row, length in zip(zip(*columns, strict=True), lengths, strict=True)]
    heights = [1] * len(rows)
    if text.count("\n") >= len(rows):
        heights = [1 + "".join(row).count("\n") for row in rows]
    return list(accumulate(heights[:-1], initial=first_line)), rows


def read_json_lines(text: str, path: Path) -> "pl.DataFrame":
    """A row for each line that is not blank."""
    import polars as pl

    try:
        with _reading(path):
            return pl.read_ndjson(text.encode(), infer_schema_length=None)
    except FormatError:
        # polars does not say which line is at fault. Like it, int() refuses NaN and Infinity.
        for number, line in enumerate(text.split("\n"), 1):
            try:
                json.loads(line.strip() or "{}", parse_constant=int)
            except ValueError:
                cause = "this is not valid JSON, which has no NaN, comments or trailing commas"
                raise FormatError(cause, path, number) from None
        raise


def read_parquet(data: bytes, path: Path) -> "pl.DataFrame":
    """The table that the bytes of a Parquet file hold."""
    import polars as pl

    with _reading(path):
        return pl.read_parquet(data)


@contextmanager
def scan_table(
    path: Path, kind: TableFormat | None = None, encoding: str | None = None
) -> Iterator["pl.LazyFrame"]:
    """A table of any size, to be collected inside the ``with`` block.

    `kind` defaults to what the file's name says. Delimited text has a header in its first line,
    and all its cells are strings, as are those of JSON Lines. Errors of polars within the block
    become `FormatError`.
    """
    import polars as pl

    kind = kind or table_format(path)
    with _reading(path), TemporaryDirectory() as folder:
        if kind == "parquet":
            yield pl.scan_parquet(path, glob=False)
            return
        # polars streams only uncompressed UTF-8.
        copy = Path(folder, "table")
        head = _copy_as_utf8(path, copy, encoding)
        if kind == "jsonl":
            # No other type fits a field that is a number in one row and an object in the next.
            names = pl.scan_ndjson(copy, infer_schema_length=None).collect_schema()
            yield pl.scan_ndjson(copy, schema=dict.fromkeys(names, pl.String))
            return
        separator = find_separator(head.lstrip("\n").partition("\n")[0])
        is_quoted = True
        if separator == "\t" or uncompressed_name(path).suffix.lower() == ".tsv":
            separator = "\t"
            cells = list(islice(_cells_with_quotes(separator).finditer(head), 100))
            is_quoted = bool(cells) and all(cell[1] for cell in cells)
        yield pl.scan_csv(
            copy, separator=separator, quote_char='"' if is_quoted else None, infer_schema=False
        )


def _copy_as_utf8(path: Path, copy: Path, encoding: str | None) -> str:
    """Write the text of `path` to `copy`, and return its first lines."""
    with open_bytes(path) as file:
        head = file.read(_HEAD_BYTES) + file.readline()
        # In UTF-16, the byte of a line feed may be only the first half of its character.
        encoding = encoding or detect_encoding(head + b"\0" * (len(head) % 2))
        file.seek(0)
        try:
            with io.TextIOWrapper(file, encoding) as text, copy.open("w", encoding="utf-8") as out:
                start = (text.read(_HEAD_BYTES) + text.readline()).removeprefix("\ufeff")
                out.write(start)
                shutil.copyfileobj(text, out)
        except UnicodeError as error:
            cause = f"this is not text in {encoding}; name its encoding with encoding= (--encoding)"
            raise FormatError(cause, path) from error
    return start
