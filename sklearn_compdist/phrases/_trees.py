"""A batch of dependency trees, as flat arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Any, Self

import numpy as np

from sklearn_compdist._arrays import number_distinct, ranges
from sklearn_compdist.phrases._phrase import CORE_ROLES, ROLE_IDS, ROLE_TAGS, ROLES, Grammar, Phrase
from sklearn_compdist.text import CONTENT_TAGS, TAGS

BY_WORD = ("form_ids", "spans", "tags", "heads", "labels", "roles", "governors", "rows")
_TAG_OF_ROLE = np.array([TAGS.index(ROLE_TAGS[role] or "X") for role in ROLES], np.uint8)
_IS_CORE = np.isin(ROLES, ("none", *CORE_ROLES))
_IS_CONTENT = np.isin(TAGS, (*CONTENT_TAGS, "PROPN", "X"))


@dataclass(frozen=True, eq=False, repr=False)
class Trees:
    """Texts with all their words, end to end. Indices of words count through the whole batch.

    Attributes
    ----------
    texts : ndarray of shape (n_texts,)
        The string or the `Phrase` of each tree.
    is_strict : ndarray of shape (n_texts,)
        Whether the roles were given, by a `Phrase` or a pattern, and not found by a parser.
    starts : ndarray of shape (n_texts + 1,)
        The first word of each text, and then `n_words`.
    forms, label_names : sequence of str
        What `form_ids` and `labels` index.
    form_ids : ndarray of shape (n_words,)
    spans : ndarray of shape (n_words, 2)
        The characters where each word starts and stops in ``str(text)``.
    tags : ndarray of shape (n_words,)
        Each word's part of speech, as an index into `text.TAGS`.
    heads, labels : ndarray of shape (n_words,)
        The parse: the offset from each word to its head, 0 for a sentence's root, and its
        dependency label.
    roles, governors : ndarray of shape (n_words,)
        What is composed: each word's index into `ROLES`, and the offset to the word that it
        joins. Punctuation, articles and the like have the role "none".
    rows : ndarray of shape (n_words,)
        Each word's row in the lexicon, or -1.

    Examples
    --------
    >>> from sklearn_compdist import PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> trees = PhraseEncoder(make_corpus().corpus).fit_transform(["The dog chased a cat."]).trees
    >>> trees.describe(0)[:2]
    [('The', 'none', 1), ('dog', 'subject', 2)]
    >>> trees.composed().describe(0)
    [('dog', 'subject', 1), ('chased', 'verb', -1), ('cat', 'object', 1)]
    """

    texts: np.ndarray
    is_strict: np.ndarray
    starts: np.ndarray
    forms: Sequence[str]
    label_names: Sequence[str]
    form_ids: np.ndarray
    spans: np.ndarray
    tags: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    roles: np.ndarray
    governors: np.ndarray
    rows: np.ndarray

    @classmethod
    def from_parse(cls, texts: Sequence[str], starts: np.ndarray, **parse: Any) -> Self:
        """Take forms, spans, tags, heads and labels. No word has a role or a row yet."""
        n_words, heads = starts[-1], parse["heads"]
        roles, rows = np.zeros(n_words, np.uint8), np.full(n_words, -1, np.int32)
        texts_array, is_strict = np.fromiter(texts, object), np.zeros(len(texts), bool)
        return cls(texts_array, is_strict, starts, **parse, roles=roles, governors=heads, rows=rows)

    @classmethod
    def from_phrases(cls, phrases: Sequence[Phrase]) -> Self:
        """Lay phrases end to end. No word has a row yet."""
        shapes, shape_ids = number_distinct([phrase._grammar for phrase in phrases])
        forms, form_ids = number_distinct(chain.from_iterable([each._words for each in phrases]))
        trees, form_ids = cls.from_shapes(shapes, shape_ids), form_ids.astype(np.int32)
        lengths = np.array([len(form) for form in forms])[form_ids]
        stops = np.cumsum(lengths + 1) - 1
        stops -= np.repeat((stops - lengths)[trees.starts[:-1]], trees.lengths)
        spans = np.column_stack([stops - lengths, stops]).astype(np.int32)
        texts = np.fromiter(phrases, object)
        return replace(trees, texts=texts, forms=forms, form_ids=form_ids, spans=spans)

    @classmethod
    def from_shapes(cls, shapes: Sequence[Grammar], shape_ids: np.ndarray) -> Self:
        """Make trees of nameless words, each in one of some shapes."""
        arcs = [
            (ROLES.index(role), 0 if head < 0 or role == "sentence" else head - word)
            for shape in shapes
            for word, (role, head) in enumerate(zip(*shape, strict=True))
        ]
        bounds = np.cumsum([0, *(len(shape.roles) for shape in shapes)])
        roles, heads = np.array(arcs, np.int32).T[
            :, ranges(bounds[shape_ids], bounds[shape_ids + 1])
        ]
        roles, n_words, n_texts = roles.astype(np.uint8), len(roles), len(shape_ids)
        return cls(
            np.full(n_texts, "", object),
            np.ones(n_texts, bool),
            np.append(0, np.cumsum(np.diff(bounds)[shape_ids])),
            forms=[""],
            label_names=ROLES,
            form_ids=np.zeros(n_words, np.int32),
            spans=np.zeros((n_words, 2), np.int32),
            tags=_TAG_OF_ROLE[roles],
            heads=heads,
            labels=roles,
            roles=roles,
            governors=heads,
            rows=np.full(n_words, -1, np.int32),
        )

    @classmethod
    def concatenate(cls, batches: Iterable["Trees"]) -> "Trees":
        """Join batches into one. Those of an iterator are never all held at once."""
        batches = iter(batches)
        first = next(batches)
        if (second := next(batches, None)) is None:
            return first
        texts: list[Any] = []
        tables: dict[str, dict[str, int]] = {
            name: defaultdict(count().__next__) for name in ("forms", "label_names")
        }
        buffers: dict[str, bytearray] = defaultdict(bytearray)  # These grow without a copy.
        first = replace(first, labels=first.labels.astype(np.uint16))
        like = {name: getattr(first, name) for name in ("is_strict", "lengths", *BY_WORD)}
        for trees in chain([first, second], batches):
            texts += trees.texts.tolist()
            own = {name: getattr(trees, name) for name in like}
            for table, ids in [("forms", "form_ids"), ("label_names", "labels")]:
                own[ids] = np.take([tables[table][x] for x in getattr(trees, table)], own[ids])
            for name, array in own.items():
                buffers[name] += array.astype(like[name].dtype, copy=False).tobytes()
        fields: dict[str, Any] = {
            name: np.frombuffer(buffers[name], array.dtype).reshape(-1, *array.shape[1:])
            for name, array in like.items()
        }
        fields |= {name: list(table) for name, table in tables.items()}
        starts = np.append(0, np.cumsum(fields.pop("lengths")))
        return cls(np.fromiter(texts, object, len(texts)), starts=starts, **fields)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def lengths(self) -> np.ndarray:
        """The number of words of each text."""
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def n_composed(self) -> np.ndarray:
        """The number of each text's words that have a role."""
        return np.add.reduceat(self.roles > 0, self.starts[:-1], dtype=np.intp)

    @cached_property
    def head_rows(self) -> np.ndarray:
        """For each text, the row of its head word; of several sentences, the highest."""
        is_root = (self.governors == 0) & (self.roles > 0)
        return np.maximum.reduceat(np.where(is_root, self.rows, -1), self.starts[:-1])

    @property
    def text_of_word(self) -> np.ndarray:
        """The index of each word's text."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def is_content(self) -> np.ndarray:
        """Mark the composed nouns, verbs, adjectives and adverbs, and the empty word of a blank."""
        is_blank = self.spans[:, 1] == 0
        is_content = _IS_CONTENT[self.tags] & (self.roles != ROLE_IDS["negation"]) | is_blank
        return is_content & (self.roles > 0)

    @property
    def is_negated(self) -> np.ndarray:
        """Mark the words on which a negation hangs. Two cancel each other."""
        negations = np.flatnonzero((self.roles == ROLE_IDS["negation"]) & (self.governors != 0))
        return np.bincount(negations + self.governors[negations], minlength=len(self.roles)) % 2 > 0

    @property
    def is_under_negation(self) -> np.ndarray:
        """Mark the words in the scope of an odd number of negations."""
        marks, ancestors = self.is_negated, np.arange(len(self.roles)) + self.governors
        if marks.any():
            own, words = marks.copy(), np.flatnonzero(self.governors)
            above = ancestors[words]
            while len(words):
                marks[words] ^= own[above]
                goes_on = self.governors[above] != 0
                words, above = words[goes_on], ancestors[above[goes_on]]
        return marks

    @property
    def is_adjunct(self) -> np.ndarray:
        """Mark the dependents whose roles the papers' phrases do not have, and embedded verbs."""
        is_verb = self.roles == ROLE_IDS["verb"]
        return (~_IS_CORE[self.roles] | is_verb) & (self.governors != 0)

    def words_of(self, texts: np.ndarray) -> np.ndarray:
        """Return the indices of the words of some texts."""
        return ranges(self.starts[texts], self.starts[texts + 1])

    def take(self, texts: np.ndarray) -> Self:
        """Return the trees of some texts."""
        words = self.words_of(texts)
        starts = np.append(0, np.cumsum(self.starts[texts + 1] - self.starts[texts]))
        by_word = {name: getattr(self, name)[words] for name in BY_WORD}
        by_text = {"texts": self.texts[texts], "is_strict": self.is_strict[texts]}
        return replace(self, starts=starts, **by_text, **by_word)

    def composed(self) -> Self:
        """Return the trees of the words that have a role. Their heads are their governors."""
        if self.roles.all():
            return replace(self, heads=self.governors)
        words, n_before = np.flatnonzero(self.roles), np.append(0, np.cumsum(self.roles > 0))
        heads = (n_before[words + self.governors[words]] - n_before[words]).astype(np.int32)
        by_word = {name: getattr(self, name)[words] for name in BY_WORD}
        return replace(
            self, starts=n_before[self.starts], **by_word | {"heads": heads, "governors": heads}
        )

    def describe(self, text: int) -> list[tuple[str, str, int]]:
        """Return each word of one text as its form, its role and the index of its head, or -1."""
        words = slice(*self.starts[text : text + 2])
        columns = zip(self.form_ids[words], self.roles[words], self.heads[words], strict=True)
        return [
            (self.forms[form], ROLES[role], int(word + head) if head else -1)
            for word, (form, role, head) in enumerate(columns)
        ]

    def __repr__(self) -> str:
        return f"<Trees: {len(self):,} texts, {len(self.roles):,} words>"
