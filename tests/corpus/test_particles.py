import random
from collections import Counter

import pytest

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.corpus._particles import particle_lemma


@pytest.mark.parametrize(
    ("verb", "particle", "lemma"),
    [
        ("give", "Up", "give up"),
        ("open", "up", "open up"),
        ("listen", "in", "listen in"),
        ("give_up", "up", "give_up"),
        ("hören", "auf", "aufhören"),
        ("sammeln", "ein", "einsammeln"),
        ("aufhören", "auf", "aufhören"),
        ("staan", "op", "opstaan"),
        ("ge", "upp", "ge upp"),
    ],
)
def test_particle_lemma(verb, particle, lemma):
    assert particle_lemma(verb, particle) == lemma


@pytest.mark.parametrize("label", ["compound:prt", "prt", "svp"])
def test_the_bare_verb_is_no_word_unless_it_occurs(parse, label):
    corpus = parse(f"hört=hören/VERB/0/root auf/ADP/1/{label}")
    assert list(corpus.words) == ["auf/ADP", "aufhören/VERB"]
    assert corpus.sentence(0) == ["hört", "auf"]


def test_particles_that_differ_in_case_make_one_word(parse):
    corpus = parse("ate=eat/VERB/0/root up/ADP/1/prt", "ate=eat/VERB/0/root UP/ADP/1/prt")
    assert corpus.occurrences("eat up/VERB").tolist() == [0, 2]


def test_against_a_loop_in_any_chunks(read, to_conllu, request):
    rng, sentences, expected = random.Random(0), [], Counter()
    for _ in range(1000):
        lemma, tag = f"v{rng.randrange(200)}", rng.choice(["VERB", "NOUN"])
        particle, label = rng.choice(["up", "off"]), rng.choice(["prt", "advmod"])
        sentences.append([(lemma + "s", lemma, tag, 0, "root"), (particle, "_", "ADP", 1, label)])
        joined = f"{lemma} {particle}" if (tag, label) == ("VERB", "prt") else lemma
        expected.update([f"{joined}/{tag}", f"{particle}/ADP"])
    corpus = read(to_conllu(sentences))
    assert dict(zip(corpus.words, corpus.word_counts, strict=True)) == expected
    request.getfixturevalue("small_chunks")
    assert read(to_conllu(sentences), n_jobs=2) == corpus


def test_spacy_docs():
    spacy = pytest.importorskip("spacy")
    doc = spacy.tokens.Doc(
        spacy.blank("en").vocab,
        words=["took", "off"],
        lemmas=["take", "off"],
        pos=["VERB", "ADP"],
        heads=[0, 0],
        deps=["ROOT", "prt"],
    )
    assert list(Corpus.from_spacy([doc]).words) == ["off/ADP", "take off/VERB"]
