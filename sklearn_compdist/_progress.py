"""The one progress bar."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(
    items: Iterable[T], description: str, *, total: int | None = None, unit: str = "it"
) -> Iterable[T]:
    """Show a bar on a terminal once the work has taken a second."""
    return tqdm(items, desc=description, total=total, unit=unit, delay=1, disable=None, leave=False)
