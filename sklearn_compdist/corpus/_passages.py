"""Put tokens together again as the text had them."""

import re
from collections.abc import Mapping

import numpy as np

from sklearn_compdist._arrays import ranges
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import CONTRACTED, GLUED, SPACED, UNKNOWN
from sklearn_compdist.text import Interner, StringTable, join_tables

_NEWLINE, _SPACE = b"\n "

# What a form tells of the spaces around it, where the source does not.
_CLOSES, _OPENS, _DOUBLE_QUOTE, _SINGLE_QUOTE, _ENDS_IN_S, _UNSPACED_SCRIPT = (
    1 << bit for bit in range(6)
)
_JOINERS = "[-‐‑/\u3001-\u303f！（），：；？]"
_TRAITS = {
    _CLOSES: rf"[.,;:!?%…)\]}}”’»]+|''|-R[RSC]B-|{_JOINERS}|(?i:n['’]t|['’](s|re|ve|ll|d|m))",
    _OPENS: rf"[(\[{{“‘„«¿¡$£#]|``?|-L[RSC]B-|{_JOINERS}|(?i:[cdjlmnst]|\w*qu|\w+ll)['’]",
    _DOUBLE_QUOTE: '"',
    _SINGLE_QUOTE: "'",
    _ENDS_IN_S: ".*s",
    _UNSPACED_SCRIPT: "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+",
}


def passages(
    arrays: Mapping[str, np.ndarray],
    types: StringTable,
    origins: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
    stops: np.ndarray,
) -> list[str]:
    """Return the left context, the word and the right context of each position, end to end.

    A passage runs from its start to its stop. Quotation marks are paired from its origin on.
    """
    tokens = ranges(origins, stops)
    distinct, ids = np.unique(arrays["tokens"][tokens], return_inverse=True)
    forms = _forms(types, distinct)
    gaps = gaps_at(arrays, tokens)
    firsts = np.cumsum(stops - origins) - (stops - origins)
    if (gaps == UNKNOWN).any():
        opens_sentence = arrays["places"][tokens] == 0
        opens_sentence[firsts] = True
        closes_sentence = arrays["places"].take(tokens + 1, mode="wrap") == 0
        _guess_gaps(_traits(forms)[ids], opens_sentence, closes_sentence, gaps)

    # The first word of a contraction stands for all of it, and the others are left out.
    is_contracted = gaps == CONTRACTED
    if is_contracted.any():
        contractions = StringTable(arrays["contraction_text"], arrays["contraction_offsets"])
        found = np.searchsorted(arrays["contraction_positions"], tokens[is_contracted], "right") - 1
        both = Interner()
        ids = both.add_table(forms)[ids]
        ids[is_contracted] = both.add_table(join_tables([contractions], found[:, None]))
        forms = both.table()

    bounds = np.column_stack([starts, positions, stops]) + (firsts - origins)[:, None]
    text = np.empty((np.diff(forms.offsets)[ids]).sum() + 3 * len(positions), np.uint8)
    size = _write(forms.text, forms.offsets, ids, gaps, bounds, text)
    return str(text[:size].data, "utf-8").split("\n")[:-1]


def gaps_at(arrays: Mapping[str, np.ndarray], positions: np.ndarray) -> np.ndarray:
    """Return what follows some tokens. A corpus that was saved without its gaps has none."""
    if len(arrays["gaps"]):
        return arrays["gaps"][positions]
    return np.full(len(positions), UNKNOWN, np.uint8)


def _forms(types: StringTable, ids: np.ndarray) -> StringTable:
    lines = str(join_tables([types], ids[:, None]).text.data, "utf-8")
    return StringTable.from_lines(re.sub("\t.*", "", lines))


def _traits(forms: StringTable) -> np.ndarray:
    import polars as pl  # slow to import

    texts = pl.Series(list(forms))
    traits = np.zeros(len(forms), np.uint8)
    for trait, pattern in _TRAITS.items():
        traits[texts.str.contains(f"^(?:{pattern})$").to_numpy()] |= trait
    return traits


@kernel
def _guess_gaps(
    traits: np.ndarray, opens_sentence: np.ndarray, closes_sentence: np.ndarray, gaps: np.ndarray
) -> None:
    """Replace each unknown gap. A straight quotation mark opens and closes by turns."""
    before = open_quotes = 0
    for token in range(len(traits)):
        own = int(traits[token])
        if opens_sentence[token]:
            before = open_quotes = 0
        quote = own & (_DOUBLE_QUOTE | _SINGLE_QUOTE)
        is_possessive = quote == _SINGLE_QUOTE and before & _ENDS_IN_S != 0
        if quote and (open_quotes & quote != 0 or is_possessive or closes_sentence[token]):
            own |= _CLOSES
            open_quotes &= ~quote
        elif quote:
            own |= _OPENS
            open_quotes |= quote
        if token and gaps[token - 1] == UNKNOWN:
            is_glued = (own & _CLOSES) | (before & _OPENS) | (own & before & _UNSPACED_SCRIPT)
            gaps[token - 1] = GLUED if is_glued else SPACED
        before = own


@kernel
def _write(
    forms: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    gaps: np.ndarray,
    bounds: np.ndarray,
    text: np.ndarray,
) -> int:
    """Write three lines for each row of start, position and stop; return the number of bytes."""
    size = 0
    for row in range(len(bounds)):
        start, position, stop = bounds[row]
        while position > start and gaps[position - 1] == CONTRACTED:
            position -= 1
        for token in range(start, stop):
            if token > start and gaps[token - 1] == CONTRACTED:
                continue
            if token > start and gaps[token - 1] == SPACED:
                text[size], size = _SPACE, size + 1
            if token == position:
                text[size], size = _NEWLINE, size + 1
            for i in range(offsets[ids[token]], offsets[ids[token] + 1] - 1):
                text[size], size = forms[i], size + 1
            if token == position:
                text[size], size = _NEWLINE, size + 1
        text[size], size = _NEWLINE, size + 1
    return size
