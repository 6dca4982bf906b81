"""Word senses, induced by clustering the contexts of a word."""

from sklearn_compdist.senses._clusterer import SenseInducer
from sklearn_compdist.senses._description import Sense
from sklearn_compdist.senses._inducer import WardPearsonSenseInducer
from sklearn_compdist.senses._instances import cluster_by_word
from sklearn_compdist.senses._vectorizer import ContextVectorizer

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.senses._clusterer import any_sense_fits as any_sense_fits
from sklearn_compdist.senses._clusterer import nearest_senses as nearest_senses
from sklearn_compdist.senses._clusterer import sense_probabilities as sense_probabilities
from sklearn_compdist.senses._context_words import INFORMATION_STEP as INFORMATION_STEP
from sklearn_compdist.senses._context_words import collocations as collocations
from sklearn_compdist.senses._context_words import row_shares as row_shares
from sklearn_compdist.senses._context_words import typical_words as typical_words
from sklearn_compdist.senses._context_words import word_table as word_table
from sklearn_compdist.senses._contexts import mean_vectors as mean_vectors
from sklearn_compdist.senses._description import describe_senses as describe_senses
from sklearn_compdist.senses._induction import SenseInventory as SenseInventory
from sklearn_compdist.senses._induction import WordSenses as WordSenses
from sklearn_compdist.senses._induction import cluster_contexts as cluster_contexts
from sklearn_compdist.senses._instances import check_instances as check_instances
from sklearn_compdist.senses._instances import optional_columns as optional_columns
from sklearn_compdist.senses._instances import rows_by_word as rows_by_word
from sklearn_compdist.senses._pearson import standardize_rows as standardize_rows
from sklearn_compdist.senses._sentences import Contexts as Contexts
from sklearn_compdist.senses._sentences import corpus_contexts as corpus_contexts
from sklearn_compdist.senses._sentences import has_letters as has_letters
from sklearn_compdist.senses._sentences import read_sentences as read_sentences
from sklearn_compdist.senses._sentences import read_target as read_target
from sklearn_compdist.senses._ward import best_cut as best_cut

__all__ = [
    "ContextVectorizer",
    "Sense",
    "SenseInducer",
    "WardPearsonSenseInducer",
    "cluster_by_word",
]
