"""A picklable handle to all that the corpus says about a word."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sklearn_compdist._cache import Arrays, cached
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.senses._induction import SenseInventory
from sklearn_compdist.space import Space
from sklearn_compdist.tensors._per_sense import pool_senses, uses_of_sense


@dataclass(frozen=True, eq=False)
class Uses:
    """A word's uses in the corpus: where, with which arguments (rows of the space), which sense."""

    positions: np.ndarray
    arguments: np.ndarray
    senses: np.ndarray


@dataclass(frozen=True, eq=False)
class Lexicon:
    """What composers need beyond a phrase's own vectors. Words are rows of the space."""

    corpus: Corpus | None
    space: Space
    inventory: SenseInventory | None
    active_only: bool
    n_jobs: int | None
    tensor_share: float = 0.0

    @cached_property
    def key(self) -> str:
        return fingerprint(
            self.corpus and self.corpus.fingerprint,
            self.space.fingerprint_,
            self.inventory and self.inventory.key,
            self.active_only,
        )

    def corpus_word(self, row: int) -> str:
        """The word of a row. The corpus may lack it, if the space comes from elsewhere."""
        return self.space.words_[row]

    def uses(self, row: int, roles: tuple[str, ...]) -> Uses:
        """All uses of a word that fill `roles` with words that have vectors."""
        return Uses(**cached(("uses", self.key, int(row), roles), lambda: self._uses(row, roles)))

    def uses_for_sense(self, row: int, uses: Uses, sense: int, min_uses: int) -> np.ndarray:
        """Mark the uses that a sense's tensor is built on."""
        senses = uses.senses
        if self.tensor_share and sense >= 0:
            assert self.inventory is not None
            axes = self.inventory.senses(self.corpus_word(row)).axes
            senses = pool_senses(senses, sense, axes @ axes[sense], self.tensor_share)
        return uses_of_sense(senses, sense, min_uses)

    def _uses(self, row: int, roles: tuple[str, ...]) -> Arrays:
        if self.corpus is None:
            raise CorpusError(
                "This model learns from a word's arguments, so PhraseEncoder needs a parsed corpus."
            )
        word = self.corpus_word(row)
        if word not in self.corpus.word_ids and self.corpus.is_parsed:
            none = np.empty(0, np.int64)
            return {"positions": none, "arguments": none.reshape(0, len(roles)), "senses": none}
        positions, words = self.corpus.arguments(word, roles, active_only=self.active_only)
        arguments = self.space.corpus_rows(self.corpus)[words]
        is_known = (arguments >= 0).all(axis=1)
        positions, arguments = positions[is_known], arguments[is_known]
        if self.inventory is None:
            senses = np.full(len(positions), -1)
        else:
            senses = self.inventory.label(word, positions)
        return {"positions": positions, "arguments": arguments, "senses": senses}
