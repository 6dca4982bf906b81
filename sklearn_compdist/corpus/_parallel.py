"""Run tasks in parallel with a bounded number of results in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from sklearn_compdist._progress import progress
from sklearn_compdist.exceptions import FormatError

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_PER_WORKER = 8


def map_in_order(
    function: Callable[[Task], Result], tasks: Sequence[Task], description: str, n_jobs: int | None
) -> Iterator[Result]:
    """Yield ``function(task)`` for each task; of several format errors, raise the earliest.

    ``n_jobs=None`` follows :class:`joblib.parallel_config`, or else takes every core.
    """
    if n_jobs is None:
        n_jobs = get_active_backend()[1] or -1
    n_jobs = max(1, min(effective_n_jobs(n_jobs), len(tasks)))

    def results() -> Iterator[Result | FormatError]:
        # In waves, because joblib's own generator runs ahead of a slow consumer without limit.
        wave = _TASKS_PER_WORKER * n_jobs
        with Parallel(n_jobs, prefer="threads") as parallel:
            for first in range(0, len(tasks), wave):
                yield from parallel(
                    delayed(_attempt)(function, task) for task in tasks[first : first + wave]
                )

    for result in progress(results(), description, total=len(tasks), unit="chunk"):
        if isinstance(result, FormatError):
            raise result
        yield result


def _attempt(function: Callable[[Task], Result], task: Task) -> Result | FormatError:
    try:
        return function(task)
    except FormatError as error:
        return error
