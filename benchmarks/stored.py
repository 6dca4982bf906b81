"""A stored lexicon beside the corpus that it was saved from, and a million pairs on it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.harness import Cost, Data, Row, isolated, stopwatch
from benchmarks.quality import SETS
from sklearn_compdist import Corpus, Lexicon, Phrase, spearman
from sklearn_compdist.datasets import load_rating_sets
from sklearn_compdist.exceptions import PhraseShapeError
from sklearn_compdist.experiments import make_model

N_WORDS = 50_000
N_PAIRS = 1_000_000
MODELS = ("best", "additive", "copy-object")


def save(corpus_path: Path, path: Path) -> Cost:
    with stopwatch() as cost:
        Lexicon.from_corpus(Corpus.load(corpus_path)).save(path, size=N_WORDS)
    return cost


def load(path: Path) -> Cost:
    with stopwatch() as cost:
        Lexicon.load(path)
    return cost


def mean_rhos(path: Path, rating_files: list[Path]) -> Cost:
    """Each model's mean ρ against individual ratings, on the sets that it has a meaning for."""
    sets = {}
    for file in rating_files:
        sets |= load_rating_sets(file, per_rater=True)
    with stopwatch() as cost:
        words, cost.value = Lexicon.load(path) if path.is_file() else Corpus.load(path), {}
        for name, senses in product(MODELS, (False, True)):
            model, rhos = make_model(words, name, senses=senses), []
            for rated in map(sets.get, SETS):
                with suppress(PhraseShapeError):
                    rhos.append(spearman(rated.target, model.fit(rated.data).predict(rated.data)))
            cost.value[name, senses] = np.mean(rhos)
    return cost


def score_pairs(path: Path, name: str, as_text: bool) -> Cost:
    """Pairs of distinct clauses, of 500 frequent verbs and 2,000 frequent nouns."""
    lexicon = Lexicon.load(path)
    words = [word.rpartition("/") for word in lexicon.words]
    nouns, verbs = (
        [lemma for lemma, _, own in words if own == tag and lemma.isalpha()][:size]
        for tag, size in [("NOUN", 2000), ("VERB", 500)]
    )
    shape = len(nouns), len(verbs), len(nouns)
    codes = np.random.default_rng(0).choice(np.prod(shape), 2 * N_PAIRS, replace=False)
    clauses = (
        f"The {nouns[s]} will {verbs[v]} the {nouns[o]}."
        if as_text
        else Phrase(subject=nouns[s], verb=verbs[v], object=nouns[o])
        for s, v, o in zip(*np.unravel_index(codes, shape), strict=True)
    )
    X = np.fromiter(clauses, object).reshape(-1, 2)
    model = make_model(lexicon, name).fit(X[:1])
    with stopwatch() as cost:
        assert np.isfinite(model.predict(X)).all()
    return cost


def stored(data: Data) -> Iterator[Row]:
    path = data.scratch / "frequent.lexicon"
    cost = isolated(save, data.corpus_path, path)
    yield Row(f"save {N_WORDS:,} words", cost, note=f"{path.stat().st_size / 1e6:.0f} MB")
    yield Row("open them", isolated(load, path))

    ours, peer = (isolated(mean_rhos, each, data.rating_files) for each in (path, data.corpus_path))
    note = "; ".join(
        f"{name}{' with senses' * senses} {rho:.3f} (corpus {peer.value[name, senses]:.3f})"
        for (name, senses), rho in ours.value.items()
    )
    yield Row("six models on the eight sets", ours, "the corpus", peer, f"mean ρ: {note}")

    for name, as_text in product(MODELS, (False, True)):
        job = f"{N_PAIRS:,} pairs of {'sentences' if as_text else 'Phrases'}, {name}"
        yield Row(job, isolated(score_pairs, path, name, as_text))


BENCHMARKS = {"stored": stored}
