"""What every reader yields, and the limits that it enforces."""

from dataclasses import dataclass

import numpy as np

from sklearn_compdist.corpus._strings import StringTable

MAX_SENTENCE_TOKENS = 2**15 - 1  # a head is an int16 offset
MAX_LINE_BYTES = 2**20
MAX_LABEL_BYTES = 64


@dataclass(frozen=True)
class Chunk:
    """Whole sentences, encoded against tables of their own.

    Both tables are in order of first appearance, which makes the merged corpus the same
    wherever the text was cut.
    """

    types: StringTable  # distinct "form<TAB>lemma<TAB>tag", with "_" for what is not known
    relation_names: StringTable
    tokens: np.ndarray  # ids into types
    relations: np.ndarray  # ids into relation_names
    heads: np.ndarray  # offsets to the head, 0 for none
    sentence_lengths: np.ndarray
