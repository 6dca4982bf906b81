"""A similarity that matches the words of two texts, in their roles."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sklearn_compdist._arrays import cuts
from sklearn_compdist._parallel import parallel_map
from sklearn_compdist._validation import check_number
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.metrics._grid import MAX_CELLS, Grid
from sklearn_compdist.metrics._substitution import WordLevelSimilarity, require_corpus
from sklearn_compdist.phrases import EncodedPhrases

_WORDS_PER_BATCH, _CELLS_PER_WORD = 1 << 18, 64  # So many cells count as one more word.
_SHORT_TEXT = 5  # In words. The longer the texts are beyond it, the more their sums count.


class Match(NamedTuple):
    """A word's best counterpart in the other text.

    Attributes
    ----------
    word, counterpart : str
    score : float
        From -1 to 1.
    share : float
        The word's part in the weight of its text.
    """

    word: str
    counterpart: str
    score: float
    share: float


class AlignmentSimilarity(WordLevelSimilarity):
    """How well each word of two texts finds a counterpart in the other, in a fitting role.

    This is the last step of the model "best", and follows `PhraseEncoder` directly. It is
    symmetric, lies between -1 and 1, and gives 1 for a text against itself::

        similarity = (1 - a) · cos(sum of p, sum of q) + a · min(cover(p, q), cover(q, p))

    Words are weighted by `Lexicon.weights`. a is `alignment` times the ratio of the shorter
    text's length to the longer's, and times √(5 / n) if the longer has n > 5 words. cover(p, q)
    is the weighted mean, over the words of p, of their best match in q::

        match(x, y) = 1 - (1 - cos(x, y)) · exp(-substitution · swap(x, y)) / √(s(x) s(y))

    s is `Lexicon.spreads`, and swap is the test of `SubstitutionSimilarity`: whether each word
    suits the other's arguments. A head with a relative clause asks whether the other head could
    fill the clause's gap. A subject does not match an object, nor a negated word a plain one.
    Other differences in role, or between the words' heads, cost a little.

    Two texts of over about 1,000 words each are compared by their sums alone.

    Parameters
    ----------
    alignment : float, default=0.8
        From 0, for the cosine of the weighted sums, to 1.
    substitution : float, default=10.0
        The weight of the substitution test. With 0, plain word vectors need no corpus.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import AlignmentSimilarity, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> X = [["The dog chased a cat.", "The cat was chased by a dog."]]
    >>> X += [["The dog chased a cat.", "The cat chased a dog."]]
    >>> model = make_pipeline(PhraseEncoder(make_corpus().corpus), AlignmentSimilarity()).fit(X)
    >>> (model.predict(X) > 0.99).tolist()
    [True, False]
    """

    def __init__(self, *, alignment: float = 0.8, substitution: float = 10.0) -> None:
        self.alignment = alignment
        self.substitution = substitution

    def predict(self, X: EncodedPhrases) -> np.ndarray:
        """Compare the two texts of each pair.

        Parameters
        ----------
        X : EncodedPhrases of pairs

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        # The batches are large, because the substitution test pays once in each for every head.
        trees = self._check_pairs(X).trees
        lengths = trees.lengths[X.index]
        sizes = np.minimum(lengths.prod(axis=1), MAX_CELLS) // _CELLS_PER_WORD + lengths.sum(axis=1)
        batches = [X[start:stop] for start, stop in pairwise(cuts(sizes, _WORDS_PER_BATCH))]
        return np.concatenate(
            list(parallel_map(self.compare, batches, X.n_jobs, "Comparing", share_memory=True))
        )

    def compare(self, pairs: EncodedPhrases) -> np.ndarray:
        grid = Grid(pairs)
        weighted = grid.weights * grid.matches(self.substitution)[1]
        covers = np.add.reduceat(weighted, grid.starts.ravel(), dtype=float).reshape(-1, 2)
        share = self.alignment * grid.lengths.min(axis=1) / grid.lengths.max(axis=1)
        share *= grid.is_aligned * np.sqrt(np.minimum(_SHORT_TEXT / grid.lengths.max(axis=1), 1))
        scores = (1 - share) * grid.sum_cosines + share * covers.min(axis=1)
        # Rounding must not take a text away from itself.
        return np.where(pairs.index[:, 0] == pairs.index[:, 1], 1, scores.clip(-1, 1))

    def align(self, pair: EncodedPhrases) -> list[list[Match]]:
        """Tell which words were matched.

        Parameters
        ----------
        pair : EncodedPhrases of one pair

        Returns
        -------
        list of two lists of Match
            One for each composed word of each text. Empty if the texts are too long to align.
        """
        if len(self._check_pairs(pair)) != 1:
            raise ValueError(f"align takes one pair of texts, got {len(pair)}.")
        if not (grid := Grid(pair)).is_aligned[0]:
            return [[], []]
        table = grid.matches(self.substitution)[0].reshape(grid.lengths[0])
        forms = [grid.words.forms[form] for form in grid.words.form_ids.tolist()]
        counterparts = np.append(table.argmax(axis=1) + len(table), table.argmax(axis=0))
        scores = np.append(table.max(axis=1), table.max(axis=0))
        found = zip(forms, counterparts, scores.tolist(), grid.weights.tolist(), strict=True)
        matches = [Match(form, forms[other], score, share) for form, other, score, share in found]
        return [matches[: len(table)], matches[len(table) :]]

    def needs(self) -> Needs:
        return Needs(fillers=self.substitution > 0, spreads=True)

    def _check_pairs(self, X: Any) -> EncodedPhrases:
        check_number(self.alignment, "alignment", 1)
        check_number(self.substitution, "substitution", 100)
        pairs = super()._check_pairs(X)
        if self.substitution:
            require_corpus(pairs)
        return pairs
