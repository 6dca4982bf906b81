import pytest
from numpy.testing import assert_array_equal

from sklearn_compdist import paired_f, v_measure
from sklearn_compdist.datasets import load_semeval2010
from sklearn_compdist.exceptions import FormatError

BAT = """<?xml version="1.0" encoding="UTF-8"?>
<bat.n.test><bat.n.1>Night fell . <TargetSentence>A bat left
  the café .  </TargetSentence>It hunted . </bat.n.1>
<bat.n.2><TargetSentence>Bats &amp; balls</TargetSentence></bat.n.2></bat.n.test>"""
FLY = "<fly.v.test><fly.v.1><TargetSentence>Time flew</TargetSentence></fly.v.1></fly.v.test>"
KEY = "fly.v fly.v.1 pass\nbat.n bat.n.2 club\nbat.n bat.n.1 animal\n"


@pytest.fixture
def folder(tmp_path):
    for name, text in {"test/nouns/bat.n.xml": BAT, "test/fly.v.xml": FLY, "all.key": KEY}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_reads_instances_and_matches_the_key_by_name(folder):
    (folder / "test/._fly.v.xml").write_bytes(b"\0\5")
    tagged = load_semeval2010(str(folder))
    assert tagged.data.tolist() == [
        ["bat/NOUN", "A bat left the café .", "Night fell . It hunted ."],
        ["bat/NOUN", "Bats & balls", ""],
        ["fly/VERB", "Time flew", ""],
    ]
    assert tagged.target.tolist() == ["animal", "club", "pass"]
    assert tagged.ids.tolist() == ["bat.n.1", "bat.n.2", "fly.v.1"]
    assert_array_equal(tagged.groups, tagged.data[:, 0])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_one_file_and_a_key_saved_on_windows(folder, encoding):
    key = "bat.n\tbat.n.1  a/0.9\r\n\r\nbat.n bat.n.2 é"
    (folder / "answers").write_bytes(key.encode(encoding))
    X, y = load_semeval2010(
        folder / "test/nouns/bat.n.xml", key=folder / "answers", return_X_y=True
    )
    assert X.shape == (2, 3)
    assert y.tolist() == ["a", "é"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("all.key", KEY + "bat.n bat.n.3", r"all.key, line 4: expected the 3 fields"),
        ("all.key", KEY + "bat.n bat.n.1 club", "line 4: the instance bat.n.1 has a second sense"),
        ("all.key", KEY[19:], "no sense for the instance fly.v.1 of fly.v.xml"),
        ("test/fly.v.xml", "\n" + FLY[:-4], "fly.v.xml, line 2: the XML is malformed"),
        ("test/fly.v.xml", "<html/>", "found <html>"),
        ("test/fly.v.xml", "<fly.v.test/>", "no instances"),
        ("test/fly.v.xml", FLY.replace("TargetSentence", "s"), "fly.v.1 must hold one"),
        ("fly.v.xml", FLY, "fly.v.1 occurs a second time"),
    ],
)
def test_malformed_files(folder, name, text, message):
    (folder / name).write_text(text, encoding="latin-1")
    with pytest.raises(FormatError, match=message):
        load_semeval2010(folder)


def test_missing_and_ambiguous_files(folder):
    with pytest.raises(FileNotFoundError, match="does not exist"):
        load_semeval2010(folder / "empty")
    (folder / "empty").mkdir()
    with pytest.raises(FileNotFoundError, match="no test file"):
        load_semeval2010(folder / "empty")
    with pytest.raises(FileNotFoundError, match="gold standard with key="):
        load_semeval2010(folder / "test")
    (folder / "gold.key").write_text(KEY)
    with pytest.raises(ValueError, match="Choose one with key="):
        load_semeval2010(folder)


@pytest.mark.parametrize(
    ("system", "published"), [("most-frequent-sense", [0.0, 63.4]), ("duluth-wsi", [9.0, 41.1])]
)
def test_published_scores(data_dir, system, published):
    folder = data_dir / "wsi/semeval2010"
    gold = load_semeval2010(folder)
    assert (len(gold.data), len(set(gold.groups))) == (8915, 100)
    answers = load_semeval2010(folder, key=folder / f"keys/{system}.key").target
    scores = [metric(gold.target, answers, words=gold.groups) for metric in (v_measure, paired_f)]
    assert [round(100 * score, 1) for score in scores] == published
