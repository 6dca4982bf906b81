"""Primitives for kernels that look at many bytes at once, or ahead.

These are their definitions in Python. Compiled code uses the instructions in `_intrinsics`, which
take a contiguous array, check no bounds and, like numba, assume a little-endian processor.
"""

import numpy as np

from sklearn_compdist._kernels import kernel

BLOCK = 64

leaf = kernel(forceinline=True)  # For a small function that is called in a hot loop.


def load_word(data: np.ndarray, start: int) -> np.uint64:
    """Return the 8 bytes at `start` as a uint64."""
    return data[start : start + 8].view(np.uint64)[0]


def block_masks(data: np.ndarray, start: int) -> tuple[int, ...]:
    """Return bit masks of the newlines, tabs and non-ASCII bytes in the `BLOCK` at `start`."""
    block = data[start : start + BLOCK]
    marks = [block == ord("\n"), block == ord("\t"), block > 127]
    return tuple(np.packbits(marks, bitorder="little").view(np.int64).tolist())


def lowest_bit(mask: int) -> int:
    """Return the index of the lowest set bit, or 64 if there is none."""
    return (int(mask) & -int(mask)).bit_length() - 1 if mask else 64


def prefetch(data: np.ndarray, index: int) -> None:
    """Start loading `data[index]` into the processor's cache. Any index is safe."""
