"""Read phrases and find their words in a space."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.phrases._input import distinct_phrases
from sklearn_compdist.phrases._phrase import ROLE_TAGS, Grammar, Phrase
from sklearn_compdist.space import Space

# For each shape, the ids of its phrases and the row of each of their words.
Groups = list[tuple[Grammar, np.ndarray, np.ndarray]]


def look_up(
    X: Any,
    space: Space,
    corpus: Corpus | None,
    *,
    pattern: str | None,
    parser: Any,
    refuse_unknown: bool,
) -> tuple[Groups, np.ndarray]:
    """The distinct phrases of X by shape, and the id of each item of X."""
    phrases, index = distinct_phrases(X, lambda text: _read(text, pattern))
    members: dict[Grammar, list[int]] = defaultdict(list)
    for id_, phrase in enumerate(phrases):
        members[phrase.grammar].append(id_)
    groups = [
        (grammar, np.array(ids), _rows(space, grammar, [phrases[id_] for id_ in ids]))
        for grammar, ids in members.items()
    ]
    if refuse_unknown:
        _refuse_unknown(groups, phrases, index)
    return groups, index


def _read(text: str, pattern: str | None) -> Phrase:
    if pattern is not None:
        return Phrase.from_string(text, pattern)
    if len(text.split()) > 1:
        raise ValueError(
            f"The roles of the words in {text!r} are not known. Pass a pattern such as "
            "PhraseEncoder(pattern='subject verb object'), or write a Phrase."
        )
    return Phrase(word=text)


def _rows(space: Space, grammar: Grammar, phrases: list[Phrase]) -> np.ndarray:
    columns = []
    words_by_role = zip(*(phrase.words for phrase in phrases), strict=True)
    for role, words in zip(grammar.roles, words_by_role, strict=True):
        rows = {word: _find(space, word, role) for word in set(words)}
        columns.append([rows[word] for word in words])
    return np.array(columns).T


def _find(space: Space, word: str, role: str) -> int:
    """Taggers see some adjectives as nouns or participles, and split "win-over" in two."""
    readings = [(word, ROLE_TAGS[role])]
    if role == "adjective":
        readings += [(word, "NOUN"), (word, "VERB")]
    elif role == "verb" and (parts := re.fullmatch(r"(\w+)[- ](\w+)", word)):
        readings += [(parts[1], "VERB")] if space.find(parts[2], "ADP") >= 0 else []
    return next((row for reading in readings if (row := space.find(*reading)) >= 0), -1)


def _refuse_unknown(groups: Groups, phrases: list[Phrase], index: np.ndarray) -> None:
    unknown = sorted(
        (ids[phrase], word)
        for _, ids, rows in groups
        for phrase, word in np.argwhere(rows < 0).tolist()
    )
    if unknown:
        id_, word = unknown[0]
        phrase = phrases[id_]
        others = sorted({phrases[i].words[w] for i, w in unknown} - {phrase.words[word]})
        raise UnknownWordError(
            f"Row {np.argwhere(index == id_)[0, 0]} of X: the {phrase.grammar.roles[word]} "
            f"{phrase.words[word]!r} in {str(phrase)!r} has no vector"
            + (f"; nor have {len(others)} more, such as {others[:10]}. " if others else ". ")
            + "Lower the space's min_count, or set handle_unknown to 'mean' or 'ignore'."
        )
