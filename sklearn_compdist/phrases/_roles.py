"""From a parse to what is composed: each word's role, and the word that it joins."""

from dataclasses import replace

import numpy as np

from sklearn_compdist.corpus import grammar
from sklearn_compdist.phrases._phrase import ROLES
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.text import CONTENT_TAGS, TAGS

_NOUNS = ("NOUN", "PROPN")
# The role for a kind of relation, the tags of the word and the tags of its head.
_RULES = [
    ("noun", None, _NOUNS, TAGS),
    ("verb", None, ("VERB",), TAGS),
    ("subject", (grammar.SUBJECT, grammar.AGENT), _NOUNS, ("VERB",)),
    ("object", (grammar.OBJECT, grammar.PASSIVE_SUBJECT), _NOUNS, ("VERB",)),
    ("indirect_object", (grammar.INDIRECT_OBJECT,), _NOUNS, ("VERB",)),
    ("adjective", (grammar.ADJECTIVE, grammar.NOUN_KERNEL), ("ADJ",), _NOUNS),
    ("modifier", (grammar.COMPOUND,), _NOUNS, _NOUNS),
]
_ROLE_TABLE = np.full((256, len(TAGS), len(TAGS)), ROLES.index("word"), np.uint8)
for _role, _kinds, *_tags in _RULES:
    _indices = (list(map(TAGS.index, tags)) for tags in _tags)
    _ROLE_TABLE[np.ix_(_kinds or range(256), *_indices)] = ROLES.index(_role)


def assign_roles(trees: Trees, joined_particles: np.ndarray) -> Trees:
    """Keep the content words or, in a text with none, its other words."""
    words = np.arange(len(trees.heads))
    heads, kinds = words + trees.heads, grammar.relation_kinds(trees.label_names)[trees.labels]
    is_word = np.array([any(map(str.isalnum, form)) for form in trees.forms])[trees.form_ids]
    is_kept = is_word & np.isin(TAGS, (*CONTENT_TAGS, "PROPN", "X"))[trees.tags]
    is_kept[joined_particles] = False
    for stand_ins in (is_word, np.isin(words, trees.starts)):
        is_bare = ~np.logical_or.reduceat(is_kept, trees.starts[:-1])
        is_kept |= stand_ins & is_bare.repeat(trees.lengths)
    # The noun of "by" or "to" has the relation of its preposition.
    kinds = np.where(kinds == grammar.PREPOSITION_OBJECT, kinds[heads], kinds)
    governors = nearest_kept(heads, is_kept)
    kinds[governors == words] = grammar.OTHER
    roles = _ROLE_TABLE[kinds, trees.tags, trees.tags[governors]] * is_kept
    return replace(trees, roles=roles, governors=(governors - words).astype(np.int32))


def nearest_kept(heads: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """Each word's nearest kept ancestor. The first kept word stands in for a root that is not."""
    governors = heads
    for _ in range(len(heads).bit_length()):  # Each round doubles the steps up the tree.
        if not (climbs := ~is_kept[governors] & (governors[governors] != governors)).any():
            break
        governors = np.where(climbs, governors[governors], governors)
    orphans = np.flatnonzero(is_kept & ~is_kept[governors])
    _, firsts, roots = np.unique(governors[orphans], return_index=True, return_inverse=True)
    governors = governors.copy()
    governors[orphans] = orphans[firsts][roots]
    return governors
