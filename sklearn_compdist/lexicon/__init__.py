"""All that is known of words: computed from a corpus, or stored as arrays in one file."""

from sklearn_compdist.lexicon._base import Lexicon, SenseSettings, Uses, as_lexicon
from sklearn_compdist.lexicon._corpus import CorpusLexicon
from sklearn_compdist.lexicon._saving import Needs
from sklearn_compdist.lexicon._stored import StoredLexicon

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.lexicon._file import LEXICON as LEXICON
from sklearn_compdist.lexicon._file import MAGIC as MAGIC
from sklearn_compdist.lexicon._file import check_rows as check_rows
from sklearn_compdist.lexicon._file import report_damage as report_damage
from sklearn_compdist.lexicon._file import write_arrays as write_arrays
from sklearn_compdist.lexicon._packing import narrow as narrow
from sklearn_compdist.lexicon._saving import Export as Export
from sklearn_compdist.lexicon._saving import rows_of_words as rows_of_words
from sklearn_compdist.lexicon._stored import RecordedSenses as RecordedSenses
from sklearn_compdist.lexicon._stored_words import not_stored as not_stored
from sklearn_compdist.lexicon._word_measures import frequency_weights as frequency_weights

__all__ = [
    "CorpusLexicon",
    "Lexicon",
    "Needs",
    "SenseSettings",
    "StoredLexicon",
    "Uses",
    "as_lexicon",
]
