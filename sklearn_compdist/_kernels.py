"""Compile numerical loops with numba, and keep the compiled code for later processes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit

from sklearn_compdist._fingerprint import code_version


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Decorate a function as `numba.njit` does. It runs without the GIL."""
    if function is None:
        return partial(kernel, **options)
    # numba files compiled code under the function's name, and watches only the function's own
    # file. But the constants and kernels of other files are compiled into it.
    function.__qualname__ += f"_{code_version()[:12]}"
    try:
        return njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # No folder can be written, so each process compiles for itself.
        return njit(nogil=True, **options)(function)
