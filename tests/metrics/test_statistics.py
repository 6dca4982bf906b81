import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import mannwhitneyu, spearmanr

from sklearn_compdist import high_low_test, human_agreement, spearman_difference, spearman_interval
from sklearn_compdist._statistics import resample_spearman
from sklearn_compdist.datasets import load_ratings
from sklearn_compdist.metrics import _agreement


def rated_pairs(seed, n_pairs=40, n_raters=6, kept=0.7):
    """Tied ratings with gaps, as (ratings, pairs, raters, each pair's true similarity)."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=n_pairs)
    is_rated = rng.random((n_pairs, n_raters)) < kept
    is_rated[:, 0] = True
    pairs, raters = np.nonzero(is_rated)
    return (truth[pairs] + rng.normal(0, 0.7, len(pairs))).round(), pairs, raters, truth


def slow_resamples(ratings, pairs, similarities, n_resamples, seed):
    n_pairs, rho = len(similarities), []
    for drawn in np.random.RandomState(seed).randint(n_pairs, size=(n_resamples, n_pairs)):
        rows = np.concatenate([np.flatnonzero(pairs == pair) for pair in drawn])
        sides = ratings[rows], similarities[pairs[rows]]
        rho.append(spearmanr(*sides).statistic if np.ptp(sides, axis=1).all() else 0)
    return np.array(rho)


@pytest.mark.parametrize("seed, n_pairs", [(0, 2), (1, 5), (2, 40), (3, 900)])
def test_weighted_ranks_equal_literal_resampling(seed, n_pairs):
    ratings, pairs, _, truth = rated_pairs(seed, n_pairs)
    models = np.array([truth, -truth.round(), np.ones(n_pairs)])
    expected = [slow_resamples(ratings, pairs, model, 40, seed) for model in models]
    assert_allclose(resample_spearman(ratings, pairs, models, 40, seed), expected, atol=1e-12)


def test_interval_and_difference_summarise_the_resamples():
    ratings, pairs, _, truth = rated_pairs(0)
    other = truth + np.random.default_rng(1).normal(0, 0.1, len(truth))
    first, second = (slow_resamples(ratings, pairs, model, 199, 7) for model in (truth, other))
    options = {"groups": pairs, "n_resamples": 199, "random_state": 7, "confidence_level": 0.8}

    rho = spearmanr(ratings, truth[pairs]).statistic
    interval = spearman_interval(ratings, truth[pairs], **options)
    assert_allclose(interval, [rho, *np.quantile(first, [0.1, 0.9]), 2 / 200])

    gap = rho - spearmanr(ratings, other[pairs]).statistic
    p = 2 * (1 + min((first <= second).sum(), (first >= second).sum())) / 200
    assert 0.01 < p < 1
    difference = spearman_difference(ratings, truth[pairs], other[pairs], **options)
    assert_allclose(difference, [gap, *np.quantile(first - second, [0.1, 0.9]), p])


def test_more_copies_of_the_ratings_do_not_narrow_the_interval():
    ratings, pairs, _, truth = rated_pairs(0)
    once = spearman_interval(ratings, truth[pairs], groups=pairs)
    ratings, pairs = np.tile(ratings, 9), np.tile(pairs, 9)
    assert_allclose(spearman_interval(ratings, truth[pairs], groups=pairs), once)
    by_rating = spearman_interval(ratings, truth[pairs], n_resamples=200)
    assert by_rating.high - by_rating.low < (once.high - once.low) / 3


def test_equally_good_models_differ_in_about_one_test_of_twenty():
    pvalues = []
    for seed in range(300):
        ratings, pairs, _, truth = rated_pairs(seed, 60)
        models = truth + np.random.default_rng(seed + 1000).normal(size=(2, 60))
        pvalues.append(
            spearman_difference(ratings, *models[:, pairs], groups=pairs, n_resamples=199).pvalue
        )
    assert 0.01 < np.mean(np.array(pvalues) <= 0.05) < 0.09


def test_models_with_the_same_ranks_do_not_differ():
    ratings, pairs, _, truth = rated_pairs(0)
    same = spearman_difference(ratings, truth[pairs], np.exp(truth[pairs]), groups=pairs)
    assert same == (0, 0, 0, 1)


@pytest.mark.parametrize(
    "options, message",
    [({"groups": ["a", "a", "b"]}, "Rows 0 and 1 are one pair"), ({"groups": [0, 1]}, "inconsis"),
     ({"groups": [0, 1, np.nan]}, "groups contains NaN"), ({"n_resamples": 0}, "n_resamples"),
     ({"confidence_level": 95}, "confidence_level")],
)  # fmt: skip
def test_bad_resampling(options, message):
    with pytest.raises(ValueError, match=message):
        spearman_interval([1, 2, 3], [1, 3, 2], **options)


def test_the_work_of_agreement_grows_as_the_raters_do(monkeypatch):
    def count_rows(n_raters):
        sizes = []
        monkeypatch.setattr(_agreement, "rank_correlation", lambda a, *_: sizes.append(len(a)) or 0)
        ratings, pairs, raters, _ = rated_pairs(0, n_raters=n_raters)
        human_agreement(ratings, groups=pairs, raters=raters)
        return sum(sizes)

    assert 4 < count_rows(400) / count_rows(100) < 6


@pytest.mark.parametrize("scale", [1, 0.375])
@pytest.mark.parametrize("n_raters", [6, 4])  # With 4, some rate a pair twice.
@pytest.mark.parametrize("seed", range(3))
def test_agreement_equals_the_literal_formula(seed, n_raters, scale):
    ratings, pairs, raters, _ = rated_pairs(seed, kept=0.4)
    ratings, raters = ratings * scale**raters, raters % n_raters
    individual, mean = [], []
    for rater in set(raters):
        own = np.flatnonzero(raters == rater)
        rows = [(ratings[row], ratings[(pairs == pairs[row]) & (raters != rater)]) for row in own]
        individual.append(spearmanr([(a, b) for a, others in rows for b in others]).statistic)
        mean.append(spearmanr([(a, others.mean()) for a, others in rows if len(others)]).statistic)
    for against, expected in [("individual", individual), ("mean", mean)]:
        found = human_agreement(ratings, groups=pairs, raters=raters.astype(str), against=against)
        assert found == pytest.approx(np.mean(expected))


def test_raters_with_no_correlation_do_not_count():
    # c shares two pairs only, and d is constant.
    ratings, pairs = [1, 2, 3, 1, 2, 3, 2, 1, 4, 4, 4, 1, 1, 1], [0, 1, 2] * 2 + [3, 4]
    pairs += [3, 4, 5] * 2
    assert human_agreement(ratings, groups=pairs, raters=list("aaabbbccdddeee")) == pytest.approx(1)
    assert np.isnan(human_agreement([1, 2, 3], groups=[0, 1, 2], raters=list("aaa")))
    with pytest.raises(ValueError, match="per_rater=True"):
        human_agreement([1, 2], groups=[0, 1], raters=None)


@pytest.mark.parametrize(
    "file, individual, mean",
    [("ML2008.txt", 0.436, 0.660), ("GS2011data.txt", 0.578, 0.739),
     ("KS2013-CoNLL.txt", 0.339, 0.575), ("emnlp2013_ml.txt", 0.505, 0.711)],
)  # fmt: skip
def test_agreement_on_the_public_sets(data_dir, file, individual, mean):
    rated = load_ratings(data_dir / "ratings" / file, per_rater=True)
    for against, expected in [("individual", individual), ("mean", mean)]:
        rho = human_agreement(
            rated.target, groups=rated.groups, raters=rated.raters, against=against
        )
        assert round(rho, 3) == expected


def test_high_and_low_leave_out_pairs_marked_both():
    highs, lows = [0.9, 0.5, 0.7, 0.7], [0.1, 0.5, 0.3]
    result = high_low_test([1, 1, 1, 1, np.nan, 0, 0, 0], [*highs, 100, *lows])
    assert_allclose(result, [0.7, 0.3, mannwhitneyu(highs, lows).pvalue])
    assert high_low_test([True, False] * 9, [0.5] * 18).pvalue == 1


@pytest.mark.parametrize(
    "high, message",
    [(None, "does not mark"), ([1, 1], "one Low"), (["high", "low"], "hold 1"), ([1, 7], "hold 1")],
)
def test_bad_marks(high, message):
    with pytest.raises(ValueError, match=message):
        high_low_test(high, [0.1, 0.2])
