"""The base class of composers."""

from collections.abc import Iterable, Iterator
from functools import reduce
from importlib import import_module
from operator import add
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import slices
from sklearn_compdist._validation import check_dense_size, check_option
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.compose._phrase_tensors import PhraseTensors
from sklearn_compdist.phrases import EncodedPhrases
from sklearn_compdist.phrases._encoded import PhraseBlock
from sklearn_compdist.phrases._phrase import Grammar

# What composing a block gives: vectors, or factored parts with the ids of their phrases.
Composed = np.ndarray | list[tuple[np.ndarray, Part]]

_ARGUMENT_RANKS = {"object": 1, "indirect_object": 2, "subject": 3}


def attachment_order(grammar: Grammar, head: int) -> list[int]:
    """A word's dependents as they join it: modifiers, nearest first, the objects, the subject."""
    return sorted(
        grammar.dependents(head),
        key=lambda word: (_ARGUMENT_RANKS.get(grammar.roles[word], 0), abs(word - head)),
    )


class Composer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Base class of composers. Write `combine` for two words; longer phrases follow from it.

    The two-word model applies along the grammar: modifiers to their nouns, then the verb to its
    object, then that to the subject. A single word keeps its vector.

    Attributes
    ----------
    n_dimensions_ : int
        The dimension d of the word vectors seen in `fit`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_compdist import Composer
    >>> class MaxComposer(Composer):
    ...     def combine(self, u, v):
    ...         return np.maximum(u, v)
    >>> MaxComposer().fit_transform([[[0, 6, 2], [1, 8, 0]]])
    array([[1., 8., 2.]])
    """

    _container: str | None = None
    # How many numbers of a word are composed at once. A mixture's should stay in the processor's
    # cache; None takes whole blocks.
    _batch_elements: ClassVar[int | None] = 1 << 15

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Compose dependents with their heads.

        Parameters
        ----------
        u : ndarray of shape (n, d)
            The arguments or modifiers.
        v : ndarray of shape (n, d)
            The verbs or head nouns.

        Returns
        -------
        ndarray of shape (n, d)
        """
        raise NotImplementedError(f"{type(self).__name__} has no formula for two bare vectors.")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and learn any weights.

        Parameters
        ----------
        X : EncodedPhrases or array-like of shape (n, n_words, d) or (n, 2, n_words, d)
            In a bare array two words are (u, v), three are subject, verb and object, four have
            an indirect object before the object, and five an adjective before each noun.
        y : array-like of shape (n, d), default=None
            The vectors of two-word phrases, for a composer that learns weights. Any other y,
            such as ratings, is ignored.

        Returns
        -------
        self
        """
        phrases = self._encoded(X)
        self._check_parameters()
        self._fit(phrases)
        self._learn(phrases, y)
        self.n_dimensions_ = phrases.n_features
        return self

    def transform(self, X: Any) -> Any:
        """Compose each phrase.

        Parameters
        ----------
        X : EncodedPhrases or array-like of shape (n, n_words, d) or (n, 2, n_words, d)

        Returns
        -------
        ndarray of shape (n, d) or (n, 2, d), or PhraseTensors if any phrase is a matrix
        """
        check_is_fitted(self)
        phrases = self._encoded(X)
        if phrases.n_features != self.n_dimensions_:
            raise ValueError(
                f"X has vectors of {phrases.n_features} dimensions, but {type(self).__name__} "
                f"was fitted on {self.n_dimensions_}."
            )
        composed = ((block.ids, self._compose_checked(block)) for block in self._batches(phrases))
        return self._in_container(_assemble(phrases, composed), phrases.labels)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, then compose each phrase.

        Parameters
        ----------
        X : EncodedPhrases or array-like of shape (n, n_words, d) or (n, 2, n_words, d)
        y : array-like of shape (n, d), default=None
            See `fit`.

        Returns
        -------
        As from `transform`.
        """
        return self.fit(X, y).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container of single, vector-valued phrases. Batches stay as they are.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            None leaves the setting unchanged.

        Returns
        -------
        self
        """
        check_option(transform, "transform", ("default", "pandas", "polars", None))
        self._container = transform or self._container
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the dimensions of vector-valued phrases.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self.n_dimensions_)], dtype=object)

    def _in_container(self, composed: Any, labels: Any) -> Any:
        container = self._container or get_config()["transform_output"]
        if container == "default" or not isinstance(composed, np.ndarray) or composed.ndim != 2:
            return composed
        names = self.get_feature_names_out().tolist()
        if container == "pandas":
            return import_module("pandas").DataFrame(composed, labels, names, copy=False)
        return import_module("polars").from_numpy(composed, names, orient="row")

    def __sklearn_clone__(self) -> Self:
        twin = super().__sklearn_clone__()
        return twin.set_output(transform=self._container) if self._container else twin

    def _encoded(self, X: Any) -> EncodedPhrases:
        return X if isinstance(X, EncodedPhrases) else EncodedPhrases.from_array(X)

    def _require_encoded(self, X: Any, reason: str) -> EncodedPhrases:
        if not isinstance(X, EncodedPhrases) or X.lexicon is None:
            raise TypeError(
                f"{type(self).__name__} {reason}, so it needs the output of PhraseEncoder and not "
                f"a bare {type(X).__name__}."
            )
        return X

    def _batches(self, phrases: EncodedPhrases) -> Iterator[PhraseBlock]:
        for block in phrases.blocks():
            if self._batch_elements is None:
                yield block
            else:
                size = max(1, self._batch_elements // phrases.n_features)
                yield from map(block.take, slices(len(block), size))

    def _check_parameters(self) -> None:
        """Raise an error for a bad parameter."""

    def _fit(self, phrases: EncodedPhrases) -> None:
        """Set up fitted attributes. They may depend on the corpus, but not on the phrases."""

    def _learn(self, phrases: EncodedPhrases, y: Any) -> None:
        """Fit weights, to y if it holds the vectors of the phrases."""

    def _compose_checked(self, block: PhraseBlock) -> Composed:
        has_sentences = "sentence" in block.grammar.roles
        composed = self._compose_text(block) if has_sentences else self._compose(block)
        if isinstance(composed, np.ndarray) and not np.isfinite(composed).all():
            raise ValueError(
                f"{type(self).__name__} gave NaN or infinity for a {block.grammar} phrase. "
                "Scale the word vectors down, or check the formula."
            )
        return composed

    def _compose_text(self, block: PhraseBlock) -> np.ndarray:
        """The sum of the sentences. One product over a long text would overflow or vanish."""
        sentences = (block.select_words(*sentence) for sentence in block.grammar.sentences())
        return reduce(add, (self._subtree(each, each.grammar.root) for each in sentences))

    def _compose(self, block: PhraseBlock) -> Composed:
        return self._subtree(block, block.grammar.root)

    def _subtree(self, block: PhraseBlock, head: int) -> np.ndarray:
        """The vector of a word with all that hangs on it."""
        vector = self._word(block, head)
        for dependent in attachment_order(block.grammar, head):
            vector = self._attach(block, head, dependent, self._subtree(block, dependent), vector)
        return vector

    def _word(self, block: PhraseBlock, word: int) -> np.ndarray:
        return block.vectors(word)

    def _attach(
        self, block: PhraseBlock, head: int, dependent: int, u: np.ndarray, v: np.ndarray
    ) -> np.ndarray:
        return self.combine(u, v)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


def _assemble(phrases: EncodedPhrases, composed: Iterable[tuple[np.ndarray, Composed]]) -> Any:
    """Put the results for distinct phrases back in the order of X."""
    present, index = np.unique(phrases.index, return_inverse=True)
    index = index.reshape(phrases.index.shape)
    places = np.empty(phrases.n_ids, np.intp)
    places[present] = np.arange(len(present))
    vectors, is_vector = np.empty((0, 0)), np.zeros(len(present), bool)
    members, parts = [], []
    for block_ids, result in composed:
        pieces = [(block_ids, Part(None, (result,)))] if isinstance(result, np.ndarray) else result
        for ids, part in pieces:
            if len(part.shape) > 1:
                members.append(places[ids])
                parts.append(part)
                continue
            if not vectors.size:
                shape, remedy = (*index.shape, *part.shape), "Take fewer phrases at a time."
                check_dense_size(shape, np.float64, "The phrase vectors", remedy)
                vectors = np.empty((len(present), *part.shape))
            vectors[places[ids]], is_vector[places[ids]] = part.scales[0], True
    if not parts:
        is_in_order = np.array_equal(index.ravel(), np.arange(len(present)))
        return vectors.reshape(*index.shape, -1) if is_in_order else vectors[index]
    if is_vector.any():
        members.append(np.flatnonzero(is_vector))
        parts.append(Part(None, (vectors[is_vector],)))
    n_jobs = phrases.lexicon.n_jobs if phrases.lexicon else None
    return PhraseTensors(parts, np.argsort(np.concatenate(members))[index], n_jobs)
