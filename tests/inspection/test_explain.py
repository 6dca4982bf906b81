import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_compdist import Phrase
from sklearn_compdist.experiments import make_model
from sklearn_compdist.inspection import explain

PAIR = (
    Phrase(subject="show", verb="draw", object="crowd"),
    Phrase(subject_adjective="old", subject="snark", verb="draw", object="picture"),
)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_tells_what_the_pipeline_did(corpus, preset):
    model = make_model(corpus, "copy-object", senses=True, preset=preset).fit([PAIR])
    why = explain(model, *PAIR)
    assert why.similarity == model.predict([PAIR])[0]
    for phrase, words in zip(PAIR, why.phrases, strict=True):
        senses = [-1 if word.sense is None else word.sense.label for word in words]
        assert senses == model["words"].transform([phrase]).senses[0].tolist()
    verb = why.phrases[0][1]
    assert verb.count == len(corpus.occurrences("draw/VERB"))
    assert verb.sense.label == verb.correlations.argmax() == verb.shares.argmax()
    assert_allclose(verb.shares.sum(), 1)
    uses, _ = corpus.arguments("draw/VERB", ["subject", "object"], active_only=preset == "paper")
    assert 0 < verb.n_tensor_uses < verb.n_uses == len(uses)
    assert why.phrases[1][0].n_uses is None and why.phrases[1][1].word is None
    assert f"tensor from {verb.n_tensor_uses:,} of" in str(why) and "unknown word" in str(why)


@pytest.mark.parametrize("name", ["additive", "best"])
def test_without_senses_or_tensors(corpus, name):
    why = explain(make_model(corpus, name).fit([PAIR]), "dog", "dog")
    assert np.isclose(why.similarity, 1)
    assert str(why).count("plain vector") == 2


def test_other_estimators_are_refused(corpus):
    with pytest.raises(TypeError, match="starts with a PhraseEncoder"):
        explain(make_model(corpus, "additive")[1:], *PAIR)
