"""Find the roles in a short English clause or noun phrase, where the words leave little doubt.

Each token is given a letter for each thing that it may be, and every sequence of letters that
spells a known shape is a reading. A reading wins only if it is far likelier than all the others.
"""

import math
import re
from itertools import product

from sklearn_compdist.phrases._phrase import ROLE_TAGS, Grammar, Phrase, phrase_of
from sklearn_compdist.phrases._tokens import FORMS_OF_BE, Token
from sklearn_compdist.text import fold

# Besides these: M the first noun of a compound, B a form of "be", b "by", o "of".
_LETTERS = {"NOUN": "N", "VERB": "V", "ADJ": "A", "ADV": "R", "DET": "D", "NUM": "D"}
_LETTERS |= {"PRON": "P", "AUX": "X", "ADP": "p"}
_FIXED = {
    **dict.fromkeys(FORMS_OF_BE, "B"),
    **dict.fromkeys(("my", "your", "his", "its", "our", "their"), "D"),
    **dict.fromkeys(("up", "down", "out", "off", "who", "which", "got"), "?"),
    **{"her": "DP", "not": "X", "n't": "X", "by": "b", "of": "o", "to": "p"},
}
_NOUN_PHRASE = "(?:D*A*M*N|P)"
_CLAUSE = re.compile(
    rf"(?P<subject>{_NOUN_PHRASE})?(?P<auxiliaries>[BXR]*)(?P<verb>V)"
    rf"(?P<first>{_NOUN_PHRASE})?(?P<second>{_NOUN_PHRASE})?(?P<rest>(?:[bop]{_NOUN_PHRASE}|R)*)"
)

_MAX_TOKENS = 14
_MAX_READINGS = 4096
_MIN_SHARE = 0.02  # of a word's uses, for a part of speech to be considered
_MIN_LIKELIHOOD = 0.1  # of a reading's parts of speech, against the words' most frequent ones
_MIN_LEAD = 4  # over all other readings together
# How much rarer than a plain clause these are.
_COMPOUND, _PLURAL_COMPOUND, _TWO_OBJECTS, _BARE_PAIR, _NO_SUBJECT = 0.15, 0.01, 0.1, 0.3, 0.5

# For the place of each word that is kept: its role and the place of its head.
Arcs = dict[int, tuple[str, int]]


def guess_roles(tokens: list[Token]) -> Phrase | None:
    """The phrase that the tokens spell, or None if they fit no shape, or more than one."""
    tokens = [token for token in tokens if token.text not in "\"'“”‘"]
    while tokens and tokens[-1].is_punctuation:
        tokens.pop()
    if len(tokens) > _MAX_TOKENS:
        return None
    options = list(map(_options, tokens))
    if math.prod(map(len, options)) > _MAX_READINGS:
        return None
    readings, has_verb = [], set()
    for letters in map("".join, product(*options)):
        if re.fullmatch(_NOUN_PHRASE, letters):
            prior, arcs = 1.0, _noun_phrase(letters, (0, len(letters)), "noun", -1)
        elif clause := _CLAUSE.fullmatch(letters):
            prior, arcs = _prior(clause, tokens), _clause(clause, tokens)
        else:
            continue
        for token, letter in zip(tokens, letters, strict=True):
            if letter == "M":
                prior *= _PLURAL_COMPOUND if token.is_inflected("NOUN") else _COMPOUND
        has_verb.add("V" in letters)
        likelihood = math.prod(map(dict.__getitem__, options, letters))
        # A pile of modifiers may hide a verb, so it can only outweigh other readings.
        is_plain = likelihood >= _MIN_LIKELIHOOD and not re.search("MM|[AM]{3}", letters)
        readings.append((prior * likelihood, arcs if is_plain else {}))
    # Two bare words, such as "tooth chatter" or "close eye", do not show if one is a verb.
    is_bare = not any(token.is_inflected(tag) for token in tokens for tag in ("NOUN", "VERB"))
    if len(tokens) == 2 and is_bare and len(has_verb) > 1:
        return None
    weight, arcs = max(readings, key=lambda reading: reading[0], default=(0, {}))
    if not arcs or weight < _MIN_LEAD * (sum(weight for weight, _ in readings) - weight):
        return None
    places = sorted(arcs)
    roles = tuple(arcs[place][0] for place in places)
    heads = tuple(-1 if (head := arcs[place][1]) < 0 else places.index(head) for place in places)
    words = (tokens[place].word(ROLE_TAGS[arcs[place][0]] or "ADV") for place in places)
    return phrase_of(tuple(words), Grammar(roles, heads))


def _options(token: Token) -> dict[str, float]:
    """Each letter that a token may have, with its likelihood against the likeliest."""
    if fold(token.text) in _FIXED:
        return dict.fromkeys(_FIXED[fold(token.text)], 1.0)
    shares = token.shares or {"NOUN": 0.6, "VERB": 0.2, "ADJ": 0.2}
    options = {
        _LETTERS[tag]: share / max(shares.values())
        for tag, share in shares.items()
        if tag in _LETTERS and share >= _MIN_SHARE
    }
    return options | {"M": options["N"]} if "N" in options else options


def _prior(clause: re.Match[str], tokens: list[Token]) -> float:
    prior = _TWO_OBJECTS if clause["second"] else 1.0
    if not clause["subject"]:
        return prior * _NO_SUBJECT
    subject, verb = tokens[clause.end("subject") - 1], tokens[clause.start("verb")]
    is_marked = subject.is_inflected("NOUN") or verb.is_inflected("VERB") or clause["auxiliaries"]
    is_bare_pair = not (is_marked or clause["first"] or clause["subject"] == "P")  # "a tax credit"
    return prior * _BARE_PAIR if is_bare_pair else prior


def _noun_phrase(letters: str, span: tuple[int, int], role: str, head: int) -> Arcs:
    """Nothing for a pronoun, or for the span (-1, -1) of a group that is absent."""
    noun = span[1] - 1
    if noun < 0 or letters[noun] == "P":
        return {}
    roles = {"A": "adjective", "M": "modifier"}
    modifiers = {i: (roles[letters[i]], noun) for i in range(span[0], noun) if letters[i] in roles}
    return modifiers | {noun: (role, head)}


def _clause(clause: re.Match[str], tokens: list[Token]) -> Arcs:
    """The arcs of a clause, or none if its words leave them open."""
    letters, verb = clause.string, clause.start("verb")
    auxiliaries = clause["auxiliaries"].replace("R", "")
    is_ing = fold(tokens[verb].text).endswith("ing") and tokens[verb].is_inflected("VERB")
    is_passive = "B" in auxiliaries and not is_ing
    is_inflected = tokens[verb].is_inflected("VERB")
    may_be_participle = is_inflected and not auxiliaries
    doubts = (
        not tokens[verb].shares,  # an unknown word
        may_be_participle and not clause["subject"] and not letters.startswith("D", verb + 1),
        may_be_participle and "b" in letters,  # "a cat chased by a dog"
        is_passive and clause["first"],  # "the dog was given a bone"
        is_passive and not is_inflected and "b" not in letters,  # "the room is clean"
        auxiliaries and not clause["subject"],
        clause["second"] and (clause["second"] == "P" or "M" in clause["first"]),
    )
    if any(doubts):
        return {}

    arcs: Arcs = {verb: ("verb", -1)}
    arcs |= {place: ("word", verb) for place, letter in enumerate(letters) if letter == "R"}
    roles = {
        "subject": "object" if is_passive else "subject",
        "first": "indirect_object" if clause["second"] else "object",
        "second": "object",
    }
    for group, role in roles.items():
        arcs |= _noun_phrase(letters, clause.span(group), role, verb)
    for adjunct in re.finditer(f"([bop])({_NOUN_PHRASE})", letters):
        start, role, head = adjunct.start(), "noun", verb
        if fold(tokens[start].text) == "to" and "V" in _options(tokens[start + 1]):
            return {}
        if letters[start - 1] == "N":
            # Only "of" surely hangs on the noun before it.
            if adjunct[1] != "o":
                return {}
            head = start - 1
        elif adjunct[1] == "b" and is_passive:
            role = "subject"
        arcs |= _noun_phrase(letters, adjunct.span(2), role, head)
    return arcs
