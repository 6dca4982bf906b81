"""One normaliser, for corpora, phrases, ratings and vector keys alike."""

from sklearn_compdist.text._normalize import fold, normalize

__all__ = ["fold", "normalize"]
