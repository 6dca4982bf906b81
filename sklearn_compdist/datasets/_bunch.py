"""From single judgements to the Bunch that every loader of ratings returns."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import chain, count
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_compdist.phrases import Phrase
from sklearn_compdist.text import fold

T = TypeVar("T", bound=Hashable)


class Judgement(NamedTuple):
    """One rating of one pair."""

    first: Phrase | str
    second: Phrase | str
    rating: float
    rater: str
    high: bool


class Ratings(NamedTuple):
    """Judgements by column. `pair_ids` gives each rating's place in `pairs`, in order of use."""

    pairs: Sequence[tuple[Phrase | str, Phrase | str]]
    pair_ids: NDArray[np.intp]
    values: NDArray[np.float64]
    raters: NDArray[np.object_] | None
    marks: NDArray[np.bool_] | None


def number(keys: Iterable[T]) -> tuple[list[T], NDArray[np.intp]]:
    """The distinct keys in order of first appearance, and the place of each key among them."""
    ids: dict[T, int] = defaultdict(count().__next__)
    places = np.fromiter(map(ids.__getitem__, keys), np.intp)
    return list(ids), places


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


def to_bunch(
    ratings: Ratings | Sequence[Judgement], name: str, citation: str | None, per_rater: bool
) -> Bunch:
    """Arrange ratings as arrays, with a row for each rating or for each distinct pair."""
    if not isinstance(ratings, Ratings):
        values, raters, marks = map(np.array, zip(*(j[2:] for j in ratings), strict=True))
        ratings = Ratings(*number(j[:2] for j in ratings), values.astype(float), raters, marks)
    keys = map(phrase_key, chain.from_iterable(ratings.pairs))
    _, group_of_pair = number(map("\t".join, zip(keys, keys, strict=True)))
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
        verb_groups=number(_head(first) for first, _ in pairs)[1][rows],
        raters=ratings.raters.astype(str) if per_rater and ratings.raters is not None else None,
        high=high,
        name=name,
        citation=citation,
    )
