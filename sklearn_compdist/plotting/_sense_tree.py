"""The tree from which a word's senses are cut."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import dendrogram
from sklearn.base import clone
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist.plotting._base import GREY, literal, new_axes, open_frame
from sklearn_compdist.plotting._word import SENSE_COLORS, clustered_word
from sklearn_compdist.senses import WardPearsonSenseInducer, best_cut

_MAX_LEAVES = 300  # SciPy draws the tree by recursion.


class SenseTreeDisplay:
    """A word's dendrogram with the chosen cut, beside the Caliński–Harabasz score of each cut.

    The ten largest senses have the colours that `SenseMapDisplay` gives them.

    Parameters
    ----------
    linkage : ndarray of shape (n_leaves - 1, 4)
        The tree, as from :func:`scipy.cluster.hierarchy.linkage`.
    labels : ndarray of shape (n_leaves,)
        The sense of each leaf.
    candidates : ndarray of shape (n_candidates,)
        The numbers of senses that were compared.
    scores : ndarray of shape (n_candidates,)
        Their scores.
    word : str, default=None
        For the title.

    Attributes
    ----------
    dendrogram_ : dict
        The result of :func:`scipy.cluster.hierarchy.dendrogram`.
    cut_ : matplotlib Line2D
    line_ : matplotlib Line2D
        The curve of the scores.
    axes_ : tuple of two matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_compdist import PhraseEncoder, WardPearsonSenseInducer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.plotting import SenseTreeDisplay
    >>> encoder = PhraseEncoder(make_corpus().corpus, senses=WardPearsonSenseInducer()).fit()
    >>> SenseTreeDisplay.from_estimator(encoder, "bank").word
    'bank/NOUN'
    """

    def __init__(
        self,
        linkage: np.ndarray,
        labels: np.ndarray,
        candidates: np.ndarray,
        scores: np.ndarray,
        *,
        word: str | None = None,
    ) -> None:
        self.linkage = linkage
        self.labels = labels
        self.candidates = candidates
        self.scores = scores
        self.word = word

    @classmethod
    def from_estimator(
        cls, estimator: Any, word: str | None = None, *, n_leaves: int = 60, ax: Any = None
    ) -> Self:
        """Plot the tree of a fitted inducer, or the tree that an encoder has for a word.

        Parameters
        ----------
        estimator : fitted WardPearsonSenseInducer, PhraseEncoder or Pipeline
        word : str, default=None
            As in ``"draw"`` or ``"draw/VERB"``. With an inducer it is only the title.
        n_leaves, ax
            As for :meth:`plot`.

        Returns
        -------
        SenseTreeDisplay
        """
        inducer, contexts = estimator, None
        if not isinstance(estimator, WardPearsonSenseInducer):
            if word is None:
                raise ValueError("Name the word to plot, or pass a WardPearsonSenseInducer.")
            word, senses, contexts, _, clusterer = clustered_word(estimator, word)
            if not isinstance(clusterer, WardPearsonSenseInducer):
                raise ValueError(
                    f"These senses come from {type(clusterer).__name__}, which has no tree to "
                    "plot. Use senses=WardPearsonSenseInducer(), or SenseMapDisplay."
                )
            inducer = clone(clusterer)
            if len(senses) < inducer.min_senses:  # A rare word.
                inducer.set_params(min_senses=len(senses), max_senses=len(senses))
            # The cache keeps no trees. With one thread this is the tree that gave the senses.
            with single_blas_thread():
                inducer.fit(contexts)
        check_is_fitted(inducer)
        labels = inducer.labels_[inducer.sample_indices_]
        candidates, scores = inducer.candidate_n_senses_, inducer.ch_scores_
        if contexts is not None and len(candidates) == 1:
            # The number of senses was fixed. The coarser cuts make a curve of its one score.
            leaves = contexts[inducer.sample_indices_]
            cut = best_cut(leaves, inducer.linkage_, min(2, candidates[0]), candidates[0])
            candidates, scores = cut.candidates, cut.scores
        display = cls(inducer.linkage_, labels, candidates, scores, word=word)
        return display.plot(ax, n_leaves=n_leaves)

    def plot(self, ax: Any = None, *, n_leaves: int = 60) -> Self:
        """Draw the top of the tree and the scores.

        Parameters
        ----------
        ax : sequence of two matplotlib Axes, default=None
            For the tree and for the scores. None makes a new figure.
        n_leaves : int, default=60
            The tree is drawn down to this many clusters, up to 300, and to at least two for
            each sense.

        Returns
        -------
        self
        """
        check_scalar(n_leaves, "n_leaves", Integral, min_val=2, max_val=_MAX_LEAVES)
        if len(self.linkage) == 0:
            raise ValueError("A tree needs two contexts or more that are not constant.")
        if ax is None:
            ax = new_axes((8, 3.6), ncols=2, width_ratios=[2, 1])
        if np.shape(ax) != (2,):
            raise ValueError("ax must hold two Axes, as from pyplot.subplots(1, 2).")
        n_senses = len(np.unique(self.labels))
        self._plot_tree(ax[0], n_senses, min(max(n_leaves, 2 * n_senses), _MAX_LEAVES))
        self._plot_scores(ax[1], n_senses)
        self.axes_, self.figure_ = tuple(ax), ax[0].figure
        return self

    def _plot_tree(self, ax: Any, n_senses: int, n_leaves: int) -> None:
        senses: list[int | None] = list(self.labels)  # Of each node; None above the cut.
        for left, right in self.linkage[:, :2].astype(int):
            senses.append(senses[left] if senses[left] == senses[right] else None)

        def color(node: int) -> str:
            if (sense := senses[node]) is None:
                return "0.2"
            return SENSE_COLORS[sense] if sense < len(SENSE_COLORS) else GREY

        self.dendrogram_ = dendrogram(
            self.linkage, n_leaves, "lastp", no_labels=True, link_color_func=color, ax=ax
        )
        # A sense of a single branch has no link to colour. SciPy puts branches at 5, 15, 25, …
        colors = list(map(color, self.dendrogram_["leaves"]))
        places = 5 + 10 * np.arange(len(colors))
        ax.scatter(places, 0 * places, s=14, c=colors, marker="s", clip_on=False, zorder=3)
        heights = np.concatenate([[0], self.linkage[:, 2], [1.05 * self.linkage[-1, 2]]])
        cut = (heights[-n_senses - 1] + heights[-n_senses]) / 2
        self.cut_ = ax.axhline(cut, color="black", linestyle="--", linewidth=1)
        title = f"{n_senses} sense{'s' * (n_senses > 1)}"
        ax.set_title(f"{literal(self.word)}: {title}" if self.word else title, size="medium")
        ax.set_xlabel(f"{len(self.labels):,} contexts in {len(colors)} branches")
        ax.set_ylabel("Ward distance")
        open_frame(ax)

    def _plot_scores(self, ax: Any, n_senses: int) -> None:
        [self.line_] = ax.plot(self.candidates, self.scores, ".-", color="0.2")
        ax.axvline(n_senses, color="black", linestyle="--", linewidth=1)
        if len(self.candidates) < 2:
            ax.set_xlim(n_senses - 1.5, n_senses + 1.5)
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel="Number of senses", ylabel="Caliński–Harabasz score")
        open_frame(ax)
