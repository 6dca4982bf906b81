"""From single judgements to the Bunch that every loader of ratings returns."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_compdist._arrays import number_distinct
from sklearn_compdist.phrases import Phrase
from sklearn_compdist.text import fold


class Ratings(NamedTuple):
    """Judgements by column. `pair_ids` gives each rating's place in `pairs`, in order of use."""

    pairs: Sequence[tuple[Phrase | str, Phrase | str]]
    pair_ids: NDArray[np.intp]
    values: NDArray[np.float64]
    raters: NDArray[np.object_] | None
    marks: NDArray[np.bool_] | None


def phrase_key(phrase: object) -> str:
    """What two phrases share when they differ only in letter case or typography."""
    if isinstance(phrase, Phrase):
        text, shape = " ".join(phrase.words), _shape(phrase.grammar)
    else:
        text, shape = str(phrase), ""
    return f"{fold(text).removesuffix('.')}\t{shape}"


@cache
def _shape(grammar: Hashable) -> str:
    return f"{grammar}\t"


def _head(phrase: Phrase | str) -> str:
    return fold(phrase if isinstance(phrase, str) else phrase.words[phrase.grammar.root])


def to_bunch(ratings: Ratings, name: str, citation: str | None, per_rater: bool) -> Bunch:
    """Arrange ratings as arrays, with a row for each rating or for each distinct pair."""
    keys = map(phrase_key, chain.from_iterable(ratings.pairs))
    _, group_of_pair = number_distinct(map("\t".join, zip(keys, keys, strict=True)))
    pairs = [ratings.pairs[i] for i in np.unique(group_of_pair, return_index=True)[1].tolist()]
    data = np.fromiter(chain.from_iterable(pairs), object).reshape(-1, 2)
    groups = group_of_pair[ratings.pair_ids]
    sizes = np.bincount(groups)
    rows = groups if per_rater else np.arange(len(pairs))

    high = None
    if ratings.marks is not None:
        share = np.bincount(groups, ratings.marks) / sizes
        high = np.where((share == 0) | (share == 1), share, np.nan)[rows]
    return Bunch(
        data=data[rows],
        target=ratings.values if per_rater else np.bincount(groups, ratings.values) / sizes,
        groups=rows,
        verb_groups=number_distinct(_head(first) for first, _ in pairs)[1][rows],
        raters=ratings.raters.astype(str) if per_rater and ratings.raters is not None else None,
        high=high,
        name=name,
        citation=citation,
    )
