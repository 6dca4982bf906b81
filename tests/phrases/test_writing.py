import pytest

from sklearn_compdist import Phrase
from sklearn_compdist.phrases._writing import third_person, write_phrase


def tree(text):
    words, roles, heads = zip(*(word.split(":") for word in text.split()), strict=True)
    return Phrase.from_tree(words, roles, list(map(int, heads)))


CHASE = Phrase(subject="dog", verb="chase", object="cat")


@pytest.mark.parametrize(
    "phrase, marked",
    [
        (CHASE, "The [dog] [chases] the [cat]."),
        (Phrase(subject="face", verb="glow"), "The [face] [glows]."),
        (Phrase(verb="draw", object="crowd"), "to [draw] the [crowd]"),
        (Phrase(adjective="cold", noun="air"), "[cold] [air]"),
        (Phrase(modifier="tax", noun="rate"), "[tax] [rate]"),
        (Phrase(word="book/VERB"), "[book]"),
        (Phrase(word="km/h"), "[km/h]"),
        (Phrase(subject="she", verb="give up", object="it"), "[She] [gives up] [it]."),
        (
            Phrase(subject="they", verb="give", indirect_object="dog", object="bone"),
            "[They] [give] the [dog] the [bone].",
        ),
        (
            Phrase.from_string("old man try new car", "adjective subject verb adjective object"),
            "The [old] [man] [tries] the [new] [car].",
        ),
        (
            Phrase(subject="man", verb="say", object=CHASE),
            "The [man] [says] that the [dog] [chases] the [cat].",
        ),
        (
            Phrase(noun="dog", relative=Phrase(verb="chase", object="cat")),
            "[dog] that [chases] the [cat]",
        ),
        (
            Phrase(noun="cat", relative=Phrase(subject="dog", verb="chase")),
            "[cat] that the [dog] [chases]",
        ),
        (tree("dog:subject:2 not:negation:2 bark:verb:-1"), "The [dog] does [not] [bark]."),
        (tree("dog:subject:2 can:word:2 bark:verb:-1"), "The [dog] [can] [bark]."),
        (tree("sky:subject:1 blue:adjective:-1"), "The [sky] is [blue]."),
        (tree("dog:subject:2 cat:conjunct:0 run:verb:-1"), "The [dog] and the [cat] [run]."),
        (tree("dog:subject:1 run:verb:-1 bark:conjunct:1"), "The [dog] [runs] and [barks]."),
        (
            tree("dog:subject:1 sit:verb:-1 on:preposition:3 mat:noun:1"),
            "The [dog] [sits] [on] the [mat].",
        ),
    ],
)
def test_text_and_spans(phrase, marked):
    text, spans = write_phrase(phrase)
    for start, stop in spans[::-1]:
        text = f"{text[:start]}[{text[start:stop]}]{text[stop:]}"
    assert text == marked


def test_another_language_gets_no_english_words():
    text, spans = write_phrase(Phrase(subject="Hund", verb="jagen/VERB"), is_english=False)
    assert (text, spans.tolist()) == ("Hund jagen", [[0, 4], [5, 10]])


def test_third_person():
    verbs = "be have do go pass watch carry play woo must".split()
    expected = "is has does goes passes watches carries plays woos must".split()
    assert list(map(third_person, verbs)) == expected
