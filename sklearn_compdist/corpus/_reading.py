"""Reading as a series of tasks, each of which gives one chunk."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from sklearn_compdist._fingerprint import code_version, fingerprint
from sklearn_compdist.corpus._chunk import Chunk, concatenate
from sklearn_compdist.corpus._formats import check_format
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
    for path in selection.files:
        source = TextFile.inspect(path, encoding)
        check_format(path, head := source.head(), format)
        files.append((source, choose_reader(source, head)))
    return partial(_tasks, files, resumable)


def _tasks(files: list[tuple[TextFile, Reader]], resumable: bool, scratch: Path) -> Iterator[Task]:
    """Cut up large files and gather small ones."""
    batch: list[tuple[Reader, Span]] = []
    size = 0
    for source, reader in files:
        for span in reader.split(source, scratch):
            batch.append((reader, span))
            size += span.stop - span.start
            if 2 * size >= reader.chunk_bytes or not span.is_whole:
                yield _task(batch, resumable)
                batch, size = [], 0
    if batch:
        yield _task(batch, resumable)


def _task(batch: list[tuple[Reader, Span]], resumable: bool) -> Task:
    inputs: list[Any] = [code_version()]
    for reader, (source, start, stop, *_) in batch:
        encoding = source.encoding if source.is_encoding_known else None
        inputs += [repr((reader, str(source.path), encoding, source.version, start, stop))]
    copies = tuple(span.copy for _, span in batch if span.copy)
    return Task(partial(_read, batch), fingerprint(inputs) if resumable else None, copies)


def _read(batch: list[tuple[Reader, Span]]) -> Chunk:
    return concatenate([read_as_utf8(reader.read, span) for reader, span in batch])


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
