"""Find a word among the keys of pretrained vectors, whatever their letter case and tags."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sklearn_compdist.corpus import UNTAGGED
from sklearn_compdist.text import TAGS, fold, normalize

_TAGGED = re.compile(rf"(.+)[/_|]({'|'.join(TAGS)})")
_ENTITY = re.compile(r"(.+)\|[A-Z_]{3,}")  # sense2vec has "Paris|GPE".
_NAME = "name"  # Stands for every kind of entity.
_CONCEPT = re.compile(r"/c/([a-z-]+)/(.+)")  # ConceptNet has "/c/en/heron".
_SHORT_TAGS = {"-n": "NOUN", "-v": "VERB", "-j": "ADJ", "-a": "ADJ", "-r": "ADV"}
_NO_BREAK_SPACE = "\xa0"


def spaceless_keys(words: Sequence[str]) -> list[str]:
    """Keys for formats that end a word at a space. `KeyIndex` finds the words among them.

    A space becomes "_", as in word2vec's own phrases, or a no-break space if that key is taken.
    """
    keys, taken = list(words), set(words)
    for row, word in enumerate(keys):
        if " " in word:
            spellings = (word.replace(" ", joiner) for joiner in ("_", _NO_BREAK_SPACE))
            if (key := next((key for key in spellings if key not in taken), None)) is None:
                raise ValueError(f"{word!r} cannot be told from other words without its spaces.")
            keys[row] = key
            taken.add(key)
    return keys


class KeyIndex:
    """Keys may be plain, ConceptNet's, or tagged as in "draw/VERB", "draw_VERB" or "draw|VERB".

    "draw-v" counts as tagged if most keys end in such a way.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self.rows = {key: row for row, key in enumerate(keys)}
        has_short_tags = 2 * sum(key[-2:] in _SHORT_TAGS for key in self.rows) > len(self.rows)
        self._other_spellings: dict[str, int] = {}
        self._tagged: dict[str, dict[str | None, int]] = {}
        for key, row in self.rows.items():
            if has_short_tags and key[-2:] in _SHORT_TAGS:
                self._add(key[:-2], _SHORT_TAGS[key[-2:]], row)
            elif fold(key) == key:
                continue
            elif parts := _TAGGED.fullmatch(key):
                self._add(parts[1], parts[2], row)
            elif parts := _ENTITY.fullmatch(key):
                self._add(parts[1], _NAME, row)
            else:
                self._add(key, UNTAGGED, row)
        for text, row in self._concepts():
            self._add(text, UNTAGGED, row)

    def _concepts(self) -> Iterator[tuple[str, int]]:
        """The terms of one language, so that none is mistaken for another: English or the first."""
        languages = dict.fromkeys(parts[1] for parts in map(_CONCEPT.fullmatch, self.rows) if parts)
        if languages:
            prefix = f"/c/{'en' if 'en' in languages else next(iter(languages))}/"
            for key, row in self.rows.items():
                if key.startswith(prefix):
                    yield key.removeprefix(prefix), row

    def _add(self, text: str, tag: str, row: int) -> None:
        if tag == UNTAGGED:
            self._other_spellings.setdefault(fold(text), row)
        else:
            by_tag = self._tagged.setdefault(fold(text), {None: row})
            by_tag.setdefault("NOUN" if tag == "PROPN" else tag, row)

    def find(self, text: str, tag: str | None) -> int:
        """The key with this tag, or as typed, or in lower case, or the first in any case; or -1."""
        tag = {"PROPN": "NOUN", UNTAGGED: None}.get(tag or UNTAGGED, tag)
        for joiner in (" ", _NO_BREAK_SPACE, "_") if " " in text else " ":
            if (row := self._find(text.replace(" ", joiner), tag)) >= 0:
                return row
        return -1

    def _find(self, text: str, tag: str | None) -> int:
        folded = fold(text)
        by_tag = self._tagged.get(folded, {})
        if tag is not None and tag in by_tag:
            return by_tag[tag]
        for key in (text, normalize(text), folded):
            if key in self.rows:
                return self.rows[key]
        return self._other_spellings.get(folded, by_tag.get(_NAME if tag == "NOUN" else tag, -1))
