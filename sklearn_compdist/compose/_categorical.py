"""The tensor composers of Kartsaklis and Sadrzadeh (2013)."""

from math import prod

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_compdist._validation import check_option
from sklearn_compdist.compose._base import Composed, Composer
from sklearn_compdist.compose._functional import (
    Arguments,
    FunctionalComposer,
    TensorComposer,
    WordTensor,
)
from sklearn_compdist.compose._nodes import Node
from sklearn_compdist.compose._parts import Part
from sklearn_compdist.exceptions import PhraseShapeError


def copy_argument(tensor: WordTensor, arguments: Arguments, role: str) -> np.ndarray:
    """Keep one argument's index, or the first if it has no `role`, and contract the others."""
    keep = list(arguments).index(role) if role in arguments else 0
    vectors = list(arguments.values())
    contracted = tensor.factors.contract(vectors, keep)
    return contracted if vectors[keep] is None else vectors[keep] * contracted


def scale_axes(tensor: WordTensor, arguments: Arguments) -> Part:
    """(arg₁ ⊗ … ⊗ argₙ) ⊙ V, where a missing argument is a vector of ones."""
    shape = next(vectors.shape for vectors in arguments.values() if vectors is not None)
    ones = np.broadcast_to(1.0, shape)
    scales = tuple(ones if vectors is None else vectors for vectors in arguments.values())
    return Part(tensor.factors, scales, tensor.key)


class RelationalComposer(TensorComposer):
    """The relational model: a transitive sentence is the matrix (s ⊗ o) ⊙ V.

    A verb-object phrase is V × o, a subject-verb phrase s ⊙ Σ subjects, and an adjective-noun
    phrase n ⊙ Σ nouns. A ditransitive sentence is a tensor of order 3. Matrices stay factored.

    Parameters
    ----------
    tensor : estimator, default=None
        Builds V from the uses of a word, or of one of its senses. None means
        `RelationalTensor()`. A word with no uses in the corpus gets its Kronecker tensor.
    modifier : Composer, default=None
        Joins adjectives to a verb's arguments. None means `MultiplicativeComposer()`.
    min_uses : int, default=5
        A sense with fewer uses takes the word's whole tensor.

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), equation 4.

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, PhraseEncoder, RelationalComposer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(
    ...     make_corpus().corpus, space=CountSpace(50), pattern="subject verb object"
    ... )
    >>> RelationalComposer().fit_transform(encoder.fit_transform(["dog chase cat"])).shape
    (1, 50, 50)
    """

    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        if len(arguments) == 1 or arguments["subject"] is None:
            return copy_argument(tensor, arguments, "subject")
        return scale_axes(tensor, arguments)


class KroneckerComposer(FunctionalComposer):
    """The relational model with V = v ⊗ v: a sentence is the matrix (s ⊙ v) ⊗ (o ⊙ v).

    It needs no parsed corpus. With one argument it is s ⊙ v. A verb-object `Phrase` is
    refused, since V × o is a multiple of v; in a sentence it falls back on o ⊙ v.

    Parameters
    ----------
    modifier : Composer, default=None
        Joins adjectives to a verb's arguments. None means `MultiplicativeComposer()`.

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), equations 4 and 12.

    Examples
    --------
    >>> from sklearn_compdist import KroneckerComposer
    >>> subject, verb, object = [1, 2], [1, 3], [2, 0]
    >>> KroneckerComposer().fit_transform([[subject, verb, object]]).toarray()
    array([[[ 2.,  0.],
            [12.,  0.]]])
    """

    def __init__(self, *, modifier: Composer | None = None) -> None:
        self.modifier = modifier

    def _apply(self, node: Node, arguments: Arguments) -> Composed:
        given = [vectors for vectors in arguments.values() if vectors is not None]
        if len(given) < len(arguments) and not node.is_strict:
            node.record(fell_back=True)
        elif len(given) < len(arguments):
            raise PhraseShapeError(
                "KroneckerComposer has no meaning for verb-object phrases: without a subject "
                "the result is a multiple of the verb's vector. Use RelationalComposer."
            )
        scales = tuple(vectors * node.vectors for vectors in given)
        return scales[0] if len(scales) == 1 else [(np.arange(len(node.words)), Part(None, scales))]

    def _leave_gap(self, node: Node, filled: Arguments, gap: str) -> np.ndarray:
        return node.vectors * prod(vectors for vectors in filled.values() if vectors is not None)


class CopySubjectComposer(TensorComposer):
    """The Frobenius model s ⊙ (V × o), which gives a vector for a verb of any arity.

    A verb-object phrase is V × o, a subject-verb phrase s ⊙ Σ subjects, and an adjective-noun
    phrase n ⊙ Σ nouns.

    Parameters
    ----------
    tensor, modifier, min_uses
        See `RelationalComposer`.

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), equation 6.

    Examples
    --------
    >>> from sklearn_compdist import CopySubjectComposer, CountSpace, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(
    ...     make_corpus().corpus, space=CountSpace(50), pattern="subject verb object"
    ... )
    >>> CopySubjectComposer().fit_transform(encoder.fit_transform(["dog chase cat"])).shape
    (1, 50)
    """

    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        return copy_argument(tensor, arguments, "subject")


class CopyObjectComposer(TensorComposer):
    """The Frobenius model o ⊙ (Vᵀ × s), which gives a vector for a verb of any arity.

    A subject-verb phrase is s ⊙ Σ subjects, and an adjective-noun phrase n ⊙ Σ nouns.

    Parameters
    ----------
    tensor, modifier, min_uses
        See `RelationalComposer`.
    verb_phrase : {"matrix", "vector"}, default="matrix"
        A verb-object phrase is the matrix Vᵢⱼ oⱼ, or its sum over subjects, which can be
        compared with sentences.

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), equations 7 and 14.

    Examples
    --------
    >>> from sklearn_compdist import CopyObjectComposer, CountSpace, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(make_corpus().corpus, space=CountSpace(50), pattern="verb object")
    >>> phrases = encoder.fit_transform(["chase cat"])
    >>> CopyObjectComposer().fit_transform(phrases).shape
    (1, 50, 50)
    >>> CopyObjectComposer(verb_phrase="vector").fit_transform(phrases).shape
    (1, 50)
    """

    def __init__(
        self,
        tensor: BaseEstimator | None = None,
        *,
        modifier: Composer | None = None,
        min_uses: int = 5,
        verb_phrase: str = "matrix",
    ) -> None:
        super().__init__(tensor, modifier=modifier, min_uses=min_uses)
        self.verb_phrase = verb_phrase

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_option(self.verb_phrase, "verb_phrase", ("matrix", "vector"))

    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        is_verb_phrase = len(arguments) == 2 and arguments["subject"] is None
        if is_verb_phrase and self.verb_phrase == "matrix":
            return scale_axes(tensor, arguments)
        return copy_argument(tensor, arguments, "object")
