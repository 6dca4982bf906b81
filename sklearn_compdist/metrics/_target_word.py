"""The similarity of one word's vectors in two sentences."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from sklearn_compdist.metrics._similarity import CosineSimilarity
from sklearn_compdist.phrases import EncodedPhrases


class TargetWordSimilarity(BaseEstimator):
    """The cosine of the marked word's vectors in two sentences, each a `datasets.Usage`.

    It follows a `PhraseEncoder` directly. Only senses or a contextual embedder give a word
    different vectors in different sentences. A word that is not composed, such as an auxiliary,
    has the similarity 0.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import PhraseEncoder
    >>> from sklearn_compdist.datasets import Usage, make_corpus
    >>> from sklearn_compdist.metrics import TargetWordSimilarity
    >>> encoder = PhraseEncoder(make_corpus().corpus, senses="auto")
    >>> show, artist = Usage("shows draw crowds", 6, 10), Usage("artists draw pictures", 8, 12)
    >>> X = [[show, show], [show, artist]]
    >>> make_pipeline(encoder, TargetWordSimilarity()).fit(X).predict(X) > 0.99
    array([ True, False])
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing, for nothing is learnt."""
        return self

    def predict(self, X: EncodedPhrases) -> np.ndarray:
        """Return one similarity for each pair of the encoder's output."""
        if not isinstance(X, EncodedPhrases) or not all(
            hasattr(text, "start") for text in X.trees.texts
        ):
            raise ValueError(
                "The target word's similarity needs PhraseEncoder's output for pairs of Usage, "
                "as in the task WordInContext."
            )
        vectors = np.zeros((len(X.trees), X.n_features))
        for batch in X.batches():
            texts = batch.ids[batch.words.text_of_word]
            marked = np.array([(text.start, text.end) for text in X.trees.texts[batch.ids]])
            first, last = marked[batch.words.text_of_word].T
            starts, stops = batch.words.spans.T
            words = np.flatnonzero((starts < last) & (stops > first))
            np.add.at(vectors, texts[words], batch.vectors(words))
        return CosineSimilarity().predict(vectors[X.index])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
