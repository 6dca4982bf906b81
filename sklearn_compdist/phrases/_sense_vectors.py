"""From a word's context in a phrase to its sense and its vector."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from sklearn_compdist._cache import Arrays
from sklearn_compdist._kernels import kernel
from sklearn_compdist.senses._induction import WordSenses


@dataclass(frozen=True)
class SenseRule:
    """The settings of `PhraseEncoder` that say what a word makes of its senses."""

    sense_vectors: str
    temperature: float
    head_weight: float
    dependent_weight: float

    @property
    def is_discrete(self) -> bool:
        """Whether a word's vector is always one of its centroids."""
        return self.sense_vectors == "centroid" and self.temperature == 0

    def shares(self, correlations: np.ndarray) -> np.ndarray:
        """The share of each sense, given the contexts' correlations with them."""
        if self.temperature == 0:
            return np.eye(correlations.shape[1])[correlations.argmax(axis=1)]
        return softmax(correlations / self.temperature, axis=1)

    def vectors(
        self,
        own: np.ndarray,
        senses: WordSenses,
        correlations: np.ndarray,
        is_head: np.ndarray,
        background: Arrays,
    ) -> np.ndarray:
        """The vectors of one word, whose plain vector is `own`, in many contexts."""
        shares = self.shares(correlations)
        mixed = shares @ senses.centroids
        if self.sense_vectors == "shifted":
            weights = np.where(is_head, self.head_weight, self.dependent_weight)
            weights *= np.maximum(np.einsum("ns,ns->n", shares, correlations), 0)
            floor = -np.inf if background["signed"][0] else 0.0
            _shift(mixed, own.astype(np.float64), background["mean"].astype(float), weights, floor)
        return mixed


def correlate(contexts: np.ndarray, senses: WordSenses) -> np.ndarray:
    """Pearson's r between each context and each sense; 0 for a constant context."""
    return _standardized(contexts) @ senses.axes.T


@kernel(fastmath={"contract", "reassoc"})
def _standardized(contexts: np.ndarray) -> np.ndarray:
    result = np.empty(contexts.shape)
    n_columns = contexts.shape[1]
    for row in range(len(contexts)):
        context, centred = contexts[row], result[row]
        total = square = 0.0
        for column in range(n_columns):
            total += np.float64(context[column]) - context[0]
        mean = context[0] + total / n_columns
        for column in range(n_columns):
            centred[column] = context[column] - mean
            square += centred[column] ** 2
        centred *= square**-0.5 if square > 0 else 0.0
    return result


@kernel(fastmath={"contract", "reassoc"})
def _shift(
    mixed: np.ndarray, own: np.ndarray, mean: np.ndarray, weights: np.ndarray, floor: float
) -> None:
    """Replace each row by `own`, turned towards what sets the row apart from `mean`."""
    length = np.sqrt((own * own).sum())
    for row in range(len(mixed)):
        vector = mixed[row]
        square = 0.0
        for column in range(len(own)):
            vector[column] = max(vector[column] - mean[column], floor)
            square += vector[column] ** 2
        scale = weights[row] * length * square**-0.5 if square > 0 else 0.0
        square = 0.0
        for column in range(len(own)):
            vector[column] = own[column] + scale * vector[column]
            square += vector[column] ** 2
        vector *= length * square**-0.5 if square > 0 else 0.0
