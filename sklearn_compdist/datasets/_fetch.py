"""Download a public set from its pinned copy."""

import hashlib
import time
from collections.abc import Mapping
from http.client import HTTPException
from itertools import count
from os import PathLike
from pathlib import Path
from urllib.request import urlopen

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_compdist._output import FileKind, atomic_write
from sklearn_compdist.datasets._public import OTHER_TASKS, PUBLIC_SETS, PublicSet
from sklearn_compdist.datasets._ratings import load_rating_sets
from sklearn_compdist.datasets._task import Task
from sklearn_compdist.datasets._task_files import load_tasks

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT = 30  # Seconds of silence from the host.
_MAX_BYTES = 1 << 25  # No public file comes near it.


def fetch_ratings(
    name: str,
    *,
    per_rater: bool = False,
    return_X_y: bool = False,
    data_home: str | PathLike[str] | None = None,
    n_retries: int = 2,
) -> Bunch | tuple[NDArray[np.object_], NDArray[np.float64]]:
    """Load a public rated set, downloading it on first use.

    The file comes from a copy on GitHub that is pinned by commit and verified by checksum.
    The data belongs to its authors: cite the work in `citation`.

    Parameters
    ----------
    name : str
        Phrases: "ml2008", "gs2011", "ks2013", "ml2010-vo", "ml2010-an", "ml2010-nn",
        "ml2010-svo" or "ks2014". Words: "simlex999", "men" or "wordsim353". Sentences:
        "sick-train", "sick-test", "stsb-dev", "stsb-test" or "ellsim".
    per_rater, return_X_y : bool, default=False
        As for :func:`load_ratings`.
    data_home : path-like, default=None
        The file is kept in the subfolder ``compdist_ratings`` of this folder, which is by
        default scikit-learn's data home, ``~/scikit_learn_data``.
    n_retries : int, default=2
        How often a failed download is tried again.

    Returns
    -------
    Bunch, or the tuple (data, target)
        As from :func:`load_ratings`.

    Raises
    ------
    OSError
        If the download fails or stalls for 30 seconds. The message says which file to put where.
    """
    path = _download(name, PUBLIC_SETS, data_home, n_retries)
    sets = load_rating_sets(path, per_rater=per_rater)
    rated = sets[name if name in sets else path.stem]
    rated.name, rated.citation = name, PUBLIC_SETS[name].citation
    return (rated.data, rated.target) if return_X_y else rated


def fetch_task(
    name: str,
    *,
    labels: str | None = None,
    data_home: str | PathLike[str] | None = None,
    n_retries: int = 2,
) -> Task:
    """Load a public task, downloading it on first use as :func:`fetch_ratings` does.

    Parameters
    ----------
    name : str
        "relpron-dev", "relpron-test", "compounds", "compounds-in-context", "wic-dev", or any
        name of :func:`fetch_ratings`.
    labels : str, default=None
        A column of classes, such as SICK's "entailment_judgment".
    data_home, n_retries
        As for :func:`fetch_ratings`.

    Returns
    -------
    Task
    """
    known = PUBLIC_SETS | OTHER_TASKS
    path = _download(name, known, data_home, n_retries)
    tasks = load_tasks(path, labels=labels)
    task = tasks.get(name) or tasks[path.stem + "-in-context" * name.endswith("-in-context")]
    task.name, task.citation = name, known[name].citation
    return task


def _download(
    name: str, known: Mapping[str, PublicSet], data_home: str | PathLike[str] | None, n_retries: int
) -> Path:
    """scikit-learn's `fetch_file` would do, but it waits for ever on a silent host."""
    from sklearn.datasets import get_data_home  # slow to import

    if name not in known:
        raise ValueError(f"name must be one of {', '.join(known)}; got {name!r}.")
    origin = known[name].origin
    url = f"{_HOST}/{origin.repository}/{origin.commit}/{origin.path}"
    path = Path(get_data_home(data_home), "compdist_ratings", origin.filename)
    path.parent.mkdir(exist_ok=True)
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == origin.sha256:
        return path
    for attempt in count():
        try:
            with urlopen(url, timeout=_TIMEOUT) as response:
                content = response.read(_MAX_BYTES)
            if hashlib.sha256(content).hexdigest() != origin.sha256:
                raise OSError("the file has the wrong checksum")
            break
        except (OSError, HTTPException) as error:
            if attempt >= n_retries:
                raise OSError(
                    f"Could not download {name}: {error}\nTo work offline, get {url} "
                    f"(SHA-256 {origin.sha256}) and save it as {path}."
                ) from error
            time.sleep(1)
    with atomic_write(path, FileKind("a download", lambda _: True)) as file:
        file.write(content)
    return path
