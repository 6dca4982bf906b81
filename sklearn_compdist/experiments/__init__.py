"""The papers' models and tables, as pipelines."""

from sklearn_compdist.experiments._composers import PAPER_MODELS
from sklearn_compdist.experiments._evaluate import MODEL_NAMES as MODEL_NAMES
from sklearn_compdist.experiments._evaluate import evaluate
from sklearn_compdist.experiments._evaluate import names_peer as names_peer
from sklearn_compdist.experiments._evaluation import Evaluation
from sklearn_compdist.experiments._export import legend, to_csv, to_latex, to_records, to_text
from sklearn_compdist.experiments._peer import make_peer
from sklearn_compdist.experiments._presets import MODELS, PRESETS, default_models, make_model
from sklearn_compdist.experiments._semeval import (
    SENSE_CLUSTERERS,
    evaluate_senses,
    make_sense_model,
)

__all__ = [
    "MODELS",
    "PAPER_MODELS",
    "PRESETS",
    "SENSE_CLUSTERERS",
    "Evaluation",
    "default_models",
    "evaluate",
    "evaluate_senses",
    "legend",
    "make_model",
    "make_peer",
    "make_sense_model",
    "to_csv",
    "to_latex",
    "to_records",
    "to_text",
]
