"""Cut UTF-8 text into tokens and sentences, by the kinds of its characters alone."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel
from sklearn_compdist.text import _characters as c
from sklearn_compdist.text._characters import character_at, character_kinds
from sklearn_compdist.text._strings import StringTable

LAYOUTS = ("lines", "paragraphs", "wrapped")
CUT_TOKENS = 1000  # a sentence that runs on is cut after this many
PADDING = 4
MAX_TOKEN_BYTES = 2**20

_VOWELS = sum(1 << (letter & 31) for letter in b"aeiouy")
_A, _DOT = b"a."


class Scan(NamedTuple):
    starts: np.ndarray
    stops: np.ndarray
    sentence_lengths: np.ndarray
    fault: int  # the offset of an invalid byte or of a token past the limit, or -1


def scan_text(data: np.ndarray, layout: str, pretokenized: bool) -> Scan:
    """Tokenise bytes that end with `PADDING` newlines."""
    starts, stops = np.empty((2, len(data)), np.int64)
    lengths = np.empty(len(data), np.int16)
    n_breaks = 2 if layout == "wrapped" else 1
    fault, n_tokens, n_sentences = _scan(
        data, character_kinds(), n_breaks, layout != "lines", pretokenized, starts, stops, lengths
    )
    return Scan(starts[:n_tokens], stops[:n_tokens], lengths[:n_sentences].copy(), fault)


def as_data(text: str) -> np.ndarray:
    """Return a string as the input of `scan_text`."""
    return np.frombuffer(bytearray(text + "\n" * PADDING, "utf-8", "surrogatepass"), np.uint8)


def is_punctuation(forms: StringTable) -> np.ndarray:
    """Mark the forms that have no letter or digit."""
    marks = np.ones(len(forms), np.bool_)
    _unmark_words(forms.text, forms.offsets, character_kinds(), marks)
    return marks


@kernel(plain_seconds=lambda text, offsets, *_: 5e-6 * len(offsets))
def _unmark_words(
    text: np.ndarray, offsets: np.ndarray, kinds: np.ndarray, marks: np.ndarray
) -> None:
    for form in range(len(marks)):
        at = offsets[form]
        while marks[form] and at < offsets[form + 1]:
            kind, at = character_at(text, at, kinds)
            marks[form] = not (c.LOWER <= kind <= c.DIGIT or kind == c.IDEOGRAPH)


@kernel(plain_seconds=lambda data, *_: 3e-6 * len(data), makes_arrays=False)
def _scan(
    data: np.ndarray,
    kinds: np.ndarray,
    n_breaks: int,
    use_stops: bool,
    pretokenized: bool,
    starts: np.ndarray,
    stops: np.ndarray,
    lengths: np.ndarray,
) -> tuple[int, int, int]:
    """Return the offset of a fault or -1, and the numbers of tokens and sentences.

    A sentence ends at `n_breaks` line breaks, and with `use_stops` at punctuation too.
    """
    size = len(data) - PADDING
    n_tokens = n_sentences = length = end = 0
    pending = c.SPACE  # the stop that may have ended the sentence
    opening = c.SPACE  # the first letter of the sentence
    while True:
        start, n_feeds, n_returns = end, 0, 0
        first, after = character_at(data, start, kinds)
        while first <= c.RETURN and start < size:
            n_feeds += first == c.LINE_FEED
            n_returns += first == c.RETURN
            start = after
            first, after = character_at(data, start, kinds)
        if start >= size:
            break
        if first == c.INVALID:
            return start, 0, 0
        is_spaced, end = start > end, after

        if pretokenized:
            kind, after = character_at(data, end, kinds)
            while kind > c.INVALID:
                if first > c.IDEOGRAPH and kind <= c.DIGIT:
                    first = kind  # ".com" is no stop
                end = after
                kind, after = character_at(data, end, kinds)
        elif first <= c.DIGIT:
            last = first
            while True:
                while data[uint64(end)] - uint64(_A) < uint64(26):  # most letters, for speed
                    last, end = c.LOWER, end + 1
                kind, after = character_at(data, end, kinds)
                if c.HYPHEN <= kind <= c.COMMA:
                    joiner = kind
                    kind, after = character_at(data, after, kinds)
                    if not _joins(last, joiner, kind):
                        break
                elif not c.LOWER <= kind <= c.MARK:
                    break
                last, end = kind, after
        else:
            kind, after = character_at(data, end, kinds)
            while kind == c.MARK or kind == first == c.PERIOD:
                end = after
                kind, after = character_at(data, end, kinds)
        if end - start > MAX_TOKEN_BYTES:
            return start, 0, 0

        is_new = (n_feeds or n_returns) >= n_breaks or length == CUT_TOKENS
        is_stop = first == c.PERIOD or first == c.STOP or first == c.WIDE_STOP
        if pending and not is_new and not is_stop:
            n_signs = (not is_spaced) + (kind <= c.RETURN)  # that a quotation mark closes
            is_closer = (first == c.CLOSER or first == c.APOSTROPHE) and n_signs > 0
            if not (is_closer or (first == c.QUOTE and n_signs == 2)):
                goes_on = first == c.COMMA or (first == c.LOWER and opening == c.UPPER)
                is_new = (is_spaced or pending == c.WIDE_STOP) and not goes_on
                pending = c.SPACE
        if is_new and length:
            lengths[n_sentences] = length
            n_sentences += 1
            length, pending, opening = 0, c.SPACE, c.SPACE
        if not opening and first <= c.CASELESS:
            opening = first
        if use_stops and is_stop and length:
            last_start, last_stop = starts[n_tokens - 1], stops[n_tokens - 1]
            if first != c.PERIOD or is_spaced or not _is_short(data, last_start, last_stop, kinds):
                pending = first

        starts[uint64(n_tokens)], stops[uint64(n_tokens)] = start, end
        n_tokens += 1
        length += 1
    lengths[n_sentences] = length
    return -1, n_tokens, n_sentences + (length > 0)


@kernel
def _joins(before: int, joiner: int, after: int) -> bool:
    """Tell whether a mark is inside a word, as in well-known, l'eau, e.g and 1,000."""
    if joiner == c.COMMA:
        return before == c.DIGIT and after == c.DIGIT
    if joiner == c.PERIOD and before == c.LOWER and after == c.UPPER:
        return False  # a missing space
    return c.LOWER <= after <= c.DIGIT


@kernel(makes_arrays=False)
def _is_short(data: np.ndarray, start: int, stop: int, kinds: np.ndarray) -> bool:
    """Tell whether a token looks like an abbreviation or an ordinal: J, Dr, Mrs, e.g, 3."""
    first = character_at(data, start, kinds)[0]
    n_characters, has_vowel = 0, False
    while start < stop:
        byte = int(data[start])
        if byte == _DOT and first <= c.UPPER and stop - start <= 3:
            return True
        has_vowel |= byte >= 0x80 or (_VOWELS >> (byte & 31)) & 1 == 1
        start = character_at(data, start, kinds)[1]
        n_characters += 1
    if first == c.UPPER:
        return n_characters <= 2 or (n_characters <= 4 and not has_vowel)
    return (first == c.LOWER and n_characters == 1) or (first == c.DIGIT and n_characters <= 2)
