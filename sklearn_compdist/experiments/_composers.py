"""The composers by the names that tables print."""

from collections.abc import Callable

from sklearn.base import BaseEstimator

from sklearn_compdist.compose import (
    AdditiveComposer,
    CopyObjectComposer,
    CopySubjectComposer,
    KroneckerComposer,
    MultiplicativeComposer,
    RelationalComposer,
    VerbOnlyComposer,
)

COMPOSERS: dict[str, Callable[[], BaseEstimator]] = {
    "verb-only": VerbOnlyComposer,
    "additive": lambda: AdditiveComposer(normalize=True),
    "multiplicative": MultiplicativeComposer,
    "relational": RelationalComposer,
    "kronecker": KroneckerComposer,
    "copy-subject": CopySubjectComposer,
    "copy-object": CopyObjectComposer,
}
PAPER_MODELS = tuple(COMPOSERS)[:7]
