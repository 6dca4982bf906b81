"""Phrases, and the encoder that gives each of their words a sense and a vector."""

from sklearn_compdist.phrases._encoded import EncodedPhrases
from sklearn_compdist.phrases._encoder import PhraseEncoder
from sklearn_compdist.phrases._phrase import Phrase

__all__ = ["EncodedPhrases", "Phrase", "PhraseEncoder"]
