"""One normaliser for every spelling of a word, and a small tagger and parser for English."""

from sklearn_compdist.text._guesser import guess_parse
from sklearn_compdist.text._guesser_steps import LABELS as LABELS
from sklearn_compdist.text._normalize import fold, normalize
from sklearn_compdist.text._tags import TAGS as TAGS

__all__ = ["fold", "guess_parse", "normalize"]
