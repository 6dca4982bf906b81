"""Download a public rated set from its pinned copy."""

from http.client import HTTPException
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import fetch_file, get_data_home
from sklearn.utils import Bunch

from sklearn_compdist.datasets._public import PUBLIC_SETS
from sklearn_compdist.datasets._ratings import load_rating_sets

_HOST = "https://raw.githubusercontent.com"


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
        "ml2010-svo" or "ks2014". Words: "simlex999", "men" or "wordsim353".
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
        If the download fails. The message says which file to put where.
    """
    if name not in PUBLIC_SETS:
        raise ValueError(f"name must be one of {', '.join(PUBLIC_SETS)}; got {name!r}.")
    origin = PUBLIC_SETS[name].origin
    url = f"{_HOST}/{origin.repository}/{origin.commit}/{origin.path}"
    folder = Path(get_data_home(data_home), "compdist_ratings")
    folder.mkdir(exist_ok=True)
    try:
        path = fetch_file(url, folder, origin.filename, origin.sha256, n_retries=n_retries)
    except (OSError, HTTPException) as error:
        raise OSError(
            f"Could not download {name}: {error}\nTo work offline, get {url} "
            f"(SHA-256 {origin.sha256}) and save it as {folder / origin.filename}."
        ) from error
    sets = load_rating_sets(path, per_rater=per_rater)
    rated = sets[name if name in sets else path.stem]
    rated.name = name
    return (rated.data, rated.target) if return_X_y else rated
