"""Run models on a task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch, get_tags
from sklearn.utils.metadata_routing import get_routing_for_object

from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.datasets import RatedPairs, Task, WordInContext
from sklearn_compdist.exceptions import CorpusError, PhraseShapeError
from sklearn_compdist.experiments._evaluation import Evaluation, Variant, make_records
from sklearn_compdist.experiments._peer import make_peer
from sklearn_compdist.experiments._presets import MODELS, default_models, make_model
from sklearn_compdist.lexicon import Lexicon, as_lexicon
from sklearn_compdist.metrics import TargetWordSimilarity
from sklearn_compdist.phrases import EncodedPhrases, PhraseEncoder

MODEL_NAMES = (*MODELS, "best", "best-neural", "target-word")
_MIN_READABLE = 0.1  # The share of pairs that a set needs for a score: see `_readable_share`.


def evaluate(
    corpus: Corpus | Lexicon,
    task: Task | Bunch | None = None,
    *,
    models: Sequence[str] | Mapping[str, Any] | None = None,
    preset: str = "default",
    parser: Any = None,
    cv: Any = 5,
    n_jobs: int | None = None,
    rated: Bunch | None = None,
) -> Evaluation:
    """Score models on a task, with intervals and tests.

    A model is left out if it has no meaning for the task's phrases, or needs what the corpus
    lacks. Its score is NaN if nearly every pair has a side whose words are mostly unknown.

    Parameters
    ----------
    corpus : Corpus or Lexicon
        What the named models learn from.
    task : Task, or the Bunch from `load_ratings(..., per_rater=True)`
    models : sequence of str, or dict of str to str or estimator, default=None
        Names for `make_model`, each run without and with senses, or for `make_peer`, which must
        be folders or hold a slash or a digit. Or labels, each with a name or
        an estimator, which is cloned. None takes `default_models(preset)`. For `WordInContext`
        it adds "target-word", which is `TargetWordSimilarity` with senses.
    preset : str, default="default"
        See `make_model`.
    parser : str or spaCy pipeline, default=None
        What parses texts for the named models. See `PhraseEncoder`.
    cv : int or splitter, default=5
        An estimator that may learn from the target is scored on its out-of-fold predictions.
        The folds must keep each of the task's groups whole.
    n_jobs : int, default=None
    rated : Bunch, default=None
        Another name for `task`.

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
    task = rated if task is None else task
    task = RatedPairs(task) if isinstance(task, Bunch) else task
    if not isinstance(task, Task):
        raise TypeError("task must be a Task, or the Bunch from load_ratings(..., per_rater=True).")
    if models is None:
        models = [*default_models(preset), *["target-word"] * isinstance(task, WordInContext)]
    estimators = _estimators(corpus, models, preset, parser, n_jobs)
    encodings: dict[str, EncodedPhrases] = {}
    unknown: set[str] = set()

    def encode(encoder: PhraseEncoder) -> EncodedPhrases:
        if (settings := fingerprint(encoder)) not in encodings:
            encodings[settings] = encoder.fit_transform(task.data)
            unknown.update(encodings[settings].unknown_words)
        return encodings[settings]

    predictions, facts, unreadable, left_out = {}, {}, set(), {}
    for variant in progress(estimators, repr(task.name), unit="model"):
        model, encoded = clone(estimators[variant], safe=False), None
        try:
            if may_learn := _may_learn(model):
                values, model = _predict_out_of_fold(model, task, cv)
            if (encoder := _encoder(model)) is not None:
                encoded = encode(encoder)
            if not may_learn and (encoded is None or not isinstance(model, Pipeline)):
                values = model.fit(task.data).predict(task.data)
            elif not may_learn:
                # These steps learn from the corpus and never from the pairs, so one pair fits them.
                values = model[1:].fit(encode(model[0])[:1]).predict(encoded)
        except PhraseShapeError:
            left_out[variant] = "no meaning for these phrases"
            continue
        except CorpusError as error:
            left_out[variant] = _reason(error, corpus)
            continue
        predictions[variant] = _check_predictions(values, variant[0], task)
        coverage = None if encoded is None else float(encoded.known.mean())
        facts[variant] = {"coverage": coverage, "cross_validated": may_learn}
        facts[variant]["fallback"] = _fallback_share(model, encoded)
        if encoded is not None and _readable_share(encoded) < _MIN_READABLE:
            unreadable.add(variant)
    return Evaluation(
        name=task.name,
        task=task,
        records=make_records(task, predictions, facts, unreadable),
        similarities=predictions,
        pipelines={variant: estimators[variant] for variant in predictions},
        left_out=left_out,
        unknown_words=sorted(unknown),
    )


def _estimators(
    corpus: Corpus | Lexicon, models: Any, preset: str, parser: Any, n_jobs: int | None
) -> dict[Variant, Any]:
    if not isinstance(models, Mapping):
        if isinstance(models, str):
            raise TypeError(f"models must be a list of names. Write [{models!r}].")
        if hasattr(models, "fit") or not all(isinstance(name, str) for name in models):
            raise TypeError("An estimator needs a label. Write models={'mine': estimator}.")
        models = {name: name for name in models}
    estimators = {}
    for label, model in models.items():
        if isinstance(model, str):
            for senses, named in _named(
                corpus, model, parser, preset=preset, n_jobs=n_jobs
            ).items():
                estimators[str(label), senses] = named
        elif hasattr(model, "fit") and hasattr(model, "predict"):
            estimators[str(label), getattr(_encoder(model), "senses", None) is not None] = model
        else:
            raise TypeError(f"models[{label!r}] must be a name, or have fit and predict.")
    return estimators


def names_peer(name: str) -> bool:
    """Whether a name is a transformer's. A mistyped name of ours must not start a download."""
    looks_foreign = "/" in name or any(map(str.isdigit, name)) or Path(name).is_dir()
    return bool(name) and name not in MODEL_NAMES and looks_foreign


def _named(corpus: Corpus | Lexicon, name: str, parser: Any, **settings: Any) -> dict[bool, Any]:
    """A named model without senses, with them, or both."""

    def make(name: str, senses: bool) -> Pipeline:
        model = make_model(corpus, name, senses=senses, **settings)
        return model if parser is None else model.set_params(words__parser=parser)

    if names_peer(name):
        return {False: make_peer(name)}
    if name == "target-word":
        return {True: TargetWordSimilarity(make("additive", senses=True)["words"])}
    # Each of the best models is one configuration.
    choices = (False,) if name.startswith("best") else (False, True)
    return {senses: make(name, senses) for senses in choices}


def _fallback_share(model: Any, encoded: EncodedPhrases | None) -> float | None:
    """The share of rows in which the composer could not shape some part, and mixed it instead."""
    steps = getattr(getattr(model, "best_estimator_", model), "steps", [])
    composer = next((step for _, step in steps if hasattr(step, "fallbacks")), None)
    if composer is None or encoded is None:
        return None
    return float(np.mean(composer.fallbacks(encoded)))


def _encoder(model: Any) -> PhraseEncoder | None:
    """The PhraseEncoder with which a model, or the winner of a search, starts."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline):
        return _encoder(model[0])
    if isinstance(model, TargetWordSimilarity):
        return clone(model.encoder)
    return model if isinstance(model, PhraseEncoder) else None


def _may_learn(model: Any) -> bool:
    """Only this library's own steps are known to ignore the target and the other pairs."""
    steps = model.steps if isinstance(model, Pipeline) else [("", model)]
    return any(
        not type(step).__module__.startswith("sklearn_compdist.")
        or get_tags(step).target_tags.required
        for _, step in steps
        if step not in (None, "passthrough")
    )


def _predict_out_of_fold(model: Any, task: Task, cv: Any) -> tuple[np.ndarray, Any]:
    """Each row's prediction by a clone that has not seen its group, and the last such clone."""
    X, y, groups = task.data, task.target, task.groups
    if isinstance(cv, int):
        cv = GroupKFold(min(cv, max(2, groups.max() + 1)), shuffle=True, random_state=0)
    folds = list(check_cv(cv).split(X, y, groups))
    tested = np.concatenate([test for _, test in folds])
    if not np.array_equal(np.sort(tested), np.arange(len(X))):
        raise ValueError("cv must test each row exactly once, as GroupKFold does.")
    if any(np.isin(groups[test], groups[train]).any() for train, test in folds):
        raise ValueError("cv puts a group on both sides of a split. Use GroupKFold.")
    # A search may split by groups in its turn.
    takes_groups = get_routing_for_object(getattr(model, "cv", None)).consumes("split", ["groups"])
    parts = []
    for train, test in folds:
        fitted = clone(model, safe=False)
        fitted.fit(X[train], y[train], **({"groups": groups[train]} if takes_groups else {}))
        parts.append(fitted.predict(X[test]))
        if len(parts[-1]) != len(test):
            raise ValueError(f"{model!r} made {len(parts[-1])} predictions for {len(test)} rows.")
    return np.concatenate(parts)[np.argsort(tested)], fitted


def _check_predictions(values: np.ndarray, label: str, task: Task) -> np.ndarray:
    if values.size != len(task.data) or (values.dtype.kind == "f" and ~np.isfinite(values).all()):
        raise ValueError(f"The model {label!r} must predict one finite value for each row.")
    return values.ravel()


def _reason(error: CorpusError, corpus: Any) -> str:
    """Why the corpus or lexicon cannot serve a model, as part of a sentence."""
    index = as_lexicon(corpus).index
    if index is not None and not index.is_parsed and "parse" in str(error):
        return "the corpus has no dependency parse"
    return f"the corpus cannot serve it ({str(error).removesuffix('.')})"


def _readable_share(encoded: EncodedPhrases) -> float:
    """The share of rows in which half of the words of each phrase, or more, have vectors."""
    return float((encoded.known_shares >= 0.5).reshape(len(encoded), -1).all(axis=1).mean())
