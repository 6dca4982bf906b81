"""Ridge regression whose strength is chosen by generalised cross-validation (GCV)."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

# The strengths that GCV tries, relative to the mean squared singular value of the inputs.
RELATIVE_STRENGTHS = np.logspace(-6, 3, 37)


def check_strength(alpha: Any) -> None:
    """Refuse a ridge strength that is neither "gcv" nor a finite number of at least 0."""
    if not (alpha == "gcv" if isinstance(alpha, str) else is_number(alpha) and alpha >= 0):
        raise ValueError(f"alpha must be 'gcv' or a number of at least 0, got {alpha!r}.")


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
    # With two examples every strength ties, and rounding must not decide among them.
    return float(strengths[errors <= errors.min() * (1 + 1e-3)][-1])


def ridge(inputs: np.ndarray, targets: np.ndarray, alpha: float | str) -> tuple[np.ndarray, float]:
    """M in `target ≈ M @ input`, with no bias, and the strength that was used."""
    problem = RidgeProblems(inputs[None], targets[None], bias=False)
    strength = choose_strength([problem], alpha)
    return problem.coefficients(strength)[0].T, strength
