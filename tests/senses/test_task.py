import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.mixture import BayesianGaussianMixture
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from sklearn_compdist import (
    ContextVectorizer,
    Corpus,
    CountSpace,
    Phrase,
    PhraseEncoder,
    WardPearsonSenseInducer,
    cluster_by_word,
    paired_f_scorer,
    v_measure_scorer,
)
from sklearn_compdist.experiments import (
    SENSE_CLUSTERERS,
    evaluate_senses,
    make_sense_model,
)

pytestmark = pytest.mark.filterwarnings("ignore:The default value of `copy`:FutureWarning")


@pytest.fixture(scope="module")
def tagged(corpus):
    """Sentences of two unrelated verbs, with both replaced by one made-up word."""
    rows, senses = [], []
    for name, pair in {"blick": ("sketch", "withdraw"), "wug": ("attract", "sketch")}.items():
        for verb in pair:
            word = f"{verb}/VERB"
            for position in corpus.occurrences(word)[:25]:
                tokens = [name if word in corpus.find(t) else t for t in corpus.sentence(position)]
                rows.append((name, " ".join(tokens)))
                senses.append(verb)
    return Bunch(data=np.array(rows, dtype=object), target=np.array(senses))


@pytest.fixture(scope="module")
def pipe(corpus):
    steps = [("contexts", ContextVectorizer(corpus)), ("senses", WardPearsonSenseInducer())]
    return Pipeline(steps)


@pytest.mark.parametrize("clusterer", SENSE_CLUSTERERS)
def test_named_models_find_planted_senses(corpus, tagged, clusterer):
    scores = evaluate_senses(make_sense_model(corpus, clusterer), tagged)
    assert scores["v_measure"] > 0.35
    assert 2 <= scores["n_clusters"] <= 10


def test_words_are_clustered_apart_in_any_order(pipe, tagged):
    interleaved = np.arange(100).reshape(2, 50).T.ravel()
    expected = np.concatenate([pipe.fit_predict(rows) for rows in np.split(tagged.data, 2)])
    assert_array_equal(cluster_by_word(pipe, tagged.data[interleaved]), expected[interleaved])


def test_an_untagged_corpus(corpus, pipe, tagged):
    plain = Corpus.from_sentences([corpus.sentence(i) for i in corpus.sentence_starts[:6000]])
    pipe = clone(pipe).set_params(contexts__corpus=plain, senses=KMeans(2, random_state=0))
    assert v_measure_scorer(pipe, tagged.data, tagged.target) > 0.5


def test_too_few_and_empty_sentences(pipe):
    average = AgglomerativeClustering(2, metric="cosine", linkage="average")
    pipe = Pipeline([pipe.steps[0], ("senses", average)])
    texts = ["Shows draw crowds", "draw", "Artists draw pictures", "Artists draw portraits"]
    X = [*(("draw", text) for text in texts), ("dog", "Dogs chase cats"), ("cat", "cat")]
    assert cluster_by_word(pipe, X).tolist() == [1, 0, 0, 0, 0, 0]


def test_search_over_held_out_words(pipe, tagged):
    search = GridSearchCV(
        pipe,
        {"senses": [KMeans(1), WardPearsonSenseInducer()]},
        scoring={"v": v_measure_scorer, "f": paired_f_scorer},
        refit="v",
        cv=GroupKFold(2),
    ).fit(tagged.data, tagged.target, groups=tagged.data[:, 0])
    assert search.best_index_ == 1
    assert search.cv_results_["mean_test_v"][0] == 0
    assert search.cv_results_["mean_test_f"][0] == pytest.approx(2 * 600 / (600 + 1225))
    assert v_measure_scorer(search, tagged.data, tagged.target) == pytest.approx(search.best_score_)


def test_a_bare_clusterer_is_refused(tagged):
    with pytest.raises(TypeError, match="Expected a Pipeline"):
        cluster_by_word(KMeans(2), tagged.data)


@pytest.mark.parametrize(
    "clusterer",
    [
        KMeans(3),
        HDBSCAN(min_cluster_size=15),
        BayesianGaussianMixture(n_components=5, covariance_type="diag"),
    ],
    ids=lambda clusterer: type(clusterer).__name__,
)
def test_the_encoder_takes_any_clusterer(corpus, clusterer):
    space = CountSpace(100, weighting="ppmi", reducer=None)
    encoder = PhraseEncoder(corpus, space=space, senses=clusterer, max_contexts=400)
    phrases = [
        Phrase(subject="artist", verb="draw", object="picture"),
        Phrase(subject="show", verb="draw", object="crowd"),
    ]
    sketch, attract = encoder.fit_transform(phrases).senses[:, 1]
    assert sketch != attract
