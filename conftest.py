"""Settings for the tests and the doctests alike."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPDIST_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
