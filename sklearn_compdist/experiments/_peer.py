"""A sentence transformer as a model to compare with."""

from os import PathLike
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags

from sklearn_compdist.metrics import CosineSimilarity
from sklearn_compdist.phrases import TransformerEmbedder


class WholeTextEncoder(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """The step of a pipeline that calls an embedder's `encode`. It learns nothing."""

    def __init__(self, embedder: TransformerEmbedder) -> None:
        self.embedder = embedder

    def fit(self, X: Any = None, y: Any = None) -> "WholeTextEncoder":
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self.embedder.encode(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        return tags


def make_peer(name: str | PathLike[str], **options: Any) -> Pipeline:
    """Return a model that scores pairs of texts by the cosine of a transformer's vectors.

    A `Phrase` is written out as a sentence, which suits such a model far better than bare lemmas.

    Parameters
    ----------
    name : str or path-like
        A model on the Hugging Face Hub, or its folder. It needs the extra `neural`.
    **options : dict
        `device` and `dtype` of `TransformerEmbedder`.

    Returns
    -------
    Pipeline
        With the steps "encode" and "similarity".

    Examples
    --------
    >>> from sklearn_compdist.experiments import make_peer
    >>> make_peer("sentence-transformers/all-MiniLM-L6-v2")["similarity"]
    CosineSimilarity()
    """
    encoder = WholeTextEncoder(TransformerEmbedder(name, **options))
    return Pipeline([("encode", encoder), ("similarity", CosineSimilarity())])
