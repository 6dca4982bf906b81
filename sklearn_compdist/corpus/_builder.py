"""Merge any reader's chunks into the stored columns."""

import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel
from sklearn_compdist._parallel import meanwhile, parallel_stream
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus._chunk import Chunk, Notes
from sklearn_compdist.corpus._index import build_index
from sklearn_compdist.corpus._particles import join_particles
from sklearn_compdist.corpus._reading import Reading, Task
from sklearn_compdist.corpus._vocabulary import build_vocabulary
from sklearn_compdist.corpus._writer import Writer, read_array
from sklearn_compdist.exceptions import CorpusError, FormatError
from sklearn_compdist.text import Interner, StringTable

MAX_RELATIONS = 2**16


def build(reading: Reading, writer: Writer, n_jobs: int | None) -> dict[str, Any]:
    """Write every array of a corpus, holding only its types in memory; return its annotation."""
    scratch = writer.folder / "unpacked"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        tasks = _skip_finished(reading.tasks(scratch), writer)
        columns = _Columns(writer)
        _read(tasks, reading, columns)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    if not writer.length("tokens"):
        raise CorpusError("The corpus is empty: its text holds no words.")

    types = columns.types.table()
    vocabulary, tag_names, spellings = build_vocabulary(types, columns.type_counts[: len(types)])
    writer.append(**vocabulary)
    with meanwhile(lambda: writer.append(**spellings()), n_jobs):
        build_index(writer, n_jobs)
    return {**columns.state(), "tag_names": tag_names}


def _skip_finished(tasks: Iterator[Task], writer: Writer) -> Iterator[Task]:
    """Keep what an interrupted run made of the same input, and return the other tasks."""
    for task in tasks:
        if not writer.replay(task.key):
            tasks = chain([task], tasks)
            break
        _remove_scratch(task)
    writer.truncate()
    return tasks


def _read(tasks: Iterator[Task], reading: Reading, columns: "_Columns") -> None:
    started: deque[Task] = deque()

    def start(task: Task) -> Task:
        started.append(task)
        return task

    chunks = parallel_stream(_make_chunk, map(start, tasks), reading.n_jobs, reading.prefer)
    with closing(chunks):
        for chunk in progress(chunks, "Reading", unit="chunk"):
            task = started.popleft()
            if isinstance(chunk, FormatError):
                raise chunk
            columns.append(chunk)
            if task.key is not None:
                columns.writer.checkpoint(task.key, columns.state())
            _remove_scratch(task)


def _make_chunk(task: Task) -> Chunk | FormatError:
    """Run a task. Its error is returned, so that of several the first in the text is raised."""
    try:
        return join_particles(task.run())
    except FormatError as error:
        return error


def _remove_scratch(task: Task) -> None:
    for file in task.scratch_files:
        file.unlink()


class _Columns:
    """The arrays that grow with each chunk, starting from what the writer holds."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.types, self.relation_names = Interner(), Interner()
        self.is_parsed = False
        if writer.state is None:
            bounds = ("sentence_starts", "type_offsets", "header_offsets", "contraction_offsets")
            writer.append(**dict.fromkeys(bounds, np.array([0])))
        else:
            self.is_parsed = writer.state["is_parsed"]
            self.relation_names.add_table(StringTable.from_strings(writer.state["relation_names"]))
            text, offsets = (read_array(writer.folder, n) for n in ("type_text", "type_offsets"))
            self.types.add_table(StringTable(text, offsets))
        self.type_counts = np.zeros(len(self.types), np.int64)
        for tokens in writer.pieces("tokens"):
            self.type_counts += np.bincount(tokens, minlength=len(self.types))

    def state(self) -> dict[str, Any]:
        return {"is_parsed": self.is_parsed, "relation_names": list(self.relation_names.table())}

    def append(self, chunk: Chunk) -> None:
        n_known = len(self.types)
        type_ids = self.types.add_table(chunk.types)
        relation_ids = self.relation_names.add_table(chunk.relation_names)
        if len(self.relation_names) > MAX_RELATIONS:
            raise CorpusError(f"The corpus has over {MAX_RELATIONS:,} distinct relation labels.")
        if len(self.types) > len(self.type_counts):
            self.type_counts = np.pad(self.type_counts, (0, len(self.types)))

        tokens = np.empty(len(chunk.tokens), np.int32)
        relations, places = np.empty((2, len(tokens)), np.uint16)
        counts = np.zeros(len(type_ids), np.int64)
        local = chunk.tokens, chunk.relations, chunk.sentence_lengths
        _renumber(*local, type_ids, relation_ids, tokens, relations, places, counts)
        self.type_counts[type_ids] += counts
        self.is_parsed = self.is_parsed or bool(chunk.heads.any())

        types, n_before = self.types.table(), self.writer.length("tokens")
        self.writer.append(
            tokens=tokens,
            relations=relations,
            heads=chunk.heads,
            places=places,
            gaps=chunk.gaps,
            sentence_starts=n_before + np.cumsum(chunk.sentence_lengths, dtype=np.int64),
            type_text=types.text[types.offsets[n_known] :],
            type_offsets=types.offsets[n_known + 1 :],
            **self._note_arrays("header", chunk.headers, n_before),
            **self._note_arrays("contraction", chunk.contractions, n_before),
        )

    def _note_arrays(self, name: str, notes: Notes, n_before: int) -> dict[str, np.ndarray]:
        if not len(notes.positions):
            return {}
        return {
            f"{name}_positions": n_before + notes.positions,
            f"{name}_text": notes.strings.text,
            f"{name}_offsets": self.writer.length(f"{name}_text") + notes.strings.offsets[1:],
        }


@kernel
def _renumber(
    local_tokens: np.ndarray,
    local_relations: np.ndarray,
    lengths: np.ndarray,
    type_ids: np.ndarray,
    relation_ids: np.ndarray,
    tokens: np.ndarray,
    relations: np.ndarray,
    places: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Give a chunk the ids of the corpus, count its types, and place each token in its sentence."""
    start = 0
    for length in lengths:
        for place in range(length):
            i = uint64(start + place)
            tokens[i] = type_ids[uint64(local_tokens[i])]
            counts[uint64(local_tokens[i])] += 1
            relations[i] = relation_ids[uint64(local_relations[i])]
            places[i] = place
        start += length
