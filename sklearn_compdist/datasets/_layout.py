"""Where the ratings of a table begin, and which column holds what, with or without a header."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sklearn_compdist.datasets import _cells
from sklearn_compdist.datasets._advice import advise
from sklearn_compdist.datasets._columns import (
    Columns,
    Given,
    find_header,
    locate_columns,
)
from sklearn_compdist.datasets._tables import Row, Table

# The layouts that need no header, by the shape of the first row: a letter for each cell, n for a
# number, p for a part of speech and w for other text. Cells past the names are ignored.
_LAYOUTS = {
    # MEN, the STS benchmark as three columns, and any list of pairs.
    "..n": ["word1", "word2", "rating"],
    "[wp]{2}n[wp]+": ["word1", "word2", "rating"],
    # SimVerb-3500, which ends with the relation between the verbs.
    "[wp]{2}pn[wp]*": ["word1", "word2", "pos", "rating"],
    # The STS benchmark: genre, file, year and id first, and at times two sources last.
    "ww.nnww(ww)?": ["", "", "", "", "rating", "phrase1", "phrase2"],
}
# Rare Words has a mean and then the single ratings, of which the shape alone is no proof.
_MEAN_AND_RATINGS = "[wp]{2}n{2,}"
_SPOILT_RATING = re.compile(r"^#|^-?inf$|\d[.,]\d")  # as in "#REF!" or "about 6.5"


class Layout(NamedTuple):
    """How to read the rows of `body`. A table with no header has a stand-in for one."""

    header: Row
    has_header: bool
    titles: list[Row]
    body: Table
    fields: dict[str, int]
    raters: list[int]


def first_row(top: Sequence[Row], columns: Columns) -> Row:
    """The header or, where there is none, the first row that is not a comment."""
    uncommented = (row for row in top if not re.match(r"#( |#|$)", row.cells[0]))
    return find_header(top, columns) or next(uncommented, top[0])


def may_hold_ratings(table: Table, columns: Columns) -> bool:
    """Whether a sheet has a header or a row like a rated pair, unlike notes or an empty sheet."""
    top = table.top()
    if isinstance(columns, list):
        return bool(top)
    shapes = [_shape(row.cells) for row in top]
    return bool(find_header(top, columns)) or any(
        "n" in shape and len(shape.replace("n", "")) >= 2 for shape in shapes
    )


def find_layout(table: Table, columns: Columns) -> Layout:
    """Split off the header and locate the columns, or raise an error that advises a call."""
    if not table.lines:
        raise table.error("there are no ratings: it is empty")
    top = table.top()
    first = top[0] if table.has_labels else first_row(top, columns)
    start = top.index(first)
    given = columns if isinstance(columns, Mapping) else {}
    is_header = table.has_labels or (
        not isinstance(columns, list) and _is_header(top[start:], given)
    )
    start_of_body = start + is_header
    body = table._replace(lines=table.lines[start_of_body:], records=table.records[start_of_body:])
    if is_header and table.records[start] in body.records:  # Files joined end to end repeat it.
        body = body.select([cells != table.records[start] for cells in body.records])

    if isinstance(columns, list):
        names = columns
    elif is_header:
        names = first.cells
    else:
        names = ["" if name in given else name for name in _names_by_shape(body)]
    try:
        if not (is_header or columns or any(names)):
            raise ValueError(
                "there is no header that names the columns, and their order is not plain to see"
            )
        fields, raters = locate_columns(names, given)
    except ValueError as error:
        advice = "" if isinstance(columns, list) else advise(names, given, body, is_header)
        raise table.error(f"{error}{advice}", first.line) from None
    titles = top[:start] if is_header else []
    return Layout(Row(first.line, names), is_header, titles, body, fields, raters)


def _is_header(rows: list[Row], given: Given) -> bool:
    """A first row of unknown names is a header too, but never one that may be a rated pair."""
    if find_header(rows, given) or any(isinstance(name, str) for name in given.values()):
        return True
    first, second = rows[0].cells, rows[:2][-1].cells
    above_numbers = [a for a, b in zip(first[2:], second[2:], strict=False) if _cells.is_number(b)]
    return "n" not in _shape(first) and not any(
        cell.casefold() in _cells.SKIPPED or _SPOILT_RATING.search(cell)
        for cell in above_numbers[:1]
    )


def _shape(cells: Sequence[str]) -> str:
    return "".join(
        "n" if _cells.is_number(cell) else "p" if cell.casefold() in _cells.TAGS else "w"
        for cell in cells
        if cell
    )


def _names_by_shape(body: Table) -> list[str]:
    """Names for the columns of a table with no header. All are blank if its layout is unknown."""
    cells = next(body.rows()).cells
    places, shape = [index for index, cell in enumerate(cells) if cell], _shape(cells)
    known = next((names for form, names in _LAYOUTS.items() if re.fullmatch(form, shape)), [])
    if len(places) > 3 and places[3] - places[0] > 3:  # A blank may stand for a missing word.
        known = []
    elif re.fullmatch(_MEAN_AND_RATINGS, shape) and _starts_with_means(body, places[2]):
        known = _LAYOUTS["..n"]
    elif len(known) == 3 and cells[places[2] + 1 :] and _has_numbers(body, places[2] + 1):
        known = []  # These may be two raters, of whom the second skipped the first pair.
    named = dict(zip(places, known, strict=False))
    width = len(cells) if len(known) == len(places) else max(map(len, body.records))
    return [named.get(index, "") for index in range(width)]


def _has_numbers(body: Table, column: int) -> bool:
    return any(_cells.is_number(cells[column]) for _, cells in body.rows() if cells[column:])


def _starts_with_means(body: Table, column: int) -> bool:
    """Whether a column has fractions, and always lies within the range of the numbers after it."""
    has_fraction = has_several = False
    for _, cells in body.rows():
        numbers = [
            _cells.read_rating(cell, True) for cell in cells[column:] if _cells.is_number(cell)
        ]
        if len(numbers) > 1:
            mean, *ratings = numbers
            if not min(ratings) <= mean <= max(ratings):
                return False
            has_fraction |= not cells[column].isdecimal()
            has_several |= len(ratings) > 1
    return has_fraction and has_several
