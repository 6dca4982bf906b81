"""Cut many texts into sentences and tokens at once, as a plain-text corpus is cut."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sklearn_compdist._kernels import kernel
from sklearn_compdist.text._normalize import normalize
from sklearn_compdist.text._scanner import MAX_TOKEN_BYTES, PADDING, scan_text
from sklearn_compdist.text._strings import Interner
from sklearn_compdist.text._tags import TAGS

_CLITIC = re.compile(r"(.+?)(n['’]t|['’](?:s|re|ve|ll|d|m)|(?<=^can)not)", re.IGNORECASE)
_CANNOT = len("cannot")  # the one word with a clitic and no apostrophe
_LEFT_OUT = -2  # in the place of a tag
_JOINT = re.compile("([-‐‑'’])")


class Tokens(NamedTuple):
    """The tokens of some texts, end to end. A text with none has one whose form is empty.

    Attributes
    ----------
    forms : list of str
        The spellings, normalised, with their letter case. Few stand twice.
    ids : ndarray of shape (n_tokens,)
        Each token's index in `forms`.
    spans : ndarray of shape (n_tokens, 2)
        The characters where it starts and stops in its text.
    tags : ndarray of shape (n_tokens,)
        The index in `TAGS` of a tag that was written after it, as in "draw/VERB", or -1.
    sentence_starts, text_starts : ndarray
        The first token of each sentence and of each text, and then `n_tokens`.
    """

    forms: list[str]
    ids: np.ndarray
    spans: np.ndarray
    tags: np.ndarray
    sentence_starts: np.ndarray
    text_starts: np.ndarray


def tokenize(
    texts: Sequence[str], is_word: Callable[[str], bool] | None = None, *, english: bool = True
) -> Tokens:
    """Cut texts into sentences and tokens.

    Parameters
    ----------
    texts : sequence of str
    is_word : callable, default=None
        Says whether a token with a hyphen or an apostrophe is one word. If not, it is cut there.
        None keeps all such tokens whole.
    english : bool, default=True
        Whether clitics such as "n't" and "'s" are tokens of their own.

    Returns
    -------
    Tokens

    Examples
    --------
    >>> from sklearn_compdist.text import tokenize
    >>> tokens = tokenize(["Dogs don’t draw/VERB."])
    >>> [tokens.forms[i] for i in tokens.ids]
    ['Dogs', 'do', "n't", 'draw', '.']
    """
    joined, ends = join_bytes([text.encode("utf-8", "replace") for text in texts])
    data = np.frombuffer(joined, np.uint8)
    starts, stops, lengths, fault = scan_text(data, "wrapped", False)
    if fault >= 0:
        start = joined[fault : fault + 20].decode(errors="ignore")
        raise ValueError(f"The word {start!r}... runs on for over {MAX_TOKEN_BYTES:,} bytes.")
    distinct = Interner()
    ids, forms = distinct.add(data, starts, stops), list(distinct.table())
    tags = _written_tags(forms, ids, starts, stops)
    parts = _add_parts(forms, is_word, english)
    ids, *columns = _lay_out(data, ends, (starts, stops, ids, tags), lengths, *parts)
    if ids.max(initial=-1) == len(forms):
        forms.append("")
    if not joined.isascii():
        forms = [form if form.isascii() else normalize(form) for form in forms]
    return Tokens(forms, ids, *columns)


def join_bytes(texts: list[bytes]) -> tuple[bytearray, np.ndarray]:
    """Join texts as paragraphs for the scanner. Also return where the next one would start."""
    joined = bytearray(b"\n\n").join([*texts, b"\n" * PADDING])
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 2)
    return joined.replace(b"\0", b" ") if 0 in joined else joined, ends


def _written_tags(
    forms: list[str], ids: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """Read "draw", "/" and "VERB" as one token with a tag, and two that are left out."""
    tags = np.full(len(ids), -1, np.int8)
    if "/" in forms:
        for slash in (np.flatnonzero(ids[1:-1] == forms.index("/")) + 1).tolist():
            tag = forms[ids[slash + 1]].upper()
            if tag in TAGS and starts[slash + 1] - stops[slash - 1] == 1:
                tags[slash : slash + 2] = _LEFT_OUT
                if tags[slash - 1] != _LEFT_OUT:
                    tags[slash - 1] = TAGS.index(tag)
    return tags


def _add_parts(
    forms: list[str], is_word: Callable[[str], bool] | None, english: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Add to `forms` the parts of those that are several tokens.

    Return the range of ids that stands for each old form, and for each form how far it starts and
    stops from the ends of its whole.
    """
    n_wholes, wholes, ranges, insets = len(forms), [], list[int](), list[int]()
    for id_ in [
        i
        for i, form in enumerate(forms)
        if not form.isalnum() or (len(form) == _CANNOT and form[-1] in "tT")
    ]:
        if len(parts := split_form(forms[id_], is_word, english)) > 1:
            wholes.append(id_)
            ranges += len(forms), len(forms) + len(parts)
            start, length = 0, len(forms[id_])
            for part in parts:
                insets += start, (start := start + len(part)) - length
            forms += parts
    all_ranges = np.arange(n_wholes, dtype=np.int32)[:, None] + np.arange(2, dtype=np.int32)
    all_ranges[wholes] = np.reshape(ranges, (-1, 2))
    all_insets = np.zeros((len(forms), 2), np.int32)
    all_insets[n_wholes:] = np.reshape(insets, (-1, 2))
    return all_ranges, all_insets


def split_form(form: str, is_word: Callable[[str], bool] | None, english: bool) -> list[str]:
    """Take off a clitic, and cut the rest at hyphens and apostrophes unless it is a word."""
    may_have_clitic = english and ("'" in form or "’" in form or len(form) == _CANNOT)
    clitic = _CLITIC.fullmatch(form) if may_have_clitic else None
    stem, *ending = clitic.groups() if clitic else [form]
    if is_word is None or len(pieces := _JOINT.split(stem)) == 1 or is_word(stem):
        return [stem, *ending]
    return [*filter(None, pieces), *ending]


@kernel(plain_seconds=lambda data, *_: 2e-6 * len(data))
def _lay_out(
    data: np.ndarray,
    ends: np.ndarray,
    scanned: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    sentence_lengths: np.ndarray,
    ranges: np.ndarray,
    insets: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Turn the scanner's tokens into the arrays of `Tokens`, with parts in the place of wholes."""
    starts, stops, old_ids, old_tags = scanned
    size = len(ends)
    for id_ in old_ids:
        size += int(ranges[id_, 1] - ranges[id_, 0])
    ids, spans, tags = (
        np.empty(size, np.int32),
        np.empty((size, 2), np.int32),
        np.empty(size, np.int8),
    )
    sentence_starts = np.empty(len(sentence_lengths) + len(ends) + 1, np.int64)
    text_starts = np.empty(len(ends) + 1, np.int64)
    n_tokens = n_sentences = token = sentence = sentence_end = first = 0
    for text in range(len(ends)):
        text_starts[text], at, n_characters, high_bits = n_tokens, first, 0, 0
        for byte in data[first : ends[text]]:
            high_bits |= int(byte) & 0x80
        while token < len(starts) and starts[token] < ends[text]:
            start, stop = starts[token] - first, stops[token] - first
            if high_bits:  # From bytes to characters.
                while at < stops[token]:
                    start = n_characters if at == starts[token] else start
                    n_characters += 0 if data[at] >> 6 == 2 else 1
                    at += 1
                stop = n_characters
            is_kept = old_tags[token] != _LEFT_OUT
            if token == sentence_end:
                sentence_end += int(sentence_lengths[sentence])
                sentence_starts[n_sentences] = n_tokens
                sentence, n_sentences = sentence + 1, n_sentences + (1 if is_kept else 0)
            for id_ in range(ranges[old_ids[token], 0], ranges[old_ids[token], 1] * is_kept):
                ids[n_tokens], tags[n_tokens] = id_, old_tags[token]
                spans[n_tokens, 0], spans[n_tokens, 1] = (
                    start + insets[id_, 0],
                    stop + insets[id_, 1],
                )
                n_tokens += 1
            token += 1
        if n_tokens == text_starts[text]:
            ids[n_tokens], tags[n_tokens], sentence_starts[n_sentences] = len(insets), -1, n_tokens
            spans[n_tokens, 0] = spans[n_tokens, 1] = 0
            n_tokens, n_sentences = n_tokens + 1, n_sentences + 1
        first = ends[text]
    sentence_starts[n_sentences] = text_starts[len(ends)] = n_tokens
    sentence_starts = sentence_starts[: n_sentences + 1]
    return ids[:n_tokens], spans[:n_tokens], tags[:n_tokens], sentence_starts, text_starts
