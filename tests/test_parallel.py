import json
import mmap
import os
import pickle
import signal
import socket
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import TruncatedSVD
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_info, threadpool_limits

from sklearn_compdist import (
    AdditiveComposer,
    Corpus,
    CountSpace,
    Lexicon,
    RelationalComposer,
    WardPearsonSenseInducer,
    _cache,
    _pages,
    _parallel,
    clear_cache,
    spearman_scorer,
)
from sklearn_compdist._parallel import meanwhile, parallel_map, parallel_stream, single_blas_thread
from sklearn_compdist.cli import main
from sklearn_compdist.corpus import _queries, _text
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.experiments import make_model
from sklearn_compdist.senses import _induction
from sklearn_compdist.space import _counting


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_limit_lasts_until_the_last_holder_leaves():
    with threadpool_limits(2):
        before, first, second = blas_threads(), single_blas_thread(), single_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


@pytest.mark.parametrize("share_memory", [False, True])
def test_tasks_get_one_blas_thread(share_memory):
    with threadpool_limits(2):
        before = blas_threads()
        found = parallel_map(blas_threads, range(4), 2, None, share_memory=share_memory)
        assert set().union(*found) <= {1}
        assert blas_threads() == before


@pytest.mark.parametrize("share_memory", [False, True])
def test_configured_workers_run_at_once(share_memory):
    meeting = threading.Barrier(3, timeout=30)
    with parallel_config(n_jobs=3):
        found = parallel_map(lambda _: meeting.wait(), "abc", None, None, share_memory=share_memory)
        assert sorted(found) == [0, 1, 2]


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_worker_does_not_take_all_cores_again(backend):
    def stays_in_its_thread():
        used = parallel_map(lambda _: threading.get_ident(), range(8), -1, None)
        return set(used) == {threading.get_ident()}

    assert all(Parallel(2, backend=backend)(delayed(stays_in_its_thread)() for _ in range(2)))


def test_a_worker_that_fills_the_cache_is_not_restarted():
    def grow():
        _cache.memoized("large", lambda: np.ones(n_bytes, np.uint8), n_bytes)
        process_executor._MEMORY_LEAK_CHECK_DELAY = 0
        return os.getpid()

    n_bytes = 350_000_000
    with ProcessPoolExecutor(1) as pool:
        # The worker measures itself after its first task.
        pids = [pool.submit(task).result() for task in (os.getpid, grow, os.getpid, os.getpid)]
    assert len(set(pids)) == 1


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_stream_keeps_its_order_and_does_not_run_far_ahead(n_jobs):
    items = iter(range(1000))
    results = parallel_stream(str, items, n_jobs)
    assert [next(results) for _ in range(50)] == [str(number) for number in range(50)]
    results.close()
    assert next(items) <= (50 if n_jobs is None else 50 + 2 * 16)


def test_a_slow_item_does_not_hold_up_the_items_after_it():
    meetings = {number: threading.Event() for number in range(40)}

    def wait_for_a_later_item(number):
        meetings[number].set()
        return number % 5 != 3 or number > 35 or meetings[number + 2].wait(30)

    assert all(parallel_stream(wait_for_a_later_item, range(40), 2))


def test_a_job_runs_beside_its_block_and_its_error_is_raised():
    meeting = threading.Barrier(2, timeout=30)
    with meanwhile(meeting.wait, 2):
        meeting.wait()
    with pytest.raises(ZeroDivisionError), meanwhile(lambda: 1 / 0, 2):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_mapped_pages_are_released(tmp_path):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[2]) * mmap.PAGESIZE

    np.ones(1 << 24, np.uint8).tofile(tmp_path / "ones")
    ones = np.asarray(np.memmap(tmp_path / "ones", mode="r"))[1:]
    total, before = ones.sum(), resident()
    _pages.release_pages(ones)
    assert resident() < before - ones.nbytes / 2
    assert ones.sum() == total


def test_a_corpus_that_is_queried_in_stretches_gives_the_same_answers(saved, monkeypatch):
    verb = next(word for word in saved.words if word.endswith("/VERB"))
    positions, columns = saved.occurrences(verb), np.arange(len(saved.words))
    positions = np.concatenate([positions, positions[::-1]])

    def ask():
        yield from saved.arguments(verb, None)
        yield saved.words_at(positions.reshape(2, -1))
        for kind in "window", "dependency":
            yield saved.count_contexts(positions, columns, len(columns), kind=kind).toarray()

    expected, releases = list(ask()), []
    monkeypatch.setattr(_queries, "RESIDENT_TOKENS", 0)
    monkeypatch.setattr(_queries, "STRETCH_TOKENS", 500)
    monkeypatch.setattr(_queries, "release_pages", lambda *arrays: releases.append(arrays))
    for found, answer in zip(ask(), expected, strict=True):
        assert_array_equal(found, answer)
    # One for the verb's part of the index, and one for each stretch of each of the four queries.
    assert len(releases) == 1 + 4 * len(np.unique(positions // 500)) > 9


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    corpus = make_corpus(2001).corpus
    corpus.save(tmp_path_factory.mktemp("shared") / "corpus")
    return corpus


@pytest.fixture
def model(saved, cold_cache, monkeypatch):
    monkeypatch.setattr(_counting, "SHARD_TOKENS", 4000)
    return make_model(saved, "relational", senses=True, preset="paper")


def test_interrupted_induction_resumes(model, pairs, monkeypatch):
    X, induced, cluster = pairs[0][:20], [], _induction.cluster_contexts

    def interrupt_once(clusterer, contexts):
        induced.append(contexts.tobytes())
        if len(induced) == 4:
            raise KeyboardInterrupt
        return cluster(clusterer, contexts)

    monkeypatch.setattr(_induction, "cluster_contexts", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        model["words"].fit_transform(X)
    _cache._recent.clear()
    model["words"].fit_transform(X)
    assert len(induced) == len(set(induced)) + 1 > 5


@pytest.mark.parametrize("options", [{"n_jobs": 3}, {"backend": "loky", "n_jobs": 2}])
def test_results_do_not_depend_on_the_workers(model, pairs, options, tmp_path, monkeypatch):
    X, y = (part[:20] for part in pairs)
    expected = model.fit(X, y).predict(X)
    monkeypatch.setenv("COMPDIST_CACHE_DIR", str(tmp_path / "second"))
    with parallel_config(**options):
        assert_allclose(model.fit(X, y).predict(X), expected, atol=1e-6)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two processes, which share a cache that is not the client's."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            env={"COMPDIST_CACHE_DIR": str(tmp_path_factory.mktemp("workers"))},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def task_sizes(cluster, monkeypatch):
    """The pickled size of everything that is sent to the cluster."""
    from distributed import Client
    from distributed.protocol.pickle import dumps

    sizes = []

    def record(name):
        def send(self, *arguments, **options):
            sizes.append(len(dumps((arguments, options.get("tasks")))))
            return original(self, *arguments, **options)

        original = getattr(Client, name)
        monkeypatch.setattr(Client, name, send)

    record("submit"), record("scatter")
    return sizes


def test_dask_gives_the_same_space(saved, model, task_sizes):
    space = CountSpace(100, context="dependency", reducer=TruncatedSVD(8))
    expected = space.fit(saved).vectors_
    clear_cache()
    with parallel_config(backend="dask"):
        assert_array_equal(space.fit(saved).vectors_, expected)
    assert 0 < max(task_sizes) < saved.tokens.nbytes / 10


def test_dask_gives_the_same_search(model, pairs, task_sizes):
    X, y = (part[:20] for part in pairs)
    grid = {"compose": [AdditiveComposer(), RelationalComposer()]}
    search = GridSearchCV(model, grid, scoring=spearman_scorer, cv=2, error_score="raise")
    expected = search.fit(X, y).cv_results_["mean_test_score"]
    with parallel_config(backend="dask"):
        assert_allclose(search.fit(X, y).cv_results_["mean_test_score"], expected, atol=1e-6)
    assert task_sizes


def test_dask_indexes_induces_and_searches_a_stored_lexicon(
    saved, pairs, task_sizes, tmp_path, monkeypatch
):
    monkeypatch.setattr(_text.TextReader, "chunk_bytes", 20_000)
    sentences = map("".join, zip(*saved.passages(saved.sentence_starts[:-1]), strict=True))
    (text := tmp_path / "text.txt").write_text("\n".join(sentences))
    Lexicon.from_corpus(saved).save(tmp_path / "stored.lexicon")
    X, y = (part[:20] for part in pairs)
    grid = {"compose": [AdditiveComposer(), RelationalComposer()]}
    stored = make_model(Lexicon.load(tmp_path / "stored.lexicon"), "additive", senses=True)
    search = GridSearchCV(stored, grid, scoring=spearman_scorer, cv=2, error_score="raise")

    def index():
        corpus = Corpus.from_text(text, output=tmp_path / "corpus")
        return np.concatenate([corpus.tokens, corpus._arrays["gaps"], corpus.document_starts])

    def induce():
        return make_model(saved, "additive", senses=True).fit(X).predict(X)

    for job in index, induce, lambda: search.fit(X, y).cv_results_["mean_test_score"]:
        expected = job()
        clear_cache(), task_sizes.clear()
        with parallel_config(backend="dask"):
            assert_allclose(job(), expected, atol=1e-6)
        assert task_sizes


def on_dask(job):
    """Run a job on the cluster, and return what it raises, or None if it is still waiting."""
    errors = [None]

    def run():
        try:
            with parallel_config(backend="dask"):
                job()
        except Exception as error:
            errors.append(error)

    (thread := threading.Thread(target=run, daemon=True)).start()
    thread.join(120)
    return errors[-1]


@pytest.mark.parametrize("case", ["task", "late task", "large argument", "search"])
def test_a_task_that_cannot_be_pickled_is_an_error_on_dask(model, pairs, cluster, case):
    lock = threading.Lock()
    jobs = {
        "task": lambda: list(parallel_map(lambda _: lock.locked(), "ab", None, None)),
        "late task": lambda: list(parallel_map(str, [*range(30), lock], None, None)),
        "large argument": lambda: Parallel()([delayed(len)(np.full(1000, lock))]),
        "search": lambda: GridSearchCV(model, {}, scoring=lambda *_: lock.locked()).fit(*pairs),
    }
    error = on_dask(jobs[case])
    assert isinstance(error, pickle.PicklingError)
    assert "lock" in str(error).partition("Look for")[0]
    with parallel_config(backend="dask"):
        assert list(parallel_map(str, [1, 2], None, None)) == ["1", "2"]


def test_a_task_that_the_cluster_cannot_unpickle_is_an_error(cluster):
    class NeedsMissingModule:
        def __reduce__(self):
            return __import__, ("a_module_that_only_the_client_has",)

    assert on_dask(lambda: list(parallel_map(str, [1, NeedsMissingModule()], None, None)))


def test_a_result_that_cannot_be_pickled_is_an_error_on_dask(cluster):
    error = on_dask(lambda: list(parallel_map(lambda _: threading.Lock(), "ab", None, None)))
    assert "cannot pickle" in str(error)


def test_scheduler_option(saved, model, pairs, cluster, task_sizes, tmp_path, capsys):
    ratings = tmp_path / "ratings.csv"
    rows = (f"{a},{b},{y}\n" for (a, b), y in zip(pairs[0][:20], pairs[1], strict=False))
    ratings.write_text("phrase1,phrase2,rating\n" + "".join(rows))
    command = ["evaluate", str(ratings), "--corpus", str(saved.path), "--preset", "paper", "--json"]
    command += ["--pattern", "subject verb object"]
    option, results = ["--scheduler", cluster.scheduler.address], []
    for arguments in (command, option + command, command + option):
        clear_cache(), task_sizes.clear()
        assert main(arguments) == 0
        assert bool(task_sizes) == (arguments != command)
        results.append([record["rho"] for record in json.loads(capsys.readouterr().out)])
    assert_allclose(results[1:], [results[0]] * 2, atol=1e-6)
    vectors = model["words"].fit().space_.vectors_
    assert max(task_sizes) < min(saved.tokens.nbytes, vectors.nbytes) / 2


def test_worker_is_killed_while_it_holds_a_lock(model, pairs, cluster, tmp_path):
    X, y = (part[:20] for part in pairs)
    expected = model.fit(X, y).predict(X)
    mark, client_pid = tmp_path / "alive", os.getpid()
    mark.touch()

    class DiesOnce(WardPearsonSenseInducer):
        def fit_predict(self, X, y=None):
            if os.getpid() != client_pid and mark.exists():
                mark.unlink(missing_ok=True)
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            return super().fit_predict(X)

    with parallel_config(backend="dask"):
        found = model.set_params(words__senses=DiesOnce()).fit(X, y).predict(X)
    assert not mark.exists()
    assert_allclose(found, expected, atol=1e-6)


def test_scheduler_errors(monkeypatch, capsys):
    dask = pytest.importorskip("dask")
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": 0.1}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert main(["--scheduler", address, "demo"]) == 1
        assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
        assert main(["demo", "--scheduler", ""]) == 1
        assert "needs an address" in capsys.readouterr().err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert main(["demo", "--scheduler", address]) == 1
        assert "pip install distributed" in capsys.readouterr().err


@pytest.mark.parametrize(("seconds", "n_here"), [(0.0, 6), (1.0, 1)])
def test_only_slow_calls_go_to_threads(monkeypatch, seconds, n_here):
    clock = [0.0]
    monkeypatch.setattr(_parallel, "perf_counter", lambda: clock[0])

    def work(item):
        clock[0] += seconds
        return item, threading.get_ident()

    items, threads = zip(*_parallel.threads_if_slow(work, range(6), 2, "Working"), strict=True)
    assert items == tuple(range(6))
    assert threads.count(threading.get_ident()) == n_here
