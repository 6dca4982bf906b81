"""Walk a batch of trees from the leaves to the roots, many like nodes at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sklearn_compdist._arrays import group_by, inverse_lengths, ranges
from sklearn_compdist.compose._sums import sum_rows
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

# The roles in a parsed text that the papers' models have no formula for, each with its weight in
# a mixture. The head and any other dependent have 1.
ADJUNCT_WEIGHTS = {
    **{"clause": 1.0, "conjunct": 1.0, "verb": 1.0},
    **{"noun": 0.7, "preposition": 0.4, "word": 0.4},
}
POOLED = "adjuncts"  # The role of a dependent that is the weighted sum of all of them.
_WEIGHT_OF_ROLE = np.array([ADJUNCT_WEIGHTS.get(role, 0) for role in ROLES])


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


class _Group(NamedTuple):
    """Like words at one depth of their trees."""

    indices: np.ndarray  # among the words at that depth
    heads: np.ndarray
    dependents: np.ndarray  # of shape (n_dependents, n_heads)


class Forest:
    """The dependents of each word of a batch, in the order in which they join it.

    Few words of real sentences have the same dependents, but most differ only in their adjuncts.
    A composer that just adds those can have them pooled into one, and so gets far fewer nodes.
    """

    def __init__(
        self, batch: WordBatch, log: list[Decision] | None = None, pool_adjuncts: bool = False
    ) -> None:
        self.batch, self.log, words = batch, log, batch.words
        dependents = np.flatnonzero((words.heads != 0) & (words.roles != _NEGATION))
        heads, n_words = dependents + words.heads[dependents], len(words.heads)
        self.roots = np.flatnonzero(words.heads == 0)
        self._is_negated, self._is_strict = words.is_negated, words.is_strict.repeat(words.lengths)
        n_dependents, is_relative = np.bincount(heads, minlength=n_words), _IS_RELATIVE[words.roles]
        has_more = (n_dependents > 0) | self._is_negated | is_relative
        # Only an adjective that stands alone is a function of its noun.
        self._roles = np.where((words.roles == _ADJECTIVE) & has_more, _WORD, words.roles)
        self._head_roles = np.where(is_relative, words.roles, _ROLE_OF_TAG[words.tags])
        self._head_roles[~has_more] = _WORD

        # Each word has a run in `_dependents`, whose last `_n_pooled` are pooled.
        roles = self._roles[dependents]
        is_pooled = pool_adjuncts & (_WEIGHT_OF_ROLE[roles] > 0) & ~self._is_strict[dependents]
        order = np.lexsort((np.abs(heads - dependents), _RANKS[roles], is_pooled, heads))
        self._dependents, self._firsts = dependents[order], np.cumsum(n_dependents) - n_dependents
        self._n_pooled = np.bincount(heads[is_pooled], minlength=n_words)
        self._counts = n_dependents - self._n_pooled

        # Words are alike if a hash of their other dependents' roles and ranks is.
        ranks = np.arange(len(heads)) - self._firsts[heads[order]]
        codes = (ranks * len(ROLES) + roles[order]).astype(np.uint64)
        for factor in _ODD_NUMBERS:
            codes = (codes ^ (codes >> np.uint64(29))) * factor
        sums = np.append(np.uint64(0), np.cumsum(codes)).view(np.int64)
        self._shapes = sums[self._firsts + self._counts] - sums[self._firsts]
        self._shapes += 8 * self._head_roles + 4 * (self._n_pooled > 0)
        self._shapes += 2 * self._is_negated + self._is_strict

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
            groups = [self._group(words, indices) for _, indices in group_by(self._shapes[words])]
            heads = np.concatenate([group.heads for group in groups])
            firsts = self._firsts[heads] + self._counts[heads]
            pooled = self._dependents[ranges(firsts, firsts + self._n_pooled[heads])]
            levels.append((groups, pooled))
            words = np.concatenate([*(group.dependents.ravel() for group in groups), pooled])
        below = np.empty((0, 0))
        for level in levels[:0:-1]:
            results = [(own, compose(node)) for own, node in self._nodes(*level, below, False)]
            if len(results) == 1:
                below = results[0][1]
                continue
            below = np.empty((sum(len(own) for own, _ in results), results[0][1].shape[1]))
            for own, vectors in results:
                below[own] = vectors
        return self._nodes(*levels[0], below, True)

    def _group(self, words: np.ndarray, indices: np.ndarray) -> _Group:
        heads = words[indices]
        ranks = np.arange(self._counts[heads[0]])[:, None]
        return _Group(indices, heads, self._dependents[self._firsts[heads] + ranks])

    def _nodes(
        self, groups: list[_Group], pooled: np.ndarray, below: np.ndarray, is_root: bool
    ) -> Iterator[tuple[np.ndarray, Node]]:
        """`below` holds the composed vectors of the groups' dependents, and then of `pooled`."""
        adjuncts, slots = below[len(below) - len(pooled) :], np.arange(len(pooled))
        scales = _WEIGHT_OF_ROLE[self._roles[pooled]] * inverse_lengths(adjuncts)
        start = n_summed = 0
        for indices, heads, dependents in groups:
            first, parts = heads[0], []
            for words in dependents:
                vectors = below[start : (start := start + len(words))]
                parts.append((vectors, ROLES[self._roles[words[0]]], words))
            if self._n_pooled[first]:
                starts = np.append(n_summed, n_summed + np.cumsum(self._n_pooled[heads]))
                vectors, n_summed = sum_rows(adjuncts, slots, scales, starts), starts[-1]
                parts.append((vectors, POOLED, pooled[starts[:-1]]))
            is_strict, is_negated = bool(self._is_strict[first]), bool(self._is_negated[first])
            shared: dict[str, Any] = {"batch": self.batch, "is_strict": is_strict, "forest": self}
            nodes = tuple(Node(vectors, (), *rest, **shared) for vectors, *rest in parts)
            head = self.batch.vectors(heads), nodes, ROLES[self._head_roles[first]], heads
            yield indices, Node(*head, is_root=is_root, is_negated=is_negated, **shared)
