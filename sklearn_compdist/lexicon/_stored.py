"""The lexicon that answers from the arrays of one file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._cache import Arrays, memoized, recall, remember
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist.corpus import ROLES
from sklearn_compdist.lexicon._base import Lexicon
from sklearn_compdist.lexicon._file import ENGLISH, ArrayFile, english_file, report_damage
from sklearn_compdist.lexicon._lookup import FormTable
from sklearn_compdist.lexicon._packing import entries_of_word, unpack_matrix
from sklearn_compdist.lexicon._stored_words import (
    StoredSpace,
    StoredWords,
    context_matrix,
    not_stored,
)
from sklearn_compdist.lexicon._uses import Uses
from sklearn_compdist.senses import WordSenses
from sklearn_compdist.space import CountSpace, JoinedSpace, as_space, fit_space

# A subject says less of its phrase than an object. With equal weights a regression would learn
# little of the difference between the roles.
_SUBJECT_WEIGHT = 0.3


def open_lexicon(path: str | PathLike[str]) -> "StoredLexicon":
    source = ENGLISH if path == "english" else Path(path).expanduser()
    if not source.is_file():
        hint = " For a saved corpus, use Corpus.load." if source.is_dir() else ""
        raise FileNotFoundError(f"No such lexicon file: {source}.{hint}")
    file = english_file() if source is ENGLISH else ArrayFile.open(source)
    with report_damage(source):
        spaces = {name: StoredSpace(file, name) for name in file.document["spaces"]}
        return StoredLexicon(StoredWords.of(file), spaces)


def phrase_key(lexicon: Lexicon, row: int, roles: tuple[str, ...], uses: Uses) -> int:
    """Name the uses that were counted as one phrase."""
    words = [lexicon.words[each] for each in (row, *uses.arguments[0])]
    return xxh3_64_intdigest(repr((words, roles, np.sort(uses.senses).tolist())).encode())


@dataclass(frozen=True, eq=False)
class RecordedSenses:
    """Senses that were induced before saving. It stands in for a `SenseInventory`."""

    key: str
    centroids_of: Callable[[str], np.ndarray]
    background: Arrays
    context: str
    window: int
    unit_words: bool

    def senses(self, word: str) -> WordSenses:
        centroids, none = self.centroids_of(word), np.empty(0, np.intp)
        key = ("senses", self.key, word)
        return memoized(key, lambda: WordSenses(none, none, centroids), 2 * centroids.nbytes)

    def senses_of_all(self, words: Iterable[str], n_jobs: int | None) -> dict[str, WordSenses]:
        return {word: self.senses(word) for word in words}


@dataclass(frozen=True, eq=False, repr=False)
class StoredLexicon(Lexicon):
    """What `Lexicon.load` gives. It holds no sentences, and needs neither a corpus nor the cache.

    `joblib.dump` copies the file into the dump, and a worker process maps it by its name.
    The built-in lexicon is never copied.
    """

    index: StoredWords

    @property
    def file(self) -> ArrayFile:
        """The JSON document and the arrays."""
        return self.index.file

    @cached_property
    def is_english(self) -> bool:
        return self.file.document["is_english"]

    def find_form(self, form: str, tag: str | None = None) -> int:
        table = self.file.unpacked.get(("forms", self.space.fingerprint_))
        return -1 if table is not None and table.lacks(form) else super().find_form(form, tag)

    def find_forms(
        self, forms: Sequence[str], form_ids: np.ndarray, tags: np.ndarray
    ) -> np.ndarray:
        key = ("forms", self.space.fingerprint_)
        # The table takes as long to make as a few thousand look-ups.
        if not self.index.is_tagged or (len(forms) < 500 and key not in self.file.unpacked):
            return super().find_forms(forms, form_ids, tags)
        table = self.file.once(key, lambda: FormTable(self.index, self.space))
        rows = table.find(forms, form_ids, tags)
        missing, is_open = np.flatnonzero(rows < 0), np.zeros(len(forms), bool)
        is_open[[id_ for id_ in set(form_ids[missing].tolist()) if not table.lacks(forms[id_])]] = 1
        if len(rest := missing[is_open[form_ids[missing]]]):
            rows[rest] = super().find_forms(forms, form_ids[rest], tags[rest])
        return rows

    def neighbors(self, rows: np.ndarray, n_neighbors: int) -> np.ndarray:
        if n_neighbors > (self.file.document["neighbors"] or n_neighbors):
            raise not_stored(f"the {n_neighbors} nearest neighbours of its words")
        self._require("neighbors")
        return super().neighbors(rows, n_neighbors)

    def fillers(self, row: int, role: str) -> tuple[np.ndarray, np.ndarray]:
        self._require("fillers")
        return super().fillers(row, role)

    def _phrase_vectors(
        self, row: int, roles: tuple[str, ...], phrases: Sequence[Uses]
    ) -> np.ndarray:
        """Give the phrases that a bundle counted, or else a mean of each phrase's words."""
        if "bundle" not in self.file.document:
            rows = [[row, *uses.arguments[0]] for uses in phrases]
            weights = np.array(
                [1, *(_SUBJECT_WEIGHT if r == "subject" else 1 for r in roles)], "f4"
            )
            weights *= self.space.word_length / weights.sum()
            return weights @ unit_rows(self.vectors[rows])
        self._require("phrases")
        keys = np.array([phrase_key(self, row, roles, uses) for uses in phrases], np.uint64)
        stored = self.file.arrays["phrases.keys"]
        if not np.isin(keys, stored).all():
            raise not_stored("the vectors of these phrases")
        return self._matrix("phrases")[stored.searchsorted(keys)]

    @cached_property
    def inventory(self) -> Any:
        record, settings = self.file.document["senses"], self.sense_settings
        if record is None or settings is None or settings.clusterer != "auto":
            if settings is not None:
                self._require("contexts")
            return super().inventory
        signed, mean = record["signed"], self.file.arrays["senses.mean"]
        return RecordedSenses(
            self.file.fingerprint,
            self._centroids,
            {"mean": mean, "signed": np.array([signed])},
            *(record[name] for name in ("context", "window", "unit_words")),
        )

    def _with_space(self, space: Any) -> Self:
        if self.active_only != self.file.document["active_only"]:
            raise not_stored(f"uses for active_only={self.active_only}")
        wanted = fingerprint(space)
        for name, record in self.file.document["spaces"].items():
            if wanted in (record["parameters"], fingerprint(self.spaces[name])):
                return replace(self, _selected=self.spaces[name])
        # Vectors from elsewhere need only the words, and a fitted space has its own corpus.
        space = as_space(space)
        if isinstance(space, CountSpace | JoinedSpace) and not hasattr(space, "corpus_"):
            raise not_stored(f"the space {space!r}; its spaces are {dict(self.spaces)}")
        return replace(self, _selected=fit_space(space, self.index, self.n_jobs)[0])

    def _arguments(self, word: str, roles: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray]:
        table = self._all_uses(word)[:, [ROLES.index(role) for role in roles or ROLES]]
        positions = np.flatnonzero((table >= 0).all(axis=1) if roles else np.ones(len(table)))
        return positions, table[positions]

    def _all_uses(self, word: str) -> np.ndarray:
        """For each use of a word, the word id in each role or -1, and then its sense."""
        self._require("uses")
        arrays, word_id = self.file.arrays, self.index.word_ids.get(word, -1)
        tables = [np.empty((0, len(ROLES) + 1), np.int32)]
        for name, columns in self.file.document["uses"].items():
            own = entries_of_word(name, arrays, word_id)
            table = np.full((own.stop - own.start, len(ROLES) + 1), -1, np.int32)
            table[:, columns] = arrays[f"{name}.values"][own]
            tables.append(table.repeat(arrays[f"{name}.counts"][own].astype(np.intp), axis=0))
        return np.concatenate(tables)

    def _linked_words(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        arrays = self.file.arrays
        own = entries_of_word("links", arrays, self.index.word_ids.get(word, -1))
        return arrays["links.values"][own].astype(np.intp), arrays["links.counts"][own]

    def _label(self, word: str, positions: np.ndarray) -> np.ndarray:
        table = self._all_uses(word)[positions]
        if isinstance(self.inventory, RecordedSenses):
            return table[:, -1].astype(np.intp)
        # The arguments are all that is left of a use's context.
        owners, roles = np.nonzero(table[:, :-1] >= 0)
        rows = self.space.corpus_rows(self.index, contexts_only=True)[table[owners, roles]]
        contexts = context_matrix(owners, rows, (len(table), len(self.vectors)))
        return self.inventory.nearest(word, contexts)

    def _cached(self, key: tuple, compute: Callable[[], Arrays]) -> Arrays:
        if (arrays := recall(key)) is None:
            arrays = compute()
            remember(key, arrays, 1024 + sum(array.nbytes for array in arrays.values()))
        return arrays

    def _centroids(self, word: str) -> np.ndarray:
        own = entries_of_word("senses", self.file.arrays, self.index.word_ids.get(word, -1))
        return self._matrix("centroids")[own]

    def _matrix(self, name: str) -> np.ndarray:
        return self.file.once(name, lambda: unpack_matrix(name, self.file.arrays))

    def _require(self, part: str) -> None:
        if part not in self.file.document["parts"]:
            raise not_stored(f"the {part} of its words")
