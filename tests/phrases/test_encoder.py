import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture

from sklearn_compdist import CountSpace, Phrase, PhraseEncoder, WardPearsonSenseInducer
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.exceptions import UnknownWordError

SVO = "subject verb object"
DRAW = ["artist draw picture", "show draw crowd"]


def paper_encoder(space, senses=None, **options):
    senses = WardPearsonSenseInducer() if senses is None else senses
    options |= {"context": "sentence", "sense_vectors": "centroid", "temperature": 0}
    return PhraseEncoder(space=space, senses=senses, pattern=SVO, **options).fit()


def slow_contexts(corpus, space, positions):
    contexts = []
    for position in positions:
        after = np.searchsorted(corpus.sentence_starts, position, side="right")
        others = [p for p in range(*corpus.sentence_starts[after - 1 : after + 1]) if p != position]
        words = [corpus.words[i] for i in corpus.words_at(others)]
        words = [word for word in words if word.endswith(("/NOUN", "/VERB", "/ADJ", "/ADV"))]
        contexts.append(space.transform(words).mean(axis=0))
    return np.array(contexts)


def nearest_by_pearson(contexts, centroids):
    return [np.argmax([np.corrcoef(x, c)[0, 1] for c in centroids]) for x in contexts]


def test_without_senses_words_keep_their_vectors(space):
    encoded = PhraseEncoder(space=space, pattern=SVO).fit_transform(["Dogs chased cats"])
    assert_array_equal(encoded.toarray()[0], space.transform(["dog", "chase", "cat"]))
    assert (encoded.senses == -1).all()


def test_senses_are_the_clusters_of_mean_context_vectors(corpus, space):
    contexts = slow_contexts(corpus, space, corpus.occurrences("draw/VERB"))
    expected = WardPearsonSenseInducer().fit(contexts)
    senses = paper_encoder(space).lexicon_.inventory.senses("draw/VERB")
    assert adjusted_rand_score(senses.labels, expected.labels_) == 1
    assert_allclose(senses.centroids, expected.cluster_centers_, rtol=1e-4)


def test_each_word_takes_the_centroid_nearest_to_the_other_words(space):
    encoder = paper_encoder(space)
    words = ["show/NOUN", "draw/VERB", "crowd/NOUN"]
    vectors = encoder.transform(["show draw crowd"]).toarray()[0]
    for word, vector in zip(words, vectors, strict=True):
        context = space.transform([other for other in words if other != word]).mean(axis=0)
        centroids = encoder.lexicon_.inventory.senses(word).centroids
        assert_array_equal(vector, centroids[nearest_by_pearson([context], centroids)[0]])


def test_occurrences_outside_the_sample_take_the_nearest_sense(corpus, space):
    inventory = paper_encoder(space, max_contexts=60).lexicon_.inventory
    senses, positions = inventory.senses("draw/VERB"), corpus.occurrences("draw/VERB")
    expected = np.array(
        nearest_by_pearson(slow_contexts(corpus, space, positions), senses.centroids)
    )
    expected[np.isin(positions, senses.positions)] = senses.labels
    assert len(senses.positions) == 60
    assert_array_equal(inventory.label("draw/VERB", positions), expected)


def test_a_single_word_keeps_its_plain_vector(space):
    encoded = paper_encoder(space).transform([Phrase(word="draw")])
    assert_array_equal(encoded.toarray()[0], space.transform(["draw"]))


@pytest.mark.parametrize(
    "clusterer",
    [KMeans(3), BayesianGaussianMixture(n_components=4, covariance_type="diag", max_iter=500)],
)
def test_any_clusterer_tells_planted_senses_apart(corpus, clusterer):
    first, second = paper_encoder(CountSpace().fit(corpus), clusterer).transform(DRAW).senses[:, 1]
    assert first != second


class Halves(BaseEstimator):
    def fit_predict(self, X):
        return np.resize([7, -1, 3, 3], len(X))


def test_noise_belongs_to_no_sense(corpus, space):
    senses = paper_encoder(space, Halves()).lexicon_.inventory.senses("dog/NOUN")
    contexts = slow_contexts(corpus, space, senses.positions)
    assert senses.labels[:4].tolist() == [1, -1, 0, 0]
    assert_allclose(senses.centroids[1], contexts[::4].mean(axis=0), rtol=1e-4)


@pytest.mark.parametrize("clusterer", [DBSCAN(eps=1e-9, min_samples=50), KMeans(10_000)])
def test_all_noise_or_too_few_contexts_give_one_sense(space, clusterer):
    assert len(paper_encoder(space, clusterer).describe_senses("draw")) == 1


def test_described_senses_match_the_planted_ones(corpus):
    encoder = paper_encoder(CountSpace().fit(corpus), WardPearsonSenseInducer(max_senses=2))
    money, river = encoder.describe_senses("bank", n_words=12, n_examples=3)
    assert "river/NOUN" in river.context_words and "client/NOUN" in money.context_words
    assert money.size + river.size == len(corpus.occurrences("bank/NOUN"))
    assert len(river.examples) == 3 and all("bank" in text.lower() for text in river.examples)


def test_unknown_words(space):
    encoder = PhraseEncoder(space=space, pattern=SVO)
    X = [["dog chase cat", "dog chase cat"], ["dog chase cat", "dog chase snark"]]
    with pytest.raises(UnknownWordError, match="Row 1 of X: the object 'snark'"):
        encoder.fit_transform(X)
    for policy, expected in [("ignore", 0), ("mean", space.vectors_.mean(axis=0))]:
        encoded = encoder.set_params(handle_unknown=policy).fit_transform(X)
        assert_allclose(encoded.toarray()[1, 1, 2], expected, rtol=1e-5)
        assert encoded.known.tolist() == [True, False]


def test_nouns_as_adjectives_and_verbs_with_particles(space):
    encoder = PhraseEncoder(space=space).fit()
    phrases = [Phrase(adjective="football", noun="team"), Phrase(verb="draw-in", object="crowd")]
    assert_array_equal(
        encoder.transform(phrases).toarray()[:, 0], space.transform(["football", "draw"])
    )


@pytest.mark.parametrize("wrap", [np.array, tuple, iter, pd.Series, pd.DataFrame])
def test_containers(space, wrap):
    encoder = PhraseEncoder(space=space, pattern=SVO).fit()
    assert_array_equal(encoder.transform(wrap(DRAW)).toarray(), encoder.transform(DRAW).toarray())


@pytest.mark.parametrize(
    "X, message",
    [("dog", "single phrase"), ([], "no phrases"), ([["a", "b", "c"]], r"shape \(1, 3\)"),
     (["dog", np.nan], "Row 1 of X"), ([["dog"], ["dog", "cat"]], "Row 0 of X"), ([" "], "Row 0")],
)  # fmt: skip
def test_bad_input(space, X, message):
    with pytest.raises(ValueError, match=message):
        PhraseEncoder(space=space).fit_transform(X)


@pytest.mark.parametrize(
    "name, value",
    [("corpus", "folder"), ("space", "glove"), ("senses", True), ("senses", KMeans),
     ("context", "page"), ("max_contexts", 0), ("handle_unknown", "drop")],
)  # fmt: skip
def test_bad_parameters_are_named(corpus, name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        PhraseEncoder(corpus).set_params(**{name: value}).fit()


@pytest.mark.parametrize("wrap", [lambda space: space, FrozenEstimator])
def test_a_fitted_space_keeps_its_own_corpus(corpus, wrap):
    other = CountSpace(20).fit(make_corpus(3000, random_state=1).corpus)
    encoder = clone(PhraseEncoder(corpus, space=wrap(other), pattern=SVO))
    encoded = encoder.fit_transform(["dog chase cat"])
    assert_array_equal(encoded.toarray()[0], other.transform(["dog", "chase", "cat"]))
    encoder.set_params(senses=WardPearsonSenseInducer()).fit()
    sizes = [sense.size for sense in encoder.describe_senses("draw")]
    assert sum(sizes) > len(other.corpus_.occurrences("draw/VERB"))


def test_nested_keys_reach_the_default_and_a_fitted_space(corpus, space):
    for encoder in (PhraseEncoder(corpus), PhraseEncoder(space=space)):
        assert clone(encoder).set_params(space__n_basis=7).fit_transform(["dog"]).shape == (1, 1, 7)
    assert space.vectors_.shape[1] == 24
