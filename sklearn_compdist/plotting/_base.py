"""What all displays share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sklearn_compdist.experiments._tables import printable

# From the Okabe–Ito palette, which colour-blind readers can tell apart.
BLUE, ORANGE = "#0072B2", "#D55E00"
GREY = "#BBBBBB"


@contextmanager
def plot_extra() -> Iterator[None]:
    """Around imports of the optional packages."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"Plots and reports need {error.name}: pip install jinja2 matplotlib"
        ) from error


def new_axes(size: tuple[float, float], **layout: Any) -> Any:
    with plot_extra():
        from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained", **layout)[1]


def literal(text: object) -> str:
    """Text that matplotlib shows as it is, and never reads as a formula."""
    return printable(str(text)).replace("$", r"\$")


def open_frame(ax: Any) -> None:
    ax.spines[["top", "right"]].set_visible(False)
