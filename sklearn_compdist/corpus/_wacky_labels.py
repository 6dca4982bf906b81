"""Bring WaCky's tags and trees into the shape of the other formats."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
from numba import njit

from sklearn_compdist.corpus._strings import StringTable

T = TypeVar("T")

# TreeTagger's tags for English, then the content words of German, French and Italian.
_COARSE_TAGS = {
    "NOUN": "NNS?|N?NPS?|NE|NOM|NAM|NPR",
    "AUX": "VB[DGNPZ]?|MD|V[AM](FIN|IMP|INF|PP)|AUX:.*",
    "VERB": "V[VHD][DGNPZ]?|VV(FIN|IMP|INF|IZU|PP)|VER2?(:.*)?",
    "ADJ": "JJ[RS]?|ADJ[AD]",
    "ADV": "RB[RS]?|WRB|ADV:.*",
    "PRON": r"PR?P\$?|WP\$?|WDT|EX",
    "DET": "P?DT",
    "ADP": "IN|RP",
    "SCONJ": "IN/that",
    "CCONJ": "CC",
    "NUM": "CD",
    "PART": "TO|POS",
    "INTJ": "UH",
    "SYM": r"[$#]",
    "X": "FW|LS",
    "PUNCT": r"SENT|PUN(:.*)?|PON|\$?\W+",
}

# The reader numbers these strings first, so their ids are known.
LEMMAS = ("_", "<unknown>", "do", "get")
_DO, _GET = 2, 3
RELATIONS = ("_", "VC", "SBJ", "NMOD", "VMOD", "aux", "auxpass", "mark", "relcl", "acl", "conj")
_, _VC, _SBJ, _NMOD, _VMOD, _AUX, _AUXPASS, _MARK, _RELCL, _ACL, _CONJ = range(len(RELATIONS))

_BE, _HAVE_OR_MODAL, _VERB, _PARTICIPLE, _NOUN, _TO = (1 << bit for bit in range(6))
_TRAITS = {
    _BE: "VB.?",
    _HAVE_OR_MODAL: "VH.?|MD",
    _VERB: "V[BHVD].?|MD",
    _PARTICIPLE: "V[HVD]N",
    _NOUN: _COARSE_TAGS["NOUN"],
    _TO: "TO",
}


def convert(
    tag_names: StringTable,
    tags: np.ndarray,
    lemmas: np.ndarray,
    relations: np.ndarray,
    heads: np.ndarray,
    lengths: np.ndarray,
) -> tuple[StringTable, np.ndarray]:
    """Make main verbs the heads of their clauses, in place, and return coarse tags.

    A tag that is not known stays as it is.
    """
    traits = np.array([sum(_matching(_TRAITS, name)) for name in tag_names], np.uint8)
    _reshape(traits.take(tags), lemmas, relations, heads, lengths)
    coarse = [next(iter(_matching(_COARSE_TAGS, name)), name) for name in tag_names]
    tags[(relations == _AUX) | (relations == _AUXPASS)] = len(coarse)
    return StringTable.from_strings([*coarse, "AUX"]), tags


def _matching(patterns: Mapping[T, str], tag: str) -> Iterable[T]:
    return (key for key, pattern in patterns.items() if re.fullmatch(pattern, tag))


@njit(nogil=True, cache=True)
def _reshape(
    traits: np.ndarray,
    lemmas: np.ndarray,
    relations: np.ndarray,
    heads: np.ndarray,
    lengths: np.ndarray,
) -> None:
    stop = 0
    for length in lengths:
        start, stop = stop, stop + length
        # In "has been eaten", each verb in turn takes the place of the one before it.
        for verb in range(start, stop):
            while relations[verb] == _VC and heads[verb]:
                auxiliary = verb + heads[verb]
                may_be_passive = traits[auxiliary] & _BE or lemmas[auxiliary] == _GET
                is_active = traits[auxiliary] & _HAVE_OR_MODAL or lemmas[auxiliary] == _DO
                is_taken = relations[auxiliary] == _AUX or relations[auxiliary] == _AUXPASS
                if is_taken or not (may_be_passive or is_active):
                    relations[verb] = _CONJ  # a second verb under one auxiliary
                    break
                for token in range(start, stop):
                    if heads[token] and token + heads[token] == auxiliary:
                        heads[token] = verb - token
                heads[verb] = auxiliary + heads[auxiliary] - verb if heads[auxiliary] else 0
                relations[verb] = relations[auxiliary]
                heads[auxiliary] = verb - auxiliary
                is_passive = may_be_passive and traits[verb] & _PARTICIPLE
                relations[auxiliary] = _AUXPASS if is_passive else _AUX

        for token in range(start, stop):
            head = token + heads[token]
            if relations[token] == _VMOD and traits[token] & _TO:
                relations[token] = _MARK
            elif relations[token] == _SBJ and _follows_its_noun(traits, relations, heads, head):
                relations[head] = _RELCL
        for token in range(start, stop):
            if traits[token] & _PARTICIPLE and _follows_its_noun(traits, relations, heads, token):
                relations[token] = _ACL


@njit(nogil=True, cache=True)
def _follows_its_noun(
    traits: np.ndarray, relations: np.ndarray, heads: np.ndarray, verb: int
) -> bool:
    if relations[verb] != _NMOD or heads[verb] >= 0:
        return False
    return traits[verb] & _VERB != 0 and traits[verb + heads[verb]] & _NOUN != 0
