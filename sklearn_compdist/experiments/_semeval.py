"""Sense induction on sense-tagged sentences, as in SemEval-2010 task 14."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.mixture import BayesianGaussianMixture
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from sklearn_compdist._validation import check_option
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.metrics import paired_f, v_measure
from sklearn_compdist.senses import ContextVectorizer, WardPearsonSenseInducer, cluster_by_word
from sklearn_compdist.space import CountSpace


def _mixture() -> Pipeline:
    # On hundreds of dimensions the mixture puts nearly all of a word's contexts in one component.
    mixture = BayesianGaussianMixture(
        n_components=10, covariance_type="spherical", max_iter=500, random_state=0
    )
    return Pipeline([("reduce", PCA(10, random_state=0)), ("mixture", mixture)])


_CLUSTERERS: dict[str, Callable[[], BaseEstimator]] = {
    "ward": WardPearsonSenseInducer,
    "k-means": lambda: KMeans(2, n_init=3, random_state=0),
    "mixture": _mixture,
    "average": lambda: AgglomerativeClustering(8, metric="cosine", linkage="average"),
}
SENSE_CLUSTERERS = tuple(_CLUSTERERS)


def _vectorizer(corpus: Corpus | Lexicon, preset: str) -> ContextVectorizer:
    if isinstance(corpus, Lexicon) and preset != "paper":
        return ContextVectorizer(corpus, space=corpus.named_space("best"))
    # Every setting is named, so that the scores do not follow the defaults of the space.
    counting: dict[str, Any] = {
        "context": "window",
        "window": 5,
        "min_count": 20,
        "stop_words": None,
        "shift": 1.0,
        "reducer_words": 20_000,
    }
    if preset == "paper":
        return ContextVectorizer(
            corpus,
            space=CountSpace(2000, weighting="ratio", smoothing=1.0, reducer=None, **counting),
            weighting=None,
            decay=0,
            surrounding_weight=0,
            neighbor_weight=0,
            normalize=False,
        )
    assert isinstance(corpus, Corpus)
    n_frequent = int(np.count_nonzero(corpus.word_counts >= counting["min_count"]))
    reducer = TruncatedSVD(min(300, max(1, n_frequent // 4)), n_iter=2, random_state=0)
    space = CountSpace(5000, weighting="ppmi", smoothing=0.75, reducer=reducer, **counting)
    return ContextVectorizer(corpus, space=space)


def make_sense_model(
    corpus: Corpus | Lexicon, clusterer: str = "ward", *, preset: str = "best"
) -> Pipeline:
    """Return a pipeline from sentences to senses, with the steps "contexts" and "senses".

    Parameters
    ----------
    corpus : Corpus or Lexicon
    clusterer : {"ward", "k-means", "mixture", "average"}, default="ward"
        `WardPearsonSenseInducer()`; k-means with 2 clusters; a Dirichlet-process mixture of up
        to 10 spherical Gaussians on 10 principal components; or 8 clusters by average linkage
        on cosine distance.
    preset : {"best", "paper"}, default="best"
        The defaults of `ContextVectorizer` on PPMI vectors reduced to at most 300 dimensions, or
        the space and the plain sentence means of Kartsaklis & Sadrzadeh (2013).

    Returns
    -------
    Pipeline

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import make_sense_model
    >>> make_sense_model(make_corpus().corpus, preset="paper")["senses"]
    WardPearsonSenseInducer()
    """
    check_option(clusterer, "clusterer", SENSE_CLUSTERERS)
    check_option(preset, "preset", ("best", "paper"))
    steps = [("contexts", _vectorizer(corpus, preset)), ("senses", _CLUSTERERS[clusterer]())]
    return Pipeline(steps)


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
    >>> evaluate_senses(make_sense_model(make_corpus().corpus), tagged)
    {'v_measure': 1.0, 'paired_f': 1.0, 'n_clusters': 2.0}
    """
    labels = cluster_by_word(pipeline, tagged.data)
    words = np.asarray(tagged.data, dtype=object)[:, 0]
    return {
        "v_measure": v_measure(tagged.target, labels, words=words),
        "paired_f": paired_f(tagged.target, labels, words=words),
        "n_clusters": len(set(zip(words, labels, strict=True))) / len(set(words)),
    }
