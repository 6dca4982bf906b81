"""Phrases and sentences as trees, and the encoder that gives each of their words a vector."""

from sklearn_compdist.phrases._distilled import DistilledSpace
from sklearn_compdist.phrases._embedder import Embedder, Embedding, StaticEmbedder
from sklearn_compdist.phrases._encoded import EncodedPhrases, WordBatch
from sklearn_compdist.phrases._encoder import PhraseEncoder
from sklearn_compdist.phrases._phrase import ROLES, Phrase
from sklearn_compdist.phrases._senses import SenseEmbedder
from sklearn_compdist.phrases._transformer import TransformerEmbedder
from sklearn_compdist.phrases._transformer_space import TransformerSpace
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.phrases._vectorizer import TextVectorizer

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.phrases._input import distinct_items as distinct_items
from sklearn_compdist.phrases._phrase import ARGUMENT_ROLES as ARGUMENT_ROLES
from sklearn_compdist.phrases._phrase import ROLE_TAGS as ROLE_TAGS
from sklearn_compdist.phrases._phrase import layout_of_slots as layout_of_slots
from sklearn_compdist.phrases._phrase import phrase_of as phrase_of
from sklearn_compdist.phrases._reading import read_trees as read_trees

__all__ = [
    "ROLES",
    "DistilledSpace",
    "Embedder",
    "Embedding",
    "EncodedPhrases",
    "Phrase",
    "PhraseEncoder",
    "SenseEmbedder",
    "StaticEmbedder",
    "TextVectorizer",
    "TransformerEmbedder",
    "TransformerSpace",
    "Trees",
    "WordBatch",
]
