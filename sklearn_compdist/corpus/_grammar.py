"""One set of relation kinds for the UD, spaCy and WaCky label schemes."""

from collections.abc import Sequence

import numpy as np
from numba import njit

(
    OTHER,
    SUBJECT,
    PASSIVE_SUBJECT,
    CLAUSAL_SUBJECT,
    OBJECT,
    INDIRECT_OBJECT,
    AGENT,
    PREPOSITION,
    PREPOSITION_OBJECT,
    RELATIVE_CLAUSE,
    NOUN_CLAUSE,
    CONJUNCT,
    MARKER,
    PASSIVE_MARKER,
    ADJECTIVE,
    COMPOUND,
    NOUN_MODIFIER,
) = range(17)

# Letter case matters: WaCky's NMOD is not UD's nmod.
_LABELS = {
    OTHER: "compound:prt compound:lvc compound:svc compound:redup nsubj:outer",
    SUBJECT: "nsubj SBJ",
    PASSIVE_SUBJECT: "nsubj:pass nsubjpass",
    CLAUSAL_SUBJECT: "csubj csubjpass",
    OBJECT: "obj dobj OBJ",
    INDIRECT_OBJECT: "iobj dative IOBJ",
    AGENT: "obl:agent obj:agent iobj:agent nmod:agent agent LGS",
    PREPOSITION: "prep",
    PREPOSITION_OBJECT: "pobj PMOD",
    RELATIVE_CLAUSE: "acl:relcl relcl rcmod",
    NOUN_CLAUSE: "acl",
    CONJUNCT: "conj COORD",
    MARKER: "aux mark",
    PASSIVE_MARKER: "aux:pass auxpass",
    ADJECTIVE: "amod",
    COMPOUND: "compound nn",
    NOUN_MODIFIER: "NMOD",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}


def relation_kinds(names: Sequence[str]) -> np.ndarray:
    """Return the kind of each label. An unlisted subtype has the kind of its main label."""
    labels = map(str.strip, names)
    kinds = [_KINDS.get(label, _KINDS.get(label.partition(":")[0], OTHER)) for label in labels]
    return np.array(kinds, np.uint8)


@njit(nogil=True, cache=True)
def sentence_bounds(places: np.ndarray, position: int) -> tuple[int, int]:
    """Return where the sentence around a position starts and stops."""
    stop = position + 1
    while stop < len(places) and places[stop]:
        stop += 1
    return position - places[position], stop
