"""Phrases that are matrices or higher tensors, kept factored between pipeline steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from sklearn_compdist._arrays import distinct_rows, group_by
from sklearn_compdist._validation import check_dense_size
from sklearn_compdist.compose._parts import Part, inner_products
from sklearn_compdist.exceptions import PhraseShapeError


@dataclass(frozen=True, eq=False, repr=False)
class PhraseTensors:
    """A batch of matrix-valued phrases, or of pairs of them, that knows its inner products.

    It is an array-like of shape (n, d, d), or (n, 2, d, d) for pairs, that stores a few vectors
    for each phrase and one factored tensor for each verb.

    Examples
    --------
    >>> from sklearn_compdist import TensorProductComposer
    >>> batch = TensorProductComposer().fit_transform([[[1, 2], [3, 4]]])
    >>> batch.toarray()
    array([[[3., 4.],
            [6., 8.]]])
    >>> batch.inner(batch)
    array([125.])
    """

    parts: Sequence[Part]
    index: np.ndarray  # Each phrase's place among the phrases of all the parts.
    n_jobs: int | None = None

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.cumsum([0, *map(len, self.parts)])

    def _locate(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part of each phrase, and its place there."""
        index = index.ravel()
        part = np.searchsorted(self._starts, index, side="right") - 1
        return part, index - self._starts[part]

    @property
    def shape(self) -> tuple[int, ...]:
        shapes = {self.parts[part].shape for part in np.unique(self._locate(self.index)[0])}
        if len(shapes) > 1:
            raise PhraseShapeError(
                f"Phrases of the shapes {sorted(shapes)} do not fit into one array. "
                "Use a composer that gives every phrase a vector."
            )
        return (*self.index.shape, *next(iter(shapes), ()))

    def inner(self, other: Self) -> np.ndarray:
        """Return the Frobenius inner product of each phrase with its counterpart in `other`.

        Parameters
        ----------
        other : PhraseTensors

        Returns
        -------
        ndarray of shape (n,), or (n, 2) for pairs
        """
        if self.index.shape != other.index.shape:
            raise ValueError(
                f"The batches differ in size: {self.index.shape} and {other.index.shape}."
            )
        # A phrase that stands in many pairs needs its norm only once.
        pairs, inverse = distinct_rows(np.column_stack([self.index.ravel(), other.index.ravel()]))
        parts, places = self._locate(pairs[:, 0])
        other_parts, other_places = other._locate(pairs[:, 1])
        tasks, members = [], []
        for code, phrases in group_by(parts * len(other.parts) + other_parts):
            left, right = self.parts[parts[phrases[0]]], other.parts[code % len(other.parts)]
            if left.shape != right.shape:
                row = np.isin(inverse, phrases).argmax() // self.index[0].size
                raise PhraseShapeError(
                    f"Row {row} pairs a phrase of the shape "
                    f"{left.shape} with one of the shape {right.shape}. Use a composer that puts "
                    "both in one space, such as CopyObjectComposer(verb_phrase='vector')."
                )
            tasks.append((left, places[phrases], right, other_places[phrases]))
            members.append(phrases)
        products = np.empty(len(pairs))
        for phrases, values in zip(members, inner_products(tasks, self.n_jobs), strict=True):
            products[phrases] = values
        return products[inverse].reshape(self.index.shape)

    @property
    def orders(self) -> np.ndarray:
        """The number of axes of each phrase."""
        orders = np.array([len(part.shape) for part in self.parts])
        return orders[self._locate(self.index)[0]].reshape(self.index.shape)

    def flatten(self, is_chosen: np.ndarray) -> Self:
        """Return the batch with a vector in place of each marked matrix; see `Part.flatten`."""
        parts, index, n_phrases = list(self.parts), self.index.copy(), self._starts[-1]
        chosen = np.flatnonzero(is_chosen & (self.orders > 1))
        numbers, places = self._locate(index.flat[chosen])
        for number, phrases in group_by(numbers):
            parts.append(Part(None, (self.parts[number].take(places[phrases]).flatten(),)))
            index.flat[chosen[phrases]] = n_phrases + np.arange(len(phrases))
            n_phrases += len(phrases)
        return replace(self, parts=parts, index=index)

    def ones_like(self) -> Self:
        """Return a batch of the same shapes in which every element is 1."""
        parts = [Part(None, tuple(np.ones((1, d)) for d in part.shape)) for part in self.parts]
        return replace(
            self, parts=parts, index=self._locate(self.index)[0].reshape(self.index.shape)
        )

    def toarray(self) -> np.ndarray:
        """Build every phrase's dense tensor."""
        shape = self.shape
        check_dense_size(shape, np.float64, "A dense batch", "Take fewer phrases at a time.")
        parts, places = self._locate(self.index)
        result = np.empty((self.index.size, *shape[self.index.ndim :]))
        for part, phrases in group_by(parts):
            result[phrases] = self.parts[part].take(places[phrases]).toarray()
        return result.reshape(shape)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, key: Any) -> Any:
        index = self.index[key]
        if index.ndim == 0:
            return replace(self, index=index[None]).toarray()[0]
        return replace(self, index=index)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.toarray(), dtype=dtype)

    def __repr__(self) -> str:
        return f"<PhraseTensors: {len(self)} {'pairs' if self.index.ndim == 2 else 'phrases'}>"
