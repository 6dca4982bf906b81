import pickle
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2_contingency
from sklearn.base import clone
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.metrics.pairwise import cosine_similarity

from sklearn_compdist import Corpus, CountSpace, _validation, clear_cache
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.exceptions import CorpusError, UnknownWordError
from sklearn_compdist.space import _counting
from sklearn_compdist.space._products import QuickMatrix
from sklearn_compdist.space._tally import NO_SKIP, TokenContexts, add, span, tally
from sklearn_compdist.space._windows import WindowBasis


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


@pytest.mark.parametrize("context, window", [("window", 1), ("window", 5), ("sentence", 999)])
@pytest.mark.parametrize("size", [70, 10_000])
def test_counts_equal_a_loop(small, context, window, size, monkeypatch, cold_cache):
    monkeypatch.setattr(_counting, "SHARD_TOKENS", size)
    monkeypatch.setattr(_counting, "_ENTRIES_PER_BLOCK", 10 * size)
    monkeypatch.setattr(_counting, "_POSITIONS_PER_BATCH", size)
    space = CountSpace(30, context=context, window=window, min_count=3, weighting="count", n_jobs=2)
    expected = slow_counts(small, space.fit(small), window)
    assert_array_equal(space.vectors_, expected)
    assert_array_equal(space.count_vectors(map(small.occurrences, space.words_)), expected)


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


@pytest.mark.parametrize("context", ["window", "dependency"])
@pytest.mark.parametrize("reducer", [None, TruncatedSVD(5)])
def test_a_word_counted_as_a_group_gets_its_own_vector(small, context, reducer):
    space = CountSpace(30, context=context, reducer=reducer).fit(small)
    assert space.count_vectors([]).shape == (0, space.vectors_.shape[1])
    assert not space.count_vectors([[]]).any()
    groups = [small.occurrences(word) for word in space.words_[:9]]
    assert_allclose(space.count_vectors(groups), space.vectors_[:9], atol=1e-4)


@pytest.mark.parametrize(
    "reducer", [TruncatedSVD(4), TruncatedSVD(4, algorithm="arpack"), NMF(4, max_iter=2000)]
)
@pytest.mark.parametrize("n_words", [None, 40])
def test_reducer_is_fitted_on_the_frequent_words(small, reducer, n_words):
    weighted = CountSpace(30).fit(small).vectors_
    expected = clone(reducer).set_params(random_state=0).fit(weighted[:n_words]).transform(weighted)
    space = CountSpace(30, reducer=reducer, reducer_words=n_words).fit(small)
    assert_allclose(space.vectors_, expected, atol=2e-2)


@pytest.mark.parametrize("context", ["window", "dependency"])
def test_vectors_do_not_depend_on_the_workers(small, context, monkeypatch, cold_cache):
    monkeypatch.setattr(_counting, "SHARD_TOKENS", 150)
    monkeypatch.setattr(_counting, "_ENTRIES_PER_BLOCK", 500)
    results = []
    for n_jobs in (1, 5):
        clear_cache()
        space = CountSpace(60, context=context, reducer=TruncatedSVD(8), n_jobs=n_jobs)
        results.append(space.fit(small).vectors_)
    assert_array_equal(*results)


@pytest.mark.parametrize("width", [1, 64, 150])
def test_quick_products_equal_dense_ones(width):
    generator = np.random.default_rng(width)
    dense = (generator.random((40, 30)) * (generator.random((40, 30)) < 0.2)).astype("f4")
    right, left = generator.random((30, width), "f4"), generator.random((width, 40), "f4")
    matrix = QuickMatrix(dense)
    assert_allclose(matrix @ right, dense @ right, rtol=1e-5)
    assert_allclose(left @ matrix, left @ dense, rtol=1e-5)
    assert_allclose(matrix @ right[:, 0], dense @ right[:, 0], rtol=1e-5)


def test_interrupted_counting_resumes(small, monkeypatch, cold_cache):
    monkeypatch.setattr(_counting, "SHARD_TOKENS", 150)
    count_shard, counted = _counting._count_shard, []

    def interrupt_once(*arguments):
        counted.append(arguments[-1])
        if len(counted) == 12:
            raise KeyboardInterrupt
        return count_shard(*arguments)

    monkeypatch.setattr(_counting, "_count_shard", interrupt_once)
    space = CountSpace(30, weighting="count")
    with pytest.raises(KeyboardInterrupt):
        space.fit(small)
    assert_array_equal(space.fit(small).vectors_, slow_counts(small, space, 5))
    CountSpace(30, weighting="ppmi").fit(small)
    shards = _counting._shards(small)
    assert counted == shards[:12] + shards[11:]


def test_a_kill_finds_the_running_total_saved(small, monkeypatch, cold_cache):
    monkeypatch.setattr(_counting, "SHARD_TOKENS", 150)
    monkeypatch.setattr(_counting, "_SECONDS_PER_CHECKPOINT", -1)
    count_shard, saved = _counting._count_shard, []

    def look_at_the_disk(*arguments):
        saved.append([joblib.load(path)[0]["n_shards"][0] for path in cold_cache.glob("*.pkl")])
        return count_shard(*arguments)

    monkeypatch.setattr(_counting, "_count_shard", look_at_the_disk)
    space = CountSpace(30, weighting="count").fit(small)
    assert (saved[7], saved[8], saved[16]) == ([], [8], [16])
    assert_array_equal(space.vectors_, slow_counts(small, space, 5))


def test_counts_past_float32_are_exact():
    contexts = TokenContexts(np.zeros(4099, np.int32), np.full(4099, span(0, 4099, NO_SKIP)))
    part = tally(contexts, np.zeros(4099, np.int32), (1, 1))
    assert part[0, 0] == 4099**2 > 2**24
    assert add([part] * 301)[0, 0] == 301 * 4099**2 > 2**32


def test_positions_past_int32_are_exact(small, tmp_path):
    """A sparse file stands for the first 2**31 tokens of a corpus."""
    gap = 2**31 + 5
    tokens = np.memmap(tmp_path / "tokens", np.int32, "w+", shape=gap + small.n_tokens)
    tokens[gap:] = small.tokens
    large = SimpleNamespace(
        sentence_starts=small.sentence_starts + gap,
        check_positions=np.asarray,
        words_at=lambda positions: small.type_words[tokens[positions]],
    )
    basis, shard = WindowBasis(np.arange(20), 5), (0, small.n_sentences)
    expected = _counting._count_shard(small, basis, 9, shard).toarray()
    assert_array_equal(_counting._count_shard(large, basis, 9, shard).toarray(), expected)
    groups = [small.occurrences(word) + gap for word in small.words[:9]]
    assert_array_equal(_counting.count_groups(large, basis, groups).toarray(), expected)


SPACY = """dog NOUN 2 nsubj, jump VERB 0 ROOT, out ADP 2 prep, of ADP 3 prep, man NOUN 7 poss,
    's PART 5 case, car NOUN 4 pobj, on ADP 2 prep, monday PROPN 8 pobj, . PUNCT 2 punct"""
UD = """dog NOUN 2 nsubj, jump VERB 0 root, out ADP 7 case, of ADP 7 case, man NOUN 7 poss,
    's PART 5 case, car NOUN 2 obl, on ADP 9 case, monday PROPN 2 obl, . PUNCT 2 punct"""


def read_parse(parse, path):
    rows = enumerate((token.split() for token in parse.split(",")), 1)
    path.write_text(
        "".join(f"{i}\t{w}\t{w}\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for i, (w, t, h, r) in rows)
    )
    return Corpus.from_conllu(path)


@pytest.mark.parametrize("parse", [SPACY, UD], ids=["spacy", "ud"])
def test_prepositions_are_collapsed_in_any_scheme(parse, tmp_path):
    corpus = read_parse(parse, tmp_path / "a.conllu")
    space = CountSpace(context="dependency", min_count=1, weighting="count").fit(corpus)
    found = {(space.words_[i], space.basis_[j]) for i, j in np.argwhere(space.vectors_ == 1)}
    arcs = [
        ("jump/VERB", "nsubj", "dog/NOUN"),
        ("jump/VERB", "prep_out", "car/NOUN"),
        ("jump/VERB", "prep_on", "monday/NOUN"),
        ("car/NOUN", "poss", "man/NOUN"),
        ("man/NOUN", "case", "'s/PART"),
    ]
    expected = {(head, f"{label}>{word}") for head, label, word in arcs}
    assert found == expected | {(word, f"{label}<{head}") for head, label, word in arcs}
    assert space.vectors_.sum() == len(found)
    without = clone(space).set_params(stop_words=["'S", "car/NOUN"]).fit(corpus).basis_
    assert without == [name for name in space.basis_ if not name.endswith(("PART", "car/NOUN"))]


def test_dependency_counts_equal_a_loop(small, monkeypatch, cold_cache):
    monkeypatch.setattr(_counting, "SHARD_TOKENS", 300)
    words = [small.words[i] for i in small.words_at(np.arange(small.n_tokens))]
    labels = [small.relation_names[i] for i in small.relations]
    heads = {i: i + int(offset) for i, offset in enumerate(small.heads) if offset}
    for i, head in list(heads.items()):
        if words[i].endswith("/PUNCT"):
            del heads[i]
        elif labels[i] == "case":
            labels[head] = f"prep_{words[i].split('/')[0]}"
            del heads[i]
        elif labels[i] == "pobj":
            labels[i], heads[i] = f"prep_{words[head].split('/')[0]}", heads.pop(head)
    pairs = Counter((words[head], f"{labels[i]}>{words[i]}") for i, head in heads.items())
    pairs += Counter((words[i], f"{labels[i]}<{words[head]}") for i, head in heads.items())
    frequencies = Counter(feature for _, feature in pairs.elements())

    space = CountSpace(200, context="dependency", min_count=1, weighting="count").fit(small)
    assert [frequencies[name] for name in space.basis_] == [
        n for _, n in frequencies.most_common(200)
    ]
    assert_array_equal(
        space.vectors_, [[pairs[w, name] for name in space.basis_] for w in space.words_]
    )


def test_dependency_contexts_need_a_parse(tmp_path):
    corpus = read_parse("dog NOUN _ _, bark VERB _ _", tmp_path / "a.conllu")
    with pytest.raises(CorpusError, match="need a dependency parse"):
        CountSpace(context="dependency", min_count=1).fit(corpus)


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
     ("shift", np.nan), ("context", "page"), ("reducer", 300), ("reducer_words", 0)],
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


def test_the_commonest_untagged_words_are_no_dimensions():
    corpus = Corpus.from_sentences([["the", f"w{i}", "of", f"w{i + 1}"] for i in range(250)])
    space = CountSpace(min_count=1).fit(corpus)
    assert set(space.words_) - set(space.basis_) == {"the/X", "of/X"}
