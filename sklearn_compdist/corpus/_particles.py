"""Make a verb and its particle one word."""

import re
from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import Chunk
from sklearn_compdist.corpus.grammar import PARTICLE, relation_kinds
from sklearn_compdist.text import Interner, StringTable, join_tables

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
    labels = np.flatnonzero(relation_kinds(chunk.relation_names) == PARTICLE).astype(np.int32)
    if not len(labels):
        return chunk
    particles = np.flatnonzero(reduce(np.logical_or, (chunk.relations == x for x in labels)))
    particles = particles[chunk.heads[particles] != 0]
    verbs, firsts = np.unique(particles + chunk.heads[particles], return_index=True)
    types, n_types = chunk.types, len(chunk.types)
    codes = chunk.tokens[verbs].astype(np.int64) * n_types + chunk.tokens[particles[firsts]]
    pairs, pair_ids = np.unique(codes, return_inverse=True)
    verb_types, particle_types = (
        join_tables([types], ids[:, None]) for ids in np.divmod(pairs, n_types)
    )
    joined = StringTable.from_strings(list(map(_joined_type, verb_types, particle_types)))

    tokens = chunk.tokens.copy()
    tokens[verbs] = n_types + pair_ids
    text = np.concatenate([types.text, joined.text])
    offsets = np.concatenate([types.offsets, len(types.text) + joined.offsets[1:]])
    # Types that lost all their tokens go, and a joined type may equal another.
    used = _renumber_by_appearance(tokens, len(offsets) - 1)
    distinct = Interner(len(used), len(text))
    ids = distinct.add(text, offsets[used], offsets[used + 1] - 1)
    tokens = ids.take(tokens) if len(distinct) < len(used) else tokens
    return replace(chunk, types=distinct.table(), tokens=tokens)


@lru_cache(maxsize=2**14)
def _joined_type(verb: str, particle: str) -> str:
    form, lemma, tag = verb.split("\t")
    if tag.strip().upper() != "VERB":
        return verb
    lemma = particle_lemma(form if lemma in ("_", "") else lemma, particle.partition("\t")[0])
    return f"{form}\t{lemma}\t{tag}"


@kernel
def _renumber_by_appearance(ids: np.ndarray, n_ids: int) -> np.ndarray:
    """Renumber in place, and return the old id of each new one."""
    new_ids, old_ids, size = np.full(n_ids, -1, np.int32), np.empty(n_ids, np.int64), 0
    for i in range(len(ids)):
        old = uint64(ids[i])
        if new_ids[old] < 0:
            new_ids[old], old_ids[size] = size, ids[i]
            size += 1
        ids[i] = new_ids[old]
    return old_ids[:size]
