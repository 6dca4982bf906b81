"""Walk a batch of trees from the leaves to the roots, many like nodes at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sklearn_compdist._arrays import group_by
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import ROLES, WordBatch
from sklearn_compdist.text import TAGS

_ARGUMENT_RANKS = {"object": 1, "indirect_object": 2, "subject": 3}
_RANKS = np.array([_ARGUMENT_RANKS.get(role, 0) for role in ROLES])
_ADJECTIVE, _WORD, _NEGATION = map(ROLES.index, ("adjective", "word", "negation"))
_IS_RELATIVE = np.char.endswith(ROLES, "_relative")
# What a head is, by its tag. A word of a Phrase with no tag may have arguments, like a verb.
_HEAD_ROLES = {"VERB": "verb", "AUX": "verb", "X": "verb", "ADJ": "adjective"}
_ROLE_OF_TAG = np.array([ROLES.index(_HEAD_ROLES.get(tag, "noun")) for tag in TAGS], np.uint8)
_ODD_NUMBERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9], np.uint64)  # For hashing.


class Decision(NamedTuple):
    """Something that a composer did at some words, such as {"n_uses": 12}."""

    words: np.ndarray
    facts: dict[str, Any]


class Node(NamedTuple):
    """Words whose dependents have the same roles, as `Composer.compose_node` gets them.

    Attributes
    ----------
    vectors : ndarray of shape (n, d)
        The words' own vectors. For a dependent, those of its whole subtree, already composed.
    dependents : tuple of Node
        In the order in which they join: modifiers, nearest first, then objects, then subjects.
    role : str
        For a dependent, one of `phrases.ROLES`. For the head, "verb", "adjective" or "noun";
        for the verb of a relative clause, "subject_relative" or "object_relative"; and for a word
        with no dependents, "word".
    words : ndarray of shape (n,)
        The indices of the words in `batch`.
    batch : WordBatch
    is_root : bool
        Whether the words are the heads of their sentences.
    is_strict : bool
        Whether the roles were given by a `Phrase` or a pattern, and not found by a parser.
    is_negated : bool
        Whether the result will be negated. Negations are not among the dependents.
    """

    vectors: np.ndarray
    dependents: tuple["Node", ...]
    role: str
    words: np.ndarray
    batch: WordBatch
    is_root: bool = False
    is_strict: bool = True
    is_negated: bool = False
    forest: "Forest | None" = None

    @property
    def rows(self) -> np.ndarray:
        """The words' rows in the lexicon, or -1."""
        return self.batch.words.rows[self.words]

    @property
    def senses(self) -> np.ndarray:
        """The senses that the words took, or -1."""
        return self.batch.embedding.senses[self.words]

    @property
    def lexicon(self) -> Lexicon:
        """All that is known of the words."""
        if self.batch.lexicon is None:
            raise TypeError(
                "This composer needs the output of PhraseEncoder, and not bare vectors."
            )
        return self.batch.lexicon

    def record(self, members: Any = slice(None), **facts: Any) -> None:
        """Note what was done at these words, or at some of them, for `explain`."""
        if self.forest is not None and self.forest.log is not None:
            self.forest.log.append(Decision(self.words[members], facts))


class Forest:
    """The dependents of each word of a batch, in the order in which they join it."""

    def __init__(self, batch: WordBatch, log: list[Decision] | None = None) -> None:
        self.batch, self.log, words = batch, log, batch.words
        dependents = np.flatnonzero((words.heads != 0) & (words.roles != _NEGATION))
        offsets = words.heads[dependents]
        order = np.lexsort((np.abs(offsets), _RANKS[words.roles[dependents]], dependents + offsets))
        self._dependents, heads = dependents[order], (dependents + offsets)[order]
        self._counts = np.bincount(heads, minlength=len(words.heads))
        self._firsts = np.cumsum(self._counts) - self._counts
        self._is_negated = words.is_negated
        has_more = (self._counts > 0) | self._is_negated | _IS_RELATIVE[words.roles]
        # Only an adjective that stands alone is a function of its noun.
        self._roles = np.where((words.roles == _ADJECTIVE) & has_more, _WORD, words.roles)
        self._head_roles = np.where(
            _IS_RELATIVE[words.roles], words.roles, _ROLE_OF_TAG[words.tags]
        )
        self._head_roles[~has_more] = _WORD
        self._is_strict = words.is_strict.repeat(words.lengths)
        self.roots = np.flatnonzero(words.heads == 0)

        # Words are alike if a hash of their dependents' roles and ranks is.
        ranks = np.arange(len(heads)) - self._firsts[heads]
        codes = (ranks * len(ROLES) + self._roles[self._dependents]).astype(np.uint64)
        for factor in _ODD_NUMBERS:
            codes = (codes ^ (codes >> np.uint64(29))) * factor
        sums = np.append(np.uint64(0), np.cumsum(codes)).view(np.int64)
        self._shapes = sums[self._firsts + self._counts] - sums[self._firsts]
        self._shapes += 4 * self._head_roles + 2 * self._is_negated + self._is_strict

    @cached_property
    def has_adjuncts(self) -> np.ndarray:
        """Mark the words under which, at any depth, something has a role beyond the papers'."""
        words = self.batch.words
        marks, new = np.zeros(len(words.heads), bool), np.flatnonzero(words.is_adjunct)
        while len(new):
            new = new + words.heads[new]
            new = np.unique(new[~marks[new]])
            marks[new] = True
        return marks

    def dependents(self, word: int) -> list[int]:
        return self._dependents[self._firsts[word] :][: self._counts[word]].tolist()

    def root_nodes(
        self, roots: np.ndarray, compose: Callable[[Node], np.ndarray]
    ) -> Iterator[tuple[np.ndarray, Node]]:
        """Compose all that hangs on some roots. Yield the roots' nodes, with their indices."""
        levels, words = [], roots
        while len(words):
            levels.append([self._group(words, group) for _, group in group_by(self._shapes[words])])
            words = np.concatenate([dependents.ravel() for *_, dependents in levels[-1]])
        below = np.empty((0, 0))
        for level in levels[:0:-1]:
            results = [(group, compose(node)) for group, node in self._nodes(level, below, False)]
            if len(results) == 1:
                below = results[0][1]
                continue
            below = np.empty((sum(len(group) for group, _ in results), results[0][1].shape[1]))
            for group, vectors in results:
                below[group] = vectors
        return self._nodes(levels[0], below, True)

    def _group(self, words: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, ...]:
        """Indices of like words, the words, and their dependents of shape (n_dependents, n)."""
        heads = words[group]
        ranks = np.arange(self._counts[heads[0]])[:, None]
        return group, heads, self._dependents[self._firsts[heads] + ranks]

    def _nodes(
        self, level: list[tuple[np.ndarray, ...]], below: np.ndarray, is_root: bool
    ) -> Iterator[tuple[np.ndarray, Node]]:
        """`below` holds the composed vectors of all the level's dependents, in their order."""
        batch, start = self.batch, 0
        for group, heads, dependents in level:
            is_strict, nodes = bool(self._is_strict[heads[0]]), []
            for words in dependents:
                vectors, role = below[start : (start := start + len(words))], self._roles[words[0]]
                nodes.append(
                    Node(vectors, (), ROLES[role], words, batch, False, is_strict, False, self)
                )
            role, flags = (
                ROLES[self._head_roles[heads[0]]],
                (is_root, is_strict, self._is_negated[heads[0]]),
            )
            yield group, Node(batch.vectors(heads), tuple(nodes), role, heads, batch, *flags, self)
