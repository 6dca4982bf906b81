"""Compositional distributional semantics as scikit-learn estimators."""

from sklearn_compdist.phrases import Phrase

__all__ = ["Phrase"]
