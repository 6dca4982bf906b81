import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sklearn_compdist as cd

TEXTS = [
    "The dog chased a cat in the garden and the fox ran.",
    "In the morning, the old artist quickly drew two pictures near the river.",
    "The show that drew a crowd in the city did not attract the artist.",
    "She said that the dog barked, but he ran with a very old fox.",
    "The cat chased a dog in the garden and the rabbit ran. The show drew a crowd at night.",
    "old dog",
]


@pytest.mark.parametrize(
    "make",
    [cd.MultiplicativeComposer, cd.DilationComposer, cd.CopySubjectComposer, cd.FrobeniusComposer],
)
def test_pooled_adjuncts_give_what_single_ones_do(corpus, make):
    roles = set()

    class Watching(make):
        def compose_node(self, node):
            roles.update(dependent.role for dependent in node.dependents)
            return super().compose_node(node)

    words = cd.PhraseEncoder(corpus, handle_unknown="spelling").fit_transform(TEXTS)
    pooled, single = make().fit(words), Watching().fit(words)
    assert_allclose(np.asarray(pooled.transform(words)), single.transform(words), atol=1e-9)
    assert_array_equal(pooled.fallbacks(words), single.fallbacks(words))
    # A composer that writes its own `compose_node` sees each dependent by itself.
    assert {"preposition", "conjunct"} <= roles <= set(cd.phrases.ROLES)
