"""Composers that combine a verb's contractions with each of its arguments."""

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._validation import check_option
from sklearn_compdist.compose._base import Composed, Composer
from sklearn_compdist.compose._categorical import copy_argument
from sklearn_compdist.compose._functional import Arguments, TensorComposer, WordTensor
from sklearn_compdist.compose._nodes import Node
from sklearn_compdist.compose._parts import Part


class FrobeniusComposer(TensorComposer):
    """The sum, product or outer product of copy-subject s ⊙ (V × o) and copy-object o ⊙ (Vᵀ × s).

    Phrases of every arity share one space. With one argument the two copies are the same
    vector, and in a verb-object phrase the subject is a vector of ones.

    Parameters
    ----------
    tensor, modifier, min_uses
        See `RelationalComposer`.
    combination : {"additive", "multiplicative", "outer"}, default="additive"
        "outer" gives a matrix, which stays factored.

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, FrobeniusComposer, Phrase, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> phrases = PhraseEncoder(make_corpus().corpus, space=CountSpace(50)).fit_transform(
    ...     [Phrase(subject="boy", verb="play"), Phrase(subject="dog", verb="chase", object="cat")]
    ... )
    >>> FrobeniusComposer().fit_transform(phrases).shape
    (2, 50)
    >>> FrobeniusComposer(combination="outer").fit_transform(phrases).shape
    (2, 50, 50)
    """

    def __init__(
        self,
        tensor: BaseEstimator | None = None,
        *,
        combination: str = "additive",
        modifier: Composer | None = None,
        min_uses: int = 5,
    ) -> None:
        super().__init__(tensor, modifier=modifier, min_uses=min_uses)
        self.combination = combination

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_option(self.combination, "combination", ("additive", "multiplicative", "outer"))

    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        subject = copy_argument(tensor, arguments, "subject")
        object = copy_argument(tensor, arguments, "object") if "object" in arguments else subject
        if self.combination == "outer":
            return Part(None, (subject, object))
        return subject + object if self.combination == "additive" else subject * object


class PracticalLexicalFunctionComposer(TensorComposer):
    """The sum v + V × o + Vᵀ × s, in which the verb acts on each argument on its own.

    It has the form of the practical lexical function model of Paperno, Pham & Baroni (2014),
    with V and its transpose in place of two learnt matrices. V grows with the verb's uses, so
    each of its terms is scaled to the length of the verb's own vector v. A verb-object phrase is
    v + V × o, a subject-verb phrase v + s ⊙ Σ subjects, and an adjective-noun phrase
    a + n ⊙ Σ nouns. A ditransitive sentence has three terms, each of which contracts two arguments.

    Parameters
    ----------
    tensor, modifier, min_uses
        See `RelationalComposer`.

    Examples
    --------
    >>> from sklearn_compdist import CountSpace, PhraseEncoder, PracticalLexicalFunctionComposer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(
    ...     make_corpus().corpus, space=CountSpace(50), pattern="subject verb object"
    ... )
    >>> phrases = encoder.fit_transform(["dog chase cat"])
    >>> PracticalLexicalFunctionComposer().fit_transform(phrases).shape
    (1, 50)
    """

    def _apply(self, node: Node, arguments: Arguments) -> Composed:
        terms = np.asarray(super()._apply(node, arguments))
        return node.vectors + np.linalg.norm(node.vectors, axis=1, keepdims=True) * terms

    def _formula(self, tensor: WordTensor, arguments: Arguments) -> np.ndarray | Part:
        if len(arguments) == 1 or arguments["subject"] is None:
            return unit_rows(copy_argument(tensor, arguments, "subject"))
        vectors = list(arguments.values())
        terms = (tensor.factors.contract(vectors, keep) for keep in range(len(vectors)))
        return np.sum([unit_rows(term) for term in terms], axis=0)
