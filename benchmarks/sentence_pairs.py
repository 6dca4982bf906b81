"""Similarities of raw sentences, beside all-MiniLM-L6-v2, and how their cost grows."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import Cost, Data, Row, isolated, load_kernels, stopwatch
from benchmarks.text_speed import read_sentences
from sklearn_compdist import Corpus, Lexicon, TextVectorizer
from sklearn_compdist.experiments import make_model

_N_FIRST_PAIRS, _N_NEXT_PAIRS, _N_PEER_PAIRS, _N_SINGLE_PAIRS = 5000, 50_000, 1000, 100
_PEER = "all-MiniLM-L6-v2"
_MODELS = [("best", False), ("best", True), ("additive", False), ("copy-object", False)]


def _model(name: str, senses: bool) -> Callable:
    model = make_model(Lexicon.load("english"), name, senses=senses, preset="best", n_jobs=-1)
    return model.fit([["a dog", "a cat"]]).predict


def _peer() -> Callable:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(f"sentence-transformers/{_PEER}", device="cpu")

    def predict(pairs: np.ndarray) -> np.ndarray:
        vectors = model.encode(pairs.ravel().tolist(), normalize_embeddings=True)
        return np.vecdot(vectors[::2], vectors[1::2])

    return predict


def _time_each(make: Callable, settings: tuple, batches: list[np.ndarray]) -> Cost:
    predict, seconds = make(*settings), []
    for batch in batches:
        with stopwatch() as cost:
            predict(batch)
        seconds.append(cost.seconds)
    return Cost(sum(seconds), value=seconds)


def _pairs(data: Data, n_pairs: int) -> np.ndarray:
    return np.array(read_sentences(data.parsed, 2 * n_pairs), object).reshape(-1, 2)


def sentence_pairs(data: Data) -> Iterator[Row]:
    """Two batches and then single pairs, all distinct. The first pays for meeting the words."""
    pairs = _pairs(data, _N_FIRST_PAIRS + _N_SINGLE_PAIRS + _N_NEXT_PAIRS)
    first, few, rest = np.split(pairs, [_N_FIRST_PAIRS, _N_FIRST_PAIRS + _N_SINGLE_PAIRS])
    singles = list(few[:, None])
    peer = isolated(_time_each, _peer, (), [first[:32], rest[:_N_PEER_PAIRS], *singles])
    for name, senses in _MODELS:
        ours = isolated(_time_each, _model, (name, senses), [first, rest, *singles])
        name += " with senses" * senses
        for job, n_pairs, seconds in zip(
            ("first", "next"), (len(first), len(rest)), ours.value[:2], strict=True
        ):
            scaled = Cost(peer.value[1] * n_pairs / _N_PEER_PAIRS, peer.peak_gb)
            note = f"{2 * n_pairs / seconds:,.0f} sentences a second; the peer is scaled"
            cost = Cost(seconds, ours.peak_gb)
            yield Row(f"{name}, the {job} {n_pairs:,} pairs", cost, _PEER, scaled, note)
        one, peers_one = (Cost(median(cost.value[2:])) for cost in (ours, peer))
        yield Row(f"{name}, one pair", one, _PEER, peers_one)


def one_clause_pair(data: Data) -> Iterator[Row]:
    """New clauses of verbs and nouns that the process has met."""
    rng = np.random.default_rng(0)
    nouns = "man woman child dog team company city letter plan story car house".split()
    verbs = "draws attracts makes takes finds leaves".split()
    words = zip(*(rng.choice(each, 160) for each in (nouns, verbs, nouns)), strict=True)
    clauses = dict.fromkeys("The {} {} the {}.".format(*each) for each in words)
    pairs = np.array(list(clauses)[:120], object).reshape(-1, 2)
    for name in "best", "additive", "copy-object", "relational":
        for senses in False, True:
            cost = isolated(_time_each, _model, (name, senses), [pairs[:20], *pairs[20:, None]])
            job = f"{name}{' with senses' * senses}, one pair of clauses"
            yield Row(job, Cost(median(cost.value[1:])))


def _cold_senses(path: Path, sentences: list[str]) -> Cost:
    load_kernels()
    with stopwatch() as cost:
        model = make_model(Corpus.load(path), "additive", senses=True, n_jobs=-1)
        model[:-1].fit_transform(sentences)
    return cost


def cold_senses(data: Data) -> Iterator[Row]:
    cost = isolated(_cold_senses, data.corpus_path, read_sentences(data.parsed, 1000))
    yield Row('1,000 sentences with senses="auto" on the corpus, from an empty cache', cost)


def _vectorizer() -> Callable:
    transform = TextVectorizer().fit().transform
    return lambda pairs: transform(pairs.ravel())


def growth(data: Data) -> Iterator[Row]:
    """Ten times as many texts, and texts of ten times the length."""
    warm_up, pairs = np.split(_pairs(data, 55_000), [5000])
    joined = np.array([list(map(" ".join, ten.T)) for ten in pairs.reshape(-1, 10, 2)], object)
    makers = {"TextVectorizer": (_vectorizer, ()), "best": (_model, ("best", False))}
    for name, (make, settings) in makers.items():
        runs = (
            isolated(_time_each, make, settings, [warm_up, X])
            for X in (pairs[:5000], pairs, joined)
        )
        usual, more, longer = (Cost(run.value[1], run.peak_gb) for run in runs)
        for job, cost in ("100,000 texts", more), ("10,000 texts of ten sentences", longer):
            note = f"{cost.seconds / usual.seconds:.1f} times as long"
            yield Row(f"{name}, {job}", cost, "10,000 sentences", usual, note)


BENCHMARKS = {
    "sentence-pairs": sentence_pairs,
    "one-pair": one_clause_pair,
    "cold-senses": cold_senses,
    "growth": growth,
}
