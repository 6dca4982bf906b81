"""Ridge regression whose strength is chosen by generalised (GCV) or leave-one-out validation."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

# The strengths that are tried, relative to the mean squared singular value of the inputs.
RELATIVE_STRENGTHS = np.logspace(-6, 3, 37)
_N_PROBES = 64


def check_strength(alpha: Any, method: str) -> None:
    """Refuse a ridge strength that is neither `method` nor a finite number of at least 0."""
    if not (alpha == method if isinstance(alpha, str) else is_number(alpha) and alpha >= 0):
        raise ValueError(f"alpha must be {method!r} or a number of at least 0, got {alpha!r}.")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and bool(np.isfinite(float(value)))


class RidgeProblems:
    """A stack of problems of one size, decomposed once for every strength.

    `inputs` has the shape (n_problems, n_examples, n_inputs), and `targets` likewise. The bias,
    if there is one, is not penalised.
    """

    def __init__(self, inputs: np.ndarray, targets: np.ndarray, *, bias: bool) -> None:
        inputs, targets = inputs.astype(np.float64), targets.astype(np.float64)
        n_problems, n_examples, n_inputs = inputs.shape
        noise = 1e-13 * np.einsum("pni,pni->p", inputs, inputs)[:, None]
        self.means = inputs.mean(axis=1, keepdims=True) if bias else None
        if self.means is not None:
            inputs -= self.means
            targets -= targets.mean(axis=1, keepdims=True)
        is_dual = n_examples <= n_inputs
        values, vectors = np.linalg.eigh(inputs @ inputs.mT if is_dual else inputs.mT @ inputs)
        # inputs = left @ right, where left has orthonormal columns, or zero ones past the rank.
        self.is_kept = values > noise
        self.eigenvalues = np.where(self.is_kept, values, 1)
        vectors *= self.is_kept[:, None]
        if is_dual:
            self.left, self.right = vectors, vectors.mT @ inputs
        else:
            lengths = np.sqrt(self.eigenvalues)[:, None]
            self.left, self.right = inputs @ (vectors / lengths), (vectors * lengths).mT
        self.projections = self.left.mT @ targets
        self.target_energy = float(np.vdot(targets, targets))
        self.n_free = n_problems * (n_examples - bias)

    def coefficients(self, alpha: float) -> np.ndarray:
        """W in `targets ≈ inputs @ W`, of shape (n_problems, n_inputs, n_targets)."""
        return self.right.mT @ (self.projections / (self.eigenvalues + alpha)[:, :, None])

    def influences(self, alpha: float) -> np.ndarray:
        """A vector aᵢ for each example, such that x is mapped to Σᵢ (aᵢ · [x, 1]) targetᵢ."""
        assert self.means is not None
        slopes = self.left / (self.eigenvalues + alpha)[:, None] @ self.right
        return np.concatenate([slopes, 1 / slopes.shape[1] - slopes @ self.means.mT], axis=2)


def choose_strength(stacks: Sequence[RidgeProblems], alpha: float | str) -> float:
    """`alpha`, or for "gcv" the one strength with the least GCV error over all the problems."""
    if not isinstance(alpha, str):
        return float(alpha)
    values = np.concatenate([stack.eigenvalues[stack.is_kept] for stack in stacks])
    if len(values) == 0:
        return 0.0
    energies = np.concatenate([(s.projections**2).sum(axis=2)[s.is_kept] for s in stacks])
    unexplained = max(sum(stack.target_energy for stack in stacks) - energies.sum(), 0)
    strengths = RELATIVE_STRENGTHS * values.mean()
    shrinkage = strengths[:, None] / (values + strengths[:, None])
    freedom = sum(stack.n_free for stack in stacks) - len(values) + shrinkage.sum(axis=1)
    errors = (unexplained + shrinkage**2 @ energies) / freedom**2
    return _best(strengths, errors)


def _best(strengths: np.ndarray, errors: np.ndarray) -> float:
    """With two examples every strength ties, and rounding must not decide among them."""
    return float(strengths[errors <= errors.min() * (1 + 1e-3)][-1])


def ridge(inputs: np.ndarray, targets: np.ndarray, alpha: float | str) -> tuple[np.ndarray, float]:
    """M in `target ≈ M @ input`, with no bias, and the strength: `alpha`, or that of "loo"."""
    problem = RidgeProblems(inputs[None], targets[None], bias=False)
    strength = _leave_one_out(problem, targets) if isinstance(alpha, str) else float(alpha)
    return problem.coefficients(strength)[0].T, strength


def _leave_one_out(problem: RidgeProblems, targets: np.ndarray) -> float:
    """The strength with the least leave-one-out error, on fixed random projections of the targets.

    GCV takes all examples to have the same leverage. Examples that mix frequent words with rare
    ones do not, and there it shrinks far too little.
    """
    (left,), (values,), (is_kept,) = problem.left, problem.eigenvalues, problem.is_kept
    if not is_kept.any():
        return 0.0
    if targets.shape[1] > _N_PROBES:
        targets = targets @ np.random.default_rng(0).normal(size=(targets.shape[1], _N_PROBES))
    projections, squares = left.T @ targets, left**2
    strengths, errors = RELATIVE_STRENGTHS * values[is_kept].mean(), []
    for strength in strengths:
        kept = values / (values + strength)
        residuals = targets - left @ (kept[:, None] * projections)
        errors.append(np.sum((residuals / (1 - squares @ kept)[:, None]) ** 2))
    return _best(strengths, np.array(errors))
