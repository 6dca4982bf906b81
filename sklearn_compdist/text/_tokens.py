"""Cut many texts into sentences and tokens at once, as a plain-text corpus is cut."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sklearn_compdist._arrays import ranges
from sklearn_compdist.text._normalize import normalize
from sklearn_compdist.text._scanner import MAX_TOKEN_BYTES, PADDING, tokenise
from sklearn_compdist.text._strings import Interner
from sklearn_compdist.text._tags import TAGS

_CLITIC = re.compile(r"(.+?)(n['’]t|['’](?:s|re|ve|ll|d|m)|(?<=^can)not)", re.IGNORECASE)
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
    joined = "\n\n".join(texts).replace("\0", " ") + "\n" * PADDING
    data = np.frombuffer(bytearray(joined, "utf-8", "replace"), np.uint8)
    starts, stops, lengths, fault = tokenise(data, "wrapped", False)
    if fault >= 0:
        start = data[fault : fault + 20].tobytes().decode(errors="ignore")
        raise ValueError(f"The word {start!r}... runs on for over {MAX_TOKEN_BYTES:,} bytes.")
    distinct = Interner()
    ids, forms = distinct.add(data, starts, stops), list(distinct.table())
    spans = np.column_stack([starts, stops])
    if len(data) > len(joined):  # From bytes to characters.
        spans -= np.searchsorted(np.flatnonzero(data >> 6 == 2), spans)
    opens_sentence = np.zeros(len(ids), bool)
    opens_sentence[np.cumsum(lengths, dtype=np.int64) - lengths] = True
    tags, is_kept = _written_tags(forms, ids, spans)
    columns = ids, spans, opens_sentence, tags
    if not is_kept.all():
        ids, spans, opens_sentence, tags = (column[is_kept] for column in columns)
    if parts := _parts(forms, is_word, english):
        sources, ids, spans = _split(forms, parts, ids, spans)
        opens_sentence = opens_sentence[sources] & (np.diff(sources, prepend=-1) > 0)
        tags = tags[sources]

    offsets = np.cumsum([0, *(len(text) + 2 for text in texts)])
    text_starts = np.searchsorted(spans[:, 0], offsets)
    spans = (spans - np.repeat(offsets[:-1], np.diff(text_starts))[:, None]).astype(np.int32)
    if len(empty := np.flatnonzero(np.diff(text_starts) == 0)):
        fillings = (ids, len(forms)), (spans, 0), (opens_sentence, True), (tags, -1)
        ids, spans, opens_sentence, tags = (
            np.insert(column, text_starts[empty], value, axis=0) for column, value in fillings
        )
        forms.append("")
        text_starts += np.searchsorted(empty, np.arange(len(text_starts)))
    sentence_starts = np.append(np.flatnonzero(opens_sentence), len(ids))
    forms = forms if joined.isascii() else list(map(normalize, forms))
    return Tokens(forms, ids, spans, tags, sentence_starts, text_starts)


def _written_tags(
    forms: list[str], ids: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Read "draw", "/" and "VERB" as one token. Return the tags, and mark the tokens that stay."""
    tags, is_kept = np.full(len(ids), -1, np.int8), np.ones(len(ids), bool)
    if "/" in forms:
        for slash in (np.flatnonzero(ids[1:-1] == forms.index("/")) + 1).tolist():
            tag = forms[ids[slash + 1]].upper()
            if tag in TAGS and spans[slash + 1, 0] - spans[slash - 1, 1] == 1:
                tags[slash - 1], is_kept[slash : slash + 2] = TAGS.index(tag), False
    return tags, is_kept


def _parts(
    forms: list[str], is_word: Callable[[str], bool] | None, english: bool
) -> dict[int, list[str]]:
    """The parts of each form that is several tokens."""
    parts = {}
    for id_, form in enumerate(forms):
        if form.isalnum() and not form.endswith(("not", "NOT")):
            continue
        clitic = _CLITIC.fullmatch(form) if english else None
        stem, *ending = clitic.groups() if clitic else [form]
        pieces = [piece for piece in _JOINT.split(stem) if piece]
        if len(pieces) > 1 and (is_word is None or is_word(stem)):
            pieces = [stem]
        if len(pieces + ending) > 1:
            parts[id_] = pieces + ending
    return parts


def _split(
    forms: list[str], parts: dict[int, list[str]], ids: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Add the parts to `forms`. Return for each new token the old one, its id and its span."""
    firsts, counts = np.arange(len(forms)), np.ones(len(forms), np.intp)
    insets = [(0, 0)] * len(forms)  # How far a part starts and stops from its whole's ends.
    for id_, pieces in parts.items():
        firsts[id_], counts[id_], start = len(forms), len(pieces), 0
        for piece in pieces:
            insets.append((start, (start := start + len(piece)) - len(forms[id_])))
            forms.append(piece)
    sources = np.repeat(np.arange(len(ids)), counts[ids])
    ids = ranges(firsts[ids], firsts[ids] + counts[ids]).astype(np.int32)
    return sources, ids, spans[sources] + np.array(insets)[ids]
