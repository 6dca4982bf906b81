"""Parallel work through joblib, with BLAS held to one thread."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import cache, partial
from itertools import islice
from threading import Lock, current_thread, get_ident
from time import perf_counter
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, register_parallel_backend
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import ThreadpoolController

from sklearn_compdist._progress import progress

T = TypeVar("T")
R = TypeVar("R")

_THREAD_NAME = "compdist worker"
_QUICK_SECONDS = 0.001
_controller = cache(ThreadpoolController)
_count_threads = cache(ThreadingBackend().effective_n_jobs)
_limit = ExitStack()
_holders: list[int] = []
_holders_lock = Lock()


def _dask_backend(**options: Any) -> Any:
    from sklearn_compdist._dask import DaskBackend  # It imports Dask.

    return DaskBackend(**options)


# Under joblib's own name, since searches and cross-validation call joblib themselves.
register_parallel_backend("dask", _dask_backend)


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread until the last Python thread that asked for it has left.

    BLAS rounds differently with its thread count, and Ward's method amplifies that.
    """
    thread = get_ident()
    with _holders_lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        is_nested = thread in _holders  # Setting a limit again takes longer than many a task.
        _holders.append(thread)
    try:
        # OpenMP, and a BLAS built on it, go by thread.
        with nullcontext() if is_nested else _controller().limit(limits=1):
            yield
    finally:
        with _holders_lock:
            _holders.remove(thread)
            if not _holders:
                _limit.close()


def _call(function: Callable[[T], R], item: T) -> R:
    with single_blas_thread():
        return function(item)


def in_worker() -> bool:
    """Whether this is a parallel task, such as one fit of a search on joblib or Dask."""
    if "distributed" in sys.modules:
        with suppress(ValueError):
            return bool(sys.modules["distributed"].get_worker())
    return current_thread().name.startswith(_THREAD_NAME) or bool(
        get_active_backend()[0].nesting_level
    )


def count_workers(n_jobs: int | None) -> int:
    """How many tasks `parallel_map` runs at once. Inside a worker, "all cores" are taken."""
    return max(n_jobs or 1, 1) if in_worker() else effective_n_jobs(n_jobs)


def parallel_map(
    function: Callable[[T], R],
    items: Sequence[T],
    n_jobs: int | None,
    description: str | None,
    *,
    share_memory: bool = False,
) -> Iterable[R]:
    """Apply `function` to each item, in threads unless the caller configured a backend.

    With `share_memory` the work stays in this process. So does a worker's: tasks that wait for a
    cache lock could otherwise fill a cluster while the lock's holder waits for a free worker.
    """
    if len(items) < 2:
        return [_call(function, item) for item in items]
    results = _run(function, items, n_jobs, None if share_memory else "threads")
    return results if description is None else progress(results, description, total=len(items))


def threads_if_slow(
    function: Callable[[T], R], items: Sequence[T], n_jobs: int | None, description: str
) -> list[R]:
    """Apply `function` to each item, and turn to threads only once the calls prove to be slow.

    Quick calls mostly hold the GIL, so threads would only get in each other's way.
    """
    results, deadline = list[R](), perf_counter() + 4 * _QUICK_SECONDS
    with single_blas_thread():
        while len(results) < len(items) and perf_counter() < deadline:
            results.append(function(items[len(results)]))
            deadline += _QUICK_SECONDS
    rest = parallel_map(function, items[len(results) :], n_jobs, description, share_memory=True)
    return [*results, *rest]


def parallel_stream(
    function: Callable[[T], R], items: Iterable[T], n_jobs: int | None, prefer: str = "threads"
) -> Generator[R, None, None]:
    """As `parallel_map`, but take the items as they are needed, so few results wait in memory."""
    items, n_workers = iter(items), count_workers(n_jobs)
    is_threaded = in_worker() or isinstance(get_active_backend(prefer=prefer)[0], ThreadingBackend)
    if is_threaded and n_workers > 1:
        yield from _in_threads(function, items, n_workers, n_ahead=4 * n_workers)
        return
    # joblib runs ahead of a slow consumer without limit, so it gets the items in waves.
    wave = list(islice(items, 2 * n_workers if n_workers > 1 else 0))
    while len(wave) > 1:
        with closing(_run(function, wave, n_jobs, prefer)) as results:
            yield next(results)
            wave = list(islice(items, 8 * n_workers))  # Prepared while the workers are busy.
            yield from results
    yield from map(function, wave)
    yield from map(function, items)


def _run(
    function: Callable[[T], R], items: Sequence[T], n_jobs: int | None, prefer: str | None
) -> Generator[R, None, None]:
    """Run on the joblib backend that is configured or preferred, or else in this process."""
    if in_worker():
        return _in_threads(function, items, count_workers(n_jobs))
    if n_jobs is None:
        n_jobs = get_active_backend()[1]  # joblib forgets this when threads are preferred.
    if prefer is None:
        return _in_threads(function, items, n_jobs)
    return _on_backend(function, items, Parallel(n_jobs, prefer=prefer, return_as="generator"))


def _on_backend(
    function: Callable[[T], R], items: Sequence[T], parallel: Parallel
) -> Generator[R, None, None]:
    # threadpoolctl may ignore a limit that any but the caller's thread sets or lifts.
    with single_blas_thread():
        # Dask would scatter arguments, and those are lost for good with a killed worker.
        results = parallel(delayed(partial(_call, function, item))() for item in items)
        try:
            for result in results:  # noqa: UP028 (`yield from` would close it, with a warning)
                yield result
        except GeneratorExit:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                results.close()
            raise


def _in_threads(
    function: Callable[[T], R], items: Iterable[T], n_jobs: int | None, n_ahead: int = sys.maxsize
) -> Generator[R, None, None]:
    """Use as many threads as joblib would. It polls every 10 ms, longer than many calls take."""
    n_threads = _count_threads(n_jobs)
    with single_blas_thread():
        if n_threads == 1:
            yield from map(partial(_call, function), items)
            return
        pool, pending = ThreadPoolExecutor(n_threads, _THREAD_NAME), deque[Future[R]]()
        try:
            for item in items:
                pending.append(pool.submit(_call, function, item))
                if len(pending) > n_ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(job: Callable[[], Any], n_jobs: int | None) -> Iterator[None]:
    """Do a job in a thread beside the ``with`` block, or before it if there is one worker."""
    if count_workers(n_jobs) == 1:
        job()
        yield
        return
    with ThreadPoolExecutor(1, _THREAD_NAME) as pool:
        future = pool.submit(job)
        yield
        future.result()


def blas_threads() -> int:
    """How many threads BLAS may use now."""
    libraries = _controller().select(user_api="blas").lib_controllers
    return min((library.num_threads for library in libraries), default=1)
