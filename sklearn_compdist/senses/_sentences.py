"""The words around a target, read from raw sentences or from a corpus."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sklearn_compdist._arrays import ranges
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.text import CONTENT_TAGS, fold, tokenize

# In a corpus, a context ends this many tokens from its target.
_REACH = 40


class Target(NamedTuple):
    """A word whose senses are sought, and the ids of the corpus words that it may stand for."""

    spelling: str
    ids: tuple[int, ...]
    is_verb: bool


class Contexts(NamedTuple):
    """The known words of some contexts, end to end, without the target.

    `owners` numbers each word's context, in rising order. `offsets` counts tokens from the target,
    and is 0 if the sentence lacks it. `is_outside` marks the words of the sentences around.
    """

    n_contexts: int
    owners: np.ndarray
    ids: np.ndarray
    offsets: np.ndarray
    is_outside: np.ndarray

    def with_surroundings(self, around: "Contexts") -> "Contexts":
        """Add the words of the text around each context."""
        added = around._replace(is_outside=np.ones(len(around.ids), bool))
        order = np.argsort(np.concatenate([self.owners, added.owners]), kind="stable")
        columns = (np.concatenate(pair)[order] for pair in zip(self[1:], added[1:], strict=True))
        return Contexts(self.n_contexts, *columns)


class Sentences(NamedTuple):
    """Texts, their contexts, and the characters of the target in each, or an empty span."""

    texts: list[str]
    contexts: Contexts
    spans: np.ndarray


def has_letters(text: str) -> bool:
    """Whether a token has a letter or a digit."""
    return any(map(str.isalnum, text))


def read_target(index: WordIndex, word: str) -> Target:
    """Read a word such as "bank" or "bank/NOUN"."""
    text, _, tag = word.strip().rpartition("/")
    if not (text and tag.isalpha()):
        text, tag = word.strip(), ""
    ids = tuple(index.word_ids[each] for each in index.find(text, tag or None))
    return Target(fold(text), ids, (index.word_tags[ids[0]] if ids else tag.upper()) == "VERB")


def corpus_contexts(corpus: Corpus, positions: np.ndarray) -> Contexts:
    """The sentence of each token, and the sentences before and after it in its document."""
    sentence = np.searchsorted(corpus.sentence_starts, positions, "right") - 1
    before, start, stop, after = (
        corpus.sentence_starts[(sentence + step).clip(0, corpus.n_sentences)]
        for step in (-1, 0, 1, 2)
    )
    document = corpus.document_of(positions)
    firsts = np.max([before, corpus.document_starts[document], positions - _REACH], axis=0)
    lasts = np.min([after, corpus.document_starts[document + 1], positions + _REACH + 1], axis=0)
    places, sizes = ranges(firsts, lasts), lasts - firsts
    ids = corpus.words_at(places)
    columns = (
        np.arange(len(positions), dtype=np.int32).repeat(sizes),
        ids,
        (places - positions.repeat(sizes)).astype(np.int32),
        (places < start.repeat(sizes)) | (places >= stop.repeat(sizes)),
    )
    is_other = ids != corpus.words_at(positions).repeat(sizes)
    return Contexts(len(positions), *(column[is_other] for column in columns))


def read_sentences(
    index: WordIndex,
    sentences: Sequence[Any] | np.ndarray,
    target: Target,
    places: Sequence[Any] | np.ndarray = (),
) -> Sentences:
    """Find the target and the other words in strings or in lists of tokens.

    A sentence's entry in `places`, unless it is None, tells where its target stands.
    """
    texts = [each if isinstance(each, str) else " ".join(each) for each in sentences]
    forms, form_ids, spans, owners = _cut(index, sentences, texts, target)
    usual, is_form = np.full(len(forms), -1), np.zeros(len(forms), bool)
    for number, form in enumerate(forms):
        ids = index.ids_by_form(form)
        is_form[number] = fold(form) == target.spelling or not set(ids).isdisjoint(target.ids)
        # A lexicon without punctuation may know "." only as a noun, by a slip of its tagger.
        if ids and (has_letters(form) or index.word_tags[ids[0]] not in CONTENT_TAGS):
            usual[number] = -1 if is_form[number] else ids[0]
    word_ids, is_target = usual[form_ids], is_form[form_ids]

    starts = np.searchsorted(owners, np.arange(len(texts) + 1))
    given = {row: place for row, place in enumerate(places) if place is not None}
    found = np.zeros((len(texts), 2), np.intp)
    rows, firsts = np.unique(owners[is_target], return_index=True)
    found[rows] = spans[is_target][firsts]
    for row in {*given, *np.flatnonzero(found[:, 1] == 0).tolist()}:
        own = slice(starts[row], starts[row + 1])
        if row in given:
            found[row] = _given_span(given[row], sentences[row], spans[own])
        else:
            found[row] = _search(texts[row], target.spelling, spans[own])
        is_target[own] = (spans[own, 0] < found[row, 1]) & (spans[own, 1] > found[row, 0])

    known = np.flatnonzero((word_ids >= 0) & ~is_target)
    offsets = _offsets(known, np.flatnonzero(is_target), starts, owners[known])
    contexts = Contexts(
        len(texts), owners[known], word_ids[known], offsets, np.zeros_like(known, bool)
    )
    return Sentences(texts, contexts, found)


def _cut(
    index: WordIndex, sentences: Sequence[Any] | np.ndarray, texts: list[str], target: Target
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The distinct forms, and for each token its form, its characters and its sentence."""

    def is_word(form: str) -> bool:
        return fold(form) == target.spelling or bool(index.find(form))

    tokens = tokenize(texts, is_word)
    owners = np.arange(len(texts)).repeat(np.diff(tokens.text_starts))
    ready = {row: each for row, each in enumerate(sentences) if not isinstance(each, str)}
    # The tokeniser cuts Chinese into characters. Spaces between known words show a better cut.
    is_letter = np.array([form.isalpha() and not form.isascii() for form in tokens.forms])
    is_letter = is_letter[tokens.ids]
    is_joint = is_letter[1:] & is_letter[:-1] & (tokens.spans[1:, 0] == tokens.spans[:-1, 1])
    for row in np.unique(owners[1:][is_joint]).tolist():
        pieces = texts[row].split(" ")
        if any(len(piece) > 1 and not piece.isascii() and is_word(piece) for piece in pieces):
            ready.setdefault(row, pieces)
    if not ready:
        return tokens.forms, tokens.ids, tokens.spans, owners

    numbers = {form: len(tokens.forms) + i for i, form in enumerate(set().union(*ready.values()))}
    is_kept = ~np.isin(owners, list(ready))
    parts = [(tokens.ids[is_kept], tokens.spans[is_kept], owners[is_kept])]
    for row, pieces in ready.items():
        lengths = np.array([len(piece) for piece in pieces], np.intp)
        stops = np.cumsum(lengths + 1) - 1
        ids = np.array([numbers[piece] for piece in pieces], np.intp)
        parts.append((ids, np.column_stack([stops - lengths, stops]), np.full(len(ids), row)))
    ids, spans, owners = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(owners, kind="stable")
    return [*tokens.forms, *numbers], ids[order], spans[order], owners[order]


def _given_span(place: Any, sentence: Any, spans: np.ndarray) -> tuple[int, int]:
    """The characters of a target whose place is counted in characters or in tokens."""
    start, stop = (place, place + 1) if np.ndim(place) == 0 else place
    if 0 <= start < stop <= len(sentence):
        if not isinstance(sentence, str):
            return spans[start, 0], spans[stop - 1, 1]
        touched = spans[(spans[:, 0] < stop) & (spans[:, 1] > start)]
        if len(touched):
            return tuple(touched[0]) if np.ndim(place) == 0 else (start, stop)
    raise ValueError(f"There is no word at {place!r} in {sentence!r:.80}.")


def _search(text: str, spelling: str, spans: np.ndarray) -> tuple[int, int]:
    """The first run of tokens that spells a target such as "New York", or an empty span."""
    stops = set(spans[:, 1].tolist())
    for start in spans[:, 0].tolist():
        if (stop := start + len(spelling)) in stops and fold(text[start:stop]) == spelling:
            return start, stop
    return 0, 0


def _offsets(
    tokens: np.ndarray, anchors: np.ndarray, starts: np.ndarray, owners: np.ndarray
) -> np.ndarray:
    """How far each token is after the nearest anchor of its sentence, or 0 if that has none."""
    anchors = np.concatenate([[-1], anchors, [starts[-1]]])
    following = np.searchsorted(anchors, tokens)
    before, after = anchors[following - 1], anchors[following]
    has_before, has_after = before >= starts[owners], after < starts[owners + 1]
    is_before_nearer = has_before & (~has_after | (tokens - before <= after - tokens))
    return tokens - np.select([is_before_nearer, has_after], [before, after], tokens)
