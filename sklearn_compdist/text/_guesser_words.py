"""Describe a spelling by the few numbers that the guesser sees of it."""

import re
from dataclasses import dataclass
from itertools import count

import numpy as np

from sklearn_compdist.text._normalize import fold, normalize

# The commonest words have weights of their own. All others are known by their class, which is a
# cluster of words that are used alike, and by their ending. Number 0 stands for "no word here".
N_WORDS, N_CLASSES, N_ENDINGS, N_VERB_LEVELS = 3600, 800, 1000, 10
RARE_WORD = 1
LOWER, CAPITALISED, CAPITALS, HYPHENATED, NO_LETTERS, STOP = range(1, 7)  # shapes
N_SHAPES = 7

_DIGIT = re.compile(r"\d")
_LAST_PART = re.compile(r".*\w-(\w+)")


def key_of(form: str) -> str:
    """The spelling under which a form is listed. Capitals are kept to tell "IT" from "it"."""
    key = normalize(form) if _is_in_capitals(form) else fold(form)
    return key if key.isalpha() else _DIGIT.sub("0", key)


def endings_of(key: str) -> list[str]:
    """The last letters of a key, from the most to none."""
    return [key[-3:], key[-2:], key[-1:], ""]


@dataclass
class WordTable:
    """The known words and endings, each numbered from the commonest, with the words first.

    `classes` and `verb_levels` hold a number for each. A verb level grades how often it is a verb.
    """

    words: dict[str, int]
    endings: dict[str, int]
    classes: list[int]
    verb_levels: list[int]

    @classmethod
    def of(
        cls, words: list[str], endings: list[str], classes: np.ndarray, verb_levels: np.ndarray
    ) -> "WordTable":
        numbers = count()
        return cls(
            dict(zip(words, numbers, strict=False)),
            dict(zip(endings, numbers, strict=False)),
            classes.tolist(),
            verb_levels.tolist(),
        )

    def describe(self, form: str) -> tuple[int, ...]:
        """A form's numbers as spelt and in lower case, and whether it has a small letter."""
        lower = fold(form)
        as_spelt = self._describe(form)
        if lower == form:
            in_lower_case = as_spelt
        elif as_spelt[-1] == CAPITALISED and form.isascii():  # the usual case, for speed
            in_lower_case = *as_spelt[:-1], LOWER
        else:
            in_lower_case = self._describe(lower)
        return *as_spelt, *in_lower_case, form != form.upper()

    def _describe(self, form: str) -> tuple[int, int, int, int, int]:
        """The word, class, ending, verb level and shape of a form."""
        shape = _shape(form)
        if not form.isalpha() and (hyphenated := _LAST_PART.fullmatch(normalize(form))):
            form, shape = hyphenated[1], HYPHENATED
        key = key_of(form)
        lower = fold(key)
        ending = self.endings[next(filter(self.endings.__contains__, endings_of(lower)))]
        entry = self.words.get(key, self.words.get(lower, ending))
        word = entry + 2 if entry < min(N_WORDS - 2, len(self.words)) else RARE_WORD
        return word, self.classes[entry], ending - len(self.words), self.verb_levels[entry], shape


def _is_in_capitals(form: str) -> bool:
    return len(form) > 1 and form.isupper()


def _shape(form: str) -> int:
    if form in (".", "!"):
        return STOP
    if _is_in_capitals(form):
        return CAPITALS
    if form[:1].isupper():
        return CAPITALISED
    return NO_LETTERS if form == form.upper() else LOWER
