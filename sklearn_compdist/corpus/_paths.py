"""Expand paths, globs and folders to files."""

import glob
import os
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from sklearn_compdist._compression import uncompressed_name

StrPath = str | PathLike[str]
Paths = StrPath | Iterable[StrPath]


class Expansion(NamedTuple):
    """The files that one path or glob leads to, each once."""

    given: StrPath
    files: list[Path]
    named: set[Path]  # those that it matches itself, and not through a folder


def expand(paths: Paths) -> Iterator[Expansion]:
    """Expand each file, folder or glob."""
    paths = [paths] if isinstance(paths, str | PathLike) else list(paths)
    if not paths:
        raise ValueError("paths is empty: give a file, a folder, a glob or a list of them.")
    for given in paths:
        if given == "":
            raise FileNotFoundError("The path is an empty string.")
        # Absolute, because a worker may have another working directory.
        matches = [match.absolute() for match in _matches(Path(given))]
        for match in matches:
            if not (match.is_file() or match.is_dir()):
                cause = "is not a regular file. Write a pipe's text to a file first."
                raise ValueError(f"{match} {cause}")
        seen: set[Path] = set()
        files = [file for match in matches for file in _walk(match, seen)]
        yield Expansion(given, files, set(matches))


def plain_name(path: Path) -> str:
    """Return a file's name in lower case, without the suffix of its compression."""
    return uncompressed_name(path).name.lower()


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


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    """Yield the visible files at or under a path. Follow links, but to nothing already `seen`."""
    target = Path(os.path.realpath(path))  # Path.resolve raises on a link to itself
    if target in seen:
        return
    seen.add(target)
    # A folder that cannot be listed is yielded whole, to be reported as left out.
    if not (path.is_dir() and os.access(path, os.R_OK | os.X_OK)):
        yield path
        return
    for entry in sorted(path.iterdir()):
        # A link to a folder further up would bring in everything beside the corpus.
        if not entry.name.startswith(".") and not (
            entry.is_symlink() and target.is_relative_to(os.path.realpath(entry))
        ):
            yield from _walk(entry, seen)
