"""joblib's Dask backend, mended so that a task that cannot run raises an error.

joblib's own waits for ever for a task or result that it cannot send, and for one that Dask
gives up on.
"""

from collections.abc import Callable
from concurrent.futures import Future
from pickle import PicklingError
from typing import Any, NoReturn

import cloudpickle
from joblib._dask import Batch, DaskDistributedBackend


class DaskBackend(DaskDistributedBackend):
    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future:
        def report_failure(future: Future) -> None:
            if (error := future.exception()) is not None:
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future

    async def _to_func_args(self, func: Any) -> Any:
        """Pack a batch of calls, or else one that raises why that failed."""
        try:
            _, calls = await super()._to_func_args(func)
            _try_pickling(calls)
        except Exception as error:  # Pickling can raise anything.
            func.items = [(_refuse, (f"{error.__cause__ or error}"[:500],), {})]
            return await super()._to_func_args(func)
        return _CheckedBatch(calls), calls


class _CheckedBatch(Batch):
    def __call__(self, tasks: Any = None) -> Any:
        _try_pickling(results := super().__call__(tasks))
        return results


def _try_pickling(value: Any) -> None:
    cloudpickle.dumps(value, protocol=5, buffer_callback=lambda _: None)  # Arrays are not copied.


def _refuse(cause: str) -> NoReturn:
    raise PicklingError(
        f"A task cannot be sent to the Dask cluster, because it cannot be pickled: {cause}. Look "
        "for a lock, an open file or a generator in an estimator, a scorer or their functions."
    )
