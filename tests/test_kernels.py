import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_compdist import _bytes, _kernels
from sklearn_compdist._kernels import Kernel, kernel
from sklearn_compdist.text import Interner, as_data, guess_parse, is_punctuation, scan_text

PIECES = ["Dr", "dog", "e.g", "1,000", "é", "猫", "internationalisation", *" \n\r.?\"“”'-,\0\ud800"]


def both_ways(job):
    """The results with every kernel run as Python, and with every kernel compiled."""
    plain = Kernel(job, None, {}).plain()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_kernels, "_MIN_SECONDS", np.inf)
        return plain, job()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_text_is_read_alike_by_plain_and_compiled_kernels(text, pretokenized):
    def read():
        data, forms = as_data(text), Interner(2, 4)
        scan = scan_text(data, "wrapped", pretokenized)
        ids = forms.add(data, scan.starts, scan.stops)
        parse = guess_parse(list(forms.table()), ids[:5], [0])
        return *scan, ids, is_punctuation(forms.table()), *parse

    np.testing.assert_equal(*both_ways(read))


def test_a_table_begun_in_plain_python_serves_compiled_code():
    data, forms = as_data("a dog of some internationalisation"), Interner()
    scan = scan_text(data, "lines", False)
    plain, compiled = both_ways(lambda: forms.add(data, scan.starts, scan.stops).tolist())
    assert plain == compiled == [0, 1, 2, 3, 4]


@kernel
def look(data, start):
    _bytes.prefetch(data, start + 10**6)
    masks = _bytes.block_masks(data, start)
    return _bytes.load_word(data, start), masks, _bytes.lowest_bit(masks[1]), _bytes.lowest_bit(0)


def test_intrinsics_follow_their_definitions():
    data = np.random.default_rng(0).choice(np.uint8([9, 10, 97, 200]), 200)
    for start in range(100):
        assert look.plain(data, start) == look.compiled(data, start)


def test_a_kernel_is_compiled_once_its_calls_add_up():
    # Python's integers grow where compiled ones wrap round.
    def square(number):
        return number * number

    square = kernel(square, plain_seconds=lambda number: 0.4)
    assert [square(2**32) for _ in range(4)] == [2**64, 2**64, 0, 0]


def test_a_kernel_is_pickled_by_name():
    from sklearn_compdist.text._scanner import _scan

    assert _scan.compiled and pickle.loads(pickle.dumps(_scan)) is _scan


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        (
            "from sklearn_compdist.cli import main\ntry: main(['--help'])\nexcept SystemExit: pass",
            "numpy",
        ),
        ("from sklearn_compdist import *", "numba"),
        (
            "from sklearn_compdist.text import guess_parse, tokenize\n"
            "tokens = tokenize(['The dog bit the man.'])\n"
            "guess_parse(tokens.forms, tokens.ids, tokens.sentence_starts)",
            "numba",
        ),
    ],
)
def test_small_jobs_leave_slow_libraries_alone(program, unwanted):
    check = f"{program}\nimport sys\nassert {unwanted!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
