"""Loaders of rated pairs of phrases or words."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_compdist._tables import uncompressed_name
from sklearn_compdist.datasets._bunch import to_bunch
from sklearn_compdist.datasets._columns import Columns, check_columns
from sklearn_compdist.datasets._judgements import read_judgements
from sklearn_compdist.datasets._layout import first_row, may_hold_ratings
from sklearn_compdist.datasets._public import PHRASE_SETS, PUBLIC_SETS, identify
from sklearn_compdist.datasets._tables import Table, read_file, read_frame
from sklearn_compdist.exceptions import FormatError

T = TypeVar("T")


def load_ratings(
    source: str | PathLike[str] | Any,
    *,
    name: str | None = None,
    per_rater: bool = False,
    return_X_y: bool = False,
    pattern: str | None = None,
    columns: Mapping[str, str | int | Sequence[str | int] | None] | Sequence[str] | None = None,
    encoding: str | None = None,
) -> Bunch | tuple[NDArray[np.object_], NDArray[np.float64]]:
    """Load pairs of phrases or words with ratings of their similarity.

    Columns are recognised by name: ``word1, word2``; ``phrase1, phrase2`` or ``sentence1,
    sentence2``; or roles such as ``subject1, verb1, object1, subject2, ...``; then ``rating``,
    ``score`` or ``similarity``; and optionally ``rater``, ``annotator`` or ``participant``.
    A table may instead have a column for each rater, such as ``rater1, rater2, ...``.
    The public sets are recognised by their content.

    Parameters
    ----------
    source : path-like or DataFrame
        Delimited text or JSON Lines, which may be compressed; a Parquet file; a workbook (xlsx,
        xls, ods); or a pandas or polars DataFrame.
    name : str, default=None
        The set to load, where the source holds several.
    per_rater : bool, default=False
        Give a row for each rating. By default there is a row for each distinct pair, in order
        of first appearance, with its mean rating.
    return_X_y : bool, default=False
        Return ``(data, target)`` in place of the Bunch.
    pattern : str, default=None
        The roles of the words in phrases given as text, such as ``"subject verb object"``.
        With no pattern, text of several words stays a string.
    columns : dict or list of str, default=None
        A dict names the columns that are not recognised, by header or by number from 1, as in
        ``{"word1": "cue", "rating": 4}``; the value None disregards one, and ``{"rating": ["r1",
        "r2"]}`` names a column for each rater. A list names all columns of a file that has no
        header, in order.
    encoding : str, default=None
        The encoding of a text file that is not in UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Bunch, or the tuple (data, target)
        data : ndarray of shape (n_rows, 2)
            The two phrases. In the sets of ambiguous verbs, the first holds the ambiguous verb
            and the second its landmark.
        target : ndarray of shape (n_rows,)
            The ratings.
        groups : ndarray of shape (n_rows,)
            An integer for each distinct pair.
        verb_groups : ndarray of shape (n_rows,)
            An integer for each verb of a first phrase, or for its head where it has no verb.
        raters : ndarray of shape (n_rows,) or None
            Who gave each rating. None without `per_rater`, or if the source does not say.
        high : ndarray of shape (n_rows,) or None
            1.0 for a pair marked HIGH, 0.0 for LOW and NaN for both. None if there are no marks.
        name : str
            The name of a public set of phrases, or else the file's stem.
        citation : str or None
            The work to cite for a public set.

    Raises
    ------
    FormatError
        If the columns are ambiguous or a row cannot be read. No row is ever left out.

    See Also
    --------
    load_rating_sets : All sets of a file.
    fetch_ratings : Download a public set.

    Examples
    --------
    >>> import polars as pl
    >>> from sklearn_compdist.datasets import load_ratings
    >>> table = pl.DataFrame({
    ...     "phrase1": ["show draw crowd", "show draw crowd", "artist draw picture"],
    ...     "phrase2": ["show attract crowd", "show attract crowd", "artist attract picture"],
    ...     "rating": [7, 6, 2],
    ... })
    >>> X, y = load_ratings(table, pattern="subject verb object", return_X_y=True)
    >>> X[0, 1]
    <Phrase 'show attract crowd': subject-verb-object>
    >>> y
    array([6.5, 2. ])
    """
    columns = check_columns(columns)
    sets = read_sets(read_tables(source, columns, encoding), per_rater, pattern, columns, name)
    rated = choose(sets, name, source)
    return (rated.data, rated.target) if return_X_y else rated


def load_rating_sets(
    source: str | PathLike[str] | Any,
    *,
    per_rater: bool = False,
    pattern: str | None = None,
    columns: Mapping[str, str | int | Sequence[str | int] | None] | Sequence[str] | None = None,
    encoding: str | None = None,
) -> dict[str, Bunch]:
    """Load every rated set that a file holds.

    The file of Mitchell & Lapata (2010) holds three sets, and a workbook one for each sheet of
    ratings. Sets that are not public are then named ``<stem>-<sheet>``.

    Parameters
    ----------
    source, per_rater, pattern, columns, encoding
        As for :func:`load_ratings`.

    Returns
    -------
    dict of str to Bunch
        Each set under its name, as from :func:`load_ratings`.
    """
    columns = check_columns(columns)
    return read_sets(read_tables(source, columns, encoding), per_rater, pattern, columns)


def choose(sets: Mapping[str, T], name: str | None, source: object) -> T:
    """The set of that name, or the only one."""
    if name is None and len(sets) == 1:
        [name] = sets
    if name is None or name not in sets:
        holder = source if isinstance(source, str | PathLike) else "The DataFrame"
        remedy = "Choose one with name=." if name is None else f"It has no set {name!r}."
        raise ValueError(f"{holder} holds {', '.join(map(repr, sets))}. {remedy}")
    return sets[name]


def read_sets(
    tables: list[Table],
    per_rater: bool,
    pattern: str | None,
    columns: Columns,
    wanted: str | None = None,
) -> dict[str, Bunch]:
    """All sets. A sheet that cannot be read is an error, unless `wanted` is on another."""
    read, errors = [], []
    for table in tables:
        try:
            read.append(
                (
                    table,
                    read_judgements(table, _for_sheet(columns, table, tables), pattern, per_rater),
                )
            )
        except FormatError as error:
            errors.append(error)
    sets = {}
    for table, kinds in read:
        for kind, ratings in kinds.items():
            public = identify(ratings)
            parts = [
                uncompressed_name(table.path).stem if table.path else "ratings",
                table.sheet if len(read) > 1 else None,
                kind if len(kinds) > 1 else None,
            ]
            name = "-".join(filter(None, parts))
            if public is not None and public in PHRASE_SETS and public not in sets:
                name = public
            citation = PUBLIC_SETS[public].citation if public else None
            sets[name] = to_bunch(ratings, name, citation, per_rater)
    if errors and wanted not in sets:
        cause, path, line = errors[0].args
        if sets:
            cause += f". To read another sheet alone, pass name={next(iter(sets))!r}"
        raise FormatError(cause, path, line)
    return sets


def _for_sheet(columns: Columns, table: Table, tables: list[Table]) -> Columns:
    """Among several sheets, the names in `columns` apply to those that have such a cell."""
    if len(tables) == 1 or not isinstance(columns, Mapping):
        return columns

    def has(table: Table, name: str) -> bool:
        return any(name.casefold() == cell.casefold() for row in table.top() for cell in row.cells)

    return {
        field: name
        for field, name in columns.items()
        if not isinstance(name, str) or has(table, name) or not any(has(t, name) for t in tables)
    }


def read_tables(
    source: object,
    columns: Columns,
    encoding: str | None,
    is_wanted: Callable[[Table], bool] = lambda table: False,
) -> list[Table]:
    """The tables that may hold ratings, or are otherwise wanted."""
    if isinstance(source, str | PathLike):
        tables = read_file(Path(source).expanduser(), encoding, partial(first_row, columns=columns))
        # If no sheet looks right, reading the first one says what it lacks.
        return [t for t in tables if may_hold_ratings(t, columns) or is_wanted(t)] or tables[:1]
    if hasattr(source, "columns") and hasattr(source, "to_numpy"):
        return [read_frame(source)]
    raise TypeError(
        f"source must be a path or a pandas or polars DataFrame, got {type(source).__name__}."
    )
