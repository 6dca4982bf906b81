"""Find a word among the keys of pretrained vectors, whatever their letter case and tags."""

import re
from collections.abc import Iterable

from sklearn_compdist.corpus._vocabulary import UNTAGGED, fold
from sklearn_compdist.space._readings import TAGS

_TAGGED = re.compile(rf"(.+)[/_]({'|'.join(TAGS)})")
_SHORT_TAGS = {"-n": "NOUN", "-v": "VERB", "-j": "ADJ", "-a": "ADJ", "-r": "ADV"}


class KeyIndex:
    """Keys may be plain, or tagged as in "draw/VERB", "draw_VERB" or, if most are, "draw-v"."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.rows = {key: row for row, key in enumerate(keys)}
        has_short_tags = 2 * sum(key[-2:] in _SHORT_TAGS for key in self.rows) > len(self.rows)
        self._other_cases: dict[str, int] = {}
        self._tagged: dict[str, dict[str | None, int]] = {}
        for key, row in self.rows.items():
            if has_short_tags and key[-2:] in _SHORT_TAGS:
                self._add(key[:-2], _SHORT_TAGS[key[-2:]], row)
            elif fold(key) != key:
                parts = _TAGGED.fullmatch(key)
                text, tag = parts.groups() if parts else (key, UNTAGGED)
                self._add(text, tag, row)

    def _add(self, text: str, tag: str, row: int) -> None:
        if tag == UNTAGGED:
            self._other_cases.setdefault(fold(text), row)
        else:
            by_tag = self._tagged.setdefault(fold(text), {None: row})
            by_tag.setdefault("NOUN" if tag == "PROPN" else tag, row)

    def find(self, text: str, tag: str | None) -> int:
        """The key with this tag, or as typed, or in lower case, or the first in any case; or -1."""
        folded = fold(text)
        by_tag = self._tagged.get(folded, {})
        tag = {"PROPN": "NOUN", UNTAGGED: None}.get(tag or UNTAGGED, tag)
        if tag is not None and tag in by_tag:
            return by_tag[tag]
        for rows, key in ((self.rows, text), (self.rows, folded), (self._other_cases, folded)):
            if key in rows:
                return rows[key]
        return by_tag.get(tag, -1)
