"""Models' scores on one task."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn_compdist.plotting._base import BLUE, ORANGE, literal, new_axes, open_frame


class ScoreDisplay:
    """Each model's score with its interval, ambiguous beside disambiguated, under human agreement.

    Parameters
    ----------
    records : Evaluation or list of dict
        The results on one task, from `evaluate` or from `compdist evaluate --json`.

    Attributes
    ----------
    errorbars_ : dict of bool to matplotlib ErrorbarContainer
        The scores without and with senses.
    ceiling_ : matplotlib Line2D or None
        Human agreement, if the set has it.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def __init__(self, records: Iterable[Mapping[str, Any]]) -> None:
        self.records = list(records)

    @classmethod
    def from_evaluation(cls, evaluation: Iterable[Mapping[str, Any]], *, ax: Any = None) -> Self:
        """Plot the results of `evaluate`, on `ax` or a new figure."""
        return cls(evaluation).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the scores, on `ax` or a new figure, and return the display."""
        sets = sorted({record["dataset"] for record in self.records})
        if len(sets) != 1:
            raise ValueError(f"The records must be those of one rated set, got those of {sets}.")
        metric = next(key for key in self.records[0] if f"{key}_low" in self.records[0])
        name = "ρ against individual ratings" if metric == "rho" else literal(metric)
        models = list(dict.fromkeys(record["model"] for record in self.records))
        ax = new_axes((max(6.4, 0.45 * len(models)), 4)) if ax is None else ax

        self.errorbars_ = {}
        for senses, label, marker, color, shift in [
            (False, "ambiguous", "o", BLUE, -0.14),
            (True, "disambiguated", "s", ORANGE, 0.14),
        ]:
            if not (records := [record for record in self.records if record["senses"] == senses]):
                continue
            # A percentile interval need not hold the score itself.
            below = [max(0, record[metric] - record[f"{metric}_low"]) for record in records]
            above = [max(0, record[f"{metric}_high"] - record[metric]) for record in records]
            self.errorbars_[senses] = ax.errorbar(
                [models.index(record["model"]) + shift for record in records],
                [record[metric] for record in records],
                [below, above],
                fmt=marker,
                color=color,
                markersize=5,
                label=label,
            )
        self.ceiling_ = None
        if (agreement := self.records[0].get("agreement")) is not None:
            self.ceiling_ = ax.axhline(agreement, color="0.2", ls="--", label="human agreement")
        ax.axhline(0, color="0.6", linewidth=0.8)
        ax.set_xticks(
            range(len(models)),
            map(literal, models),
            rotation=30,
            ha="right",
            rotation_mode="anchor",
        )
        ax.set(xlim=(-0.6, len(models) - 0.4), ylabel=f"{name}, 95% interval")
        ax.grid(axis="y", color="0.92")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
        open_frame(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self
