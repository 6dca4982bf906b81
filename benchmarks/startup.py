"""How long a new process takes to be of use."""

import os
import subprocess
import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.harness import Cost, Data, Row, best_of, isolated, run_command

_PAIR = "The show drew a crowd.", "The show attracted a crowd."


def _run_python(program: str) -> Cost:
    return best_of(5, lambda: subprocess.run([sys.executable, "-c", program], check=True))


def _first_run(*arguments: str) -> Cost:
    """With no compiled code at hand, as after installing."""
    with TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        return run_command(*arguments)


def startup(data: Data) -> Iterator[Row]:
    yield Row("compdist --help", best_of(5, lambda: run_command("--help")))
    peer = _run_python("import sklearn.pipeline")
    for names in "TextVectorizer", "*":
        program = f"from sklearn_compdist import {names}"
        yield Row(program, _run_python(program), "import sklearn.pipeline", peer)
    yield Row("compdist similarity, first run", isolated(_first_run, "similarity", *_PAIR))
    yield Row("compdist demo, first run", isolated(_first_run, "demo"))


BENCHMARKS = {"startup": startup}
