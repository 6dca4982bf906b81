"""Turn what users pass as X into distinct phrases."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sklearn_compdist._arrays import number_distinct
from sklearn_compdist.phrases._parsing import is_doc
from sklearn_compdist.phrases._phrase import Phrase


def check_phrases(X: Any) -> np.ndarray:
    """Return an object array of shape (n,) or, for pairs, (n, 2)."""
    if isinstance(X, str | bytes | Phrase) or (not hasattr(X, "shape") and is_doc(X)):
        raise ValueError(f"X must be a list of phrases, got the single phrase {X!r}. Write [X].")
    if isinstance(X, list | tuple) or (not hasattr(X, "__len__") and isinstance(X, Iterable)):
        items = _as_array(list(X))
    else:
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


def _as_array(rows: list[Any]) -> np.ndarray:
    """NumPy would take a spaCy Doc for a row of tokens."""
    are_rows = all(isinstance(row, list | tuple | np.ndarray) for row in rows)
    if are_rows and len(set(map(len, rows))) == 1:
        return np.fromiter((item for row in rows for item in row), object).reshape(len(rows), -1)
    return np.fromiter(rows, object)


def distinct_items(X: Any) -> tuple[list[Any], np.ndarray]:
    """The distinct Phrases, strings and Docs in X, and the index of each item among them."""
    items = check_phrases(X)
    listed = items.ravel().tolist()
    for position, item in enumerate(listed if set(map(type, listed)) - {str, Phrase} else ()):
        if not isinstance(item, (str, Phrase)) and not is_doc(item):
            is_missing = item is None or str(item) in ("nan", "<NA>")
            raise ValueError(
                f"Row {position // items.ndim} of X: Expected a Phrase, a string or a spaCy Doc, "
                f"got {item!r:.200}."
                + (" Fill missing texts with '', or drop their rows." if is_missing else "")
            )
    distinct, index = number_distinct(listed)
    return distinct, index.reshape(items.shape)


def row_of(id_: int, index: np.ndarray) -> str:
    """Where a distinct item first stands, for an error message."""
    return f"Row {np.argwhere(index == id_)[0, 0]} of X"
