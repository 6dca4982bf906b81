"""The error for a missing package of the extra `plot`."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def plot_extra() -> Iterator[None]:
    """Around imports of the optional packages."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"Plots and reports need {error.name}: pip install jinja2 matplotlib"
        ) from error
