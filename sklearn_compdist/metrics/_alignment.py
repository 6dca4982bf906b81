"""A similarity that matches the words of two texts, in their roles."""

from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import cuts, ranges
from sklearn_compdist._kernels import kernel
from sklearn_compdist._parallel import parallel_map
from sklearn_compdist.lexicon import Needs
from sklearn_compdist.metrics._substitution import (
    WordLevelSimilarity,
    nearest_dependents,
    require_corpus,
)
from sklearn_compdist.phrases import ROLES, EncodedPhrases

_MAX_CELLS = 1 << 20  # A cell is a word of one text with a word of the other.
_CELLS_PER_BATCH = 1 << 21
_SHORT_TEXT = 5  # In words. The longer the texts are beyond it, the more their sums count.

# What a match is multiplied by, for the roles of its two words.
_ROLE_FACTORS = np.where(np.eye(len(ROLES)), 1, 0.9).astype(np.float32)
_SUBJECT, _OBJECT = ROLES.index("subject"), ROLES.index("object")
_ROLE_FACTORS[_SUBJECT, _OBJECT] = _ROLE_FACTORS[_OBJECT, _SUBJECT] = 0
_HEAD_SHARE = 0.2  # How much of a match depends on that of the words' heads.

# The weight of each role in the substitution test.
_TESTED_ROLES = {"subject": 0.3, "object": 1.0, "adjective": 1.0, "modifier": 1.0}
_MIN_OVERLAP = 0.2  # Fillers with a lower cosine are no evidence.


class Match(NamedTuple):
    """A word's best counterpart in the other text.

    Attributes
    ----------
    word, counterpart : str
    score : float
        From -1 to 1.
    share : float
        The word's part in the weight of its text.
    """

    word: str
    counterpart: str
    score: float
    share: float


class AlignmentSimilarity(WordLevelSimilarity):
    """How well each word of two texts finds a counterpart in the other, in a fitting role.

    This is the last step of the model "best", and follows `PhraseEncoder` directly. It is
    symmetric, lies between -1 and 1, and gives 1 for a text against itself::

        similarity = (1 - a) · cos(sum of p, sum of q) + a · min(cover(p, q), cover(q, p))

    Words are weighted by `Lexicon.weights`. a is `alignment` times the ratio of the shorter
    text's length to the longer's, and times √(5 / n) if the longer has n > 5 words. cover(p, q)
    is the weighted mean, over the words of p, of their best match in q::

        match(x, y) = 1 - (1 - cos(x, y)) · exp(-substitution · swap(x, y)) / √(s(x) s(y))

    s is `Lexicon.spreads`, and swap is the test of `SubstitutionSimilarity`: whether each word
    suits the other's arguments. A head with a relative clause asks whether the other head could
    fill the clause's gap. A subject does not match an object, nor a negated word a plain one.
    Other differences in role, or between the words' heads, cost a little.

    Two texts of over about 1,000 words each are compared by their sums alone.

    Parameters
    ----------
    alignment : float, default=0.8
        From 0, for the cosine of the weighted sums, to 1.
    substitution : float, default=10.0
        The weight of the substitution test. With 0, plain word vectors need no corpus.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_compdist import AlignmentSimilarity, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> X = [["The dog chased a cat.", "The cat was chased by a dog."]]
    >>> X += [["The dog chased a cat.", "The cat chased a dog."]]
    >>> model = make_pipeline(PhraseEncoder(make_corpus().corpus), AlignmentSimilarity()).fit(X)
    >>> (model.predict(X) > 0.99).tolist()
    [True, False]
    """

    def __init__(self, *, alignment: float = 0.8, substitution: float = 10.0) -> None:
        self.alignment = alignment
        self.substitution = substitution

    def predict(self, X: EncodedPhrases) -> np.ndarray:
        """Compare the two texts of each pair.

        Parameters
        ----------
        X : EncodedPhrases of pairs

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        # The batches are large, because the substitution test pays once in each for every head.
        trees = self._check_pairs(X).trees
        lengths = trees.lengths[X.index]
        sizes = np.minimum(lengths.prod(axis=1), _MAX_CELLS) + lengths.sum(axis=1)
        batches = [X[start:stop] for start, stop in pairwise(cuts(sizes, _CELLS_PER_BATCH))]
        n_jobs = X.lexicon.n_jobs if X.lexicon else None
        return np.concatenate(
            list(parallel_map(self.compare, batches, n_jobs, "Comparing", share_memory=True))
        )

    def compare(self, pairs: EncodedPhrases) -> np.ndarray:
        grid = _Grid(pairs)
        weighted = grid.weights * grid.best(grid.matches(self.substitution))
        covers = np.add.reduceat(weighted, grid.starts.ravel(), dtype=float).reshape(-1, 2)
        share = self.alignment * grid.lengths.min(axis=1) / grid.lengths.max(axis=1)
        share *= grid.is_aligned * np.sqrt(np.minimum(_SHORT_TEXT / grid.lengths.max(axis=1), 1))
        scores = (1 - share) * grid.sum_cosines + share * covers.min(axis=1)
        # Rounding must not take a text away from itself.
        return np.where(pairs.index[:, 0] == pairs.index[:, 1], 1, scores.clip(-1, 1))

    def align(self, pair: EncodedPhrases) -> list[list[Match]]:
        """Tell which words were matched.

        Parameters
        ----------
        pair : EncodedPhrases of one pair

        Returns
        -------
        list of two lists of Match
            One for each composed word of each text. Empty if the texts are too long to align.
        """
        if len(self._check_pairs(pair)) != 1:
            raise ValueError(f"align takes one pair of texts, got {len(pair)}.")
        if not (grid := _Grid(pair)).is_aligned[0]:
            return [[], []]
        table = grid.matches(self.substitution).reshape(grid.lengths[0])
        forms = [grid.words.forms[form] for form in grid.words.form_ids.tolist()]
        counterparts = np.append(table.argmax(axis=1) + len(table), table.argmax(axis=0))
        scores = np.append(table.max(axis=1), table.max(axis=0))
        found = zip(forms, counterparts, scores.tolist(), grid.weights.tolist(), strict=True)
        matches = [Match(form, forms[other], score, share) for form, other, score, share in found]
        return [matches[: len(table)], matches[len(table) :]]

    def needs(self) -> Needs:
        return Needs(fillers=self.substitution > 0, spreads=True)

    def _check_pairs(self, X: Any) -> EncodedPhrases:
        if not 0 <= check_scalar(self.alignment, "alignment", Real) <= 1:
            raise ValueError(f"alignment must be from 0 to 1, got {self.alignment}.")
        if not 0 <= check_scalar(self.substitution, "substitution", Real) <= 100:
            raise ValueError(f"substitution must be from 0 to 100, got {self.substitution}.")
        pairs = super()._check_pairs(X)
        if self.substitution:
            require_corpus(pairs)
        return pairs


def _word_vectors(batch: EncodedPhrases) -> tuple[np.ndarray, np.ndarray]:
    """A table of vectors, and where each word of the batch's trees stands in it."""
    tables, slots = list[np.ndarray](), np.empty(len(batch.trees.rows), np.intp)
    for ids, _, embedding, _ in batch.batches():
        slots[batch.trees.words_of(ids)] = embedding.slots + sum(map(len, tables))
        tables.append(embedding.table)
    table = tables[0] if len(tables) == 1 else np.concatenate(tables)
    return np.ascontiguousarray(table, np.float32), slots


@kernel(plain_seconds=lambda table, slots, weights, lengths, *_: 2e-6 * lengths.prod(axis=1).sum())
def _multiply(
    table: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
    lengths: np.ndarray,
    first_cells: np.ndarray,
    cosines: np.ndarray,
    sum_cosines: np.ndarray,
) -> None:
    """Write the cosine of each pair's weighted sums and, unless its first cell is -1, of its cells.

    `slots` and `weights` have an entry for each word, text after text.
    """
    scales, start = np.empty(len(slots), np.float32), 0
    for pair in range(len(lengths)):
        middle = start + lengths[pair, 0]
        stop, cell = middle + lengths[pair, 1], first_cells[pair]
        sums = np.zeros((2, table.shape[1]), np.float32)
        for word in range(start, stop):
            vector, total = table[slots[word]], sums[int(word >= middle)]
            scales[word] = 1 / max(np.sqrt(np.dot(vector, vector)), 1e-15)
            total += weights[word] * scales[word] * vector
        norms = np.sqrt(np.dot(sums[0], sums[0]) * np.dot(sums[1], sums[1]))
        sum_cosines[pair] = np.dot(sums[0], sums[1]) / max(norms, 1e-15)
        for left in range(start, middle if cell >= 0 else start):
            for right in range(middle, stop):
                product = np.dot(table[slots[left]], table[slots[right]])
                cosines[cell] = product * scales[left] * scales[right]
                cell += 1
        start = stop


class _Grid:
    """The cells of some pairs of texts, pair after pair and row after row, as flat arrays.

    `words` holds the first and then the second text of each pair. `left` and `right` are the
    two words of each cell.
    """

    def __init__(self, pairs: EncodedPhrases) -> None:
        assert pairs.lexicon is not None
        self.lexicon = lexicon = pairs.lexicon
        self.words = words = pairs.trees.take(pairs.index.ravel()).composed()
        self.starts, self.lengths = words.starts[:-1].reshape(-1, 2), words.lengths.reshape(-1, 2)
        self.is_aligned = self.lengths.prod(axis=1) <= _MAX_CELLS
        self.is_known = words.rows >= 0

        weights = np.where(self.is_known, lexicon.weights[words.rows], lexicon.unknown_weight)
        weights = weights.astype(np.float32)
        totals = np.add.reduceat(weights, words.starts[:-1])
        self.weights = weights / np.repeat(np.where(totals > 0, totals, 1), words.lengths)

        heights, widths = self.lengths[:, 0] * self.is_aligned, self.lengths[:, 1]
        first_cells = np.where(self.is_aligned, np.cumsum(heights * widths) - heights * widths, -1)
        rows = ranges(self.starts[:, 0], self.starts[:, 0] + heights)
        row_widths, columns = widths.repeat(heights), self.starts[:, 1].repeat(heights)
        self.left, self.right = rows.repeat(row_widths), ranges(columns, columns + row_widths)
        # A cell's index is the sum of the offsets of its two words.
        self.offsets = np.arange(len(weights)) - self.starts[:, 1].repeat(self.lengths.sum(axis=1))
        self.offsets[rows] = np.cumsum(row_widths) - row_widths

        self.cosines = np.empty(len(self.left), np.float32)
        self.sum_cosines = np.empty(len(pairs))
        for indices, batch in pairs.row_batches():
            table, slots = _word_vectors(batch)
            slots, sums = slots[batch.trees.words_of(batch.index.ravel())], np.empty(len(batch))
            own = self.weights[words.words_of((2 * indices[:, None] + [0, 1]).ravel())]
            cells = first_cells[indices]
            _multiply(table, slots, own, self.lengths[indices], cells, self.cosines, sums)
            self.sum_cosines[indices] = sums

    def matches(self, substitution: float) -> np.ndarray:
        """The match of each cell's words."""
        words, left, right = self.words, self.left, self.right
        scales = np.ones(len(words.rows), np.float32)
        scales[self.is_known] = self.lexicon.spreads(words.rows[self.is_known]) ** -0.5
        distances = np.maximum(1 - self.cosines, 0) * (scales[left] * scales[right])
        if substitution:
            for cells, swaps in (self._swaps(), self._gap_fits()):
                distances[cells] *= np.exp(-substitution * swaps)
        np.minimum(distances, 2, out=distances)

        has_head, is_negated = words.heads != 0, words.is_negated
        heads = self.offsets[np.arange(len(has_head)) + words.heads]
        of_heads = distances[heads[left] + heads[right]] * (has_head[left] & has_head[right])
        factors = _ROLE_FACTORS[words.roles[left], words.roles[right]]
        factors *= is_negated[left] == is_negated[right]
        return (1 - distances) * factors * (1 - _HEAD_SHARE * of_heads)

    def best(self, matches: np.ndarray) -> np.ndarray:
        """The best match of each word."""
        best = np.full(len(self.weights), -1, matches.dtype)
        np.maximum.at(best, self.left, matches)
        np.maximum.at(best, self.right, matches)
        return best

    def _dependents(self, role: str) -> np.ndarray:
        """For each word in the lexicon, its nearest dependent in a role, or -1."""
        dependents = nearest_dependents(self.words, role)
        return np.where(self.is_known & self.is_known[dependents], dependents, -1)

    @cached_property
    def _rivals(self) -> np.ndarray:
        """The cells of two different words of the lexicon that have the same part of speech."""
        tags, rows = self.words.tags, self.words.rows
        cells = np.flatnonzero(tags[self.left] == tags[self.right])
        left, right = rows[self.left[cells]], rows[self.right[cells]]
        return cells[(left != right) & (left >= 0) & (right >= 0)]

    def _swaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Some cells, with the worse of the fits of each word to the other's fillers."""
        rows, cells = self.words.rows, self._rivals
        heads = np.stack([self.left[cells], self.right[cells]])
        totals, total_weights = np.zeros(heads.shape), np.zeros(len(cells))
        for role, weight in _TESTED_ROLES.items():
            fillers = self._dependents(role)[heads]
            shared = np.flatnonzero((fillers >= 0).all(axis=0))
            total_weights[shared] += weight
            cosines = self.cosines[self.offsets[fillers[:, shared]].sum(axis=0)]
            if len(near := shared[cosines > _MIN_OVERLAP]):
                overlaps = (cosines[cosines > _MIN_OVERLAP] - _MIN_OVERLAP) / (1 - _MIN_OVERLAP)
                swapped = rows[heads[:, near]].ravel(), rows[fillers[::-1, near]].ravel()
                fits = self.lexicon.role_fit(role, *swapped).reshape(2, -1)
                totals[:, near] += weight * overlaps * fits
        tested = np.flatnonzero(total_weights)
        return cells[tested], totals[:, tested].min(axis=0) / total_weights[tested]

    def _gap_fits(self) -> tuple[np.ndarray, np.ndarray]:
        """Some cells, with the worst fit of one text's head to the other's relative clause."""
        rows, is_root, cells = self.words.rows, self.words.heads == 0, self._rivals
        cells = cells[is_root[self.left[cells]] & is_root[self.right[cells]]]
        nouns, worst = np.stack([self.left[cells], self.right[cells]]), np.full(len(cells), np.inf)
        for role in ("subject", "object"):
            verbs = self._dependents(f"{role}_relative")[nouns]
            sides, found = np.nonzero(verbs >= 0)
            if len(found):
                heads, fillers = rows[verbs[sides, found]], rows[nouns[1 - sides, found]]
                np.minimum.at(worst, found, self.lexicon.role_fit(role, heads, fillers))
        return cells[worst < np.inf], worst[worst < np.inf]
