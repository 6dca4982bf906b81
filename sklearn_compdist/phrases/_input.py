"""Turn what users pass as X into distinct phrases."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sklearn_compdist.phrases._phrase import Phrase


def check_phrases(X: Any) -> np.ndarray:
    """Return an object array of shape (n,) or, for pairs, (n, 2)."""
    if isinstance(X, str | bytes | Phrase):
        raise ValueError(f"X must be a list of phrases, got the single phrase {X!r}. Write [X].")
    if not hasattr(X, "__len__") and hasattr(X, "__iter__"):
        X = list(X)
    items = np.asarray(X, dtype=object)
    if items.ndim == 2 and items.shape[1] == 1:
        items = items[:, 0]
    if items.ndim == 0 or items.shape[1:] not in ((), (2,)):
        raise ValueError(
            "X must hold phrases, with shape (n,), or pairs of phrases, with shape (n, 2); "
            f"got the shape {items.shape}."
        )
    if len(items) == 0:
        raise ValueError("X holds no phrases.")
    return items


def distinct_phrases(X: Any, read: Callable[[str], Phrase]) -> tuple[list[Phrase], np.ndarray]:
    """The distinct phrases in X, and the place of each item among them. `read` takes strings."""
    items = check_phrases(X)
    ids: dict[Any, int] = {}
    phrases: list[Phrase] = []
    index = []
    for position, item in enumerate(items.ravel().tolist()):
        try:
            if not isinstance(item, Phrase | str):
                raise ValueError(f"Expected a Phrase or a string, got {item!r}.")
            index.append(ids.setdefault(item, len(ids)))
            if len(ids) > len(phrases):
                phrases.append(read(item) if isinstance(item, str) else item)
        except ValueError as error:
            raise ValueError(f"Row {position // items.ndim} of X: {error}") from None
    return phrases, np.array(index).reshape(items.shape)
