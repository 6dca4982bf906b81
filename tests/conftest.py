import os
from pathlib import Path

import pytest
from hypothesis import settings

from sklearn_compdist import CountSpace, cache_dir
from sklearn_compdist.datasets import make_corpus, make_ratings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """A folder of public data that cannot be redistributed with the project."""
    if "COMPDIST_TEST_DATA" not in os.environ:
        pytest.skip("COMPDIST_TEST_DATA is not set")
    return Path(os.environ["COMPDIST_TEST_DATA"])


@pytest.fixture(scope="session")
def corpus():
    return make_corpus().corpus


@pytest.fixture(scope="session")
def space(corpus):
    """Small enough for dense tensors of order 3."""
    return CountSpace(24, weighting="ratio").fit(corpus)


@pytest.fixture(scope="session")
def pairs():
    """Rated subject-verb-object pairs, as (X, y)."""
    return make_ratings(return_X_y=True)


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPDIST_CACHE_DIR", str(tmp_path / "cache"))
    return cache_dir()
