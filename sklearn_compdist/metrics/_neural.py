"""A similarity that joins a sentence transformer's judgement with a lexicon's."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import slices, unit_rows
from sklearn_compdist._validation import DefaultPartsMixin, check_number
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.metrics._alignment import AlignmentSimilarity
from sklearn_compdist.metrics._substitution import WordLevelSimilarity
from sklearn_compdist.phrases import EncodedPhrases, TransformerEmbedder

_PAIRS_PER_BATCH = 4096


class TransformerSimilarity(DefaultPartsMixin, WordLevelSimilarity):
    """A transformer's cosine of two texts, helped by `AlignmentSimilarity` where they are short.

    This is the last step of the model "best-neural". It follows `PhraseEncoder` directly, and
    needs the extra `neural`. With n words in the longer text, it is the mean of three
    numbers: the cosine of the texts with the weight n, their alignment, and the cosine of their
    heads. The heads are the texts' main words, with their vectors in context.

    Parameters
    ----------
    embedder : TransformerEmbedder, default=None
        None means `TransformerEmbedder(layers=[6, 11])`, which is all-mpnet-base-v2.
    aligner : AlignmentSimilarity, default=None
        None means `AlignmentSimilarity()`.
    alignment_weight : float, default=2.5
    head_weight : float, default=3.0
        The weight of the heads is this divided by n.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import PhraseEncoder, TransformerSimilarity
    >>> from sklearn_compdist.datasets import make_corpus
    >>> model = make_pipeline(PhraseEncoder(make_corpus().corpus), TransformerSimilarity())
    >>> X = [["The show drew a crowd.", "The show attracted a crowd."]]
    >>> model.fit(X).predict(X).shape  # doctest: +SKIP
    (1,)
    """

    _default_parts: ClassVar = {
        "embedder": lambda: TransformerEmbedder(layers=[6, 11]),
        "aligner": AlignmentSimilarity,
    }

    def __init__(
        self,
        embedder: TransformerEmbedder | None = None,
        aligner: AlignmentSimilarity | None = None,
        *,
        alignment_weight: float = 2.5,
        head_weight: float = 3.0,
    ) -> None:
        self.embedder = embedder
        self.aligner = aligner
        self.alignment_weight = alignment_weight
        self.head_weight = head_weight

    def predict(self, X: EncodedPhrases) -> np.ndarray:
        """Compare the two texts of each pair.

        Parameters
        ----------
        X : EncodedPhrases of pairs

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        batches = slices(len(self._check_pairs(X)), _PAIRS_PER_BATCH)
        return np.concatenate([self.compare(X[batch]) for batch in batches])

    def compare(self, pairs: EncodedPhrases) -> np.ndarray:
        ids, index = np.unique(pairs.index, return_inverse=True)
        words = pairs.trees.take(ids).composed()
        texts, in_context = self._part("embedder").encode_and_embed(words, pairs.lexicon)
        heads = np.add.reduceat(
            unit_rows(in_context) * (words.heads == 0)[:, None], words.starts[:-1]
        )
        of_texts, of_heads = (np.vecdot(*unit_rows(v)[index.T]) for v in (texts, heads))
        n_words, aligned = words.lengths[index].max(axis=1), self._part("aligner").predict(pairs)
        weights = np.broadcast_arrays(n_words, self.alignment_weight, self.head_weight / n_words)
        scores = np.average([of_texts, aligned, of_heads], axis=0, weights=weights)
        return np.where(index[:, 0] == index[:, 1], 1, scores.clip(-1, 1))

    def needs(self) -> Needs:
        return self._part("aligner").needs()

    def _check_pairs(self, X: Any) -> EncodedPhrases:
        for name, kind in (("embedder", TransformerEmbedder), ("aligner", AlignmentSimilarity)):
            check_scalar(self._part(name), name, kind)
        for name in ("alignment_weight", "head_weight"):
            check_number(getattr(self, name), name)
        return super()._check_pairs(X)
