"""Run a command on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Send joblib's work to the scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    if not address.strip():
        raise ValueError("--scheduler needs an address, such as tcp://HOST:8786.")
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError(
            "--scheduler needs Dask. Install it with: pip install distributed"
        ) from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    with client, parallel_config(backend="dask", client=client):
        yield
