"""A similarity that asks whether each phrase's head could stand in the other phrase."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._validation import DefaultPartsMixin, check_number
from sklearn_compdist.compose import AdditiveComposer, Composer
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.metrics._similarity import CosineSimilarity, Similarity
from sklearn_compdist.phrases import ROLES, EncodedPhrases, Trees

_FILLED_ROLES = ("subject", "object", "indirect_object", "adjective", "modifier")


class WordLevelSimilarity(Similarity):
    """Base class of the similarities that take the encoder's words, and not composed phrases."""

    def _check_pairs(self, X: Any) -> EncodedPhrases:
        if not isinstance(X, EncodedPhrases) or X.lexicon is None:
            raise TypeError(
                f"{type(self).__name__} must follow PhraseEncoder directly, but got a "
                f"{type(X).__name__}. Leave out the step that composes."
            )
        if X.index.ndim != 2:
            raise ValueError("A similarity needs an X with two phrases in each row.")
        return X


class SubstitutionSimilarity(DefaultPartsMixin, WordLevelSimilarity):
    """The cosine of two composed phrases, plus how well their heads replace each other.

    "The table shows the result" is like "the table expresses the result" and unlike "the table
    pictures the result", though *show* is near both verbs: only one of them takes such
    arguments. This step follows `PhraseEncoder` directly, and works best with a parsed corpus::

        similarity(p, q) = cos(p, q) + weight · min(swap(p, q), swap(q, p))

    swap(p, q) is the mean, over the roles that both heads have filled, of the fit of q's filler
    x to p's head h, times the cosine of the two fillers (or 0 if that is negative). The fit is
    a smoothed pointwise mutual information. With the kernel k(a, x) = exp(s · min(cos(a, x),
    0.7)), the n fillers a of that role of h in the corpus, and the mean m of k(b, x) over the
    words b of the role's part of speech, it is log((Σ k(a, x) / m + 5) / (n + 5)) / s.

    Phrases with no role in common get their cosine. The result is a score for ranking pairs,
    and may exceed 1.

    Parameters
    ----------
    composer : Composer, default=None
        Composes the phrases for the cosine. None means `AdditiveComposer(normalize=True)`.
    weight : float, default=4.0
        The weight of the substitution test.
    sharpness : float, default=7.0
        s in the kernel, up to 100. The higher, the more only near fillers count.

    Attributes
    ----------
    composer_ : Composer

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import PhraseEncoder, SubstitutionSimilarity
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(make_corpus().corpus, pattern="verb object")
    >>> X = [["draw crowd", "attract crowd"], ["draw crowd", "sketch crowd"]]
    >>> near, far = make_pipeline(encoder, SubstitutionSimilarity()).fit(X).predict(X)
    >>> bool(near > far)
    True
    """

    _default_parts: ClassVar = {"composer": lambda: AdditiveComposer(normalize=True)}

    def __init__(
        self, composer: Composer | None = None, *, weight: float = 4.0, sharpness: float = 7.0
    ) -> None:
        self.composer = composer
        self.weight = weight
        self.sharpness = sharpness

    def fit(self, X: EncodedPhrases, y: Any = None) -> Self:
        """Fit the composer; nothing is learnt from the pairs.

        Parameters
        ----------
        X : EncodedPhrases of pairs
        y : ignored

        Returns
        -------
        self
        """
        check_number(self.weight, "weight")
        check_number(self.sharpness, "sharpness", 100, positive=True)
        if not isinstance(self._part("composer"), Composer):
            raise TypeError(f"composer must be a composer, got {self.composer!r}.")
        require_corpus(self._check_pairs(X))
        self.composer_ = clone(self._part("composer")).fit(X)
        return self

    def compare(self, pairs: EncodedPhrases) -> np.ndarray:
        check_is_fitted(self)
        swaps = _swaps(pairs, float(self.sharpness))
        return CosineSimilarity().predict(self.composer_.transform(pairs)) + self.weight * swaps

    def needs(self) -> Needs:
        return self.composer_.needs() | Needs(fillers=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags


def require_corpus(pairs: EncodedPhrases) -> None:
    if pairs.lexicon is None or pairs.lexicon.index is None:
        raise CorpusError("Substitutes are judged in a corpus: give PhraseEncoder one.")


def nearest_dependents(words: Trees, role: str) -> np.ndarray:
    """For each of some composed words, its nearest dependent in a role, or -1."""
    own = np.flatnonzero((words.roles == ROLES.index(role)) & (words.heads != 0))
    own = own[np.argsort(-np.abs(words.heads[own]), kind="stable")]
    nearest = np.full(len(words.roles), -1)
    nearest[own + words.heads[own]] = own
    return nearest


def _heads_and_fillers(phrases: EncodedPhrases) -> tuple[np.ndarray, np.ndarray]:
    """For each phrase, the row of its first head and of that word's nearest filler of each role."""
    words = phrases.trees.composed()
    roots = np.flatnonzero(words.heads == 0)
    heads = roots[np.searchsorted(roots, words.starts[:-1])]
    nearest = np.column_stack([nearest_dependents(words, role)[heads] for role in _FILLED_ROLES])
    fillers = np.where(nearest >= 0, words.rows[nearest], -1)
    return words.rows[heads][phrases.index], fillers[phrases.index]


def _swaps(pairs: EncodedPhrases, sharpness: float) -> np.ndarray:
    """The worse of each pair's two substitutions."""
    assert pairs.lexicon is not None
    heads, fillers = _heads_and_fillers(pairs)
    is_shared = (fillers.min(axis=1) >= 0) & (heads.min(axis=1, keepdims=True) >= 0)
    totals = np.zeros(heads.shape)
    for column in np.flatnonzero(is_shared.any(axis=0)):
        rows = np.flatnonzero(is_shared[:, column])
        words = fillers[rows, :, column]
        swapped = heads[rows].ravel(), words[:, ::-1].ravel()
        fits = pairs.lexicon.role_fit(_FILLED_ROLES[column], *swapped, sharpness).reshape(-1, 2)
        vectors = unit_rows(pairs.lexicon.vectors[words].astype(np.float64))
        totals[rows] += np.maximum(np.vecdot(vectors[:, 0], vectors[:, 1]), 0)[:, None] * fits
    return totals.min(axis=1) / np.maximum(is_shared.sum(axis=1), 1)
