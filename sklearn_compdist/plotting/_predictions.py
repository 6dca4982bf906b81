"""One model's similarities against the people's judgements."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_consistent_length

from sklearn_compdist._statistics import check_vector
from sklearn_compdist.metrics import high_low_test, spearman, split_high_low
from sklearn_compdist.plotting._base import BLUE, ORANGE, literal, new_axes, open_frame


def _title(name: str | None, statistic: str) -> str:
    return statistic if name is None else f"{literal(name)}\n{statistic}"


class RatingDisplay:
    """Predicted similarities against ratings, with a point for each pair.

    Parameters
    ----------
    y_true : array-like of shape (n_pairs,)
        Mean ratings.
    y_pred : array-like of shape (n_pairs,)
        Similarities.
    name : str, default=None
        The model's name, for the title.

    Attributes
    ----------
    scatter_ : matplotlib PathCollection
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def __init__(self, y_true: Any, y_pred: Any, *, name: str | None = None) -> None:
        self.y_true = y_true
        self.y_pred = y_pred
        self.name = name

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot a fitted estimator's similarities for the pairs `X`, on `ax` or a new figure."""
        return cls.from_predictions(y, estimator.predict(X), name=name, ax=ax)

    @classmethod
    def from_predictions(
        cls, y_true: Any, y_pred: Any, *, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot similarities that are already computed, on `ax` or a new figure."""
        return cls(y_true, y_pred, name=name).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the pairs, on `ax` or a new figure, and return the display."""
        ratings = check_vector(self.y_true, "y_true")
        predicted = check_vector(self.y_pred, "y_pred")
        check_consistent_length(ratings, predicted)
        ax = new_axes((4.8, 4)) if ax is None else ax
        opacity = np.clip(150 / len(ratings), 0.15, 0.7)
        self.scatter_ = ax.scatter(ratings, predicted, s=18, color=BLUE, alpha=opacity, linewidth=0)
        ax.set_title(_title(self.name, f"ρ = {spearman(ratings, predicted):.3f}"), size="medium")
        ax.set(xlabel="Rating", ylabel="Predicted similarity")
        open_frame(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self


class HighLowDisplay:
    """The similarities of High and of Low pairs, as in figure 3 of Mitchell & Lapata (2008).

    Parameters
    ----------
    high : array-like of shape (n_pairs,)
        1 for a High pair and 0 for a Low pair. A pair marked NaN is not shown.
    y_pred : array-like of shape (n_pairs,)
        Similarities, or mean ratings.
    name : str, default=None
        The model's name, for the title.

    Attributes
    ----------
    boxes_ : dict
        The artists from :meth:`matplotlib.axes.Axes.boxplot`.
    scatters_ : list of matplotlib PathCollection
        The High pairs and the Low pairs.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def __init__(self, high: Any, y_pred: Any, *, name: str | None = None) -> None:
        self.high = high
        self.y_pred = y_pred
        self.name = name

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, high: Any, *, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot a fitted estimator's similarities for the pairs `X`, on `ax` or a new figure."""
        return cls.from_predictions(high, estimator.predict(X), name=name, ax=ax)

    @classmethod
    def from_predictions(
        cls, high: Any, y_pred: Any, *, name: str | None = None, ax: Any = None
    ) -> Self:
        """Plot similarities that are already computed, on `ax` or a new figure."""
        return cls(high, y_pred, name=name).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the boxes and the pairs, on `ax` or a new figure, and return the display."""
        result = high_low_test(self.high, self.y_pred)
        groups = list(split_high_low(self.high, self.y_pred))
        ax = new_axes((4, 4)) if ax is None else ax
        self.boxes_ = ax.boxplot(
            groups,
            widths=0.55,
            showfliers=False,
            medianprops={"color": "black", "linewidth": 2},
            tick_labels=[f"High\nmean {result.high:.2f}", f"Low\nmean {result.low:.2f}"],
        )
        jitter = np.random.default_rng(0)
        self.scatters_ = [
            ax.scatter(
                place + jitter.uniform(-0.2, 0.2, len(values)),
                values,
                s=14,
                color=color,
                alpha=0.55,
                linewidth=0,
            )
            for place, values, color in zip((1, 2), groups, (ORANGE, BLUE), strict=True)
        ]
        ax.set_title(_title(self.name, f"rank-sum p = {result.pvalue:.2g}"), size="medium")
        ax.set(ylabel="Similarity")
        open_frame(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self
