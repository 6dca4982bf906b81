"""Find the words of trees in a lexicon."""

import re
from dataclasses import replace

import numpy as np

from sklearn_compdist._arrays import for_each_distinct
from sklearn_compdist.corpus import grammar, particle_lemma
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._phrase import ROLE_TAGS, ROLES
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.text import TAGS

_VERB = TAGS.index("VERB")


def find_phrase_words(trees: Trees, lexicon: Lexicon) -> Trees:
    """Give rows to the words of Phrases, which are lemmas."""
    rows = for_each_distinct(
        lambda form, role: _find_in_role(lexicon, trees.forms[form], ROLES[role]),
        trees.form_ids,
        trees.roles,
    )
    return replace(trees, rows=rows)


def find_text_words(trees: Trees, lexicon: Lexicon, lemma_ids: np.ndarray) -> Trees:
    """Give rows to tokens: by the lemma where there is one with a vector, and else by the form."""
    forms = trees.forms
    rows = lexicon.find_forms(forms, trees.form_ids, trees.tags)
    if len(words := np.flatnonzero(lemma_ids >= 0)):
        by_lemma = for_each_distinct(
            lambda lemma, tag: lexicon.find(f"{forms[lemma]}/{TAGS[tag]}"),
            lemma_ids[words],
            trees.tags[words],
        )
        rows[words] = np.where(by_lemma >= 0, by_lemma, rows[words])
    return replace(trees, rows=rows)


def join_particles(trees: Trees, lexicon: Lexicon) -> tuple[Trees, np.ndarray]:
    """Make "gave ... up" the one word "give up", if that has a vector; list such particles."""
    particles = np.flatnonzero(
        grammar.relation_kinds(trees.label_names)[trees.labels] == grammar.PARTICLE
    )
    if not len(particles):
        return trees, particles
    particles = particles[trees.tags[particles + trees.heads[particles]] == _VERB]
    verbs, rows = particles + trees.heads[particles], trees.rows.copy()

    def find(row: int, particle: int) -> int:
        verb = lexicon.words[row - 1].removesuffix("/VERB") if row else ""
        return lexicon.find(particle_lemma(verb, trees.forms[particle]), "VERB") if row else -1

    joined = for_each_distinct(find, rows[verbs] + 1, trees.form_ids[particles])
    rows[verbs[joined >= 0]] = joined[joined >= 0]
    return replace(trees, rows=rows), particles[joined >= 0]


def _find_in_role(lexicon: Lexicon, word: str, role: str) -> int:
    """Taggers see some adjectives as nouns or participles, and split "win-over" in two."""
    if (row := lexicon.find(word, ROLE_TAGS[role]) if word else -1) >= 0:
        return row
    readings = [(word, "NOUN"), (word, "VERB")] if role == "adjective" else []
    if ROLE_TAGS[role] == "VERB" and (parts := re.fullmatch(r"(\w+)[- ](\w+)", word)):
        readings += [(f"{parts[1]} {parts[2]}", "VERB")]
        readings += [(parts[1], "VERB")] if lexicon.find(parts[2], "ADP") >= 0 else []
    return next((row for reading in readings if (row := lexicon.find(*reading)) >= 0), -1)
