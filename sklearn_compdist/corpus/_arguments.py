"""Find the nouns that fill a word's grammatical roles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus import grammar as g
from sklearn_compdist.corpus._vocabulary import Vocabulary
from sklearn_compdist.corpus.grammar import is_preposition_object, sentence_bounds
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.text import StringTable

ROLES = ("subject", "object", "indirect_object", "noun")

# The classes of words that the rules below ask about. A word may be in several.
_NOUN, _AUXILIARY, _PREPOSITION, _RELATIVE_PRONOUN, _BY, _TO, _WERDEN, _PROMISE = (
    1 << bit for bit in range(8)
)
_CLASSES_BY_TAG = {_NOUN: "NOUN", _AUXILIARY: "AUX", _PREPOSITION: "ADP"}
_CLASSES_BY_LEMMA = {  # the tags, and the lemmas
    _RELATIVE_PRONOUN: (
        "PRON DET SCONJ",
        "who whom which that "  # English
        "der welcher die dat som "  # German, Dutch, Scandinavian
        "qui que lequel quien che "  # French, Spanish, Portuguese, Italian
        "který który который",  # Czech, Polish, Russian
    ),
    _BY: ("ADP", "by von door av af par por da przez"),
    _TO: ("ADP", "to aan à a"),
    _WERDEN: ("AUX", "werden"),
    _PROMISE: ("VERB", "promise versprechen beloven promettre prometer promettere"),
}
_VERB_ARGUMENTS = (g.SUBJECT, g.PASSIVE_SUBJECT, g.OBJECT, g.INDIRECT_OBJECT, g.AGENT)
_NOUN_MODIFIERS = (g.ADJECTIVE, g.COMPOUND, g.NOUN_MODIFIER, g.NOUN_KERNEL)
_MAX_CLIMB = 64  # also ends the climb in a parse that has a cycle


class _Parse(NamedTuple):
    """The stored columns, with the kind of each relation and the classes of each word."""

    tokens: np.ndarray
    type_words: np.ndarray
    places: np.ndarray
    heads: np.ndarray
    relations: np.ndarray
    kinds: np.ndarray
    classes: np.ndarray


class _Clause(NamedTuple):
    """A verb's dependents as positions, or -1. Of several in one role the nearest counts."""

    subject: int
    direct: int
    indirect: int
    agent: int
    by_phrase: int  # an oblique with "by", which may be an agent
    to_phrase: int  # an oblique argument that is bare or has "to"
    is_passive: bool
    is_marked: bool  # by an auxiliary or a word such as "to"
    is_causative: bool


def check_scheme(labels: Sequence[str], tags: Sequence[str], roles: Sequence[str]) -> None:
    """Refuse a parse in which no word at all could have these roles filled."""
    needed = _VERB_ARGUMENTS + (_NOUN_MODIFIERS if set(roles) <= {"noun"} else ())
    if not np.isin(g.relation_kinds(labels), needed).any():
        raise CorpusError(
            "The parse gives no arguments, because none of its labels is known to mark a subject "
            f"or an object. Its labels are {_listed(labels)}. Parse the text with the labels of "
            "Universal Dependencies, spaCy's English or German pipelines, or WaCky."
        )
    if "NOUN" not in tags:
        raise CorpusError(
            "The parse gives no arguments, because none of its tags is known to mark a noun. "
            f"Its tags are {_listed(tags)}. Tag the text with universal, Penn or TreeTagger tags."
        )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:30])) + (" and others" if len(names) > 30 else "")


def classify_words(vocabulary: Vocabulary, tags: np.ndarray) -> np.ndarray:
    """Return the classes of each word id, as bits."""
    classes = np.zeros(len(tags), np.uint8)
    for bit, tag in _CLASSES_BY_TAG.items():
        classes[tags == tag] |= bit
    for bit, (tag_names, lemmas) in _CLASSES_BY_LEMMA.items():
        words = (f"{lemma}/{tag}" for lemma in lemmas.split() for tag in tag_names.split())
        classes[[vocabulary[word] for word in words if word in vocabulary]] |= bit
    return classes


def may_be_past_participles(
    tokens: np.ndarray, types: StringTable, vocabulary: Vocabulary, relation_kinds: np.ndarray
) -> np.ndarray:
    """Tell "the book written" from "the man writing", and "wird gejagt" from "wird jagen".

    Each pair has the same arcs. Only the form shows it, so this is done in two languages alone.
    """
    is_german = g.VERB_COMPLEMENT in relation_kinds
    if not is_german and vocabulary.get("the/DET", 100) >= 100:
        return np.zeros(len(tokens), bool)

    def is_participle(form: str, lemma: str, _: str) -> bool:
        return not (form.endswith("ing") or (is_german and form == lemma))

    found = [i for i in np.unique(tokens) if is_participle(*types[i].lower().split("\t"))]
    return np.isin(tokens, found)


def find_arguments(
    arrays: Mapping[str, np.ndarray],
    relation_kinds: np.ndarray,
    word_classes: np.ndarray,
    positions: np.ndarray,
    participles: np.ndarray,
    *,
    has_agent_label: bool,
    is_nominal: bool,
    active_only: bool,
) -> np.ndarray:
    """Return, for each position, the word id in each of `ROLES`, or -1.

    `has_agent_label` says that the parser tells agents from other obliques, and `is_nominal`
    that the word is an adjective or a noun.
    """
    found = np.full((len(positions), len(ROLES)), -1, np.int32)
    columns = (arrays[name] for name in ("tokens", "type_words", "places", "heads", "relations"))
    parse = _Parse._make((*columns, relation_kinds, word_classes))
    _fill(parse, positions, participles, has_agent_label, is_nominal, active_only, found)
    return found


@kernel(inline="always")
def _kind(parse: _Parse, token: int) -> int:
    return parse.kinds[parse.relations[token]]


@kernel(inline="always")
def _is_in(parse: _Parse, token: int, word_class: int) -> bool:
    return parse.classes[parse.type_words[parse.tokens[token]]] & word_class != 0


@kernel(inline="always")
def _nearer(verb: int, earlier: int, later: int) -> int:
    return later if earlier < 0 or later - verb < verb - earlier else earlier


@kernel
def _clause(parse: _Parse, verb: int, start: int, stop: int) -> _Clause:
    """Sort a verb's dependents into their roles."""
    subject = direct = indirect = agent = by_phrase = to_phrase = -1
    passive = marked = causative = False
    for token in range(start, stop):
        if token + parse.heads[token] != verb or token == verb:
            continue
        kind = _kind(parse, token)
        if kind == g.SUBJECT or kind == g.PASSIVE_SUBJECT or kind == g.CLAUSAL_SUBJECT:
            subject = _nearer(verb, subject, token)
        elif kind == g.OBJECT:
            direct = _nearer(verb, direct, token)
        elif kind == g.INDIRECT_OBJECT:
            indirect = _nearer(verb, indirect, token)
        elif kind == g.AGENT:
            agent = _nearer(verb, agent, token)
        elif kind == g.OBLIQUE or kind == g.OBLIQUE_ARGUMENT:
            case = _case_of(parse, token, start, stop)
            if case >= 0 and _is_in(parse, case, _BY):
                by_phrase = _nearer(verb, by_phrase, token)
            elif kind == g.OBLIQUE_ARGUMENT and (case < 0 or _is_in(parse, case, _TO)):
                to_phrase = _nearer(verb, to_phrase, token)
        passive |= kind == g.PASSIVE_SUBJECT or kind == g.PASSIVE_MARKER
        marked |= kind == g.MARKER or kind == g.PASSIVE_MARKER
        causative |= kind == g.CAUSATIVE
    if indirect >= 0:
        indirect = _noun_under(parse, indirect, start, stop)
    if agent >= 0:
        agent = _noun_under(parse, agent, start, stop)
    return _Clause(
        subject, direct, indirect, agent, by_phrase, to_phrase, passive, marked, causative
    )


@kernel
def _case_of(parse: _Parse, noun: int, start: int, stop: int) -> int:
    """Return the preposition that depends on a noun, or -1."""
    for token in range(start, stop):
        if token + parse.heads[token] == noun and _kind(parse, token) == g.CASE:
            return token
    return -1


@kernel
def _noun_under(parse: _Parse, argument: int, start: int, stop: int) -> int:
    """Step from "to" or "by", where spaCy puts an argument's label, down to the noun."""
    is_preposition, found = _is_in(parse, argument, _PREPOSITION), argument
    for token in range(start, stop):
        is_linked = token + parse.heads[token] == argument
        if is_linked and is_preposition_object(_kind(parse, token), is_preposition):
            found = token
            if _is_in(parse, token, _NOUN):  # TIGER hangs its determiner here too
                break
    return found


@kernel
def _shared_subject(
    parse: _Parse, verb: int, own: _Clause, is_participle: bool, active_only: bool
) -> tuple[int, int, bool]:
    """Climb from a verb that has no subject to the one that lends it one.

    Returns that subject or -1, the verb where the climb ended, and whether `verb` is passive.
    """
    start, stop = sentence_bounds(parse.places, verb)
    subject, passive = -1, own.is_passive or own.agent >= 0
    knows_voice = passive or own.is_marked or own.direct >= 0
    is_under_verb = False
    for _ in range(_MAX_CLIMB):
        kind, head = _kind(parse, verb), verb + parse.heads[verb]
        is_complement = kind == g.OPEN_CLAUSE or kind == g.VERB_COMPLEMENT
        has_auxiliary = kind == g.VERB_COMPLEMENT and _is_in(parse, head, _AUXILIARY)
        may_climb = has_auxiliary or (not active_only and (is_complement or kind == g.CONJUNCT))
        if subject >= 0 or head == verb or not may_climb:
            break
        verb, above = head, _clause(parse, head, start, stop)
        subject = above.subject
        if has_auxiliary:
            passive |= is_participle and not is_under_verb and _is_in(parse, head, _WERDEN)
        elif is_complement:
            # In "asked Mary to leave" it is Mary who leaves, but not in "promised Mary to leave".
            controller = above.direct if above.direct >= 0 else max(above.indirect, above.to_phrase)
            if controller >= 0 and not _is_in(parse, head, _PROMISE):
                subject = controller
        elif above.is_passive and not (knows_voice or is_under_verb):
            # The voice is open: "was caught and eaten", but "was caught and died".
            return -1, verb, passive
        if above.is_causative:
            break
        is_under_verb |= is_complement
    return subject, verb, passive


@kernel
def _fill(
    parse: _Parse,
    positions: np.ndarray,
    participles: np.ndarray,
    has_agent_label: bool,
    is_nominal: bool,
    active_only: bool,
    found: np.ndarray,
) -> None:
    for row in range(len(positions)):
        word = positions[row]
        head, kind = word + parse.heads[word], _kind(parse, word)
        start, stop = sentence_bounds(parse.places, word)
        own = _clause(parse, word, start, stop)
        subject, direct = own.subject, own.direct
        indirect = own.indirect if own.indirect >= 0 else own.to_phrase
        agent = own.agent if own.agent >= 0 or has_agent_label else own.by_phrase
        passive = own.is_passive or (own.agent >= 0 and not active_only)
        clause = word  # the verb that the subject depends on
        if own.is_causative:
            subject, passive = -1 if active_only else agent, False
        elif subject < 0 and kind == g.NOUN_CLAUSE and head != word and not own.is_marked:
            # A reduced passive relative: the book written by Mary.
            if passive or (participles[row] and direct < 0):
                subject, passive = head, True
        elif subject < 0 and (kind == g.CONJUNCT or not is_nominal):
            subject, clause, passive = _shared_subject(
                parse, word, own, participles[row], active_only
            )
        if passive and active_only:
            subject = -1
        elif passive:
            if direct < 0:
                direct = subject
            elif indirect < 0:
                indirect = subject  # Mary was given a book.
            subject = agent

        is_adjective = kind == g.ADJECTIVE or (
            kind == g.NOUN_KERNEL and is_nominal and not _is_in(parse, word, _NOUN)
        )
        is_first = kind == g.COMPOUND or (kind == g.NOUN_MODIFIER and is_nominal)
        noun = head if (is_adjective and head != word) or (is_first and head > word) else -1

        is_relative = not active_only and _kind(parse, clause) == g.RELATIVE_CLAUSE
        fillers = (subject, direct, indirect, noun)
        for role in range(len(fillers)):
            filler = fillers[role]
            if filler < 0:
                continue
            if is_relative and filler < clause and _is_in(parse, filler, _RELATIVE_PRONOUN):
                filler = clause + parse.heads[clause]
            if _is_in(parse, filler, _NOUN):
                found[row, role] = parse.type_words[parse.tokens[filler]]
