"""What a corpus holds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sklearn_compdist.corpus._storage import Store
from sklearn_compdist.corpus._words import WordIndex
from sklearn_compdist.text import StringTable


class Columns(WordIndex):
    """Read-only views of a store."""

    def _attach(self, store: Store, path: Path | None) -> None:
        arrays = {name: np.asarray(array).view() for name, array in store.arrays.items()}
        for array in arrays.values():
            array.flags.writeable = False
        self._store, self._path = store, path
        self._attach_words(arrays, store.annotation, store.fingerprint, store.format == 1)
        self._types = StringTable(arrays["type_text"], arrays["type_offsets"])

    @property
    def path(self) -> Path | None:
        """The folder where the corpus is saved, or None."""
        return self._path

    @property
    def n_tokens(self) -> int:
        """The number of tokens."""
        return len(self.tokens)

    @property
    def n_sentences(self) -> int:
        """The number of sentences."""
        return len(self.sentence_starts) - 1

    @property
    def tokens(self) -> np.ndarray:
        """The type id of each token, as int32. A type is a distinct form, lemma and tag."""
        return self._arrays["tokens"]

    @property
    def types(self) -> Sequence[str]:
        """The form, lemma and tag of each type id, with tabs between them."""
        return self._types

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
