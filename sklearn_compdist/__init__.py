"""Compositional distributional semantics as scikit-learn estimators."""

from importlib.metadata import version

from sklearn_compdist._cache import cache_dir, clear_cache
from sklearn_compdist.compose import (
    AdditiveComposer,
    Composer,
    CopyObjectComposer,
    CopySubjectComposer,
    KroneckerComposer,
    MultiplicativeComposer,
    PhraseTensors,
    RelationalComposer,
    TensorProductComposer,
    VerbOnlyComposer,
)
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.metrics import (
    CosineSimilarity,
    PearsonSimilarity,
    coverage_scorer,
    spearman,
    spearman_scorer,
)
from sklearn_compdist.phrases import EncodedPhrases, Phrase, PhraseEncoder
from sklearn_compdist.senses import Sense, WardPearsonSenseInducer
from sklearn_compdist.space import CountSpace, Space
from sklearn_compdist.tensors import (
    KroneckerTensor,
    PerSenseTensor,
    RelationalTensor,
    TensorBuilder,
)

__version__ = version("sklearn-compdist")

__all__ = [
    "AdditiveComposer",
    "Composer",
    "CopyObjectComposer",
    "CopySubjectComposer",
    "Corpus",
    "CosineSimilarity",
    "CountSpace",
    "EncodedPhrases",
    "KroneckerComposer",
    "KroneckerTensor",
    "MultiplicativeComposer",
    "PearsonSimilarity",
    "PerSenseTensor",
    "Phrase",
    "PhraseEncoder",
    "PhraseTensors",
    "RelationalComposer",
    "RelationalTensor",
    "Sense",
    "Space",
    "TensorBuilder",
    "TensorProductComposer",
    "VerbOnlyComposer",
    "WardPearsonSenseInducer",
    "cache_dir",
    "clear_cache",
    "coverage_scorer",
    "spearman",
    "spearman_scorer",
]
