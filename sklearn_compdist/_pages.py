"""Keep memory-mapped files from piling up in a process's resident memory."""

import mmap

import numpy as np


def release_pages(*arrays: np.ndarray) -> None:
    """Hand the pages of read-only mapped arrays back to the system, which keeps them cached."""
    for array in arrays:
        owner: object = array
        while isinstance(owner, np.ndarray):
            is_read_only = getattr(owner, "mode", None) == "r"
            owner = owner.base
            if is_read_only and isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
                owner.madvise(mmap.MADV_DONTNEED)
