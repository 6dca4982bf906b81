"""The similarity of one word's vectors in two sentences."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist.metrics._similarity import CosineSimilarity
from sklearn_compdist.phrases import PhraseEncoder


class TargetWordSimilarity(BaseEstimator):
    """The cosine of the marked word's vectors in two sentences, each a `datasets.Usage`.

    A word that is not composed, such as an auxiliary, has the similarity 0.

    Parameters
    ----------
    encoder : PhraseEncoder
        It needs senses or a contextual embedder, or else a word has one vector everywhere.

    Attributes
    ----------
    encoder_ : PhraseEncoder

    Examples
    --------
    >>> from sklearn_compdist import PhraseEncoder
    >>> from sklearn_compdist.datasets import Usage, make_corpus
    >>> from sklearn_compdist.metrics import TargetWordSimilarity
    >>> model = TargetWordSimilarity(PhraseEncoder(make_corpus().corpus, senses="auto")).fit()
    >>> show, artist = Usage("shows draw crowds", 6, 10), Usage("artists draw pictures", 8, 12)
    >>> model.predict([[show, show], [show, artist]]) > 0.99
    array([ True, False])
    """

    def __init__(self, encoder: PhraseEncoder) -> None:
        self.encoder = encoder

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Fit a clone of the encoder on its corpus. `X` and `y` are ignored."""
        self.encoder_ = clone(self.encoder).fit()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return a similarity for each pair of `Usage`."""
        check_is_fitted(self)
        usages = np.asarray(X, object).ravel()
        if np.shape(np.asarray(X, object))[1:] != (2,) or not all(
            hasattr(u, "end") for u in usages
        ):
            raise ValueError(
                "The target word's similarity needs pairs of Usage, as WordInContext has."
            )
        encoded = self.encoder_.transform(usages)
        vectors = np.zeros((len(usages), encoded.n_features))
        for batch in encoded.batches():
            for item in np.flatnonzero(np.isin(encoded.index, batch.ids)):
                words = batch.words.words_of(np.searchsorted(batch.ids, encoded.index[[item]]))
                starts, stops = batch.words.spans[words].T
                is_marked = (starts < usages[item].end) & (stops > usages[item].start)
                vectors[item] = batch.vectors(words[is_marked]).sum(axis=0)
        return CosineSimilarity().predict(vectors.reshape(-1, 2, encoded.n_features))
