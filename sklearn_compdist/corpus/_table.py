"""Tables with a document in each row: CSV, TSV, JSON Lines, Parquet and data frames."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import compress, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sklearn_compdist._arrays import cuts
from sklearn_compdist._tables import TableFormat, scan_table
from sklearn_compdist.corpus._documents import DocumentReader, wiki_prose
from sklearn_compdist.corpus._formats import PARQUET_START
from sklearn_compdist.corpus._headers import EMPTY_ROW, row_header, row_headers
from sklearn_compdist.corpus._reading import Reading, batches, in_memory
from sklearn_compdist.corpus._sources import Span, TextFile, scratch_file
from sklearn_compdist.corpus._text import TextReader
from sklearn_compdist.exceptions import FormatError

if TYPE_CHECKING:
    import polars as pl  # Slow to import, so each function imports it when called.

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
    """A span is a batch of texts and headers in a file, since workers cannot seek to a row."""

    kind: TableFormat
    column: Column

    def split(self, source: TextFile, scratch: Path) -> Iterator[Span]:
        start = 0
        for rows in _even_batches(self._rows(source, scratch), self.chunk_bytes):
            rows.write_ipc(copy := scratch_file(scratch))
            stop = start + int(rows["size"].sum())
            yield Span(source, start, stop, copy=copy)
            start = stop

    def documents(self, span: Span) -> tuple[list[str], list[str]]:
        import polars as pl

        assert span.copy is not None
        rows = pl.read_ipc(span.copy.read_bytes())
        return rows["text"].to_list(), rows["header"].to_list()

    def _rows(self, source: TextFile, scratch: Path) -> Iterator["pl.DataFrame"]:
        import polars as pl

        with ExitStack() as stack:
            path = source.path
            if self.kind != "parquet":
                path = stack.enter_context(source.utf8_copy(scratch))
            try:
                with scan_table(path, self.kind, "utf-8") as table:
                    sample = table.head(_BATCH_ROWS).collect().to_dict(as_series=False)
                    name = choose_column(sample, self.column)
                    position, names = list(sample).index(name), list(sample)
                    # With no header, the first document was taken for the column's name.
                    if self.kind == "delimited" and name != self.column and _PROSE.search(name):
                        first = {
                            f"column_{i}": [re.sub(r"_duplicated_\d+$", "", cell)]
                            for i, cell in enumerate(names)
                        }
                        renamed = table.rename(dict(zip(names, first, strict=True)))
                        table = pl.concat([pl.LazyFrame(first), renamed])
                    others = dict(table.collect_schema())
                    del others[list(others)[position]]
                    rows = table.select(
                        text=pl.nth(position).cast(pl.String), header=row_header(others)
                    )
                    size = pl.col("text").str.len_bytes().cast(pl.Int64) + 1
                    rows = rows.drop_nulls("text").with_columns(size=size)
                    yield from rows.collect_batches(chunk_size=_BATCH_ROWS)
            except FormatError as error:
                cause = error.cause
                if "more fields" in cause:
                    cause = "a row has more cells than the first line, which must be the header"
                raise FormatError(cause, source.path, error.line) from None


@dataclass(frozen=True)
class WikiJsonReader(TableReader):
    """Articles as ``WikiExtractor --json`` writes them."""

    def documents(self, span: Span) -> tuple[list[str], list[str]]:
        texts, headers = super().documents(span)
        return list(map(wiki_prose, texts)), headers


def _even_batches(frames: Iterable["pl.DataFrame"], size: int) -> Iterator["pl.DataFrame"]:
    """Gather and cut rows so that their sizes add up to about `size`."""
    import polars as pl

    held, total = [], 0
    for frame in frames:
        held.append(frame)
        total += int(frame["size"].sum())
        if total >= size:
            rows = pl.concat(held)
            *full, rest = (rows[a:b] for a, b in pairwise(cuts(rows["size"].to_numpy(), size)))
            yield from filter(len, full)
            held, total = [rest], int(rest["size"].sum())
    if total:
        yield pl.concat(held)


def read_frame(frame: Any, column: Column, text_reader: TextReader) -> Reading:
    """Plan the reading of a pandas or polars DataFrame."""
    if not hasattr(frame, "shape") or len(set(frame.columns)) < len(frame.columns):
        raise TypeError("table must be a pandas or polars DataFrame with distinct column names.")
    sample = {name: list(frame[name].head(_BATCH_ROWS)) for name in frame.columns}
    name = choose_column(sample, column)
    cells = frame[name]
    is_filled = list(cells.is_not_null() if hasattr(cells, "is_not_null") else cells.notna())
    others = frame.drop(columns=[name]) if hasattr(frame, "iloc") else frame.drop(name)
    headers = row_headers(others) if len(others.columns) else [EMPTY_ROW] * len(frame)
    texts, kept = map(str, compress(cells, is_filled)), compress(headers, is_filled)
    return in_memory(
        text_reader.read_texts(batch, list(islice(kept, len(batch))))
        for batch in batches(texts, text_reader.chunk_bytes)
    )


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
