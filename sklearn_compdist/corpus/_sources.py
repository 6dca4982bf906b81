"""Find the files that the user means, and cut them into spans of whole sentences."""

import glob
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from sklearn_compdist.exceptions import FormatError

StrPath = str | PathLike[str]

CHUNK_BYTES = 2**24
MAX_SENTENCE_BYTES = 2**25
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")


class Span(NamedTuple):
    """A range of bytes in a file."""

    path: Path
    start: int
    stop: int
    ends_sentence: bool = True  # False if no sentence end was found within the limit

    def read(self, padding: int = 0) -> np.ndarray:
        """Return the bytes, followed by `padding` newlines."""
        size = self.stop - self.start
        data = np.empty(size + padding, np.uint8)
        with self.path.open("rb") as file:
            file.seek(self.start)
            if file.readinto(data[:size].data) != size:
                raise FormatError("the file shrank while it was being read", self.path)
        data[size:] = ord("\n")
        return data

    def line_number(self, offset: int) -> int:
        """Return the file's line, counted from 1, that holds a byte of this span."""
        stop = self.start + offset
        with self.path.open("rb") as file:
            return 1 + sum(
                file.read(min(CHUNK_BYTES, stop - start)).count(b"\n")
                for start in range(0, stop, CHUNK_BYTES)
            )


def find_files(paths: StrPath | Iterable[StrPath], suffixes: tuple[str, ...]) -> list[Path]:
    """Expand files, folders and globs. Of a folder, take the files with one of the suffixes."""
    paths = [paths] if isinstance(paths, str | PathLike) else list(paths)
    if not paths:
        raise ValueError("paths is empty: give a file, a folder, a glob or a list of them.")
    files: list[Path] = []
    for given in paths:
        if given == "":
            raise FileNotFoundError("The path is an empty string.")
        # A glob such as "**" matches a file both itself and through its folders.
        found = dict.fromkeys(
            file for match in _matches(Path(given)) for file in _files_in(match, suffixes)
        )
        if not found:
            raise FileNotFoundError(
                f"{given} holds no {' or '.join(suffixes)} file. "
                "For other names, give the files or a glob."
            )
        files.extend(found)
    return files


def _matches(path: Path) -> list[Path]:
    path = path.expanduser()
    if path.exists():
        return [path]
    if glob.escape(str(path)) == str(path):
        raise FileNotFoundError(f"No such file or folder: {path}")
    # Path.glob takes no absolute pattern.
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        raise FileNotFoundError(f"No file matches {path}")
    return matches


def _files_in(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    # Absolute, because a worker may have another working directory.
    if path.is_file():
        return [path.absolute()]
    if not path.is_dir():
        raise ValueError(f"{path} is not a regular file. Write a pipe's text to a file first.")
    return sorted(
        file.absolute()
        for file in path.rglob("*")
        if file.name.lower().endswith(suffixes)
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def split_at_blank_lines(path: Path) -> Iterator[Span]:
    """Cut a file into spans of about `CHUNK_BYTES` that end at blank lines."""
    size = path.stat().st_size
    n_spans = -(-size // CHUNK_BYTES)
    start = 0
    with path.open("rb") as file:
        while start < size:
            target = min(size, start + -(-size // n_spans))
            stop = _next_blank_line(file, target)
            if stop is None:
                yield Span(path, start, target + MAX_SENTENCE_BYTES, ends_sentence=False)
                return
            yield Span(path, start, stop)
            start = stop


def _next_blank_line(file: BinaryIO, start: int) -> int | None:
    """Return the end of the next blank line or of the file, or None if that is too far."""
    for n_bytes in (min(2**16, MAX_SENTENCE_BYTES), MAX_SENTENCE_BYTES):
        file.seek(start)
        block = file.read(n_bytes)
        if blank := _BLANK_LINE.search(block):
            return start + blank.end()
        if len(block) < n_bytes:
            return start + len(block)
    return None
