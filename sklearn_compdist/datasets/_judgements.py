"""From the rows of a table to ratings of pairs of phrases. Equal cells are read once."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, islice, tee
from operator import itemgetter
from typing import Any

import numpy as np

from sklearn_compdist.datasets import _cells
from sklearn_compdist.datasets._bunch import Ratings, number
from sklearn_compdist.datasets._columns import Columns, find_header, locate_fields, rater_columns
from sklearn_compdist.datasets._tables import Row, Table

# Under a rater's name, these say that the rater skipped the pair.
_SKIPPED = frozenset(("", "na", "n/a", "nan", "-"))


def first_row(rows: Iterable[Row], columns: Columns) -> Row:
    """The header or, where there is none, the first row that is not a comment."""
    rows, again, top = tee(rows, 3)
    uncommented = (row for row in again if not re.match(r"#( |#|$)", row.cells[0]))
    return find_header(rows, columns) or next(uncommented, None) or next(top)


def holds_ratings(table: Table, columns: Columns) -> bool:
    """Whether a sheet starts like a table of ratings, unlike notes or an empty sheet."""
    if not table.lines or isinstance(columns, list):
        return bool(table.lines)
    return bool(find_header(table.rows(), columns) or _word_pair_names(next(table.rows())))


def _word_pair_names(row: Row) -> list[str] | None:
    """Names for the columns of a file with no header, if the row is two words and a number."""
    filled = [index for index, cell in enumerate(row.cells) if cell]
    if len(filled) != 3 or not _cells.NUMBER.fullmatch(row.cells[filled[2]]):
        return None
    names = dict(zip(filled, ["word1", "word2", "rating"], strict=True))
    return [names.get(index, "") for index in range(filled[2] + 1)]


def _split_header(table: Table, columns: Columns) -> tuple[Row, list[Row], Table]:
    """The names of the columns, the rows above the ratings, and the rows of ratings."""
    if not table.lines:
        raise table.error("there are no ratings: it is empty")
    if table.path is None:
        header = Row(0, columns) if isinstance(columns, list) else next(table.rows())
        return header, [], table._replace(lines=table.lines[1:], records=table.records[1:])
    first = first_row(table.rows(), columns)
    start = table.lines.index(first.line)
    body = table._replace(lines=table.lines[start:], records=table.records[start:])
    names = columns if isinstance(columns, list) else None
    if not columns and find_header(table.rows(), columns) is None:
        names = _word_pair_names(first)
    if names:
        return Row(first.line, names), [], body
    del body.lines[0]
    labels = body.records.pop(0)
    if labels in body.records:  # Files that were joined end to end repeat it.
        body = _select(body, [cells != labels for cells in body.records])
    return first, list(islice(table.rows(), start)), body


def _select(table: Table, is_kept: Sequence[bool]) -> Table:
    lines, records = compress(table.lines, is_kept), compress(table.records, is_kept)
    return table._replace(lines=list(lines), records=list(records))


def read_judgements(
    table: Table, columns: Columns, pattern: str | None, per_rater: bool
) -> dict[str, Ratings]:
    """Read every row. The key is the short name of the phrase type, or "" where there is none."""
    header, titles, body = _split_header(table, columns)
    given = columns if isinstance(columns, Mapping) else {}
    try:
        raters = rater_columns(header.cells, given)
        fields = locate_fields(header.cells, given, bool(raters))
    except ValueError as error:
        raise table.error(str(error), header.line) from None
    if "rating" in fields and not per_rater:
        raters = []  # The file's own means stand.
    _check_rows(header, titles, body, fields, fields.get("rating", [*raters, 0][0]))
    if raters:
        body = _one_rating_per_row(body, header, raters)
        fields |= {"rater": len(header.cells), "rating": len(header.cells) + 1}
    if "type" not in fields:
        return {"": _read_ratings(body, fields, pattern)}

    types, ids = _read(body, [fields["type"]], _named(_cells.TYPES, "phrase type"))
    sets = {}
    for kind, *roles in dict.fromkeys(types):
        is_kind = np.array([found[0] == kind for found in types])[ids].tolist()
        words = {
            role + side: fields[f"s{side}lemma{n}"]
            for n, role in enumerate(roles, 1)
            for side in "12"
        }
        others = {field: index for field, index in fields.items() if "lemma" not in field}
        sets[kind] = _read_ratings(_select(body, is_kind), words | others, pattern)
    return sets


def _check_rows(
    header: Row, titles: list[Row], body: Table, fields: dict[str, int], rating: int
) -> None:
    width = max(index for index, name in enumerate(header.cells) if name) + 1
    for line, cells in titles:
        if (
            len(cells) >= width
            and _cells.NUMBER.fullmatch(cells[rating])
            and all(cells[index] for index in fields.values())
        ):
            raise body.error(f"this rating stands above the header in line {header.line}", line)
    if not body.lines:
        raise body.error("there are no ratings below the header", header.line)
    if all(width <= length <= len(header.cells) for length in set(map(len, body.records))):
        return
    for line, cells in body.rows():
        if len(cells) < width or any(cells[len(header.cells) :]):
            raise body.error(
                f"expected {width} cells ({', '.join(header.cells[:width])}), found {len(cells)}",
                line,
            )


def _one_rating_per_row(table: Table, header: Row, raters: list[int]) -> Table:
    """Repeat each row for each of its raters, with the rater and the rating as two more cells."""
    long, width = table._replace(lines=[], records=[]), len(header.cells)
    for line, cells in table.rows():
        shared = (cells + [""] * width)[:width]
        given = [index for index in raters if cells[index].casefold() not in _SKIPPED]
        if not given:
            raise table.error("the rating is missing: no rater has rated this pair", line)
        long.lines.extend([line] * len(given))
        long.records.extend((*shared, header.cells[index], cells[index]) for index in given)
    return long


def _read(table: Table, columns: list[int], read: Callable[[Any], Any]) -> tuple[list, np.ndarray]:
    """Read each distinct cell, or tuple of cells, and give each row's place among the results."""
    distinct, ids = number(map(itemgetter(*columns), table.records))
    results: list[Any] = []
    try:
        for cells in distinct:
            results.append(read(cells))
    except ValueError as error:
        raise table.error(str(error), table.lines[np.argmax(ids == len(results))]) from None
    return results, ids


def _named(known: Mapping[str, Any], what: str) -> Callable[[str], Any]:
    return lambda cell: _cells.look_up(known, _cells.filled(cell, what), what)


def _read_ratings(table: Table, fields: dict[str, int], pattern: str | None) -> Ratings:
    def column(field: str, read: Callable[[str], Any], dtype: type) -> Any:
        if field not in fields:
            return None
        results, ids = _read(table, [fields[field]], read)
        return np.array(results, dtype)[ids]

    first, second = (tuple(field[:-1] for field in fields if field[-1] == side) for side in "12")
    has_suffix = {"word1", "word2"} <= set(fields) and all(
        _cells.TAG_SUFFIX.fullmatch(cells[fields[field]].strip())
        for cells in table.records
        for field in ("word1", "word2")
    )

    def read_pair(cells: tuple[str, ...]) -> tuple[Any, Any]:
        return (
            _cells.read_phrase(first, cells[: len(first)], "1", pattern, has_suffix),
            _cells.read_phrase(second, cells[len(first) :], "2", pattern, has_suffix),
        )

    words = [fields[slot + side] for side, slots in [("1", first), ("2", second)] for slot in slots]
    has_commas = _cells.has_decimal_commas([*{*map(itemgetter(fields["rating"]), table.records)}])
    return Ratings(
        *_read(table, words, read_pair),
        column("rating", lambda cell: _cells.read_rating(cell, has_commas), float),
        column("rater", lambda cell: _cells.filled(cell, "rater"), object),
        column("high", _named(_cells.MARKS, "high/low mark"), bool),
    )
