"""The words or texts that a model finds most like a given one."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.inspection._links import read_text
from sklearn_compdist.phrases import Phrase
from sklearn_compdist.text import without_tag

_SHORTLIST = 200


def nearest(
    pipeline: Pipeline, text: Any, candidates: Iterable[Any] | None = None, *, n: int = 10
) -> list[tuple[Any, float]]:
    """Rank words, or given texts, by their similarity to a text.

    Parameters
    ----------
    pipeline : Pipeline
        Fitted, from a `PhraseEncoder` to a similarity.
    text : Phrase or str
    candidates : iterable of Phrase or str, default=None
        None takes the lexicon's words, but for the text's own. The model then ranks the 200 whose
        vectors are nearest to the sum of the text's, or `n` if that is more.
    n : int, default=10

    Returns
    -------
    list of (candidate, similarity), nearest first

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import make_model
    >>> from sklearn_compdist.inspection import nearest
    >>> model = make_model(make_corpus().corpus, "additive").fit([["dog", "cat"]])
    >>> texts = ["An artist drew a picture.", "A dog chased a fox."]
    >>> nearest(model, "The dog chased a cat.", texts)[0][0]
    'A dog chased a fox.'
    """
    check_scalar(n, "n", Integral, min_val=1)
    if isinstance(candidates, str | Phrase):
        raise ValueError(f"candidates must be a list of texts. Write [{candidates!r:.80}].")
    if candidates is None:
        names: list[Any] = _near_words(pipeline, text, max(n, _SHORTLIST))
        others = [Phrase(word=word) for word in names]
    else:
        names = others = list(candidates)
    if not others:
        return []
    similarities = pipeline.predict([(text, other) for other in others])
    return [(names[i], float(similarities[i])) for i in np.argsort(-similarities, stable=True)[:n]]


def _near_words(pipeline: Pipeline, text: Any, n: int) -> list[str]:
    words, lexicon = read_text(pipeline, text)
    if not len(rows := words.rows[words.rows >= 0]):
        raise UnknownWordError(f"No word of {str(text)[:80]!r} has a vector.")
    total = unit_rows(lexicon.vectors[rows]).sum(axis=0, keepdims=True)
    own = {without_tag(lexicon.words[row]) for row in rows}
    # The text's own words may come up in several parts of speech.
    found = lexicon.space.kneighbors(total, n + 4 * len(own))[0][0]
    return [word for row in found if without_tag(word := lexicon.words[row]) not in own][:n]
