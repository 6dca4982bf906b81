"""What CoNLL-U says beside its words: document comments, spacing and multiword tokens."""

import re

import numpy as np
from numpy import uint64

from sklearn_compdist._bytes import leaf, load_word
from sklearn_compdist._kernels import kernel
from sklearn_compdist.corpus._chunk import CONTRACTED, GLUED, Notes, notes
from sklearn_compdist.corpus._headers import header
from sklearn_compdist.text import Interner, join_tables

_SPACE, _BAR = b" |"
# Short strings as the numbers that `load_word` gives. "SpaceAfter=No" takes two, which overlap.
_NEWDOC, _META, _SPACE_AF, _AFTER_NO = (
    int.from_bytes(text, "little") for text in (b"newdoc", b"meta::", b"SpaceAft", b"After=No")
)
_NO_SPACE_LENGTH = len("SpaceAfter=No")

_COMMENTS = re.compile(rb"(?: *#.*\n)+")
_FIELD = re.compile(r"^ *# *+(newdoc[ _]*+|meta::)?+([\w:.-]*+)[ \t]*+(?:=(.*))?", re.MULTILINE)
_SENTENCE_KEYS = ("sent_id", "text", "newpar")


@leaf
def is_document_comment(data: np.ndarray, start: int) -> bool:
    """Tell whether the comment at `start` begins with "newdoc" or "meta::"."""
    start += 1
    while data[uint64(start)] == _SPACE:
        start += 1
    code = load_word(data, start) & uint64(2**48 - 1)
    return code == uint64(_NEWDOC) or code == uint64(_META)


@leaf
def has_no_space_after(data: np.ndarray, start: int, stop: int) -> bool:
    """Tell whether a MISC field has SpaceAfter=No."""
    for at in range(start, stop - _NO_SPACE_LENGTH + 1):
        if load_word(data, at) == uint64(_SPACE_AF):
            # Some treebanks have CorrectSpaceAfter=No too, for what the writer should have put.
            is_whole_key = at == start or data[at - 1] == _BAR
            if is_whole_key and load_word(data, at + 5) == uint64(_AFTER_NO):
                return True
    return False


def find_headers(data: np.ndarray, comments: np.ndarray) -> Notes:
    """Read the comments that start at some offsets, given each with its token's position."""
    blocks = (_COMMENTS.match(data.data, offset) for offset in comments[:, 1].tolist())
    return notes(comments[:, 0], [_header(block[0].decode()) if block else "" for block in blocks])


def _header(comments: str) -> str:
    """Keep the newdoc and meta:: comments, and any others above those of the first sentence."""
    fields, is_above = {}, True
    for prefix, key, value in _FIELD.findall(comments):
        is_above = is_above and (bool(prefix) or key not in _SENTENCE_KEYS)
        if key and value and (prefix or (is_above and not key.startswith("global."))):
            fields[key] = value.strip()
    return header("newdoc", fields)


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
