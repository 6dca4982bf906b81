"""Tasks, rated pairs, sense-tagged sentences, and a synthetic world with planted senses."""

from sklearn_compdist.datasets._fetch import fetch_ratings
from sklearn_compdist.datasets._ratings import load_rating_sets, load_ratings
from sklearn_compdist.datasets._semeval import load_semeval2010
from sklearn_compdist.datasets._synthetic import make_corpus, make_ratings
from sklearn_compdist.datasets._task import RatedPairs, Task

__all__ = [
    "RatedPairs",
    "Task",
    "fetch_ratings",
    "load_rating_sets",
    "load_ratings",
    "load_semeval2010",
    "make_corpus",
    "make_ratings",
]
