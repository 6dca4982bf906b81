"""Whole experiments from a saved corpus and an empty cache."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.model_selection import GridSearchCV

from benchmarks.harness import Cost, Data, Row, isolated, run_command, stopwatch
from benchmarks.inducer import RECIPE, recipe
from sklearn_compdist import Corpus, WardPearsonSenseInducer, spearman_scorer
from sklearn_compdist.datasets import load_ratings
from sklearn_compdist.experiments import PAPER_MODELS, make_model
from sklearn_compdist.senses._contexts import mean_vectors

_SAMPLED_WORDS = 40


def _recipe_on_all_words(corpus_path: Path, phrases: np.ndarray) -> Cost:
    """Time the recipe on words spread evenly over the frequency ranks, and scale that up."""
    corpus = Corpus.load(corpus_path)
    plain = make_model(corpus, "verb-only", preset="paper")["words"].fit_transform(phrases)
    rows = np.unique(plain.trees.rows[plain.trees.rows >= 0])
    encoder = make_model(corpus, "verb-only", senses=True, preset="paper")["words"].fit()
    inventory, seconds = encoder.lexicon_.inventory, []
    for row in rows[((np.arange(_SAMPLED_WORDS) + 0.5) * len(rows) / _SAMPLED_WORDS).astype(int)]:
        positions = inventory.senses(encoder.space_.words_[row]).positions
        contexts = mean_vectors(inventory.context_counts(positions), encoder.space_.vectors_)
        with stopwatch() as cost:
            recipe(contexts.astype(np.float64))
        seconds.append(cost.seconds)
    return Cost(np.mean(seconds) * len(rows), value=len(rows))


def paper_preset(data: Data) -> Iterator[Row]:
    phrases = np.concatenate([rated.data for rated in data.rated_sets().values()])
    peer = isolated(_recipe_on_all_words, data.corpus_path, phrases)
    command = "evaluate", *data.rating_files, "--corpus", data.corpus_path, "--preset"
    paper, best = (isolated(run_command, *command, preset) for preset in ("paper", "best"))
    note = f"the peer only clusters the {peer.value} words; scaled from {_SAMPLED_WORDS}"
    yield Row("compdist evaluate --preset paper", paper, RECIPE, peer, note)
    yield Row("compdist evaluate --preset best", best, "--preset paper", paper)


def _one_candidate(corpus_path: Path, ratings: Path, model: str) -> Cost:
    X, y = load_ratings(ratings, return_X_y=True)
    pipeline = make_model(Corpus.load(corpus_path), model, senses=True, preset="paper")
    with stopwatch() as cost:
        pipeline.fit(X, y).predict(X)
    return cost


def _search(corpus_path: Path, ratings: Path) -> Cost:
    X, y = load_ratings(ratings, return_X_y=True)
    corpus = Corpus.load(corpus_path)
    pipelines = [make_model(corpus, model, preset="paper") for model in PAPER_MODELS]
    grid = {
        "compose": [pipeline["compose"] for pipeline in pipelines],
        "words__senses": [None, WardPearsonSenseInducer()],
    }
    search = GridSearchCV(
        pipelines[0], grid, scoring=spearman_scorer, n_jobs=2, error_score="raise"
    )
    with stopwatch() as cost:
        search.fit(X, y)
    return cost


def grid_search(data: Data) -> Iterator[Row]:
    inputs = data.corpus_path, data.ratings / "GS2011data.txt"
    costs = {m: isolated(_one_candidate, *inputs, m) for m in ("relational", "copy-object")}
    slowest = max(costs, key=lambda model: costs[model].seconds)
    job = "GridSearchCV on gs2011: 7 composers × senses on and off × 5 folds, n_jobs=2"
    yield Row(job, isolated(_search, *inputs), f"one fit and predict: {slowest}", costs[slowest])


BENCHMARKS = {"paper": paper_preset, "search": grid_search}
