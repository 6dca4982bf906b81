"""From the rows of a table to ratings of pairs of phrases. Equal cells are read once."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from sklearn_compdist._arrays import number_distinct
from sklearn_compdist.datasets import _cells
from sklearn_compdist.datasets._bunch import Ratings
from sklearn_compdist.datasets._columns import Columns
from sklearn_compdist.datasets._layout import Layout, find_layout
from sklearn_compdist.datasets._tables import Table

_ROUNDING = 0.051  # A mean may be given to one decimal place.


def read_judgements(
    table: Table, columns: Columns, pattern: str | None, per_rater: bool
) -> dict[str, Ratings]:
    """Read every row. The key is the short name of the phrase type, or "" where there is none."""
    layout = find_layout(table, columns)
    header, fields, raters = layout.header, layout.fields, layout.raters
    body = _checked_rows(layout)
    if "rating" in fields and not (per_rater and _holds_means(body, fields["rating"], raters)):
        raters = []
    if raters:
        body = _one_rating_per_row(body, header.cells, raters)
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
        sets[kind] = _read_ratings(body.select(is_kind), words | others, pattern)
    return sets


def _checked_rows(layout: Layout) -> Table:
    """The rows of ratings, each with just one cell for each column of the header."""
    header, _, titles, body, fields, raters = layout
    names, used = header.cells, [*fields.values(), *raters]
    rating = fields["rating"] if "rating" in fields else raters[0]
    width = max([*fields.values(), *(index for index, name in enumerate(names) if name)]) + 1
    for line, cells in titles:
        if (
            len(cells) > max(width - 1, rating)
            and _cells.is_number(cells[rating])
            and all(cells[index] for index in fields.values())
        ):
            raise body.error(f"this rating stands above the header in line {header.line}", line)

    if set(map(len, body.records)) != {width} or width != len(names):
        for line, cells in body.rows():
            if not _fits(cells, layout, width):
                expected = ", ".join(name or "?" for name in names[:width])
                raise body.error(f"expected {width} cells ({expected}), found {len(cells)}", line)
        padding = [""] * len(names)
        body = body._replace(records=[(*cells, *padding)[: len(names)] for cells in body.records])
    # A row that holds nothing but its own number, as pandas may write one, is blank.
    body = body.select(
        [
            cells[rating].strip()
            or any(cells[index].strip() for index in used)
            or not "".join(cells).strip().isdecimal()
            for cells in body.records
        ]
    )
    if not body.lines:
        raise body.error("there are no ratings below the header", header.line)
    return body


def _fits(cells: list[str], layout: Layout, width: int) -> bool:
    """Whether no cell can have slipped out of its column. The first `width` have names."""
    separator, surplus = layout.body.separator, cells[len(layout.header.cells) :]
    if layout.body.sheet is not None:
        return True
    if len(cells) < width:
        return False
    if separator == "\t":  # No cell holds a tab, so text after the last column is a remark.
        return not any(map(_cells.is_number, surplus))
    if separator == "," and layout.has_header and any(cells[width:]):
        # A decimal comma splits a rating in two, and pushes a cell into a column with no name.
        rating = layout.fields.get("rating", width - 1)
        if all(map(str.isdecimal, cells[rating : rating + 2])):
            return False
    return not any(surplus)


def _holds_means(table: Table, rating: int, raters: list[int]) -> bool:
    """Whether the ratings are the means of some columns, which proves those to be the raters."""
    for _, cells in table.rows():
        given = [cells[index] for index in raters if cells[index].casefold() not in _cells.SKIPPED]
        if not given or not all(map(_cells.is_number, [cells[rating], *given])):
            return False
        mean, *values = (_cells.read_rating(cell, True) for cell in [cells[rating], *given])
        if abs(mean - sum(values) / len(values)) > _ROUNDING:
            return False
    return True


def _one_rating_per_row(table: Table, names: list[str], raters: list[int]) -> Table:
    """Repeat each row for each of its raters, with the rater and the rating as two more cells."""
    long = table._replace(lines=[], records=[])
    for line, cells in table.rows():
        given = [index for index in raters if cells[index].casefold() not in _cells.SKIPPED]
        if not given:
            raise table.error("the rating is missing: no rater has rated this pair", line)
        long.lines.extend([line] * len(given))
        long.records.extend((*cells, names[i] or str(i + 1), cells[i]) for i in given)
    return long


def _read(table: Table, columns: list[int], read: Callable[[Any], Any]) -> tuple[list, np.ndarray]:
    """Read each distinct cell, or tuple of cells, and give each row's place among the results."""
    distinct, ids = number_distinct(map(itemgetter(*columns), table.records))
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
