"""Text in, integer columns out: readers, storage, each word's occurrences and arguments."""

from sklearn_compdist.corpus._corpus import Corpus
from sklearn_compdist.corpus._words import WordIndex

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.corpus._arguments import ROLES as ROLES
from sklearn_compdist.corpus._chunk import MAX_SENTENCE_TOKENS as MAX_SENTENCE_TOKENS
from sklearn_compdist.corpus._formats import NAMES as NAMES
from sklearn_compdist.corpus._formats import TEXT_FORMATS as TEXT_FORMATS
from sklearn_compdist.corpus._particles import particle_lemma as particle_lemma
from sklearn_compdist.corpus._selection import recognise_file as recognise_file
from sklearn_compdist.corpus._selection import select_files as select_files
from sklearn_compdist.corpus._spacy import load_pipeline as load_pipeline
from sklearn_compdist.corpus._vocabulary import UNTAGGED as UNTAGGED

__all__ = ["Corpus", "WordIndex"]
