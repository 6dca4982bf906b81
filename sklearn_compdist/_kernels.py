"""Compile numerical loops with numba when they are needed, and keep the code for later processes.

Importing numba takes a fifth of a second and compiling a kernel takes seconds, which a small job
should not wait for. So a kernel that can tell its own cost begins by running as plain Python.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial, update_wrapper
from importlib import import_module
from threading import Lock
from typing import Any

import numpy as np

from sklearn_compdist._fingerprint import code_version

_PLAIN_SECONDS = 1.0  # that a kernel may spend as plain Python before it is compiled
_MIN_SECONDS = 0.02  # that a call counts for, so that many tiny calls get compiled code too
_is_plain = ContextVar("is_plain", default=False)
_lock = Lock()


class Kernel:
    """A function that is compiled on demand. Compiled code can call it too."""

    __qualname__: str

    def __init__(
        self, function: Callable[..., Any], plain_seconds: Callable[..., float] | None, options: Any
    ) -> None:
        update_wrapper(self, function)
        # numba looks for these two names when it inlines a function.
        self.py_func, self.targetoptions = function, options
        self._plain_seconds, self._seconds_left = plain_seconds, _PLAIN_SECONDS
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if _is_plain.get():
            return self.py_func(*arguments)
        if self._compiled is None and self._plain_seconds is not None:
            self._seconds_left -= max(self._plain_seconds(*arguments), _MIN_SECONDS)
            if self._seconds_left >= 0:
                return self.plain(*arguments)
        return self.compiled(*arguments)

    def plain(self, *arguments: Any) -> Any:
        """Run it, and the kernels that it calls, as Python. Integers wrap round silently."""
        token = _is_plain.set(True)
        try:
            with np.errstate(over="ignore"):
                return self.py_func(*arguments)
        finally:
            _is_plain.reset(token)

    @property
    def compiled(self) -> Any:
        if self._compiled is None:
            import_module("sklearn_compdist._intrinsics")
            with _lock:
                self._compiled = self._compiled or self._make_dispatcher()
        return self._compiled

    def _make_dispatcher(self) -> Any:
        from numba import njit

        # numba files compiled code under the function's name, and watches only the function's own
        # file. But the constants and kernels of other files are compiled into it.
        self.py_func.__qualname__ += f"_{code_version()[:12]}"
        try:
            return njit(nogil=True, cache=True, **self.targetoptions)(self.py_func)
        except RuntimeError:  # No folder can be written, so each process compiles for itself.
            return njit(nogil=True, **self.targetoptions)(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        return self.compiled._numba_type_

    def __reduce__(self) -> str:
        return self.__qualname__


def kernel(
    function: Callable[..., Any] | None = None,
    *,
    plain_seconds: Callable[..., float] | None = None,
    makes_arrays: bool = True,
    **options: Any,
) -> Any:
    """Decorate a function as `numba.njit` does. It runs without the GIL.

    `plain_seconds` estimates from the arguments how long a call takes as plain Python. Give it only
    to a kernel whose results are exactly the same either way. A kernel with `makes_arrays=False`
    is spared counting references to arrays, which can take half of its time.
    """
    if not makes_arrays:
        options["_nrt"] = False
    if function is None:
        return partial(kernel, plain_seconds=plain_seconds, **options)
    return Kernel(function, plain_seconds, options)
