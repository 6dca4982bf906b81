"""One set of relation kinds for the UD, spaCy, TIGER and WaCky label schemes."""

from collections.abc import Sequence

import numpy as np

from sklearn_compdist._kernels import kernel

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
    NOUN_KERNEL,  # TIGER's label for a noun's determiner or adjective, and a preposition's noun
    PARTICLE,
    CASE,  # a preposition that depends on its noun
    OBLIQUE,
    OBLIQUE_ARGUMENT,
    OPEN_CLAUSE,  # a verb whose subject is an argument of the verb above it
    VERB_COMPLEMENT,  # TIGER's label for a verb under an auxiliary or under another verb
    CAUSATIVE,  # "le vent fait" in "le vent fait claquer le volet"
) = range(25)

# Letter case matters: WaCky's NMOD is not UD's nmod.
_LABELS = {
    OTHER: "compound:lvc compound:svc compound:redup nsubj:outer",
    SUBJECT: "nsubj sb SBJ SUB",
    PASSIVE_SUBJECT: "nsubj:pass nsubjpass",
    CLAUSAL_SUBJECT: "csubj csubjpass",
    OBJECT: "obj dobj oa OBJ",
    INDIRECT_OBJECT: "iobj dative da IOBJ",
    AGENT: "obl:agent obj:agent iobj:agent nmod:agent agent sbp LGS",
    PREPOSITION: "prep",
    PREPOSITION_OBJECT: "pobj PMOD",
    RELATIVE_CLAUSE: "acl:relcl relcl rcmod rc",
    NOUN_CLAUSE: "acl",
    CONJUNCT: "conj cd cj COORD",
    MARKER: "aux mark pm",
    PASSIVE_MARKER: "aux:pass auxpass",
    ADJECTIVE: "amod",
    COMPOUND: "compound nn",
    NOUN_MODIFIER: "NMOD",
    NOUN_KERNEL: "nk",
    PARTICLE: "compound:prt prt svp PRT",
    CASE: "case",
    OBLIQUE: "obl nmod",
    OBLIQUE_ARGUMENT: "obl:arg",
    OPEN_CLAUSE: "xcomp",
    VERB_COMPLEMENT: "oc",
    CAUSATIVE: "nsubj:caus csubj:caus aux:caus",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}


def relation_kinds(names: Sequence[str]) -> np.ndarray:
    """Return the kind of each label. An unlisted subtype has the kind of its main label."""
    labels = map(str.strip, names)
    kinds = [_KINDS.get(label, _KINDS.get(label.partition(":")[0], OTHER)) for label in labels]
    return np.array(kinds, np.uint8)


@kernel(inline="always")
def is_preposition_object(kind: int, has_preposition_as_head: bool) -> bool:
    """Tell whether a token is the noun that depends on a preposition."""
    return kind == PREPOSITION_OBJECT or (kind == NOUN_KERNEL and has_preposition_as_head)


@kernel
def sentence_bounds(places: np.ndarray, position: int) -> tuple[int, int]:
    """Return where the sentence around a position starts and stops."""
    stop = position + 1
    while stop < len(places) and places[stop]:
        stop += 1
    return position - places[position], stop
