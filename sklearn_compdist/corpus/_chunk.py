"""What every reader yields, and the limits that it enforces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sklearn_compdist.text import Interner, StringTable, distinct_rows, join_tables

MAX_SENTENCE_TOKENS = 2**15 - 1  # a head is an int16 offset
MAX_SENTENCE_BYTES = 2**25
MAX_LINE_BYTES = 2**20
MAX_LABEL_BYTES = 64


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


def concatenate(chunks: Sequence[Chunk]) -> Chunk:
    """Join chunks into one."""
    if len(chunks) == 1:
        return chunks[0]
    types, names = Interner(), Interner()
    no_ids, no_numbers = np.zeros(0, np.int32), np.zeros(0, np.int16)
    tokens = [types.add_table(chunk.types).take(chunk.tokens) for chunk in chunks]
    relations = [names.add_table(chunk.relation_names).take(chunk.relations) for chunk in chunks]
    return Chunk(
        types=types.table(),
        relation_names=names.table(),
        tokens=np.concatenate([no_ids, *tokens]),
        relations=np.concatenate([no_ids, *relations]),
        heads=np.concatenate([no_numbers, *(chunk.heads for chunk in chunks)]),
        sentence_lengths=np.concatenate([no_numbers, *(c.sentence_lengths for c in chunks)]),
    )


def encode(*columns: tuple[StringTable, np.ndarray]) -> tuple[StringTable, np.ndarray]:
    """Join columns, each a table and ids into it, with tabs, and number the distinct rows.

    The given tables may repeat strings, in any order.
    """
    ids, rows = distinct_rows(np.column_stack([ids.astype(np.int32) for _, ids in columns]))
    joined = join_tables([table for table, _ in columns], rows)
    distinct = Interner()
    ids = distinct.add_table(joined).take(ids)
    return distinct.table(), ids


def clean(texts: Iterable[str]) -> StringTable:
    """Make a table of tokens from outside, which may hold the characters that separate ours."""
    return StringTable.from_strings([text.replace("\t", " ").replace("\n", " ") for text in texts])
