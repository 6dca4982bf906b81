"""What the corpus said about the words of a bundle, served again without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from sklearn_compdist._cache import Arrays
from sklearn_compdist.bundle._senses import BundledInventory
from sklearn_compdist.bundle._space import BundledSpace, check_rows, not_recorded
from sklearn_compdist.compose._phrase_vectors import phrase_vectors
from sklearn_compdist.metrics._fit import recorded_fits
from sklearn_compdist.phrases._lexicon import Lexicon, Uses


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BundledLexicon(Lexicon):
    """A use's position is its number among all the uses in the bundle."""

    space: BundledSpace
    mean_vector: np.ndarray
    word_uses: dict[tuple[int, tuple[str, ...]], Uses]
    phrase_rows: dict[int, int]  # By `group_key`, in `phrase_table`.
    phrase_table: np.ndarray
    fits: dict[float, np.ndarray]  # By sharpness, of shape (n_roles, n_words, n_words).

    @cached_property
    def key(self) -> str:
        return self.space.fingerprint_

    def uses(self, row: int, roles: tuple[str, ...]) -> Uses:
        if (row, roles) not in self.word_uses:
            raise not_recorded(f"the arguments of {self.corpus_word(row)!r}")
        return self.word_uses[row, roles]

    def __repr__(self) -> str:
        return f"<bundle of {len(self.space.own_rows):,} words>"


def group_key(positions: np.ndarray) -> int:
    """Name the uses that were counted as one phrase."""
    return xxh3_64_intdigest(np.sort(positions).astype("<i8").tobytes())


@phrase_vectors.register(BundledLexicon)
def _recorded_phrases(lexicon: BundledLexicon, groups: Sequence[np.ndarray]) -> np.ndarray:
    rows = [lexicon.phrase_rows.get(group_key(group), -1) for group in groups]
    if -1 in rows:
        raise not_recorded("the vectors of these corpus phrases")
    return lexicon.phrase_table[rows]


@recorded_fits.register
def _bundled_fits(lexicon: BundledLexicon, sharpness: float) -> tuple[np.ndarray, np.ndarray]:
    if sharpness not in lexicon.fits:
        raise not_recorded(f"substitution tests of sharpness {sharpness}")
    return lexicon.space.own_rows, lexicon.fits[sharpness]


def restore_lexicon(record: dict[str, Any], arrays: Arrays, space: BundledSpace) -> BundledLexicon:
    """Undo `record_lexicon`."""
    fits = {sharpness: arrays[f"fits-{i}"] for i, sharpness in enumerate(record["sharpnesses"])}
    inventory: Any = record["senses"] and BundledInventory(record["senses"], arrays, space)
    return BundledLexicon(
        corpus=None,
        space=space,
        inventory=inventory,
        active_only=record["active_only"],
        n_jobs=None,
        tensor_share=record["tensor_share"],
        mean_vector=arrays["mean_vector"],
        word_uses=_restore_uses(record["uses"], arrays, len(space.vectors_)),
        phrase_rows={key: row for row, key in enumerate(arrays["phrase_keys"].tolist())},
        phrase_table=arrays["phrase_vectors"],
        fits=fits,
    )


def _restore_uses(entries: list[Any], arrays: Arrays, n_rows: int) -> dict[Any, Uses]:
    arguments = check_rows(arrays["use_arguments"], n_rows).T
    word_uses, start = {}, 0
    for row, roles, n_uses in entries:
        own = slice(start, start := start + n_uses)
        word_uses[row, tuple(roles)] = Uses(
            np.arange(own.start, own.stop),
            arguments[own, : len(roles)],
            arrays["use_senses"][own].astype(np.intp),
        )
    return word_uses
