"""Find the word that a token of running text stands for."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.lexicon._stored_words import StoredSpace, StoredWords
from sklearn_compdist.space import Space
from sklearn_compdist.text import TAGS, fold

# What is looked for, for each tag of a token. A corpus keeps names as nouns.
LOOKUP_TAGS = [{"PROPN": "NOUN", "X": None}.get(tag, tag) for tag in TAGS]


def find_form(index: WordIndex | None, space: Space, form: str, tag: str | None) -> int:
    """The row of the word with this tag that most often has this form; or of any other tag."""
    if index is not None and index.is_tagged:
        rows, ids = space.corpus_rows(index), index.ids_by_form(form)
        known = [id_ for id_ in ids if rows[id_] >= 0]
        if known:
            return int(rows[next((id_ for id_ in known if index.word_tags[id_] == tag), known[0])])
    # The tokeniser takes the last stop off "U.S.".
    readings = [(form, tag), (form, None), *([(f"{form}.", None)] if "." in form else [])]
    found = (space.find(*reading) for reading in dict.fromkeys(readings))
    return next((row for row in found if row >= 0), -1)


class FormTable:
    """`find_form` for all the spellings of a stored lexicon at once, with a column for each tag."""

    def __init__(self, index: StoredWords, space: Space) -> None:
        spellings, word_ids = index._vocabulary.spellings, index.file.arrays["spelling_words"]
        # A space of pretrained vectors also has words that the corpus lacked.
        self.is_complete = isinstance(space, StoredSpace) and not space.has_keys
        self.numbers = {spelling: entry for entry, spelling in enumerate(spellings)}
        numbers = np.fromiter(map(self.numbers.__getitem__, spellings), np.intp, len(spellings))
        rows, is_joined = space.corpus_rows(index)[word_ids], [" " in word for word in index.words]
        # From the rarest reading up, so that the commonest is written last.
        order = np.argsort(-index.file.arrays["spelling_counts"].astype(np.int64), kind="stable")
        order = order[(rows[order] >= 0) & ~np.take(is_joined, word_ids[order])][::-1]
        self.rows = np.full((len(spellings) + 1, len(TAGS)), -1, np.int32)
        self.rows[numbers[order]] = rows[order, None]
        tags = index.word_tags[word_ids[order]]
        for column, tag in enumerate(LOOKUP_TAGS):
            own = order[tags == tag]
            self.rows[numbers[own], column] = rows[own]

    def lacks(self, form: str) -> bool:
        """Whether `find_form` is sure to find nothing."""
        may_be_another = "." in form or "/" in form
        return self.is_complete and not may_be_another and fold(form) not in self.numbers

    def find(self, forms: Sequence[str], form_ids: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """Each token's row, or -1."""
        numbers = np.fromiter(map(self.numbers.get, map(fold, forms), repeat(-1)), np.intp)
        return self.rows[numbers[form_ids], tags]
