"""Tell from the first lines of a vertical file what its columns are and where sentences end."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sklearn_compdist.corpus._tags import choose_tag_set, is_known_tag

_MARKUP = re.compile(r"<(/?)([^\s/>]*)[^\t]*>")
_SENTENCE_ELEMENTS = ("s", "sentence", "sent", "seg")
_PARSED_COLUMNS = 6  # word, lemma and tag, index, head, relation


class Layout(NamedTuple):
    """The word is in column 0. Any other column that is not there is None."""

    n_columns: int
    lemma: int | None
    tag: int | None
    is_parsed: bool
    tag_set: str
    has_lemma_suffix: bool  # as in Sketch Engine's "dog-n"
    element: str  # its start and end tags end a sentence, as does a blank line
    final_column: int  # a sentence also ends with a word that has one of `finals` here
    finals: tuple[str, ...]


def find_layout(head: str) -> Layout:
    """Judge a file by its first lines."""
    lines = [line.strip("\ufeff \t\r") for line in head.strip().split("\n")]
    rows = [line.split("\t") for line in lines if line and not _MARKUP.fullmatch(line)]
    widths = Counter(map(len, rows)) or Counter([_PARSED_COLUMNS])
    n_columns = widths.most_common(1)[0][0]
    rows = [row for row in rows if len(row) == n_columns]

    is_parsed = n_columns == _PARSED_COLUMNS and _mostly([row[3].isdigit() for row in rows])
    lemma, tag = _lemma_and_tag(rows, range(1, 3 if is_parsed else n_columns))
    tags = [row[tag] for row in rows] if tag else []
    has_suffix = lemma is not None and _mostly(
        [bool(re.search(r".-[a-z]$", row[lemma])) and row[lemma] != row[0] for row in rows]
    )

    element = _sentence_element(lines)
    final_column = 0
    finals: tuple[str, ...] = ()
    if not is_parsed and element.lower() not in _SENTENCE_ELEMENTS:
        if tag and "SENT" in tags:
            final_column, finals = tag, ("SENT",)
        elif "" not in lines:
            finals = (".", "!", "?")
    tag_set = choose_tag_set(tags)
    return Layout(
        n_columns, lemma, tag, is_parsed, tag_set, has_suffix, element or "s", final_column, finals
    )


def _mostly(truths: Sequence[bool]) -> bool:
    return 2 * sum(truths) > len(truths)


def _lemma_and_tag(rows: list[list[str]], columns: range) -> tuple[int | None, int | None]:
    """Find the column that starts as the words do, and the one with the most known tags."""
    rows = [row for row in rows if row[0][:1].isalpha()] or rows  # punctuation is its own tag
    known = {i: sum(is_known_tag(row[i]) for row in rows) for i in columns}
    alike = {i: sum(row[i][:2].lower() == row[0][:2].lower() for row in rows) for i in columns}
    lemma = max(columns, key=lambda i: (alike[i] - known[i], i), default=None)
    if lemma is not None and len(columns) != 2 and 2 * alike[lemma] <= len(rows):
        lemma = None
    return lemma, max((i for i in columns if i != lemma), key=known.__getitem__, default=None)


def _sentence_element(lines: list[str]) -> str:
    """Name the element that marks sentences, or else the commonest around every word, or none."""
    counts: Counter[str] = Counter()
    inside: set[str] = set()
    around_all: set[str] | None = None
    for line in filter(None, lines):
        if not (markup := _MARKUP.fullmatch(line)):
            around_all = set(inside) if around_all is None else around_all & inside
        elif markup[1] or line.endswith("/>"):
            counts[markup[2]] += 1
            inside.discard(markup[2])
        else:
            counts[markup[2]] += 1
            inside.add(markup[2])
    named = [name for known in _SENTENCE_ELEMENTS for name in counts if name.lower() == known]
    enclosing = [name for name, _ in counts.most_common() if name in (around_all or ())]
    return next(iter(named + enclosing), "")
