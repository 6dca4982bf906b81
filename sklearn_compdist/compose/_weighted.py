"""Mixtures with a few scalar weights, which can be set, searched or learnt."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from sklearn_compdist._cache import Arrays
from sklearn_compdist._validation import check_option
from sklearn_compdist.compose._learning import ALL_RELATIONS, LearningComposer, least_squares
from sklearn_compdist.tensors import is_number


class ScalarWeightsComposer(LearningComposer):
    """Each parameter in `_weight_names` is a number or "learn"."""

    _weight_names: ClassVar[tuple[str, ...]]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        for name, weight in self._weights().items():
            if not (weight == "learn" if isinstance(weight, str) else is_number(weight)):
                raise ValueError(f"{name} must be a finite number or 'learn', got {weight!r}.")

    def _weights(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._weight_names}

    def _given_weights(self, n_dimensions: int) -> dict[str, Any] | None:
        weights = {f"{name}_": weight for name, weight in self._weights().items()}
        return None if "learn" in weights.values() else weights


class WeightedSumComposer(ScalarWeightsComposer):
    """A sum of terms, one for each weight."""

    @abstractmethod
    def _terms(self, u: np.ndarray, v: np.ndarray) -> Sequence[np.ndarray]: ...

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        weights = (getattr(self, f"{name}_") for name in self._weight_names)
        first, *others = map(np.multiply, weights, self._terms(u, v))
        for term in others:
            first += term
        return first

    def _learn_weights(self, u: np.ndarray, v: np.ndarray, p: np.ndarray) -> Arrays:
        weights = self._weights()
        terms = dict(zip(weights, self._terms(u, v), strict=True))
        free = [name for name in weights if weights[name] == "learn"]
        rest = p - sum(weights[name] * terms[name] for name in weights if name not in free)
        weights.update(zip(free, least_squares([terms[name] for name in free], rest), strict=True))
        return {f"{name}_": np.array(weight, float) for name, weight in weights.items()}


class WeightedAdditiveComposer(WeightedSumComposer):
    """The weighted sum p = αu + βv.

    Parameters
    ----------
    alpha : float or "learn", default=0.2
        The weight of the argument or modifier. "learn" fits a weight by least squares to phrase
        vectors: the y of `fit` if it has the shape (n, d), or else phrases counted in the corpus.
    beta : float or "learn", default=0.8
        The weight of the verb or head noun.
    relations : str or sequence of str, default=("subject", "object", "adjective", "modifier")
        The kinds of corpus phrases to learn from, by the role of u.
    max_examples : int, default=4000
        How many corpus phrases to learn from: the ten most frequent of each of the most
        frequent verbs, adjectives and compound modifiers.

    Attributes
    ----------
    alpha_, beta_ : float

    References
    ----------
    Mitchell & Lapata (2008), "Vector-based models of semantic composition".

    Examples
    --------
    >>> from sklearn_compdist import WeightedAdditiveComposer
    >>> horse, run = [0, 6, 2, 10, 4], [1, 8, 4, 4, 0]
    >>> WeightedAdditiveComposer().fit_transform([[horse, run]])
    array([[0.8, 7.6, 3.6, 5.2, 0.8]])
    >>> learnt = WeightedAdditiveComposer("learn", "learn").fit([[horse, run]], [[1, 20, 8, 24, 8]])
    >>> round(learnt.alpha_, 6), round(learnt.beta_, 6)
    (2.0, 1.0)
    """

    _weight_names = ("alpha", "beta")

    def __init__(
        self,
        alpha: float | str = 0.2,
        beta: float | str = 0.8,
        *,
        relations: str | Sequence[str] = ALL_RELATIONS,
        max_examples: int = 4000,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.relations = relations
        self.max_examples = max_examples

    def _terms(self, u: np.ndarray, v: np.ndarray) -> Sequence[np.ndarray]:
        return u, v


class CombinedComposer(WeightedSumComposer):
    """The weighted sum and product p = αu + βv + γ u ⊙ v.

    Parameters
    ----------
    alpha : float or "learn", default=0.0
    beta : float or "learn", default=0.95
    gamma : float or "learn", default=0.05
        The defaults were tuned on vectors weighted by p(c|t) / p(c). A good `gamma` depends on
        the scale of the vectors.
    relations, max_examples
        See `WeightedAdditiveComposer`, which also explains "learn".

    Attributes
    ----------
    alpha_, beta_, gamma_ : float

    References
    ----------
    Mitchell & Lapata (2008), "Vector-based models of semantic composition".

    Examples
    --------
    >>> from sklearn_compdist import CombinedComposer
    >>> horse, run = [0, 6, 2, 10, 4], [1, 8, 4, 4, 0]
    >>> CombinedComposer().fit_transform([[horse, run]])
    array([[ 0.95, 10.  ,  4.2 ,  5.8 ,  0.  ]])
    """

    _weight_names = ("alpha", "beta", "gamma")

    def __init__(
        self,
        alpha: float | str = 0.0,
        beta: float | str = 0.95,
        gamma: float | str = 0.05,
        *,
        relations: str | Sequence[str] = ALL_RELATIONS,
        max_examples: int = 4000,
    ) -> None:
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.relations = relations
        self.max_examples = max_examples

    def _terms(self, u: np.ndarray, v: np.ndarray) -> Sequence[np.ndarray]:
        return u, v, u * v


class DilationComposer(ScalarWeightsComposer):
    """The dilation p = (u·u) v + (λ − 1)(u·v) u, which stretches v in the direction of u.

    Parameters
    ----------
    stretch : float or "learn", default=2.0
        The factor λ. "learn" fits it together with one free scale for all phrases, since the
        formula's length grows with u·u and that of a counted phrase does not.
    direction : {"dependent", "head"}, default="dependent"
        The word along which the other is stretched. "head" swaps u and v.
    relations, max_examples
        See `WeightedAdditiveComposer`.

    Attributes
    ----------
    stretch_ : float

    References
    ----------
    Mitchell & Lapata (2010), "Composition in distributional models of semantics".

    Examples
    --------
    >>> from sklearn_compdist import DilationComposer
    >>> DilationComposer(stretch=3).fit_transform([[[1, 0], [2, 5]]])
    array([[6., 5.]])
    """

    _weight_names = ("stretch",)
    stretch_: float

    def __init__(
        self,
        stretch: float | str = 2.0,
        *,
        direction: str = "dependent",
        relations: str | Sequence[str] = ALL_RELATIONS,
        max_examples: int = 4000,
    ) -> None:
        self.stretch = stretch
        self.direction = direction
        self.relations = relations
        self.max_examples = max_examples

    def combine(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        whole, parallel = self._terms(u, v)
        parallel *= self.stretch_ - 1
        return whole + parallel

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_option(self.direction, "direction", ("dependent", "head"))

    def _terms(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.direction == "head":
            u, v = v, u
        return np.vecdot(u, u)[:, None] * v, np.vecdot(u, v)[:, None] * u

    def _learn_weights(self, u: np.ndarray, v: np.ndarray, p: np.ndarray) -> Arrays:
        scale, extra = least_squares(self._terms(u, v), p)
        if scale <= 0:
            raise ValueError(
                "The phrase vectors do not resemble the stretched word, so no dilation fits them. "
                "Try the other direction, or set stretch to a number."
            )
        return {"stretch_": np.array(1 + extra / scale)}
