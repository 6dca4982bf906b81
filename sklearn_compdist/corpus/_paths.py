"""Find the files that the user means."""

import glob
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

StrPath = str | PathLike[str]
Paths = StrPath | Iterable[StrPath]


def find_files(paths: Paths, suffixes: tuple[str, ...]) -> list[Path]:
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


def plain_name(path: Path) -> str:
    """Return a file's name in lower case, without the suffix of its compression."""
    return re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())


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
        if plain_name(file).endswith(suffixes)
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
