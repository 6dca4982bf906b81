import copy
import errno
import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile

import joblib
import numpy as np
import pytest
from filelock import FileLock
from sklearn.base import clone

from sklearn_compdist.corpus import Corpus, _storage
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.exceptions import CorpusError, FormatError

OTHER = "1\tother\t_\t_\t_\t_\t0\t_\t_\t_\n"


@pytest.fixture
def path(tmp_path, read, text):
    read(text, output=tmp_path / "saved")
    return tmp_path / "saved"


def run(code, *arguments):
    start = "import os, sys, joblib; from sklearn_compdist.corpus import Corpus, _storage\n"
    return subprocess.run([sys.executable, "-c", start + code, *arguments], check=False).returncode


def test_save_and_load(tmp_path, read, text, corpus):
    read(text).save(tmp_path / "new" / "corpus")
    loaded = Corpus.load(tmp_path / "new" / "corpus")
    assert loaded == corpus
    assert hash(loaded) == hash(corpus)
    np.testing.assert_array_equal(loaded.occurrences("w2/VERB"), corpus.occurrences("w2/VERB"))
    assert type(loaded.tokens) is np.ndarray
    assert not loaded.tokens.flags.writeable


@pytest.mark.parametrize(("old", "new"), [("w1s", "W1s"), ("amod", "nmod"), ("ADJ", "ADV")])
def test_fingerprint_follows_the_content(read, text, corpus, old, new):
    assert read(text.replace(old, new)) != corpus


def test_replacing_a_corpus(path, read, corpus):
    (path / "notes.txt").write_text("mine")
    old = Corpus.load(path)
    old.save(path)
    read(OTHER).save(path)
    assert Corpus.load(path).n_tokens == 1
    assert len(list(path.glob("columns-*"))) == 1
    assert (path / "notes.txt").read_text() == "mine"
    np.testing.assert_array_equal(old.tokens, corpus.tokens)


@pytest.mark.parametrize("name", ["target", "target/thesis.tex", "target/manifest.json"])
def test_never_replaces_other_files(tmp_path, read, name):
    file = tmp_path / name
    file.parent.mkdir(exist_ok=True)
    file.write_text("{}")
    with pytest.raises(CorpusError, match="exists and is not a saved corpus"):
        read(OTHER, output=tmp_path / "target")
    assert file.read_text() == "{}"
    assert list(file.parent.iterdir()) == [file]
    with pytest.raises(CorpusError, match="not a saved corpus"):
        Corpus.load(tmp_path / "target")


def test_failed_write_changes_nothing(path, read, corpus, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = set(path.parent.rglob("*"))
    monkeypatch.setattr(os, "fsync", full_disk)
    for target in (path, path.parent / "new"):
        with pytest.raises(OSError, match="No space"):
            read(OTHER).save(target)
        with pytest.raises(FormatError):
            read("not CoNLL-U", output=target)
    assert set(path.parent.rglob("*")) == before
    assert Corpus.load(path) == corpus


def test_killed_write(path, read, corpus):
    other, new = path.parent / "other", path.parent / "new"
    read(OTHER, output=other)
    for target in (path, new):
        code = "os.fsync = lambda _: os._exit(9); Corpus.load(sys.argv[1]).save(sys.argv[2])"
        assert run(code, other, target) == 9
    assert Corpus.load(path) == corpus
    with pytest.raises(CorpusError, match="did not finish"):
        Corpus.load(new)
    read(OTHER, output=new)
    assert len(list(new.glob("columns-*"))) == 1


def test_one_writer_at_a_time(path, read):
    with FileLock(path / "compdist.lock"), pytest.raises(CorpusError, match="Another process"):
        read(OTHER, output=path)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("tokens.bin", None, "tokens.bin is missing"),
        ("heads.bin", lambda data: data[:-2], r"heads.bin has \d+ bytes instead"),
        ("index_positions.bin", lambda data: data[::-1], "index_positions.bin has changed"),
        ("manifest.json", lambda data: data[:100], "not valid JSON"),
        ("manifest.json", lambda data: data.replace(b"nsubj", b"obj"), "json has changed"),
        ("manifest.json", lambda data: data.replace(b'"size"', b'"x"'), "json has changed"),
        ("manifest.json", lambda data: data.replace(b'"format": 2', b'"format": 3'), "format 3"),
    ],
)
def test_damage_is_reported(path, read, text, name, change, cause):
    [file] = path.rglob(name)
    if change is None:
        file.unlink()
    else:
        file.write_bytes(change(file.read_bytes()))
        os.utime(file, (0, 0))  # the clock may not have ticked since the save
    with pytest.raises(CorpusError, match=cause):
        Corpus.load(path)
    assert read(text, output=path) == Corpus.load(path)


def test_only_files_with_another_mtime_are_hashed(path, corpus, monkeypatch):
    copied = shutil.copytree(path, path.parent / "copy", copy_function=shutil.copy)
    assert Corpus.load(copied) == corpus
    monkeypatch.delattr(_storage, "_checksum")
    assert Corpus.load(path) == corpus


def test_copies_are_the_same_object(corpus):
    assert clone(corpus) is copy.copy(corpus) is copy.deepcopy(corpus) is corpus
    assert pickle.loads(pickle.dumps(corpus)) is corpus


def test_saved_corpus_pickles_as_its_path(tmp_path, read, text, monkeypatch):
    corpus = read(text)
    monkeypatch.chdir(tmp_path)
    corpus.save("here")
    pickled = pickle.dumps(corpus)
    monkeypatch.chdir(tmp_path.parent)
    assert len(pickled) < 500
    assert pickle.loads(pickled) is corpus
    read(OTHER, output=tmp_path / "here")
    with pytest.raises(CorpusError, match="has changed since"):
        pickle.loads(pickled)
    (tmp_path / "here").rename(tmp_path / "there")
    with pytest.raises(CorpusError, match="moved or deleted"):
        pickle.loads(pickled)


def test_unsaved_corpus_reaches_workers_as_memory_maps(corpus):
    def visit(corpus):
        return corpus._store.arrays["tokens"].filename, corpus.find("w1s"), corpus

    [(file, words, returned)] = joblib.Parallel(2)([joblib.delayed(visit)(corpus)])
    assert str(file) == str(corpus._store.arrays["tokens"].filename)
    assert words == corpus.find("w1s")
    assert returned is corpus


def test_corpus_made_in_a_worker(tmp_path, text, corpus):
    (tmp_path / "a.conllu").write_text(text)
    [made] = joblib.Parallel(2)([joblib.delayed(Corpus.from_conllu)(tmp_path)])
    assert joblib.Parallel(2)([joblib.delayed(made.sentence)(0)]) == [corpus.sentence(0)]


def test_dump_of_an_unsaved_corpus_outlives_its_process(tmp_path, text, corpus):
    (tmp_path / "a.conllu").write_text(text)
    code = "joblib.dump(Corpus.from_conllu(sys.argv[1]), sys.argv[2])"
    assert run(code, tmp_path, tmp_path / "dump") == 0
    for mmap_mode in (None, "r"):
        loaded = joblib.load(tmp_path / "dump", mmap_mode)
        assert loaded == corpus
        np.testing.assert_array_equal(
            *(c.arguments("w1/VERB", ["object"])[1] for c in (loaded, corpus))
        )
        del loaded


def test_temporary_folder_goes_with_the_corpus(tmp_path, read, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(FormatError):
        read("not CoNLL-U")
    corpus = read(OTHER)
    assert len(list(tmp_path.iterdir())) == 1
    del corpus
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_cloudpickle_as_used_by_dask(tmp_path):
    cloudpickle = pytest.importorskip("cloudpickle")
    own = make_corpus(200).corpus
    assert pickle.loads(cloudpickle.dumps(own)) == own
    own.save(tmp_path / "saved")
    assert pickle.loads(cloudpickle.dumps(own)) == own
