"""What a corpus holds."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from sklearn_compdist.corpus._storage import Store
from sklearn_compdist.corpus._strings import StringTable
from sklearn_compdist.corpus._vocabulary import PUNCTUATION, UNTAGGED, Vocabulary


class Columns:
    """Read-only views of a store."""

    def _attach(self, store: Store, path: Path | None) -> None:
        arrays = {name: np.asarray(array).view() for name, array in store.arrays.items()}
        for array in arrays.values():
            array.flags.writeable = False
        self._store, self._path, self._arrays = store, path, arrays
        self._vocabulary = Vocabulary(arrays, store.format)
        self._types = StringTable(arrays["type_text"], arrays["type_offsets"])

    @property
    def path(self) -> Path | None:
        """The folder where the corpus is saved, or None."""
        return self._path

    @property
    def fingerprint(self) -> str:
        """A hash of the content, in hexadecimal."""
        return self._store.fingerprint

    @property
    def n_tokens(self) -> int:
        """The number of tokens."""
        return len(self.tokens)

    @property
    def n_sentences(self) -> int:
        """The number of sentences."""
        return len(self.sentence_starts) - 1

    @property
    def is_parsed(self) -> bool:
        """Whether any token has a head."""
        return self._store.annotation["is_parsed"]

    @property
    def is_tagged(self) -> bool:
        """Whether any token has a part of speech other than ``X`` and ``PUNCT``."""
        return not set(self._store.annotation["tag_names"]) <= {UNTAGGED, PUNCTUATION}

    @property
    def words(self) -> Sequence[str]:
        """The words by id: most frequent first, ties in order of string."""
        return self._vocabulary.words

    @property
    def word_ids(self) -> Mapping[str, int]:
        """The id of each word."""
        return self._vocabulary

    @property
    def word_counts(self) -> np.ndarray:
        """The number of tokens of each word id, as int64."""
        return self._arrays["word_counts"]

    @cached_property
    def word_tags(self) -> np.ndarray:
        """The part of speech of each word id, as an array of str."""
        tags = np.array(self._store.annotation["tag_names"])[self._arrays["word_tags"]]
        tags.flags.writeable = False
        return tags

    @property
    def tokens(self) -> np.ndarray:
        """The type id of each token, as int32. A type is a distinct form, lemma and tag."""
        return self._arrays["tokens"]

    @property
    def type_words(self) -> np.ndarray:
        """The word id of each type id, as int32."""
        return self._arrays["type_words"]

    @property
    def heads(self) -> np.ndarray:
        """The offset from each token to its head, as int16; 0 for a root or no parse."""
        return self._arrays["heads"]

    @property
    def relations(self) -> np.ndarray:
        """Each token's relation to its head, as a uint16 index into `relation_names`."""
        return self._arrays["relations"]

    @property
    def relation_names(self) -> tuple[str, ...]:
        """The dependency labels, in order of first appearance."""
        return tuple(self._store.annotation["relation_names"])

    @property
    def sentence_starts(self) -> np.ndarray:
        """The position where each sentence starts, then `n_tokens`, as int64."""
        return self._arrays["sentence_starts"]

    def __repr__(self) -> str:
        level = "parsed" if self.is_parsed else "tagged" if self.is_tagged else "untagged"
        place = "" if self._path is None else f", at {self._path}"
        return (
            f"<Corpus: {self.n_tokens:,} tokens, {self.n_sentences:,} sentences, "
            f"{len(self.words):,} words, {level}{place}>"
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Columns):
            return NotImplemented
        return self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)
