"""Phrases, and the encoder that gives each of their words a sense and a vector."""

from sklearn_compdist.phrases._phrase import Phrase

__all__ = ["Phrase"]
