"""Merge any reader's chunks into the stored columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sklearn_compdist.corpus._chunk import Chunk
from sklearn_compdist.corpus._index import build_index
from sklearn_compdist.corpus._storage import Writer
from sklearn_compdist.corpus._strings import Interner
from sklearn_compdist.corpus._vocabulary import build_vocabulary
from sklearn_compdist.exceptions import CorpusError

MAX_RELATIONS = 2**16


def build(chunks: Iterable[Chunk], writer: Writer, n_jobs: int | None) -> dict[str, Any]:
    """Write every array of a corpus, holding only its types in memory; return its annotation."""
    types, relation_names = Interner(), Interner()
    type_counts = np.zeros(0, np.int64)
    n_tokens = 0
    is_parsed = False

    writer.append(sentence_starts=np.array([0]))
    for chunk in chunks:
        type_ids = types.add_table(chunk.types)
        relation_ids = relation_names.add_table(chunk.relation_names).astype(np.uint16)
        if len(relation_names) > MAX_RELATIONS:
            raise CorpusError(f"The corpus has over {MAX_RELATIONS:,} distinct relation labels.")
        if len(types) > len(type_counts):
            type_counts = np.pad(type_counts, (0, len(types)))
        type_counts[type_ids] += np.bincount(chunk.tokens, minlength=len(type_ids))
        stops = np.cumsum(chunk.sentence_lengths, dtype=np.int64)
        writer.append(
            tokens=type_ids.take(chunk.tokens),
            relations=relation_ids.take(chunk.relations),
            heads=chunk.heads,
            places=_places(stops, chunk.sentence_lengths),
            sentence_starts=n_tokens + stops,
        )
        n_tokens += len(chunk.tokens)
        is_parsed = is_parsed or bool(chunk.heads.any())
    if n_tokens == 0:
        raise CorpusError("The corpus is empty: its files hold no words.")

    table = types.table()
    vocabulary, tag_names = build_vocabulary(table, type_counts[: len(table)])
    writer.append(type_text=table.text, type_offsets=table.offsets, **vocabulary)
    n_words = len(vocabulary["word_counts"])
    for piece in build_index(writer.map("tokens"), writer.map("type_words"), n_words, n_jobs):
        writer.append(**piece)
    return {
        "is_parsed": is_parsed,
        "relation_names": list(relation_names.table()),
        "tag_names": tag_names,
    }


def _places(stops: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return each token's place in its sentence. The arithmetic wraps at 2**16, harmlessly."""
    starts = np.repeat((stops - lengths).astype(np.uint16), lengths)
    return np.arange(len(starts), dtype=np.uint32).astype(np.uint16) - starts
