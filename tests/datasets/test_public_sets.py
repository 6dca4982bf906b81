import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import polars as pl
import pytest

from sklearn_compdist.datasets import _fetch, fetch_ratings, load_rating_sets, load_ratings
from sklearn_compdist.datasets._public import PUBLIC_SETS, Origin, PublicSet

SIZES = {
    "ml2008": (3600, 120, "subject-verb"),
    "gs2011": (2500, 199, "subject-verb-object"),
    "ks2013": (8322, 194, "adjective-subject-verb-adjective-object"),
    "ml2010-vo": (1944, 108, "verb-object"),
    "ml2010-an": (1944, 108, "adjective-noun"),
    "ml2010-nn": (1944, 108, "modifier-noun"),
    "ml2010-svo": (1944, 108, "subject-verb-object"),
    "ks2014": (2603, 108, "subject-verb-object"),
    "simlex999": (999, 999, "word"),
    "men": (3000, 3000, "word"),
    "wordsim353": (353, 352, "word"),
}
CONTENT = b"word1,word2,score\ndog,hound,6\n"


def public_file(data_dir, name):
    return data_dir / "ratings" / PUBLIC_SETS[name].origin.filename


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Stands in for the host, with the one set "toy". Yields the path of the file it serves."""
    file = tmp_path / "site/owner/repo/abc/toy.csv"
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    origin = Origin("toy.txt", "owner/repo", "abc", "toy.csv", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(PUBLIC_SETS, "toy", PublicSet("", "", origin))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        monkeypatch.setattr(_fetch, "_HOST", f"http://127.0.0.1:{httpd.server_port}")
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield file
        httpd.shutdown()


@pytest.mark.parametrize("name", SIZES)
def test_public_sets_put_in_place_by_hand(data_dir, tmp_path, server, name):
    (tmp_path / "compdist_ratings").mkdir()
    shutil.copy(public_file(data_dir, name), tmp_path / "compdist_ratings")
    rated = fetch_ratings(name, per_rater=True, data_home=tmp_path, n_retries=0)
    [grammar] = {str(phrase.grammar) for phrase in rated.data.ravel()}
    assert (len(rated.target), len(set(rated.groups)), grammar) == SIZES[name]
    assert (rated.name, rated.citation) == (name, PUBLIC_SETS[name].citation)


def test_quirks(data_dir):
    gs2011 = load_ratings(public_file(data_dir, "gs2011"))
    assert np.isnan(gs2011.high).sum() == 1
    for rated in (gs2011, load_ratings(public_file(data_dir, "ks2013"))):
        assert len(set(rated.verb_groups)) == 10

    # The sentences were made by giving subjects to the verb phrases.
    sets = load_rating_sets(public_file(data_dir, "ml2010-vo"))
    assert list(sets) == ["ml2010-vo", "ml2010-an", "ml2010-nn"]
    sentences = load_ratings(public_file(data_dir, "ml2010-svo")).data.ravel()
    assert {p.words for p in sets["ml2010-vo"].data.ravel()} == {p.words[1:] for p in sentences}


@pytest.mark.parametrize("name", ["gs2011", "ks2013", "ks2014", "ml2010-svo"])
def test_sets_are_known_by_content(data_dir, tmp_path, name):
    table = pl.read_csv(public_file(data_dir, name), separator=" ")
    table = table.select(table.columns[::-1]).sample(fraction=1, shuffle=True, seed=0)
    assert load_ratings(table).name == name
    table.write_csv(tmp_path / "mine.csv", separator=";")
    assert load_ratings(tmp_path / "mine.csv").name == name
    table[1:].write_csv(tmp_path / "mine.csv")
    changed = load_ratings(tmp_path / "mine.csv")
    assert (changed.name, changed.citation) == ("mine", None)


def test_a_download_is_kept(server, tmp_path):
    assert fetch_ratings("toy", data_home=tmp_path, n_retries=0).target.tolist() == [6]
    server.unlink()
    X, y = fetch_ratings("toy", data_home=tmp_path, n_retries=0, return_X_y=True)
    assert (str(X[0, 1]), y[0]) == ("hound", 6)


def test_a_changed_file_is_refused(server, tmp_path):
    server.write_bytes(CONTENT.replace(b"6", b"1"))
    with pytest.raises(OSError, match="checksum"):
        fetch_ratings("toy", data_home=tmp_path, n_retries=0)
    assert not list((tmp_path / "compdist_ratings").iterdir())


def test_a_failed_download_says_which_file_to_put_where(server, tmp_path):
    server.unlink()
    with pytest.raises(OSError, match=r"get http://\S+/owner/repo/abc/toy\.csv") as caught:
        fetch_ratings("toy", data_home=tmp_path, n_retries=0)
    assert str(tmp_path / "compdist_ratings" / "toy.txt") in str(caught.value)


def test_an_unknown_name_lists_the_sets():
    with pytest.raises(ValueError, match="ml2008, gs2011"):
        fetch_ratings("gs2012")
