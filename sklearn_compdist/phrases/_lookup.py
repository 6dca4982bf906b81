"""Read phrases and find their words in a space."""

import re
from collections import defaultdict
from copy import copy
from functools import lru_cache, partial, singledispatch
from typing import Any

import numpy as np

from sklearn_compdist._cache import memoized
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.phrases._input import distinct_items, row_of
from sklearn_compdist.phrases._phrase import NO_WORD, ROLE_TAGS, Grammar, Phrase
from sklearn_compdist.phrases._strings import PatternReader, read_free
from sklearn_compdist.phrases._tokens import Tokenizer
from sklearn_compdist.phrases._trees import Node, has_tree, nodes_of, parse, tree_phrase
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
) -> tuple[Groups, np.ndarray, list[str]]:
    """The distinct phrases of X by shape, the id of each item of X, and the unknown words."""
    if pattern is not None and parser is not None:
        raise ValueError("pattern and parser both give words their roles; pass only one of them.")
    items, index = distinct_items(X)
    if refuse_unknown and parser is None:
        _refuse_blank(items, index)
    key = ("reader", space.fingerprint_, corpus and corpus.fingerprint)
    reader = memoized(key, lambda: reader_for(copy(space), corpus), 2**24)
    phrases = reader.read(items, index, pattern, parser)
    members: dict[Grammar, list[int]] = defaultdict(list)
    for id_, phrase in enumerate(phrases):
        members[phrase.grammar].append(id_)
    groups = [
        (grammar, np.array(ids), reader.rows(grammar, [phrases[id_] for id_ in ids]))
        for grammar, ids in members.items()
    ]
    if refuse_unknown:
        _refuse_unknown(groups, phrases, index)
    unknown = [
        phrases[ids[phrase]].words[word]
        for _, ids, rows in groups
        for phrase, word in np.argwhere(rows < 0).tolist()
    ]
    return groups, index, unknown


class _Reader:
    """Remembers what it has found out about words, from one call to the next."""

    def __init__(self, space: Space, corpus: Corpus | None) -> None:
        self.find = lru_cache(2**17)(partial(_find, space))
        self.tokenizer = Tokenizer(space, corpus)

    def read(
        self, items: list[Any], index: np.ndarray, pattern: str | None, parser: Any
    ) -> list[Phrase]:
        by_pattern = None if pattern is None else PatternReader(pattern, self.tokenizer)
        phrases, texts = list(items), {}
        for id_, item in enumerate(items):
            if isinstance(item, str):
                texts[id_] = str(item)
            elif not isinstance(item, Phrase):
                if has_tree(item):
                    phrases[id_] = tree_phrase(nodes_of(item), self.spelling)
                else:
                    texts[id_] = item.text
        if parser is not None:
            for id_, nodes in zip(texts, parse(list(texts.values()), parser), strict=True):
                phrases[id_] = tree_phrase(nodes, self.spelling)
            return phrases
        for id_, text in texts.items():
            try:
                phrases[id_] = by_pattern(text) if by_pattern else read_free(text, self.tokenizer)
            except ValueError as error:
                kind = UnknownWordError if isinstance(error, UnknownWordError) else ValueError
                raise kind(f"{row_of(id_, index)}: {error}") from None
        return phrases

    def spelling(self, node: Node) -> str:
        """The parser's word if it has a vector, or else what the corpus makes of the form."""
        word = f"{node.lemma}/{node.tag}"
        if node.lemma and self.find(word, "word") >= 0:
            return word
        tokens = self.tokenizer(node.form, split_unknown=False)
        if len(tokens) != 1:
            return node.form
        return tokens[0].word(node.tag if node.tag in tokens[0].words else None)

    def rows(self, grammar: Grammar, phrases: list[Phrase]) -> np.ndarray:
        columns = []
        words_by_role = zip(*(phrase.words for phrase in phrases), strict=True)
        for role, words in zip(grammar.roles, words_by_role, strict=True):
            rows = {word: self.find(word, role) for word in set(words)}
            columns.append([rows[word] for word in words])
        return np.array(columns).T


@singledispatch
def reader_for(space: Space, corpus: Corpus | None) -> _Reader:
    """The space of a bundle registers a reader that needs no corpus."""
    return _Reader(space, corpus)


def _find(space: Space, word: str, role: str) -> int:
    """Taggers see some adjectives as nouns or participles, and split "win-over" in two."""
    if word == NO_WORD:
        return -1
    readings = [(word, ROLE_TAGS[role])]
    if role == "adjective":
        readings += [(word, "NOUN"), (word, "VERB")]
    elif role == "verb" and (parts := re.fullmatch(r"(\w+)[- ](\w+)", word)):
        readings += [(f"{parts[1]} {parts[2]}", "VERB")]
        readings += [(parts[1], "VERB")] if space.find(parts[2], "ADP") >= 0 else []
    return next((row for reading in readings if (row := space.find(*reading)) >= 0), -1)


def _refuse_blank(items: list[Any], index: np.ndarray) -> None:
    for id_, item in enumerate(items):
        if isinstance(item, str) and not item.strip():
            raise ValueError(
                f"{row_of(id_, index)}: the text is empty. Set handle_unknown='ignore' to give it "
                "the zero vector."
            )


def _refuse_unknown(groups: Groups, phrases: list[Phrase], index: np.ndarray) -> None:
    unknown = sorted(
        (ids[phrase], word)
        for _, ids, rows in groups
        for phrase, word in np.argwhere(rows < 0).tolist()
        if phrases[ids[phrase]].words[word] != NO_WORD
    )
    if unknown:
        id_, word = unknown[0]
        phrase = phrases[id_]
        others = sorted({phrases[i].words[w] for i, w in unknown} - {phrase.words[word]})
        role = phrase.grammar.roles[word]
        raise UnknownWordError(
            f"{row_of(id_, index)}: the {role if ROLE_TAGS[role] else 'word'} "
            f"{phrase.words[word]!r} in {str(phrase)[:200]!r} has no vector"
            + (f"; nor have {len(others)} more, such as {others[:10]}. " if others else ". ")
            + "Set handle_unknown to 'mean' or 'ignore', or lower the min_count of a CountSpace."
        )
