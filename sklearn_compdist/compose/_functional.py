"""What the composers share that treat a verb or an adjective as a function of its nouns."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import group_by
from sklearn_compdist._cache import recall, remember
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._parallel import parallel_map
from sklearn_compdist._validation import DefaultPartsMixin
from sklearn_compdist.compose._base import Composed, Composer, attachment_order
from sklearn_compdist.compose._mixtures import MultiplicativeComposer
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.phrases import EncodedPhrases
from sklearn_compdist.phrases._encoded import PhraseBlock
from sklearn_compdist.phrases._lexicon import Lexicon, Uses
from sklearn_compdist.phrases._phrase import ARGUMENT_ROLES
from sklearn_compdist.tensors import KroneckerTensor, RelationalTensor
from sklearn_compdist.tensors._base import Contexts
from sklearn_compdist.tensors._factored import FactoredTensor
from sklearn_compdist.tensors._per_sense import factors_of, fit_builder

# The vectors of a word's arguments, by role and in the order of the tensor's axes. The subject
# of a verb-object phrase is None.
Arguments = dict[str, np.ndarray | None]


class FunctionalComposer(DefaultPartsMixin, Composer, ABC):
    """Finds the function in each phrase and its arguments; subclasses say how it applies."""

    _default_parts: ClassVar = {"modifier": MultiplicativeComposer}
    _batch_elements = None
    modifier: Composer | None

    @abstractmethod
    def _apply(self, block: PhraseBlock, word: int, arguments: Arguments) -> Composed:
        """Apply the function that stands at `word` in each phrase."""

    def _check_parameters(self) -> None:
        if not isinstance(self._part("modifier"), Composer):
            raise TypeError(f"modifier must be a composer, got {self.modifier!r}.")

    def _fit(self, phrases: EncodedPhrases) -> None:
        self.modifier_ = clone(self._part("modifier")).fit(phrases)

    def _compose(self, block: PhraseBlock) -> Composed:
        roles, root = block.grammar.roles, block.grammar.root
        if roles == ("modifier", "noun"):
            raise PhraseShapeError(
                f"{type(self).__name__} has no meaning for noun-noun phrases, in which neither "
                "word is a function. Use a vector mixture such as AdditiveComposer."
            )
        return self._evaluate(block, root)

    def _subtree(self, block: PhraseBlock, head: int) -> np.ndarray:
        return self._as_vectors(block, self._evaluate(block, head))

    def _evaluate(self, block: PhraseBlock, head: int) -> Composed:
        grammar = block.grammar
        if not grammar.has_roles:
            raise PhraseShapeError(
                f"{type(self).__name__} needs the roles of the words, and those in a text of "
                f"{len(grammar.roles)} content words are not sure. Give PhraseEncoder a pattern "
                "or a parser, or use a vector mixture such as AdditiveComposer."
            )
        others = attachment_order(grammar, head)
        filled = {grammar.roles[word]: word for word in reversed(others)}
        filled = {role: filled[role] for role in ARGUMENT_ROLES if role in filled}
        others = [word for word in others if word not in filled.values()]
        result: Composed = block.vectors(head)
        if filled:
            arguments: Arguments = dict.fromkeys(self._tensor_roles(filled))
            for role, word in filled.items():
                arguments[role] = self.modifier_._subtree(block, word)
            result = self._apply(block, head, arguments)
        for word in others:
            vector = self._as_vectors(block, result)
            if grammar.roles[word] == "adjective" and not grammar.dependents(word):
                result = self._apply(block, word, {"noun": vector})
            else:
                dependent = self.modifier_._subtree(block, word)
                result = self.modifier_._attach(block, head, word, dependent, vector)
        return result

    def _tensor_roles(self, filled: Collection[str]) -> tuple[str, ...]:
        """The axes of a verb's tensor, given the roles that the phrase fills."""
        return tuple(role for role in ARGUMENT_ROLES if role == "subject" or role in filled)

    def _attach(
        self, block: PhraseBlock, head: int, dependent: int, u: np.ndarray, v: np.ndarray
    ) -> np.ndarray:
        return self.modifier_._attach(block, head, dependent, u, v)

    def _as_vectors(self, block: PhraseBlock, composed: Composed) -> np.ndarray:
        if isinstance(composed, np.ndarray):
            return composed
        raise PhraseShapeError(
            f"{type(self).__name__} makes a matrix of a part of a {block.grammar} phrase, and "
            "cannot compose that further. Use CopySubjectComposer or a vector mixture."
        )


@dataclass(frozen=True, eq=False)
class WordTensor:
    """The tensor of one word in one sense. `key` names its content."""

    factors: FactoredTensor
    key: Any


class TensorComposer(FunctionalComposer):
    """Builds each word's tensor from the corpus, for the sense that the word took."""

    _default_parts: ClassVar = {**FunctionalComposer._default_parts, "tensor": RelationalTensor}
    _learns_from: ClassVar[tuple[str, ...]] = ("arguments", "vector")  # The builders that fit.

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

    def _apply(self, block: PhraseBlock, word: int, arguments: Arguments) -> Composed:
        assert block.lexicon is not None

        def compose_word(phrases: np.ndarray) -> list[tuple[np.ndarray, np.ndarray | Part]]:
            results = []
            for tensor, members in self._tensors(block.take(phrases), word, tuple(arguments)):
                chosen = phrases[members]
                given = {r: None if v is None else v[chosen] for r, v in arguments.items()}
                results.append((chosen, self._formula(tensor, given)))
            return results

        words = [phrases for _, phrases in group_by(block.rows[:, word])]
        by_word = parallel_map(
            compose_word, words, block.lexicon.n_jobs, "Building tensors", share_memory=True
        )
        results = [result for word_results in by_word for result in word_results]
        vectors, parts = np.empty((len(block), block.table.shape[1])), []
        for phrases, result in results:
            if isinstance(result, Part):
                parts.append((block.ids[phrases], result))
            else:
                vectors[phrases] = result
        return parts or vectors

    def _tensors(
        self, block: PhraseBlock, word: int, roles: tuple[str, ...]
    ) -> list[tuple[WordTensor, np.ndarray]]:
        """The tensors of the one word that all the phrases share, each with its phrases."""
        lexicon, row = block.lexicon, int(block.rows[0, word])
        assert lexicon is not None
        takes_uses = row >= 0 and getattr(self.tensor_, "learns_from", None) != "vector"
        if not takes_uses or len((uses := lexicon.uses(row, roles)).arguments) == 0:
            return [
                (self._from_vector(block.table[slot], len(roles)), members)
                for slot, members in group_by(block.slots[:, word])
            ]
        tensors = []
        for sense, members in group_by(block.senses[:, word]):
            chosen = lexicon.uses_for_sense(row, uses, sense, self.min_uses)
            which = -1 if chosen.all() else (sense, lexicon.tensor_share)
            key = (lexicon.key, self._tensor_key, row, roles, which)
            own = Uses(uses.positions[chosen], uses.arguments[chosen], uses.senses[chosen])
            tensors.append((self._from_uses(lexicon, own, key), members))
        return tensors

    def _from_uses(self, lexicon: Lexicon, uses: Uses, key: tuple[Any, ...]) -> WordTensor:
        if (factors := recall(("tensor", key))) is None:
            vectors = lexicon.space.vectors_
            contexts = Contexts((vectors,) * uses.arguments.shape[1], uses.arguments)
            factors = factors_of(fit_builder(self.tensor_, contexts))
            n_bytes = sum(table.nbytes for table in factors.tables if table is not vectors)
            remember(("tensor", key), factors, n_bytes + factors.n_own_bytes)
        return WordTensor(factors, key)

    def _from_vector(self, vector: np.ndarray, arity: int) -> WordTensor:
        """A word with no uses to learn from falls back on its Kronecker tensor."""
        takes_vector = getattr(self.tensor_, "learns_from", None) == "vector"
        contexts = Contexts((vector[None],) * arity, np.zeros((1, arity), np.intp))
        builder = fit_builder(self.tensor_ if takes_vector else KroneckerTensor(), contexts)
        return WordTensor(factors_of(builder), None)
