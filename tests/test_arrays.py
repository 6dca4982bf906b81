import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from sklearn_compdist._arrays import distinct_rows, number_distinct


@given(st.lists(st.sampled_from("abcd")))
def test_keys_are_numbered_by_first_appearance(keys):
    distinct, places = number_distinct(iter(keys))
    assert distinct == list(dict.fromkeys(keys))
    assert [distinct[place] for place in places] == keys


@given(arrays(np.int32, (8, 4), elements=st.sampled_from([0, 1, 2**31 - 1])))
def test_distinct_rows_are_numpys_even_where_their_codes_would_overflow(rows):
    expected = np.unique(rows, axis=0, return_inverse=True)
    for ours, theirs in zip(distinct_rows(rows), expected, strict=True):
        assert_array_equal(ours, theirs)
