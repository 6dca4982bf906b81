import pytest

from sklearn_compdist.cli import main
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import FormatError

ABOUT = "These files may be used freely, and we thank all who helped to gather them.\n" * 5
CORPORA = {
    "a.txt": "Bees fly\n",
    "a.conllup": "# global.columns = ID FORM\n1\tBees\n2\tfly\n",
    "a.vrt": "<s>\nBees\tNNS\tbee\nfly\tVVP\tfly\n</s>\n",
    "a.xml": "<s>\nBees\tNNS\tbee\nfly\tVVP\tfly\n</s>\n",
    "a.csv": "id,text\n1,Bees fly\n",
    "AA/wiki_00": '<doc id="1" url="u" title="Bee">\nBees fly\n</doc>\n',
}


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, text in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path / "in"

    return folder


def index(folder):
    assert main(["index", str(folder), "-o", str(folder.parent / "out")]) == 0
    return Corpus.load(folder.parent / "out")


@pytest.mark.parametrize("name", CORPORA)
def test_documentation_is_left_out_and_named(folder, forms, capsys, name):
    others = ["README.txt", "LICENCE", "license-data.txt", "cover.png"]
    path = folder({name: CORPORA[name]} | dict.fromkeys(others, ABOUT))
    assert forms(index(path)) == [["Bees", "fly"]]
    said = capsys.readouterr().out
    assert all(other in said for other in others)


def test_notes_do_not_displace_a_corpus(folder, forms):
    path = folder({"notes.txt": "See the paper.", "a.csv": "text\n" + "Bees fly\n" * 9})
    with pytest.warns(UserWarning, match=r"Left out .*notes\.txt"):
        assert forms(Corpus.from_text(path)) == [["Bees", "fly"]] * 9
    folder({"notes.txt": ABOUT, "a.vrt": CORPORA["a.vrt"]})
    assert forms(index(path)) == [["Bees", "fly"]]


def test_leipzig_download(folder, forms):
    counts = "".join(f"{i}\t{i + 1}\t5\t1.5\n" for i in range(99))
    files = {
        "x-sentences.txt": "1\tBees fly\n",
        "x-co_s.txt": counts,
        "x-inv_so.txt": "1\t1\n" * 99,
    }
    assert forms(index(folder(files))) == [["Bees", "fly"]]


def test_a_readme_is_never_indexed_in_the_place_of_a_corpus(folder):
    path = folder({"README.txt": ABOUT, "corpus.dat": "Bees fly"})
    with pytest.raises(FileNotFoundError, match=r"only .*corpus\.dat"):
        Corpus.from_text(path)
    assert Corpus.from_text(path / "README.txt").n_sentences == 5
    folder({"dump.xml": "<page>\n<title>Bee</title>\n</page>"})
    with pytest.raises(FormatError, match="markup"):
        Corpus.from_wacky(path)


def test_links_are_followed_and_each_file_is_read_once(folder, tmp_path, forms):
    path = folder({"a.txt": "one"})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "b.txt").write_text("two")
    (tmp_path / "beside.txt").write_text("never")
    links = {"b": elsewhere, "c": elsewhere, "d.txt": path / "a.txt", "self": path, "up": tmp_path}
    for name, target in links.items():
        (path / name).symlink_to(target)
    (elsewhere / "back").symlink_to(path)
    assert forms(Corpus.from_text(path)) == [["one"], ["two"]]
