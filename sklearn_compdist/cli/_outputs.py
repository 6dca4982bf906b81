"""The files that a command writes, and the checks that come before its long work."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from sklearn_compdist._output import FileKind, atomic_write, check_output, first_bytes
from sklearn_compdist._wording import printable

# How the file of each option starts.
_SIGNATURES = {
    "--csv": rb'"dataset","model","senses",.*"p_senses","p_best",',
    "--latex": rb"(% .*\n)+% Intervals and p-values resample",
    "--report": rb"(?s)<!DOCTYPE html>.*<title>Composition models against human ratings</title>",
    "senses --csv": rb'"word","sense","name","confidence","document","position",',
    "senses --report": rb"(?s)<!DOCTYPE html>.*<title>Word senses</title>",
}


def _kind(option: str) -> FileKind:
    def recognizes(path: Path) -> bool:
        start = first_bytes(path, 8192)
        return not start or re.match(_SIGNATURES[option], start) is not None

    return FileKind(f"an output of {option}", recognizes)


def check_outputs(
    outputs: Mapping[str, Path], inputs: Sequence[Path], corpus: Path, overwrite: bool
) -> None:
    """Refuse an output, given under its option's name, that would fail or destroy something."""
    for option, path in outputs.items():
        if problem := _problem(option, path, inputs, corpus, overwrite):
            raise ValueError(f"{option} {path}: {problem}")
    for (option, path), (other_option, other) in combinations(outputs.items(), 2):
        if _is_same(path, other):
            raise ValueError(f"{option} and {other_option} both name {path}.")


def write_output(option: str, path: Path, text: str, overwrite: bool) -> None:
    with atomic_write(path, _kind(option), overwrite=overwrite) as file:
        file.write(text.encode())
    print(f"Wrote {printable(str(path))}", file=sys.stderr)


def _problem(
    option: str, path: Path, inputs: Sequence[Path], corpus: Path, overwrite: bool
) -> str | None:
    if path.is_dir():
        return "this is a folder. Name a file."
    if any(_is_same(path, source) for source in inputs):
        return "this is one of the input files. Choose another name."
    if Path(os.path.realpath(path)).is_relative_to(corpus.resolve()):
        return "this is inside the corpus. Choose another folder."
    try:
        check_output(path, _kind(option), overwrite=overwrite)
    except FileExistsError:
        # As after `--csv *.csv`, where the option takes the first input for its own.
        return (
            f"this file was not written by {option}. If it holds ratings, give {option} a name "
            "of its own. To replace the file, add --overwrite."
        )
    return None


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return os.path.realpath(path) == os.path.realpath(other)
