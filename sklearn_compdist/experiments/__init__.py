"""The papers' models and tables, as pipelines."""

from sklearn_compdist.experiments._evaluate import evaluate
from sklearn_compdist.experiments._presets import MODELS, PAPER_MODELS, PRESETS, make_model

__all__ = ["MODELS", "PAPER_MODELS", "PRESETS", "evaluate", "make_model"]
