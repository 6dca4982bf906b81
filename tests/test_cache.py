import errno
import os
import pickle
import stat
import time

import joblib
import numpy as np
import pytest
from joblib import Parallel, delayed
from numpy.testing import assert_array_equal
from sklearn.cluster import KMeans

from sklearn_compdist import _cache, clear_cache
from sklearn_compdist._cache import cached
from sklearn_compdist._fingerprint import fingerprint


def forget():
    _cache._recent.clear()


@pytest.mark.parametrize("mapped", [False, True])
def test_entry_is_computed_once_until_cleared(cold_cache, mapped):
    calls = []

    def compute():
        calls.append(None)
        return {"a": np.arange(5), "empty": np.empty((0, 3))}

    for _ in range(2):
        arrays = cached(("key",), compute, mapped=mapped)
        forget()
    assert len(calls) == 1 and not arrays["a"].flags.writeable
    clear_cache()
    cached(("key",), compute, mapped=mapped)
    assert len(calls) == 2


def fetch_slowly(folder, log, key):
    os.environ["COMPDIST_CACHE_DIR"], before = folder, os.environ.get("COMPDIST_CACHE_DIR", "")

    def compute():
        with log.open("a") as file:
            file.write(f"{key}\n")
        time.sleep(0.1)
        return {"a": np.array([key])}

    try:
        return cached((key,), compute)["a"][0]
    finally:
        os.environ["COMPDIST_CACHE_DIR"] = before


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_concurrent_callers_share_one_computation(cold_cache, tmp_path, backend):
    log, keys = tmp_path / "log", [0, 0, 1, 1, 2, 2]
    tasks = (delayed(fetch_slowly)(str(cold_cache.parent), log, key) for key in keys)
    assert Parallel(2, backend=backend)(tasks) == keys
    assert sorted(log.read_text().split()) == ["0", "1", "2"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("mapped", [False, True])
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:4000] + b"x" + b[4001:]]
)
def test_damaged_entry_is_recomputed(cold_cache, damage, mapped):
    compute = lambda: {"a": np.arange(1000.0)}  # noqa: E731
    cached(("key",), compute, mapped=mapped)
    forget()
    [path] = cold_cache.glob("*.pkl")
    path.write_bytes(damage(path.read_bytes()))
    assert_array_equal(cached(("key",), compute, mapped=mapped)["a"], np.arange(1000.0))


def test_cache_is_bounded(cold_cache, monkeypatch):
    monkeypatch.setenv("COMPDIST_CACHE_SIZE", "200K")
    for key in range(20):
        cached((key,), lambda: {"a": np.zeros(5000)})
    assert 0 < sum(path.stat().st_size for path in cold_cache.glob("*.pkl")) < 250_000


def test_files_do_not_pile_up(cold_cache, monkeypatch):
    monkeypatch.setenv("COMPDIST_CACHE_SIZE", "40K")
    cold_cache.mkdir(parents=True)
    for left_by_killed_process in ("a.lock", "a.0.draft"):
        (cold_cache / left_by_killed_process).touch()
        os.utime(cold_cache / left_by_killed_process, (0, 0))
    for key in range(30):
        cached((key,), lambda: {"a": np.zeros(1)})
    assert {path.suffix for path in cold_cache.iterdir()} == {".pkl"}
    assert len(list(cold_cache.iterdir())) <= 11


@pytest.mark.parametrize("mapped", [False, True])
def test_full_disk_keeps_the_result_and_leaves_nothing(cold_cache, monkeypatch, mapped):
    def write_half(value, file, protocol):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.warns(RuntimeWarning, match="No space left"):
        patch.setattr(joblib if mapped else pickle, "dump", write_half)
        assert cached(("key",), lambda: {"a": np.ones(1)}, mapped=mapped)["a"] == 1
    assert cached(("key",), pytest.fail, mapped=mapped)["a"] == 1
    assert not any(cold_cache.iterdir())
    forget()
    cached(("key",), lambda: {"a": np.ones(1)}, mapped=mapped)
    assert any(cold_cache.iterdir())


def test_results_need_no_cache_folder(cold_cache):
    cold_cache.parent.touch()
    with pytest.warns(RuntimeWarning, match="COMPDIST_CACHE_DIR"):
        assert cached(("key",), lambda: {"a": np.ones(1)}, mapped=True)["a"] == 1


def test_result_past_the_size_limit_evicts_nothing(cold_cache, monkeypatch):
    monkeypatch.setenv("COMPDIST_CACHE_SIZE", "40K")
    cached(("small",), lambda: {"a": np.ones(1)})
    with pytest.warns(RuntimeWarning, match="COMPDIST_CACHE_SIZE"):
        assert cached(("large",), lambda: {"a": np.ones(10_000)}, mapped=True)["a"].all()
    forget()
    assert cached(("small",), pytest.fail)["a"] == 1


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_cache_is_private(cold_cache):
    cached(("key",), lambda: {"a": np.zeros(1)})
    assert stat.S_IMODE(cold_cache.stat().st_mode) == 0o700


def test_fingerprint_follows_parameters():
    assert fingerprint(KMeans(2)) == fingerprint(KMeans(2, verbose=1)) != fingerprint(KMeans(3))


def test_an_array_that_is_in_use_is_not_mapped_again(cold_cache):
    held = cached(("key",), lambda: {"a": np.arange(5), "b": np.ones(2)}, mapped=True)["a"]
    forget()
    assert np.shares_memory(held, cached(("key",), pytest.fail, mapped=True)["a"])
    clear_cache()
    assert_array_equal(cached(("key",), lambda: {"a": np.zeros(5)}, mapped=True)["a"], 0)
