"""The kinds of Unicode character that matter to tokenising, and a UTF-8 decoder for them."""

import unicodedata
from functools import cache

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel

# The order matters: the tokeniser tests ranges.
(
    SPACE,
    LINE_FEED,
    RETURN,
    INVALID,
    LOWER,
    UPPER,
    CASELESS,
    DIGIT,
    MARK,
    IDEOGRAPH,
    HYPHEN,
    APOSTROPHE,
    PERIOD,
    COMMA,
    STOP,
    WIDE_STOP,
    CLOSER,
    QUOTE,
    SYMBOL,
) = range(19)

_CATEGORIES = {
    SPACE: "Zs Cc",
    LINE_FEED: "Zl Zp",
    LOWER: "Ll",
    UPPER: "Lu Lt",
    CASELESS: "Lo Lm Nl No Pc Cn Co",
    DIGIT: "Nd",
    MARK: "Mn Mc Me Cf",
    CLOSER: "Pe Pf",
    QUOTE: "Pi",
}
_EXCEPTIONS = {
    SPACE: "\u200b\ufeff",
    LINE_FEED: "\n\f\x85",
    RETURN: "\r",
    INVALID: "\0",
    MARK: "🏻🏼🏽🏾🏿",
    HYPHEN: "-‐‑·־",
    APOSTROPHE: "'’״_",  # inside a word they join it, and around it they quote: _very_
    PERIOD: ".",
    COMMA: ",:;",
    STOP: "!?…‼⁇⁈⁉\u037e։؟۔።፧",
    WIDE_STOP: "。！？｡।॥။។",  # no space need follow
    CLOSER: '"',
}
_HAN = [(0x3400, 0x4DC0), (0x4E00, 0xA000), (0xF900, 0xFB00), (0x20000, 0x40000)]


@cache
def character_kinds() -> np.ndarray:
    """Return the kind of each code point."""
    by_category = {name: kind for kind, names in _CATEGORIES.items() for name in names.split()}
    kinds = np.full(0x110000, CASELESS, np.uint8)
    categories = map(unicodedata.category, map(chr, range(0x20000)))
    kinds[:0x20000] = [by_category.get(category, SYMBOL) for category in categories]
    kinds[0xD800:0xE000] = INVALID
    kinds[0xE0000:0xE01F0] = MARK
    for start, stop in _HAN:
        kinds[start:stop] = IDEOGRAPH
    for kind, characters in _EXCEPTIONS.items():
        kinds[list(map(ord, characters))] = kind
    return kinds


@kernel(forceinline=True, makes_arrays=False)
def character_at(data: np.ndarray, start: int, kinds: np.ndarray) -> tuple[int, int]:
    """Return the kind and the end of the character at `start`. The data must end with ASCII."""
    code = np.int64(data[uint64(start)])
    if code < 0x80:
        return int(kinds[uint64(code)]), start + 1
    width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    is_valid = 0xC2 <= code <= 0xF4
    code &= 0x7F >> width
    end = start + 1
    while end < start + width and data[uint64(end)] & 0xC0 == 0x80:
        code = code << 6 | data[uint64(end)] & 0x3F
        end += 1
    lowest = 0x80 if width == 2 else 0x800 if width == 3 else 0x10000
    if is_valid and end == start + width and lowest <= code < 0x110000:
        return int(kinds[uint64(code)]), end
    return INVALID, end
