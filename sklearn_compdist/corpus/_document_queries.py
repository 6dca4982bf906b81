"""What a corpus can be asked of its documents and their wording."""

from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import cuts
from sklearn_compdist.corpus._chunk import CONTRACTED, UNKNOWN
from sklearn_compdist.corpus._headers import document_table
from sklearn_compdist.corpus._passages import gaps_at, passages
from sklearn_compdist.corpus._queries import QueryMixin
from sklearn_compdist.text import StringTable

if TYPE_CHECKING:
    import polars as pl

_BATCH_TOKENS = 2**22


class DocumentMixin(QueryMixin):
    """Find the document of a token, and the text around it."""

    @cached_property
    def document_starts(self) -> np.ndarray:
        """The position where each document starts, then `n_tokens`, as int64."""
        starts = np.concatenate([[0], self._arrays["header_positions"], [self.n_tokens]])
        starts = starts[np.diff(starts, prepend=-1) > 0]
        starts.flags.writeable = False
        return starts

    @property
    def documents(self) -> "pl.DataFrame":
        """A polars table with a row for each document: its number, its file and its metadata."""
        return self._documents.clone()

    @cached_property
    def _documents(self) -> "pl.DataFrame":
        arrays = self._arrays
        lasts = np.searchsorted(arrays["header_positions"], self.document_starts[:-1], "right") - 1
        return document_table(StringTable(arrays["header_text"], arrays["header_offsets"]), lasts)

    def document_of(self, positions: ArrayLike) -> np.ndarray:
        """Find the documents of some tokens.

        Parameters
        ----------
        positions : array-like of int
            Token positions, in any shape.

        Returns
        -------
        documents : ndarray of int64
            Row numbers of `documents`, in the shape of `positions`.
        """
        return np.searchsorted(self.document_starts, self.check_positions(positions), "right") - 1

    def passages(
        self, positions: ArrayLike, reach: int | None = None
    ) -> tuple[list[str], list[str], list[str]]:
        """Give the text around some tokens, in its original spelling and spacing.

        Any run of whitespace becomes one space. Where the source does not record its spacing,
        punctuation and clitics are joined to their words by rule.

        Parameters
        ----------
        positions : array-like of int of shape (n_positions,)
            Token positions.
        reach : int, default=None
            The number of tokens on each side, within the document. None gives the sentence.

        Returns
        -------
        left, word, right : list of str
            The three parts of each passage. The spaces around the word belong to the contexts,
            so ``left[i] + word[i] + right[i]`` is the text.

        Examples
        --------
        >>> from sklearn_compdist.corpus import Corpus
        >>> corpus = Corpus.from_sentences(["We sat on the (river) Bank, and fished."])
        >>> corpus.passages(corpus.occurrences("bank/X"), reach=4)
        (['the (river) '], ['Bank'], [', and fished.'])
        """
        positions = self.check_positions(positions)
        if positions.ndim != 1:
            raise ValueError(f"positions must have one dimension, not {positions.ndim}.")
        if reach is not None:
            reach = int(min(check_scalar(reach, "reach", Integral, min_val=0), self.n_tokens))
        parts: list[str] = []
        for stretch in self._stretches(positions) if len(positions) else ():
            origins, starts, stops = self._passage_bounds(stretch, reach)
            for first, last in pairwise(cuts(stops - origins, _BATCH_TOKENS)):
                batch = (column[first:last] for column in (origins, starts, stretch, stops))
                parts += passages(self._arrays, self._types, *batch)
        return parts[0::3], parts[1::3], parts[2::3]

    def _passage_bounds(
        self, positions: np.ndarray, reach: int | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return where to start pairing quotation marks, and where to start and stop writing."""
        arrays = self._arrays
        units = self.sentence_starts if reach is None else self.document_starts
        after = np.searchsorted(units, positions, "right")
        starts, stops = units[after - 1], units[after]
        if reach is not None:
            starts = np.maximum(starts, positions - reach)
            stops = np.minimum(stops, positions + reach + 1)
        # A contraction is not cut. The last token of the corpus, at -1, is never inside one.
        while (is_inside := gaps_at(arrays, starts - 1) == CONTRACTED).any():
            starts -= is_inside
        is_guessed = gaps_at(arrays, starts) == UNKNOWN
        return starts - arrays["places"][starts] * is_guessed, starts, stops
