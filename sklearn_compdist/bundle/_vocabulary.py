"""Find the words of a vocabulary, and record how the encoder reads each of their spellings."""

from collections.abc import Iterator, Mapping, Set
from typing import Any, cast

import numpy as np

from sklearn_compdist.bundle._space import is_joined, pieces_of
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.phrases._input import distinct_items
from sklearn_compdist.phrases._lookup import _Reader
from sklearn_compdist.phrases._phrase import NO_WORD, ROLE_TAGS
from sklearn_compdist.phrases._strings import read_free
from sklearn_compdist.phrases._tokens import CONTENT_TAGS, Tokenizer
from sklearn_compdist.space import PretrainedSpace, Space
from sklearn_compdist.text import fold
from sklearn_compdist.text._tags import TAGS


class _WatchedSpace:
    """Notes what a reader looks for."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.asked: set[str] = set()

    def find(self, word: str, tag: str | None = None) -> int:
        self.asked.add(word)
        return self.space.find(word, tag)


def record_spellings(
    encoder: PhraseEncoder, vocabulary: Any
) -> tuple[np.ndarray, dict[str, Any], np.ndarray]:
    """The sorted rows of the words, a record for JSON, and the row for each spelling and query.

    A query is a tag that is asked for, as "NOUN", or written after the word, as "/NOUN".
    """
    space, corpus = encoder.space_, encoder.lexicon_.corpus
    corpora = {each for each in (corpus, getattr(space, "corpus_", None)) if each is not None}
    tags = sorted(set(TAGS).union(*(each._store.annotation["tag_names"] for each in corpora)))
    rows, any_tag, asked = _read_vocabulary(encoder, vocabulary, tags)
    tokenizer = Tokenizer(space, corpus)

    spellings = {fold(_without_tag(text, tags)) for text in asked} | tokenizer.function_words
    rows = rows.union(*(_look_alikes(each, space, rows, any_tag) for each in corpora))
    for each in corpora:
        is_kept = np.isin(space.corpus_rows(each), list(rows))
        is_kept[_function_word_ids(each, tokenizer)] = True
        spellings.update(form for form, _ in _forms(each, is_kept))
    others = set().union(*(each._vocabulary.spellings for each in corpora))
    if isinstance(space, PretrainedSpace):
        index = space._table.index()
        others.update(map(fold, index.rows), index._tagged)
        # Only here can letter case matter, as at the start of a sentence.
        cased = [key for key in index.rows if key != fold(key) and fold(key) in spellings]
        rows.update([space.find(key) for key in cased if space.find(fold(key)) in rows])
        spellings.update(cased)
    pieces, texts = pieces_of(spellings), sorted(spellings)

    queries = ["", *tags, *(f"/{tag}" for tag in tags)]
    found = [
        [space.find(text + q) if q[:1] == "/" else space.find(text, q or None) for q in queries]
        for text in texts
    ]
    own_rows = np.array(sorted(rows))
    record = {
        "words": [space.words_[row] for row in own_rows],
        "spellings": texts,
        "queries": queries,
        "tokens": [tokenizer._describe(text)[1:] for text in texts],
        "other_spellings": sorted(text for text in others - spellings if is_joined(text, pieces)),
        "function_words": sorted(tokenizer.function_words),
        "is_tagged": bool(tokenizer.is_tagged),
        "is_english": bool(tokenizer.is_english),
    }
    return own_rows, record, np.array(found)


def _read_vocabulary(
    encoder: PhraseEncoder, vocabulary: Any, tags: list[str]
) -> tuple[set[int], set[int], set[str]]:
    """The rows of the words, those given with no tag or role, and each text that was looked up."""
    if isinstance(vocabulary, str):
        raise ValueError(f"vocabulary must be a list, got the string {vocabulary[:80]!r}.")
    try:
        is_set = isinstance(vocabulary, Set | Mapping)
        items, index = distinct_items(list(vocabulary) if is_set else vocabulary)
    except ValueError as error:
        raise ValueError(f"vocabulary takes words, or an X of phrases or pairs. {error}") from None
    watched = _WatchedSpace(encoder.space_)
    reader = _Reader(cast(Space, watched), encoder.lexicon_.corpus)
    any_tag: set[int] = set()
    for id_, item in enumerate(items):
        if isinstance(item, str) and len(item.split()) == 1:
            if (word := item.strip()) == _without_tag(word, tags):
                any_tag.update(watched.find(word, tag) for tag in tags)
                any_tag.update(reader.find(word, role) for role in ROLE_TAGS)
            items[id_] = read_free(item, reader.tokenizer)
    rows, unknown = set(any_tag), set()
    for phrase in reader.read(items, index, encoder.pattern, encoder.parser):
        for word, role in zip(phrase.words, phrase.grammar.roles, strict=True):
            rows.add(row := reader.find(word, role))
            if row < 0 and word != NO_WORD:
                unknown.add(word)
    rows.discard(-1)
    if not rows:
        raise UnknownWordError("No word of the vocabulary has a vector.")
    if unknown and encoder.handle_unknown == "error":
        raise UnknownWordError(
            f"The vocabulary has words with no vector, such as {sorted(unknown)[:10]}. "
            "Leave them out, or set the encoder's handle_unknown to 'mean' or 'ignore'."
        )
    tokens = (token for cut in reader.tokenizer._tokens.values() for token in cut)
    return rows, any_tag, watched.asked.union(token.text for token in tokens)


def _look_alikes(corpus: Corpus, space: Space, rows: set[int], any_tag: set[int]) -> set[int]:
    """The words that a form of one of `rows` may be read as, like "spelling/NOUN" for "spell"."""
    corpus_rows, words = space.corpus_rows(corpus), set()
    for form, id_ in _forms(corpus, np.isin(corpus_rows, list(rows))):
        words.update(
            corpus.find(form, None if corpus_rows[id_] in any_tag else corpus.word_tags[id_])
        )
    return {int(corpus_rows[corpus.word_ids[word]]) for word in words} - {-1}


def _function_word_ids(corpus: Corpus, tokenizer: Tokenizer) -> list[int]:
    ids = (corpus.word_ids[word] for text in tokenizer.function_words for word in corpus.find(text))
    return [id_ for id_ in ids if corpus.word_tags[id_] not in CONTENT_TAGS]


def _forms(corpus: Corpus, is_kept: np.ndarray) -> Iterator[tuple[str, int]]:
    """Each lemma and inflected form of the marked words, with the word's id."""
    index = corpus._vocabulary
    for place in np.flatnonzero(is_kept[index._spelling_words]):
        yield index.spellings[place], index._spelling_words[place]


def _without_tag(text: str, tags: list[str]) -> str:
    stem, _, tag = text.rpartition("/")
    return stem if stem and tag.upper() in tags else text
