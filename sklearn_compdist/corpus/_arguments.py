"""Find the nouns that fill a word's grammatical roles."""

from collections.abc import Mapping

import numpy as np
from numba import njit

from sklearn_compdist.corpus import _grammar as g
from sklearn_compdist.corpus._grammar import sentence_bounds
from sklearn_compdist.corpus._strings import StringTable
from sklearn_compdist.corpus._vocabulary import Vocabulary

ROLES = ("subject", "object", "indirect_object", "noun")

_OTHER_WORD, _NOUN, _RELATIVE_PRONOUN = range(3)
_RELATIVE_PRONOUNS = (
    *("who", "whom", "which", "that"),  # English
    *("der", "welcher", "die", "dat", "som"),  # German, Dutch, Scandinavian
    *("qui", "que", "lequel", "quien", "che"),  # French, Spanish, Portuguese, Italian
    *("který", "który", "который"),  # Czech, Polish, Russian
)
_MAX_CONJUNCTS = 64  # also ends the climb in a parse that has a cycle


def classify_words(vocabulary: Vocabulary, is_noun: np.ndarray) -> np.ndarray:
    """Mark each word id as a noun, a relative pronoun or neither."""
    classes = np.where(is_noun, np.uint8(_NOUN), np.uint8(_OTHER_WORD))
    for lemma in _RELATIVE_PRONOUNS:
        for tag in ("PRON", "DET", "SCONJ"):
            if (word_id := vocabulary.get(f"{lemma}/{tag}")) is not None:
                classes[word_id] = _RELATIVE_PRONOUN
    return classes


def may_be_past_participles(
    tokens: np.ndarray, types: StringTable, vocabulary: Vocabulary
) -> np.ndarray:
    """Tell "the book written" from "the man writing", which have the same arcs.

    Only the form shows it, so this is done in English alone.
    """
    if vocabulary.get("the/DET", 100) >= 100:
        return np.zeros(len(tokens), bool)
    forms = {i: types[i].partition("\t")[0].lower() for i in np.unique(tokens)}
    return np.isin(tokens, [i for i, form in forms.items() if not form.endswith("ing")])


def find_arguments(
    arrays: Mapping[str, np.ndarray],
    relation_kinds: np.ndarray,
    word_classes: np.ndarray,
    positions: np.ndarray,
    participles: np.ndarray,
    *,
    is_nominal: bool,
    active_only: bool,
) -> np.ndarray:
    """Return, for each position, the word id in each of `ROLES`, or -1.

    `is_nominal` says that the word is an adjective or a noun.
    """
    found = np.full((len(positions), len(ROLES)), -1, np.int32)
    _fill(
        arrays["tokens"],
        arrays["type_words"],
        arrays["places"],
        arrays["heads"],
        arrays["relations"],
        relation_kinds,
        word_classes,
        positions,
        participles,
        is_nominal,
        active_only,
        found,
    )
    return found


@njit(nogil=True, cache=True)
def _dependents(
    heads: np.ndarray, relations: np.ndarray, kinds: np.ndarray, verb: int, start: int, stop: int
) -> tuple[int, int, int, int, bool, bool]:
    """Return a verb's subject, object, indirect object and agent as positions, or -1.

    Then whether it is passive, and whether it has an auxiliary or a marker such as "to". Of
    several dependents in one role the nearest counts.
    """
    subject = direct = indirect = agent = -1
    passive = marked = False
    for token in range(start, stop):
        if token + heads[token] != verb or token == verb:
            continue
        kind = kinds[relations[token]]
        if kind == g.SUBJECT or kind == g.PASSIVE_SUBJECT or kind == g.CLAUSAL_SUBJECT:
            subject = _nearer(verb, subject, token)
        elif kind == g.OBJECT:
            direct = _nearer(verb, direct, token)
        elif kind == g.INDIRECT_OBJECT:
            indirect = _nearer(verb, indirect, token)
        elif kind == g.AGENT:
            agent = _nearer(verb, agent, token)
        passive |= kind == g.PASSIVE_SUBJECT or kind == g.PASSIVE_MARKER
        marked |= kind == g.MARKER or kind == g.PASSIVE_MARKER
    if indirect >= 0 or agent >= 0:
        # spaCy puts these labels on the prepositions "to" and "by".
        to, by = indirect, agent
        for token in range(stop - 1, start - 1, -1):
            if kinds[relations[token]] == g.PREPOSITION_OBJECT:
                if token + heads[token] == to:
                    indirect = token
                elif token + heads[token] == by:
                    agent = token
    return subject, direct, indirect, agent, passive, marked


@njit(nogil=True, cache=True, inline="always")
def _nearer(verb: int, earlier: int, later: int) -> int:
    return later if earlier < 0 or later - verb < verb - earlier else earlier


@njit(nogil=True, cache=True)
def _fill(
    tokens: np.ndarray,
    type_words: np.ndarray,
    places: np.ndarray,
    heads: np.ndarray,
    relations: np.ndarray,
    kinds: np.ndarray,
    classes: np.ndarray,
    positions: np.ndarray,
    participles: np.ndarray,
    is_nominal: bool,
    active_only: bool,
    found: np.ndarray,
) -> None:
    for row in range(len(positions)):
        word = positions[row]
        head, kind = word + heads[word], kinds[relations[word]]
        start, stop = sentence_bounds(places, word)
        subject, direct, indirect, agent, passive, marked = _dependents(
            heads, relations, kinds, word, start, stop
        )
        clause = word  # the verb that the subject depends on
        if active_only:
            if passive:
                subject = -1
        else:
            passive |= agent >= 0
            if subject < 0 and kind == g.NOUN_CLAUSE and head != word and not marked:
                # A reduced passive relative: the book written by Mary.
                if passive or (participles[row] and direct < 0):
                    subject, passive = head, True
            elif subject < 0:
                for _ in range(_MAX_CONJUNCTS):
                    if subject >= 0 or kinds[relations[clause]] != g.CONJUNCT:
                        break
                    clause += heads[clause]
                    shared = _dependents(heads, relations, kinds, clause, start, stop)
                    subject = shared[0]
                    if shared[4] and not passive and not marked and direct < 0:
                        # The voice is open: "was caught and eaten", but "was caught and died".
                        subject = -1
                        break
            if passive:
                if direct < 0:
                    direct = subject
                elif indirect < 0:
                    indirect = subject  # Mary was given a book.
                subject = agent

        is_first = kind == g.COMPOUND or (kind == g.NOUN_MODIFIER and is_nominal)
        noun = head if (kind == g.ADJECTIVE and head != word) or (is_first and head > word) else -1

        is_relative = not active_only and kinds[relations[clause]] == g.RELATIVE_CLAUSE
        fillers = (subject, direct, indirect, noun)
        for role in range(len(fillers)):
            filler = fillers[role]
            if filler < 0:
                continue
            word_id = type_words[tokens[filler]]
            if is_relative and filler < clause and classes[word_id] == _RELATIVE_PRONOUN:
                word_id = type_words[tokens[clause + heads[clause]]]
            if classes[word_id] == _NOUN:
                found[row, role] = word_id
