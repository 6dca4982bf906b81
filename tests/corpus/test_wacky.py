import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import FormatError


def to_wacky(*sentences):
    """Write sentences, each a list of (form, lemma, tag, head, relation)."""
    lines = ['<text id="a">']
    for sentence in sentences:
        rows = ("{1}\t{2}\t{3}\t{0}\t{4}\t{5}".format(i, *t) for i, t in enumerate(sentence, 1))
        lines += ["<s>", *rows, "</s>"]
    return "\n".join([*lines, "</text>", ""]).encode("latin-1")


def tokens(text):
    return [(word, word, *rest) for word, *rest in (token.split("/") for token in text.split())]


SAMPLE = to_wacky(tokens("café/NN/2/SBJ open/VVZ/0/ROOT"), tokens("a/DT/2/NMOD b/NP/0/ROOT"))

# The subject and object of the verb W.
CASES = {
    "modal": ("a/NN/2/SBJ will/MD/0/ROOT W/VV/2/VC b/NN/3/OBJ", "ab"),
    "perfect": ("a/NN/2/SBJ have/VHZ/0/ROOT W/VVN/2/VC", "a-"),
    "progressive": ("a/NN/2/SBJ have/VHZ/0/ROOT be/VBN/2/VC W/VVG/3/VC b/NNS/4/OBJ", "ab"),
    "question": ("do/VVZ/0/ROOT a/NP/1/SBJ W/VV/1/VC b/NN/3/OBJ", "ab"),
    "passive": ("b/NN/2/SBJ may/MD/0/ROOT be/VB/2/VC W/VVN/3/VC by/IN/4/LGS a/NN/5/PMOD", "ab"),
    "passive with get": ("b/NN/2/SBJ get/VVD/0/ROOT W/VVN/2/VC", "-b"),
    "relative": ("a/NN/0/ROOT who/WP/3/SBJ have/VHZ/1/NMOD W/VVN/3/VC b/NN/4/OBJ", "ab"),
    "reduced relative": ("b/NN/0/ROOT W/VVN/1/NMOD by/IN/2/LGS a/NN/3/PMOD", "ab"),
    "conjunct": ("a/NN/2/SBJ will/MD/0/ROOT run/VV/2/VC and/CC/3/CC W/VV/3/COORD", "a-"),
    "two verbs under one modal": ("a/NN/2/SBJ will/MD/0/ROOT run/VV/2/VC W/VV/2/VC", "a-"),
    "infinitive": ("x/NN/0/ROOT to/TO/3/VMOD W/VV/1/NMOD b/NN/3/OBJ", "-b"),
    "Penn perfect": ("a/NN/2/SBJ have/VBZ/0/ROOT W/VBN/2/VC", "a-"),
    "Penn passive": ("b/NN/2/SBJ be/VBZ/0/ROOT W/VBN/2/VC", "-b"),
    "cycle": ("be/VB/2/VC have/VH/1/VC W/VV/2/VC", "--"),
}


@pytest.mark.parametrize(("sentence", "expected"), CASES.values(), ids=CASES)
def test_subjects_reach_the_main_verb(write, sentence, expected):
    corpus = Corpus.from_wacky(write(to_wacky(tokens(sentence), tokens("x/NN/2/SBJ y/VV/0/ROOT"))))
    found = [corpus.arguments("w/VERB", [role])[1] for role in ("subject", "object")]
    assert "".join(corpus.words[ids.item()][0] if ids.size else "-" for ids in found) == expected


def test_tags_and_lemmas_without_a_parse(write):
    rows = ["<s>", "Cafés NNS café", "zorbed VVD <unknown>", "<g/>", "< SYM <unknown>", "</s>"]
    rows += ['<s id="2">', "Hund NN Hund", "court VER:pres courir", "x ODD x", "! SENT !"]
    corpus = Corpus.from_wacky(
        write("\n".join(rows).replace(" ", "\t").replace("s\tid", "s id").encode("latin-1"))
    )
    words = "café/NOUN zorbed/VERB </SYM hund/NOUN courir/VERB x/ODD !/PUNCT"
    assert [corpus.words[i] for i in corpus.words_at(range(7))] == words.split()
    assert (corpus.n_sentences, corpus.is_parsed) == (2, False)


forms_ = st.sampled_from(["<s>", "<", "#", "null"]) | st.text('aé<>/_"\x85\xa0', min_size=1)


@given(st.lists(st.lists(forms_, min_size=1, max_size=4), min_size=1, max_size=4))
def test_round_trip(write, forms, sentences):
    sentences = [["first"], *sentences]
    rows = [[(form, form, "NN", i, "DEP") for i, form in enumerate(s)] for s in sentences]
    corpus = Corpus.from_wacky(write(to_wacky(*rows)), encoding="latin-1")
    assert forms(corpus) == sentences
    assert corpus.heads.tolist() == [-bool(i) for s in sentences for i in range(len(s))]


@given(st.integers(0, len(SAMPLE)), st.integers(0, 5), st.binary(max_size=4))
def test_damaged_text_is_read_or_refused_with_its_line(write, start, n_removed, inserted):
    data = SAMPLE[:start] + inserted + SAMPLE[start + n_removed :]
    path = write(data)
    try:
        corpus = Corpus.from_wacky(path)
    except FormatError as error:
        assert error.path == path
        assert 1 <= error.line <= data.count(b"\n") + 1
    else:
        assert corpus.n_tokens == sum(line.count(b"\t") >= 5 for line in data.split(b"\n"))


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\t \n"),
        lambda data: data.decode("latin-1").encode("utf-8-sig"),
        lambda data: data.replace(b"</s>\n", b"</text>\n</s>\n<text>\n"),
        lambda data: data.removesuffix(b"\n</s>\n</text>\n"),
    ],
)
def test_layout_and_chunks_do_not_matter(write, change, request):
    expected = Corpus.from_wacky(write(SAMPLE * 300))
    request.getfixturevalue("small_chunks")
    assert Corpus.from_wacky(write(change(SAMPLE * 300)), n_jobs=2) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b b NN", "6 tab-separated columns .* found 3"),
        ("b b NN 2 1 P more", "found 7"),
        ("b b NN two 1 P", "the index 'two'"),
        ("b b NN 1 0 P", "expected the index 2, found 1"),
        ("b b NN 2 2 P", "the head '2'"),
        ("b b NN 2 3 P", "the head 3 is outside"),
        (" b NN 2 1 P", "the form is empty"),
        (f"b b {'N' * 65} 2 1 P", "limit of 64 bytes"),
    ],
)
def test_malformed_line(write, small_chunks, row, cause):
    before = SAMPLE * 200 + b"<s>\na\ta\tNN\t1\t0\tROOT\n"
    with pytest.raises(FormatError, match=cause) as caught:
        Corpus.from_wacky(write(before + row.replace(" ", "\t").encode() + b"\n</s>\n"))
    assert caught.value.line == before.count(b"\n") + 1


def test_ukwac(data_dir):
    corpus = Corpus.from_wacky(data_dir / "formats" / "ukwac-parsed-sample.gz")
    assert (corpus.n_sentences, corpus.n_tokens) == (340, 9239)
    assert {"NOUN", "VERB", "ADJ"} < set(corpus.word_tags)


def test_utf8_and_latin1_give_the_same_corpus(write):
    assert Corpus.from_wacky(write(SAMPLE.decode("latin-1"))) == Corpus.from_wacky(write(SAMPLE))


WORDS = [
    ("Herons", "heron", "NNS", "NOUN", "n"),
    ("were", "be", "VBD", "AUX", "v"),
    ("eating", "eat", "VBG", "VERB", "v"),
    ("eels", "eel", "NNS", "NOUN", "n"),
    (".", ".", "SENT", "PUNCT", "x"),
]


def words_of(corpus):
    return [corpus.words[i] for i in corpus.words_at(range(corpus.n_tokens))]


@pytest.mark.parametrize(
    "row", ["{0} {2} {1}", "{0} {1} {2}", "{0} {1} {3}", "{0} {2} {1}-{4}", "{0} _ {1} {3} 7"]
)
@pytest.mark.parametrize(
    "sentence",
    ["<s>\n{}</s>\n", '<sentence n="1">\n{}</sentence>\n', "<u>\n{}</u>\n", "{}", "{}\n"],
)
def test_columns_and_sentence_markers(write, small_chunks, row, sentence):
    rows = "".join(row.replace(" ", "\t").format(*word) + "\n" for word in WORDS)
    corpus = Corpus.from_wacky(write(sentence.format(rows) * 300, ".vrt"))
    assert words_of(corpus) == [f"{word[1]}/{word[3]}" for word in WORDS] * 300
    assert corpus.n_sentences == 300


def test_any_element_around_all_words_marks_sentences(write, forms):
    sentence = "<turn>\n<name>\nAda\tNP\n</name>\n<name>\nBo\tNP\n</name>\nran\tVVD\n</turn>\n"
    corpus = Corpus.from_wacky(write(f"<text>\n{sentence * 2}</text>\n", ".vrt"))
    assert forms(corpus) == [["Ada", "Bo", "ran"]] * 2


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("Eels NNS,are VBP,swimming VBG", "eels/NOUN are/AUX swimming/VERB"),
        ("Eels eel,swam swim", "eel/X swim/X"),
        ("Eels eel Ncp,swam swim Vmis", "eel/NCP swim/VMIS"),
        ("Ada's NPZ Ada-n,its PPZ its-d,x-y NN x-y-n", "ada/NOUN its/PRON x-y/NOUN"),
        ("It PRP it,ran VBD run", "it/PRON run/VERB"),
        ("sommes VER:pres sommer|être,sur PRP sur,fois NOM foi|fois", "être/VERB sur/ADP foi/NOUN"),
        ("im APPRART in,Bach NN Bach,fällt VVFIN fallen|fällen", "in/ADP bach/NOUN fallen/VERB"),
        ("nel ARTPRE nel,ha AUX:fin avere,Roma NPR Roma", "nel/ADP avere/AUX roma/NOUN"),
    ],
)
def test_tag_sets_and_lemmas(write, rows, words):
    text = "<s>\n" + rows.replace(" ", "\t").replace(",", "\n") + "\n</s>\n"
    assert words_of(Corpus.from_wacky(write(text, ".vrt"))) == words.split()


def test_particle_verb_under_an_auxiliary(write):
    sentence = tokens("a/NN/2/SBJ will/MD/0/ROOT give/VV/2/VC up/RP/3/PRT")
    corpus = Corpus.from_wacky(write(to_wacky(sentence)))
    assert corpus.words[corpus.arguments("give up/VERB", ["subject"])[1].item()] == "a/NOUN"
