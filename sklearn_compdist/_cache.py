"""One cache of arrays for all folds, candidates, threads and worker processes.

Entries live in a bounded folder that only the user can read, with a bounded copy in memory.
A lock for each key makes concurrent callers wait for the first instead of repeating its work.
The cache only ever saves time: without the folder, or with no room in it, results are the same.
"""

import os
import pickle
import re
import secrets
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import joblib
import numpy as np
from cachetools import LRUCache
from filelock import FileLock
from joblib.disk import memstr_to_bytes
from joblib.externals.loky import process_executor
from platformdirs import user_cache_path
from xxhash import xxh3_128

from sklearn_compdist._fingerprint import code_version, is_transient
from sklearn_compdist._pages import release_pages

Arrays = dict[str, np.ndarray]
T = TypeVar("T")

_MEMORY_BYTES = 1 << 30
_MAPPED_ENTRY_BYTES = 1 << 24  # What a mapped entry counts as, so that at most 64 stay open.
_BLOCK_BYTES = 4096  # What even an empty file is taken to cost.
_recent: LRUCache = LRUCache(_MEMORY_BYTES, getsizeof=lambda entry: entry[1])
_recent_lock = Lock()
_mapped: WeakValueDictionary[Hashable, np.ndarray] = WeakValueDictionary()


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
    """Delete everything that was cached, on disk and in this process."""
    with _recent_lock:
        _recent.clear()
    _store(cache_dir()).evict(0)


def recall(key: Hashable) -> Any:
    """The value that this process holds for `key`, or None."""
    with _recent_lock:
        return _recent.get((cache_dir(), key), (None,))[0]


def remember(key: Hashable, value: T, n_bytes: int) -> T:
    """Hold a value in this process alone."""
    _raise_worker_memory_limit()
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

    `key` holds strings and numbers that determine the result; the version of the code is added
    here. Large entries should be `mapped`, so that processes share their pages.
    """
    if (arrays := recall(key)) is not None:
        return arrays
    with checkpoint(key) as entry:
        # Another thread may have computed it meanwhile, and found no room on the disk.
        if (arrays := recall(key)) is not None:
            return arrays
        arrays = entry.load(mapped=mapped)
        if arrays is None:
            arrays = compute()
            if entry.save(arrays, mapped=mapped) and mapped:
                arrays = entry.load(mapped=True, verify=False) or arrays
        is_mapped = any(isinstance(array, np.memmap) for array in arrays.values())
        arrays = {name: np.asarray(array).view() for name, array in arrays.items()}
        for array in arrays.values():
            array.setflags(write=False)
        return remember(key, arrays, _MAPPED_ENTRY_BYTES if is_mapped else _size(arrays) + 1024)


def checkpoint(key: tuple) -> AbstractContextManager["Entry"]:
    """Be the only user of the entry for `key`, which may be saved again and again."""
    name = xxh3_128(repr((code_version(), key)).encode()).hexdigest()
    return _store(cache_dir()).claim(name, is_transient(key))


def checksum(arrays: Arrays) -> str:
    state = xxh3_128()
    for name, array in arrays.items():
        state.update(f"{name}{array.dtype}{array.shape}".encode())
        state.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return state.hexdigest()


@cache
def _raise_worker_memory_limit() -> None:
    """Keep joblib from restarting a worker as leaking once it has grown by 300 MB.

    The cache and the mapped files pass that at once, and the restarts make a search take 40%
    longer. joblib has no public setting for it.
    """
    if hasattr(process_executor, "_MAX_MEMORY_LEAK_SIZE"):
        process_executor._MAX_MEMORY_LEAK_SIZE += 4 * _MEMORY_BYTES


def _size(arrays: Arrays) -> int:
    return sum(array.nbytes for array in arrays.values())


class Entry:
    """One file of the cache. A transient entry is never written."""

    def __init__(self, store: "_Store", name: str, is_transient: bool) -> None:
        self.store, self.path = store, store.folder / f"{name}.pkl"
        self.is_transient = is_transient

    def load(self, *, mapped: bool = False, verify: bool = True) -> Arrays | None:
        """The stored arrays, or None if there are none or they are damaged."""
        if not self.store.is_private:
            return None
        try:
            arrays, expected = joblib.load(self.path, mmap_mode="r" if mapped else None)
            if mapped:  # A second map of an array that is still in use would be resident too.
                file = self.path, self.path.stat().st_ino
                arrays = {name: _mapped.setdefault((file, name), arrays[name]) for name in arrays}
            if verify and checksum(arrays) != expected:
                return None
        except Exception:  # A damaged pickle can raise anything.
            return None
        release_pages(*arrays.values())  # The checksum has read every page.
        with suppress(OSError):
            os.utime(self.path)  # Eviction goes by this time.
        return arrays

    def save(self, arrays: Arrays, *, mapped: bool = False) -> bool:
        """Replace the entry, all or nothing, and tell whether that worked."""
        if self.is_transient or not self.store.is_private:
            return False
        if _size(arrays) > self.store.limit:
            self.store.warn("a result is larger than COMPDIST_CACHE_SIZE")
            return False
        draft = self.path.with_suffix(f".{secrets.token_hex(8)}.draft")
        try:
            self.store.make_room(_size(arrays))
            with draft.open("wb") as file:  # joblib's pickles can be mapped, but are slow to write.
                (joblib if mapped else pickle).dump((arrays, checksum(arrays)), file, protocol=5)
            draft.replace(self.path)
        except OSError as error:
            self.store.warn(error.strerror)
            return False
        finally:
            _remove(draft)
        return True


class _Store:
    """The part of the cache that is on disk."""

    def __init__(self, folder: Path) -> None:
        size = os.environ.get("COMPDIST_CACHE_SIZE", "10G")
        if not re.fullmatch(r"\d+(\.\d+)?[KMG]", size.upper()):
            raise ValueError(
                f"COMPDIST_CACHE_SIZE must be a size such as 500M or 20G, got {size!r}."
            )
        self.folder, self.limit = folder, memstr_to_bytes(size.upper())
        self.unchecked_bytes = self.limit
        self.is_private = self.has_warned = False

    @contextmanager
    def claim(self, name: str, is_transient: bool) -> Iterator[Entry]:
        """Lock an entry. The system frees the lock of a process that is killed."""
        lock = self.folder / f"{name}.lock"
        with ExitStack() as stack:
            try:
                self._prepare()
                stack.enter_context(FileLock(lock, poll_interval=0.01))
                # Unlinking may let two callers in at once, which at worst repeats some work.
                stack.callback(_remove, lock)
            except OSError as error:
                self.warn(error.strerror)
            yield Entry(self, name, is_transient)

    def _prepare(self) -> None:
        if not (self.is_private and self.folder.is_dir()):
            self.is_private = False
            # Entries are unpickled, so nobody else may write here. chmod fails on another's folder.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            self.is_private = True

    def make_room(self, n_bytes: int) -> None:
        """Evict old entries now and then; doing so lists the whole folder."""
        self.unchecked_bytes += n_bytes + _BLOCK_BYTES
        if self.unchecked_bytes > self.limit / 50:
            self.unchecked_bytes = 0
            self.evict(self.limit - n_bytes)

    def evict(self, n_bytes_kept: int) -> None:
        """Remove the files that were used longest ago, with those that killed processes left."""
        files = []
        for path in self.folder.glob("*.*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime_ns, max(status.st_size, _BLOCK_BYTES), path))
        for _, n_bytes, path in sorted(files, reverse=True):
            n_bytes_kept -= n_bytes
            if n_bytes_kept < 0:
                _remove(path)

    def warn(self, cause: str | None) -> None:
        if not self.has_warned:
            self.has_warned = True
            warnings.warn(
                f"Cannot write to the cache at {self.folder}: {cause}. Results are unaffected, "
                "but work may be repeated. COMPDIST_CACHE_DIR chooses another folder.",
                RuntimeWarning,
                stacklevel=2,
            )


def _remove(path: Path) -> None:
    with suppress(OSError):  # Gone already, or open on Windows.
        path.unlink()


@cache
def _cache_dir(parent: str | None) -> Path:
    return Path(parent).absolute() / "sklearn_compdist" if parent else user_cache_path(__package__)


_store = cache(_Store)
