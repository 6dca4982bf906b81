"""Keep memory-mapped files from piling up in a process's resident memory.

A page that was read stays resident until the system is short of memory. That does no harm in
itself, but batch systems, Dask and joblib stop a process for its resident size.
"""

import mmap
import time
from pathlib import Path
from threading import Lock, Thread
from weakref import WeakSet

import numpy as np

MAX_MAPPED_BYTES = 3 << 30
_STATISTICS = Path("/proc/self/statm")
_SECONDS_PER_LOOK = 0.01

_limited: "WeakSet[mmap.mmap]" = WeakSet()
_lock = Lock()
_watchers: list[Thread] = []


def release_pages(*arrays: np.ndarray) -> None:
    """Hand the pages of read-only mapped arrays back to the system, which keeps them cached."""
    for file in _mapped_files(arrays):
        file.madvise(mmap.MADV_DONTNEED)


def limit_pages(*arrays: np.ndarray) -> None:
    """On Linux, release these arrays' pages whenever over `MAX_MAPPED_BYTES` are resident.

    One pass over a frequent word's tokens reads nearly every page of a corpus, so a thread keeps
    watch. It runs only while the mapped files are larger than the limit.
    """
    with _lock:
        _limited.update(_mapped_files(arrays))
        if _may_pass_limit() and not any(thread.is_alive() for thread in _watchers):
            _watchers[:] = [Thread(target=_watch, name="compdist pages", daemon=True)]
            _watchers[0].start()


def _mapped_files(arrays: tuple[np.ndarray, ...]) -> list[mmap.mmap]:
    files: list[mmap.mmap] = []
    for array in arrays if hasattr(mmap, "MADV_DONTNEED") else ():
        while isinstance(array.base, np.ndarray):
            array = array.base
        if isinstance(array.base, mmap.mmap) and getattr(array, "mode", None) == "r":
            files.append(array.base)
    return files


def _may_pass_limit() -> bool:
    return sum(map(len, _limited)) > MAX_MAPPED_BYTES and _STATISTICS.exists()


def _watch() -> None:
    while _look():
        time.sleep(_SECONDS_PER_LOOK)


def _look() -> bool:
    with _lock:
        if not _may_pass_limit():
            _watchers.clear()
            return False
        if int(_STATISTICS.read_text().split()[2]) * mmap.PAGESIZE > MAX_MAPPED_BYTES:
            for file in _limited:
                file.madvise(mmap.MADV_DONTNEED)
    return True
