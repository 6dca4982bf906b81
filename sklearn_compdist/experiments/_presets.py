"""Named models and settings, as pipelines."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from sklearn_compdist._validation import check_option
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.experiments._composers import COMPOSERS, PAPER_MODELS, PRODUCT_MODELS
from sklearn_compdist.lexicon import Lexicon, as_lexicon
from sklearn_compdist.metrics import AlignmentSimilarity, CosineSimilarity, TransformerSimilarity
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.senses import WardPearsonSenseInducer
from sklearn_compdist.space import CountSpace

PRESETS = ("default", "paper", "best")

MODELS = tuple(COMPOSERS)

# These compare the encoder's words, with no composer before them.
_BEST_MODELS = {"best": AlignmentSimilarity, "best-neural": TransformerSimilarity}


def default_models(preset: str) -> tuple[str, ...]:
    """Return the models that a preset is run with unless others are named.

    Examples
    --------
    >>> from sklearn_compdist.experiments import default_models
    >>> default_models("paper")[:2]
    ('verb-only', 'additive')
    """
    return ("best",) if preset == "best" else PAPER_MODELS


def _paper_settings(senses: bool) -> dict[str, Any]:
    return {
        "space": CountSpace(2000, window=5, min_count=20, weighting="ratio"),
        "senses": WardPearsonSenseInducer() if senses else None,
        "context": "sentence",
        "max_contexts": 2000,
        "sense_vectors": "centroid",
        "temperature": 0,
        "tensor_share": 0,
        "active_only": True,
    }


def make_model(
    corpus: Corpus | Lexicon,
    model: str,
    *,
    senses: bool = False,
    preset: str = "default",
    n_jobs: int | None = None,
) -> Pipeline:
    """Return a named model as a pipeline with the steps "words", "compose" and "similarity".

    An unknown word gets a vector from its spelling, so that every pair is scored.

    Parameters
    ----------
    corpus : Corpus or Lexicon
    model : str
        One of `MODELS`; "best", which is `AlignmentSimilarity()`; or "best-neural", which is
        `TransformerSimilarity()`. Those two take the space "best" whatever the preset, and their
        "compose" step is "passthrough".
    senses : bool, default=False
        Whether words are disambiguated.
    preset : {"default", "paper", "best"}, default="default"
        The library's defaults, the settings of Kartsaklis & Sadrzadeh (2013), or the defaults
        with the space "best". Models that multiply vectors element by element keep the default
        space there too, since a product means "both" only where no entry is negative.
    n_jobs : int, default=None

    Returns
    -------
    Pipeline

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import make_model
    >>> make_model(make_corpus().corpus, "copy-object", preset="paper")["compose"]
    CopyObjectComposer()
    """
    check_option(preset, "preset", PRESETS)
    check_option(model, "model", (*MODELS, *_BEST_MODELS))
    settings: dict[str, Any] = {"senses": "auto" if senses else None}
    if preset == "best" or model in _BEST_MODELS:
        name = "default" if model in PRODUCT_MODELS else "best"
        settings["space"] = clone(as_lexicon(corpus).named_space(name))
    elif preset == "paper":
        settings = _paper_settings(senses)
    return Pipeline(
        [
            ("words", PhraseEncoder(corpus, handle_unknown="spelling", n_jobs=n_jobs, **settings)),
            ("compose", "passthrough" if model in _BEST_MODELS else COMPOSERS[model]()),
            ("similarity", _BEST_MODELS.get(model, CosineSimilarity)()),
        ]
    )
