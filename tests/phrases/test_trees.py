import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from spacy.tokens import Doc

from sklearn_compdist import (
    AdditiveComposer,
    CopySubjectComposer,
    MultiplicativeComposer,
    Phrase,
    PhraseEncoder,
)

NLP = spacy.blank("en")
CHASE = "dog NOUN 1 nsubj,chase VERB 1 ROOT,cat NOUN 1 dobj"


def doc(tokens):
    words, tags, heads, labels = map(list, zip(*map(str.split, tokens.split(",")), strict=True))
    return Doc(NLP.vocab, words, lemmas=words, pos=tags, heads=[*map(int, heads)], deps=labels)


def grammar(space, item, **options):
    words = PhraseEncoder(space=space, **options).fit_transform([item]).trees.composed()
    _, roles, heads = zip(*words.describe(0), strict=True)
    return "-".join(roles), heads


@pytest.fixture(scope="module")
def parser():
    pytest.importorskip("en_core_web_sm")
    return "en_core_web_sm"


@pytest.mark.parametrize(
    "tokens, roles, heads",
    [
        (CHASE + ",. PUNCT 1 punct", "subject-verb-object", (1, -1, 1)),
        # A passive in spaCy's labels, and in those of UD.
        ("cat NOUN 1 nsubjpass,chase VERB 1 ROOT,by ADP 1 agent,dog NOUN 2 pobj",
         "object-verb-subject", (1, -1, 1)),
        ("cat NOUN 1 nsubj:pass,chase VERB 1 ROOT,by ADP 3 case,dog NOUN 1 obl:agent",
         "object-verb-subject", (1, -1, 1)),
        ("run VERB 0 ROOT,in ADP 0 prep,farm NOUN 3 compound,field NOUN 1 pobj",
         "verb-preposition-modifier-noun", (-1, 3, 3, 0)),
        ("dog NOUN 1 nsubj,be AUX 1 ROOT,old ADJ 1 acomp", "subject-word", (1, -1)),
        ("dog NOUN 2 nsubj,be AUX 2 cop,old ADJ 2 ROOT", "subject-word", (1, -1)),
        (CHASE + ",horse NOUN 4 nsubj,run VERB 4 ROOT",
         "subject-verb-object-subject-verb", (1, -1, 1, 4, -1)),
    ],
)  # fmt: skip
def test_roles_and_heads(space, tokens, roles, heads):
    assert grammar(space, doc(tokens)) == (roles, heads)


def test_sentences_of_a_text(space):
    text = doc(CHASE + ",horse NOUN 4 nsubj,run VERB 4 ROOT")
    model = make_pipeline(PhraseEncoder(space=space), CopySubjectComposer())
    whole, first, second = model.fit_transform([text, text[:3], text[3:]])
    assert_allclose(whole, first + second)
    assert first.any() and second.any()


def test_docs_in_pairs_and_without_a_parse(space):
    encoder = PhraseEncoder(space=space).fit()
    vectors = encoder.transform([[doc(CHASE), NLP("Dogs chased cats")]] * 3).toarray()
    assert_allclose(vectors, [[space.transform(["dog", "chase", "cat"])] * 2] * 3)
    with pytest.raises(ValueError, match="single phrase"):
        encoder.transform(doc(CHASE))


def test_a_very_deep_tree(space):
    chain = doc(
        ",".join(f"dog NOUN {max(i - 1, 0)} {'conj' if i else 'ROOT'}" for i in range(2000))
    )
    vectors = make_pipeline(PhraseEncoder(space=space), AdditiveComposer()).fit_transform([chain])
    assert_allclose(vectors, 2000 * space.transform(["dog"]), rtol=1e-6)


def test_bad_parsers(space):
    with pytest.raises(ValueError, match="no dependency trees"):
        grammar(space, "dog", parser=NLP)
    with pytest.raises(ValueError, match="only one of them"):
        grammar(space, "dog", parser=NLP, pattern="word")


def test_a_real_parser(space, parser):
    encoder = PhraseEncoder(space=space, parser=parser)
    texts = ["The old dogs chased a cat.", "A cat was\n chased by the old dogs.", "", "?"]
    phrase = Phrase(subject_adjective="old", subject="dog", verb="chase", object="cat")
    vectors = make_pipeline(encoder, CopySubjectComposer()).fit_transform([*texts, phrase])
    assert_allclose(vectors[:2], vectors[[4, 4]])
    assert vectors[4].any() and not vectors[2].any()

    hard = "When the horse ran in the field, the dog that farmers fed chased cats and rabbits."
    for composer in (AdditiveComposer(), MultiplicativeComposer(), CopySubjectComposer()):
        assert np.isfinite(
            make_pipeline(encoder, composer).fit_transform([hard, f"{hard} " * 3])
        ).all()
