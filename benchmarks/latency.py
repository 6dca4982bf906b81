"""Small requests to a warm cache."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.harness import Cost, Data, Row, isolated, run_command, stopwatch
from sklearn_compdist import Corpus
from sklearn_compdist.datasets import load_ratings
from sklearn_compdist.experiments import PAPER_MODELS, make_model

_N_PAIRS = 20


def _open(path: Path) -> Cost:
    with stopwatch() as cost:
        corpus = Corpus.load(path)
        corpus.occurrences(corpus.words[len(corpus.words) // 2])
    return cost


def _new_pairs(path: Path, ratings: Path) -> Cost:
    """Score phrases that no rated pair holds, made of words that the cache has seen."""
    corpus, (X, y) = Corpus.load(path), load_ratings(ratings, return_X_y=True)
    X, y = (part[:: len(X) // _N_PAIRS] for part in (X, y))
    words = [[phrase.words for phrase in pair] for pair in X]
    new = [
        [f"{others[0][2]} {verb} {subject}" for subject, verb, _ in pair]
        for pair, others in pairwise(words)
    ]
    times = {}
    for preset in "paper", "default":
        for name in PAPER_MODELS:
            model = make_model(corpus, name, senses=True, preset=preset, n_jobs=-1)
            model.set_params(words__pattern="subject verb object").fit(X, y).predict(X)
            times[preset, name] = []
            for pair in new:
                with stopwatch() as cost:
                    model.predict([pair])
                times[preset, name].append(cost.seconds)
    command = "senses", f"{words[0][0][1]}/VERB", "--corpus", path
    return Cost(0, value=(times, run_command(*command)))


def latency(data: Data) -> Iterator[Row]:
    yield Row("Corpus.load and one look-up", isolated(_open, data.corpus_path))
    times, command = isolated(_new_pairs, data.corpus_path, data.ratings / "GS2011data.txt").value
    for (preset, name), seconds in times.items():
        note = f"median of {len(seconds)}; the slowest took {max(seconds) * 1000:.1f} ms"
        yield Row(
            f"one new pair: {name} with senses, {preset}", Cost(np.median(seconds)), note=note
        )
    yield Row("compdist senses, warm cache", command, note="with the start of Python")


BENCHMARKS = {"latency": latency}
