import json
import os
import subprocess
import sys
from itertools import accumulate, chain, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_compdist.text import LABELS, TAGS, guess_parse
from sklearn_compdist.text._guesser import MODEL_PATH, Guesser

# Each token's label and the place of its head. The root is its own head.
TREES = {
    "The dog bit the man .": "det:1 nsubj:2 ROOT:2 det:4 dobj:2 punct:2",
    "A man is playing a guitar": "det:1 nsubj:3 aux:3 ROOT:3 det:5 dobj:3",
    "The cat was chased by the dog": "det:1 nsubjpass:3 auxpass:3 ROOT:3 agent:3 det:6 pobj:4",
    "The man said that the dog chased a cat": (
        "det:1 nsubj:2 ROOT:2 mark:6 det:5 nsubj:6 ccomp:2 det:8 dobj:6"
    ),
    "a well-known dog does n't bark": "det:2 amod:2 nsubj:5 aux:5 neg:5 ROOT:5",
    "old farm dog": "amod:2 compound:2 ROOT:2",
    "IT department": "compound:1 ROOT:1",
    "10 dollars": "nummod:1 ROOT:1",
    "with sugar": "ROOT:0 pobj:0",
    "draw a crowd": "ROOT:0 det:2 dobj:0",
    "draw crowd": "ROOT:0 dobj:0",
    "is not safe": "ROOT:0 neg:0 acomp:0",
    "went up": "ROOT:0 prt:0",
    "gave the plan up": "ROOT:0 det:2 dobj:0 prt:0",
    "cat chase mouse": "nsubj:1 ROOT:1 dobj:1",
    "survey state recovery": "nsubj:1 ROOT:1 dobj:1",
    "show draw crowd": "nsubj:1 ROOT:1 dobj:1",
    "dog chased by cat": "nsubjpass:1 ROOT:1 agent:1 pobj:2",
    "old dog chase young cat": "amod:1 nsubj:2 ROOT:2 amod:4 dobj:2",
    "device that detect planet": "ROOT:0 nsubj:2 relcl:0 dobj:2",
    "song that child sing": "ROOT:0 dobj:3 nsubj:3 relcl:0",
    "man drink beer and woman do too": "nsubj:1 ROOT:1 dobj:1 cc:1 nsubj:5 conj:1 advmod:5",
    "The blorfs zibbled a frumious snarkle": "det:1 nsubj:2 ROOT:2 det:5 amod:5 dobj:2",
}
WORDS = st.sampled_from(sorted({*" ".join(TREES).split(), "!", "", "-"})) | st.text(max_size=6)


def parse(sentences, guess=guess_parse):
    """For each sentence, the tag, the place of the head and the label of each token."""
    forms = sorted(set(chain(*sentences)))
    tokens = [forms.index(word) for word in chain(*sentences)]
    bounds = [0, *accumulate(map(len, sentences))]
    tags, heads, labels = guess(forms, tokens, bounds[:-1])
    return [
        [(TAGS[tags[i]], i - start + int(heads[i]), LABELS[labels[i]]) for i in range(start, stop)]
        for start, stop in pairwise(bounds)
    ]


def arcs(tree):
    return " ".join(f"{label}:{head}" for _, head, label in tree)


@pytest.mark.parametrize("text", TREES)
def test_reads_sentences_phrases_and_lemmas(text):
    assert arcs(parse([text.split()])[0]) == TREES[text]


def test_a_word_takes_its_tag_from_its_place():
    first, second = parse([["survey", "state", "recovery"], ["state", "survey", "coast"]])
    assert [tag for tag, *_ in first] == [tag for tag, *_ in second] == ["NOUN", "VERB", "NOUN"]


@pytest.mark.parametrize("write", [str.upper, str.capitalize, str.title])
def test_letter_case_and_final_stops_change_nothing(write):
    plain, written = parse(
        [["the", "dog", "bit", "the", "man"], write("the dog bit the man . !").split()]
    )
    assert written == [*plain, ("PUNCT", 2, "punct"), ("PUNCT", 2, "punct")]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, max_size=30), max_size=5))
def test_any_sentence_gets_one_tree_whatever_its_neighbours(sentences):
    for sentence, tree in zip(sentences, parse(sentences), strict=True):
        assert [tree] == parse([sentence])
        heads = np.array([head for _, head, _ in tree], int)
        roots = [place for place, (*_, label) in enumerate(tree) if label == "ROOT"]
        assert len(roots) == min(len(sentence), 1) and (heads >= 0).all()
        tops = np.arange(len(tree))
        for _ in tree:
            tops = heads[tops]
        assert set(tops) == set(roots)


def test_a_very_long_sentence_has_one_root():
    tokens = np.random.default_rng(0).integers(5, size=200_000)
    _, heads, _ = guess_parse(["the", "dog", "saw", "of", "and"], tokens, [0])
    assert np.count_nonzero(heads == 0) == 1


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("study group", "VERB _", "ROOT dobj"),
        ("study group", "NOUN NOUN", "compound ROOT"),
        ("water flow", "_ VERB", "nsubj ROOT"),
        ("water flow", "_ NOUN", "compound ROOT"),
        ("dog .", "X SYM", "ROOT punct"),
    ],
)
def test_given_tags_are_kept_and_shape_the_tree(text, given, expected):
    given = np.array([-1 if tag == "_" else TAGS.index(tag) for tag in given.split()])
    tags, _, labels = guess_parse(text.split(), [0, 1], [0], given)
    assert tags[given >= 0].tolist() == given[given >= 0].tolist()
    assert [LABELS[label] for label in labels] == expected.split()


@pytest.mark.parametrize("given", [[0], [0, len(TAGS)], [-2, 0]])
def test_given_tags_out_of_range_are_refused(given):
    with pytest.raises(ValueError, match=r"^given_tags must"):
        guess_parse(["a", "dog"], [0, 1], [0], given)


def test_unused_forms_change_nothing():
    _, heads, _ = guess_parse(["a", "mouse", "of", "chase", "cat"], [4, 3, 1], [0])
    assert heads.tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("tokens", "starts", "name"),
    [
        ([0, 2], [0], "tokens"),
        ([-1], [0], "tokens"),
        ([0, 1], [1], "sentence_starts"),
        ([0, 1], [], "sentence_starts"),
        ([0, 1], [0, 3], "sentence_starts"),
        ([0, 1], [0, 2, 1], "sentence_starts"),
    ],
)
def test_indices_out_of_range_are_refused(tokens, starts, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        guess_parse(["a", "dog"], tokens, starts)


def test_plain_python_gives_the_same_trees():
    rng = np.random.default_rng(0)
    forms = " ".join(TREES).split()
    arguments = forms, [*range(len(forms)), *rng.integers(len(forms), size=60).tolist()], [0, 6, 90]
    program = (
        "from sklearn_compdist.text import guess_parse\n"
        f"print([column.tolist() for column in guess_parse(*{arguments!r})])"
    )
    output = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", program],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert json.loads(output) == [column.tolist() for column in guess_parse(*arguments)]


def test_the_model_is_small_and_holds_no_pickle():
    assert MODEL_PATH.stat().st_size < 2_500_000
    with np.load(MODEL_PATH, allow_pickle=False) as file:
        assert all(np.issubdtype(file[name].dtype, np.integer) for name in file)


def test_the_training_program_learns_a_small_grammar(tmp_path):
    nouns, verbs = ["dog", "cat", "fox", "hen"], ["chase", "like", "hate"]
    with (tmp_path / "small.conllu").open("w") as file:
        for subject, verb, target in product(nouns, verbs, nouns):
            rows = [
                ("The", "the", "DET", 2, "det"),
                (subject, subject, "NOUN", 3, "nsubj"),
                (f"{verb}d", verb, "VERB", 0, "ROOT"),
                (f"{target}s", target, "NOUN", 3, "dobj"),
                (".", ".", "PUNCT", 3, "punct"),
            ]
            for number, (form, lemma, tag, head, label) in enumerate(rows, 1):
                print(number, form, lemma, tag, *"__", head, label, *"__", sep="\t", file=file)
            print(file=file)
    model = tmp_path / "model.npz"
    command = "-m", "tools.train_guesser", tmp_path, "--output", model, "--examples", "5000"
    subprocess.run([sys.executable, *command], check=True, cwd=Path(__file__).parents[2])
    trees = parse(
        [["the", "hen", "liked", "cats"], ["fox", "chase", "hen"]], Guesser.load(model).parse
    )
    assert list(map(arcs, trees)) == ["det:1 nsubj:2 ROOT:2 dobj:2", "nsubj:1 ROOT:1 dobj:1"]
