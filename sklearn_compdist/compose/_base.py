"""The base class of composers."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._arrays import slices
from sklearn_compdist._validation import check_dense_size, check_option
from sklearn_compdist.compose._fallback import add_rich, mixture, negate, rescue, split_adjuncts
from sklearn_compdist.compose._nodes import Decision, Forest, Node
from sklearn_compdist.compose._pairs import ComposedPairs
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.compose._phrase_tensors import PhraseTensors
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.phrases import EncodedPhrases, WordBatch

# What composing a node gives: vectors, or factored matrices with the indices of their words.
Composed = np.ndarray | list[tuple[np.ndarray, Part]]

_MAX_PAIR_ELEMENTS = 1 << 25  # More pairs than this holds are composed when they are compared.


class Composer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Base class of composers. Write `combine` for two words; longer phrases follow from it.

    The two-word model applies along the grammar: modifiers to their nouns, then the verb to its
    object, then that to the subject. A single word keeps its vector. To treat roles differently,
    write `compose_node` instead.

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
    # Short phrases are composed this many numbers at a time, to stay in the processor's cache.
    _batch_elements: ClassVar[int] = 1 << 16
    # A formula made for two or three words may lose the others: a long product vanishes, and a
    # small weight shrinks at each step. Such a model only adds the roles that it was not made for.
    _adds_adjuncts: ClassVar[bool] = False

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

    def compose_node(self, node: Node) -> Any:
        """Compose words with their dependents, which are composed already.

        It is called for every word of every tree, from the leaves up, on many like words at once.

        Parameters
        ----------
        node : Node

        Returns
        -------
        ndarray of shape (n, d)
        """
        vectors, adjuncts = node.vectors, tuple[Node, ...]()
        if self._adds_adjuncts:
            node, adjuncts = split_adjuncts(node)
        for dependent in node.dependents:
            vectors = self.combine(dependent.vectors, vectors)
        if self._adds_adjuncts and not node.is_strict and node.dependents:
            vectors = add_rich(rescue(node, vectors), node.dependents)
        return mixture(vectors, adjuncts) if adjuncts else vectors

    def needs(self) -> Needs:
        """Say what the fitted composer asks of a lexicon besides vectors, for `save_bundle`."""
        return Needs()

    def decisions(self, batch: WordBatch) -> list[Decision]:
        """Compose a batch, and return what `Node.record` was told on the way."""
        log: list[Decision] = []
        list(self._compose_batch(batch, log))
        return log

    def fallbacks(self, X: EncodedPhrases) -> np.ndarray:
        """Mark the rows in which some part of a sentence fell back on a mixture.

        Parameters
        ----------
        X : EncodedPhrases

        Returns
        -------
        ndarray of bool of shape (n,)
        """
        check_is_fitted(self)
        fell_back, orders = np.zeros(len(X.trees), bool), np.ones(len(X.trees), np.intp)
        for batch in X.batches() if not X.trees.is_strict.all() else ():
            log: list[Decision] = []
            with np.errstate(over="ignore", invalid="ignore"):
                for texts, result in self._compose_batch(batch, log):
                    orders[batch.ids[texts]] = len(result.shape) if isinstance(result, Part) else 1
            words = [decision.words for decision in log if "fell_back" in decision.facts]
            fell_back[batch.ids[batch.words.text_of_word[np.concatenate([orders[:0], *words])]]] = (
                True
            )
        index = X.index.reshape(len(X), -1)
        return fell_back[index].any(axis=1) | (np.ptp(orders[index], axis=1) > 0)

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
            Pairs that would take over 256 MB come as `ComposedPairs`.
        """
        check_is_fitted(self)
        phrases = self._encoded(X)
        if phrases.n_features != self.n_dimensions_:
            raise ValueError(
                f"X has vectors of {phrases.n_features} dimensions, but {type(self).__name__} "
                f"was fitted on {self.n_dimensions_}."
            )
        if phrases.index.ndim == 2 and phrases.index.size * phrases.n_features > _MAX_PAIR_ELEMENTS:
            return ComposedPairs(phrases, self._compose)
        return self._in_container(self._compose(phrases), phrases.labels)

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

    def _check_parameters(self) -> None:
        """Raise an error for a bad parameter."""

    def _fit(self, phrases: EncodedPhrases) -> None:
        """Set up fitted attributes. They may depend on the corpus, but not on the phrases."""

    def _learn(self, phrases: EncodedPhrases, y: Any) -> None:
        """Fit weights, to y if it holds the vectors of the phrases."""

    def _compose(self, phrases: EncodedPhrases) -> Any:
        composed = (
            (batch.ids[texts], result)
            for batch in phrases.batches()
            for texts, result in self._compose_batch(batch)
        )
        with np.errstate(over="ignore", invalid="ignore"):  # What overflows is dealt with below.
            result = _assemble(phrases, composed, type(self).__name__)
        if isinstance(result, PhraseTensors) and phrases.index.ndim == 2:
            # Sentences of unlike shapes meet as vectors. Phrases so paired are the user's mistake.
            is_free = ~phrases.trees.is_strict[phrases.index].all(axis=1)
            result = result.flatten((is_free & (np.ptp(result.orders, axis=1) > 0))[:, None])
        return result

    @property
    def _pools_adjuncts(self) -> bool:
        """Whether their sum is all that it needs of a word's adjuncts; see `Forest`."""
        return self._adds_adjuncts and type(self).compose_node is Composer.compose_node

    def _compose_batch(
        self, batch: WordBatch, log: list[Decision] | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray | Part]]:
        """Yield some texts of a batch at a time, by their indices, with what they compose to."""
        forest = Forest(batch, log, self._pools_adjuncts)
        words, d = batch.words, batch.embedding.table.shape[1]
        texts = words.text_of_word[forest.roots]
        is_whole = np.bincount(texts)[texts] == 1
        roots, whole_texts = forest.roots[is_whole], texts[is_whole]
        size = max(16, self._batch_elements // d) if words.is_strict.all() else len(texts)
        for some in slices(len(roots), size):
            for group, node in forest.root_nodes(roots[some], self._compose_vectors):
                own = whole_texts[some][group]
                yield from ((own[members], result) for members, result in self._compose_root(node))
        if not is_whole.all():
            # A text is the sum of its sentences: one long product would overflow or vanish.
            distinct, owners = np.unique(texts[~is_whole], return_inverse=True)
            sums = np.zeros((len(distinct), d))
            for group, node in forest.root_nodes(forest.roots[~is_whole], self._compose_vectors):
                np.add.at(sums, owners[group], self._compose_vectors(node))
            yield distinct, sums

    def _compose_root(self, node: Node) -> Iterator[tuple[Any, np.ndarray | Part]]:
        """A whole sentence may stay a matrix."""
        composed = self.compose_node(node)
        if isinstance(composed, np.ndarray) or node.is_negated:
            yield slice(None), self._finish(node, composed)
            return
        for members, part in composed:
            is_lost = np.zeros(len(members), bool) if node.is_strict else part.is_zero()
            if is_lost.any():
                node.record(lost := members[is_lost], fell_back=True)
                yield lost, mixture(node.vectors, node.dependents)[lost]
                members, part = members[~is_lost], part.take(~is_lost)
            if len(members):
                yield members, part

    def _compose_vectors(self, node: Node) -> np.ndarray:
        return self._finish(node, self.compose_node(node))

    def _finish(self, node: Node, composed: Composed) -> np.ndarray:
        vectors = as_vectors(node, composed)
        if node.dependents and not node.is_strict:
            vectors = rescue(node, vectors)
        return negate(vectors) if node.is_negated else vectors

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


def as_vectors(node: Node, composed: Composed) -> np.ndarray:
    """Flatten matrices, so that they can be composed further."""
    if isinstance(composed, np.ndarray):
        return composed
    vectors = np.empty(node.vectors.shape)
    for members, part in composed:
        vectors[members] = part.flatten()
    node.record(fell_back=True)
    return vectors


def _assemble(
    phrases: EncodedPhrases, composed: Iterable[tuple[np.ndarray, np.ndarray | Part]], name: str
) -> Any:
    """Put the results for distinct phrases back in the order of X."""
    present, firsts, index = np.unique(phrases.index, return_index=True, return_inverse=True)
    vectors, is_vector = np.empty((0, 0)), np.zeros(len(present), bool)
    members, parts = [], []
    for ids, result in composed:
        places = np.searchsorted(present, ids)
        part = Part(None, (result,)) if isinstance(result, np.ndarray) else result
        if len(part.shape) > 1:
            members.append(places)
            parts.append(part)
        elif not np.isfinite(part.scales[0]).all():
            text = phrases.trees.texts[ids[np.isfinite(part.scales[0]).all(axis=1).argmin()]]
            raise ValueError(
                f"{name} gave NaN or infinity for {str(text)[:80]!r}. Scale the word vectors "
                "down, or check the formula."
            )
        else:
            if not vectors.size:
                shape, remedy = (*index.shape, *part.shape), "Take fewer phrases at a time."
                check_dense_size(shape, np.float64, "The phrase vectors", remedy)
                vectors = np.empty((index.size, *part.shape))
            vectors[firsts[places]], is_vector[places] = part.scales[0], True
    if not parts:
        sources = firsts[index.ravel()]
        repeats = np.flatnonzero(sources != np.arange(index.size))
        for some in slices(len(repeats), 1024):
            vectors[repeats[some]] = vectors[sources[repeats[some]]]
        return vectors.reshape(*index.shape, -1)
    if is_vector.any():
        members.append(np.flatnonzero(is_vector))
        parts.append(Part(None, (vectors[firsts[is_vector]],)))
    return PhraseTensors(parts, np.argsort(np.concatenate(members))[index], phrases.n_jobs)
