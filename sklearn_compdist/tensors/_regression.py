"""Full tensors, learnt from phrase vectors one argument at a time."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, check_array

from sklearn_compdist._arrays import distinct_rows
from sklearn_compdist.tensors._base import Contexts, TensorBuilder
from sklearn_compdist.tensors._factored import FactoredTensor
from sklearn_compdist.tensors._ridge import RidgeProblems, check_strength, choose_strength

_N_PROBES = 256


def regress_stepwise(
    contexts: Contexts, phrases: np.ndarray, alpha: float | str
) -> tuple[FactoredTensor, np.ndarray]:
    """The tensor, and the ridge strength of each step.

    Ridge is linear in its targets, so each step only adds one factor to each phrase's term:
    the tensor is Σ phrase ⊗ influence on the subject ⊗ influence on the object ⊗ …
    """
    n_phrases, arity, _ = contexts.shape
    words = np.column_stack(list(map(_identify, contexts.tables, contexts.rows.T)))
    tables, rows, strengths = [phrases], [np.arange(n_phrases)], []
    example_of, targets = rows[0], phrases
    for axis in range(arity):
        if axis:
            example_of = distinct_rows(words[:, axis:])[1]
            targets = _probe(tables, rows, example_of)
        first = np.unique(example_of, return_index=True)[1]
        inputs = contexts.tables[axis][contexts.rows[first, axis]]
        problem_of = np.zeros_like(first)
        if axis + 1 < arity:
            problem_of = distinct_rows(words[first, axis + 1 :])[1]
        influences, strength = _solve(inputs, targets, problem_of, alpha)
        tables.append(influences.astype(phrases.dtype))
        rows.append(example_of)
        strengths.append(strength)
    tensor = FactoredTensor(tuple(tables), np.column_stack(rows), np.ones(n_phrases))
    return tensor, np.array(strengths)


def _identify(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A number for each use, which equal vectors share."""
    ids: dict[bytes, int] = {}
    return np.array([ids.setdefault((table[row] + 0.0).tobytes(), len(ids)) for row in rows])


def _probe(tables: list[np.ndarray], rows: list[np.ndarray], example_of: np.ndarray) -> np.ndarray:
    """Fixed random projections of the last step's tensors, on which GCV measures errors."""
    generator = np.random.default_rng(0)
    values = np.ones((len(example_of), _N_PROBES))
    for table, table_rows in zip(tables, rows, strict=True):
        values *= (table @ generator.choice([-1.0, 1.0], (table.shape[1], _N_PROBES)))[table_rows]
    return sparse.csr_array((np.ones(len(values)), (example_of, np.arange(len(values))))) @ values


def _solve(
    inputs: np.ndarray, targets: np.ndarray, problem_of: np.ndarray, alpha: float | str
) -> tuple[np.ndarray, float]:
    """Each example's influence on its own problem. Problems of one size are solved together."""
    sizes = np.bincount(problem_of)[problem_of]
    order = np.argsort(problem_of, kind="stable")
    members = [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes)]
    stacks = [RidgeProblems(inputs[m], targets[m], bias=True) for m in members]
    strength = choose_strength(stacks, alpha)
    influences = np.empty((len(inputs), inputs.shape[1] + 1))
    for examples, stack in zip(members, stacks, strict=True):
        influences[examples] = stack.influences(strength)
    return influences, strength


class RegressionTensor(TensorBuilder):
    """The tensor that maps a word's arguments to the vectors of the phrases that they form.

    With one argument, phrase ≈ M × arg + b by ridge regression. With two, a matrix is learnt
    from the subjects of each distinct object, and these matrices are then regressed on their
    objects; more arguments take more steps. The subject's effect is thus learnt only from
    objects that occur with several subjects.

    The dense tensor has the shape (d, d + 1, …, d + 1). Its first axis is the phrase's, and the
    last index of each other axis is the bias, so a sentence is ``V @ [*o, 1] @ [*s, 1]``. Only
    `toarray` builds it: the fitted tensor takes a few vectors for each example.

    Parameters
    ----------
    alpha : "gcv" or float, default="gcv"
        The ridge strength. "gcv" chooses one for each step by generalised cross-validation.
        The bias is not penalised.

    Attributes
    ----------
    alpha_ : ndarray of shape (arity,)
        The strength of each step.
    arity_ : int
    n_features_in_ : int

    References
    ----------
    Kartsaklis & Sadrzadeh (2013), "Prior disambiguation of word tensors for constructing
    sentence vectors", equation 8 and section 7.

    Examples
    --------
    >>> from sklearn_compdist import RegressionTensor
    >>> nouns, phrases = [[[1, 0]], [[0, 1]], [[1, 1]]], [[3, 5], [2, 9], [4, 12]]
    >>> RegressionTensor(alpha=0).fit(nouns, phrases).toarray()
    array([[2., 1., 1.],
           [3., 7., 2.]])
    """

    learns_from = "phrases"

    def __init__(self, *, alpha: float | str = "gcv") -> None:
        self.alpha = alpha

    def fit(self, contexts: Any, y: Any = None) -> Self:
        """Learn the tensor of one word.

        Parameters
        ----------
        contexts : array-like of shape (n_phrases, arity, d)
            The vectors of the arguments of each phrase, subject first.
        y : array-like of shape (n_phrases, d)
            The vector of each phrase.

        Returns
        -------
        self
        """
        check_strength(self.alpha, "gcv")
        contexts = self._validate(contexts)
        if np.ndim(y) != 2 or len(y) != len(contexts):
            raise ValueError(
                f"RegressionTensor needs y, the phrase vectors, of shape ({len(contexts)}, d); "
                f"got {None if y is None else np.shape(y)}."
            )
        phrases = check_array(y, dtype=[np.float64, np.float32], copy=True, input_name="y")
        self.factors_, self.alpha_ = regress_stepwise(contexts, phrases, self.alpha)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
