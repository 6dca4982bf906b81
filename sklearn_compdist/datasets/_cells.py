"""What the cells of a rating table mean: numbers, marks, words and phrases."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TypeVar

from sklearn_compdist.phrases import ROLE_TAGS, Phrase, layout_of_slots, phrase_of
from sklearn_compdist.text import normalize

T = TypeVar("T")

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# Under a rater's name, these say that the rater skipped the pair.
SKIPPED = frozenset(("", "na", "n/a", "nan", "-"))
_SPREADSHEET_ERROR = re.compile(r"#(REF!|N/A|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!)")
TAG_SUFFIX = re.compile(r".+-[nvjar]")
TAGS = {
    name: tag
    for tag, names in {
        "NOUN": "n nn nns noun nouns",
        "VERB": "v vb verb verbs",
        "ADJ": "a j jj adj adjective adjectives",
        "ADV": "r rb adv adverb adverbs",
    }.items()
    for name in names.split()
}
# BiRD's "a-n" and "n-n" describe the phrase of a pair, and say nothing of a single word beside it.
_TAG_PATTERN = re.compile(r"\w+([-+ ]\w+)+")
MARKS = {"high": True, "hi": True, "1": True, "true": True}
MARKS |= {"low": False, "lo": False, "0": False, "false": False}
# The phrase types of Mitchell & Lapata 2010: a set's short name and the roles of its two words.
TYPES = {
    "verbobjects": ("vo", "object", "verb"),
    "adjectivenouns": ("an", "adjective", "noun"),
    "compoundnouns": ("nn", "modifier", "noun"),
}


def filled(cell: str, field: str) -> str:
    if not (text := normalize(cell).strip()):
        raise ValueError(f"the {field} is missing")
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"the {field} is the spreadsheet error {text}")
    return text


def look_up(known: Mapping[str, T], text: str, what: str) -> T:
    if text.casefold() not in known:
        raise ValueError(f"the {what} {text!r} is none of {', '.join(known)}")
    return known[text.casefold()]


def has_decimal_commas(ratings: Sequence[str]) -> bool:
    """Beside 2.5 or 250, the rating 1,250 may be over a thousand."""
    return not re.search(r"(?m)\.|^\s*[+-]?\d{3}", "\n".join(ratings))


def _plain_number(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def is_number(text: str) -> bool:
    number = _plain_number(text)
    return bool(_NUMBER.fullmatch(number)) and math.isfinite(float(number.replace(",", ".")))


def read_rating(cell: str, comma_is_decimal: bool) -> float:
    text = filled(cell, "rating")
    if not is_number(text):
        raise ValueError(f"the rating {text!r} is not a finite number")
    number = _plain_number(text)
    if not comma_is_decimal and _MAYBE_THOUSANDS.fullmatch(number):
        raise ValueError(
            f"the rating {text!r} is ambiguous; "
            "write it with a decimal point and no thousands separator"
        )
    return float(number.replace(",", "."))


def read_phrase(
    slots: tuple[str, ...], cells: Sequence[str], side: str, pattern: str | None, has_suffix: bool
) -> Phrase | str:
    """Build a phrase from cells. `slots` are keywords of Phrase, or "phrase" and "pos"."""
    joined = "".join(cells)
    if not (all(cells) and joined.isascii() and joined.isalnum()):
        cells = [_clean(cell, slot, side) for slot, cell in zip(slots, cells, strict=True)]
    if len(slots) > 1 and "pos" not in slots:
        grammar, order = layout_of_slots(slots)
        return phrase_of(tuple([cells[place] for place in order]), grammar)
    words = dict(zip(slots, cells, strict=True))
    tag = words.pop("pos", "")
    [(slot, text)] = words.items()
    if pattern is not None and slot in ("word", "phrase"):
        return Phrase.from_string(text.removesuffix("."), pattern)
    if " " in text:
        return text
    if has_suffix:
        text, tag = text.rsplit("-", 1)
    if _TAG_PATTERN.fullmatch(tag):
        tag = ""
    tag = tag or ROLE_TAGS.get(slot) or ""
    word = f"{text}/{look_up(TAGS, tag, 'part of speech')}" if tag else text
    return phrase_of((word,), layout_of_slots(("word",))[0])


def _clean(cell: str, slot: str, side: str) -> str:
    text = cell.strip() if slot == "pos" else filled(cell, slot + side)
    if "\n" in text:
        raise ValueError("a word runs over several lines; is a quotation mark left open?")
    return " ".join(text.split())
