"""Questions to a fitted model."""

from sklearn_compdist.inspection._explain import Explanation, WordExplanation, explain
from sklearn_compdist.inspection._nearest import nearest
from sklearn_compdist.inspection._plausibility import Link, Plausibility, plausibility
from sklearn_compdist.inspection._substitutes import substitutes

__all__ = [
    "Explanation",
    "Link",
    "Plausibility",
    "WordExplanation",
    "explain",
    "nearest",
    "plausibility",
    "substitutes",
]
