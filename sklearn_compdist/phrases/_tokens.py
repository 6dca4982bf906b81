"""Cut text into tokens, and ask the corpus what each may be."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.space import Space
from sklearn_compdist.text import fold, normalize
from sklearn_compdist.text._scanner import as_data, tokenise
from sklearn_compdist.text._tags import TAGS

CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
FORMS_OF_BE = frozenset(("am", "are", "be", "been", "being", "is", "was", "were", "'m", "'re"))
# For where no tagged corpus says which words are function words.
_ENGLISH = {
    word: tag
    for tag, words in {
        "DET": "a an the this that these those some any each every no",
        "PRON": "i you he she it we they me him her us them my your his its our their who which",
        "AUX": f"{' '.join(FORMS_OF_BE)} have has had do does did will would shall should can "
        "could may might must ca wo 've 'll 'd",
        "ADP": "of in on at to for from by with into onto about as",
        "CCONJ": "and or but if",
        "PART": "not n't 's",
    }.items()
    for word in words.split()
}
_PARTICLES = ("up", "down", "out", "off")
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)", re.I)


class Token(NamedTuple):
    """A token, the share of each part of speech in its uses, and its usual word for each."""

    text: str
    shares: dict[str, float]
    words: dict[str, str]

    @property
    def tag(self) -> str | None:
        """Its most frequent part of speech, if it is known."""
        return max(self.shares, key=self.shares.__getitem__, default=None)

    @property
    def is_punctuation(self) -> bool:
        return self.tag == "PUNCT"

    @property
    def is_content(self) -> bool:
        return (
            not self.shares or sum(self.shares.get(tag, 0) for tag in (*CONTENT_TAGS, "X")) >= 0.5
        )

    def word(self, tag: str | None = None) -> str:
        """What to look up for it as this part of speech."""
        return self.words.get(tag or self.tag or "", self.text)

    def is_inflected(self, tag: str) -> bool:
        return tag in self.words and self.words[tag].rpartition("/")[0] != fold(self.text)


class Tokenizer:
    """Describes each distinct piece of text once."""

    def __init__(self, space: Space, corpus: Corpus | None) -> None:
        self.space, self.corpus = space, corpus
        self.is_tagged = corpus is not None and corpus.is_tagged
        self.is_english = corpus is None or any(
            corpus.word_ids[word] < 100 for word in corpus.find("the")
        )
        self._tokens: dict[tuple[str, bool], list[Token]] = {}

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The spellings that are often something other than a content word."""
        words = set(_ENGLISH)
        if self.corpus is not None and self.is_tagged:
            frequent = np.flatnonzero(~np.isin(self.corpus.word_tags[:2000], CONTENT_TAGS))
            words.update(self.corpus.words[i].rpartition("/")[0] for i in frequent.tolist())
        return frozenset(words)

    def __call__(self, text: str, *, split_unknown: bool = True) -> list[Token]:
        return [token for piece in text.split() for token in self._cut(piece, split_unknown)]

    def join_particles(self, tokens: list[Token]) -> list[Token]:
        """Make one token of "gave … up", if the corpus has such a verb."""
        joined: list[Token] = []
        for token in tokens:
            verbs = [i for i, other in enumerate(joined) if other.shares.get("VERB", 0) > 0.1]
            if verbs and fold(token.text) in _PARTICLES:
                verb = joined[verbs[-1]]
                word = f"{verb.word('VERB').removesuffix('/VERB')} {fold(token.text)}/VERB"
                if self.corpus is not None and word in self.corpus.word_ids:
                    joined[verbs[-1]] = Token(verb.text, {"VERB": 1}, {"VERB": word})
                    continue
            joined.append(token)
        return joined

    def _cut(self, piece: str, split_unknown: bool) -> list[Token]:
        if (piece, split_unknown) not in self._tokens:
            if len(self._tokens) > 2**17:
                self._tokens.clear()
            texts = self._split(normalize(piece), split_unknown)
            self._tokens[piece, split_unknown] = [self._describe(text) for text in texts if text]
        return self._tokens[piece, split_unknown]

    def _split(self, piece: str, split_unknown: bool) -> list[str]:
        """Take off punctuation and clitics, but leave "well-known" or "U.S." whole if known."""
        if (piece.isascii() and piece.isalnum()) or fold(piece) in _ENGLISH:
            return [piece]
        parts = _cut_text(piece, by_sentence=False)
        words = [place for place, part in enumerate(parts) if any(map(str.isalnum, part))]
        if not words:
            return parts
        inner = parts[words[0] : words[-1] + 1]
        before, core, after = parts[: words[0]], "".join(inner), "".join(parts[words[-1] + 1 :])
        for end in (after.rstrip(",;:!?.)\"'”"), after[:1] if "." in core else ""):
            if end and self.space.find(core + end) >= 0:
                return [*before, core + end, *after[len(end) :]]
        if self.is_english and (clitic := _CLITIC.fullmatch(core)):
            return [*before, *clitic.groups(), *after]
        if not split_unknown or self.space.find(core) >= 0 or _own_tag(core):
            return [*before, core, *after]
        return [*before, *(word for part in inner for word in re.split("([-'])", part)), *after]

    def _describe(self, text: str) -> Token:
        if not any(map(str.isalnum, text)):
            return Token(text, {"PUNCT": 1}, {})
        if tag := _own_tag(text):
            return Token(text, {tag if tag in CONTENT_TAGS else "X": 1}, {})
        counts = self.corpus.form_counts(text) if self.corpus and self.is_tagged else {}
        if not counts:
            if fold(text) in _ENGLISH and (self.is_english or self.space.find(text) < 0):
                return Token(text, {_ENGLISH[fold(text)]: 1}, {})
            return Token(text, {"NUM": 1} if text.isdigit() else {}, {})
        by_tag: Counter[str] = Counter()
        words: dict[str, str] = {}
        for word in sorted(counts, key=counts.__getitem__, reverse=True):
            tag = word.rpartition("/")[2]
            by_tag[tag] += max(counts[word], 1)  # A lemma may occur in other forms alone.
            if tag not in words and " " not in word and self.space.find(word) >= 0:
                words[tag] = word
        return Token(text, {tag: n / by_tag.total() for tag, n in by_tag.items()}, words)


def split_sentences(text: str) -> list[str]:
    """Cut a text into sentences as a plain-text corpus is cut."""
    return _cut_text(text, by_sentence=True)


def _cut_text(text: str, *, by_sentence: bool) -> list[str]:
    data = as_data(text)
    starts, stops, lengths, fault = tokenise(data, "wrapped", False)
    if fault >= 0:
        raise ValueError(f"The text {text[:40]!r} holds a null, broken Unicode or an endless word.")
    if by_sentence:
        ends = np.cumsum(lengths)
        starts, stops = starts[ends - lengths], stops[ends - 1]
    spans = zip(starts.tolist(), stops.tolist(), strict=True)
    return [str(data.data[start:stop], "utf-8") for start, stop in spans]


def _own_tag(text: str) -> str | None:
    word, _, tag = text.rpartition("/")
    return tag.upper().replace("PROPN", "NOUN") if word and tag.upper() in TAGS else None
