"""Keep memory-mapped files from piling up in a process's resident memory."""

import mmap

import numpy as np


def release_pages(*arrays: np.ndarray) -> None:
    """Hand the pages of read-only mapped arrays back to the system, which keeps them cached.

    A page that was read stays resident until the system is short of memory. That does no harm in
    itself, but batch systems, Dask and joblib stop a process for its resident size.
    """
    for array in arrays if hasattr(mmap, "MADV_DONTNEED") else ():
        while isinstance(array.base, np.ndarray):
            array = array.base
        if isinstance(array.base, mmap.mmap) and getattr(array, "mode", None) == "r":
            array.base.madvise(mmap.MADV_DONTNEED)
