"""Larger corpora, more frequent words and more workers."""

import os
import shutil
from collections.abc import Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import (
    Cost,
    Data,
    Row,
    isolated,
    load_kernels,
    quickest_isolated,
    run_command,
    stopwatch,
)
from sklearn_compdist import Corpus, Phrase
from sklearn_compdist.cli import main
from sklearn_compdist.datasets import load_ratings
from sklearn_compdist.experiments import make_model

_N_COPIES = 10


def write_copies(parsed: Path, folder: Path, n_copies: int) -> None:
    """Repeat a corpus. Each new copy renames the proper nouns in every other file.

    The files that stay the same are hard links, which halves the room that this takes.
    """
    folder.mkdir()
    for number, source in enumerate(sorted(parsed.glob("*.conllu"))):
        text = source.read_bytes()
        for copy in range(n_copies):
            target = folder / f"{copy:02}-{source.name}"
            if copy > 0 and (copy + number) % 2:
                target.write_bytes(text.replace(b"\tPROPN\t", b"~%d\tPROPN\t" % copy))
            elif copy > 0:
                target.hardlink_to(folder / f"00-{source.name}")
            else:
                target.write_bytes(text)


def _evaluate_in_stages(path: Path, rating_files: list[Path], phrases: np.ndarray) -> Cost:
    """Do the command's first stages ahead of it, in its process, so that each has a time."""
    load_kernels()
    encoder = make_model(Corpus.load(path), "additive", senses=True, preset="paper", n_jobs=-1)[0]
    with stopwatch() as cost:
        with stopwatch() as space:
            encoder.fit()
        with stopwatch() as senses:
            encoder.transform(phrases)
        with stopwatch() as models, redirect_stdout(StringIO()):
            options = ["--corpus", str(path), "--preset", "paper"]
            assert main(["evaluate", *map(str, rating_files), *options]) == 0
    name = f"{len(encoder.space_.vectors_):,} vectors"
    cost.value = name, {"space": space, "senses": senses, "tensors and scores": models}
    return cost


def _stages(data: Data, n_copies: int) -> tuple[dict[str, Cost], int, str]:
    phrases = np.concatenate([rated.data for rated in data.rated_sets().values()])
    with TemporaryDirectory(dir=data.scratch) as folder:
        parsed, path = Path(folder, "parsed"), Path(folder, "corpus")
        write_copies(data.parsed, parsed, n_copies)
        index = isolated(run_command, "index", parsed, "--output", path)
        shutil.rmtree(parsed)
        whole = isolated(_evaluate_in_stages, path, data.rating_files, phrases)
        corpus, (vectors, stages) = Corpus.load(path), whole.value
        costs = {"compdist index": index, "compdist evaluate --preset paper": whole}
        costs |= {f"of which {stage}": cost for stage, cost in stages.items()}
        return costs, corpus.n_tokens, f"{len(corpus.words):,} words, {vectors}"


def ten_times(data: Data) -> Iterator[Row]:
    small, n_small, small_size = _stages(data, 1)
    large, n_large, large_size = _stages(data, _N_COPIES)
    assert n_large == _N_COPIES * n_small
    for stage, cost in large.items():
        note = f"{cost.seconds / small[stage].seconds:.1f} times as long"
        if stage == "compdist index":
            note += f"; {large_size} against {small_size}"
        yield Row(f"{stage}, {n_large:,} tokens", cost, f"{n_small:,} tokens", small[stage], note)


def _write_uses(path: Path, n_uses: int) -> None:
    """Clauses of one verb, and a few of another, with nouns of Zipfian frequency."""
    nouns = (10_000 ** np.random.default_rng(0).random((n_uses + 1000, 3))).astype(int)
    with path.open("w", encoding="utf-8") as file:
        for number, (subject, modifier, object_) in enumerate(nouns.tolist()):
            verb = "take" if number < n_uses else "give"
            file.write(
                f"1\tn{subject}\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n"
                f"2\t{verb}\t_\tVERB\t_\t_\t0\troot\t_\t_\n"
                f"3\tn{modifier}\t_\tNOUN\t_\t_\t4\tcompound\t_\t_\n"
                f"4\tn{object_}\t_\tNOUN\t_\t_\t2\tobj\t_\t_\n\n"
            )


def _score_verb(path: Path, n_uses: int) -> Cost:
    load_kernels()
    model = make_model(Corpus.load(path), "relational", senses=True, preset="paper", n_jobs=-1)
    model.set_params(words__space__min_count=1)[0].fit()
    pair = [[Phrase(subject="n1", verb=verb, object="n2") for verb in ("take", "give")]]
    with stopwatch() as cost:
        model.fit(pair).predict(pair)
    uses = model[0].lexicon_.uses(model[0].space_.find("take"), ("subject", "object"))
    assert len(uses.positions) == n_uses
    return cost


def frequent_verb(data: Data) -> Iterator[Row]:
    with TemporaryDirectory(dir=data.scratch) as folder:
        text, path, ratings = (Path(folder, name) for name in ("a.conllu", "corpus", "a.csv"))
        costs = []
        for n_uses in 100_000, 1_000_000:
            _write_uses(text, n_uses)
            Corpus.from_conllu(text, output=path)
            costs.append(isolated(_score_verb, path, n_uses))
        note = f"{costs[1].seconds / costs[0].seconds:.1f} times as long; every use is taken"
        job = "Pipeline: senses and relational matrices of a verb with 1,000,000 uses"
        yield Row(job, costs[1], "100,000 uses", costs[0], note)

        rows = (f"n{n} take n1,n{n} give n1,{n}\n" for n in range(2, 8))
        ratings.write_text("phrase1,phrase2,rating\n" + "".join(rows))
        options = "--corpus", path, "--preset", "paper", "--pattern", "subject verb object"
        cost = isolated(run_command, "evaluate", ratings, *options)
        yield Row("compdist evaluate on that verb, seven models", cost)


def _with_workers(interface: str, path: Path, ratings: Path, n_jobs: int) -> Cost:
    os.environ |= {"OMP_NUM_THREADS": str(n_jobs), "OPENBLAS_NUM_THREADS": str(n_jobs)}
    if interface == "compdist evaluate":
        options = "--corpus", path, "--preset", "paper", "--n-jobs", n_jobs
        return run_command("evaluate", ratings, *options)
    load_kernels()
    corpus, (X, y) = Corpus.load(path), load_ratings(ratings, return_X_y=True)
    model = make_model(corpus, "relational", senses=True, preset="paper", n_jobs=n_jobs)
    with threadpool_limits(n_jobs), stopwatch() as cost:
        if interface == "CountSpace.fit":
            model[0].space.set_params(n_jobs=n_jobs).fit(corpus)
        else:
            model.fit(X, y).predict(X)
    return cost


def two_workers(data: Data) -> Iterator[Row]:
    inputs = data.corpus_path, data.ratings / "GS2011data.txt"
    for interface in "CountSpace.fit", "Pipeline, relational with senses", "compdist evaluate":
        n_runs = 3 if interface == "CountSpace.fit" else 1
        two, one = (quickest_isolated(n_runs, _with_workers, interface, *inputs, n) for n in (2, 1))
        yield Row(f"{interface}: two workers", two, "one single-threaded worker", one)


BENCHMARKS = {"ten-times": ten_times, "frequent-verb": frequent_verb, "workers": two_workers}
