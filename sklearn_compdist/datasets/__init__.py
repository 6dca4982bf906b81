"""Rated pairs of phrases and words, and a synthetic world with planted senses."""

from sklearn_compdist.datasets._synthetic import make_corpus, make_ratings

__all__ = ["make_corpus", "make_ratings"]
