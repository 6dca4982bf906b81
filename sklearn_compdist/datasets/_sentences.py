"""English-like sentences about the synthetic world, written as CoNLL-U with UD labels."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import TypeVar

from sklearn_compdist.datasets._world import (
    ADJECTIVES,
    ADVERBS,
    PEOPLE,
    TIMES,
    TOPICS,
    Kind,
    Topic,
)

T = TypeVar("T")
# A word is its columns FORM to FEATS and its relation. A chunk is a list of words that all hang
# on its last word, which hangs on the verb.
Word = tuple[str, str]
Chunk = list[Word]

# Past tense, past participle.
_IRREGULAR_VERBS = {
    "beat": ("beat", "beaten"),
    "bring": ("brought", "brought"),
    "buy": ("bought", "bought"),
    "draw": ("drew", "drawn"),
    "feed": ("fed", "fed"),
    "give": ("gave", "given"),
    "lend": ("lent", "lent"),
    "overcome": ("overcame", "overcome"),
    "run": ("ran", "run"),
    "show": ("showed", "shown"),
    "sing": ("sang", "sung"),
    "teach": ("taught", "taught"),
    "withdraw": ("withdrew", "withdrawn"),
}
_DOUBLING_VERBS = {"clap", "skid", "submit", "trot", "whip"}
_IRREGULAR_PLURALS = {
    "child": "children",
    "hero": "heroes",
    "man": "men",
    "thief": "thieves",
    "woman": "women",
}
_MASS_NOUNS = {
    *("batter", "cash", "corn", "cream", "cricket", "evidence", "football", "grain", "hay"),
    *("money", "tennis", "traffic", "water"),
}
_PREPOSITIONS = ("in", "at", "near", "with", "beside", "behind")
_ANYBODY = Kind(PEOPLE, ADJECTIVES, ())


@cache
def _with_s(lemma: str) -> str:
    if re.search("(s|x|ch|sh)$", lemma):
        return f"{lemma}es"
    return re.sub("(?<=[^aeiou])y$", "ie", lemma) + "s"


@cache
def _past_forms(verb: str) -> tuple[str, str]:
    stem = verb + verb[-1] if verb in _DOUBLING_VERBS else re.sub("(?<=[^aeiou])y$", "i", verb)
    regular = stem.removesuffix("e") + "ed"
    return _IRREGULAR_VERBS.get(verb, (regular, regular))


@cache
def _word(lemma: str, tag: str, relation: str, form: str | None = None) -> Word:
    return f"{form or lemma}\t{lemma}\t{tag}\t_\t_", f"{relation}\t_\t_\n"


class SentenceWriter:
    """Draws one sentence after another from a seeded stream."""

    def __init__(self, seed: int) -> None:
        # Python keeps the stream of random(), unlike that of choice(), the same in all versions.
        self._random = Random(seed).random
        self._events = [(topic, event) for topic in TOPICS for event in topic.events]

    def sentence(self) -> str:
        """One sentence in CoNLL-U, with its closing blank line."""
        before, verb, after = self._clause()
        root = sum(map(len, before)) + 1
        lines: list[str] = []
        for chunk in (*before, [verb], *after, [_word(".", "PUNCT", "punct")]):
            last = len(lines) + len(chunk)
            for index, (columns, relation) in enumerate(chunk, len(lines) + 1):
                head = last if index < last else 0 if index == root else root
                lines.append(f"{index}\t{columns}\t{head}\t{relation}")
        lines[0] = f"1\t{lines[0][2].upper()}{lines[0][3:]}"
        return "".join(lines) + "\n"

    def _pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def _clause(self) -> tuple[list[Chunk], Word, list[Chunk]]:
        """The chunks before the verb, the verb, and the chunks after it."""
        random = self._random
        topic, event = self._pick(self._events)
        # The ambiguous verb stands last in its group; like a real one, it is the most frequent.
        verb = event.verbs[-1] if random() < 0.2 else self._pick(event.verbs)
        subject = _ANYBODY if random() < 0.06 else event.subject
        plural = False
        after = []
        if event.object and random() < 0.12:
            chunk, plural = self._noun_phrase(event.object, "nsubj:pass")
            before = [chunk, [_word("be", "AUX", "aux:pass", "were" if plural else "was")]]
            form = _past_forms(verb)[1]
            if random() < 0.7:
                after.append(self._prepositional("by", subject, "obl:agent"))
        else:
            chunk, plural = self._noun_phrase(subject, "nsubj")
            before = [chunk]
            if random() < 0.15:
                before.append([_word(self._pick(ADVERBS), "ADV", "advmod")])
            form = _past_forms(verb)[0] if random() < 0.6 else verb if plural else _with_s(verb)
            if event.indirect_object and random() < 0.7:
                after.append(self._noun_phrase(event.indirect_object, "iobj")[0])
            if event.object:
                after.append(self._noun_phrase(event.object, "obj")[0])
        after += self._circumstances(topic)
        return before, _word(verb, "VERB", "root", form), after

    def _circumstances(self, topic: Topic) -> list[Chunk]:
        """One or two places, now and then from another topic, and perhaps a time."""
        chunks = []
        for _ in range(1 + (self._random() < 0.6)):
            setting = (self._pick(TOPICS) if self._random() < 0.08 else topic).setting
            chunks.append(self._prepositional(self._pick(_PREPOSITIONS), Kind(setting, (), ())))
        if self._random() < 0.2:
            chunks.append(self._prepositional("during", Kind(TIMES, (), ())))
        return chunks

    def _prepositional(self, preposition: str, kind: Kind, relation: str = "obl") -> Chunk:
        return [_word(preposition, "ADP", "case"), *self._noun_phrase(kind, relation)[0]]

    def _noun_phrase(self, kind: Kind, relation: str) -> tuple[Chunk, bool]:
        """A noun with its determiner and modifiers, and whether it is plural."""
        random = self._random
        noun = self._pick(kind.nouns)
        countable = noun not in _MASS_NOUNS
        plural = countable and random() < 0.25
        words = []
        if kind.adjectives and random() < 0.45:
            adjectives = ADJECTIVES if random() < 0.2 else kind.adjectives
            words.append(_word(self._pick(adjectives), "ADJ", "amod"))
        if kind.modifiers and random() < 0.35:
            words.append(_word(self._pick(kind.modifiers), "NOUN", "compound"))
        form = (_IRREGULAR_PLURALS.get(noun) or _with_s(noun)) if plural else noun
        words.append(_word(noun, "NOUN", relation, form))
        if random() < 0.65:
            words.insert(0, _word("the", "DET", "det"))
        elif countable and not plural:
            words.insert(0, _word("a", "DET", "det", "an" if words[0][0][0] in "aeiou" else "a"))
        return words, plural
