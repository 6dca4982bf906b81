"""Building verb tensors, and scoring matrix-valued sentences without building them."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from sklearn.linear_model import RidgeCV

from benchmarks.harness import Data, Row, best_of, stopwatch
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


def dense_similarities(encoder, model: str, pairs: np.ndarray) -> np.ndarray:
    """One matrix for each verb and one for each phrase, in float32."""
    encoded, vectors = encoder.transform(pairs), encoder.space_.vectors_

    @cache
    def verb_matrix(verb: str) -> np.ndarray:
        row = encoder.space_.find(verb, "VERB")
        uses = encoder.lexicon_.uses(row, ("subject", "object")).arguments
        if model == "kronecker" or len(uses) == 0:
            return np.outer(vectors[row], vectors[row])
        return vectors[uses[:, 0]].T @ vectors[uses[:, 1]]

    similarities = []
    for pair, words in zip(pairs, encoded.toarray(), strict=True):
        a, b = (
            np.outer(s, o) * verb_matrix(phrase.words[1])
            for phrase, (s, _, o) in zip(pair, words, strict=True)
        )
        similarities.append(np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b))
    return np.array(similarities)


def scoring(data: Data) -> Iterator[Row]:
    corpus = Corpus.load(data.corpus_path)
    X, y = load_ratings(data.ratings / "GS2011data.txt", return_X_y=True)
    for model in "relational", "kronecker":
        pipeline = make_model(corpus, model, preset="paper").fit(X[:1], y[:1])
        with stopwatch() as first:
            similarities = pipeline.predict(X)
        ours = best_of(3, partial(pipeline.predict, X))
        with stopwatch() as peer:
            expected = dense_similarities(pipeline["words"], model, X)
        note = f"similarities differ by at most {np.abs(similarities - expected).max():.0e}"
        yield Row(f"{model} on gs2011, first call", first, "a dense matrix per phrase", peer, note)
        yield Row(f"{model} on gs2011, warm cache", ours, "a dense matrix per phrase", peer)


BENCHMARKS = {"builders": builders, "scoring": scoring}
