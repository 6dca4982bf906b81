"""From the rows of a table to ratings of pairs of phrases."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

from sklearn_compdist.datasets._bunch import Judgement
from sklearn_compdist.datasets._columns import Columns, find_header, locate_fields
from sklearn_compdist.datasets._tables import Row, Table
from sklearn_compdist.phrases import Phrase
from sklearn_compdist.phrases._phrase import ROLE_TAGS

T = TypeVar("T")

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_TAG_SUFFIX = re.compile(r".+-[nvjar]")
_TAGS = {
    name: tag
    for tag, names in {
        "NOUN": "n nn nns noun nouns",
        "VERB": "v vb verb verbs",
        "ADJ": "a j jj adj adjective adjectives",
        "ADV": "r rb adv adverb adverbs",
    }.items()
    for name in names.split()
}
_MARKS = {"high": True, "hi": True, "1": True, "true": True}
_MARKS |= {"low": False, "lo": False, "0": False, "false": False}
# The phrase types of Mitchell & Lapata 2010: a set's short name and the roles of its two words.
_TYPES = {
    "verbobjects": ("vo", "object", "verb"),
    "adjectivenouns": ("an", "adjective", "noun"),
    "compoundnouns": ("nn", "modifier", "noun"),
}


def first_row(rows: list[Row], columns: Columns) -> Row:
    """The header or, where there is none, the first row that is not a comment."""
    uncommented = (row for row in rows if not re.match(r"#( |#|$)", row.cells[0]))
    return find_header(rows, columns) or next(uncommented, rows[0])


def holds_ratings(table: Table, columns: Columns) -> bool:
    """Whether a sheet starts like a table of ratings, unlike notes or an empty sheet."""
    if not table.rows or isinstance(columns, list):
        return bool(table.rows)
    return bool(find_header(table.rows, columns) or _word_pair_names(table.rows[0]))


def _word_pair_names(row: Row) -> list[str] | None:
    """Names for the columns of a file with no header, if the row is two words and a number."""
    filled = [index for index, cell in enumerate(row.cells) if cell]
    if len(filled) != 3 or not _NUMBER.fullmatch(row.cells[filled[2]]):
        return None
    names = dict(zip(filled, ["word1", "word2", "rating"], strict=True))
    return [names.get(index, "") for index in range(filled[2] + 1)]


def _split_header(table: Table, columns: Columns) -> tuple[Row, list[Row], list[Row]]:
    """The names of the columns, the rows above the ratings, and the rows of ratings."""
    if table.path is None and table.rows:
        header = Row(0, columns) if isinstance(columns, list) else table.rows[0]
        return header, [], table.rows[1:]
    if not table.rows:
        raise table.error("there are no ratings: it is empty")
    first = first_row(table.rows, columns)
    start = table.rows.index(first)
    names = columns if isinstance(columns, list) else None
    if not columns and find_header(table.rows, columns) is None:
        names = _word_pair_names(first)
    if names:
        return Row(first.line, names), [], table.rows[start:]
    # Files that were joined end to end repeat their header.
    body = [row for row in table.rows[start:] if row.cells != first.cells]
    return first, table.rows[:start], body


def read_judgements(
    table: Table, columns: Columns, pattern: str | None
) -> dict[str, list[Judgement]]:
    """Read every row. The key is the short name of the phrase type, or "" where there is none."""
    header, titles, rows = _split_header(table, columns)
    try:
        fields = locate_fields(header.cells, columns if isinstance(columns, Mapping) else {})
    except ValueError as error:
        raise table.error(str(error), header.line) from None
    width = max(index for index, name in enumerate(header.cells) if name) + 1
    for line, cells in titles:
        if (
            len(cells) >= width
            and _NUMBER.fullmatch(cells[fields["rating"]])
            and all(cells[index] for index in fields.values())
        ):
            raise table.error(f"this rating stands above the header in line {header.line}", line)
    if not rows:
        raise table.error("there are no ratings below the header", header.line)

    records = []
    for line, cells in rows:
        if len(cells) < width or any(cells[len(header.cells) :]):
            raise table.error(
                f"expected {width} cells ({', '.join(header.cells[:width])}), found {len(cells)}",
                line,
            )
        records.append({field: cells[index] for field, index in fields.items()})

    parser = _RowParser(records, pattern)
    sets: dict[str, list[Judgement]] = {}
    for (line, _), record in zip(rows, records, strict=True):
        try:
            kind, judgement = parser.parse(record)
        except ValueError as error:
            raise table.error(str(error), line) from None
        sets.setdefault(kind, []).append(judgement)
    return sets


class _RowParser:
    """Reads single rows by the conventions that the whole table shows."""

    def __init__(self, records: list[dict[str, str]], pattern: str | None) -> None:
        self._pattern = pattern
        self._fields = {
            side: [field for field in records[0] if field.endswith(side)] for side in "12"
        }
        self._tag_suffixes = all(
            _TAG_SUFFIX.fullmatch(record.get(field, ""))
            for record in records
            for field in ("word1", "word2")
        )
        # Beside 2.5 or 250, the rating 1,250 may be over a thousand.
        self._comma_is_decimal = not any(
            re.search(r"\.|^[+-]?\d{3}", record["rating"]) for record in records
        )
        self._phrase = cache(self._build_phrase)

    def parse(self, record: dict[str, str]) -> tuple[str, Judgement]:
        for field, cell in record.items():
            if not cell and not field.startswith("pos"):
                raise ValueError(f"the {field} is missing")
        rating = self._rating(record["rating"])
        high = _look_up(_MARKS, record["high"], "high/low mark") if "high" in record else None
        if "type" in record:
            kind, *roles = _look_up(_TYPES, record["type"], "phrase type")
            words = [
                [(role, record[f"s{side}lemma{n}"]) for n, role in enumerate(roles, 1)]
                for side in "12"
            ]
        else:
            kind = ""
            words = [[(field[:-1], record[field]) for field in self._fields[side]] for side in "12"]
        first, second = (self._phrase(*pairs) for pairs in words)
        return kind, Judgement(first, second, rating, record.get("rater"), high)

    def _rating(self, text: str) -> float:
        number = unicodedata.normalize("NFKC", text).replace("−", "-")
        if not _NUMBER.fullmatch(number) or not math.isfinite(
            value := float(number.replace(",", "."))
        ):
            raise ValueError(f"the rating {text!r} is not a finite number")
        if not self._comma_is_decimal and _MAYBE_THOUSANDS.fullmatch(number):
            raise ValueError(
                f"the rating {text!r} is ambiguous; "
                "write it with a decimal point and no thousands separator"
            )
        return value

    def _build_phrase(self, *pairs: tuple[str, str]) -> Phrase | str:
        words = {slot: " ".join(text.split()) for slot, text in pairs}
        if any("\n" in text for _, text in pairs):
            raise ValueError("a word runs over several lines; is a quotation mark left open?")
        tag = words.pop("pos", "")
        if len(words) > 1:
            return Phrase(**words)
        [(slot, text)] = words.items()
        if self._pattern is not None and slot in ("word", "phrase"):
            return Phrase.from_string(text.removesuffix("."), self._pattern)
        if " " in text:
            return text
        if self._tag_suffixes:
            text, tag = text.rsplit("-", 1)
        tag = tag or ROLE_TAGS.get(slot) or ""
        return Phrase(word=f"{text}/{_look_up(_TAGS, tag, 'part of speech')}" if tag else text)


def _look_up(known: Mapping[str, T], text: str, what: str) -> T:
    if text.casefold() not in known:
        raise ValueError(f"the {what} {text!r} is none of {', '.join(known)}")
    return known[text.casefold()]
