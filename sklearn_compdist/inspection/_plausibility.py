"""How well the words of a clause go together."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.inspection._links import find_links, mutual_information, read_text


class Link(NamedTuple):
    """A head with the word that fills one of its roles.

    Attributes
    ----------
    head, role, filler : str
        As in "chase/VERB", "object" and "cat/NOUN". A word with no vector keeps its form.
    fit : float or None
        The natural logarithm of how much likelier words like the filler are in this role than
        among nouns, or adjectives, at large. None if either word has no vector.
    count : int
        How often the lexicon has this very pair.
    """

    head: str
    role: str
    filler: str
    fit: float | None
    count: int  # type: ignore[assignment]

    def __str__(self) -> str:
        fit = "unknown word" if self.fit is None else f"{self.fit:+.2f}, seen {self.count:,} times"
        return f"{self.filler} as {self.role.replace('_', ' ')} of {self.head}: {fit}"


class Plausibility(NamedTuple):
    """The result of `plausibility`. Print it for a summary.

    Attributes
    ----------
    score : float
        The mean fit of the links. Above 0, the words go together more than by chance.
    links : list of Link
    """

    score: float
    links: list[Link]

    def __str__(self) -> str:
        return "\n  ".join([f"plausibility {self.score:+.2f}", *map(str, self.links)])


def plausibility(pipeline: Pipeline, text: Any) -> Plausibility:
    """Judge how well the nouns of a text suit their verbs, and its adjectives their nouns.

    A pair that was never seen is judged by the similar words that were. This measures what is
    usual in a corpus, and not what is true or possible: negation does not change it.

    Parameters
    ----------
    pipeline : Pipeline
        Fitted. Only its `PhraseEncoder` is used, for its lexicon, space and parser.
    text : Phrase or str

    Returns
    -------
    Plausibility

    Raises
    ------
    ValueError
        If the text has no link whose two words have vectors.

    Examples
    --------
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.experiments import make_model
    >>> from sklearn_compdist.inspection import plausibility
    >>> model = make_model(make_corpus().corpus, "additive").fit([["dog", "cat"]])
    >>> [plausibility(model, f"The {x} chased a {y}.").score > 0
    ...  for x, y in [("dog", "cat"), ("picture", "bank")]]
    [True, False]
    """
    words, lexicon = read_text(pipeline, text)
    names = [
        lexicon.words[row] if row >= 0 else words.forms[form]
        for row, form in zip(words.rows, words.form_ids, strict=True)
    ]
    links = []
    for head, role, filler in find_links(words):
        (head_row, filler_row), fit, count = words.rows[[head, filler]], None, 0
        if min(head_row, filler_row) >= 0:
            fit = float(mutual_information(lexicon, role, head_row, filler_row)[0])
            seen, counts = lexicon.fillers(head_row, role)
            count = int(counts[seen == filler_row].sum())
        links.append(Link(names[head], role, names[filler], fit, count))
    if not links:
        raise ValueError(
            f"{str(text)[:80]!r} has nothing to judge: no verb with a noun as its subject or "
            "object, and no noun with an adjective or a modifier."
        )
    if not (fits := [link.fit for link in links if link.fit is not None]):
        unknown = [name for name, row in zip(names, words.rows, strict=True) if row < 0]
        raise UnknownWordError(f"{str(text)[:80]!r} cannot be judged: {unknown[:10]} lack vectors.")
    return Plausibility(float(np.mean(fits)), links)
