"""Write a Phrase of lemmas as the English that a transformer was trained on."""

import re

import numpy as np

from sklearn_compdist.phrases._phrase import ARGUMENT_ROLES, Phrase
from sklearn_compdist.text import without_tag

_RELATIVES = ("subject_relative", "object_relative")
_VERB_ROLES = ("verb", "clause", *_RELATIVES)
_PLURALS = frozenset("i you we they these those people men women children police".split())
_DETERMINED = frozenset(
    "i you he she it we they me him her us them this that these those who what someone something "
    "everyone everything nobody nothing my your his its our their a an the no every each some any "
    "all many most few both".split()
)
_CONJUNCTIONS = ("and", "or", "but", "nor")
_MODALS = frozenset("can could may might must shall should will would".split())

# A word of the output, with its index in the phrase; None for a word that was added.
Token = tuple[str, int | None]


def write_phrase(phrase: Phrase, is_english: bool = True) -> tuple[str, np.ndarray]:
    """Return the text of a phrase, and the characters where each of its words starts and stops.

    A clause becomes "The table shows the result.", a verb with no subject "to draw the crowd",
    and a noun phrase stays as it is. So does everything in another language.
    """
    writer = _Writer(phrase)
    root = phrase.grammar.root
    tokens = writer.write(root) if is_english else [(w, i) for i, w in enumerate(writer.words)]
    spans, start = np.zeros((len(phrase.words), 2), np.int64), 0
    for word, index in tokens:
        if index is not None:
            spans[index] = start, start + len(word)
        start += len(word) + 1
    text = " ".join(word for word, _ in tokens)
    if is_english and writer.dependents(root, "subject"):
        text = re.sub("^[a-z]", lambda letter: letter[0].upper(), text) + "."
    return text, spans


def third_person(verb: str) -> str:
    """The form of an English verb after "it". A particle, as in "give up", stays behind."""
    stem, space, particle = verb.partition(" ")
    if stem.lower() in _MODALS:
        return verb
    if stem.lower() in ("be", "have"):
        stem = "is" if stem.lower() == "be" else "has"
    elif re.search("(s|x|z|sh|ch|[^aeiou]o)$", stem):
        stem += "es"
    else:
        stem = re.sub("(?<=[^aeiou])y$", "ie", stem) + "s"
    return stem + space + particle


class _Writer:
    """Puts the words of one phrase in English order, with articles and agreement."""

    def __init__(self, phrase: Phrase) -> None:
        self.words = [without_tag(word) for word in phrase.words]
        self.grammar = phrase.grammar
        self.roles, self.heads = phrase.grammar

    def dependents(self, head: int, *roles: str) -> list[int]:
        return [word for word in self.grammar.dependents(head) if self.roles[word] in roles]

    def write(self, word: int) -> list[Token]:
        """A word with all that hangs on it."""
        is_verb, role = self._is_verb(word), self.roles[word]
        subjects, negations = self.dependents(word, "subject"), self.dependents(word, "negation")
        openers = self.dependents(word, "preposition") + [
            other
            for other in self.dependents(word, "word")
            if role == "conjunct" and self.words[other].lower() in _CONJUNCTIONS
        ]
        objects = self.dependents(word, "indirect_object") + self.dependents(word, "object")
        placed = {*subjects, *negations, *openers, *objects}
        others = [other for other in self.grammar.dependents(word) if other not in placed]
        before = [other for other in others if other < word or self.roles[other] == "adjective"]
        before = [other for other in before if self.roles[other] not in _RELATIVES]
        after = [other for other in others if other not in before]

        tokens = self._all(openers)
        if role == "conjunct" and not openers:
            tokens.append(("and", None))
        if role in _RELATIVES or (role == "clause" and subjects):
            tokens.append(("that", None))
        tokens += self._all(subjects)
        if is_verb:
            tokens += self._verb(word, negations, before)
        else:
            if subjects:  # The copula is not a word of the phrase.
                tokens.append(("are" if self._is_plural(subjects[0]) else "is", None))
            tokens += self._all(negations)
            if self._takes_article(word, [word, *before, *negations]):
                tokens.append(("the", None))
            tokens += [*self._all(before), (self.words[word], word)]
        return tokens + self._all(objects + after)

    def _all(self, words: list[int]) -> list[Token]:
        return [token for word in words for token in self.write(word)]

    def _verb(self, verb: int, negations: list[int], adverbs: list[int]) -> list[Token]:
        """The verb in the form that its subject asks for, after "not", modals and adverbs."""
        form, subject = self.words[verb], self._subject(verb)
        modals = [word for word in adverbs if self.words[word].lower() in _MODALS]
        middle = self._all(modals + negations + [word for word in adverbs if word not in modals])
        if subject is None:
            return [*middle, ("to", None), (form, verb)]
        if modals:
            return [*middle, (form, verb)]
        is_plural = self._is_plural(subject)
        if form.lower() == "be":
            return [("are" if is_plural else "is", verb), *middle]
        if any(self.words[word].lower() == "not" for word in negations):
            return [("do" if is_plural else "does", None), *middle, (form, verb)]
        return [*middle, (form if is_plural else third_person(form), verb)]

    def _subject(self, verb: int) -> int | None:
        if subjects := self.dependents(verb, "subject"):
            return subjects[0]
        if self.roles[verb] == "conjunct":
            return self._subject(self.heads[verb])
        return self.heads[verb] if self.roles[verb] == "subject_relative" else None

    def _is_verb(self, word: int) -> bool:
        if self.roles[word] == "conjunct" and self.heads[word] >= 0:
            return self._is_verb(self.heads[word])
        return self.roles[word] in _VERB_ROLES

    def _is_plural(self, noun: int) -> bool:
        return self.words[noun].lower() in _PLURALS or bool(self.dependents(noun, "conjunct"))

    def _takes_article(self, word: int, group: list[int]) -> bool:
        while self.roles[word] == "conjunct" and self.heads[word] >= 0:
            word = self.heads[word]
        is_argument = self.roles[word] in ARGUMENT_ROLES or self.dependents(word, "preposition")
        return bool(is_argument) and _DETERMINED.isdisjoint(self.words[i].lower() for i in group)
