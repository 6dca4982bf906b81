"""What CoNLL-U says beside its words: document comments, spacing and multiword tokens."""

import numpy as np
from numpy import uint64

from sklearn_compdist._bytes import leaf, load_word
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import CONTRACTED, GLUED, Notes
from sklearn_compdist.text import Interner, StringTable, join_tables

_LF, _SPACE, _BAR, _HASH, _EQUALS, _UNDERSCORE = b"\n |#=_"
_QUOTE, _BACKSLASH, _COLON, _COMMA, _BRACE = b'"\\:,}'
# Short strings as the numbers that `load_word` gives. "SpaceAfter=No" takes two, which overlap.
_NEWDOC, _META, _GLOBAL, _SENT_ID, _TEXT, _NEWPAR, _SPACE_AFT, _AFTER_NO = (
    int.from_bytes(text, "little")
    for text in b"newdoc meta:: global. sent_id text newpar SpaceAft After=No".split()
)
_NO_SPACE = b"SpaceAfter=No"
_NO_SPACE_LENGTH = len(_NO_SPACE)
# How far a search for it may move on, given the byte under its last letter (Horspool's method).
_SHIFTS = np.array([_NO_SPACE_LENGTH - 1 - _NO_SPACE[:-1].rfind(byte) for byte in range(256)])
_HEADER_START = np.frombuffer(b"newdoc\t{", np.uint8)


@leaf
def _code(data: np.ndarray, start: int, size: int) -> np.int64:
    """Return fewer than 8 bytes as one number."""
    return np.int64(load_word(data, start)) & ((1 << 8 * size) - 1)


@leaf
def _skip_blanks(data: np.ndarray, at: int) -> int:
    while data[uint64(at)] <= _SPACE and data[uint64(at)] != _LF:
        at += 1
    return at


@leaf
def is_document_comment(data: np.ndarray, start: int) -> bool:
    """Tell whether the comment at `start` begins with "newdoc" or "meta::"."""
    return _code(data, _skip_blanks(data, start + 1), 6) in (_NEWDOC, _META)


@leaf
def has_no_space_after(data: np.ndarray, start: int, stop: int) -> bool:
    """Tell whether a MISC field has SpaceAfter=No."""
    at = start
    while at + _NO_SPACE_LENGTH <= stop:
        if load_word(data, at) == uint64(_SPACE_AFT):
            # Some treebanks have CorrectSpaceAfter=No too, for what the writer should have put.
            is_whole_key = at == start or data[at - 1] == _BAR
            if is_whole_key and load_word(data, at + 5) == uint64(_AFTER_NO):
                return True
        at += _SHIFTS[data[uint64(at + _NO_SPACE_LENGTH - 1)]]
    return False


def find_headers(data: np.ndarray, comments: np.ndarray) -> Notes:
    """Read the comments that start at some offsets, given each with its token's position."""
    text = np.empty(3 * len(data) if len(comments) else 0, np.uint8)
    offsets = np.zeros(len(comments) + 1, np.int64)
    _write_headers(data, comments, text, offsets)
    return Notes(comments[:, 0].astype(np.int64), StringTable(text[: offsets[-1]].copy(), offsets))


@kernel
def _write_headers(
    data: np.ndarray, comments: np.ndarray, text: np.ndarray, offsets: np.ndarray
) -> None:
    """Keep the newdoc and meta:: comments, and any others above those of the first sentence."""
    size = 0
    for row in range(len(comments)):
        for byte in _HEADER_START:
            text[size], size = byte, size + 1
        line, is_above = np.int64(comments[row, 1]), True
        while data[line] == _HASH:
            has_prefix, key = is_document_comment(data, line), _skip_blanks(data, line + 1)
            if has_prefix:
                key = _skip_blanks(data, key + 6)
                key += data[key] == _UNDERSCORE
            key_stop = key
            while data[key_stop] > _SPACE and data[key_stop] != _EQUALS:
                key_stop += 1
            end = equals = _skip_blanks(data, key_stop)
            while data[end] != _LF:
                end += 1
            if not has_prefix and key_stop - key < 8:
                is_above &= _code(data, key, key_stop - key) not in (_SENT_ID, _TEXT, _NEWPAR)
            is_kept = has_prefix or (is_above and _code(data, key, 7) != _GLOBAL)
            if is_kept and key < key_stop and data[equals] == _EQUALS:
                size = _write_string(data, key, key_stop, _COLON, text, size)
                size = _write_string(data, _skip_blanks(data, equals + 1), end, _COMMA, text, size)
            line = _skip_blanks(data, end + 1)
        size -= text[size - 1] == _COMMA
        text[size], text[size + 1] = _BRACE, _LF
        offsets[row + 1] = size = size + 2


@leaf
def _write_string(
    data: np.ndarray, start: int, stop: int, separator: int, text: np.ndarray, size: int
) -> int:
    """Add a JSON string, without its trailing blanks, and a separator. Return the new size."""
    while stop > start and data[stop - 1] <= _SPACE:
        stop -= 1
    text[size], size = _QUOTE, size + 1
    for at in range(start, stop):
        if data[at] == _QUOTE or data[at] == _BACKSLASH:
            text[size], size = _BACKSLASH, size + 1
        text[size], size = max(data[at], _SPACE), size + 1
    text[size], text[size + 1] = _QUOTE, separator
    return size + 2


def join_multiword_tokens(
    data: np.ndarray,
    multiwords: np.ndarray,
    form_starts: np.ndarray,
    sentence_lengths: np.ndarray,
    gaps: np.ndarray,
) -> Notes:
    """Set the gaps inside lines such as "1-2 don't", and return the contractions among them."""
    stops = sentence_lengths.cumsum() if len(multiwords) else np.zeros(0, np.int64)
    contractions = multiwords[_join(data, multiwords, form_starts, stops, gaps)]
    spellings = Interner()
    ids = spellings.add(data, contractions[:, 3].copy(), contractions[:, 4].copy())
    return Notes(
        contractions[:, 0].astype(np.int64), join_tables([spellings.table()], ids[:, None])
    )


@kernel
def _join(
    data: np.ndarray,
    multiwords: np.ndarray,
    form_starts: np.ndarray,
    sentence_stops: np.ndarray,
    gaps: np.ndarray,
) -> np.ndarray:
    """Mark the multiword tokens that are not spelled as their words are, end to end."""
    is_contraction = np.zeros(len(multiwords), np.bool_)
    done = 0
    for row in range(len(multiwords)):
        first, n_words, gap, at, stop = multiwords[row]
        sentence = np.searchsorted(sentence_stops, first, "right")
        last = first + n_words - 1
        if n_words < 2 or at == stop or first < done or sentence == len(sentence_stops):
            continue
        if last >= sentence_stops[sentence]:
            continue
        is_alike = True
        for word in range(first, last + 1):
            letter = form_starts[word]
            while data[letter] >= _SPACE:  # A tab or a line break ends the form.
                is_alike = is_alike and at < stop and data[at] == data[letter]
                at, letter = at + 1, letter + 1
        is_contraction[row] = not (is_alike and at == stop)
        gaps[first:last] = CONTRACTED if is_contraction[row] else GLUED
        gaps[last] = GLUED if gaps[last] == GLUED else gap
        done = last + 1
    return is_contraction
