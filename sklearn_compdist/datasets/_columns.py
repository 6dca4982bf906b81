"""Which row of a table is its header, and what each column holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from sklearn_compdist.datasets._tables import MAX_TITLE_ROWS, Row

Given = Mapping[str, str | Sequence[str] | None]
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
# With one column for each rater: "rater_1", "Judge B", "r2" or just "3".
_RATER_COLUMN = re.compile(
    r"(rater|annotator|participant|judge|worker|coder)(\d+|[a-z])|(rating|score|r)?\d+"
)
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


def _field(name: str) -> str | None:
    return _FIELD_OF_NAME.get(_plain(name))


def _is_paired(field: str) -> bool:
    """Whether a field belongs to one of the two phrases alone."""
    return field.endswith(("1", "2")) or field == "landmark"


def check_columns(columns: Columns) -> Columns:
    """Check the `columns` parameter, and spell the keys of a mapping as fields."""
    if isinstance(columns, str):
        raise TypeError(f"columns must be a dict or a list of names, got the string {columns!r}.")
    if not isinstance(columns, Mapping):
        return None if columns is None else [str(name) for name in columns]
    for key in columns:
        if _field(str(key)) is None:
            raise ValueError(
                f"columns has the unknown key {key!r}. It maps what a column holds to its name, "
                "as in {'rating': 'Avg'}. The keys are rating, rater, high, landmark and, with or "
                f"without 1 or 2, {', '.join(_WORD_FIELDS)}."
            )
    checked: dict[str, str | Sequence[str] | None] = {}
    for key, name in columns.items():
        field = _FIELD_OF_NAME[_plain(key)]
        if name is None or isinstance(name, str) or not isinstance(name, Iterable):
            checked[field] = None if name is None else str(name)
        elif field == "rating" and (names := [str(each) for each in name]):
            checked[field] = names
        else:
            raise ValueError(
                f"columns maps {key!r} to {name!r}. Only 'rating' takes a list, of raters' columns."
            )
    return checked


def rater_columns(names: Sequence[str], given: Given) -> list[int]:
    """The columns of a table that has one for each rater, or none."""
    if isinstance(wanted := given.get("rating"), list):
        folded = [name.casefold() for name in names]
        for name in wanted:
            if folded.count(name.casefold()) != 1:
                raise ValueError(f"there must be just one column {name!r}, among {names}")
        return [folded.index(name.casefold()) for name in wanted]
    found = _candidates(names, given)
    if "rating" in given or "rater" in found:
        return []
    taken = {index for indices in found.values() for index in indices}
    columns = [
        index
        for index, name in enumerate(names)
        if index not in taken and _RATER_COLUMN.fullmatch(_plain(name))
    ]
    return columns if len(columns) > 1 else []


def _candidates(names: Sequence[str], given: Given) -> dict[str, list[int]]:
    """For each field, the positions of the columns that claim it."""
    found = {
        field: [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
        for field, wanted in given.items()
        if isinstance(wanted, str)
    }
    taken = {index for indices in found.values() for index in indices}
    for index, name in enumerate(names):
        field = _field(name)
        if field is not None and field not in given and index not in taken:
            found.setdefault(field, []).append(index)
    return found


def find_header(rows: Iterable[Row], columns: Columns) -> Row | None:
    """The top row that names most columns, if any names a column of one phrase and one more."""
    if isinstance(columns, Sequence):
        return None
    header, best = None, (1, 0)
    for row in islice(rows, MAX_TITLE_ROWS + 1):
        fields = [field for field, found in _candidates(row.cells, columns or {}).items() if found]
        merit = len(fields) * any(map(_is_paired, fields)), -sum(map(bool, row.cells))
        if merit > best:
            header, best = row, merit
        elif header and len(row.cells) == len(header.cells) and any(map(str.isdigit, row.cells)):
            break  # The ratings have begun.
    return header


def locate_fields(names: Sequence[str], given: Given, has_raters: bool) -> dict[str, int]:
    """Map each field in use to its position. Every word field then ends in 1 or 2."""
    listed = ", ".join(repr(name) for name in names if name)
    found = _candidates(names, given)
    for field, indices in found.items():
        if not indices:
            raise ValueError(f"there is no column {given[field]!r}; the columns are {listed}")
    if "rating" not in found and not has_raters:
        raise ValueError(
            f"no column of ratings is among {listed}; "
            "call it 'rating', or name it with columns={'rating': ...}, which also takes a list "
            "with one column for each rater"
        )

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
            f"the two phrases are not among {listed}; call their columns word1 and word2, "
            "phrase1 and phrase2, or subject1, verb1 and so on, or name them with columns="
        )
    for field, indices in (sides | others).items():
        if len(indices) > 1:
            rivals = " and ".join(repr(names[index]) for index in indices)
            raise ValueError(
                f"the columns are ambiguous: {rivals} could each be the {field}; "
                f"choose one with columns={{{field!r}: ...}}"
            )
    return {field: indices[0] for field, indices in (sides | others).items()}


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
            "as text or by role); name the ones to read with columns="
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
