"""Sum the weighted vectors of the words of many texts, with no Python work for an ordinary word."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from string import punctuation

import numpy as np

from sklearn_compdist._arrays import inverse_lengths, slices
from sklearn_compdist._bytes import prefetch
from sklearn_compdist._kernels import kernel
from sklearn_compdist.text._normalize import fold
from sklearn_compdist.text._scanner import MAX_TOKEN_BYTES, scan_text
from sklearn_compdist.text._strings import StringTable, hash_bytes
from sklearn_compdist.text._tokens import join_bytes, split_form

_N_TRIGRAMS = 1021  # rows of random signs, a prime
_AHEAD = 12  # rows that are fetched from memory before they are needed
_UNKNOWN, _DROPPED, _COMPOUND = -1, -2, -3  # in the place of a row
_APOSTROPHE, _HYPHEN, _DOT = b"'-."
_SHORT_RUN = re.compile(rf"\S{{1,{MAX_TOKEN_BYTES // 4}}}")


class WordSums:
    """Unit vectors in 8 bits, with their weights, under every folded form of their words.

    An unknown word is the sum of random vectors for its runs of three bytes, so words that are
    spelt alike are near each other. Forms are known by a hash of 64 bits alone, so that a look-up
    reads one place in memory.
    """

    def __init__(
        self,
        rows: Mapping[str, int],
        vectors: np.ndarray,
        weights: np.ndarray,
        english: bool,
    ) -> None:
        rows = {form: row for form, row in rows.items() if not _is_punctuation(form)}
        rows |= dict.fromkeys(filter(_is_punctuation, punctuation), _DROPPED)
        if english:
            rows["cannot"] = _COMPOUND
        forms = StringTable.from_strings(list(rows))
        self._slots = np.full((2 << len(rows).bit_length(), 2), _UNKNOWN, np.int64)
        keys = _keys(forms.text, forms.offsets[:-1], forms.offsets[1:] - 1)
        _fill_slots(self._slots, keys, np.array(list(rows.values())))

        d = self.n_dimensions = vectors.shape[1]
        steps = np.maximum(vectors.max(axis=1), -vectors.min(axis=1)) / 127
        self._table = np.empty((len(vectors) + _N_TRIGRAMS, d), np.int8)
        for block in slices(len(vectors), 1024):
            self._table[block] = np.rint(vectors[block] / steps[block, None].clip(1e-30))
        # RandomState gives the same numbers in every version of NumPy.
        signs = np.random.RandomState(0).randint(2, size=(_N_TRIGRAMS, d), dtype=np.int8)
        self._table[len(vectors) :] = 2 * signs - 1
        self._scales = (weights * steps * inverse_lengths(vectors)).astype(np.float32)
        # Most of the known words are rare, as unknown words are.
        self._unknown_scale = np.float32(np.median(weights) / np.sqrt(d))

        is_word = rows.__contains__

        @lru_cache(2**16)
        def parts_of(token: bytes) -> bytes:
            if _is_punctuation(form := fold(token.decode())):
                return b""
            return " ".join(split_form(form, is_word, english)).encode()

        self._parts_of = parts_of

    def add(self, texts: Sequence[str], sums: np.ndarray) -> None:
        """Add each text's vector to its row of `sums`."""
        if max(map(len, texts)) > MAX_TOKEN_BYTES // 4:  # It may hold a word past the limit.
            texts = [" ".join(_SHORT_RUN.findall(text)) for text in texts]
        pieces = [text.encode("utf-8", "replace") for text in texts]
        compounds, owners = self._add(pieces, np.arange(len(texts)), sums, is_split=False)
        if compounds:
            self._add(list(map(self._parts_of, compounds)), owners, sums, is_split=True)

    def _add(
        self, pieces: list[bytes], owners: np.ndarray, sums: np.ndarray, is_split: bool
    ) -> tuple[list[bytes], np.ndarray]:
        """Add each piece to its owner's sum, but return the tokens to split or fold first."""
        joined, ends = join_bytes(pieces)
        starts, stops, *_ = scan_text(np.frombuffer(joined, np.uint8), "lines", is_split)
        data = np.frombuffer(joined.lower(), np.uint8)
        rows = _look_up(self._slots, _keys(data, starts, stops))
        bounds = np.searchsorted(starts, ends)
        words = self._slots, self._scales, self._unknown_scale
        terms = _list_terms(data, starts, stops, rows, bounds, is_split, *words)
        _add_terms(self._table, *terms, owners, sums)
        left = np.flatnonzero(rows == _COMPOUND)
        spans = map(slice, starts[left].tolist(), stops[left].tolist())
        return list(map(bytes(joined).__getitem__, spans)), owners[
            np.searchsorted(bounds, left, "right")
        ]


def _is_punctuation(form: str) -> bool:
    """Symbols, such as "$" and emoji, are no punctuation."""
    return not form[:1].isalnum() and all(unicodedata.category(mark)[0] == "P" for mark in form)


@kernel(plain_seconds=lambda data, starts, stops: 2e-6 * (stops - starts + 8).sum())
def _keys(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    keys = np.empty(len(starts), np.int64)
    for i in range(len(keys)):
        keys[i] = _key(data, starts[i], stops[i])
    return keys


@kernel(forceinline=True, makes_arrays=False)
def _key(data: np.ndarray, start: int, stop: int) -> np.int64:
    return np.int64(hash_bytes(data, start, stop - start) >> np.uint64(1))


@kernel(forceinline=True, makes_arrays=False)
def _slot(slots: np.ndarray, key: np.int64) -> int:
    """Where a key stands beside its row, or else the free place for it."""
    slot = (key >> 31) & (len(slots) - 1)
    while slots[slot, 0] != key and slots[slot, 0] != _UNKNOWN:
        slot = (slot + 1) & (len(slots) - 1)
    return int(slot)


@kernel(plain_seconds=lambda slots, keys, rows: 2e-6 * len(keys))
def _fill_slots(slots: np.ndarray, keys: np.ndarray, rows: np.ndarray) -> None:
    for i in range(len(keys)):
        slot = _slot(slots, keys[i])
        slots[slot, 0], slots[slot, 1] = keys[i], rows[i]


@kernel(plain_seconds=lambda slots, keys: 3e-6 * len(keys))
def _look_up(slots: np.ndarray, keys: np.ndarray) -> np.ndarray:
    rows, flat = np.empty(len(keys), np.int32), slots.reshape(-1)
    for i in range(len(keys)):
        prefetch(flat, 2 * ((keys[min(i + 2 * _AHEAD, len(keys) - 1)] >> 31) & (len(slots) - 1)))
        rows[i] = slots[_slot(slots, keys[i]), 1]
    return rows


@kernel(plain_seconds=lambda data, *_: 1e-6 * len(data))
def _list_terms(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    is_split: bool,
    slots: np.ndarray,
    scales: np.ndarray,
    unknown_scale: np.float32,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows to add, their factors, and where each piece's terms end.

    An unknown token is cut at its hyphens. If it needs more care and is not split already, it is
    marked in `rows` instead.
    """
    terms, factors = np.empty(len(data) + _AHEAD, np.int32), np.empty(len(data), np.float32)
    ends, n_terms, first = np.empty_like(bounds), 0, 0
    for piece in range(len(bounds)):
        for token in range(first, bounds[piece]):
            row = rows[token]
            if row >= 0:
                terms[n_terms], factors[n_terms] = row, scales[row]
                n_terms += 1
            if row != _UNKNOWN:
                continue
            start, end = starts[token], stops[token]
            if not is_split and _needs_care(data, start, end):
                rows[token] = _COMPOUND
                continue
            for stop in range(start + 1, end + 1):
                if stop < end and data[stop] != _HYPHEN:
                    continue
                row = slots[_slot(slots, _key(data, start, stop)), 1]
                if row >= 0:
                    terms[n_terms], factors[n_terms] = row, scales[row]
                    n_terms += 1
                elif stop > start:
                    factor = unknown_scale / np.float32(np.sqrt(stop - start))
                    code = np.int64(data[start])  # Zeros stand for the two ends of the word.
                    for at in range(start + 1, stop + 1):
                        code = (code << 8 | (np.int64(data[at]) if at < stop else 0)) & 0xFFFFFF
                        terms[n_terms], factors[n_terms] = len(scales) + code % _N_TRIGRAMS, factor
                        n_terms += 1
                start = stop + 1
        ends[piece], first = n_terms, bounds[piece]
    terms[n_terms : n_terms + _AHEAD] = 0
    return terms, factors, ends


@kernel(forceinline=True, makes_arrays=False)
def _needs_care(data: np.ndarray, start: int, stop: int) -> bool:
    """Whether a token may have a clitic, need folding or be punctuation."""
    needs_care = data[start] == _DOT
    for at in range(start, stop):
        needs_care |= data[at] == _APOSTROPHE or data[at] > 127
    return needs_care


@kernel(
    plain_seconds=lambda table, terms, factors, ends, *_: 4e-7 * table.shape[1] * ends[-1],
    makes_arrays=False,
)
def _add_terms(
    table: np.ndarray,
    terms: np.ndarray,
    factors: np.ndarray,
    ends: np.ndarray,
    owners: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add four rows at a time, which saves reading and writing the sums."""
    start, zero = 0, np.float32(0)
    for piece in range(len(ends)):
        total, end = sums[owners[piece]], ends[piece]
        for k in range(start, end, 4):
            for ahead in range(k + _AHEAD - 4, k + _AHEAD):
                for i in range(0, len(total), 64):
                    prefetch(table[terms[ahead]], i)
            a, b, c, d = (
                table[terms[k]],
                table[terms[k + 1]],
                table[terms[k + 2]],
                table[terms[k + 3]],
            )
            p = factors[k]
            q = factors[k + 1] if k + 1 < end else zero
            r = factors[k + 2] if k + 2 < end else zero
            s = factors[k + 3] if k + 3 < end else zero
            for i in range(len(total)):
                total[i] += (p * a[i] + q * b[i]) + (r * c[i] + s * d[i])
        start = end
