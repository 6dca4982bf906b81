"""The uses of a word, with the arguments that it has in each."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sklearn_compdist._arrays import distinct_rows


@dataclass(frozen=True, eq=False)
class Uses:
    """The uses of one word that fill some roles, from `Lexicon.uses`. Index it to take some.

    Attributes
    ----------
    positions : ndarray of shape (n_uses,)
        Where each use stands in the corpus. A stored lexicon only numbers them.
    arguments : ndarray of shape (n_uses, n_roles)
        The row of the word in each role.
    senses : ndarray of shape (n_uses,)
        The sense of each use, or -1.
    """

    positions: np.ndarray
    arguments: np.ndarray
    senses: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(self.positions[chosen], self.arguments[chosen], self.senses[chosen])

    def frequent_phrases(self, n_phrases: int) -> list[Self]:
        """Group the uses by their arguments, and return the largest groups.

        Ties go to the more frequent last argument, so that phrases tend to share their objects.
        """
        tuples, inverse = distinct_rows(self.arguments)
        counts = np.bincount(inverse)
        shared = np.bincount(self.arguments[:, -1])[tuples[:, -1]]
        order, stops = np.argsort(inverse, kind="stable"), np.cumsum(counts)
        chosen = np.lexsort((-shared, -counts))[:n_phrases]
        return [self[order[stops[i] - counts[i] : stops[i]]] for i in chosen]
