"""Reading corpora."""

from collections.abc import Iterator
from pathlib import Path

import conllu

from benchmarks.harness import Cost, Data, Row, isolated, stopwatch
from sklearn_compdist import Corpus
from sklearn_compdist.datasets import make_corpus


def _ours(path: Path) -> Cost:
    make_corpus(10)  # Loads the compiled kernels.
    with stopwatch() as cost:
        cost.value = Corpus.from_conllu(path).n_tokens
    return cost


def _peer(path: Path) -> Cost:
    with stopwatch() as cost, path.open(encoding="utf-8") as file:
        cost.value = sum(map(len, conllu.parse_incr(file)))
    return cost


def conllu_files(data: Data) -> Iterator[Row]:
    first = min(data.parsed.glob("*.conllu"))
    peer = isolated(_peer, first)
    for path in (first, data.parsed):
        ours = isolated(_ours, path)
        scaled = Cost(peer.seconds * ours.value / peer.value, peer.peak_gb)
        name = "conllu" if path == first else "conllu, scaled from one file"
        note = f"{ours.value / ours.seconds / 1e6:.1f} M tokens/s"
        yield Row(f"read and index {ours.value:,} tokens", ours, name, scaled, note)


BENCHMARKS = {"reading": conllu_files}
