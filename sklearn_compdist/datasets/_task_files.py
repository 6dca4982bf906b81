"""Tell a file's task from its content, and read it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from os import PathLike
from typing import Any, TypeVar

import numpy as np
from sklearn.utils import Bunch

from sklearn_compdist._arrays import number_distinct
from sklearn_compdist._tables import uncompressed_name
from sklearn_compdist.datasets import _cells
from sklearn_compdist.datasets._columns import Columns, check_columns, field_of
from sklearn_compdist.datasets._ratings import choose, read_sets, read_tables
from sklearn_compdist.datasets._tables import Row, Table
from sklearn_compdist.datasets._task import RatedPairs, Task
from sklearn_compdist.datasets._task_kinds import (
    Compositionality,
    LabelledPairs,
    Ranking,
    Usage,
    WordInContext,
)
from sklearn_compdist.phrases import Phrase
from sklearn_compdist.text import fold

T = TypeVar("T")

MAX_RANKED_PAIRS = 2_000_000
_RELPRON = re.compile(r"(SBJ|OBJ) (\S+)_N: (\S+)_N that (\S+)_([NV]) (\S+)_([NV])")
_COMPOUND_COLUMNS = "compound", "compositionality"
_USAGE_COLUMNS = "word", "sentence1", "start1", "end1", "sentence2", "start2", "end2"
_SAME_SENSE = {"true": 1, "t": 1, "1": 1, "false": 0, "f": 0, "0": 0}
# The public file of compounds has a web address in place of a sentence that it may not share.
_WITHHELD = re.compile(r"sent\d+: \(")


def load_tasks(
    source: str | PathLike[str] | Any,
    *,
    labels: str | None = None,
    pattern: str | None = None,
    columns: Columns = None,
    encoding: str | None = None,
) -> dict[str, Task]:
    """Load every task that a file holds. Its content tells their kind.

    Lines in the form of RELPRON give a `Ranking`. The columns ``compound, compositionality`` give
    `Compositionality`, and ``word, sentence1, start1, end1, sentence2, start2, end2, label`` give
    `WordInContext`. Anything else is read as `RatedPairs`, by :func:`load_ratings`.

    Parameters
    ----------
    source : path-like or DataFrame
    labels : str, default=None
        The header of a column of classes, to load `LabelledPairs`.
    pattern, columns, encoding
        As for :func:`load_ratings`. With `columns`, the file is read as rated pairs.

    Returns
    -------
    dict of str to Task
    """
    columns = check_columns(columns)
    if labels is not None and columns is not None:
        raise ValueError("Give labels or columns, and not both.")
    tasks: list[Task] = []
    rated_tables = []
    tables = read_tables(source, columns, encoding, _is_task)
    for table in tables:
        stem = uncompressed_name(table.path).stem if table.path else "task"
        name = f"{stem}-{table.sheet}" if len(tables) > 1 else stem
        if labels is not None:
            tasks.append(_labelled_pairs(table, name, labels, pattern))
        elif columns is None and (read := _reader(table)):
            tasks += read(table, name)
        else:
            rated_tables.append(table)
    tasks += map(RatedPairs, read_sets(rated_tables, True, pattern, columns).values())
    return {task.name: task for task in tasks}


def load_task(
    source: str | PathLike[str] | Any, *, name: str | None = None, **options: Any
) -> Task:
    """Load one task. `name` chooses among several, and the options are those of `load_tasks`.

    Examples
    --------
    >>> import polars as pl
    >>> from sklearn_compdist.datasets import load_task
    >>> load_task(pl.DataFrame({"compound": ["car park", "red tape"], "compositionality": [4, 1]}))
    <Compositionality 'task': 2 rows>
    """
    return choose(load_tasks(source, **options), name, source)


def _reader(table: Table) -> Callable[[Table, str], Sequence[Task]] | None:
    if _header(table, _COMPOUND_COLUMNS):
        return _compounds
    if _header(table, _USAGE_COLUMNS):
        return _word_in_context
    return _relpron if any(_RELPRON.fullmatch(_line(row.cells)) for row in table.top()) else None


def _is_task(table: Table) -> bool:
    return _reader(table) is not None


def _line(cells: Sequence[str]) -> str:
    return " ".join(" ".join(cells).split())


def _header(table: Table, names: Sequence[str]) -> Row | None:
    """The first of the top rows that holds all the names. Its cells are put in lower case."""
    rows = (Row(line, [cell.casefold() for cell in cells]) for line, cells in table.top())
    return next((row for row in rows if set(names) <= set(row.cells)), None)


def _read_rows(table: Table, names: Sequence[str], read: Callable[[dict[str, str]], T]) -> list[T]:
    """What `read` makes of each row below the header. Its errors are given their line."""
    if (header := _header(table, names)) is None:
        raise table.error(f"no header has the columns {', '.join(names)}")
    if repeated := [name for name in names if header.cells.count(name) > 1]:
        raise table.error(f"there are two columns {repeated[0]!r}", header.line)
    results, width = [], len(header.cells)
    for line, cells in zip(table.lines, table.records, strict=True):
        if line <= header.line or [cell.strip().casefold() for cell in cells] == header.cells:
            continue
        try:
            if "".join(cells[width:]).strip():
                raise ValueError(f"the row has more cells than the {width} of the header")
            results.append(read(dict(zip(header.cells, [*cells, *[""] * width], strict=False))))
        except ValueError as error:
            raise table.error(str(error), line) from None
    if not results:
        raise table.error("there is no row below the header", header.line)
    return results


def _pairs(rows: Iterator[tuple[Any, Any]] | Sequence[tuple[Any, Any]]) -> np.ndarray:
    return np.fromiter((side for row in rows for side in row), object).reshape(-1, 2)


def _relpron(table: Table, name: str) -> list[Ranking]:
    """Every term is paired with every clause of the file."""
    right = []
    for line, cells in table.rows():
        match = _RELPRON.fullmatch(_line(cells))
        if not match or match[1] + match[5] + match[7] not in ("SBJVN", "OBJNV"):
            raise table.error(
                "expected 'SBJ term_N: head_N that verb_V object_N' "
                "or 'OBJ term_N: head_N that subject_N verb_V'",
                line,
            )
        role, term, head, first, _, second, _ = match.groups()
        right.append((Phrase(noun=term), _clause(role, head, first, second)))
    terms, term_ids = number_distinct(term for term, _ in right)
    clauses, clause_ids = number_distinct(clause for _, clause in right)
    if len(terms) * len(clauses) > MAX_RANKED_PAIRS:
        raise table.error(f"its terms and clauses make more than {MAX_RANKED_PAIRS:,} pairs")
    target = np.zeros((len(terms), len(clauses)), int)
    target[term_ids, clause_ids] = 1
    return [Ranking(_pairs(product(terms, clauses)), target.ravel(), name=name)]


def _clause(role: str, head: str, first: str, second: str) -> Phrase:
    if role == "SBJ":
        return Phrase(noun=head, relative=Phrase(verb=first, object=second))
    return Phrase(noun=head, relative=Phrase(subject=first, verb=second))


def _compounds(table: Table, name: str) -> list[Compositionality]:
    """All compounds as pairs of words and, as a second task, those that come with sentences."""

    def read(row: dict[str, str]) -> tuple[str, str, float, str]:
        words = _cells.filled(row["compound"], "compound").replace("_", " ").split()
        if len(words) != 2:
            raise ValueError(f"the compound {row['compound']!r} does not have two words")
        # The last letter may change in the plural, as in "case studies".
        compound = rf"(?i)\b{re.escape(words[0])}[\W_]*{re.escape(words[1][:-1])}\w*"
        sentences = [
            re.sub(compound, " ", text)
            for column, text in sorted(row.items())
            if re.fullmatch(r"sentence\d*", column) and not _WITHHELD.match(text.strip())
        ]
        rating = _cells.read_rating(row["compositionality"], comma_is_decimal=True)
        return words[0], words[1], rating, _line(sentences)

    def task(name: str, rated: list[tuple[Any, Any, float]]) -> Compositionality:
        pairs = [(first, second) for first, second, _ in rated]
        ratings = np.array([rating for _, _, rating in rated])
        return Compositionality(
            Bunch(name=name, data=_pairs(pairs), target=ratings, groups=number_distinct(pairs)[1])
        )

    rows = _read_rows(table, _COMPOUND_COLUMNS, read)
    alone = [(Phrase(word=first), Phrase(noun=head), y) for first, head, y, _ in rows]
    in_context = [(Phrase(modifier=a, noun=b), text, y) for a, b, y, text in rows if text]
    return [task(name, alone), *([task(f"{name}-in-context", in_context)] if in_context else [])]


def _word_in_context(table: Table, name: str) -> list[WordInContext]:
    def usage(row: dict[str, str], side: str) -> Usage:
        ends = row[f"start{side}"].strip(), row[f"end{side}"].strip()
        if not all(map(str.isdecimal, ends)):
            raise ValueError(f"start{side} and end{side} must be whole numbers, got {ends}")
        return Usage(row[f"sentence{side}"], *map(int, ends))

    def read(row: dict[str, str]) -> tuple[tuple[Usage, Usage], int, str]:
        label = _cells.look_up(_SAME_SENSE, _cells.filled(row["label"], "label"), "label")
        return (usage(row, "1"), usage(row, "2")), label, fold(_cells.filled(row["word"], "word"))

    pairs, labels, words = zip(*_read_rows(table, (*_USAGE_COLUMNS, "label"), read), strict=True)
    if len(set(labels)) < 2:
        raise table.error("all labels are equal; a score needs both true and false ones")
    return [WordInContext(_pairs(pairs), labels, groups=words, name=name)]


def _labelled_pairs(table: Table, name: str, labels: str, pattern: str | None) -> LabelledPairs:
    def side(row: dict[str, str], digit: str) -> Phrase | str:
        found = [row[key] for key in row if field_of(key) in (f"phrase{digit}", f"word{digit}")]
        if len(found) != 1:
            raise ValueError(f"there must be one column sentence{digit} or phrase{digit}")
        return _cells.read_phrase(("phrase",), found, digit, pattern, False)

    def read(row: dict[str, str]) -> tuple[tuple[Any, Any], str]:
        return (side(row, "1"), side(row, "2")), _cells.filled(row[labels.casefold()], "label")

    pairs, classes = zip(*_read_rows(table, [labels.casefold()], read), strict=True)
    return LabelledPairs(_pairs(pairs), classes, name=name)
