"""What is written, what is refused, and what damage does."""

import errno
import json
import os
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import sklearn_compdist as cd
from sklearn_compdist import PhraseEncoder, load_bundle, save_bundle
from sklearn_compdist.exceptions import FormatError, UnknownWordError

# Written once from `make_corpus()`. Every later release must open these: never write them again.
VERSION_1 = Path(__file__).parent / "data" / "version-1.bundle"
MANIFEST = "compdist-bundle.json"
X = [["Dogs chase cats", "A cat chased the dog"]]


@pytest.fixture
def pipeline(space):
    steps = PhraseEncoder(space=space), cd.CopyObjectComposer(), cd.CosineSimilarity()
    return make_pipeline(*steps).fit(X)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.bundle"


def rewrite(path, member, change):
    """Copy the first version's bundle to `path`, with one member changed."""
    with zipfile.ZipFile(VERSION_1) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, change(source.read(name)) if name == member else source.read(name)
            )


@pytest.mark.parametrize("file", [VERSION_1, VERSION_1.with_stem("version-1-learnt")])
def test_first_version_gives_what_its_pipeline_gave(file, cold_cache):
    expected = json.loads(VERSION_1.with_suffix(".json").read_text())
    assert_allclose(load_bundle(file).predict(expected["X"]), expected[file.stem], atol=1e-5)


def test_other_first_versions_give_what_their_pipelines_gave(cold_cache):
    expected = json.loads(VERSION_1.with_name("version-1-more.json").read_text())
    pairs = expected.pop("X")
    for name, similarities in expected.items():
        assert_allclose(load_bundle(VERSION_1.with_stem(name)).predict(pairs), similarities, 1e-6)


def test_file_is_the_same_each_time_and_loads_as_the_same_classes(pipeline, path, cold_cache):
    save_bundle(pipeline, path, X)
    first = path.read_bytes()
    save_bundle(pipeline, str(path), [X[0][1], X[0][0]])
    assert path.read_bytes() == first
    assert list(map(type, load_bundle(path))) == list(map(type, pipeline))


def test_replaced_bundle_gives_no_cached_result(pipeline, path):
    for active_only in (False, True):
        pipeline.set_params(phraseencoder__active_only=active_only).fit(X)
        save_bundle(pipeline, path, X)
        assert_allclose(load_bundle(path)[:-1].transform(X), pipeline[:-1].transform(X))


@pytest.mark.parametrize(
    "make", [Path.touch, Path.mkdir, lambda path: zipfile.ZipFile(path, "w").close()]
)
def test_other_files_are_neither_replaced_nor_read(make, pipeline, path):
    make(path)
    before = path.stat()
    with pytest.raises(FileExistsError, match="is not a bundle"):
        save_bundle(pipeline, path, X)
    assert (path.stat().st_ino, path.stat().st_size) == (before.st_ino, before.st_size)
    with pytest.raises(FormatError, match=r"model\.bundle: this is not a bundle"):
        load_bundle(path)
    with pytest.raises(FileNotFoundError, match="No such bundle"):
        load_bundle(path.with_suffix(".other"))


def test_another_file_is_replaced_on_request(pipeline, path):
    path.write_text("notes")
    save_bundle(pipeline, path, X, overwrite=True)
    assert_allclose(load_bundle(path).predict(X), pipeline.predict(X))


def test_full_disk_leaves_the_earlier_bundle(pipeline, path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_bytes(VERSION_1.read_bytes())
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space left on device: .*model\.bundle"):
        save_bundle(pipeline, path, X)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_truncated_bundle_is_reported_and_can_be_replaced(pipeline, path):
    content = VERSION_1.read_bytes()
    for size in (60, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(FormatError, match=r"model\.bundle: .* damaged or truncated"):
            load_bundle(path)
    save_bundle(pipeline, path, X)
    assert_allclose(load_bundle(path).predict(X), pipeline.predict(X))


def test_every_flipped_bit_is_noticed(pipeline, path):
    save_bundle(pipeline, path, X)
    content, rng = path.read_bytes(), np.random.default_rng(0)
    for place in rng.integers(len(content), size=50):
        damaged = bytearray(content)
        damaged[place] ^= 1 << int(rng.integers(8))
        path.unlink()
        path.write_bytes(damaged)
        with pytest.raises(FormatError):
            load_bundle(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format":1', '"format":9', "has format 9.* upgrade"),
        ("KintschComposer", "this.s", "no step 'this.s'.* upgrade"),
        ("n_added", "n_novel", "no step 'KintschComposer'.*n_novel.* upgrade"),
        ("n_dimensions_", "__class__", "damaged"),
        ('"spellings"', '"other"', "damaged"),
        ('"vectors":["<f4"', '"vectors":["O"', "damaged"),
        ('"vectors":["<f4",[', '"vectors":["<f4",[1000000000000,', "past the limit"),
    ],
)
def test_unknown_content_is_refused(old, new, message, path):
    rewrite(path, MANIFEST, lambda text: text.replace(old.encode(), new.encode()))
    with pytest.raises(FormatError, match=message):
        load_bundle(path)
    assert "this" not in sys.modules


def test_pickled_array_is_refused(path):
    np.save(buffer := BytesIO(), np.array([{}]), allow_pickle=True)
    rewrite(path, "vectors.bytes.npy", lambda _: buffer.getvalue())
    with pytest.raises(FormatError, match="allow_pickle"):
        load_bundle(path)


def test_rows_out_of_range_are_refused(path):
    def enlarge(member):
        np.save(buffer := BytesIO(), np.load(BytesIO(member)) | 64)
        return buffer.getvalue()

    rewrite(path, "neighbors-4.bytes.npy", enlarge)
    with pytest.raises(FormatError, match="out of range"):
        load_bundle(path)


class AdditiveComposer(cd.AdditiveComposer):
    """A user's class, with the name of one of ours."""


def test_steps_that_cannot_be_exported_are_refused(space, corpus, path):
    encoder, texts = PhraseEncoder(space=space), X[0]
    for steps, message in [
        ([encoder, cd.AdditiveComposer(), LogisticRegression()], "'logisticregression' cannot"),
        ([encoder, AdditiveComposer()], "AdditiveComposer is not one of"),
        ([encoder, cd.CopyObjectComposer(modifier=AdditiveComposer())], "is not one of"),
        (["passthrough", encoder], "starts with a PhraseEncoder"),
    ]:
        pipeline = make_pipeline(*steps).fit(texts, [0, 1])
        with pytest.raises(TypeError, match=message):
            save_bundle(pipeline, path, texts)
    for steps in ([PhraseEncoder(corpus)], [encoder, cd.CopyObjectComposer()]):
        with pytest.raises(NotFittedError):
            save_bundle(make_pipeline(*steps), path, texts)
    assert not path.exists()


@pytest.mark.parametrize(
    ("vocabulary", "error", "message"),
    [
        ("dog", ValueError, "vocabulary must be a list"),
        ([], ValueError, "vocabulary .* no phrases"),
        (["dog", None], ValueError, "vocabulary .* Row 1"),
        (["dog", "snark"], UnknownWordError, "no vector, such as .'snark'."),
        (["snark"], UnknownWordError, "No word"),
    ],
)
def test_bad_vocabulary_is_refused(vocabulary, error, message, pipeline, path):
    with pytest.raises(error, match=message):
        save_bundle(pipeline, path, vocabulary)
    assert not path.exists()
