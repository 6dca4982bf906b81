"""What all displays share."""

from typing import Any

from sklearn_compdist._plot_extra import plot_extra
from sklearn_compdist._wording import printable

# From the Okabe–Ito palette, which colour-blind readers can tell apart.
BLUE, ORANGE = "#0072B2", "#D55E00"
GREY = "#BBBBBB"


def new_axes(size: tuple[float, float], **layout: Any) -> Any:
    with plot_extra():
        from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained", **layout)[1]


def literal(text: object) -> str:
    """Text that matplotlib shows as it is, and never reads as a formula."""
    return printable(str(text)).replace("$", r"\$")


def open_frame(ax: Any) -> None:
    ax.spines[["top", "right"]].set_visible(False)
