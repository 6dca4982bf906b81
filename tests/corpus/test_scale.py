import gzip
import os
import pickle
import signal
import subprocess
import sys
from unittest.mock import Mock

import joblib
import numpy as np
import pytest

from sklearn_compdist.corpus import Corpus, _builder, _conllu, _index, _reading, _writer
from sklearn_compdist.corpus._storage import Store
from sklearn_compdist.exceptions import CorpusError


@pytest.fixture
def files(tmp_path, text, small_chunks):
    (tmp_path / "a.conllu").write_text(text)
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(text.replace("w1", "v1").encode()))
    return [tmp_path / "a.conllu", tmp_path / "b.conllu.gz"]


@pytest.fixture
def index(files, tmp_path, monkeypatch):
    """Index the files, stopping after some chunks; return the corpus and the chunks read."""
    read = _reading._read

    def index(stop_after=None):
        batches = []

        def counted(batch):
            if len(batches) == stop_after:
                raise KeyboardInterrupt
            batches.append(batch)
            return read(batch)

        with monkeypatch.context() as patch:
            patch.setattr(_reading, "_read", counted)
            try:
                return Corpus.from_conllu(files, output=tmp_path / "out", n_jobs=1), len(batches)
            except KeyboardInterrupt:
                return None, len(batches)

    return index


def test_resumes_from_finished_chunks(index, tmp_path):
    expected, n_chunks = index()
    assert n_chunks > 20
    index(stop_after=3)
    index(stop_after=n_chunks - 5)
    assert Corpus.load(tmp_path / "out") == expected
    resumed, n_read = index()
    assert (resumed, n_read) == (expected, 2)
    np.testing.assert_array_equal(resumed.occurrences("v1/NOUN"), expected.occurrences("v1/NOUN"))
    [folder] = resumed.path.glob("columns-*")
    assert {file.stem for file in folder.iterdir()} == set(_writer.DTYPES)


def test_resumes_after_reading(index, monkeypatch):
    expected, _ = index()
    with monkeypatch.context() as patch:
        patch.setattr(_builder, "build_index", Mock(side_effect=KeyboardInterrupt))
        assert index()[0] is None
    assert index() == (expected, 0)


def test_changed_input_is_read_again(index, files, tmp_path):
    index(stop_after=5)
    with pytest.raises(CorpusError, match="did not finish"):
        Corpus.load(tmp_path / "out")
    before = files[0].stat()
    files[0].write_text(files[0].read_text().replace("w2", "x2"))  # of the same size
    os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert index()[0] == Corpus.from_conllu(files)


@pytest.mark.parametrize("name", ["tokens.bin", "type_text.bin", "journal.jsonl"])
@pytest.mark.parametrize(
    "change", [lambda d: d[:-9], lambda d: d[:-1] + b"\7", lambda d: b"\0" + d]
)
def test_damaged_progress_is_read_again(index, files, tmp_path, name, change):
    index(stop_after=5)
    [file] = tmp_path.rglob(name)
    file.write_bytes(change(file.read_bytes()))
    assert index()[0] == Corpus.from_conllu(files)


def test_other_options_and_saves_ignore_progress(index, files, tmp_path, corpus):
    index(stop_after=5)
    Corpus.from_conllu(files[0]).save(tmp_path / "out")
    assert Corpus.load(tmp_path / "out") == corpus
    keys = [
        next(_conllu.read_conllu(files, encoding, 1).tasks(tmp_path)).key
        for encoding in ("utf-8", "utf-8", "latin-1")
    ]
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits and SIGKILL")
def test_full_disk_and_kill(files, tmp_path, corpus):
    output = tmp_path / "out"
    Corpus.from_conllu(files[0], output=output)
    script = """
import os, resource, sys
from sklearn_compdist.cli import main
from sklearn_compdist.corpus import Corpus, _reading
_reading.Reader.chunk_bytes = 10_000
before = Corpus.load(sys.argv[-1])
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
assert main(sys.argv[1:]) == 1 and Corpus.load(sys.argv[-1]) == before
resource.setrlimit(resource.RLIMIT_FSIZE, limits)
os.fsync = lambda _: os.kill(os.getpid(), 9)
main(sys.argv[1:])
"""
    command = [sys.executable, "-c", script, "index", *files, "--output", output]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == -signal.SIGKILL, result.stderr
    assert "File too large" in result.stderr
    assert Corpus.load(output) == corpus
    assert Corpus.from_conllu(files, output=output) == Corpus.from_conllu(files)


def test_tasks_carry_paths(files, tmp_path):
    tasks = list(_conllu.read_conllu(files, "utf-8", 1).tasks(tmp_path))
    assert max(len(pickle.dumps(task.run)) for task in tasks) < 2000


def test_on_a_dask_cluster(files):
    distributed = pytest.importorskip("distributed")
    expected = Corpus.from_conllu(files, n_jobs=1)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        corpus = Corpus.from_conllu(files)
        n_tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(n_tasks.values()) > 20
    assert corpus == expected
    np.testing.assert_array_equal(corpus.occurrences("v1/NOUN"), expected.occurrences("v1/NOUN"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")
def test_positions_past_32_bits(parse, tmp_path, monkeypatch):
    """Move a sentence behind 2**32 tokens of its first type, which take no disk."""
    small, shift = parse("x/X/0/root", "a/NOUN/2/nsubj W/VERB/0/root b/NOUN/2/obj"), 2**32
    arrays = dict(small._arrays)
    for name in ("tokens", "heads", "relations", "places"):
        with _writer.array_file(tmp_path, name).open("wb") as file:
            file.seek(shift * arrays[name].itemsize)
            file.write(arrays[name].data)
        arrays[name] = np.memmap(file.name, arrays[name].dtype, "r")
    arrays["sentence_starts"] = np.array([0, *arrays["sentence_starts"] + shift])

    # Index with blocks of 2**32 tokens, of which the first is passed over.
    writer, sort = _writer.Writer(tmp_path), _index._sort_block
    writer.append(type_words=small.type_words, word_counts=small.word_counts)
    writer.sizes["tokens"] = arrays["tokens"].nbytes
    monkeypatch.setattr(_index, "BLOCK_TOKENS", shift)
    monkeypatch.setattr(
        _index, "_sort_block", lambda f, n, w, start: sort(f, 4 if start else 0, w, start)
    )
    _index.build_index(writer, n_jobs=1)
    arrays |= {name: _writer.read_array(tmp_path, name) for name in arrays if "index" in name}
    # The runs count the positions of the first block, which were not written.
    arrays["index_runs"] = (arrays["index_runs"] - shift).clip(0)

    large = Corpus(Store(arrays, small._store.annotation, "large", "large", small._store.format))
    positions, nouns = large.arguments("w/VERB", ["subject", "object"])
    assert positions.tolist() == [shift + 2]
    assert [large.words[i] for i in nouns[0]] == ["a/NOUN", "b/NOUN"]
    assert large.sentence(shift + 2) == ["a", "W", "b"]
    for kind in ("sentence", "window", "dependency"):
        counts = large.count_contexts(positions, np.arange(4), 4, kind=kind)
        assert counts.toarray().tolist() == [[1, 1, 0, 0]]
