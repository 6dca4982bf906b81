"""Read what users pass as X into trees whose words have rows."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, starmap
from typing import Any

import numpy as np

from sklearn_compdist._arrays import cuts, slices
from sklearn_compdist._parallel import parallel_map
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._input import distinct_items, row_of
from sklearn_compdist.phrases._lookup import find_phrase_words, find_text_words, join_particles
from sklearn_compdist.phrases._parsing import guess_trees, has_tree, parse, parsed_trees, tokens_of
from sklearn_compdist.phrases._patterns import fit_pattern, read_bare
from sklearn_compdist.phrases._phrase import Phrase
from sklearn_compdist.phrases._roles import assign_roles
from sklearn_compdist.phrases._trees import Trees

_CHARACTERS_PER_BATCH = 1 << 18, 1 << 22  # At least and at most.
_PHRASES_PER_BATCH = 1 << 17


def read_trees(
    X: Any, lexicon: Lexicon, pattern: str | None = None, parser: Any = None
) -> tuple[Trees, np.ndarray]:
    """The trees of the distinct items of X, and for each item the index of its tree."""
    if pattern is not None and parser is not None:
        raise ValueError("pattern and parser both give words their roles; pass only one of them.")
    items, index = distinct_items(X)
    phrases, texts, parses = dict[int, Phrase](), dict[int, str](), dict[int, Any]()
    for id_, item in enumerate(items):
        if isinstance(item, Phrase):
            phrases[id_] = item
        elif not isinstance(item, str) and has_tree(item):
            parses[id_] = tokens_of(item)
        else:
            text = str(item) if isinstance(item, str) else item.text
            if parser is None and (phrase := _as_phrase(text, pattern, lexicon)):
                phrases[id_] = phrase
            else:
                texts[id_] = text
    if parser is not None:
        parses.update(zip(texts, parse(list(texts.values()), parser), strict=True))
        texts = {}

    guessed = _guessed(list(texts.values()), lexicon)
    if pattern is not None:
        numbered = ((trees, number) for trees in guessed for number in range(len(trees)))
        for id_, (trees, number) in zip(texts, numbered, strict=True):
            try:
                phrases[id_] = fit_pattern(trees, number, pattern, lexicon)
            except ValueError as error:
                raise ValueError(f"{row_of(id_, index)}: {error}") from None
        texts, guessed = {}, []
    parsed = [_with_roles(*parsed_trees(list(parses.values())), lexicon)] if parses else []
    listed = list(phrases.values())
    given = (
        find_phrase_words(Trees.from_phrases(listed[batch]), lexicon)
        for batch in slices(len(listed), _PHRASES_PER_BATCH)
    )
    index = np.argsort([*texts, *parses, *phrases])[index]
    del texts, phrases  # Millions of entries take as much memory as a third of their trees.
    return Trees.concatenate(chain(guessed, parsed, given)), index


def _as_phrase(text: str, pattern: str | None, lexicon: Lexicon) -> Phrase | None:
    """A string that is one word, or the words of its pattern, needs no parsing."""
    if pattern is not None:
        return read_bare(text, pattern)
    word = text.strip()
    if " " in word or not word:
        return None
    is_word = (word.isascii() and word.isalnum()) or (
        word[-1] not in ".!?" and lexicon.find(word) >= 0
    )
    return Phrase(word=word) if is_word else None


def _guessed(texts: Sequence[str], lexicon: Lexicon) -> Iterable[Trees]:
    def guess(batch: slice) -> Trees:
        trees, is_lemma = guess_trees(texts[batch], lexicon)
        return _with_roles(trees, np.where(is_lemma, trees.form_ids, -1), lexicon)

    if not texts:
        return []
    # Python's work is for each distinct form of a batch, so batches are as large as can be shared.
    lengths = np.fromiter(map(len, texts), np.int64)
    size = int(np.clip(lengths.sum() // 4 + 1, *_CHARACTERS_PER_BATCH))
    batches = list(starmap(slice, pairwise(cuts(lengths, size))))
    return parallel_map(guess, batches, lexicon.n_jobs, "Parsing", share_memory=True)


def _with_roles(trees: Trees, lemma_ids: np.ndarray, lexicon: Lexicon) -> Trees:
    return assign_roles(*join_particles(find_text_words(trees, lexicon, lemma_ids), lexicon))
