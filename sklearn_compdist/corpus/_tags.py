"""Turn the tags of well-known taggers into the coarse tags of Universal Dependencies."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sklearn_compdist.text import TAGS

UNIVERSAL = "universal"

# For each tag set, a regular expression for the tags behind each coarse tag.
_TAG_SETS = {
    UNIVERSAL: {tag: tag for tag in TAGS},
    # The Penn Treebank, and its variants in OntoNotes, TreeTagger and Sketch Engine.
    "english": {
        "NOUN": "(NN|NNP|NP)S?Z?",
        "VERB": "V[BDHV][DGNPZ]?",
        "AUX": "MD|BES|HVS",
        "ADJ": "JJ[RS]?|AFX",
        "ADV": "RB[RS]?|WRB",
        "PRON": r"(PRP|PP|WP)[$Z]?|WDT|EX",
        "DET": "P?DT",
        "ADP": "IN|RP",
        "SCONJ": "IN/that",
        "CCONJ": "CC",
        "NUM": "CDZ?",
        "PART": "TO|POS",
        "INTJ": "UH",
        "SYM": "SYM|[$#]",
        "X": "FW|LS|ADD|GW|XX",
        "PUNCT": r"SENT|HYPH|NFP|-[LR][RSC]B-|\W+",
    },
    # The Stuttgart-Tübingen tag set, STTS.
    "german": {
        "NOUN": "NN|NN?E",
        "VERB": "VV(FIN|IMP|INF|IZU|PP)",
        "AUX": "V[AM](FIN|IMP|INF|PP)",
        "ADJ": "ADJ[AD]",
        "ADV": "ADV|P(RO|W)?AV",
        "PRON": "P(D|I|POS|REL|W)S|PPER|PRF",
        "DET": "ART|P(D|ID?|POS|REL|W)AT",
        "ADP": "APPR(ART)?|APPO|APZR|PTKVZ",
        "SCONJ": "KOU[IS]",
        "CCONJ": "KON|KOKOM",
        "NUM": "CARD",
        "PART": "PTK(A|ANT|NEG|ZU)",
        "INTJ": "ITJ",
        "X": "FM|XY|TRUNC",
        "PUNCT": r"\$[.,(]",
    },
    # TreeTagger's French, and its Italian by Achim Stein and by Marco Baroni (itWaC).
    "romance": {
        "NOUN": "NOM|NAM|NPR|NOUN",
        "VERB": "VER2?(:.*)?",
        "AUX": "AUX:.*",
        "ADJ": "ADJ",
        "ADV": "ADV(:.*)?|NEG",
        "PRON": "PRO(:.*)?|CLI|CHE|WH",
        "DET": "DET:.*|ART",
        "ADP": "PR[EP](:det)?|ARTPRE",
        "CCONJ": "KON|CON",
        "NUM": "NUM",
        "INTJ": "INT",
        "SYM": "SYM",
        "X": "ABR|NOCAT|FW|LS",
        "PUNCT": "SENT|PUN(:.*)?|PON",
    },
}


def coarse_tag(tag: str, tag_set: str = UNIVERSAL) -> str:
    """Return the universal tag for a tagger's tag, or the tag itself if it is not known.

    `tag_set` is tried first. It matters for ``PRP``, an English pronoun or a French preposition.
    """
    found = (_look_up(tag, name) for name in (tag_set, *_TAG_SETS))
    return next(filter(None, found), tag)


def is_known_tag(tag: str) -> bool:
    """Tell whether any of the tag sets has this tag."""
    return any(_look_up(tag, name) for name in _TAG_SETS)


def choose_tag_set(tags: Iterable[str]) -> str:
    """Name the tag set that has most of these tags."""
    tags = list(tags)
    return max(_TAG_SETS, key=lambda name: sum(bool(_look_up(tag, name)) for tag in tags))


@lru_cache(maxsize=4096)
def _look_up(tag: str, tag_set: str) -> str | None:
    patterns = _TAG_SETS[tag_set].items()
    return next((coarse for coarse, pattern in patterns if re.fullmatch(pattern, tag)), None)
