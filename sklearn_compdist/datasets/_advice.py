"""For a table whose columns are not recognised, the call that most likely reads it."""

import re
import shlex
from contextlib import suppress

from sklearn_compdist.datasets._cells import SKIPPED, is_number
from sklearn_compdist.datasets._columns import (
    Column,
    Given,
    field_of,
    locate_columns,
    rater_series,
)
from sklearn_compdist.datasets._tables import Table


def advise(names: list[str], given: Given, body: Table, has_header: bool) -> str:
    """A sentence to end an error with. Its `columns` is a guess, but one that is accepted."""

    def label(index: int) -> Column:
        name = names[index]
        is_plain = re.fullmatch(r'[^,="\n]+', name) and not name.isdecimal()
        is_unique = [other.casefold() for other in names].count(name.casefold()) == 1
        return name if has_header and is_plain and is_unique else index + 1

    fields = [field_of(name) for name in names]
    pair, ratings = _likely_columns(names, [row.cells for row in body.top()])
    words = dict(zip(["word1", "word2"], map(label, pair), strict=False))
    rating = (
        {"rating": [*map(label, ratings)] if ratings[1:] else label(*ratings)} if ratings else {}
    )
    # Of several columns for one thing, take the first.
    settled: dict[str, Column | None] = {
        field: label(fields.index(field)) for field in fields if field and fields.count(field) > 1
    }
    if "landmark" in fields and "verb2" in fields:
        settled["landmark"] = None
    changes: list[Given] = [{}, rating, words, {**words, **rating}]
    for change in changes:
        columns = {**settled, **given, **change}
        with suppress(ValueError):
            locate_columns(names, columns)
            return f". If this fits, pass columns={columns} or --columns {_as_option(columns)}"
    return ". Name the columns by header or number with columns= or --columns"


def _likely_columns(names: list[str], rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """The positions of the two phrases, and of the rating or of each rater's ratings."""
    if not rows:
        return [], []
    fields = [field_of(name) for name in names]
    columns = [[row[i] if i < len(row) else "" for row in rows] for i in range(len(names))]
    given = [[cell for cell in cells if cell.casefold() not in SKIPPED] for cells in columns]
    numeric = [i for i, cells in enumerate(given) if cells and all(map(is_number, cells))]
    textual = [i for i, cells in enumerate(columns) if all(cells) and i not in numeric]
    # Phrases vary more than labels do.
    is_known = [field in ("word1", "word2", "phrase1", "phrase2") for field in fields]
    pair = sorted(sorted(textual, key=lambda i: (not is_known[i], -len(set(columns[i]))))[:2])
    if "rating" not in fields and (series := rater_series(names)):
        return pair, series[0]
    # A rating mostly follows the phrases, and ids precede them. Only raters leave gaps.
    numeric = [i for i in numeric if i > max(pair, default=0)] or numeric[::-1]
    return pair, [i for i in numeric if len(given[i]) == len(rows)][:1] or numeric


def _as_option(columns: Given) -> str:
    items = (
        f"{field}={column or ''}"
        for field, value in columns.items()
        for column in (value if isinstance(value, list) else [value])
    )
    return shlex.quote(",".join(items))
