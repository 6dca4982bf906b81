"""From single judgements to the Bunch that every loader of ratings returns."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_compdist.phrases import Phrase


class Judgement(NamedTuple):
    """One rating of one pair."""

    first: Phrase | str
    second: Phrase | str
    rating: float
    rater: str | None = None
    high: bool | None = None


def _number(keys: Iterable[Hashable]) -> NDArray[np.intp]:
    """Number distinct keys in order of first appearance."""
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(key, len(ids)) for key in keys], dtype=np.intp)


def phrase_key(phrase: Phrase | str) -> str:
    """Text that two phrases share when they differ only in letter case or typography."""
    text = unicodedata.normalize("NFKC", str(phrase)).casefold().replace("’", "'").removesuffix(".")
    return text if isinstance(phrase, str) else f"{text}\t{phrase.grammar}"


def _head(phrase: Phrase | str) -> str:
    return (phrase if isinstance(phrase, str) else phrase.words[phrase.grammar.root]).casefold()


def to_bunch(
    judgements: Sequence[Judgement], name: str, citation: str | None, per_rater: bool
) -> Bunch:
    """Arrange judgements as arrays, with a row for each judgement or for each distinct pair."""
    first, second, ratings, raters, marks = zip(*judgements, strict=True)
    data = np.empty((len(judgements), 2), dtype=object)
    data[:, 0], data[:, 1] = first, second
    groups = _number((phrase_key(j.first), phrase_key(j.second)) for j in judgements)
    target = np.array(ratings, dtype=np.float64)
    sizes = np.bincount(groups)

    high = None
    if marks[0] is not None:
        share = np.bincount(groups, marks) / sizes
        high = np.where((share == 0) | (share == 1), share, np.nan)[groups]

    first_rows = np.unique(groups, return_index=True)[1]
    rows = slice(None) if per_rater else first_rows
    return Bunch(
        data=data[first_rows][groups[rows]],
        target=target if per_rater else np.bincount(groups, target) / sizes,
        groups=groups[rows],
        verb_groups=_number(map(_head, first))[rows],
        raters=np.array(raters) if per_rater and raters[0] is not None else None,
        high=None if high is None else high[rows],
        name=name,
        citation=citation,
    )
