import datetime
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import jensenshannon
from scipy.stats import binomtest

from sklearn_compdist import Corpus, Senses
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.inventory import _shares, sense_change, sense_shares
from sklearn_compdist.plotting import SenseSharesDisplay


@pytest.fixture(scope="module")
def senses():
    """A sentence is a document. Those with one sense of "bank" are nearly all from the 2000s."""
    world = make_corpus().corpus
    found, rng = Senses(world).occurrences("bank"), np.random.default_rng(0)
    is_late = rng.random(world.n_sentences) < 0.5
    sentences = np.searchsorted(world.sentence_starts, found.positions, "right") - 1
    is_late[sentences] = (found.labels == 1) ^ (rng.random(len(sentences)) < 0.05)
    years = (1990 + 10 * is_late + rng.integers(10, size=len(is_late))).tolist()
    metadata = {
        "year": years,
        "day": [datetime.date(year, 12, 31) for year in years],
        "genre": [rng.choice(["news", "$x$", None]) for _ in years],
    }
    texts = [world.sentence(start) for start in world.sentence_starts[:-1]]
    return Senses(Corpus.from_sentences(texts, metadata=metadata))


def test_shares_count_the_concordance(senses):
    lines = senses.concordance("bank").filter(pl.col("sense") >= 0)
    genres = senses.corpus_.documents["genre"].gather(lines["document"]).to_list()
    pairs = list(zip(genres, lines["sense"], strict=True))
    table = sense_shares(senses, "bank", "genre")
    assert table["part"].unique(maintain_order=True).to_list() == ["$x$", "news"]
    for row in table.iter_rows(named=True):
        assert row["count"] == pairs.count((row["part"], row["sense"]))
        assert row["total"] == genres.count(row["part"])
        assert row["low"] < row["share"] == row["count"] / row["total"] < row["high"]
        assert row["name"] == senses["bank"].names[row["sense"]]


def test_ways_to_name_periods(senses):
    expected = sense_shares(senses, "bank", pl.col("year") // 10 * 10)
    assert expected["part"].unique().sort().to_list() == [1990, 2000]
    years = senses.corpus_.documents["year"].to_numpy()
    for by, bins in [("year", 10), ("day", 10), (years, [1990, 2000, 2010])]:
        assert sense_shares(senses, "bank", by, bins=bins).equals(expected)
    late = sense_shares(senses, "bank", "year", bins=[2000, 2009])
    assert set(late["part"]) == {2000}
    assert late["total"][0] < expected["total"][-1]


def test_one_document_gives_wilsons_interval():
    low, high = _shares._intervals(np.array([[7, 23, 0]]), 0.9)
    expected = [binomtest(k, 30).proportion_ci(0.9, "wilson") for k in (7, 23, 0)]
    assert_allclose(np.column_stack([low, high]), expected, atol=1e-12)


def bursty_documents(rng, n_documents):
    """Counts of two senses, with 30% of the first, in documents that keep to one of them."""
    sizes = rng.integers(1, 30, n_documents)
    first = rng.binomial(sizes, rng.beta(0.15, 0.35, n_documents))
    return np.column_stack([first, sizes - first])


def test_intervals_cover_the_share_in_bursty_documents():
    rng = np.random.default_rng(0)
    bounds = np.array([_shares._intervals(bursty_documents(rng, 25), 0.95) for _ in range(1000)])
    assert 0.93 < np.mean((bounds[:, 0, 0] < 0.3) & (bounds[:, 1, 0] > 0.3)) < 0.98


def test_p_values_are_uniform_in_bursty_documents_that_did_not_change():
    rng = np.random.default_rng(0)
    found = [_shares._change(*(bursty_documents(rng, n) for n in (10, 20)))[1] for _ in range(200)]
    assert 0.04 < np.mean(np.array(found) <= 0.1) < 0.16


def test_change_against_every_division_of_the_documents():
    counts = np.array([[5, 0, 1], [4, 1, 0], [4, 1, 0], [0, 3, 0], [1, 6, 2], [0, 3, 0], [2, 2, 2]])
    parts = (counts[list(rows)].sum(axis=0) for rows in combinations(range(7), 3))
    every = np.array([jensenshannon(part, counts.sum(axis=0) - part, 2) ** 2 for part in parts])
    expected = every[0] - every.mean(), np.mean(every >= every[0])
    assert_allclose(_shares._change(counts[:3], counts[3:]), expected, atol=0.015)


def test_the_word_that_changed_ranks_first(senses):
    table = sense_change(senses, ["file", "bank", "Bank"], "year", "1990..1999", range(2000, 2010))
    changed, steady = table.iter_rows(named=True)
    assert (changed["word"], changed["p_value"]) == ("bank/X", 0.001)
    assert changed["score"] > 0.3 > 0.02 > steady["score"]
    late = sense_shares(senses, "bank", "year", bins=10).filter(part=2000)
    assert changed["gained"] == late.sort("share")["name"][-1] != changed["lost"]
    assert changed["n_second"] == late["total"][0]
    assert sense_change(senses, ["file", "bank"], "day", "1990..1999", "2000..2009").equals(table)


def test_a_word_that_one_part_lacks_has_no_score(senses):
    owners = set(senses.concordance("bank")["document"])
    by = [number in owners for number in senses.corpus_.documents["document"]]
    [row] = sense_change(senses, ["bank"], by, True, False).iter_rows(named=True)
    assert (row["score"], row["n_second"]) == (None, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: sense_shares(s, "bank", "era"), "no column 'era'. They have: document, year"),
        (lambda s: sense_shares(s, "bank", [1, 2]), "by gives 2 values for"),
        (lambda s: sense_shares(s, "bank", "genre", bins=10), "bins is for numbers and dates"),
        (lambda s: sense_shares(s, "bank", "year", bins=0), "bins must be"),
        (lambda s: sense_shares(s, "bank", "year", bins=[1, 2]), "in no document"),
        (lambda s: sense_shares(s, "bank", "year", confidence_level=95), "confidence_level"),
        (lambda s: sense_change(s, ["bank"], "genre", "news", "verse"), r"holds \$x\$, news\."),
        (lambda s: sense_change(s, ["bank"], "year", "old", 2000), "No document has 'old'"),
        (lambda s: sense_change(s, ["bank"], "year", "1990..2000", 2000), "share .* documents"),
        (lambda s: sense_change(s, "bank", "year", 1990, 2000), "list of words"),
    ],
)
def test_bad_input(senses, call, message):
    with pytest.raises(ValueError, match=message):
        call(senses)


@pytest.mark.parametrize("by", ["year", "day", "genre"])
def test_display(senses, by):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    display = SenseSharesDisplay.from_estimator(senses, "bank", by)
    display.figure_.canvas.draw()
    pyplot.close(display.figure_)
    table = sense_shares(senses, "bank", by)
    assert list(display.lines_) == list(range(len(senses["bank"].names)))
    for sense, line in display.lines_.items():
        assert_allclose(line.get_ydata(), table.filter(sense=sense)["share"])
