"""The words that could stand in the place of a word in its phrase."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.inspection._links import find_links, mutual_information, read_text
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import Trees
from sklearn_compdist.text import TAGS, fold, without_tag

_SHORTLIST = 500
_FIT_WEIGHT, _OVERLAP_WEIGHT = 0.2, 1.5
_SHARPNESS, _MAX_COSINE = 4.0, 0.7
_SUBJECT_WEIGHT = 0.3  # A subject says less than an object about what its verb means.


def substitutes(
    pipeline: Pipeline, text: Any, word: str | None = None, *, n: int = 10
) -> list[tuple[str, float]]:
    """Find words that mean what a word means in a text.

    The candidates are the 500 nearest words of the same part of speech, or `n` if that is more.
    Each scores its cosine with the word, plus the mean of 0.2 · fit + 1.5 · overlap over the links
    that it would take over, in which a subject counts 0.3. The fit is that of `plausibility`. The
    overlap, for a head, is how far the two words share the fillers that are like this text's.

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
    gains, total_weight = np.zeros(len(rows)), 0.0
    for head, role, filler in find_links(words):
        if target in (head, filler) and (words.rows[[head, filler]] >= 0).all():
            sides = (rows if each == target else words.rows[each] for each in (head, filler))
            weight = _SUBJECT_WEIGHT if role == "subject" else 1.0
            gains += weight * _FIT_WEIGHT * mutual_information(lexicon, role, *sides)
            if head == target:
                overlaps = _overlaps(lexicon, role, words.rows[head], words.rows[filler], rows)
                gains += weight * _OVERLAP_WEIGHT * overlaps
            total_weight += weight
    scores = cosines + gains / (total_weight or 1)
    best = np.argsort(-scores, stable=True)[:n]
    return [(lexicon.words[rows[i]], float(scores[i])) for i in best]


def _find_target(words: Trees, lexicon: Lexicon, word: str | None) -> int:
    forms = [words.forms[form] for form in words.form_ids]
    if word is None:
        target = int(np.argmax(words.heads == 0))
    else:
        wanted = fold(without_tag(check_scalar(word, "word", str)).strip())
        names = (
            (form, lexicon.words[row] if row >= 0 else form)
            for form, row in zip(forms, words.rows, strict=True)
        )
        found = [i for i, own in enumerate(names) if wanted in (fold(without_tag(x)) for x in own)]
        if not found:
            raise ValueError(f"The word {word!r} is not among those of the text: {forms[:20]}.")
        target = found[0]
    if words.rows[target] < 0:
        raise UnknownWordError(f"The word {forms[target]!r} has no vector, and so no substitutes.")
    return target


def _same_tag_neighbors(
    words: Trees, lexicon: Lexicon, target: int, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the nearest words, and their cosines. "draw in" is no substitute for "draw"."""
    row = words.rows[target]
    tag = lexicon.words[row].rpartition("/")[2]
    tagged = lexicon.rows_with_tag(tag if tag in TAGS else TAGS[words.tags[target]])
    found, cosines = lexicon.space.kneighbors(lexicon.vectors[[row]], len(lexicon.vectors))
    own = f"{without_tag(lexicon.words[row])} "
    rows = [
        each for each in tagged[tagged >= 0].tolist() if not lexicon.words[each].startswith(own)
    ]
    is_candidate = np.isin(found, rows) & ~np.isin(found, words.rows)
    return found[is_candidate][:n], cosines[is_candidate][:n]


def _overlaps(
    lexicon: Lexicon, role: str, head: int, filler: int, candidates: np.ndarray
) -> np.ndarray:
    """The cosine between each candidate's fillers and the head's, stressing those like `filler`.

    "draw" and "attract" share few objects at large, but most of those that are like "crowd".
    """
    pool = lexicon.rows_with_tag("ADJ" if role == "adjective" else "NOUN")
    shares = lexicon.counts / max(lexicon.counts[pool[pool >= 0]].sum(), 1)

    def typical_fillers(row: int) -> tuple[np.ndarray, np.ndarray]:
        rows, counts = lexicon.fillers(row, role)
        return rows, np.sqrt(counts) * np.log(counts / counts.sum() / shares[rows]).clip(0)

    rows, weights = typical_fillers(head)
    vectors = unit_rows(lexicon.vectors[np.append(rows, filler)])
    cosines = np.minimum(vectors[:-1] @ vectors[-1], _MAX_COSINE)
    profile = np.zeros(len(shares))
    profile[rows] = weights * np.exp(_SHARPNESS * cosines)
    profile /= np.linalg.norm(profile) or 1
    others = map(typical_fillers, candidates.tolist())
    return np.array([profile[rows] @ own / (np.linalg.norm(own) or 1) for rows, own in others])
