"""Small array routines that every subpackage needs."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T", bound=Hashable)


def slices(length: int, size: int) -> list[slice]:
    """Batches as from `gen_batches`, whose parameter checks cost more than a small batch."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The integers from each start up to its stop, end to end."""
    lengths = stops - starts
    return np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def cuts(sizes: np.ndarray, limit: int) -> list[int]:
    """Cut items into runs whose sizes sum to about `limit`; return the bounds of the runs."""
    return [0, *(np.flatnonzero(np.diff(np.cumsum(sizes) // limit)) + 1).tolist(), len(sizes)]


def group_by(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each distinct integer with the indices where it stands."""
    if len(keys) == 1:  # Real sentences give many such calls.
        yield int(keys[0]), np.zeros(1, np.intp)
        return
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    for start, stop in zip([0, *starts.tolist()], [*starts.tolist(), len(keys)], strict=True):
        if stop > start:
            yield int(ordered[start]), order[start:stop]


def number_distinct(keys: Iterable[T]) -> tuple[list[T], np.ndarray]:
    """The distinct keys in order of first appearance, and the place of each key among them."""
    seen: dict[T, int] = {}
    firsts = np.fromiter(map(seen.setdefault, keys, count()), np.intp)
    places = np.cumsum(firsts == np.arange(len(firsts))) - 1
    return list(seen), places[firsts]


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of non-negative integers, and which of them each row is."""
    codes, n_codes = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        if n_codes * (base := int(column.max(initial=0)) + 1) >= 2**63:
            codes, n_codes = np.unique(codes, return_inverse=True)[1], len(rows)
        codes, n_codes = codes * base + column, n_codes * base
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return rows[first], inverse


def for_each_distinct(
    function: Callable[[int, int], int], first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Apply a function to pairs of numbers from 0 up, calling it once for equal pairs."""
    base = int(second.max(initial=0)) + 1
    codes, inverse = np.unique(first.astype(np.int64) * base + second, return_inverse=True)
    return np.array([function(*divmod(code, base)) for code in codes.tolist()], np.int32)[inverse]


def inverse_lengths(vectors: np.ndarray) -> np.ndarray:
    """One over the length of each vector along the last axis, in float64; 0 for a zero vector."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64))
    return 1 / np.where(lengths > 0, lengths, np.inf)


def unit_rows(vectors: Any) -> np.ndarray:
    """Scale vectors along the last axis to length 1; zero vectors stay zero."""
    norms = np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64))
    return vectors / np.where(norms > 0, norms, 1)[..., None].astype(vectors.dtype)
