"""Run tasks in parallel with a bounded number of results in memory."""

import warnings
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from sklearn_compdist.exceptions import FormatError

Result = TypeVar("Result")

_TASKS_PER_WORKER = 8


def run_in_order(
    tasks: Iterable[Callable[[], Result]], n_jobs: int | None, prefer: str = "threads"
) -> Generator[Result, None, None]:
    """Yield the result of each task; of several format errors in tasks, raise the earliest.

    ``n_jobs=None`` follows :class:`joblib.parallel_config`, or else takes every core.
    """
    if n_jobs is None:
        n_jobs = get_active_backend()[1] or -1
    n_jobs = 1 if n_jobs == 1 else max(1, effective_n_jobs(n_jobs))
    tasks = iter(tasks)
    if n_jobs == 1:
        yield from (task() for task in tasks)
        return

    # In waves, because joblib's own generator runs ahead of a slow consumer without limit.
    wave = list(islice(tasks, 2 * n_jobs))
    if len(wave) < 2:
        yield from (task() for task in wave)
        return
    n_workers = min(n_jobs, len(wave))
    with Parallel(n_workers, prefer=prefer, return_as="generator", batch_size=1) as parallel:
        while wave:
            results = parallel(delayed(_attempt)(task) for task in wave)
            try:
                wave = list(islice(tasks, _TASKS_PER_WORKER * n_jobs))  # while the workers work
                for result in results:
                    if isinstance(result, FormatError):
                        raise result
                    yield result
            finally:
                with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                    results.close()


def _attempt(task: Callable[[], Result]) -> Result | FormatError:
    try:
        return task()
    except FormatError as error:
        return error
