"""One cache of arrays for all folds, candidates, threads and worker processes.

Entries live in a bounded folder that only the user can read, with a bounded copy in memory.
A lock for each key makes concurrent callers wait for the first instead of repeating its work.
"""

import os
import re
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from filelock import FileLock
from joblib import Memory
from joblib.disk import memstr_to_bytes
from platformdirs import user_cache_path
from xxhash import xxh3_128

Arrays = dict[str, np.ndarray]
T = TypeVar("T")

_MEMORY_BYTES = 1 << 30
_MAPPED_ENTRY_BYTES = 1 << 24  # Mapped pages are the system's; this bounds the open files.
_recent: LRUCache = LRUCache(_MEMORY_BYTES, getsizeof=lambda entry: entry[1])
_recent_lock = Lock()


def cache_dir() -> Path:
    """Return the folder of the cache: `COMPDIST_CACHE_DIR`, or the user's cache folder.

    Examples
    --------
    >>> from sklearn_compdist import cache_dir
    >>> cache_dir().name
    'sklearn_compdist'
    """
    return _cache_dir(os.environ.get("COMPDIST_CACHE_DIR"))


def clear_cache() -> None:
    """Delete everything that was cached, on disk and in this process.

    Examples
    --------
    >>> from sklearn_compdist import clear_cache
    >>> clear_cache()
    """
    with _recent_lock:
        _recent.clear()
    _store(cache_dir()).memory.reduce_size(items_limit=0)


def recall(key: Hashable) -> Any:
    """The value that this process holds for `key`, or None."""
    with _recent_lock:
        return _recent.get((cache_dir(), key), (None,))[0]


def remember(key: Hashable, value: T, n_bytes: int) -> T:
    """Hold a value in this process alone."""
    if n_bytes <= _MEMORY_BYTES:
        with _recent_lock:
            _recent[cache_dir(), key] = (value, n_bytes)
    return value


def memoized(key: Hashable, compute: Callable[[], T], n_bytes: int) -> T:
    """Compute a value of about `n_bytes` unless this process holds it."""
    value = recall(key)
    return remember(key, compute(), n_bytes) if value is None else value


def cached(key: tuple, compute: Callable[[], Arrays], *, mapped: bool = False) -> Arrays:
    """Return the read-only arrays stored under `key`, computing them if nobody has.

    `key` holds strings and numbers that determine the result. Large entries should be `mapped`,
    so that processes share their pages.
    """
    arrays = recall(key)
    if arrays is None:
        arrays = _store(cache_dir()).fetch(key, compute, mapped)
        n_bytes = sum(array.nbytes for array in arrays.values())
        remember(key, arrays, _MAPPED_ENTRY_BYTES if mapped else n_bytes + 1024)
    return arrays


def checksum(arrays: Arrays) -> str:
    state = xxh3_128()
    for name, array in arrays.items():
        state.update(f"{name}{array.dtype}{array.shape}".encode())
        state.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return state.hexdigest()


def _entry(digest: str, compute: Callable[[], Arrays]) -> tuple[Arrays, str]:
    arrays = compute()
    return arrays, checksum(arrays)


class _Store:
    """The part of the cache that is on disk."""

    def __init__(self, folder: Path) -> None:
        size = os.environ.get("COMPDIST_CACHE_SIZE", "10G")
        if not re.fullmatch(r"\d+(\.\d+)?[KMG]", size.upper()):
            raise ValueError(
                f"COMPDIST_CACHE_SIZE must be a size such as 500M or 20G, got {size!r}."
            )
        self.limit = memstr_to_bytes(size.upper())
        # Entries are unpickled, so nobody else may write here. chmod fails on another's folder.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        self.locks = folder / "locks"
        self.memory = Memory(folder, verbose=0)
        self.entries = {
            False: self.memory.cache(_entry, ignore=["compute"]),
            True: Memory(folder, mmap_mode="r", verbose=0).cache(_entry, ignore=["compute"]),
        }
        self.unchecked_bytes = self.limit
        # joblib records the function on first use and drops all entries if it reads half a record.
        with self._lock("setup"):
            self.entries[False].check_call_in_cache("", None)

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.locks / name, poll_interval=0.01)

    def fetch(self, key: tuple, compute: Callable[[], Arrays], mapped: bool) -> Arrays:
        digest, entry = xxh3_128(repr(key).encode()).hexdigest(), self.entries[mapped]
        with self._lock(digest):
            is_new = not entry.check_call_in_cache(digest, None)
            arrays, expected = entry(digest, compute)
            if not is_new and checksum(arrays) != expected:
                (arrays, _), _ = entry.call(digest, compute)
        if is_new:
            self._count_written(sum(array.nbytes for array in arrays.values()))
        for array in arrays.values():
            array.setflags(write=False)
        return {name: np.asarray(array) for name, array in arrays.items()}

    def _count_written(self, n_bytes: int) -> None:
        """Evict old entries now and then; doing so walks the whole folder."""
        self.unchecked_bytes += n_bytes
        if self.unchecked_bytes > self.limit / 50:
            self.unchecked_bytes = 0
            self.memory.reduce_size(bytes_limit=self.limit)


@cache
def _cache_dir(parent: str | None) -> Path:
    return Path(parent).absolute() / "sklearn_compdist" if parent else user_cache_path(__package__)


_store = cache(_Store)
