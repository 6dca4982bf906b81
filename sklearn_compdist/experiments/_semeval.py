"""Sense induction on sense-tagged sentences, as in SemEval-2010 task 14."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import BayesianGaussianMixture
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from sklearn_compdist._validation import check_option
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.inventory import sense_vectorizer
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.metrics import paired_f, v_measure
from sklearn_compdist.senses import (
    ContextVectorizer,
    SenseInducer,
    WardPearsonSenseInducer,
    cluster_by_word,
)
from sklearn_compdist.space import CountSpace


def _mixture() -> Pipeline:
    # On hundreds of dimensions the mixture puts nearly all of a word's contexts in one component.
    mixture = BayesianGaussianMixture(
        n_components=10, covariance_type="spherical", max_iter=500, random_state=0
    )
    return Pipeline([("reduce", PCA(10, random_state=0)), ("mixture", mixture)])


_CLUSTERERS: dict[str, Callable[[], BaseEstimator]] = {
    "auto": SenseInducer,
    "ward": WardPearsonSenseInducer,
    "k-means": lambda: KMeans(2, n_init=3, random_state=0),
    "mixture": _mixture,
    "average": lambda: AgglomerativeClustering(8, metric="cosine", linkage="average"),
}
SENSE_CLUSTERERS = tuple(_CLUSTERERS)


def _paper_vectorizer(corpus: Corpus | Lexicon | None) -> ContextVectorizer:
    # Every setting is named, so that the scores do not follow the defaults of the space.
    space = CountSpace(
        2000,
        context="window",
        window=5,
        min_count=20,
        stop_words=None,
        weighting="ratio",
        smoothing=1.0,
        shift=1.0,
        reducer=None,
    )
    return ContextVectorizer(
        corpus,
        space=space,
        weighting=None,
        decay=0,
        surrounding_weight=0,
        neighbor_weight=0,
        normalize=False,
    )


def make_sense_model(
    corpus: Corpus | Lexicon | None = None,
    clusterer: str | None = None,
    *,
    preset: str = "best",
    embedder: Any = None,
) -> Pipeline:
    """Return a pipeline from sentences to senses, with the steps "contexts" and "senses".

    Parameters
    ----------
    corpus : Corpus or Lexicon, default=None
        None means the built-in "english".
    clusterer : {"auto", "ward", "k-means", "mixture", "average"}, default=None
        `SenseInducer()`; `WardPearsonSenseInducer()`; k-means with 2 clusters; a Dirichlet-process
        mixture of up to 10 spherical Gaussians on 10 principal components; or 8 clusters by
        average linkage on cosine distance. None is "auto", or "ward" for the paper's preset.
    preset : {"best", "paper"}, default="best"
        The context vectors of `Senses`, or the space and the plain sentence means of
        Kartsaklis & Sadrzadeh (2013).
    embedder : TransformerEmbedder or str, default=None
        A transformer, or the name of one, whose vectors are joined with the counts.

    Returns
    -------
    Pipeline

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import make_sense_model
    >>> make_sense_model(make_corpus().corpus)["senses"]
    SenseInducer()
    """
    check_option(preset, "preset", ("best", "paper"))
    check_option(clusterer, "clusterer", (*SENSE_CLUSTERERS, None))
    if preset == "best":
        contexts, usual = sense_vectorizer(corpus, embedder=embedder), "auto"
    elif embedder is None:
        contexts, usual = _paper_vectorizer(corpus), "ward"
    else:
        raise ValueError("The preset 'paper' uses counts alone, and takes no embedder.")
    return Pipeline([("contexts", contexts), ("senses", _CLUSTERERS[clusterer or usual]())])


def evaluate_senses(pipeline: Pipeline, tagged: Bunch) -> dict[str, float]:
    """Induce the senses of each word of a sense-tagged set, and score them.

    Parameters
    ----------
    pipeline : Pipeline
        Such as one from `make_sense_model`.
    tagged : Bunch
        With `data` and `target`, as from `load_semeval2010`.

    Returns
    -------
    dict
        `v_measure` and `paired_f`, from 0 to 1, and `n_clusters`, the plain mean over the words.

    Examples
    --------
    >>> from sklearn.utils import Bunch
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import evaluate_senses, make_sense_model
    >>> sentences = ["Artists draw pictures.", "Artists draw portraits.", "Shows draw crowds."]
    >>> tagged = Bunch(data=[("draw", text) for text in sentences], target=[1, 1, 2])
    >>> evaluate_senses(make_sense_model(make_corpus().corpus, "ward"), tagged)
    {'v_measure': 1.0, 'paired_f': 1.0, 'n_clusters': 2.0}
    """
    labels = cluster_by_word(pipeline, tagged.data)
    words = np.asarray(tagged.data, dtype=object)[:, 0]
    return {
        "v_measure": v_measure(tagged.target, labels, words=words),
        "paired_f": paired_f(tagged.target, labels, words=words),
        "n_clusters": len(set(zip(words, labels, strict=True))) / len(set(words)),
    }
