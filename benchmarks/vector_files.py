"""Reading and writing pretrained vectors."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from benchmarks.harness import Cost, Data, Row, best_of, isolated, stopwatch
from sklearn_compdist import PretrainedSpace

N_WORDS, N_DIMENSIONS = 50_000, 300


def _ours(path: Path, is_cached: bool = False) -> Cost:
    if is_cached:
        PretrainedSpace(path).fit()
    with stopwatch() as cost:
        cost.value = PretrainedSpace(path).fit().transform(["word7"])
    return cost


def _peer(path: Path, options: dict[str, bool]) -> Cost:
    with stopwatch() as cost:
        cost.value = KeyedVectors.load_word2vec_format(path, **options)[["word7"]]
    return cost


def vector_files(data: Data) -> Iterator[Row]:
    keyed = KeyedVectors(N_DIMENSIONS)
    vectors = np.random.default_rng(0).normal(size=(N_WORDS, N_DIMENSIONS)).round(5)
    keyed.add_vectors([f"word{i}" for i in range(N_WORDS)], vectors)
    space, size = PretrainedSpace(keyed).fit(), f"{N_WORDS:,} × {N_DIMENSIONS}"

    text, binary, glove = (data.scratch / name for name in ("w2v.txt", "w2v.bin", "glove.txt"))
    for name, path in [("text", text), ("binary", binary)]:
        is_binary = path == binary
        peer = best_of(1, lambda p=path, b=is_binary: keyed.save_word2vec_format(p, binary=b))
        ours = best_of(1, lambda p=path, b=is_binary: space.save_word2vec(p, binary=b))
        yield Row(f"write word2vec {name}, {size}", ours, "gensim", peer)
    glove.write_bytes(text.read_bytes().partition(b"\n")[2])

    for name, path, options in [
        ("word2vec text", text, {}),
        ("GloVe", glove, {"no_header": True}),
        ("word2vec binary", binary, {"binary": True}),
    ]:
        runs = [(isolated(_ours, path), isolated(_peer, path, options)) for _ in range(3)]
        ours, peer = (min(costs, key=lambda c: c.seconds) for costs in zip(*runs, strict=True))
        np.testing.assert_array_equal(ours.value, peer.value)
        yield Row(f"read {name}, {size}", ours, "gensim", peer, "with hashing and caching")
    yield Row(f"fit again, {size}", isolated(_ours, text, True))


BENCHMARKS = {"vector-files": vector_files}
