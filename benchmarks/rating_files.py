"""Reading rating files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Data, Row, best_of
from sklearn_compdist import Phrase
from sklearn_compdist.datasets import load_ratings

# The roles of each set's columns, for its two phrases.
_GS2011 = [
    {"subject": "subject", "verb": verb, "object": "object"} for verb in ("verb", "landmark")
]
_OWN = [{role: f"{role}{side}" for role in ("subject", "verb", "object")} for side in "12"]


def _with_pandas(
    path: Path, separator: str, sides: list[dict[str, str]], rating: str
) -> tuple[np.ndarray, np.ndarray]:
    """The same X and y, by someone who knows the file's layout and checks nothing."""
    columns = list(dict.fromkeys(column for side in sides for column in side.values()))
    table = pd.read_csv(path, sep=separator, keep_default_na=False)
    means = table.groupby(columns, sort=False, as_index=False)[rating].mean()
    X = [
        [Phrase(**{role: row[column] for role, column in side.items()}) for side in sides]
        for row in means.to_dict("records")
    ]
    return np.array(X), means[rating].to_numpy()


def _write_survey(path: Path, n_pairs: int, n_raters: int) -> Path:
    rng = np.random.default_rng(0)
    columns = [column for side in _OWN for column in side.values()]
    words = np.char.add("word", rng.integers(2000, size=(n_pairs, 6)).astype(str))
    table = pd.DataFrame(np.tile(words, (n_raters, 1)), columns=columns)
    table["rater"] = np.repeat(np.arange(n_raters), n_pairs)
    table["rating"] = rng.integers(1, 8, len(table))
    table.to_csv(path, index=False)
    return path


def rating_files(data: Data) -> Iterator[Row]:
    survey = _write_survey(data.scratch / "survey.csv", n_pairs=10_000, n_raters=10)
    for job, path, layout in [
        ("gs2011", data.ratings / "GS2011data.txt", (" ", _GS2011, "input")),
        ("100,000 ratings of 10,000 pairs", survey, (",", _OWN, "rating")),
    ]:
        ours = partial(load_ratings, path, return_X_y=True)
        peer = partial(_with_pandas, path, *layout)
        for found, expected in zip(ours(), peer(), strict=True):
            np.testing.assert_array_equal(found, expected)
        yield Row(f"load {job}", best_of(5, ours), "pandas", best_of(5, peer))


BENCHMARKS = {"rating-files": rating_files}
