"""Tell the formats apart, so that none is read as another."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sklearn_compdist.corpus._paths import StrPath, find_files, plain_name
from sklearn_compdist.corpus._sources import Source
from sklearn_compdist.exceptions import FormatError

# What a folder contributes, in order of preference: a treebank comes with .txt files too.
SUFFIXES = {
    "conllu": (".conllu", ".conll"),
    "text": (".txt", ".text"),
    "wacky": (".xml", ".vert", ".vrt", ".wacky"),
}
NAMES = {"conllu": "CoNLL-U", "text": "plain text", "wacky": "the WaCky format"}

# These are loose, so that a damaged file gets its own reader's error and is not taken for prose.
_CONLLU_ROW = re.compile(r'"?\d+([-.]\d+)?"?((\t[^\t]*){6,}|(?=.*[ ,;]_)([ ,;]+[^ ,;]+){9,11})')
_WACKY_ROW = re.compile(r"([^\t]*\t){3}\d+\t\d+\t[^\t]*")
_TAGGED_ROW = re.compile(r"[^\t]+(\t[^\t]+){1,5}")
_MARKUP = re.compile(r"</?\w[^\t]*>")


def recognise(head: str) -> str | None:
    """Name the format of a file from its first lines; None if they are only comments or tags."""
    lines = [line for line in map(str.strip, re.split("[\r\n]", head, maxsplit=200)[:200]) if line]
    rows = [line for line in lines if line[0] != "#" and not _MARKUP.fullmatch(line)][:50]
    if not rows:
        return None
    has_markup = any(line.startswith(("<s>", "<s ", "<text")) for line in lines)
    wacky_row = _TAGGED_ROW if has_markup else _WACKY_ROW
    for name, pattern in [("conllu", _CONLLU_ROW), ("wacky", wacky_row)]:
        if 2 * sum(bool(pattern.fullmatch(row[:1000])) for row in rows) >= len(rows):
            return name
    return "text"


def check_format(path: Path, head: str, expected: str) -> None:
    """Refuse a file that is plainly in another format."""
    found = _format_of(path, head)
    # Text with tabs may be a damaged table, of which its reader can say more.
    if found is None or found == expected or (found == "text" and "\t" in head):
        return
    raise FormatError(
        f"this looks like {NAMES[found]}, not {NAMES[expected]}. "
        f"Read it with Corpus.from_{found} or --format {found}.",
        path,
        1,
    )


def detect_format(paths: Sequence[StrPath], encoding: str | None = None) -> tuple[str, list[Path]]:
    """Return the one format of some files, folders or globs, and the files."""
    files = [file for path in paths for file in _corpus_files(path)]
    examples: dict[str, Path] = {}
    for file in files:
        if found := _format_of(file, Source.inspect(file, encoding or "utf-8").head()):
            examples.setdefault(found, file)
    if len(examples) > 1:
        mix = " and ".join(f"{file} is {NAMES[name]}" for name, file in examples.items())
        raise FormatError(f"{mix}. Give files of one format, or choose one with --format.")
    return next(iter(examples), "text"), files


def _corpus_files(path: StrPath) -> list[Path]:
    for suffixes in SUFFIXES.values():
        with suppress(FileNotFoundError):
            return find_files(path, suffixes)
    return find_files(path, sum(SUFFIXES.values(), ()))  # raises, and lists them all


def _format_of(path: Path, head: str) -> str | None:
    found = recognise(head)
    if found != "wacky" and plain_name(path).endswith(SUFFIXES["conllu"]):
        return "conllu"
    return found
