"""Choose the workers of a command, which may be a Dask cluster."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager


def _job_count(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"expected a number of workers, or -1 for all cores, got {text!r}")
    return int(text)


def add_worker_options(parser: ArgumentParser) -> None:
    """Add the options without defaults, so that they may stand before or after a command."""
    parser.add_argument(
        "--n-jobs",
        type=_job_count,
        default=SUPPRESS,
        metavar="N",
        help="workers (default: all cores)",
    )
    parser.add_argument(
        "--scheduler",
        default=SUPPRESS,
        metavar="ADDRESS",
        help="run on the Dask cluster at this address, such as tcp://HOST:8786",
    )


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Send joblib's work to the scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    if not address.strip():
        raise ValueError("--scheduler needs an address, such as tcp://HOST:8786.")
    from joblib import parallel_config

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
