"""Word senses, induced by clustering the contexts of a word."""

from sklearn_compdist.senses._description import Sense
from sklearn_compdist.senses._inducer import WardPearsonSenseInducer

__all__ = ["Sense", "WardPearsonSenseInducer"]
