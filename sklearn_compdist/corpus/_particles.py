"""Make a verb and its particle one word."""

import re
from dataclasses import replace

import numpy as np
from numba import njit, uint64

from sklearn_compdist.corpus._chunk import Chunk
from sklearn_compdist.corpus._grammar import PARTICLE, relation_kinds
from sklearn_compdist.corpus._strings import Interner, StringTable

_GERMAN_OR_DUTCH_INFINITIVE = re.compile(r"(en|e[lr]n|aan|tun|sein|zijn)$")
# These tell "open up" and "listen in" from such infinitives.
_ENGLISH_PARTICLES = re.compile(
    "about|across|ahead|along|apart|a?round|aside|away|back|by|down|forth|forward|in|off|on"
    "|open|out|over|through|to|together|up|upon"
)


def particle_lemma(verb: str, particle: str) -> str:
    """Return the lemma of a verb with its particle, as a dictionary has it.

    >>> particle_lemma("give", "up"), particle_lemma("fangen", "an")
    ('give up', 'anfangen')
    """
    verb, particle = verb.strip().lower(), particle.strip().lower()
    # Some lemmatisers have joined the two already.
    if verb.endswith((f" {particle}", f"_{particle}")) or verb.startswith(f"{particle}_"):
        return verb
    if _ENGLISH_PARTICLES.fullmatch(particle) or not _GERMAN_OR_DUTCH_INFINITIVE.search(verb):
        return f"{verb} {particle}"
    return verb if verb.startswith(particle) else particle + verb


def join_particles(chunk: Chunk) -> Chunk:
    """Give each verb that has a particle the lemma of the two. Of several, the first counts."""
    is_particle = relation_kinds(chunk.relation_names) == PARTICLE
    if not is_particle.any():
        return chunk
    particles = np.flatnonzero(is_particle.take(chunk.relations))
    particles = particles[chunk.heads[particles] != 0]
    verbs, firsts = np.unique(particles + chunk.heads[particles], return_index=True)
    types, n_types = chunk.types, len(chunk.types)
    codes = chunk.tokens[verbs].astype(np.int64) * n_types + chunk.tokens[particles[firsts]]
    pairs, pair_ids = np.unique(codes, return_inverse=True)
    joined = StringTable.from_strings(
        [_joined_type(types[pair // n_types], types[pair % n_types]) for pair in pairs.tolist()]
    )

    tokens = chunk.tokens.copy()
    tokens[verbs] = n_types + pair_ids
    text = np.concatenate([types.text, joined.text])
    offsets = np.concatenate([types.offsets, len(types.text) + joined.offsets[1:]])
    used = _in_order_of_appearance(tokens, len(offsets) - 1)
    distinct, ids = Interner(len(used), len(text)), np.empty(len(offsets) - 1, np.int32)
    ids[used] = distinct.add(text, offsets[used], offsets[used + 1] - 1)
    return replace(chunk, types=distinct.table(), tokens=ids.take(tokens))


def _joined_type(verb: str, particle: str) -> str:
    form, lemma, tag = verb.split("\t")
    if tag.strip().upper() != "VERB":
        return verb
    lemma = particle_lemma(form if lemma in ("_", "") else lemma, particle.partition("\t")[0])
    return f"{form}\t{lemma}\t{tag}"


@njit(nogil=True, cache=True)
def _in_order_of_appearance(ids: np.ndarray, n_ids: int) -> np.ndarray:
    is_new, distinct, size = np.ones(n_ids, np.uint8), np.empty(n_ids + 1, np.int64), 0
    for value in ids:
        distinct[uint64(size)] = value  # kept only if the next line moves on
        size += is_new[uint64(value)]
        is_new[uint64(value)] = 0
    return distinct[:size]
