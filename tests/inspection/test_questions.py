import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_compdist import Lexicon, Phrase
from sklearn_compdist.cli import main
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.experiments import make_model
from sklearn_compdist.inspection import nearest, plausibility, substitutes

PAIR = ["The show drew a crowd.", "The show attracted a crowd."]


@pytest.fixture(scope="module")
def path(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "world.lexicon"
    Lexicon.from_corpus(corpus).save(path)
    return str(path)


@pytest.fixture(scope="module")
def model(path):
    return make_model(Lexicon.load(path), "additive").fit([PAIR])


@pytest.fixture
def ask(path, capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--corpus", path, "--model", "additive"])
        printed = capsys.readouterr()
        assert bool(status) == bool(printed.err)
        return printed.err or printed.out

    return run


def test_nearest_words_are_those_that_the_model_ranks_highest(model):
    text, own = "The dog chased a cat.", ("dog/", "chase/", "cat/")
    words = [word for word in model[0].lexicon_.words if not word.startswith(own)]
    scores = model.predict([(text, Phrase(word=word)) for word in words])
    found, similarities = zip(*nearest(model, text, n=5), strict=True)
    assert list(found) == [words[i] for i in np.argsort(-scores)[:5]]
    assert_allclose(similarities, np.sort(scores)[::-1][:5])


def test_nearest_texts(model):
    texts = ["The dog chased a cat.", PAIR[1], Phrase(subject="show", verb="draw", object="crowd")]
    found = nearest(model, PAIR[0], iter(texts))
    assert [text for text, _ in found] == texts[::-1]
    assert found[1][1] == pytest.approx(model.predict([PAIR])[0])
    assert nearest(model, PAIR[0], []) == []


def test_substitutes_depend_on_the_phrase(model):
    assert substitutes(model, PAIR[0])[0][0] == "attract/VERB"
    assert substitutes(model, "The artist drew a picture.")[0][0] in ("sketch/VERB", "paint/VERB")


def test_substitutes_follow_their_formula(model):
    lexicon = model[0].lexicon_
    is_noun = np.char.endswith(list(lexicon.words), "/NOUN")

    def cosine(u, v):
        return u @ v / (np.linalg.norm(u) * np.linalg.norm(v) or 1)

    def profile(verb, role):
        weights, (rows, counts) = np.zeros(len(is_noun)), lexicon.fillers(lexicon.find(verb), role)
        for row, count in zip(rows, counts, strict=True):
            at_large = lexicon.counts[row] / lexicon.counts[is_noun].sum()
            weights[row] = count**0.5 * max(np.log(count / counts.sum() / at_large), 0)
        return weights

    for word, score in substitutes(model, Phrase(subject="show", verb="draw", object="crowd")):
        assert word.endswith("/VERB") and word != "draw/VERB"
        expected = cosine(*lexicon.space.transform([word, "draw/VERB"]))
        links = plausibility(model, Phrase(subject="show", verb=word, object="crowd")).links
        for (_, role, filler, fit, _), weight in zip(links, (0.3, 1), strict=True):
            own = lexicon.vectors[lexicon.find(filler)]
            stress = np.exp([4 * min(cosine(own, other), 0.7) for other in lexicon.vectors])
            overlap = cosine(stress * profile("draw/VERB", role), profile(word, role))
            expected += weight / 1.3 * (0.2 * fit + 1.5 * overlap)
        assert score == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("show draw crowd", "attract/VERB"),
        ("artist draw picture", "paint/VERB"),
        ("The company runs a hotel.", "operate/VERB"),
    ],
)
def test_substitutes_in_english(text, expected, capsys):
    assert main(["substitutes", text, "--json"]) == 0
    words = [record["word"] for record in json.loads(capsys.readouterr().out)]
    assert words[0] == expected
    assert not [word for word in words if word.startswith(("draw ", "run "))]


@pytest.mark.parametrize("word", ["crowds", "Crowd", "crowd/NOUN"])
def test_any_word_is_named_by_its_form_or_lemma(model, word):
    found = substitutes(model, "The show drew crowds.", word, n=3)
    assert found == substitutes(model, Phrase(verb="draw", object="crowd"), "crowd", n=3)
    assert len(found) == 3 and all(word.endswith("/NOUN") for word, _ in found)


def test_plausibility_tells_who_does_what(model, corpus):
    usual = plausibility(model, "The artist drew a picture.")
    assert usual.score > 0 > plausibility(model, "The picture drew an artist.").links[0].fit
    assert [link[:3] for link in usual.links] == [
        ("draw/VERB", "subject", "artist/NOUN"),
        ("draw/VERB", "object", "picture/NOUN"),
    ]
    assert usual.score == pytest.approx(np.mean([link.fit for link in usual.links]))
    objects = corpus.arguments("draw/VERB", ["object"])[1]
    assert usual.links[1].count == (objects == corpus.word_ids["picture/NOUN"]).sum() > 0


@pytest.mark.parametrize(
    "text", ["A picture was drawn by the artist.", "the picture that the artist drew"]
)
def test_other_wordings_have_the_same_links(model, text):
    expected = plausibility(model, "The artist drew a picture.").links
    assert sorted(plausibility(model, text).links) == sorted(expected)


def test_an_unknown_word_is_shown_and_does_not_count(model):
    answer = plausibility(model, Phrase(subject="snark", verb="draw", object="picture"))
    assert answer.links[0] == ("draw/VERB", "subject", "snark", None, 0)
    assert answer.score == answer.links[1].fit
    assert "snark as subject of draw/VERB: unknown word" in str(answer)


@pytest.mark.parametrize(
    ("question", "arguments", "error", "message"),
    [
        (nearest, ["snark"], UnknownWordError, "No word of 'snark'"),
        (nearest, ["dog", "cat"], ValueError, r"Write \['cat'\]"),
        (substitutes, [PAIR[0], "dog"], ValueError, "'dog' is not among"),
        (substitutes, ["snark"], UnknownWordError, "'snark' has no vector"),
        (plausibility, ["dog"], ValueError, "nothing to judge"),
        (plausibility, [""], ValueError, "nothing to judge"),
        (plausibility, [Phrase(verb="draw", object="snark")], UnknownWordError, "snark"),
    ],
)
def test_bad_questions(model, question, arguments, error, message):
    with pytest.raises(error, match=message):
        question(model, *arguments)
    with pytest.raises(TypeError, match="starts with a PhraseEncoder"):
        question(model[1:], arguments[0])


def test_commands_answer_as_the_functions_do(model, ask):
    why = json.loads(ask("similarity", *PAIR, "--json"))
    assert why["similarity"] == pytest.approx(model.predict([PAIR])[0])
    assert why["phrases"][1][1]["word"] == "attract/VERB"
    assert json.loads(ask("similarity", *PAIR, "--json", "--senses"))["phrases"][0][1]["sense"]
    assert ask("similarity", *PAIR).startswith(f"similarity {why['similarity']:.3f}")

    found = json.loads(ask("nearest", "dog", "-n", 3, "--json"))
    assert [(x["text"], x["similarity"]) for x in found] == nearest(model, "dog", n=3)
    word, score = substitutes(model, PAIR[0], "crowd")[0]
    assert ask("substitutes", PAIR[0], "crowd", "-n", 1).split() == [f"{score:.3f}", word]
    assert ask("plausibility", PAIR[0]).strip() == str(plausibility(model, PAIR[0]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_nearest_lines_of_a_file(ask, tmp_path, encoding):
    lines = ["The dog chased a café.", PAIR[1]]
    (file := tmp_path / "lines.txt").write_bytes("\r\n\r\n".join(lines).encode(encoding))
    assert ask("nearest", PAIR[0], "--file", file) == ask("nearest", PAIR[0], "--among", *lines)


@pytest.mark.parametrize(("data", "cause"), [(b" \n", "no text"), (b"PK\3\4\0", "not plain text")])
def test_a_file_with_no_lines_is_refused(ask, tmp_path, data, cause):
    (file := tmp_path / "lines.txt").write_bytes(data)
    message = ask("nearest", "dog", "--file", file)
    assert "lines.txt" in message and cause in message


def test_control_characters_do_not_reach_the_terminal(ask):
    assert "\\x1b[2Jcat" in ask("nearest", "dog", "--among", "\x1b[2Jcat")
