"""Similarities, and scores against human ratings."""

from sklearn_compdist.metrics._scorers import coverage_scorer, spearman, spearman_scorer
from sklearn_compdist.metrics._similarity import CosineSimilarity, PearsonSimilarity

__all__ = [
    "CosineSimilarity",
    "PearsonSimilarity",
    "coverage_scorer",
    "spearman",
    "spearman_scorer",
]
