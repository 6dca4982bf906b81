"""Context vectors and the word senses induced from them."""

from sklearn_compdist.senses._inducer import WardPearsonSenseInducer

__all__ = ["WardPearsonSenseInducer"]
