"""Compositional distributional semantics as scikit-learn estimators."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

# At run time a name is imported when it is first asked for, so that the command starts quickly.
if TYPE_CHECKING:
    from sklearn_compdist._cache import cache_dir, clear_cache
    from sklearn_compdist.bundle import load_bundle, save_bundle
    from sklearn_compdist.compose import (
        AdditiveComposer,
        CircularConvolutionComposer,
        CombinedComposer,
        Composer,
        CopyObjectComposer,
        CopySubjectComposer,
        DilationComposer,
        FrobeniusComposer,
        FullAdditiveComposer,
        GeneralMultiplicativeComposer,
        KintschComposer,
        KroneckerComposer,
        MultiplicativeComposer,
        Node,
        PhraseTensors,
        PracticalLexicalFunctionComposer,
        RegressionComposer,
        RelationalComposer,
        TensorProductComposer,
        VerbOnlyComposer,
        WeightedAdditiveComposer,
    )
    from sklearn_compdist.corpus import Corpus
    from sklearn_compdist.inventory import Senses
    from sklearn_compdist.lexicon import Lexicon
    from sklearn_compdist.metrics import (
        AlignmentSimilarity,
        ConfusionSimilarity,
        CosineSimilarity,
        Estimate,
        HighLow,
        PairFeatures,
        PearsonSimilarity,
        Similarity,
        SubstitutionSimilarity,
        TransformerSimilarity,
        coverage_scorer,
        high_low_test,
        human_agreement,
        paired_f,
        paired_f_scorer,
        spearman,
        spearman_difference,
        spearman_interval,
        spearman_scorer,
        v_measure,
        v_measure_scorer,
    )
    from sklearn_compdist.phrases import (
        DistilledSpace,
        Embedder,
        EncodedPhrases,
        Phrase,
        PhraseEncoder,
        StaticEmbedder,
        TextVectorizer,
        TransformerEmbedder,
        TransformerSpace,
        Trees,
    )
    from sklearn_compdist.senses import (
        ContextVectorizer,
        Sense,
        SenseInducer,
        WardPearsonSenseInducer,
        cluster_by_word,
    )
    from sklearn_compdist.space import CountSpace, JoinedSpace, PretrainedSpace, Space, as_space
    from sklearn_compdist.tensors import (
        KroneckerTensor,
        PerSenseTensor,
        RegressionTensor,
        RelationalTensor,
        TensorBuilder,
    )

# Where the names are looked for, from the lowest layer up.
_HOMES = "_cache corpus space senses tensors lexicon phrases compose metrics bundle inventory"

__all__ = [
    "AdditiveComposer",
    "AlignmentSimilarity",
    "CircularConvolutionComposer",
    "CombinedComposer",
    "Composer",
    "ConfusionSimilarity",
    "ContextVectorizer",
    "CopyObjectComposer",
    "CopySubjectComposer",
    "Corpus",
    "CosineSimilarity",
    "CountSpace",
    "DilationComposer",
    "DistilledSpace",
    "Embedder",
    "EncodedPhrases",
    "Estimate",
    "FrobeniusComposer",
    "FullAdditiveComposer",
    "GeneralMultiplicativeComposer",
    "HighLow",
    "JoinedSpace",
    "KintschComposer",
    "KroneckerComposer",
    "KroneckerTensor",
    "Lexicon",
    "MultiplicativeComposer",
    "Node",
    "PairFeatures",
    "PearsonSimilarity",
    "PerSenseTensor",
    "Phrase",
    "PhraseEncoder",
    "PhraseTensors",
    "PracticalLexicalFunctionComposer",
    "PretrainedSpace",
    "RegressionComposer",
    "RegressionTensor",
    "RelationalComposer",
    "RelationalTensor",
    "Sense",
    "SenseInducer",
    "Senses",
    "Similarity",
    "Space",
    "StaticEmbedder",
    "SubstitutionSimilarity",
    "TensorBuilder",
    "TensorProductComposer",
    "TextVectorizer",
    "TransformerEmbedder",
    "TransformerSimilarity",
    "TransformerSpace",
    "Trees",
    "VerbOnlyComposer",
    "WardPearsonSenseInducer",
    "WeightedAdditiveComposer",
    "as_space",
    "cache_dir",
    "clear_cache",
    "cluster_by_word",
    "coverage_scorer",
    "high_low_test",
    "human_agreement",
    "load_bundle",
    "paired_f",
    "paired_f_scorer",
    "save_bundle",
    "spearman",
    "spearman_difference",
    "spearman_interval",
    "spearman_scorer",
    "v_measure",
    "v_measure_scorer",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("sklearn-compdist")
    if name in __all__:
        for home in _HOMES.split():
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return globals().setdefault(name, getattr(module, name))
    elif name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "__version__"})
