"""Reading as a series of tasks, each of which gives one chunk."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sklearn_compdist._fingerprint import code_version, fingerprint
from sklearn_compdist.corpus._chunk import Chunk, concatenate, join_notes, notes
from sklearn_compdist.corpus._formats import check_format
from sklearn_compdist.corpus._headers import FILE, header, row_headers
from sklearn_compdist.corpus._paths import Paths
from sklearn_compdist.corpus._selection import select_files
from sklearn_compdist.corpus._sources import Boundary, Span, TextFile, read_as_utf8


class Task(NamedTuple):
    """The making of one chunk."""

    run: Callable[[], Chunk]
    key: str | None = None  # equal keys give equal chunks; None if that cannot be known
    scratch_files: tuple[Path, ...] = ()


class Reading(NamedTuple):
    """The tasks that read a corpus, given a scratch folder, and how to run them."""

    tasks: Callable[[Path], Iterator[Task]]
    n_jobs: int | None
    prefer: str = "threads"


@dataclass(frozen=True)
class Reader:
    """How to read one file. Its repr tells it from any reader that gives other chunks."""

    chunk_bytes: ClassVar[int] = 2**24

    @property
    def boundaries(self) -> Sequence[Boundary]:
        """Where the file may be cut, best first."""
        raise NotImplementedError

    def split(self, source: TextFile, scratch: Path) -> Iterator[Span]:
        """Cut a file into the spans that `read` takes."""
        return source.split(self.chunk_bytes, self.boundaries, scratch)

    def read(self, span: Span) -> Chunk:
        raise NotImplementedError


class _Part(NamedTuple):
    """A span, its reader, and the name of its file in the table of documents."""

    reader: Reader
    span: Span
    name: str


def file_tasks(
    paths: Paths,
    format: str,
    encoding: str | None,
    choose_reader: Callable[[TextFile, str], Reader],
    *,
    resumable: bool = True,
) -> Callable[[Path], Iterator[Task]]:
    """Find and check the files at once. `choose_reader` gets each, and its first lines."""
    selection = select_files(paths, format, encoding)
    if selection.left_out:
        warnings.warn(selection.describe_left_out(), stacklevel=4)
    files = []
    for path, name in zip(selection.files, _short_names(selection.files), strict=True):
        source = TextFile.inspect(path, encoding)
        check_format(path, head := source.head(), format)
        files.append((source, choose_reader(source, head), name))
    return partial(_tasks, files, resumable)


def _short_names(paths: Sequence[Path]) -> list[str]:
    """Name files from the deepest folder that holds them all."""
    parts = [path.absolute().parts for path in paths]
    levels = zip(*(each[:-1] for each in parts), strict=False)
    n_shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [os.fsencode("/".join(each[n_shared:])).decode(errors="replace") for each in parts]


def _tasks(
    files: list[tuple[TextFile, Reader, str]], resumable: bool, scratch: Path
) -> Iterator[Task]:
    """Cut up large files and gather small ones."""
    batch: list[_Part] = []
    size = 0
    for source, reader, name in files:
        for span in reader.split(source, scratch):
            batch.append(_Part(reader, span, name))
            size += span.stop - span.start
            if 2 * size >= reader.chunk_bytes or not span.is_whole:
                yield _task(batch, resumable)
                batch, size = [], 0
    if batch:
        yield _task(batch, resumable)


def _task(batch: list[_Part], resumable: bool) -> Task:
    inputs: list[Any] = [code_version()]
    for reader, (source, start, stop, *_), name in batch:
        encoding = source.encoding if source.is_encoding_known else None
        inputs += [repr((reader, str(source.path), name, encoding, source.version, start, stop))]
    copies = tuple(part.span.copy for part in batch if part.span.copy)
    return Task(partial(_read, batch), fingerprint(inputs) if resumable else None, copies)


def _read(batch: list[_Part]) -> Chunk:
    chunks = []
    for reader, span, name in batch:
        chunk = read_as_utf8(reader.read, span)
        if span.start == 0:
            first = notes([0], [header(FILE, {FILE: name})])
            chunk = replace(chunk, headers=join_notes([first, chunk.headers], [0, 0]))
        chunks.append(chunk)
    return concatenate(chunks)


class Metadata:
    """Hands out a header for each of the user's texts, and checks that their numbers agree."""

    def __init__(self, metadata: Any, default: str) -> None:
        """With no metadata, each text gets the `default` header, which may be empty."""
        is_records = isinstance(metadata, list) and all(isinstance(x, dict) for x in metadata)
        if not (
            metadata is None
            or is_records
            or isinstance(metadata, dict)
            or hasattr(metadata, "columns")
        ):
            raise TypeError(
                "metadata must be a DataFrame, a dict of columns or a list of dicts, "
                f"not {metadata!r:.40}."
            )
        if isinstance(metadata, dict):
            shapes = {np.array(column, object).shape[:1] for column in metadata.values()}
            if len(shapes) > 1 or () in shapes:
                raise ValueError("Each column of metadata must be a list of the same length.")
        self._headers = None if metadata is None else row_headers(metadata)
        self._default, self._n_taken = default, 0

    def take(self, n_texts: int) -> list[str]:
        if self._headers is None:
            return [self._default] * n_texts
        start, self._n_taken = self._n_taken, self._n_taken + n_texts
        if self._n_taken > len(self._headers):
            raise ValueError(f"metadata has {len(self._headers)} rows, and there are more texts.")
        return self._headers[start : self._n_taken]

    def check_all_taken(self) -> None:
        if self._headers is not None and self._n_taken < len(self._headers):
            raise ValueError(f"metadata has {len(self._headers)} rows for {self._n_taken} texts.")


def in_memory(chunks: Iterable[Chunk]) -> Reading:
    """Take chunks that this process makes from the user's objects."""
    return Reading(lambda _: (Task(partial(concatenate, [chunk])) for chunk in chunks), n_jobs=1)


def batches(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """Gather items until their lengths add up to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += len(item) + 1
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
