"""Tables with a document in each row: CSV, TSV, JSON Lines, Parquet and data frames."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn_compdist._tables import TableFormat, scan_table
from sklearn_compdist.corpus._documents import DocumentReader, wiki_prose
from sklearn_compdist.corpus._formats import PARQUET_START
from sklearn_compdist.corpus._reading import Reading, batches, in_memory
from sklearn_compdist.corpus._sources import Span, TextFile, scratch_file
from sklearn_compdist.corpus._text import TextReader
from sklearn_compdist.exceptions import FormatError

Column = str | int | None

_BATCH_ROWS = 1000
_PROSE = re.compile(
    r"([^\W\d]{2}\S* \W*){2}\w|\w [^\W\d]+[.!?]$|[。！？]"
)  # three words, or a stop


def table_kind(head: str) -> TableFormat:
    """Tell the kind of a table from its start."""
    if head.startswith(PARQUET_START):
        return "parquet"
    return "jsonl" if head.lstrip().startswith("{") else "delimited"


@dataclass(frozen=True)
class TableReader(DocumentReader):
    """A span is a batch of cells, saved as a JSON list, since workers cannot seek to a row."""

    kind: TableFormat
    column: Column

    def split(self, source: TextFile, scratch: Path) -> Iterator[Span]:
        start = 0
        for texts in batches(self._cells(source, scratch), self.chunk_bytes):
            copy = scratch_file(scratch)
            size = copy.write_bytes(json.dumps(texts, ensure_ascii=False).encode())
            yield Span(source, start, start + size, copy=copy)
            start += size

    def documents(self, span: Span) -> list[str]:
        return json.loads(span.read(0).tobytes())

    def _cells(self, source: TextFile, scratch: Path) -> Iterator[str]:
        import polars as pl  # slow to import

        with ExitStack() as stack:
            path = source.path
            if self.kind != "parquet":
                path = stack.enter_context(source.utf8_copy(scratch))
            try:
                with scan_table(path, self.kind, "utf-8") as table:
                    sample = table.head(_BATCH_ROWS).collect().to_dict(as_series=False)
                    name = choose_column(sample, self.column)
                    # With no header, the first document was taken for the column's name.
                    if self.kind == "delimited" and name != self.column and _PROSE.search(name):
                        yield name
                    column = table.select(pl.nth(list(sample).index(name)).cast(pl.String))
                    for batch in column.collect_batches(chunk_size=_BATCH_ROWS):
                        yield from batch.to_series().drop_nulls().to_list()
            except FormatError as error:
                cause = error.cause
                if "more fields" in cause:
                    cause = "a row has more cells than the first line, which must be the header"
                raise FormatError(cause, source.path, error.line) from None


@dataclass(frozen=True)
class WikiJsonReader(TableReader):
    """Articles as ``WikiExtractor --json`` writes them."""

    def documents(self, span: Span) -> list[str]:
        return list(map(wiki_prose, super().documents(span)))


def read_frame(frame: Any, column: Column, text_reader: TextReader) -> Reading:
    """Plan the reading of a pandas or polars DataFrame."""
    if not hasattr(frame, "shape") or len(set(frame.columns)) < len(frame.columns):
        raise TypeError("table must be a pandas or polars DataFrame with distinct column names.")
    sample = {name: list(frame[name].head(_BATCH_ROWS)) for name in frame.columns}
    cells = frame[choose_column(sample, column)]
    cells = cells.drop_nulls() if hasattr(cells, "drop_nulls") else cells.dropna()
    texts = batches(map(str, cells), text_reader.chunk_bytes)
    return in_memory(map(text_reader.read_texts, texts))


def choose_column(sample: Mapping[Any, Sequence[Any]], column: Column) -> Any:
    """Return the name of the text column, given the first cells of each column."""
    names = list(sample)
    if column is None:
        candidates = (
            [name for name in names if str(name).strip().lower() == "text"]
            or [name for name in names if _is_prose(sample[name])]
            or names
        )
        problem = "it is not plain which column holds the text"
    else:
        by_position = [name for position, name in enumerate(names) if str(position) == str(column)]
        candidates = [name for name in names if name == column] or by_position
        problem = f"there is no column {column!r}"
    if len(candidates) != 1:
        listing = ", ".join(f"{position} ({name!r:.40})" for position, name in enumerate(names))
        raise FormatError(
            f"{problem}. Give column= or --column, with the name or number of one of: {listing}"
        )
    cells = [cell for cell in sample[candidates[0]] if cell is not None]
    if cells and not any(isinstance(cell, str) for cell in cells):
        raise FormatError(f"the column {candidates[0]!r} holds {cells[0]!r:.40}, and no text")
    return candidates[0]


def _is_prose(cells: Iterable[Any]) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str) and cell]
    return 4 * sum(bool(_PROSE.search(text[:200])) for text in texts) >= len(texts) > 0
