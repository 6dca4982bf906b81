"""Word senses, induced by clustering the contexts of a word."""

from sklearn_compdist.senses._description import Sense
from sklearn_compdist.senses._inducer import WardPearsonSenseInducer
from sklearn_compdist.senses._instances import cluster_by_word
from sklearn_compdist.senses._vectorizer import ContextVectorizer

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.senses._contexts import mean_vectors as mean_vectors
from sklearn_compdist.senses._description import describe_senses as describe_senses
from sklearn_compdist.senses._induction import SenseInventory as SenseInventory
from sklearn_compdist.senses._induction import WordSenses as WordSenses
from sklearn_compdist.senses._instances import check_instances as check_instances
from sklearn_compdist.senses._instances import rows_by_word as rows_by_word
from sklearn_compdist.senses._pearson import standardize_rows as standardize_rows
from sklearn_compdist.senses._ward import best_cut as best_cut

__all__ = ["ContextVectorizer", "Sense", "WardPearsonSenseInducer", "cluster_by_word"]
