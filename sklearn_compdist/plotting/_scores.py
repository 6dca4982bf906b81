"""Models' scores on one rated set."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from sklearn_compdist.plotting._base import BLUE, ORANGE, literal, new_axes, open_frame


class ScoreDisplay:
    """Each model's ρ with its interval, ambiguous beside disambiguated, under human agreement.

    Parameters
    ----------
    records : Evaluation or list of dict
        The results on one rated set, from `evaluate` or from `compdist evaluate --json`.

    Attributes
    ----------
    errorbars_ : dict of bool to matplotlib ErrorbarContainer
        The scores without and with senses.
    ceiling_ : matplotlib Line2D or None
        Human agreement, if the set has it.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate
    >>> from sklearn_compdist.plotting import ScoreDisplay
    >>> result = evaluate(make_corpus().corpus, make_ratings(per_rater=True), models=["additive"])
    >>> display = ScoreDisplay.from_evaluation(result)
    >>> list(display.errorbars_)
    [False, True]
    """

    def __init__(self, records: Iterable[Mapping[str, Any]]) -> None:
        self.records = list(records)

    @classmethod
    def from_evaluation(cls, evaluation: Iterable[Mapping[str, Any]], *, ax: Any = None) -> Self:
        """Plot the results of `evaluate`.

        Parameters
        ----------
        evaluation : Evaluation or list of dict
        ax : matplotlib Axes, default=None
            None makes a new figure.

        Returns
        -------
        ScoreDisplay
        """
        return cls(evaluation).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the scores.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            None makes a new figure.

        Returns
        -------
        self
        """
        sets = sorted({record["dataset"] for record in self.records})
        if len(sets) != 1:
            raise ValueError(f"The records must be those of one rated set, got those of {sets}.")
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
            below = [max(0, record["rho"] - record["rho_low"]) for record in records]
            above = [max(0, record["rho_high"] - record["rho"]) for record in records]
            self.errorbars_[senses] = ax.errorbar(
                [models.index(record["model"]) + shift for record in records],
                [record["rho"] for record in records],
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
        ax.set(xlim=(-0.6, len(models) - 0.4), ylabel="ρ against individual ratings, 95% interval")
        ax.grid(axis="y", color="0.92")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
        open_frame(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self
