"""The tree from which a word's senses are cut."""

from collections import Counter
from collections.abc import Sequence
from math import log
from numbers import Integral
from typing import Any, Self

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist.plotting._base import GREY, literal, new_axes, open_frame
from sklearn_compdist.plotting._sense_fonts import use_fonts_with_glyphs
from sklearn_compdist.plotting._word import SENSE_COLORS, ClusteredWord, clustered_word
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
        Their scores. Without any, the tree is drawn alone.
    leaf_words : list of list of str, default=None
        The words in each leaf's context. A branch is labelled with the most typical of its own.
    word : str, default=None
        For the title.

    Attributes
    ----------
    dendrogram_ : dict
        The result of :func:`scipy.cluster.hierarchy.dendrogram`.
    cut_ : matplotlib Line2D
    line_ : matplotlib Line2D
        The curve of the scores.
    axes_ : tuple of matplotlib Axes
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
        leaf_words: Sequence[Sequence[str]] | None = None,
        word: str | None = None,
    ) -> None:
        self.linkage = linkage
        self.labels = labels
        self.candidates = candidates
        self.scores = scores
        self.leaf_words = leaf_words
        self.word = word

    @classmethod
    def from_estimator(
        cls, estimator: Any, word: str | None = None, *, n_leaves: int = 60, ax: Any = None
    ) -> Self:
        """Plot the tree of a fitted inducer, or the tree that an encoder has for a word.

        Parameters
        ----------
        estimator : Senses, or a fitted WardPearsonSenseInducer, PhraseEncoder or Pipeline
            `Senses` has no tree of its own. Each sense gets Ward's tree of its contexts, and
            these are joined above the cut.
        word : str, default=None
            As in ``"draw"`` or ``"draw/VERB"``. With an inducer it is only the title.
        n_leaves, ax
            As for :meth:`plot`.

        Returns
        -------
        SenseTreeDisplay
        """
        inducer, contexts, words = estimator, None, None
        if not isinstance(estimator, WardPearsonSenseInducer):
            if word is None:
                raise ValueError("Name the word to plot, or pass a WardPearsonSenseInducer.")
            found = clustered_word(estimator, word)
            word, senses, contexts, _, words, clusterer = found
            if clusterer is None:
                return cls._of_senses(found).plot(ax, n_leaves=n_leaves)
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
        words = words and [words[row] for row in inducer.sample_indices_]
        display = cls(inducer.linkage_, labels, candidates, scores, leaf_words=words, word=word)
        return display.plot(ax, n_leaves=n_leaves)

    @classmethod
    def _of_senses(cls, found: ClusteredWord) -> Self:
        rows = np.flatnonzero(found.labels >= 0)
        labels, linkage = found.labels[rows], np.empty((0, 4))
        if len(rows) > 1:
            # So wide a gap makes the senses join last. Their joins are then drawn lower.
            gaps = 2.0 * len(rows) * (pdist(labels[:, None]) > 0)
            linkage = fastcluster.linkage(pdist(unit_rows(found.contexts[rows])) + gaps, "ward")
            n_within = len(rows) - len(np.unique(labels))
            linkage[n_within:, 2] = 1.2 * linkage[:n_within, 2].max(initial=1e-3)
        words, none = [found.near_words[row] for row in rows], np.empty(0)
        return cls(linkage, labels, none, none, leaf_words=words, word=found.word)

    def plot(self, ax: Any = None, *, n_leaves: int = 60) -> Self:
        """Draw the top of the tree and the scores.

        Parameters
        ----------
        ax : sequence of two matplotlib Axes, default=None
            For the tree and for the scores, or one Axes if there are none. None makes a figure.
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
        if not len(self.scores) and np.ndim(ax) == 0:
            ax = [new_axes((9, 4.4)) if ax is None else ax]
        elif ax is None:
            ax = new_axes((11, 4.4), ncols=2, width_ratios=[3, 1])
        elif np.shape(ax) != (2,):
            raise ValueError("ax must hold two Axes, as from pyplot.subplots(1, 2).")
        n_senses = len(np.unique(self.labels))
        self._plot_tree(ax[0], n_senses, min(max(n_leaves, 2 * n_senses), _MAX_LEAVES))
        if len(ax) > 1:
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
        if self.leaf_words is not None:
            words = self._branch_words(self.leaf_words, self.dendrogram_["leaves"])
            ax.set_xticks(places, list(map(literal, words)), rotation=90, size="x-small")
        use_fonts_with_glyphs([ax.title, *ax.get_xticklabels()])
        open_frame(ax)

    def _branch_words(self, leaf_words: Sequence[Sequence[str]], nodes: list[int]) -> list[str]:
        """For each node, the word whose count below it is most above chance."""
        totals, typical = Counter(word for words in leaf_words for word in words), []
        for node in nodes:
            leaves, pending = [], [node]
            while pending:
                if (below := pending.pop()) < len(leaf_words):
                    leaves.append(below)
                else:
                    pending += self.linkage[below - len(leaf_words), :2].astype(int).tolist()
            counts = Counter(word for leaf in leaves for word in leaf_words[leaf])
            share = len(leaves) / len(leaf_words)
            scores = {word: n * log(n / (share * totals[word])) for word, n in counts.items()}
            typical.append(max(scores, key=scores.__getitem__, default=""))
        return typical

    def _plot_scores(self, ax: Any, n_senses: int) -> None:
        [self.line_] = ax.plot(self.candidates, self.scores, ".-", color="0.2")
        ax.axvline(n_senses, color="black", linestyle="--", linewidth=1)
        if len(self.candidates) < 2:
            ax.set_xlim(n_senses - 1.5, n_senses + 1.5)
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel="Number of senses", ylabel="Caliński–Harabasz score")
        open_frame(ax)
