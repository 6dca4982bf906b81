"""Composers that mix word vectors by a fixed formula."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import fft
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import inverse_lengths, slices, unit_rows
from sklearn_compdist.compose._base import Composer
from sklearn_compdist.compose._fallback import negate
from sklearn_compdist.compose._nodes import Decision, Forest, Node
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.compose._sums import sum_rows
from sklearn_compdist.phrases import ROLES, WordBatch

_MAX_AXES = 8


class VerbOnlyComposer(Composer):
    """The non-compositional baseline p = v: the verb, or the head of a noun phrase.

    Examples
    --------
    >>> from sklearn_compdist import VerbOnlyComposer
    >>> horse, run = [0, 6, 2, 10, 4], [1, 8, 4, 4, 0]
    >>> VerbOnlyComposer().fit_transform([[horse, run]])
    array([[1., 8., 4., 4., 0.]])
    """

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return v


class AdditiveComposer(Composer):
    """The sum p = u + v.

    Parameters
    ----------
    normalize : bool, default=False
        Whether each word is first scaled to unit length.

    Examples
    --------
    >>> from sklearn_compdist import AdditiveComposer
    >>> horse, run = [0, 6, 2, 10, 4], [1, 8, 4, 4, 0]
    >>> AdditiveComposer().fit_transform([[horse, run]])
    array([[ 1., 14.,  6., 14.,  4.]])
    """

    def __init__(self, *, normalize: bool = False) -> None:
        self.normalize = normalize

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return u + v

    def _check_parameters(self) -> None:
        check_scalar(self.normalize, "normalize", (bool, np.bool_))

    def compose_node(self, node: Node) -> np.ndarray:
        own = node._replace(vectors=unit_rows(node.vectors)) if self.normalize else node
        return super().compose_node(own)

    def _compose_batch(
        self, batch: WordBatch, log: list[Decision] | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray | Part]]:
        """A sum needs no walk over the tree: it is one sparse product, and one more if negated."""
        if type(self) is not AdditiveComposer:  # A subclass may have another formula.
            yield from super()._compose_batch(batch, log)
            return
        words, (table, slots, *_) = batch.words, batch.embedding
        scales = (words.roles != ROLES.index("negation")).astype(np.float64)
        if self.normalize:
            scales *= inverse_lengths(table)[slots]
        is_negated = words.is_under_negation
        plain, negated = scales * ~is_negated, scales * is_negated
        for texts in slices(len(words), max(16, self._batch_elements // table.shape[1])):
            starts = words.starts[texts.start : texts.stop + 1]
            sums = sum_rows(table, slots, plain, starts)
            if is_negated[starts[0] : starts[-1]].any():
                sums += negate(sum_rows(table, slots, negated, starts))
            yield np.arange(texts.start, texts.stop), sums


class MultiplicativeComposer(Composer):
    """The element-wise product p = u ⊙ v.

    Examples
    --------
    >>> from sklearn_compdist import MultiplicativeComposer
    >>> horse, run = [0, 6, 2, 10, 4], [1, 8, 4, 4, 0]
    >>> MultiplicativeComposer().fit_transform([[horse, run]])
    array([[ 0., 48.,  8., 40.,  0.]])
    """

    _adds_adjuncts = True

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return u * v


class CircularConvolutionComposer(Composer):
    """The circular convolution pᵢ = Σⱼ uⱼ vₖ with k = (i − j) mod d, computed by FFT.

    Examples
    --------
    >>> from sklearn_compdist import CircularConvolutionComposer
    >>> CircularConvolutionComposer().fit_transform([[[0, 1, 0], [1, 2, 3]]])
    array([[3., 1., 2.]])
    """

    _adds_adjuncts = True

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return fft.irfft(fft.rfft(u) * fft.rfft(v), u.shape[-1])


class TensorProductComposer(Composer):
    """The outer product p = u ⊗ v, with one axis for each word. It stays factored.

    A sentence that is negated or has over eight words is the sum of its unit vectors instead.

    Examples
    --------
    >>> from sklearn_compdist import TensorProductComposer
    >>> TensorProductComposer().fit_transform([[[1, 2], [3, 4]]]).shape
    (1, 2, 2)
    """

    def _compose_batch(
        self, batch: WordBatch, log: list[Decision] | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray | Part]]:
        forest = Forest(batch)

        def axes(head: int) -> list[int]:
            dependents = reversed(forest.dependents(head))
            return [*(word for dependent in dependents for word in axes(dependent)), head]

        words, shapes = batch.words, defaultdict(list)
        is_summed = np.logical_or.reduceat(words.is_negated, words.starts[:-1])
        is_summed |= (words.lengths > _MAX_AXES) & ~words.is_strict
        if is_summed.any():
            if log is not None:
                log.append(Decision(words.starts[:-1][is_summed], {"fell_back": True}))
            for texts, sums in AdditiveComposer(normalize=True)._compose_batch(batch):
                yield texts[is_summed[texts]], np.asarray(sums)[is_summed[texts]]
        for text in np.flatnonzero(~is_summed).tolist():
            start, stop = words.starts[text : text + 2]
            shapes[words.roles[start:stop].tobytes(), words.heads[start:stop].tobytes()].append(
                text
            )
        for texts in map(np.array, shapes.values()):
            start, stop = words.starts[texts[0] : texts[0] + 2]
            roots = np.flatnonzero(words.heads[start:stop] == 0) + start
            offsets = [word - start for root in roots for word in axes(root)]
            vectors = (batch.vectors(words.starts[texts] + offset) for offset in offsets)
            yield texts, Part(None, tuple(vectors))
