"""Composers: each turns the word vectors of a phrase into the phrase's vector or matrix."""

from sklearn_compdist.compose._base import Composer
from sklearn_compdist.compose._categorical import (
    CopyObjectComposer,
    CopySubjectComposer,
    KroneckerComposer,
    RelationalComposer,
)
from sklearn_compdist.compose._frobenius import FrobeniusComposer, PracticalLexicalFunctionComposer
from sklearn_compdist.compose._general import FullAdditiveComposer, GeneralMultiplicativeComposer
from sklearn_compdist.compose._kintsch import KintschComposer
from sklearn_compdist.compose._mixtures import (
    AdditiveComposer,
    CircularConvolutionComposer,
    MultiplicativeComposer,
    TensorProductComposer,
    VerbOnlyComposer,
)
from sklearn_compdist.compose._nodes import Node
from sklearn_compdist.compose._pairs import ComposedPairs
from sklearn_compdist.compose._phrase_tensors import PhraseTensors
from sklearn_compdist.compose._regression import RegressionComposer
from sklearn_compdist.compose._weighted import (
    CombinedComposer,
    DilationComposer,
    WeightedAdditiveComposer,
)

__all__ = [
    "AdditiveComposer",
    "CircularConvolutionComposer",
    "CombinedComposer",
    "ComposedPairs",
    "Composer",
    "CopyObjectComposer",
    "CopySubjectComposer",
    "DilationComposer",
    "FrobeniusComposer",
    "FullAdditiveComposer",
    "GeneralMultiplicativeComposer",
    "KintschComposer",
    "KroneckerComposer",
    "MultiplicativeComposer",
    "Node",
    "PhraseTensors",
    "PracticalLexicalFunctionComposer",
    "RegressionComposer",
    "RelationalComposer",
    "TensorProductComposer",
    "VerbOnlyComposer",
    "WeightedAdditiveComposer",
]
