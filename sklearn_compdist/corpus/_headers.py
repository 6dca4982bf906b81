"""Headers: what a source says about its documents, and the table that they add up to.

A header is one line: a level, such as "file" or "text", a tab, and a JSON object of strings. It
starts a document, and holds until the next header of its level or the next file. So a reader
needs to know nothing of the text before its own chunk.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from sklearn_compdist.text import StringTable

if TYPE_CHECKING:
    import polars as pl  # Slow to import, so each function imports it when called.

FILE, ROW = "file", "row"
EMPTY_ROW = f"{ROW}\t{{}}"

_MAX_FIELDS = 100  # Objects with more keys than this are data, such as word counts.
_ELEMENT_NAME = re.compile(r"</?(\w+)")
# A value may hold bare quotation marks, as WikiExtractor's titles do.
_END = r"(?=\s*+/?>|\s++[\w:.-]++\s*+=)"
_ATTRIBUTE = re.compile(rf"""\s([\w:.-]++)\s*+=\s*+(?:"(.*?)"{_END}|'(.*?)'{_END}|([^\s>]+))""")
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def header(level: str, fields: Mapping[str, str]) -> str:
    return f"{level}\t{_to_json(fields)}"


def element_header(tag: str) -> str:
    """Make the header of a start tag, such as ``<text year="1990">``, or of an end tag."""
    fields = {name: html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}
    return header(_ELEMENT_NAME.findall(tag)[0].lower(), fields)


def row_header(schema: Mapping[str, Any]) -> "pl.Expr":
    """Make the header of each row of a table from some of its columns, given with their types."""
    import polars as pl

    fields = []
    for name, dtype in schema.items():
        if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric():
            continue  # Such as an embedding, which is far larger than its text.
        if dtype.is_nested():  # As JSON, which polars writes only of a struct: {"v":...}.
            text = pl.struct(v=pl.col(name)).struct.json_encode().str.slice(5).str.head(-1)
            fields.append(pl.when(pl.col(name).is_not_null()).then(text).alias(name))
        elif dtype == pl.Duration:
            fields.append(pl.col(name).dt.to_string())
        elif dtype not in (pl.Binary, pl.Object):
            fields.append(pl.col(name).cast(pl.String))
    if not fields:
        return pl.lit(EMPTY_ROW)
    return pl.lit(f"{ROW}\t") + pl.struct(fields).struct.json_encode()


def row_headers(table: Any) -> list[str]:
    """Make a header for each row of a DataFrame, a dict of columns or a list of dicts."""
    import polars as pl

    n_rows = len(table)
    if hasattr(table, "iloc"):  # polars needs pyarrow to convert from pandas.
        table = {
            str(name): column.map(_as_text, na_action="ignore")
            .to_numpy(object, na_value=None)
            .tolist()
            for name, column in table.astype(object).items()
        }
    frame = pl.DataFrame(table, strict=False, infer_schema_length=None)
    if not frame.width:
        return [EMPTY_ROW] * n_rows
    return frame.with_columns(row_header(frame.schema).alias(ROW))[ROW].to_list()


def _as_text(cell: Any) -> str | None:
    if cell is None or isinstance(cell, bytes | np.ndarray):
        return None
    return _to_json(cell) if isinstance(cell, dict | list) else str(cell)


def document_table(headers: StringTable, lasts: np.ndarray) -> "pl.DataFrame":
    """Gather the fields that hold for each document, given the index of its last header."""
    import polars as pl

    columns = {"document": pl.Series(np.arange(len(lasts)))}
    if not len(headers.text):
        return pl.DataFrame(columns)
    lines = pl.Series([str(headers.text[:-1].data, "utf-8")]).str.split("\n").explode()
    levels, objects = lines.str.splitn("\t", 2).struct.unnest()
    is_file = (levels == FILE).to_numpy()
    for level in levels.unique(maintain_order=True):
        is_own = (levels == level).to_numpy()
        own = objects.filter(is_own)
        if (own == "{}").all():
            continue
        fields = pl.read_ndjson(own.str.join("\n").item().encode(), infer_schema_length=None)
        latest = np.maximum.accumulate(np.where(is_own | is_file, np.arange(len(lines)), 0))[lasts]
        rows = pl.Series(is_own.cumsum()[latest] - 1).scatter(np.flatnonzero(~is_own[latest]), None)
        for column in _flattened(fields.select(pl.all().cast(pl.String).gather(rows))):
            name = column.name
            while name in columns and (columns[name].is_not_null() & column.is_not_null()).any():
                name = f"{level}_{name}"
            if column.null_count() < len(column):
                columns[name] = column.fill_null(columns[name]) if name in columns else column
    return pl.DataFrame(
        {name: column if name == FILE else _typed(column) for name, column in columns.items()}
    )


def _flattened(columns: Iterable["pl.Series"]) -> Iterator["pl.Series"]:
    """Make a column of each field of a column of JSON objects. An empty string is missing."""
    import polars as pl

    for column in columns:
        column = column.replace("", None)
        objects = []
        if column.str.starts_with("{").all():
            with suppress(ValueError):
                objects = [json.loads(cell or "{}") for cell in column]
        keys = list(dict.fromkeys(chain(*objects)))
        if not 0 < len(keys) <= _MAX_FIELDS:
            yield column
            continue
        for key in keys:
            texts = [_as_text(fields.get(key)) for fields in objects]
            yield from _flattened([pl.Series(f"{column.name}.{key}", texts, pl.String)])


def _typed(column: "pl.Series") -> "pl.Series":
    """Read a column as numbers or dates if that loses nothing, as it would with the id 007."""
    import polars as pl

    if column.dtype != pl.String:
        return column
    readings = (
        lambda: column.cast(pl.Int64, strict=False),
        lambda: column.cast(pl.Float64, strict=False),
        lambda: column.str.to_date("%Y-%m-%d", strict=False),
    )
    for read in readings:
        written = (typed := read()).cast(pl.String)
        if (column.eq_missing(written) | (column + ".0" == written).fill_null(False)).all():
            return typed
    return column
