"""Plots, as Display classes. They need matplotlib, from the extra `plot`."""

from sklearn_compdist.plotting._predictions import HighLowDisplay, RatingDisplay
from sklearn_compdist.plotting._scores import ScoreDisplay
from sklearn_compdist.plotting._sense_map import SenseMapDisplay
from sklearn_compdist.plotting._sense_tree import SenseTreeDisplay

__all__ = [
    "HighLowDisplay",
    "RatingDisplay",
    "ScoreDisplay",
    "SenseMapDisplay",
    "SenseTreeDisplay",
]
