"""A word's contexts in two dimensions."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from textwrap import shorten
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.utils import check_array, check_consistent_length, check_scalar, column_or_1d

from sklearn_compdist._validation import seeded_clone
from sklearn_compdist.plotting._base import GREY, literal, new_axes
from sklearn_compdist.plotting._sense_fonts import use_fonts_with_glyphs
from sklearn_compdist.plotting._word import SENSE_COLORS, clustered_word
from sklearn_compdist.senses import standardize_rows

_MIN_CONTEXTS = 3


class SenseMapDisplay:
    """A map of a word's contexts, coloured by sense and labelled with typical words.

    Up to ten senses, by default the largest, have colours and labels. The others are grey.

    Parameters
    ----------
    points : array-like of shape (n_contexts, 2)
    labels : array-like of shape (n_contexts,)
        The sense of each context, numbered by falling size; -1 is noise.
    context_words : mapping of int to list of str, default=None
        The typical words of each sense.
    word : str, default=None
        For the title.

    Attributes
    ----------
    scatters_ : dict of int to matplotlib PathCollection
        The contexts of each coloured sense, and under -1 the grey ones.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_compdist import PhraseEncoder, WardPearsonSenseInducer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.plotting import SenseMapDisplay
    >>> encoder = PhraseEncoder(make_corpus().corpus, senses=WardPearsonSenseInducer()).fit()
    >>> SenseMapDisplay.from_estimator(encoder, "bank", max_points=50).points.shape
    (50, 2)
    """

    def __init__(
        self,
        points: Any,
        labels: Any,
        *,
        context_words: Mapping[int, Sequence[str]] | None = None,
        word: str | None = None,
    ) -> None:
        self.points = points
        self.labels = labels
        self.context_words = context_words
        self.word = word

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        word: str,
        *,
        projection: BaseEstimator | None = None,
        n_words: int = 4,
        max_points: int = 1000,
        senses: Sequence[int] | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot a sample of a word's contexts.

        Parameters
        ----------
        estimator : Senses, a fitted PhraseEncoder, or a Pipeline that starts with one
            Its senses may come from any clusterer.
        word : str
            As in ``"draw"`` or ``"draw/VERB"``.
        projection : transformer, default=None
            Maps the contexts to two dimensions, as ``PCA(2)`` does. It gets them centred and of
            unit length, so that near contexts are those that correlate. None is t-SNE on up to
            50 principal components.
        n_words : int, default=4
            Typical words for each sense.
        max_points : int, default=1000
            The size of the seeded sample of contexts that is drawn.
        senses, ax
            As for :meth:`plot`.

        Returns
        -------
        SenseMapDisplay
        """
        check_scalar(max_points, "max_points", Integral, min_val=_MIN_CONTEXTS)
        check_scalar(n_words, "n_words", Integral, min_val=0)
        found = clustered_word(estimator, word, n_words, max_points)
        sample = np.sort(np.random.default_rng(0).permutation(len(found.labels))[:max_points])
        if (points := map_points(found.contexts[sample], projection)) is None:
            raise ValueError(f"{found.word!r} has too few distinct contexts for a map.")
        words = found.typical_words
        display = cls(points, found.labels[sample], context_words=words, word=found.word)
        return display.plot(ax, senses=senses)

    def plot(self, ax: Any = None, *, senses: Sequence[int] | None = None) -> Self:
        """Draw the contexts, with the legend to the right.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            None makes a new figure.
        senses : list of int, default=None
            Up to ten senses to colour and label. None takes the ten largest.

        Returns
        -------
        self
        """
        points, labels = check_array(self.points, input_name="points"), column_or_1d(self.labels)
        check_consistent_length(points, labels)
        if points.shape[1] != 2:
            raise ValueError(f"A map has 2 dimensions, but the points have {points.shape[1]}.")
        known = sorted({*labels[labels >= 0].tolist(), *(self.context_words or ())})
        shown = known[: len(SENSE_COLORS)] if senses is None else list(dict.fromkeys(senses))
        if len(shown) > len(SENSE_COLORS) or not set(shown) <= set(known):
            raise ValueError(f"senses must be up to ten of {known}, got {senses!r}.")
        ax = new_axes((8.4, 4.4)) if ax is None else ax

        self.scatters_ = {}
        for sense, color in zip(shown, SENSE_COLORS, strict=False):
            own = points[labels == sense]
            self.scatters_[sense] = ax.scatter(
                *own.T, s=12, color=color, alpha=0.8, linewidth=0, label=self._describe(sense)
            )
            if len(own):
                # On the most central context, since the middle of a sense may be empty.
                centre = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
                badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": color}
                ax.text(*centre, str(sense), ha="center", va="center", size="small", bbox=badge)
        if (is_grey := ~np.isin(labels, shown)).any():
            n_others = len(known) - len(shown)
            kinds = [f"{n_others} other sense{'s' * (n_others > 1)}"] * (n_others > 0)
            label = " and ".join(kinds + ["noise"] * bool((labels < 0).any()))
            self.scatters_[-1] = ax.scatter(
                *points[is_grey].T, s=9, color=GREY, linewidth=0, zorder=0.5, label=label
            )
        ax.legend(
            loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, markerscale=2, fontsize=9
        )
        title = f"{len(known)} sense{'s' * (len(known) > 1)}, {len(points):,} contexts shown"
        ax.set_title(f"{literal(self.word)}: {title}" if self.word else title, size="medium")
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set_color(GREY)
        use_fonts_with_glyphs([ax.title, *ax.get_legend().get_texts()])
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _describe(self, sense: int) -> str:
        words = ", ".join((self.context_words or {}).get(sense, ()))
        return f"{sense}  {literal(shorten(words, 48, placeholder=' …'))}"


def map_points(contexts: np.ndarray, projection: BaseEstimator | None = None) -> np.ndarray | None:
    """Context vectors in two dimensions, or None if too few of them differ."""
    contexts = standardize_rows(contexts)
    if len(contexts) < _MIN_CONTEXTS or (contexts == contexts[0]).all():
        return None
    if projection is None:
        contexts = PCA(min(50, *contexts.shape), random_state=0).fit_transform(contexts)
        projection = TSNE(perplexity=min(30, len(contexts) / 3), max_iter=500)
    return np.asarray(seeded_clone(projection, 0).fit_transform(contexts))
