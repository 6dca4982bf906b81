import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CopyObjectComposer,
    Corpus,
    CosineSimilarity,
    CountSpace,
    KroneckerComposer,
    Phrase,
    PhraseEncoder,
    PretrainedSpace,
    WardPearsonSenseInducer,
    as_space,
    clear_cache,
)
from sklearn_compdist.corpus import WordIndex
from sklearn_compdist.exceptions import CorpusError, FormatError
from sklearn_compdist.space import _vector_sources


def numbered(*words):
    """A space in which each word's first dimension is its place."""
    return PretrainedSpace([[place, 1] for place in range(len(words))], words)


def places(space, *words):
    return [int(space.vectors_[row, 0]) if (row := space.find(w)) >= 0 else None for w in words]


@pytest.fixture(scope="module")
def lemmas(space):
    """The vectors of the count space under untagged keys."""
    keys = sorted({word.rpartition("/")[0] for word in space.words_})
    return space.transform(keys), keys


@pytest.fixture(scope="module")
def homographs(tmp_path_factory):
    sentences = [
        *["artists artist NOUN 2 nsubj,drew draw VERB 0 root,maps map NOUN 2 obj"] * 3,
        *["lucky lucky ADJ 2 amod,draw draw NOUN 0 root"] * 5,
        *["better good ADJ 0 root"] * 20,
        *["better better ADJ 0 root", "found found VERB 0 root", "found find VERB 0 root"],
        *["find find VERB 0 root"] * 20,
        "founded found VERB 0 root",
    ]
    path = tmp_path_factory.mktemp("homographs") / "a.conllu"
    with path.open("w") as file:
        for sentence in sentences:
            for number, token in enumerate(sentence.split(","), 1):
                form, lemma, tag, head, label = token.split()
                print(number, form, lemma, tag, *"__", head, label, *"__", sep="\t", file=file)
            print(file=file)
    return Corpus.from_conllu(path)


def test_letter_case_and_tags_of_keys():
    space = numbered("Bush", "bush", "PARIS", "Paris", "km", "km/h").fit()
    assert places(space, "Bush", "BUSH", "paris", "Paris", "km/h", "km/s") == [0, 1, 2, 3, 5, None]
    for keys in (["a/NOUN", "a/VERB"], ["A_PROPN", "a_VERB"], ["a-n", "a-v"]):
        assert places(numbered(*keys).fit(), "a", "a/VERB", "a/NOUN", "a/ADJ") == [0, 1, 0, None]
    assert places(numbered("plan-a", "dog", "cat/X").fit(), "plan", "cat") == [None, 2]


def test_an_untagged_key_reaches_each_tagged_word(homographs):
    space = numbered("draw", "Artist", "map", "lucky", "snark").fit(homographs)
    readings = [("draw", "VERB"), ("draw", "NOUN"), ("draw", None), ("drew", None), ("draw", "ADJ")]
    names = [space.words_[space.find(*reading)] for reading in readings]
    assert names == ["draw/VERB", "draw/NOUN", "draw/NOUN", "draw/VERB", "draw"]
    assert places(space, *names, "Artists", "snark") == [0, 0, 0, 0, 0, 1, 4]
    assert [word for word, _ in space.nearest_neighbors("drew")] == [
        *("Artist", "map", "lucky", "snark")
    ]

    phrases = [Phrase(subject="lucky", verb=verb, object="snark") for verb in ("draw", "snark")]
    composed = CopyObjectComposer().fit_transform(PhraseEncoder(space=space).fit_transform(phrases))
    _, artist, map_, subject, snark = space.vectors_[:5]
    learnt = snark * map_ * (artist @ subject)
    assert_allclose(composed[0] / composed[0, 1], learnt / learnt[1])
    assert_allclose(composed[1], snark * snark * (snark @ subject))


@pytest.mark.parametrize(
    "make", [lambda: CountSpace(min_count=1), lambda: numbered("better", "good", "found", "find")]
)
def test_a_stray_lemma_gives_way_to_the_usual_reading(homographs, make):
    space = make().fit(homographs)
    readings = [("better", "ADJ"), ("Better", None), ("better/ADJ", None), ("found", "VERB")]
    names = [space.words_[space.find(*reading)] for reading in readings]
    assert names == ["good/ADJ", "good/ADJ", "better/ADJ", "found/VERB"]


def test_exported_counts_give_the_same_senses_and_tensors(corpus, space, lemmas, pairs, tmp_path):
    def predict(space):
        encoder = PhraseEncoder(corpus, space=space, senses=WardPearsonSenseInducer())
        return make_pipeline(encoder, CopyObjectComposer(), CosineSimilarity()).fit(X).predict(X)

    X = pairs[0][:6]
    space.save_word2vec(tmp_path / "counts.txt")
    assert_allclose(predict(PretrainedSpace(tmp_path / "counts.txt")), predict(space), atol=1e-5)
    # A lemma with two tags has one vector here, which moves the mean context a little.
    assert_allclose(predict(PretrainedSpace(*lemmas)), predict(space), atol=1e-4)


def test_without_a_corpus(lemmas):
    vectors = dict(zip(*lemmas[::-1], strict=True))
    encoder = PhraseEncoder(space=PretrainedSpace(*lemmas), pattern="subject verb object")
    encoded = encoder.fit_transform(["dog chase cat"])
    dog, chase, cat = map(vectors.get, ["dog", "chase", "cat"])
    assert_allclose(AdditiveComposer().fit_transform(encoded)[0], dog + chase + cat, rtol=1e-6)
    kronecker = KroneckerComposer().fit_transform(encoded).toarray()[0]
    assert_allclose(kronecker, np.outer(dog * chase, cat * chase), rtol=1e-6)
    with pytest.raises(CorpusError, match="needs a parsed corpus"):
        CopyObjectComposer().fit_transform(encoded)


def test_keyed_vectors_frames_and_as_space(space):
    keyed = KeyedVectors(2)
    keyed.add_vectors(["a", "b"], [[1, 2], [3, 4]])
    frame = pd.DataFrame(keyed.vectors, ["a", "b"])
    for given in (as_space(keyed), PretrainedSpace(frame, frame.index)):
        assert given.fit().transform(["b"]).tolist() == [[3, 4]]
    assert keyed.vectors.flags.writeable
    assert as_space(space) is as_space(FrozenEstimator(space)) is space
    with pytest.raises(TypeError, match="space must be a Space"):
        as_space("glove.txt")


@pytest.mark.parametrize("in_file", [True, False])
def test_a_search_reads_once(lemmas, pairs, tmp_path, cold_cache, monkeypatch, in_file):
    space = PretrainedSpace(*lemmas)
    if in_file:
        space.fit().save_word2vec(tmp_path / "vectors.txt")
        space = PretrainedSpace(tmp_path / "vectors.txt")
    calls = []
    for name in ("read_vectors", "_hash_file"):
        function = getattr(_vector_sources, name)
        spy = lambda *arguments, f=function: calls.append(f.__name__) or f(*arguments)  # noqa: E731
        monkeypatch.setattr(_vector_sources, name, spy)
    pipe = make_pipeline(PhraseEncoder(space=space), AdditiveComposer(), CosineSimilarity())
    GridSearchCV(pipe, {"additivecomposer__normalize": [False, True]}, cv=3).fit(*pairs)
    assert calls == (["_hash_file", "read_vectors"] if in_file else [])
    assert len({clone(space).fit().vectors_.ctypes.data for _ in range(2)}) == 1
    assert clone(space).vectors is space.vectors


def test_changes_are_seen(tmp_path):
    path = tmp_path / "vectors.txt"
    space = PretrainedSpace(path)
    for value in range(5):
        path.write_text(f"a {value} 1")
        os.utime(path, (0, 0))
        assert space.fit().vectors_[0, 0] == value
    array = np.ones((1, 2), np.float32)
    old = clone(space.set_params(vectors=array, words=["a"])).fit()
    array *= 2
    assert (clone(space).fit().vectors_[0, 0], old.vectors_[0, 0]) == (2, 1)
    assert space.fit().set_params(words=["b"]).fit().words_ == ["b"]


def test_an_edit_of_one_row_of_a_large_array_is_seen():
    array = np.ones((3000, 400), np.float32)
    space = PretrainedSpace(array, [f"w{row}" for row in range(3000)]).fit()
    array[1] = 2
    assert space.fit().vectors_[1, 0] == 2


def test_fit_on_words_without_their_corpus(corpus, lemmas):
    word_ids = np.arange(len(corpus.words))
    annotation, arrays = corpus.subset(word_ids, word_ids >= 0)
    index = WordIndex()
    index._attach_words(arrays, annotation, "the same words")
    space, expected = (PretrainedSpace(*lemmas).fit(words) for words in (index, corpus))
    assert space.words_ == expected.words_
    assert_array_equal(space.corpus_rows(index), expected.corpus_rows(corpus))
    assert PretrainedSpace(*lemmas).fit(WordIndex.empty()).words_ == lemmas[1]


def test_a_fitted_space_outlives_its_file_but_never_takes_another(tmp_path, cold_cache):
    path = tmp_path / "vectors.txt"
    path.write_text("a 1 2")
    pickled = pickle.dumps(PretrainedSpace(path).fit())
    path.unlink()
    assert clone(pickle.loads(pickled)).fit().transform(["a"]).tolist() == [[1, 2]]
    path.write_text("a 3 4")
    clear_cache()
    with pytest.raises(FormatError, match="moved or changed"):
        pickle.loads(pickled).transform(["a"])


def test_another_process_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vectors.txt").write_text("a 1 2")
    (tmp_path / "elsewhere").mkdir()
    joblib.dump([PretrainedSpace("vectors.txt").fit(), numbered("b", "a").fit()], "elsewhere/dump")
    monkeypatch.setenv("COMPDIST_CACHE_DIR", str(tmp_path / "cache"))
    code = "import joblib; print([s.fit().transform(['a']).tolist() for s in joblib.load('dump')])"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd="elsewhere", text=True)
    assert printed.strip() == "[[[1.0, 2.0]], [[1.0, 1.0]]]"


def test_export_leaves_out_the_copies_for_corpus_words(corpus, lemmas, tmp_path):
    PretrainedSpace(*lemmas).fit(corpus).save_word2vec(tmp_path / "out.bin", binary=True)
    back = PretrainedSpace(tmp_path / "out.bin").fit()
    assert back.words_ == lemmas[1]
    assert_array_equal(back.vectors_, lemmas[0])


@pytest.mark.parametrize(
    "space, message",
    [
        (PretrainedSpace(), "vectors must be"),
        (PretrainedSpace("missing.txt"), "No such file"),
        (PretrainedSpace("missing.txt", ["a"]), "words is for an array"),
        (PretrainedSpace("missing.txt", format="glove"), "format must be"),
        (PretrainedSpace([[1]]), "needs words"),
        (PretrainedSpace([[1]], "a"), "needs words"),
        (PretrainedSpace([[1]], ["a", "b"]), "each of the 2 words"),
        (PretrainedSpace([[1], [2]], ["a", "a"]), "'a' more than once"),
        (PretrainedSpace([[1]], [np.nan]), "keep_default_na"),
        (PretrainedSpace([[np.nan]], ["a"]), "vectors contains NaN"),
    ],
)
def test_bad_parameters(space, message):
    twin = clone(space)
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        twin.fit()
