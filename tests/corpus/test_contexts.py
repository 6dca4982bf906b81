import sys

import numpy as np
import pytest

from sklearn_compdist.corpus import _contexts, _index


@pytest.mark.parametrize(
    ("kind", "window"),
    [("sentence", 1), ("window", 1), ("window", 4), ("window", 10**30), ("dependency", 1)],
)
def test_against_a_loop(corpus, sentences, kind, window):
    rng = np.random.default_rng(0)
    columns = rng.integers(-1, 7, len(corpus.words))
    expected = []
    for sentence in sentences:
        for i, token in enumerate(sentence, 1):
            expected.append(row := np.zeros(7))
            for j, (_, lemma, tag, head, _) in enumerate(sentence, 1):
                near = {"window": abs(i - j) <= window, "dependency": head == i or token[3] == j}
                column = columns[corpus.word_ids[f"{lemma}/{tag}"]]
                if i != j and near.get(kind, True) and column >= 0:
                    row[column] += 1

    positions = rng.permutation(corpus.n_tokens)
    counts = corpus.count_contexts(positions, columns, 7, kind=kind, window=window)
    assert counts.dtype == np.float32
    np.testing.assert_array_equal(counts.toarray(), np.array(expected)[positions])
    assert corpus.count_contexts([], columns, 7, kind=kind).shape == (0, 7)


@pytest.mark.parametrize(
    "sentence",
    [
        "sit/VERB/0/root on/ADP/3/case chair/NOUN/1/obl",
        "sit/VERB/0/ROOT on/ADP/1/prep chair/NOUN/2/pobj",
        "sit/VERB/0/ROOT on/ADP/1/ADV chair/NOUN/2/PMOD",
        "sit/VERB/0/ROOT auf/ADP/1/mo chair/NOUN/2/nk",
        "sit/VERB/0/ROOT out/ADP/1/prep of/ADP/2/prep chair/NOUN/3/pobj",
    ],
)
def test_dependency_contexts_look_through_prepositions(parse, sentence):
    corpus = parse(sentence)
    n = corpus.n_tokens
    columns = np.argsort(corpus.words_at(range(n)))  # a column per position
    expected = np.zeros((n, n))
    expected[-1, :-1] = expected[:-1, -1] = 1  # the noun is everyone's only neighbour
    counts = corpus.count_contexts(range(n), columns, n, kind="dependency")
    np.testing.assert_array_equal(counts.toarray(), expected)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"positions": [-1]}, IndexError, "Position -1"),
        ({"positions": [2]}, IndexError, "Position 2"),
        ({"positions": [0.5]}, TypeError, "integers"),
        ({"positions": [[0]]}, ValueError, "one dimension"),
        ({"columns": [0]}, ValueError, "each of the 2 words"),
        ({"n_columns": 1}, ValueError, "n_columns is 1"),
        ({"kind": "page"}, ValueError, "kind must be"),
        ({"kind": "window", "window": 0}, ValueError, "window"),
    ],
)
def test_bad_arguments(parse, change, error, cause):
    arguments = {"positions": [0, 1], "columns": [0, 1], "n_columns": 2} | change
    with pytest.raises(error, match=cause):
        parse("a/X/0/_ b/X/0/_").count_contexts(**arguments)


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
def test_positions_past_32_bits(tmp_path):
    start = 2**32 + 8

    def column(name, tail, dtype):
        with (tmp_path / name).open("wb") as file:
            file.seek(start * np.dtype(dtype).itemsize)
            file.write(np.array(tail, dtype).tobytes())
        return np.asarray(np.memmap(tmp_path / name, dtype, "r"))

    arrays = {
        "tokens": column("tokens", [1, 2, 1], np.int32),
        "places": column("places", [0, 1, 2], np.uint16),
        "type_words": np.arange(3, dtype=np.int32),
        "word_counts": np.array([start, 2, 1]),
        "index_blocks": np.array([0, start]),
        "index_keys": np.array([4, 5]),
        "index_runs": np.array([0, 2, 3]),
        "index_positions": np.array([0, 2, 1], np.uint32),
    }
    positions = _index.find_occurrences(arrays, 1)
    assert positions.tolist() == [start, start + 2]
    counts = _contexts.count_contexts(arrays, None, positions, arrays["type_words"], 3, "window", 5)
    assert counts.toarray().tolist() == [[0, 1, 1]] * 2
