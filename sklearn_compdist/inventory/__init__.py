"""Inventories of senses: labels for new sentences, names, concordances and files."""

from sklearn_compdist.inventory._concordance import concordance_to_csv
from sklearn_compdist.inventory._senses import Label, Occurrences, Senses
from sklearn_compdist.inventory._shares import sense_change, sense_shares
from sklearn_compdist.inventory._stored import add_senses
from sklearn_compdist.inventory._word import WordInventory

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.inventory._labels import lemma as lemma
from sklearn_compdist.inventory._saving import SENSES_FILE as SENSES_FILE
from sklearn_compdist.inventory._senses import sense_vectorizer as sense_vectorizer

__all__ = [
    "Label",
    "Occurrences",
    "Senses",
    "WordInventory",
    "add_senses",
    "concordance_to_csv",
    "sense_change",
    "sense_shares",
]
