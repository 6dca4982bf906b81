"""The composer whose tensors are learnt from phrases counted in the corpus."""

from collections.abc import Collection
from itertools import combinations
from numbers import Integral
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar

from sklearn_compdist._cache import Arrays, cached
from sklearn_compdist._validation import check_option
from sklearn_compdist.compose._base import Composer, as_vectors
from sklearn_compdist.compose._functional import Arguments, TensorComposer, WordTensor
from sklearn_compdist.compose._nodes import Node
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.lexicon import Lexicon, Needs, Uses
from sklearn_compdist.phrases import ARGUMENT_ROLES
from sklearn_compdist.tensors import (
    Contexts,
    FactoredTensor,
    RegressionTensor,
    factors_of,
    fit_builder,
)


class RegressionComposer(TensorComposer):
    """The lexical function model: a word is a full tensor that is applied to its arguments.

    An adjective or an intransitive verb gives M × n + b, and a transitive verb (𝒱 × o) × s. Each
    sense's tensor is learnt from that sense's phrases, counted in the corpus as if they were
    words, and is cached. A word with no such phrases maps everything to its own vector.

    Parameters
    ----------
    tensor : estimator, default=None
        A builder with `fit(contexts, y)`. None means `RegressionTensor()`.
    modifier, min_uses
        See `RelationalComposer`. With `modifier=RegressionComposer()` the adjectives inside a
        sentence are matrices too.
    max_examples : int, default=500
        How many distinct phrases a tensor learns from, most frequent first. All uses of these
        phrases are counted.
    verb_phrase : {"matrix", "vector"}, default="matrix"
        A verb-object phrase is the matrix 𝒱 × o of shape (d, d + 1), or the vector M × o + b
        with a matrix that is learnt from verb-object phrases. In a sentence it is the vector.

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), equations 2 and 8.

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, PhraseEncoder, RegressionComposer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(
    ...     make_corpus().corpus, space=CountSpace(50), pattern="subject verb object"
    ... )
    >>> RegressionComposer().fit_transform(encoder.fit_transform(["dog chase cat"])).shape
    (1, 50)
    """

    _default_parts: ClassVar = {**TensorComposer._default_parts, "tensor": RegressionTensor}
    _learns_from = ("phrases",)

    def __init__(
        self,
        tensor: BaseEstimator | None = None,
        *,
        modifier: Composer | None = None,
        min_uses: int = 5,
        max_examples: int = 500,
        verb_phrase: str = "matrix",
    ) -> None:
        super().__init__(tensor, modifier=modifier, min_uses=min_uses)
        self.max_examples = max_examples
        self.verb_phrase = verb_phrase

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_scalar(self.max_examples, "max_examples", Integral, min_val=1)
        check_option(self.verb_phrase, "verb_phrase", ("matrix", "vector"))

    def _tensor_roles(self, filled: Collection[str], is_strict: bool = True) -> tuple[str, ...]:
        roles = super()._tensor_roles(filled)
        is_matrix = self.verb_phrase == "matrix" and is_strict
        return roles if is_matrix else tuple(role for role in roles if role in filled)

    def _leave_gap(self, node: Node, filled: Arguments, gap: str) -> np.ndarray:
        return as_vectors(node, self._apply(node, filled)) if filled else node.vectors

    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        given = [vectors for vectors in arguments.values() if vectors is not None]
        operands = [np.column_stack([vectors, np.ones(len(vectors))]) for vectors in given]
        if len(operands) == len(arguments):
            return tensor.factors.contract([None, *operands], 0)
        scales = tuple(np.broadcast_to(1.0, (len(given[0]), n)) for n in tensor.factors.shape[:2])
        return Part(tensor.factors, scales, tensor.key, tuple(operands))

    def needs(self) -> Needs:
        filled = (roles for size in (1, 2, 3) for roles in combinations(ARGUMENT_ROLES, size))
        sizes = int(self.min_uses), int(self.max_examples)
        phrases = {(roles, *sizes) for roles in [("noun",), *filled]}
        return super().needs() | Needs(phrases=frozenset(phrases))

    def _from_uses(
        self, lexicon: Lexicon, row: int, roles: tuple[str, ...], uses: Uses, key: tuple
    ) -> FactoredTensor:
        def learn() -> Arrays:
            phrases = uses.frequent_phrases(self.max_examples)
            rows = np.array([phrase.arguments[0] for phrase in phrases])
            contexts = Contexts((lexicon.vectors,) * len(roles), rows)
            factors = self._regress(contexts, lexicon.phrase_vectors(row, roles, phrases))
            tables = {f"table {axis}": table for axis, table in enumerate(factors.tables)}
            return {"rows": factors.rows, "weights": factors.weights, **tables}

        rows, weights, *tables = cached(("regression", *key), learn, mapped=True).values()
        return FactoredTensor(tuple(tables), rows, weights)

    def _from_vector(self, vector: np.ndarray, arity: int) -> FactoredTensor:
        """One example, which leaves only the bias."""
        contexts = Contexts((vector[None],) * arity, np.zeros((1, arity), np.intp))
        return self._regress(contexts, vector[None])

    def _regress(self, contexts: Contexts, phrases: np.ndarray) -> FactoredTensor:
        factors = factors_of(fit_builder(self.tensor_, contexts, phrases))
        _, arity, d = contexts.shape
        if factors.shape != (shape := (d, *[d + 1] * arity)):
            raise ValueError(
                f"{self.tensor_!r} must build a tensor of the shape {shape}, with the bias last "
                f"on each argument's axis; got {factors.shape}."
            )
        return factors
