"""The last step of a pipeline: one similarity for each pair of phrases."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array

from sklearn_compdist.compose import ComposedPairs, PhraseTensors
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.metrics._scorers import spearman


def check_pairs(X: Any) -> np.ndarray | PhraseTensors:
    """Return pairs of phrase tensors, or a float array of shape (n, 2, d)."""
    shape = X.index.shape if isinstance(X, PhraseTensors) else np.shape(X)
    if isinstance(X, PhraseTensors) and len(shape) == 2:
        return X
    if hasattr(X, "lexicon"):
        raise TypeError("A composer must stand between PhraseEncoder and the similarity.")
    if isinstance(X, PhraseTensors) or len(shape) < 3 or shape[1] != 2:
        raise ValueError(
            f"A similarity needs pairs of phrases, of shape (n_pairs, 2, d); got {shape}. "
            "Give the pipeline an X with two phrases in each row."
        )
    array = check_array(X, allow_nd=True, dtype=np.float64, input_name="X")
    return array.reshape(len(array), 2, -1)


def _cosine(product: np.ndarray, squares: np.ndarray) -> np.ndarray:
    norms = np.sqrt(np.maximum(squares, 0)).prod(axis=1)
    return np.clip(np.divide(product, norms, out=np.zeros_like(norms), where=norms > 0), -1, 1)


def _products(pairs: np.ndarray | PhraseTensors) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's inner product and its two squared norms, up to the scale of each phrase."""
    if isinstance(pairs, PhraseTensors):
        # In one call, so that each verb's matrix is built once.
        products = pairs[:, [0, 0, 1]].inner(pairs[:, [1, 0, 1]])
        return products[:, 0], products[:, 1:]
    squares = np.einsum("npi,npi->np", pairs, pairs)
    if not ((squares < 1e150) & (squares > 1e-150)).all():
        peaks = np.abs(pairs).max(axis=2, keepdims=True)
        pairs = pairs / np.where(peaks > 0, peaks, 1)
        squares = np.einsum("npi,npi->np", pairs, pairs)
    return np.einsum("ni,ni->n", pairs[:, 0], pairs[:, 1]), squares


class Similarity(BaseEstimator, ABC):
    """Base class of similarities, the last step of a pipeline. Write `compare`.

    Examples
    --------
    >>> from sklearn_compdist import Similarity
    >>> class DotProduct(Similarity):
    ...     def compare(self, pairs):
    ...         return (pairs[:, 0] * pairs[:, 1]).sum(axis=1)
    >>> DotProduct().predict([[[1, 2], [3, 4]]])
    array([11.])
    """

    # Weights can only be meant for the score, so metadata routing needs no request by the user.
    __metadata_request__score: ClassVar = {"sample_weight": True}

    @abstractmethod
    def compare(self, pairs: Any) -> np.ndarray:
        """Compare the two phrases of each of some pairs.

        Parameters
        ----------
        pairs : ndarray of shape (n, 2, d), or PhraseTensors if the composer gives matrices

        Returns
        -------
        ndarray of shape (n,)
        """

    def needs(self) -> Needs:
        """Say what the similarity asks of a lexicon besides vectors, for `save_bundle`."""
        return Needs()

    def _check_pairs(self, X: Any) -> Any:
        return X if isinstance(X, ComposedPairs) else check_pairs(X)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the input; nothing is learnt.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2, d) or PhraseTensors
        y : ignored

        Returns
        -------
        self
        """
        self._check_pairs(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Compare the two phrases of each pair.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2, d) or PhraseTensors

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        if not hasattr(pairs := self._check_pairs(X), "row_batches"):
            return self.compare(pairs)
        similarities = np.empty(len(pairs))
        for rows, batch in pairs.row_batches():
            similarities[rows] = self.compare(batch)
        return similarities

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return Spearman's ρ between the similarities and the ratings.

        Parameters
        ----------
        X : array-like of shape (n_pairs, 2, d) or PhraseTensors
        y : array-like of shape (n_pairs,)
        sample_weight : array-like of shape (n_pairs,), default=None
            A pair with the weight w counts as w equal pairs.

        Returns
        -------
        float
        """
        return spearman(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


class CosineSimilarity(Similarity):
    """The cosine of two phrases; for matrices, the Frobenius inner product over both norms.

    A zero phrase has the similarity 0 to everything.

    Examples
    --------
    >>> from sklearn_compdist import CosineSimilarity
    >>> CosineSimilarity().predict([[[3, 4], [4, 3]], [[1, 0], [0, 1]]])
    array([0.96, 0.  ])
    """

    def compare(self, pairs: np.ndarray | PhraseTensors) -> np.ndarray:
        return _cosine(*_products(pairs))


class PearsonSimilarity(Similarity):
    """Pearson's r between the elements of two phrases. A constant phrase gives 0.

    Examples
    --------
    >>> from sklearn_compdist import PearsonSimilarity
    >>> PearsonSimilarity().predict([[[1, 2, 3], [7, 5, 3]]]).round(6)
    array([-1.])
    """

    def compare(self, pairs: np.ndarray | PhraseTensors) -> np.ndarray:
        if isinstance(pairs, np.ndarray):
            shifted = pairs - pairs[:, :, :1]  # Exactly zero for a constant phrase.
            return _cosine(*_products(shifted - shifted.mean(axis=2, keepdims=True)))
        (product, squares), ones = _products(pairs), pairs.ones_like()
        sums = pairs.inner(ones) / np.sqrt(ones.inner(ones))
        variances = squares - sums**2
        variances[variances < 1e-12 * squares] = 0
        return _cosine(product - sums.prod(axis=1), variances)
