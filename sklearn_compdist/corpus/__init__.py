"""Text in, integer columns out: readers, storage, each word's occurrences and arguments."""

from sklearn_compdist.corpus._corpus import Corpus
from sklearn_compdist.corpus._words import WordIndex

__all__ = ["Corpus", "WordIndex"]
