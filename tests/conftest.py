import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """A folder of public data that cannot be redistributed with the project."""
    if "COMPDIST_TEST_DATA" not in os.environ:
        pytest.skip("COMPDIST_TEST_DATA is not set")
    return Path(os.environ["COMPDIST_TEST_DATA"])
