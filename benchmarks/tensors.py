"""Building verb tensors, and scoring matrix-valued sentences without building them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeCV

from benchmarks.harness import Cost, Data, Row, best_of, isolated, stopwatch
from sklearn_compdist import Corpus, RegressionTensor, RelationalTensor
from sklearn_compdist.datasets import load_ratings
from sklearn_compdist.experiments import make_model
from sklearn_compdist.tensors._ridge import RELATIVE_STRENGTHS


def _build(builder, *arguments) -> np.ndarray:
    return builder.fit(*arguments).toarray()


def builders(data: Data) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for n_uses, d in (2000, 2000), (20_000, 300):
        contexts = rng.random((n_uses, 2, d), np.float32)
        ours = best_of(5, partial(_build, RelationalTensor(), contexts))
        peer = best_of(5, partial(np.matmul, contexts[:, 0].T, contexts[:, 1]))
        job = f"RelationalTensor().fit(...).toarray(), {n_uses:,} uses, d = {d:,}"
        yield Row(job, ours, "one BLAS product", peer)
    for n_phrases, d in (500, 2000), (5000, 300):
        nouns, phrases = rng.random((2, n_phrases, d))
        ours = best_of(3, partial(_build, RegressionTensor(), nouns[:, None], phrases))
        peer = best_of(1, partial(RidgeCV(d * RELATIVE_STRENGTHS).fit, nouns, phrases))
        job = f"RegressionTensor().fit(...).toarray(), {n_phrases:,} nouns, d = {d:,}"
        yield Row(job, ours, "RidgeCV on as many strengths", peer)


def dense_similarities(encoder, model: str, pairs: np.ndarray, matrices: dict) -> np.ndarray:
    """Build a matrix for each verb, unless `matrices` has it, and one for each phrase."""
    encoded, vectors = encoder.transform(pairs), encoder.space_.vectors_

    def verb_matrix(verb: str) -> np.ndarray:
        if verb not in matrices:
            row = encoder.space_.find(verb, "VERB")
            uses = encoder.lexicon_.uses(row, ("subject", "object")).arguments
            uses = np.array([[row, row]]) if model == "kronecker" or len(uses) == 0 else uses
            matrices[verb] = vectors[uses[:, 0]].T @ vectors[uses[:, 1]]
        return matrices[verb]

    similarities = []
    for pair, words in zip(pairs, encoded.toarray().astype(np.float64), strict=True):
        a, b = (
            np.outer(s, o) * verb_matrix(phrase.words[1])
            for phrase, (s, _, o) in zip(pair, words, strict=True)
        )
        similarities.append(np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b))
    return np.array(similarities)


def _compile(corpus: Corpus, pairs: np.ndarray) -> None:
    """Run the kernels once, on another space."""
    pipeline = make_model(corpus, "relational", preset="paper")
    pipeline.set_params(words__space__n_basis=10).fit(pairs[:1]).predict(pairs[:1])


def _score(corpus_path: Path, ratings: Path) -> Cost:
    corpus, rows = Corpus.load(corpus_path), []
    X, y = load_ratings(ratings, return_X_y=True)
    _compile(corpus, X)
    for model in "relational", "kronecker":
        pipeline, matrices = (
            make_model(corpus, model, preset="paper", n_jobs=-1).fit(X[:1], y[:1]),
            {},
        )
        pipeline[:-1].transform(X)  # Both sides get each verb's arguments from the cache.
        for stage, n_runs in ("building the verbs too", 1), ("verbs already built", 3):
            ours = best_of(n_runs, partial(pipeline.predict, X))
            with stopwatch() as peer:
                expected = dense_similarities(pipeline["words"], model, X, matrices)
            note = f"results differ by at most {np.abs(pipeline.predict(X) - expected).max():.0e}"
            job = f"{model} on gs2011, {stage}"
            rows.append(Row(job, ours, "a dense matrix per phrase", peer, note))
    return Cost(0, value=rows)


def scoring(data: Data) -> Iterator[Row]:
    yield from isolated(_score, data.corpus_path, data.ratings / "GS2011data.txt").value


BENCHMARKS = {"builders": builders, "scoring": scoring}
