"""Which row of a table is its header, and what each column holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Integral

from sklearn_compdist.datasets._cells import is_number
from sklearn_compdist.datasets._tables import Row

Column = str | int  # a name, or a number counted from 1
Given = Mapping[str, Column | Sequence[Column] | None]
Columns = Given | Sequence[str] | None

# The keywords of Phrase, "phrase" for a whole phrase as text, and "pos" for a part of speech.
# Each may be followed by the number of its phrase.
_WORD_FIELDS = {
    "subject_adjective": "adjsubj subjadj adjsubject",
    "subject": "subj",
    "verb": "",
    "indirect_object": "iobj",
    "object_adjective": "adjobj objadj adjobject",
    "object": "obj",
    "adjective": "adj",
    "modifier": "",
    "noun": "",
    "word": "w term",
    "phrase": "sentence sent text",
    "pos": "partofspeech",
}
_OTHER_FIELDS = {
    "rating": "score similarity sim relatedness judgement judgment input annotatorscore "
    "similarityscore similarityrating relatednessscore mean meanrating meanscore humanmean "
    "humanscore simlex999",
    "rater": "raterid annotator annotatorid participant participantid judge",
    "high": "hilo highlow",
    "landmark": "",
    # Mitchell & Lapata 2010 number the words, and say in a column of types what they are.
    "type": "",
    **dict.fromkeys(["s1lemma1", "s1lemma2", "s2lemma1", "s2lemma2"], ""),
}
# These are the rating only where no other column could be.
_VAGUE_RATINGS = ("label", "value")
# A rater's own column has a stem and a label: "rater_1", "Judge B", "r2" or just "3".
# The plural "raters" and years are not among them.
_RATER_STEMS = "rater|annotator|participant|judge|worker|coder"
_RATER_COLUMN = re.compile(
    rf"(?P<number>{_RATER_STEMS}|rating|score|r|(?!(19|20)\d\d$))\d+|(?P<letter>{_RATER_STEMS})[a-z]"
)
_PLURAL = re.compile(f"({_RATER_STEMS})s", re.IGNORECASE)
_SIDES = {"": "", "1": "1", "2": "2", "a": "1", "b": "2"}


@lru_cache(1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


_FIELD_OF_NAME = {
    _plain(name) + suffix: field + side
    for field, names in _WORD_FIELDS.items()
    for name in (field, *names.split())
    for suffix, side in _SIDES.items()
    if name != "w" or suffix.isdigit()
} | {name: field for field, names in _OTHER_FIELDS.items() for name in (field, *names.split())}


def field_of(name: str) -> str | None:
    return _FIELD_OF_NAME.get(_plain(name))


def check_columns(columns: Columns) -> Columns:
    """Check the `columns` parameter, and spell the keys of a mapping as fields."""
    if isinstance(columns, str):
        raise TypeError(f"columns must be a dict or a list of names, got the string {columns!r}.")
    if not isinstance(columns, Mapping):
        return None if columns is None else [str(name) for name in columns]
    for key in columns:
        if field_of(str(key)) is None:
            raise ValueError(
                f"columns has the unknown key {key!r}. It maps what a column holds to its name, "
                "as in {'rating': 'Avg'}. The keys are rating, rater, high, landmark and, with or "
                f"without 1 or 2, {', '.join(_WORD_FIELDS)}."
            )
    checked: dict[str, Column | Sequence[Column] | None] = {}
    for key, name in columns.items():
        field = _FIELD_OF_NAME[_plain(key)]
        if name is None or isinstance(name, str) or not isinstance(name, Iterable):
            checked[field] = None if name is None else _as_column(name)
        elif field == "rating" and (names := [_as_column(each) for each in name]):
            checked[field] = names
        else:
            raise ValueError(
                f"columns maps {key!r} to {name!r}. Only 'rating' takes a list, of raters' columns."
            )
    return checked


def _as_column(name: object) -> Column:
    return int(name) if isinstance(name, Integral) else str(name)


def _named(names: Sequence[str], column: Column) -> list[int]:
    return [index for index, name in enumerate(names) if name.casefold() == str(column).casefold()]


def _positions(names: Sequence[str], columns: Sequence[Column]) -> list[list[int]]:
    """What each column may refer to. Numbers count from 1, unless they are the header's names."""
    found = [_named(names, column) for column in columns]
    numbers = [column for column in columns if isinstance(column, int)]
    if all(_named(names, number) for number in numbers):
        return found
    return [
        ([column - 1] if 0 < column <= len(names) else []) if isinstance(column, int) else indices
        for column, indices in zip(columns, found, strict=True)
    ]


def _candidates(names: Sequence[str], given: Given) -> dict[str, list[int]]:
    """For each field, the positions of the columns that claim it."""
    single = {field: column for field, column in given.items() if isinstance(column, Column)}
    found = dict(zip(single, _positions(names, list(single.values())), strict=True))
    taken = {index for indices in found.values() for index in indices}
    for index, name in enumerate(names):
        field = field_of(name)
        if field is not None and field not in given and index not in taken:
            found.setdefault(field, []).append(index)
    return found


def rater_series(names: Sequence[str]) -> list[list[int]]:
    """Groups of columns that are labelled alike, such as rater1, rater2 and rater3."""
    series: dict[tuple[str | None, ...], list[int]] = {}
    for index, name in enumerate(names):
        if (match := _RATER_COLUMN.fullmatch(_plain(name))) and not _PLURAL.fullmatch(name):
            series.setdefault(match.group("number", "letter"), []).append(index)
    return [columns for columns in series.values() if len(columns) > 1]


def find_header(top: Iterable[Row], columns: Columns) -> Row | None:
    """The top row that names most columns, if any names a column of one phrase and one more."""
    if isinstance(columns, Sequence):
        return None
    # Any row has a third column, so the number 3 does not show which is the header.
    given = {field: name for field, name in (columns or {}).items() if isinstance(name, str)}
    header, best = None, (1, 0)
    for row in top:
        fields = {field for field, found in _candidates(row.cells, given).items() if found}
        is_numbered = any(field[-1] in "12" for field in fields)
        has_numbers = any(map(is_number, row.cells))
        # Beside a number, words that happen to be the names of columns are a rated pair.
        has_landmark = {"verb", "landmark"} <= fields and (
            "rating" in fields or not has_numbers or bool(rater_series(row.cells))
        )
        merit = len(fields) * (is_numbered or has_landmark), -sum(map(bool, row.cells))
        if merit > best:
            header, best = row, merit
        elif header and len(row.cells) == len(header.cells) and has_numbers:
            break  # The ratings have begun.
    return header


def locate_columns(names: Sequence[str], given: Given) -> tuple[dict[str, int], list[int]]:
    """The position of each field in use, and of the columns that may be one for each rater.

    Every word field then ends in 1 or 2.
    """
    listed = ", ".join(repr(name) for name in names if name)[:500] or f"1 to {len(names)}"
    found = _candidates(names, given)
    for field, indices in found.items():
        if not indices:
            raise ValueError(f"there is no column {given[field]!r}; the columns are {listed}")
    raters = _rater_columns(names, given, found)
    if "rating" not in found and not raters:
        found["rating"] = [i for i, name in enumerate(names) if _plain(name) in _VAGUE_RATINGS]
        if not found["rating"]:
            raise ValueError(f"no column of ratings is among {listed}")

    if "landmark" in found:
        if "verb2" in found:
            raise ValueError(
                "the columns are ambiguous: both landmark and verb2 are the second verb"
            )
        found["verb2"] = found.pop("landmark")
        # Kartsaklis, Sadrzadeh & Pulman 2013 keep the ambiguous verb in the column "landmark".
        swapped = {"adjsubj", "adjobj", "annotatorscore", "verb"} <= set(map(_plain, names))
        if swapped and not {"verb", "landmark"} & set(given):
            found["verb"], found["verb2"] = found["verb2"], found["verb"]
    sides = _word_fields(found, given) if "s1lemma1" not in found else {}
    others = {field: found[field] for field in _OTHER_FIELDS if field in found}
    if sides:
        others = {field: others[field] for field in ("rating", "rater", "high") if field in others}
    elif not {"type", "s1lemma1", "s1lemma2", "s2lemma1", "s2lemma2"} <= set(others):
        raise ValueError(
            f"the two phrases are not among {listed}; they are known under word1 and word2, "
            "phrase1 and phrase2, or subject1, verb1 and so on"
        )
    for field, indices in (sides | others).items():
        if len(indices) > 1:
            rivals = " and ".join(repr(names[index]) for index in indices)
            raise ValueError(f"the columns are ambiguous: {rivals} could each be the {field}")
    return {field: indices[0] for field, indices in (sides | others).items()}, raters


def _rater_columns(names: Sequence[str], given: Given, found: dict[str, list[int]]) -> list[int]:
    if isinstance(wanted := given.get("rating"), list):
        positions = _positions(names, wanted)
        for column, indices in zip(wanted, positions, strict=True):
            if len(indices) != 1:
                raise ValueError(f"there must be just one column {column!r}, among {names}")
        return [index for [index] in positions]
    if "rating" in given or "rater" in found:
        return []
    taken = {index for indices in found.values() for index in indices}
    series = rater_series(["" if index in taken else name for index, name in enumerate(names)])
    if len(series) > 1 and "rating" not in found:
        rivals = " or ".join(str([names[index] for index in columns]) for columns in series)
        raise ValueError(f"the columns are ambiguous: the raters could be {rivals}")
    return series[0] if series else []


def _word_fields(found: dict[str, list[int]], given: Mapping[str, object]) -> dict[str, list[int]]:
    """The columns of both phrases, or nothing unless both have some."""
    roles = [stem for stem in _WORD_FIELDS if stem not in ("word", "phrase", "pos")]
    # A phrase is written as one word, as text or by role.
    ways = [
        stems
        for stems in (["word", "pos"], ["phrase", "pos"], roles)
        if any(stem + side in found for stem in stems if stem != "pos" for side in "12")
    ]
    named = {field.rstrip("12") for field in given if field in found} - {"pos"}
    ways = [stems for stems in ways if named & set(stems)] or ways
    if len(ways) > 1:
        raise ValueError(
            "the columns are ambiguous: they give the phrases in more than one way (as words, "
            "as text or by role)"
        )
    fields: dict[str, list[int]] = {}
    for side in "12":
        # A column with no number serves each phrase that has no column of its own.
        words = {
            stem: indices
            for stem in (ways[0] if ways else [])
            if (indices := found.get(stem + side, found.get(stem)))
        }
        if "verb" in words and "noun" in words and "subject" not in words:
            words["subject"] = words.pop("noun")
        if not set(words) - {"pos"}:
            return {}
        fields |= {stem + side: indices for stem, indices in words.items()}
    return fields
