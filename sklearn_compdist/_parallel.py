"""Parallel work through joblib, with BLAS held to one thread."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from sklearn_compdist._progress import progress

T = TypeVar("T")
R = TypeVar("R")

_controller = cache(ThreadpoolController)
_limit = ExitStack()
_holders: list[None] = []
_holders_lock = Lock()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread until the last Python thread that asked for it has left.

    BLAS rounds differently with its thread count, and Ward's method amplifies that.
    """
    with _holders_lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1))
        _holders.append(None)
    try:
        yield
    finally:
        with _holders_lock:
            _holders.pop()
            if not _holders:
                _limit.close()


def _call(function: Callable[[T], R], item: T) -> R:
    with single_blas_thread():
        return function(item)


def parallel_map(
    function: Callable[[T], R],
    items: Sequence[T],
    n_jobs: int | None,
    description: str,
    *,
    share_memory: bool = False,
) -> Iterable[R]:
    """Apply `function` to each item, in threads unless the caller configured a backend."""
    if len(items) < 2:
        return [_call(function, item) for item in items]
    require = "sharedmem" if share_memory else None
    parallel = Parallel(n_jobs=n_jobs, prefer="threads", require=require, return_as="generator")
    results = parallel(delayed(_call)(function, item) for item in items)
    return progress(results, description, total=len(items))
