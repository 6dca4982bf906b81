"""Rated pairs of phrases and words, and a synthetic world with planted senses."""

from sklearn_compdist.datasets._fetch import fetch_ratings
from sklearn_compdist.datasets._ratings import load_rating_sets, load_ratings
from sklearn_compdist.datasets._synthetic import make_corpus, make_ratings

__all__ = ["fetch_ratings", "load_rating_sets", "load_ratings", "make_corpus", "make_ratings"]
