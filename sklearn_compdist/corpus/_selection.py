"""Choose the files that the user means, and say which were left out."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sklearn_compdist.corpus._formats import (
    CONLLU_SUFFIXES,
    NAMES,
    TABLE_SUFFIXES,
    TEXT_FORMATS,
    VERTICAL_SUFFIXES,
    check_format,
    recognise,
)
from sklearn_compdist.corpus._paths import Expansion, Paths, expand, plain_name
from sklearn_compdist.corpus._sources import TextFile
from sklearn_compdist.exceptions import FormatError

# The files of a folder that are considered for each format, with those that have no suffix.
_SUFFIXES = {
    "conllu": CONLLU_SUFFIXES,
    "wacky": (".xml", *VERTICAL_SUFFIXES),
    "text": (".txt", ".text", *TABLE_SUFFIXES),
}
_DOCUMENTATION = re.compile(
    r"((.*[-_.\d])?read_?me|licen[cs]e)([-_.].*)?|"
    r"(authors|changelog|changes|citation|contributing|copying|copyright|notice)(\.\w+)?"
)
_FILES_LISTED = 10


class Selection(NamedTuple):
    """The files of a corpus, and the other files of its folders."""

    format: str
    files: list[Path]
    left_out: list[Path]

    def describe_left_out(self) -> str:
        return f"Left out {_list(self.left_out)}. To index a file, name it or give a glob."


def select_files(paths: Paths, format: str | None, encoding: str | None) -> Selection:
    """Take the files that are named, and the corpus in each folder.

    With no `format`, the files must agree on one of "conllu", "wacky" and "text".
    """
    files, left_out = [], []
    for expansion in expand(paths):
        chosen = _choose(expansion, format, encoding)
        files += [file for file in expansion.files if file in chosen]
        left_out += [file for file in expansion.files if file not in chosen]
    taken = set(files)
    left_out = [file for file in left_out if file not in taken]
    return Selection(format or _common_format(files, encoding), files, left_out)


def recognise_file(path: Path, encoding: str | None) -> str | None:
    """Open a file and name its format."""
    return recognise(path, TextFile.inspect(path, encoding).head())


def _family(format: str | None) -> str:
    return format if format in ("conllu", "wacky") else "text"


def _choose(expansion: Expansion, format: str | None, encoding: str | None) -> set[Path]:
    suffixes = _SUFFIXES[_family(format)] if format else sum(_SUFFIXES.values(), ())
    groups: dict[str, list[Path]] = defaultdict(list)
    for file in expansion.files:
        if file not in expansion.named and (group := _group(file, suffixes, format, encoding)):
            groups[group].append(file)

    def rank(group: str) -> tuple[bool, bool, bool, int]:
        """Annotated text comes with its raw text, and text with word lists. Else size decides."""
        is_vertical = any(plain_name(file).endswith(_SUFFIXES["wacky"]) for file in groups[group])
        size = sum(file.stat().st_size for file in groups[group])
        return group == "conllu", group == "wacky" and is_vertical, group != "listing", size

    readable = [
        group
        for group in groups
        if group != "markup" and (not format or _family(group) == _family(format))
    ]
    chosen = expansion.named.intersection(expansion.files)
    if readable:
        return chosen.union(groups[max(readable, key=rank)])
    if chosen:
        return chosen
    for files in groups.values():  # they are in a format that has a message of its own
        check_format(files[0], TextFile.inspect(files[0], encoding).head(), _family(format))
    others = f", only {_list(expansion.files)}" if expansion.files else ""
    raise FileNotFoundError(
        f"{expansion.given} holds no {' or '.join(suffixes)} file to index{others}. "
        "For other names, give the files or a glob."
    )


def _group(
    file: Path, suffixes: tuple[str, ...], format: str | None, encoding: str | None
) -> str | None:
    """Name the files that a file of a folder would be read with; None if it is no corpus."""
    name = plain_name(file)
    has_suffix = name.endswith(suffixes)
    if _DOCUMENTATION.fullmatch(name) and not name.endswith(CONLLU_SUFFIXES + VERTICAL_SUFFIXES):
        return None
    if file.exists() and not file.is_file():
        return None
    if not has_suffix and ("." in name or not file.exists()):
        return None
    found = recognise_file(file, encoding)
    if not has_suffix and found in (None, "plain", "markup"):  # it might be anything
        return None
    if format in TEXT_FORMATS:
        is_table = found == "table" or name.endswith(TABLE_SUFFIXES)
        return format if is_table == (format == "table") else None
    if name.endswith(VERTICAL_SUFFIXES) and found in (None, *TEXT_FORMATS):
        return "wacky"  # empty or damaged
    if found == "table" and not name.endswith(TABLE_SUFFIXES):
        return "listing"  # columns in a .txt file, such as word counts
    if found is None:
        return "text" if name.endswith(_SUFFIXES["text"]) else None
    return found if found in ("table", "markup") else _family(found)


def _common_format(files: list[Path], encoding: str | None) -> str:
    examples: dict[str, Path] = {}
    for file in files:
        if found := recognise_file(file, encoding):
            examples.setdefault(_family(found), file)
    if len(examples) > 1:
        mix = " and ".join(f"{file} is {NAMES[name]}" for name, file in examples.items())
        raise FormatError(f"{mix}. Give files of one format, or their folder.")
    return next(iter(examples), "text")


def _list(files: list[Path]) -> str:
    names = ", ".join(map(str, files[:_FILES_LISTED]))
    n_more = len(files) - _FILES_LISTED
    return f"{names} and {n_more:,} more" if n_more > 0 else names
