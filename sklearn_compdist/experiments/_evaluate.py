"""Run named models on a rated set."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch

from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError, PhraseShapeError
from sklearn_compdist.experiments._evaluation import Evaluation, RatedPairs
from sklearn_compdist.experiments._presets import default_models, make_model
from sklearn_compdist.phrases import EncodedPhrases, PhraseEncoder
from sklearn_compdist.phrases._input import distinct_items
from sklearn_compdist.phrases._lookup import _Reader

_MIN_READABLE = 0.1  # The share of pairs that a set needs for a ρ: see `_readable_share`.
_SCORES = ("rho", "rho_mean", "rho_low", "rho_high")
_NO_ROLES = "the words' roles are not sure (give a pattern, or a column for each role)"


def evaluate(
    corpus: Corpus,
    rated: Bunch,
    *,
    models: Sequence[str] | None = None,
    preset: str = "default",
    n_jobs: int | None = None,
) -> Evaluation:
    """Score models on a rated set, without and with senses, with intervals and tests.

    A model is left out if it has no meaning for the set's phrases, or if it needs a parse or
    parts of speech that the corpus lacks. Its ρ is NaN if nearly every pair has a side whose
    words are mostly unknown.

    Parameters
    ----------
    corpus : Corpus
    rated : Bunch
        From `load_ratings(..., per_rater=True)`.
    models : sequence of str, default=None
        None takes `default_models(preset)`.
    preset : str, default="default"
        See `make_model`.
    n_jobs : int, default=None

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus, make_ratings
    >>> from sklearn_compdist.experiments import evaluate
    >>> result = evaluate(make_corpus().corpus, make_ratings(per_rater=True), models=["additive"])
    >>> [(record["model"], record["senses"], record["coverage"]) for record in result.records]
    [('additive', False, 1.0), ('additive', True, 1.0)]
    """
    if not isinstance(rated, Bunch):
        raise TypeError("rated must be the Bunch that load_ratings(..., per_rater=True) returns.")
    if isinstance(models, str):
        raise TypeError(f"models must be a list of names. Write [{models!r}].")
    models = default_models(preset) if models is None else models
    pipelines = {
        (model, senses): make_model(corpus, model, senses=senses, preset=preset, n_jobs=n_jobs)
        for model, senses in product(models, (False, True))
        if not (model == "best" and senses)  # It is one configuration.
    }
    pairs = RatedPairs(rated)
    encodings: dict[str, EncodedPhrases] = {}
    unknown: set[str] = set()
    similarities, coverage, readable, left_out = {}, {}, {}, {}
    for variant in progress(pipelines, repr(rated.name), unit="model"):
        pipeline = clone(pipelines[variant])
        settings = fingerprint(pipeline["words"].get_params(deep=False) | {"corpus": None})
        try:
            if settings not in encodings:
                encodings[settings] = pipeline["words"].fit_transform(pairs.phrases)
                unknown |= _unknown(pipeline["words"], encodings[settings], pairs.phrases)
            encoded = encodings[settings]
            # Models learn from the corpus and never from the pairs, so one pair fits them.
            similarities[variant] = pipeline[1:].fit(encoded[:1]).predict(encoded)
            coverage[variant] = float(encoded.known.mean())
            readable[variant] = _readable_share(encoded)
        except PhraseShapeError:
            has_roles = all(group.grammar.has_roles for group in encoded.groups)
            left_out[variant] = "no meaning for these phrases" if has_roles else _NO_ROLES
        except CorpusError:
            if corpus.is_parsed and corpus.is_tagged:
                raise
            lack = "parts of speech" if corpus.is_parsed else "dependency parse"
            left_out[variant] = f"the corpus has no {lack}"
    records = pairs.score(similarities, coverage)
    for record in records:
        if readable[record["model"], record["senses"]] < _MIN_READABLE:
            record |= dict.fromkeys(_SCORES, np.nan) | {k: None for k in record if k[:2] == "p_"}
    return Evaluation(
        name=rated.name,
        records=records,
        ratings=pairs.means,
        high=pairs.high,
        similarities=similarities,
        pipelines={variant: pipelines[variant] for variant in similarities},
        left_out=left_out,
        unknown_words=sorted(unknown),
    )


def _readable_share(encoded: EncodedPhrases) -> float:
    """The share of pairs in which half of the words of each side, or more, have vectors."""
    is_readable = np.empty(encoded.n_ids, bool)
    for group in encoded.groups:
        is_readable[group.ids] = (group.rows >= 0).mean(axis=1) >= 0.5
    return float(is_readable[encoded.index].all(axis=1).mean())


def _unknown(encoder: PhraseEncoder, encoded: EncodedPhrases, pairs: np.ndarray) -> set[str]:
    """The words that have no vector."""
    if encoded.known.all():
        return set()
    reader = _Reader(encoder.space_, encoder.lexicon_.corpus)
    phrases = reader.read(*distinct_items(pairs), encoder.pattern, encoder.parser)
    return {
        phrases[group.ids[place]].words[word]
        for group in encoded.groups
        for place, word in np.argwhere(group.rows < 0)
    }
