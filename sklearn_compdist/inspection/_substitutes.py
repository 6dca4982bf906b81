"""The words that could stand in the place of a word in its phrase."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import check_scalar

from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.inspection._links import find_links, lemma_of, mutual_information, read_text
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import Trees
from sklearn_compdist.text import TAGS, fold

_SHORTLIST = 100
_FIT_WEIGHT = 0.15
_SUBJECT_WEIGHT = 0.3  # A subject says less than an object about what its verb means.


def substitutes(
    pipeline: Pipeline, text: Any, word: str | None = None, *, n: int = 10
) -> list[tuple[str, float]]:
    """Find words that mean what a word means in a text.

    The candidates are the 100 nearest words of the same part of speech, or `n` if that is more.
    Each scores its cosine with the word, plus 0.15 times the mean fit of the links that it would
    take over (see `plausibility`), in which a subject counts 0.3.

    Parameters
    ----------
    pipeline : Pipeline
        Fitted. Only its `PhraseEncoder` is used, for its lexicon, space and parser.
    text : Phrase or str
    word : str, default=None
        The form or the lemma of a word of the text; of several, the first. None takes the head,
        such as the main verb.
    n : int, default=10

    Returns
    -------
    list of (word, score), best first

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import make_model
    >>> from sklearn_compdist.inspection import substitutes
    >>> model = make_model(make_corpus().corpus, "additive").fit([["dog", "cat"]])
    >>> substitutes(model, "The show drew a crowd.", "drew")[0][0]
    'attract/VERB'
    """
    check_scalar(n, "n", Integral, min_val=1)
    words, lexicon = read_text(pipeline, text)
    target = _find_target(words, lexicon, word)
    rows, cosines = _same_tag_neighbors(words, lexicon, target, max(n, _SHORTLIST))
    fits, total_weight = np.zeros(len(rows)), 0.0
    for head, role, filler in find_links(words):
        if target in (head, filler) and (words.rows[[head, filler]] >= 0).all():
            sides = (rows if each == target else words.rows[each] for each in (head, filler))
            weight = _SUBJECT_WEIGHT if role == "subject" else 1.0
            fits += weight * mutual_information(lexicon, role, *sides)
            total_weight += weight
    scores = cosines + _FIT_WEIGHT * fits / (total_weight or 1)
    best = np.argsort(-scores, stable=True)[:n]
    return [(lexicon.words[rows[i]], float(scores[i])) for i in best]


def _find_target(words: Trees, lexicon: Lexicon, word: str | None) -> int:
    forms = [words.forms[form] for form in words.form_ids]
    if word is None:
        target = int(np.argmax(words.heads == 0))
    else:
        wanted = fold(lemma_of(check_scalar(word, "word", str)).strip())
        names = (
            (form, lexicon.words[row] if row >= 0 else form)
            for form, row in zip(forms, words.rows, strict=True)
        )
        found = [i for i, own in enumerate(names) if wanted in (fold(lemma_of(x)) for x in own)]
        if not found:
            raise ValueError(f"The word {word!r} is not among those of the text: {forms[:20]}.")
        target = found[0]
    if words.rows[target] < 0:
        raise UnknownWordError(f"The word {forms[target]!r} has no vector, and so no substitutes.")
    return target


def _same_tag_neighbors(
    words: Trees, lexicon: Lexicon, target: int, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the nearest words that the text does not have already, and their cosines."""
    row = words.rows[target]
    tag = lexicon.words[row].rpartition("/")[2]
    rows = lexicon.rows_with_tag(tag if tag in TAGS else TAGS[words.tags[target]])
    found, cosines = lexicon.space.kneighbors(lexicon.vectors[[row]], len(lexicon.vectors))
    is_candidate = np.isin(found, rows) & ~np.isin(found, words.rows)
    return found[is_candidate][:n], cosines[is_candidate][:n]
