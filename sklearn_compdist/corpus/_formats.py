"""Tell the formats apart, so that none is read as another."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sklearn_compdist.corpus._paths import plain_name
from sklearn_compdist.exceptions import FormatError

# Each of these holds running text. The format "text" stands for whichever of them a file is in.
TEXT_FORMATS = ("plain", "numbered", "tagged", "wikiextractor", "table")
NAMES = {
    "conllu": "CoNLL-U",
    "wacky": "the vertical (WaCky) format",
    "text": "running text",
    "plain": "plain text",
    "numbered": "numbered sentences",
    "tagged": "tagged text",
    "wikiextractor": "WikiExtractor output",
    "table": "a table",
}
CONLLU_SUFFIXES = (".conllu", ".conllup", ".conll", ".conllx")
VERTICAL_SUFFIXES = (".vert", ".vrt", ".wacky")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
PARQUET_START = "PAR1\x15"

_TAG = r"[A-Z][A-Z\d][^\sa-z]*(:\S*)?|[A-Z]|[^\w\s]+"  # NNS, VER:pres, N or punctuation
# These are loose, so that a damaged file gets its own reader's error and is not taken for prose.
_CONLLU_ROW = re.compile(r'"?\d+([-.]\d+)?"?((\t[^\t]*){6,}|(?=.*[ ,;]_)([ ,;]+[^ ,;]+){9,11})')
_PARSED_ROW = re.compile(r"([^\t]*\t){3}\d+\t\d+\t[^\t]*")
_VERTICAL_ROW = re.compile(rf"(?!\d+\t)\S+\t(\S+\t)?({_TAG})(\t\S*)*")
_COLUMNS_ROW = re.compile(r"[^\t]+\t.+")
_NUMBERED_ROW = re.compile(r"\d+\t[^\t]*[^\d\t][^\t]*")
_CSV_HEADER = re.compile(r'("?[\w.-]*"?)([,;]"?\w[\w .-]{0,40}"?)+')
_JSON_ROW = re.compile(r'\{\s*"')
_ELEMENT = re.compile(r"</?\w[^\t]*>")
_WIKI_START = re.compile(r'<doc id=".* title="|\{(?=.*"id": )(?=.*"url": ).*"title": .*"text": ')
# XML, HTML and SGML; one JSON value over the whole file; RTF, LaTeX and PDF.
_MARKUP_START = re.compile(
    r"<[?!]|<\w[^<>]*>\s*(\n|$|<\w)|<(\w+)[^<>]*>.*</\2>|<\w+\s+[\w:]+=|"
    r'(\[\s*)?\{\s*"|\[\s*"[^"]*"\s*[,\]]|\{\\rtf|\\documentclass|%PDF',
    re.DOTALL,
)
_CLOSING_TAG = re.compile(r".*</\w+>.*")


def recognise(path: Path, head: str) -> str | None:
    """Name a file's format from its first lines.

    That is a key of `NAMES` other than "text", "markup" for what no reader takes, or None if
    the lines are blank or comments.
    """
    name = plain_name(path)
    lines = [line[:1000] for line in map(str.strip, re.split("[\r\n]", head)) if line]
    content = [line for line in lines if line[0] != "#"]
    rows = [line for line in content if not _ELEMENT.fullmatch(line)][:50]

    if lines and _WIKI_START.match(lines[0]) and not _most(_COLUMNS_ROW, rows):
        return "wikiextractor"
    if head.startswith(PARQUET_START) or (lines and _JSON_ROW.match(lines[0])):
        return "table"
    # A table's rows may look like any of those below, but its header does not.
    if name.endswith(TABLE_SUFFIXES) and lines and _is_header(lines[0]):
        return "table"
    if head.lstrip().startswith("# global.columns") or _most(_CONLLU_ROW, rows):
        return "conllu"
    has_elements = any(_ELEMENT.fullmatch(line) for line in lines[:200])
    is_declared = has_elements or name.endswith(VERTICAL_SUFFIXES)
    if _most(_PARSED_ROW, rows) or (is_declared and _most(_COLUMNS_ROW, rows)):
        return "wacky"
    if name.endswith(CONLLU_SUFFIXES):
        return "conllu"
    if _most(_VERTICAL_ROW, rows):
        return "wacky"
    if not content:
        return None
    if _most(_NUMBERED_ROW, rows) and _NUMBERED_ROW.fullmatch(rows[0]):
        return "numbered"
    if _MARKUP_START.match(head.lstrip()):
        return "markup"
    if name.endswith(TABLE_SUFFIXES) or _is_table(head, rows):
        return "table"
    if _most(_CLOSING_TAG, content):
        return "markup"
    return "tagged" if tag_separator(head) else "plain"


def tag_separator(head: str, share: float = 0.8) -> str | None:
    """Return what joins more than a `share` of the words to a tag, as in owl/NN or owl_NN."""
    words = [token[:100] for token in head.split()[:500] if any(map(str.isalnum, token))]
    # The tags of the Brown corpus are in lower case: nn, vbd, np-tl.
    tagged_word = re.compile(rf"\S+([/_|])({_TAG}|[a-z]{{1,3}}([-+$*]\S*)?)")
    matches = filter(None, map(tagged_word.fullmatch, words))
    for separator, count in Counter(match[1] for match in matches).most_common(1):
        if count > max(1, share * len(words)):
            return separator
    return None


def check_format(path: Path, head: str, expected: str) -> None:
    """Refuse a file that is plainly in another format, unless one of `TEXT_FORMATS` is named."""
    found = recognise(path, head)
    if expected in TEXT_FORMATS or found in (None, expected):
        return
    # Lines with tabs may be damaged rows, of which their own reader can say more.
    if found in TEXT_FORMATS and (expected == "text" or "\t" in head):
        return
    if found == "markup":
        raise FormatError(
            "this looks like markup, such as XML, HTML or one JSON value, whose tags are not "
            "words. Extract its text first, with WikiExtractor for a Wikipedia dump, or save it "
            "as JSON Lines. If it is prose, give format='plain' or --format plain.",
            path,
            1,
        )
    method = "text" if found in TEXT_FORMATS else found
    raise FormatError(
        f"this looks like {NAMES[str(found)]}, not {NAMES[expected]}. "
        f"Read it with Corpus.from_{method} or --format {method}.",
        path,
        1,
    )


def _most(pattern: re.Pattern[str], rows: Sequence[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(row)) for row in rows) >= len(rows) > 0


def _is_header(line: str) -> bool:
    return line[0] not in "#<[{" and not any(
        row.fullmatch(line) for row in (_CONLLU_ROW, _PARSED_ROW, _VERTICAL_ROW, _NUMBERED_ROW)
    )


def _is_table(head: str, rows: Sequence[str]) -> bool:
    """Tell whether lines have equally many tabs, or stand under a header such as id,text."""
    if len(rows) < 2:
        return False
    if _CSV_HEADER.fullmatch(rows[0]) and rows[0][-1] != ".":
        return _most(re.compile(".*[,;].*"), rows[1:])
    # The last line may have been cut short.
    n_tabs = {line.count("\t") for line in head.strip().splitlines()[:-1] if line}
    return len(n_tabs) == 1 and _most(_COLUMNS_ROW, rows)
