"""Why a pipeline predicted what it did."""

from sklearn_compdist.inspection._explain import Explanation, WordExplanation, explain

__all__ = ["Explanation", "WordExplanation", "explain"]
