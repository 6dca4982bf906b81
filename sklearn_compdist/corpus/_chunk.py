"""What every reader yields, and the limits that it enforces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from sklearn_compdist.text import Interner, StringTable, join_tables, number_rows

MAX_SENTENCE_TOKENS = 2**15 - 1  # a head is an int16 offset
MAX_SENTENCE_BYTES = 2**25
MAX_LINE_BYTES = 2**20
MAX_LABEL_BYTES = 64

# What follows a token: whitespace, nothing, what the source does not tell, or the next word of
# a contraction, which is spelled unlike its words, as "du" is unlike "de le".
SPACED, GLUED, UNKNOWN, CONTRACTED = range(4)


class Notes(NamedTuple):
    """Strings that stand before some tokens, in order."""

    positions: np.ndarray
    strings: StringTable


def notes(positions: Sequence[int] | np.ndarray, strings: Sequence[str]) -> Notes:
    """Make notes of the strings that are not empty."""
    kept = np.asarray(positions, np.int64)[np.fromiter(map(bool, strings), bool, len(strings))]
    return Notes(kept, StringTable.from_strings(list(compress(strings, strings))))


NO_NOTES = notes([], [])


def join_notes(parts: Sequence[Notes], shifts: Sequence[int] | np.ndarray) -> Notes:
    """Put notes end to end, moving the positions of each part by its shift."""
    positions = [part.positions + shift for part, shift in zip(parts, shifts, strict=True)]
    lines = b"".join(part.strings.text.data for part in parts).decode()
    return Notes(np.concatenate([NO_NOTES.positions, *positions]), StringTable.from_lines(lines))


@dataclass(frozen=True)
class Chunk:
    """Whole sentences, encoded against tables of their own.

    Both tables are in order of first appearance, which makes the merged corpus the same
    wherever the text was cut.
    """

    types: StringTable  # distinct "form<TAB>lemma<TAB>tag", with "_" for what is not known
    relation_names: StringTable
    tokens: np.ndarray  # ids into types
    relations: np.ndarray  # ids into relation_names
    heads: np.ndarray  # offsets to the head, 0 for none
    sentence_lengths: np.ndarray
    gaps: np.ndarray  # uint8: SPACED, GLUED, UNKNOWN or CONTRACTED
    headers: Notes = NO_NOTES  # each starts a document
    contractions: Notes = NO_NOTES  # the spelling of each


def concatenate(chunks: Sequence[Chunk]) -> Chunk:
    """Join chunks into one."""
    if len(chunks) == 1:
        return chunks[0]
    types, names = Interner(), Interner()
    no_ids, no_numbers = np.zeros(0, np.int32), np.zeros(0, np.int16)
    tokens = [types.add_table(chunk.types).take(chunk.tokens) for chunk in chunks]
    relations = [names.add_table(chunk.relation_names).take(chunk.relations) for chunk in chunks]
    shifts = np.cumsum([0, *(len(chunk.tokens) for chunk in chunks)])[:-1]
    return Chunk(
        types=types.table(),
        relation_names=names.table(),
        tokens=np.concatenate([no_ids, *tokens]),
        relations=np.concatenate([no_ids, *relations]),
        heads=np.concatenate([no_numbers, *(chunk.heads for chunk in chunks)]),
        sentence_lengths=np.concatenate([no_numbers, *(c.sentence_lengths for c in chunks)]),
        gaps=np.concatenate([np.zeros(0, np.uint8), *(chunk.gaps for chunk in chunks)]),
        headers=join_notes([chunk.headers for chunk in chunks], shifts),
        contractions=join_notes([chunk.contractions for chunk in chunks], shifts),
    )


def encode(*columns: tuple[StringTable, np.ndarray]) -> tuple[StringTable, np.ndarray]:
    """Join columns, each a table and ids into it, with tabs, and number the distinct rows.

    The given tables may repeat strings, in any order.
    """
    ids, rows = number_rows(np.column_stack([ids.astype(np.int32) for _, ids in columns]))
    joined = join_tables([table for table, _ in columns], rows)
    distinct = Interner()
    ids = distinct.add_table(joined).take(ids)
    return distinct.table(), ids


def clean(texts: Iterable[str]) -> StringTable:
    """Make a table of tokens from outside, which may hold the characters that separate ours."""
    return StringTable.from_strings([text.replace("\t", " ").replace("\n", " ") for text in texts])
