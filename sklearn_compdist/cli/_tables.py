"""Senses as text for a terminal."""

import shutil
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any
from unicodedata import combining, east_asian_width

from tabulate import tabulate

from sklearn_compdist._wording import printable
from sklearn_compdist.inventory import Label, WordInventory, lemma
from sklearn_compdist.senses import Sense

_N_COLLOCATES = 8
_INDENT = " " * 5


def format_senses(senses: list[Sense]) -> str:
    """Each sense of an encoder's word with its size, typical context words and examples."""
    if not senses:
        return "The word has no contexts, and so no senses."
    lines = [_heading(senses[0].word, len(senses))]
    for sense in senses:
        words = ", ".join(map(lemma, sense.context_words))
        lines.append(f"  {sense.label}. {sense.size:,} contexts: {words}")
        lines += [f"       {shorten(example, 160)}" for example in sense.examples]
    return "\n".join(map(printable, lines))


def format_word(word: WordInventory, examples: Mapping[int, list[str]]) -> str:
    """Each sense of a word with its frequency, collocates, substitutes and lines of text."""

    def frequency(count: int) -> str:
        return f"{count:,} ({count / word.n_occurrences:.0%})"

    uses = f"{word.n_occurrences:,} use{'s' * (word.n_occurrences > 1)}"
    lines = [f"{_heading(word.word, len(word.names))} in {uses}"]
    lines += [f"  {word.note}"] * bool(word.note)
    for sense, name in enumerate(word.names):
        lines.append(f"  {sense}. {name}: {frequency(word.counts[sense])}")
        if collocates := word.collocates[sense][:_N_COLLOCATES]:
            lines.append(f"{_INDENT}near: {', '.join(collocates)}")
        if substitutes := word.substitutes[sense]:
            lines.append(f"{_INDENT}like: {', '.join(substitutes)}")
        lines += examples[sense]
    if word.n_unfit:
        lines += [f"  No sense fits {frequency(word.n_unfit)}.", *examples[-1]]
    return "\n".join(map(printable, lines))


def format_lines(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Rows of a concordance with their confidences, and the word in brackets in one column."""
    width = max((shutil.get_terminal_size((100, 24)).columns - 24) // 2, 20)
    lines = []
    for row in rows:
        left, n_cells = _fit(printable(row["left"])[::-1], width)
        right, _ = _fit(printable(row["right"]), width)
        start = f"{_INDENT}{row['confidence']:.2f} {' ' * (width - n_cells)}"
        lines.append(f"{start}{left[::-1]}[{row['match']}]{right}".rstrip())
    return lines


def format_shares(shares: Any, by: str) -> str:
    """A table from `sense_shares`, with a row for each part and a column for each sense."""
    parts = [part.to_dicts() for part in shares.partition_by("part")]
    cell = "{share:.0%} ({low:.0%} to {high:.0%})".format_map
    rows = [
        [printable(str(own[0]["part"])), f"{own[0]['total']:,}", *map(cell, own)] for own in parts
    ]
    headers = [by, "uses", *(f"{row['sense']}. {row['name']}" for row in parts[0])]
    return tabulate(rows, list(map(printable, headers)), disable_numparse=True)


def format_change(change: Any) -> str:
    """A table from `sense_change`."""
    rows = [[printable(v) if isinstance(v, str) else v for v in row] for row in change.iter_rows()]
    return tabulate(rows, change.columns, floatfmt=".3f", missingval="-")


def format_label(word: str, sentence: str, label: Label) -> str:
    found = f"{label.sense}. {label.name} ({label.confidence:.2f})"
    return printable(f"{sentence}  {word}: {found if label.name else 'no sense fits'}")


def _heading(word: str, n_senses: int) -> str:
    return f"{word.removesuffix('/X')}: {n_senses} sense{'s' * (n_senses > 1)}"


def _fit(text: str, width: int) -> tuple[str, int]:
    """The start of a text that fits in `width` cells of a terminal, and the cells that it takes."""
    used = 0
    for length, letter in enumerate(text):
        cells = 0 if combining(letter) else 1 + (east_asian_width(letter) in "WF")
        if used + cells > width:
            return text[:length], used
        used += cells
    return text, used
