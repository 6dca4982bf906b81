"""What the composers share that treat a verb or an adjective as a function of its nouns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import group_by, unit_rows
from sklearn_compdist._cache import memoized, recall, remember
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._parallel import single_blas_thread, threads_if_slow
from sklearn_compdist._validation import DefaultPartsMixin
from sklearn_compdist.compose._base import Composed, Composer, as_vectors
from sklearn_compdist.compose._fallback import add_rich, rescue, weighted_by_role
from sklearn_compdist.compose._mixtures import MultiplicativeComposer
from sklearn_compdist.compose._nodes import Node
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.lexicon import Lexicon, Needs, Uses
from sklearn_compdist.phrases import ARGUMENT_ROLES, EncodedPhrases
from sklearn_compdist.tensors import (
    Contexts,
    FactoredTensor,
    RelationalTensor,
    factors_of,
    fit_builder,
)

# The vectors of a word's arguments, by role and in the order of the tensor's axes. The subject
# of a verb-object phrase is None.
Arguments = dict[str, np.ndarray | None]


class FunctionalComposer(DefaultPartsMixin, Composer, ABC):
    """Finds the function in each phrase and its arguments; subclasses say how it applies."""

    _default_parts: ClassVar = {"modifier": MultiplicativeComposer}
    _batch_elements = 1 << 30  # Phrases that share a tensor are best taken together.
    modifier: Composer | None

    @abstractmethod
    def _apply(self, node: Node, arguments: Arguments) -> Composed:
        """Apply the functions that a node's words stand for."""

    def needs(self) -> Needs:
        return self.modifier_.needs()

    def _check_parameters(self) -> None:
        if not isinstance(self._part("modifier"), Composer):
            raise TypeError(f"modifier must be a composer, got {self.modifier!r}.")

    def _fit(self, phrases: EncodedPhrases) -> None:
        self.modifier_ = clone(self._part("modifier")).fit(phrases)

    @property
    def _pools_adjuncts(self) -> bool:
        is_own = type(self).compose_node is FunctionalComposer.compose_node
        return is_own and self.modifier_._pools_adjuncts

    def compose_node(self, node: Node) -> Composed:
        nearest = {dependent.role: dependent for dependent in reversed(node.dependents)}
        roles = {"noun": (), "adjective": ("subject",)}.get(node.role, ARGUMENT_ROLES)
        arguments = {role: nearest[role] for role in roles if role in nearest}
        others = [each for each in node.dependents if each is not arguments.get(each.role)]
        if not (arguments or node.is_root or node.role.endswith("_relative")):
            return self._modify(node, node.vectors, others)
        if [dependent.role for dependent in node.dependents] == ["modifier"]:
            if node.is_strict:
                raise PhraseShapeError(
                    f"{type(self).__name__} has no meaning for noun-noun phrases, in which neither "
                    "word is a function. Use a vector mixture such as AdditiveComposer."
                )
            node.record(fell_back=True)
        result = self._apply_head(node, arguments)
        for adjective in (each for each in others if each.role == "adjective"):
            own = adjective._replace(vectors=node.batch.vectors(adjective.words))
            result = self._apply(own, {"noun": as_vectors(node, result)})
        if not (others := [each for each in others if each.role != "adjective"]):
            return result
        vectors = as_vectors(node, result)
        if arguments:  # A tensor's size follows its word's frequency, and would drown the others.
            vectors = rescue(node._replace(dependents=tuple(arguments.values())), vectors)
            vectors = unit_rows(vectors) * np.linalg.norm(node.vectors, axis=1, keepdims=True)
        return self._modify(node, vectors, others)

    def _modify(self, node: Node, vectors: np.ndarray, dependents: list[Node]) -> np.ndarray:
        whole = node._replace(vectors=vectors, dependents=tuple(dependents), is_root=True)
        return as_vectors(node, self.modifier_.compose_node(whole._replace(role="noun")))

    def _apply_head(self, node: Node, arguments: dict[str, Node]) -> Composed:
        """Apply a verb or a predicate adjective to its arguments."""
        filled: Arguments = {role: argument.vectors for role, argument in arguments.items()}
        if node.role.endswith("_relative"):
            result: Composed = self._leave_gap(node, filled, node.role.removesuffix("_relative"))
        elif node.role == "adjective" and filled:
            result = self._apply(node, {"noun": filled["subject"]})
        elif filled:
            roles = self._tensor_roles(filled, node.is_strict)
            result = self._apply(node, dict.fromkeys(roles) | filled)
        else:
            return node.vectors
        return add_rich(result, arguments.values()) if isinstance(result, np.ndarray) else result

    @abstractmethod
    def _leave_gap(self, node: Node, filled: Arguments, gap: str) -> np.ndarray:
        """What a relative clause says of its noun, which the `modifier` then joins to it."""

    def _tensor_roles(self, filled: Collection[str], is_strict: bool = True) -> tuple[str, ...]:
        """The axes of a verb's tensor, given the roles that the phrase fills."""
        return tuple(role for role in ARGUMENT_ROLES if role == "subject" or role in filled)


@dataclass(frozen=True, eq=False)
class WordTensor:
    """The tensor of one word in one sense. `key` names its content."""

    factors: FactoredTensor
    key: Any
    is_stand_in: bool = False  # Whether it is made of the word's vector, for lack of uses.


class TensorComposer(FunctionalComposer):
    """Builds each word's tensor from the corpus, for the sense that the word took."""

    _default_parts: ClassVar = {**FunctionalComposer._default_parts, "tensor": RelationalTensor}
    _learns_from: ClassVar[tuple[str, ...]] = ("arguments", "vector")  # The builders that fit.

    _tensor_key: str | None = None  # A builder of the user's gets a new one in each fit.

    def __init__(
        self,
        tensor: BaseEstimator | None = None,
        *,
        modifier: Composer | None = None,
        min_uses: int = 5,
    ) -> None:
        self.tensor = tensor
        self.modifier = modifier
        self.min_uses = min_uses

    @abstractmethod
    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        """Compose phrases that share a tensor."""

    def _encoded(self, X: Any) -> EncodedPhrases:
        return self._require_encoded(X, "builds tensors from the corpus")

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_scalar(self.min_uses, "min_uses", Integral, min_val=1)
        builder = self._part("tensor")
        if isinstance(builder, type) or not all(hasattr(builder, a) for a in ("fit", "toarray")):
            raise TypeError(
                "tensor must be an estimator with fit(contexts) and toarray(), such as "
                f"RelationalTensor(); got {builder!r}."
            )
        if getattr(builder, "learns_from", self._learns_from[0]) not in self._learns_from:
            raise TypeError(
                f"{type(self).__name__} cannot apply a {type(builder).__name__}. Tensors learnt "
                "from phrase vectors go with RegressionComposer, and no others do."
            )

    def _fit(self, phrases: EncodedPhrases) -> None:
        super()._fit(phrases)
        self.tensor_ = clone(self._part("tensor"))
        self._tensor_key = fingerprint(self.tensor_)

    def needs(self) -> Needs:
        takes_uses = getattr(self.tensor_, "learns_from", None) != "vector"
        return super().needs() | Needs(uses=takes_uses)

    def _compose(self, phrases: EncodedPhrases) -> Any:
        with single_blas_thread():
            return super()._compose(phrases)

    def _apply(self, node: Node, arguments: Arguments) -> Composed:
        return self._each_tensor(node, arguments, self._formula)

    def _leave_gap(self, node: Node, filled: Arguments, gap: str) -> np.ndarray:
        """Contract the verb with its other arguments (Sadrzadeh, Clark & Coecke 2013)."""
        roles = self._tensor_roles([*filled, gap])

        def contract(tensor: WordTensor, arguments: Arguments) -> np.ndarray:
            return tensor.factors.contract(list(arguments.values()), roles.index(gap))

        return as_vectors(node, self._each_tensor(node, dict.fromkeys(roles) | filled, contract))

    def _each_tensor(
        self,
        node: Node,
        arguments: Arguments,
        formula: Callable[[WordTensor, Arguments], np.ndarray | Part],
    ) -> Composed:
        def compose_word(group: np.ndarray) -> list[tuple[np.ndarray, np.ndarray | Part]]:
            results = []
            for tensor, members in self._tensors(node, group, tuple(arguments)):
                given = {r: None if v is None else v[members] for r, v in arguments.items()}
                result = formula(tensor, given)
                if tensor.is_stand_in and not node.is_strict and isinstance(result, np.ndarray):
                    # v ⊗ v is symmetric, and a regression with no examples ignores its input.
                    node.record(members, fell_back=True)
                    vectors = [each for each in given.values() if each is not None]
                    result = unit_rows(result) + weighted_by_role(vectors)
                results.append((members, result))
            return results

        groups = [group for _, group in group_by(node.rows)]
        by_word = threads_if_slow(compose_word, groups, node.lexicon.n_jobs, "Building tensors")
        vectors, parts = np.empty(node.vectors.shape), []
        for members, result in (result for results in by_word for result in results):
            if isinstance(result, Part):
                parts.append((members, result))
            else:
                vectors[members] = result
        return parts or vectors

    def _tensors(
        self, node: Node, group: np.ndarray, roles: tuple[str, ...]
    ) -> Iterator[tuple[WordTensor, np.ndarray]]:
        """For a group of a node's words that are all one word: each tensor, and who takes it."""
        words, lexicon = node.words[group], node.lexicon
        table, slots, senses, _ = node.batch.embedding
        row = int(node.batch.words.rows[words[0]])
        takes_uses = getattr(self.tensor_, "learns_from", None) != "vector"
        if row < 0 or not takes_uses or not len(uses := lexicon.uses(row, roles)):
            if takes_uses:
                node.record(group, n_uses=0, n_tensor_uses=0)
            for slot, members in group_by(slots[words]):
                factors = self._from_vector(table[slot], len(roles))
                yield WordTensor(factors, None, is_stand_in=takes_uses), group[members]
            return
        for sense, members in group_by(senses[words]):
            tensor, n_uses = self._sense_tensor(lexicon, row, roles, uses, sense)
            node.record(group[members], n_uses=len(uses), n_tensor_uses=n_uses)
            yield tensor, group[members]

    def _sense_tensor(
        self, lexicon: Lexicon, row: int, roles: tuple[str, ...], uses: Uses, sense: int
    ) -> tuple[WordTensor, int]:
        """The tensor of one sense, and the number of uses that it is built on."""

        def choose() -> np.ndarray:
            return np.flatnonzero(lexicon.uses_for_sense(row, uses, sense, self.min_uses))

        word = lexicon.fingerprint, row, roles
        chosen = memoized(("chosen", *word, sense, self.min_uses), choose, 8 * len(uses) + 512)
        builder = self._tensor_key or fingerprint(self.tensor_), getattr(self, "max_examples", None)
        key = (*word, builder, -1 if len(chosen) == len(uses) else sense)
        if (factors := recall(("tensor", key))) is None:
            factors = self._from_uses(lexicon, row, roles, uses[chosen], key)
            own = (each for each in factors.tables if each is not lexicon.vectors)
            remember(("tensor", key), factors, factors.n_own_bytes + sum(t.nbytes for t in own))
        return WordTensor(factors, key), len(chosen)

    def _from_uses(
        self, lexicon: Lexicon, row: int, roles: tuple[str, ...], uses: Uses, key: tuple
    ) -> FactoredTensor:
        contexts = Contexts((lexicon.vectors,) * len(roles), uses.arguments)
        return factors_of(fit_builder(self.tensor_, contexts))

    def _from_vector(self, vector: np.ndarray, arity: int) -> FactoredTensor:
        """A word with no uses to learn from falls back on its Kronecker tensor."""
        takes_vector = getattr(self.tensor_, "learns_from", None) == "vector"
        contexts = Contexts((vector[None],) * arity, np.zeros((1, arity), np.intp))
        if takes_vector:
            return factors_of(fit_builder(self.tensor_, contexts))
        return FactoredTensor(contexts.tables, contexts.rows, np.ones(1))
