"""Named models and settings, as pipelines."""

from typing import Any

from sklearn.pipeline import Pipeline

from sklearn_compdist._validation import check_option
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.experiments._composers import COMPOSERS, PAPER_MODELS
from sklearn_compdist.metrics import CosineSimilarity
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.senses import WardPearsonSenseInducer
from sklearn_compdist.space import CountSpace

PRESETS = ("default", "paper")

MODELS = tuple(COMPOSERS)


def default_models(preset: str) -> tuple[str, ...]:
    """Return the models that a preset is run with unless others are named.

    Examples
    --------
    >>> from sklearn_compdist.experiments import default_models
    >>> default_models("paper")[:2]
    ('verb-only', 'additive')
    """
    return PAPER_MODELS


def _paper_settings(senses: bool) -> dict[str, Any]:
    return {
        "space": CountSpace(2000, window=5, min_count=20, weighting="ratio"),
        "senses": WardPearsonSenseInducer() if senses else None,
        "context": "sentence",
        "max_contexts": 2000,
        "sense_vectors": "centroid",
        "temperature": 0,
        "active_only": True,
    }


def make_model(
    corpus: Corpus,
    model: str,
    *,
    senses: bool = False,
    preset: str = "default",
    n_jobs: int | None = None,
) -> Pipeline:
    """Return a named model as a pipeline with the steps "words", "compose" and "similarity".

    An unknown word takes the mean vector, so that every pair is scored.

    Parameters
    ----------
    corpus : Corpus
    model : str
        One of `MODELS`.
    senses : bool, default=False
        Whether words are disambiguated.
    preset : {"default", "paper"}, default="default"
        The library's defaults, or the settings of Kartsaklis & Sadrzadeh (2013).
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
    check_option(model, "model", MODELS)
    if preset == "paper":
        settings = _paper_settings(senses)
    else:
        settings = {"senses": "auto" if senses else None}
    return Pipeline(
        [
            ("words", PhraseEncoder(corpus, handle_unknown="mean", n_jobs=n_jobs, **settings)),
            ("compose", COMPOSERS[model]()),
            ("similarity", CosineSimilarity()),
        ]
    )
