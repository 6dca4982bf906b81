import pickle

import pytest

from sklearn_compdist import Phrase


@pytest.mark.parametrize(
    "text, pattern, roles",
    [
        ("cat chase", "object-verb", {"verb": "chase", "object": "cat"}),
        ("tax credit", "Noun Noun", {"modifier": "tax", "noun": "credit"}),
        ("old  dog run", "adjective subject verb",
         {"subject_adjective": "old", "subject": "dog", "verb": "run"}),
    ],
)  # fmt: skip
def test_patterns(text, pattern, roles):
    phrase = Phrase.from_string(text, pattern)
    assert phrase == Phrase(**roles) == pickle.loads(pickle.dumps(phrase))
    assert phrase == Phrase.from_tree(phrase.words, *phrase.grammar)


@pytest.mark.parametrize(
    "make, message",
    [
        (Phrase, "at least one word"),
        (lambda: Phrase(subject="dog"), "also needs 'verb'"),
        (lambda: Phrase(verb="run", noun="dog"), "one head"),
        (lambda: Phrase(word=float("nan")), "must be a word"),
        (lambda: Phrase.from_string("a b c", "verb object"), "3 words"),
        (lambda: Phrase.from_string("a b", "verb thing"), "unknown role 'thing'"),
        (lambda: Phrase.from_tree("abc", ["word"] * 3, [-1, 2, 1]), "one tree"),
    ],
)
def test_bad_phrases(make, message):
    with pytest.raises(ValueError, match=message):
        make()
