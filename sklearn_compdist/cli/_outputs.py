"""Check the files that a command will write, before its long work starts."""

import os
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from sklearn_compdist.datasets import load_rating_sets


def check_outputs(outputs: Mapping[str, Path], inputs: Sequence[Path], corpus: Path) -> None:
    """Refuse an output, given under its option's name, that would fail or destroy something."""
    for option, path in outputs.items():
        if problem := _problem(path, inputs, corpus):
            raise ValueError(f"{option} {path}: {problem}")
    for (option, path), (other_option, other) in combinations(outputs.items(), 2):
        if _is_same(path, other):
            raise ValueError(f"{option} and {other_option} both name {path}.")


def _problem(path: Path, inputs: Sequence[Path], corpus: Path) -> str | None:
    target = Path(os.path.realpath(path))
    if path.is_dir():
        return "this is a folder. Name a file."
    if any(_is_same(path, source) for source in inputs):
        return "this is one of the input files. Choose another name."
    if target.is_relative_to(corpus.resolve()):
        return "this is inside the corpus. Choose another folder."
    if not path.exists() and not target.parent.is_dir():
        return f"there is no folder {target.parent}."
    if not os.access(path if path.exists() else target.parent, os.W_OK):
        return "there is no permission to write here."
    # As after `--csv *.csv`, where the option takes the first input for its own.
    if path.is_file() and _holds_ratings(path):
        return "this file holds ratings, and would be overwritten. Choose another name."
    return None


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return os.path.realpath(path) == os.path.realpath(other)


def _holds_ratings(path: Path) -> bool:
    try:
        return bool(load_rating_sets(path))
    except (ValueError, OSError):
        return False
