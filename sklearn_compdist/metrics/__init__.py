"""Similarities, scores against human ratings and gold senses, and their statistics."""

from sklearn_compdist.metrics._agreement import human_agreement
from sklearn_compdist.metrics._alignment import AlignmentSimilarity, Match
from sklearn_compdist.metrics._confusion import ConfusionSimilarity
from sklearn_compdist.metrics._neural import TransformerSimilarity
from sklearn_compdist.metrics._pair_features import PairFeatures
from sklearn_compdist.metrics._scorers import coverage_scorer, spearman, spearman_scorer
from sklearn_compdist.metrics._senses import paired_f, paired_f_scorer, v_measure, v_measure_scorer
from sklearn_compdist.metrics._significance import (
    Estimate,
    HighLow,
    high_low_test,
    spearman_difference,
    spearman_interval,
)
from sklearn_compdist.metrics._similarity import CosineSimilarity, PearsonSimilarity, Similarity
from sklearn_compdist.metrics._substitution import SubstitutionSimilarity
from sklearn_compdist.metrics._target_word import TargetWordSimilarity

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.metrics._significance import split_high_low as split_high_low

__all__ = [
    "AlignmentSimilarity",
    "ConfusionSimilarity",
    "CosineSimilarity",
    "Estimate",
    "HighLow",
    "Match",
    "PairFeatures",
    "PearsonSimilarity",
    "Similarity",
    "SubstitutionSimilarity",
    "TargetWordSimilarity",
    "TransformerSimilarity",
    "coverage_scorer",
    "high_low_test",
    "human_agreement",
    "paired_f",
    "paired_f_scorer",
    "spearman",
    "spearman_difference",
    "spearman_interval",
    "spearman_scorer",
    "v_measure",
    "v_measure_scorer",
]
