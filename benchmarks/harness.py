"""Time a job in a fresh process, with its peak memory and an empty cache."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib.externals.loky import get_reusable_executor

from sklearn_compdist import Corpus
from sklearn_compdist.datasets import load_rating_sets, make_corpus, make_ratings
from sklearn_compdist.experiments import make_model

RATING_FILES = (
    "ML2008.txt",
    "GS2011data.txt",
    "KS2013-CoNLL.txt",
    "mitchell_data.txt",
    "emnlp2013_ml.txt",
    "emnlp2013_turk.txt",
)


@dataclass
class Data:
    """The inputs that the user named, and a scratch folder."""

    parsed: Path
    ratings: Path
    scratch: Path
    saved_corpus: Path | None = None

    @cached_property
    def corpus_path(self) -> Path:
        if self.saved_corpus is not None:
            return Corpus.load(self.saved_corpus).path
        return Corpus.from_conllu(self.parsed, output=self.scratch / "corpus").path

    @property
    def rating_files(self) -> list[Path]:
        return [self.ratings / name for name in RATING_FILES]

    def rated_sets(self) -> dict[str, Any]:
        return {k: v for path in self.rating_files for k, v in load_rating_sets(path).items()}


@dataclass
class Cost:
    seconds: float
    peak_gb: float | None = None
    value: Any = None


@dataclass
class Row:
    job: str
    ours: Cost
    peer_name: str = ""
    peer: Cost | None = None
    note: str = ""


@contextmanager
def stopwatch() -> Iterator[Cost]:
    cost, start = Cost(0), time.perf_counter()
    yield cost
    cost.seconds = time.perf_counter() - start


def best_of(n_runs: int, job: Callable[[], Any]) -> Cost:
    """The quickest of several runs, which leaves out compilation."""
    costs = []
    for _ in range(n_runs):
        with stopwatch() as cost:
            job()
        costs.append(cost)
    return min(costs, key=lambda cost: cost.seconds)


def run_command(*arguments: object) -> Cost:
    """Time `compdist`, with the start of Python."""
    command = [sys.executable, "-m", "sklearn_compdist", *map(str, arguments)]
    with stopwatch() as cost:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return cost


def load_kernels() -> None:
    """Run a tiny experiment, so that compiled code is loaded before the clock starts."""
    X, y = make_ratings(return_X_y=True)
    model = make_model(make_corpus(1000).corpus, "relational", senses=True)
    model.fit(X[:2], y[:2]).predict(X[:2])


def isolated(job: Callable[..., Cost], *arguments: Any) -> Cost:
    """Run a job, which times itself, and add the peak memory of its largest process."""
    # A spawned process would inherit this one's peak memory on Linux.
    context = multiprocessing.get_context("forkserver")
    with TemporaryDirectory() as cache, ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_run, cache, job, *arguments).result()


def quickest_isolated(n_runs: int, job: Callable[..., Cost], *arguments: Any) -> Cost:
    """The best of several runs, for a job so short that the cost of new memory blurs it."""
    return min((isolated(job, *arguments) for _ in range(n_runs)), key=lambda cost: cost.seconds)


def _run(cache: str, job: Callable[..., Cost], *arguments: Any) -> Cost:
    os.environ["COMPDIST_CACHE_DIR"] = cache
    multiprocessing.set_start_method(None, force=True)
    cost = job(*arguments)
    get_reusable_executor(reuse=True).shutdown()
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    unit = 1 if sys.platform == "darwin" else 1024
    cost.peak_gb = max(usage.ru_maxrss for usage in usages) * unit / 1e9
    return cost
