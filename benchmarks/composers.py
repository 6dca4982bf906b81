"""Every composer on subject-verb-object phrases at d = 300, with senses and a warm cache."""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from benchmarks.harness import Cost, Data, Row, best_of
from sklearn_compdist import (
    Corpus,
    CosineSimilarity,
    CountSpace,
    Phrase,
    PhraseEncoder,
    WardPearsonSenseInducer,
)
from sklearn_compdist.experiments._composers import COMPOSERS

D, SIZES, N_NOUNS, N_VERBS = 300, (200, 100_000), 100, 12
PEER, PEER_SECONDS = "a NumPy loop over phrases", 0.2
outer = np.multiply.outer


def make_phrases(corpus: Corpus, n_phrases: int) -> np.ndarray:
    """Pairs of distinct phrases, over words of middling frequency."""
    nouns, verbs = (
        [corpus.words[id_] for id_ in np.flatnonzero(corpus.word_tags == tag)[50 : 50 + size]]
        for tag, size in (("NOUN", N_NOUNS), ("VERB", N_VERBS))
    )
    shape = len(nouns), len(verbs), len(nouns)
    codes = np.random.default_rng(0).choice(np.prod(shape), n_phrases, replace=False)
    phrases = [
        Phrase(subject=nouns[s], verb=verbs[v], object=nouns[o])
        for s, v, o in zip(*np.unravel_index(codes, shape), strict=True)
    ]
    return np.array(phrases, object).reshape(-1, 2)


def loop_formulas(d: int) -> dict[str, Callable[..., np.ndarray]]:
    """Each model for one phrase. Weights are random and shared by all verbs, which is cheaper."""
    rng = np.random.default_rng(0)
    V, P, core, near = (rng.random(shape) for shape in [(d, d), (32, d), (d, 1024), (20, d)])
    tensor = rng.random((d * d, d), np.float32)
    mixtures = {
        "verb-only": lambda u, v: v,
        "multiplicative": np.multiply,
        "weighted-additive": lambda u, v: 0.2 * u + 0.8 * v,
        "combined": lambda u, v: 0.95 * v + 0.05 * u * v,
        "kintsch": lambda u, v: u + v + near[(near @ u).argmax()],
        "dilation": lambda u, v: (u @ u) * v + (u @ v) * u,
        "convolution": lambda u, v: np.fft.irfft(np.fft.rfft(u) * np.fft.rfft(v), d),
        "tensor-product": outer,
        "full-additive": lambda u, v: V @ u + V @ v,
        "general-multiplicative": lambda u, v: core @ outer(P @ u, P @ v).ravel(),
    }
    return {
        **{name: lambda s, v, o, f=f: f(s, f(o, v)) for name, f in mixtures.items()},
        "additive": lambda *words: sum(word / np.linalg.norm(word) for word in words),
        "relational": lambda s, v, o: outer(s, o) * V,
        "kronecker": lambda s, v, o: outer(s * v, o * v),
        "copy-subject": lambda s, v, o: s * (V @ o),
        "copy-object": lambda s, v, o: o * (s @ V),
        "regression": lambda s, v, o: (tensor @ o.astype(np.float32)).reshape(d, d) @ s,
        "frobenius-additive": lambda s, v, o: s * (V @ o) + o * (s @ V),
        "frobenius-multiplicative": lambda s, v, o: s * (V @ o) * o * (s @ V),
        "frobenius-outer": lambda s, v, o: outer(s * (V @ o), o * (s @ V)),
        "practical-lexical-function": lambda s, v, o: V @ o + s @ V,
    }


def loop_seconds(encoder: PhraseEncoder, formula: Callable, pairs: np.ndarray) -> float:
    """The time for one pair: look up, disambiguate, compose and compare."""

    @cache
    def entry(word: str) -> tuple[np.ndarray, ...]:
        senses = encoder.lexicon_.inventory.senses(word)
        return encoder.space_.transform([word])[0], senses.axes, senses.centroids.astype(float)

    def compose(phrase: Phrase) -> np.ndarray:
        entries = [entry(word) for word in phrase.words]
        total = sum(vector for vector, _, _ in entries)
        chosen = (senses[(axes @ (total - own)).argmax()] for own, axes, senses in entries)
        return formula(*chosen).ravel()

    for word in {word for phrase in pairs.ravel() for word in phrase.words}:
        entry(word)
    start, cosines = time.perf_counter(), []
    for first, second in pairs:
        a, b = compose(first), compose(second)
        cosines.append(a @ b / np.sqrt((a @ a) * (b @ b)))
        if time.perf_counter() - start > PEER_SECONDS:
            break
    return (time.perf_counter() - start) / len(cosines)


def _score(encoder: PhraseEncoder, composer, pairs: np.ndarray) -> np.ndarray:
    return CosineSimilarity().predict(composer.transform(encoder.transform(pairs)))


def composers(data: Data) -> Iterator[Row]:
    corpus = Corpus.load(data.corpus_path)
    space, senses = CountSpace(D, min_count=20), WardPearsonSenseInducer()
    settings = {"context": "sentence", "sense_vectors": "centroid", "temperature": 0}
    encoder = PhraseEncoder(corpus, space=space, senses=senses, **settings).fit()
    pairs, formulas = make_phrases(corpus, max(SIZES)), loop_formulas(D)
    warm_up = encoder.transform(pairs[:1000])
    for name, make in COMPOSERS.items():
        composer = make().fit(warm_up)
        CosineSimilarity().predict(composer.transform(warm_up))
        each = loop_seconds(encoder, formulas[name], pairs[:1000]) if name in formulas else None
        for size in SIZES:
            job = partial(_score, encoder, composer, pairs[: size // 2])
            cost = best_of(3 if size < 1000 else 1, job)
            peer = ("", None) if each is None else (PEER, Cost(each * size / 2))
            note = f"{size / cost.seconds:,.0f} phrases a second; the peer is scaled from a sample"
            yield Row(f"{name}: encode, compose and compare {size:,} phrases", cost, *peer, note)


def mixed_senses(data: Data) -> Iterator[Row]:
    """With `senses="auto"` each word of each phrase gets a vector of its own."""
    corpus = Corpus.load(data.corpus_path)
    encoder = PhraseEncoder(corpus, space=CountSpace(D, min_count=20), senses="auto").fit()
    pairs = make_phrases(corpus, max(SIZES))
    warm_up = encoder.transform(pairs[:1000])
    for name in "additive", "multiplicative", "kintsch", "convolution":
        composer = COMPOSERS[name]().fit(warm_up)
        composer.transform(warm_up)
        cost = best_of(1, partial(_score, encoder, composer, pairs))
        job = f'{name} with senses="auto": encode, compose and compare {pairs.size:,} phrases'
        yield Row(job, cost, note=f"{pairs.size / cost.seconds:,.0f} phrases a second")


BENCHMARKS = {"composers": composers, "mixed-senses": mixed_senses}
