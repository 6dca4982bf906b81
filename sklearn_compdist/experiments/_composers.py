"""The composers by the names that tables print."""

from collections.abc import Callable

from sklearn.base import BaseEstimator

from sklearn_compdist.compose import (
    AdditiveComposer,
    CircularConvolutionComposer,
    CombinedComposer,
    CopyObjectComposer,
    CopySubjectComposer,
    DilationComposer,
    FrobeniusComposer,
    FullAdditiveComposer,
    GeneralMultiplicativeComposer,
    KintschComposer,
    KroneckerComposer,
    MultiplicativeComposer,
    PracticalLexicalFunctionComposer,
    RegressionComposer,
    RelationalComposer,
    TensorProductComposer,
    VerbOnlyComposer,
    WeightedAdditiveComposer,
)

COMPOSERS: dict[str, Callable[[], BaseEstimator]] = {
    "verb-only": VerbOnlyComposer,
    "additive": lambda: AdditiveComposer(normalize=True),
    "multiplicative": MultiplicativeComposer,
    "relational": RelationalComposer,
    "kronecker": KroneckerComposer,
    "copy-subject": CopySubjectComposer,
    "copy-object": CopyObjectComposer,
    "weighted-additive": WeightedAdditiveComposer,
    "combined": CombinedComposer,
    "kintsch": KintschComposer,
    "dilation": DilationComposer,
    "convolution": CircularConvolutionComposer,
    "tensor-product": TensorProductComposer,
    "full-additive": FullAdditiveComposer,
    "general-multiplicative": GeneralMultiplicativeComposer,
    "regression": RegressionComposer,
    "frobenius-additive": lambda: FrobeniusComposer(combination="additive"),
    "frobenius-multiplicative": lambda: FrobeniusComposer(combination="multiplicative"),
    "frobenius-outer": lambda: FrobeniusComposer(combination="outer"),
    "practical-lexical-function": PracticalLexicalFunctionComposer,
}
PAPER_MODELS = tuple(COMPOSERS)[:7]
# These multiply vectors element by element, so they need a space with no negative entries.
PRODUCT_MODELS = (
    *PAPER_MODELS[2:],
    *("combined", "frobenius-additive", "frobenius-multiplicative", "frobenius-outer"),
    "practical-lexical-function",
)
