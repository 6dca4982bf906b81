import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.preprocessing import normalize

from sklearn_compdist import CountSpace, JoinedSpace

PARTS = [CountSpace(30), CountSpace(20, context="dependency", min_count=100)]


@pytest.mark.parametrize("whiten", [0, 0.5])
def test_equals_the_formula(corpus, whiten):
    joined = JoinedSpace(PARTS, whiten=whiten).fit(corpus)
    tables = [clone(part).fit(corpus).transform(joined.words_).astype(float) for part in PARTS]
    parts = [normalize(table / np.linalg.norm(table, axis=0) ** whiten) for table in tables]
    assert len(joined.words_) == np.count_nonzero(corpus.word_counts >= 100)
    assert_allclose(joined.vectors_, normalize(np.hstack(parts)), atol=1e-6)


def test_a_word_counted_as_a_group_gets_its_own_vector(corpus):
    space = JoinedSpace().fit(corpus)
    counted = space.count_vectors([corpus.occurrences("draw/VERB")])
    assert_allclose(counted, clone(space).transform(["draw/VERB"]), atol=1e-4)


@pytest.mark.parametrize("name, value", [("spaces", []), ("spaces", CountSpace()), ("whiten", 2)])
def test_bad_parameters_are_named(corpus, name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        JoinedSpace(**{name: value}).fit(corpus)
