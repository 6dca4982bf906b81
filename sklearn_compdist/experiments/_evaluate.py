"""Score named models on rated sets."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.utils import Bunch

from sklearn_compdist._progress import progress
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.experiments._composers import PAPER_MODELS
from sklearn_compdist.experiments._presets import make_model
from sklearn_compdist.metrics import coverage_scorer, spearman


def evaluate(
    corpus: Corpus,
    rated: Bunch,
    *,
    models: Sequence[str] = PAPER_MODELS,
    preset: str = "default",
    n_jobs: int | None = None,
) -> list[dict[str, Any]]:
    """Score models on a rated set, without and with senses.

    A model that has no meaning for the set's phrases is left out.

    Parameters
    ----------
    corpus : Corpus
    rated : Bunch
        From `load_ratings(..., per_rater=True)`.
    models : sequence of str, default=the seven models of Kartsaklis & Sadrzadeh (2013)
    preset : str, default="default"
        See `make_model`.
    n_jobs : int, default=None

    Returns
    -------
    list of dict
        With the keys `dataset`, `model`, `senses`, `rho` (against individual ratings),
        `rho_mean` (against each pair's mean rating), `n_pairs` and `coverage`.

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate
    >>> records = evaluate(make_corpus().corpus, make_ratings(per_rater=True), models=["additive"])
    >>> [(record["model"], record["senses"], record["coverage"]) for record in records]
    [('additive', False, 1.0), ('additive', True, 1.0)]
    """
    _, first_rows, pair_of_row = np.unique(rated.groups, return_index=True, return_inverse=True)
    pairs = rated.data[first_rows]
    means = np.bincount(pair_of_row, rated.target) / np.bincount(pair_of_row)
    records = []
    for model, senses in progress(list(product(models, (False, True))), rated.name, unit="model"):
        pipeline = make_model(corpus, model, senses=senses, preset=preset, n_jobs=n_jobs)
        try:
            # Models learn from the corpus and never from the pairs, so one pair fits them.
            similarities = pipeline.fit(pairs[:1]).predict(pairs)
        except PhraseShapeError:
            continue
        records.append(
            {
                "dataset": rated.name,
                "model": model,
                "senses": senses,
                "rho": spearman(rated.target, similarities[pair_of_row]),
                "rho_mean": spearman(means, similarities),
                "n_pairs": len(pairs),
                "coverage": coverage_scorer(pipeline, pairs),
            }
        )
    return records
