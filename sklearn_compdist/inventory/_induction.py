"""From a word's contexts to the centres of its senses."""

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist.inventory._word import MIN_CONTEXTS
from sklearn_compdist.senses import SenseInducer, any_sense_fits, cluster_contexts, nearest_senses


def sample(positions: np.ndarray, size: int) -> np.ndarray:
    """A seeded sample in the order of the corpus. A smaller one is part of a larger one."""
    return positions[np.sort(np.random.default_rng(0).permutation(len(positions))[:size])]


def find_centers(contexts: np.ndarray, clusterer: BaseEstimator | None) -> np.ndarray:
    """The mean unit context of each sense. Empty contexts stay out."""
    unit = unit_rows(contexts[contexts.any(axis=1)])
    if not len(unit):
        return np.zeros((1, contexts.shape[1]), np.float32)
    if clusterer is None:
        clusterer = SenseInducer(None if len(contexts) >= MIN_CONTEXTS else 1)
    with single_blas_thread():
        return cluster_contexts(clusterer, unit)[1]


def label_contexts(contexts: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The number of each context's centre, or the number of centres if none fits."""
    unit = unit_rows(contexts)
    return np.where(any_sense_fits(unit, centers), nearest_senses(unit, centers), len(centers))
