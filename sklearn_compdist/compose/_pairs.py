"""Composed pairs that are too many to hold at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_compdist.phrases import EncodedPhrases


@dataclass(frozen=True, eq=False, repr=False)
class ComposedPairs:
    """What a composer gives for very many pairs: an array-like that composes them when asked.

    A similarity takes them batch by batch. Indexing or `numpy.asarray` gives real arrays.
    """

    phrases: EncodedPhrases
    compose: Callable[[EncodedPhrases], Any]

    def row_batches(self) -> Iterator[tuple[np.ndarray, Any]]:
        """Yield the indices of some rows, and their composed pairs."""
        return ((rows, self.compose(pairs)) for rows, pairs in self.phrases.row_batches())

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *self[:1].shape[1:])

    def __len__(self) -> int:
        return len(self.phrases)

    def __getitem__(self, key: Any) -> Any:
        rows, *others = key if isinstance(key, tuple) else (key,)
        is_one = np.ndim(rows) == 0 and not isinstance(rows, slice)
        composed = self.compose(self.phrases[[rows] if is_one else rows])
        return composed[(0 if is_one else slice(None), *others)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype=dtype)

    def __repr__(self) -> str:
        return f"<ComposedPairs: {len(self):,} pairs>"
