"""Word senses, induced by clustering the contexts of a word."""

from sklearn_compdist.senses._description import Sense
from sklearn_compdist.senses._inducer import WardPearsonSenseInducer
from sklearn_compdist.senses._instances import cluster_by_word
from sklearn_compdist.senses._vectorizer import ContextVectorizer

__all__ = ["ContextVectorizer", "Sense", "WardPearsonSenseInducer", "cluster_by_word"]
