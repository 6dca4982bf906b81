"""The shares of a word's senses in the parts of a corpus."""

from textwrap import shorten
from typing import Any, Self

import numpy as np

from sklearn_compdist.inventory import Senses, sense_shares
from sklearn_compdist.plotting._base import literal, new_axes, open_frame
from sklearn_compdist.plotting._sense_fonts import use_fonts_with_glyphs
from sklearn_compdist.plotting._word import SENSE_COLORS

_MAX_CATEGORIES = 50


class SenseSharesDisplay:
    """The share of each sense of a word in each part of a corpus, with its interval.

    Numbers and dates give lines with bands, and other parts give points with error bars. The ten
    largest senses are drawn, in the colours that `SenseMapDisplay` gives them.

    Parameters
    ----------
    shares : polars.DataFrame
        As from `sense_shares`.
    word : str, default=None
        For the title.

    Attributes
    ----------
    lines_ : dict of int to matplotlib Line2D
        The shares of each sense.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_compdist import Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.plotting import SenseSharesDisplay
    >>> senses = Senses(make_corpus().corpus)
    >>> SenseSharesDisplay.from_estimator(senses, "bank", by="document").word
    'bank/NOUN'
    """

    def __init__(self, shares: Any, *, word: str | None = None) -> None:
        self.shares = shares
        self.word = word

    @classmethod
    def from_estimator(
        cls,
        estimator: Senses,
        word: str,
        by: Any,
        *,
        bins: Any = None,
        confidence_level: float = 0.95,
        ax: Any = None,
    ) -> Self:
        """Plot the shares of a word's senses.

        Parameters
        ----------
        estimator : Senses
        word, by, bins, confidence_level
            As for `sense_shares`.
        ax : matplotlib Axes, default=None
            None makes a new figure.

        Returns
        -------
        SenseSharesDisplay
        """
        shares = sense_shares(estimator, word, by, bins=bins, confidence_level=confidence_level)
        return cls(shares, word=estimator[word].word).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the shares, with the legend to the right.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            None makes a new figure.

        Returns
        -------
        self
        """
        parts = self.shares.unique("part", maintain_order=True)
        is_ordered = parts["part"].dtype.is_numeric() or parts["part"].dtype.is_temporal()
        if not is_ordered and len(parts) > _MAX_CATEGORIES:
            raise ValueError(
                f"A plot has room for {_MAX_CATEGORIES} parts, and there are {len(parts)}. "
                "Group them, or filter the table of sense_shares."
            )
        ax = new_axes((8.4, 4.4)) if ax is None else ax
        places = {part: place for place, part in enumerate(parts["part"])}
        tables = self.shares.sort("sense", maintain_order=True).partition_by("sense")
        tables = tables[: len(SENSE_COLORS)]

        self.lines_ = {}
        for rank, table in enumerate(tables):
            sense, name = table["sense"][0], shorten(table["name"][0], 48, placeholder=" …")
            share, low, high = (table[column].to_numpy() for column in ("share", "low", "high"))
            color = SENSE_COLORS[sense % len(SENSE_COLORS)]
            if is_ordered:
                x = table["part"].to_numpy()
                ax.fill_between(x, low, high, color=color, alpha=0.2, linewidth=0)
            else:
                x = np.array([places[part] for part in table["part"]])
                x = x + 0.6 * ((rank + 0.5) / len(tables) - 0.5)
                ax.vlines(x, low, high, color=color)
            style, label = "o-" if is_ordered else "o", f"{sense}  {literal(name)}"
            [self.lines_[sense]] = ax.plot(x, share, style, color=color, markersize=4, label=label)

        if not is_ordered:
            totals = parts.select("part", "total").iter_rows()
            labels = [f"{literal(str(part)[:30])} ({total:,})" for part, total in totals]
            ax.set_xticks(range(len(parts)), labels, rotation=30, ha="right")
        elif parts["part"].dtype.is_integer():
            ax.locator_params("x", integer=True)
        ax.set(ylim=(-0.02, 1.02), ylabel="share of occurrences")
        ax.yaxis.set_major_formatter("{x:.0%}")
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9)
        if self.word:
            ax.set_title(literal(self.word), size="medium")
        open_frame(ax)
        use_fonts_with_glyphs([ax.title, *ax.get_legend().get_texts(), *ax.get_xticklabels()])
        self.ax_, self.figure_ = ax, ax.figure
        return self
