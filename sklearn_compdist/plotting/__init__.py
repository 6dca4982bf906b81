"""Plots, as Display classes. They need matplotlib, from the extra `plot`."""

from sklearn_compdist.plotting._predictions import HighLowDisplay, RatingDisplay
from sklearn_compdist.plotting._scores import ScoreDisplay
from sklearn_compdist.plotting._sense_map import SenseMapDisplay
from sklearn_compdist.plotting._sense_tree import SenseTreeDisplay
from sklearn_compdist.plotting._shares import SenseSharesDisplay

# isort: split
# Building blocks for the other subpackages, which the API reference leaves out.
from sklearn_compdist.plotting._sense_map import map_points as map_points
from sklearn_compdist.plotting._word import SENSE_COLORS as SENSE_COLORS

__all__ = [
    "HighLowDisplay",
    "RatingDisplay",
    "ScoreDisplay",
    "SenseMapDisplay",
    "SenseSharesDisplay",
    "SenseTreeDisplay",
]
