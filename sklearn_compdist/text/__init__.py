"""One tokeniser and one normaliser, and a small tagger and parser for English."""

from sklearn_compdist.text._guesser import guess_parse
from sklearn_compdist.text._guesser_steps import LABELS
from sklearn_compdist.text._normalize import fold, normalize
from sklearn_compdist.text._tags import CONTENT_TAGS, TAGS
from sklearn_compdist.text._tokens import Tokens, tokenize

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.text._scanner import LAYOUTS as LAYOUTS
from sklearn_compdist.text._scanner import PADDING as PADDING
from sklearn_compdist.text._scanner import Scan as Scan
from sklearn_compdist.text._scanner import as_data as as_data
from sklearn_compdist.text._scanner import is_punctuation as is_punctuation
from sklearn_compdist.text._scanner import scan_text as scan_text
from sklearn_compdist.text._strings import Interner as Interner
from sklearn_compdist.text._strings import StringTable as StringTable
from sklearn_compdist.text._strings import join_tables as join_tables
from sklearn_compdist.text._strings import number_rows as number_rows
from sklearn_compdist.text._sums import WordSums as WordSums
from sklearn_compdist.text._tags import without_tag as without_tag

__all__ = [
    "CONTENT_TAGS",
    "LABELS",
    "TAGS",
    "Tokens",
    "fold",
    "guess_parse",
    "normalize",
    "tokenize",
]
