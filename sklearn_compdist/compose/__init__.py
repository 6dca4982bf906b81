"""Composers: each turns the word vectors of a phrase into the phrase's vector or matrix."""

from sklearn_compdist.compose._base import Composer
from sklearn_compdist.compose._categorical import (
    CopyObjectComposer,
    CopySubjectComposer,
    KroneckerComposer,
    RelationalComposer,
)
from sklearn_compdist.compose._mixtures import (
    AdditiveComposer,
    MultiplicativeComposer,
    TensorProductComposer,
    VerbOnlyComposer,
)
from sklearn_compdist.compose._phrase_tensors import PhraseTensors

__all__ = [
    "AdditiveComposer",
    "Composer",
    "CopyObjectComposer",
    "CopySubjectComposer",
    "KroneckerComposer",
    "MultiplicativeComposer",
    "PhraseTensors",
    "RelationalComposer",
    "TensorProductComposer",
    "VerbOnlyComposer",
]
