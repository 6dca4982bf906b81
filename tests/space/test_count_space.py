import pickle
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2_contingency
from sklearn.base import clone
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_compdist import CountSpace, _validation
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.exceptions import CorpusError, UnknownWordError
from sklearn_compdist.space import _counting


@pytest.fixture(scope="module")
def small():
    return make_corpus(400).corpus


def slow_counts(corpus, space, window):
    columns = {word: column for column, word in enumerate(space.basis_)}
    counts = np.zeros((len(space.words_), len(columns)))
    for start, stop in pairwise(corpus.sentence_starts):
        words = [corpus.words[i] for i in corpus.words_at(np.arange(start, stop))]
        for i, target in enumerate(words):
            for j, context in enumerate(words):
                if 0 < abs(i - j) <= window and target in space.vocabulary_ and context in columns:
                    counts[space.vocabulary_[target], columns[context]] += 1
    return counts


@pytest.mark.parametrize("window", [1, 5])
@pytest.mark.parametrize("batch", [7, 10_000])
def test_counts_equal_a_loop(small, window, batch, monkeypatch, cold_cache):
    monkeypatch.setattr(_counting, "_POSITIONS_PER_BATCH", batch)
    monkeypatch.setattr(_counting, "_POSITIONS_PER_TASK", 50 * batch)
    space = CountSpace(30, window=window, min_count=3, weighting="count", n_jobs=2).fit(small)
    assert_array_equal(space.vectors_, slow_counts(small, space, window))


@pytest.mark.parametrize("smoothing, shift", [(1.0, 1.0), (0.75, 2.0)])
@pytest.mark.parametrize("weighting", ["ratio", "ppmi", "lmi", "log"])
def test_weights_equal_their_formulas(small, weighting, smoothing, shift):
    space = CountSpace(30, weighting=weighting, smoothing=smoothing, shift=shift).fit(small)
    counts = slow_counts(small, space, 5)
    smoothed = counts.sum(axis=0) ** smoothing
    ratio = counts / counts.sum(axis=1, keepdims=True).clip(1) / (smoothed / smoothed.sum())
    ppmi = np.log((ratio / shift).clip(1))
    expected = {"ratio": ratio, "ppmi": ppmi, "lmi": counts * ppmi, "log": np.log(1 + counts)}
    assert_allclose(space.vectors_, expected[weighting], rtol=1e-5, atol=1e-6)


def test_log_likelihood_ratio_equals_the_g_test(small):
    space = CountSpace(10, weighting="llr").fit(small)
    counts = slow_counts(small, space, 5)
    for (row, column), n in np.ndenumerate(counts[:20]):
        t, c, total = counts[row].sum(), counts[:, column].sum(), counts.sum()
        table = [[n, t - n], [c - n, total - t - c + n]]
        is_attracted = n * total > t * c
        expected = is_attracted and chi2_contingency(table, False, "log-likelihood").statistic
        assert space.vectors_[row, column] == pytest.approx(float(expected), rel=1e-4, abs=1e-6)


def test_basis_is_the_most_frequent_content_words(small):
    content = [w for w in small.words if w.endswith(("/NOUN", "/VERB", "/ADJ", "/ADV"))]
    assert CountSpace(12).fit(small).basis_ == content[:12]


def test_stop_words_leave_the_basis_and_keep_their_vectors(small):
    first = CountSpace(12).fit(small).basis_[0]
    space = CountSpace(12, stop_words=[first.split("/")[0].upper()]).fit(small)
    assert first not in space.basis_
    assert space.transform([first]).any()
    assert space.corpus_rows(small, contexts_only=True)[small.word_ids[first]] == -1


def test_min_count(small):
    space = CountSpace(min_count=10).fit(small)
    assert space.words_ == [w for w, n in zip(small.words, small.word_counts, strict=True) if n > 9]


@pytest.mark.parametrize("reducer", [None, TruncatedSVD(5)])
def test_a_word_counted_as_a_group_gets_its_own_vector(small, reducer):
    space = CountSpace(30, reducer=reducer).fit(small)
    groups = [small.occurrences(word) for word in space.words_[:9]]
    assert_allclose(space.count_vectors(groups), space.vectors_[:9], atol=1e-4)


@pytest.mark.parametrize("reducer", [TruncatedSVD(4), NMF(4, max_iter=2000)])
def test_reducer_is_applied_to_the_weighted_counts(small, reducer):
    expected = clone(reducer).set_params(random_state=0)
    expected = expected.fit_transform(CountSpace(30).fit(small).vectors_)
    assert_allclose(CountSpace(30, reducer=reducer).fit(small).vectors_, expected, atol=2e-2)


def test_nearest_neighbors_equal_sorted_cosines(space):
    row = space.find("dog")
    cosines = cosine_similarity(space.vectors_[[row]], space.vectors_)[0]
    cosines[row] = -1
    words, values = zip(*space.nearest_neighbors("dog", 5), strict=True)
    assert list(words) == [space.words_[i] for i in np.argsort(-cosines)[:5]]
    assert_allclose(values, np.sort(cosines)[::-1][:5], rtol=1e-5)


def test_words_are_found_as_people_type_them(space):
    assert space.find("Dogs") == space.find("dog/noun") == space.vocabulary_["dog/NOUN"]
    assert space.find("dog", "VERB") == -1
    with pytest.raises(UnknownWordError, match="'snark'"):
        space.transform(["dog", "snark"])
    with pytest.raises(ValueError, match="list of words"):
        space.transform("dog")


def test_fitted_space_survives_clone_and_pickles_without_vectors(corpus, tmp_path):
    saved = make_corpus(401).corpus
    saved.save(tmp_path / "corpus")
    space = CountSpace().fit(saved)
    assert_array_equal(clone(space).vectors_, space.vectors_)
    assert len(pickle.dumps(space)) < space.vectors_.nbytes / 20
    assert_array_equal(pickle.loads(pickle.dumps(space)).vectors_, space.vectors_)


@pytest.mark.parametrize(
    "name, value",
    [("n_basis", 0), ("window", 1.5), ("weighting", "tfidf"), ("stop_words", "the"),
     ("shift", np.nan), ("context", "page"), ("reducer", 300)],
)  # fmt: skip
def test_bad_parameters_are_named(small, name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        CountSpace(**{name: value}).fit(small)


def test_refusals(small, monkeypatch, cold_cache):
    with pytest.raises(CorpusError, match="min_count=9999"):
        CountSpace(min_count=9999).fit(small)
    monkeypatch.setattr(_validation, "MAX_DENSE_BYTES", 100)
    with pytest.raises(ValueError, match="past the limit"):
        CountSpace().fit(small)
