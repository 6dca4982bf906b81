"""Match each word of a text with each word of another, as `AlignmentSimilarity` describes."""

import numpy as np

from sklearn_compdist._arrays import ranges
from sklearn_compdist._kernels import kernel
from sklearn_compdist.metrics._substitution import nearest_dependents
from sklearn_compdist.phrases import ROLES, EncodedPhrases

MAX_CELLS = 1 << 20  # A cell is a word of one text with a word of the other.
# What a match is multiplied by, for the roles of its two words.
_ROLE_FACTORS = np.where(np.eye(len(ROLES)), 1, 0.9).astype(np.float32)
_SUBJECT, _OBJECT = ROLES.index("subject"), ROLES.index("object")
_ROLE_FACTORS[_SUBJECT, _OBJECT] = _ROLE_FACTORS[_OBJECT, _SUBJECT] = 0
_HEAD_SHARE = 0.2  # How much of a match depends on that of the words' heads.

# The weight of each role in the substitution test.
_TESTED_ROLES = {"subject": 0.3, "object": 1.0, "adjective": 1.0, "modifier": 1.0}
_MIN_OVERLAP = 0.2  # Fillers with a lower cosine are no evidence.


def _word_vectors(batch: EncodedPhrases) -> tuple[np.ndarray, np.ndarray]:
    """A table of vectors, and where each word of the batch's trees stands in it."""
    tables, slots = list[np.ndarray](), np.empty(len(batch.trees.rows), np.intp)
    for ids, _, embedding, _ in batch.batches():
        slots[batch.trees.words_of(ids)] = embedding.slots + sum(map(len, tables))
        tables.append(embedding.table)
    table = tables[0] if len(tables) == 1 else np.concatenate(tables)
    return np.ascontiguousarray(table, np.float32), slots


@kernel(plain_seconds=lambda table, slots, *_: 1e-5 * len(slots))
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
    units, start = np.empty((lengths.sum(axis=1).max(), table.shape[1]), np.float32), 0
    for pair in range(len(lengths)):
        height, width, cell = lengths[pair, 0], lengths[pair, 1], first_cells[pair]
        for word in range(height + width):
            vector = table[slots[start + word]]
            scale = np.float32(1 / max(np.sqrt(np.float64(np.dot(vector, vector))), 1e-15))
            np.multiply(vector, scale, units[word])
        left, right, middle = units[:height], units[height : height + width], start + height
        first = np.dot(weights[start:middle], left)
        second = np.dot(weights[middle : middle + width], right)
        norms = np.sqrt(np.float64(np.dot(first, first)) * np.dot(second, second))
        sum_cosines[pair] = np.dot(first, second) / max(norms, 1e-15)
        if cell >= 0:
            np.dot(left, right.T, cosines[cell : cell + height * width].reshape(height, width))
        start += height + width


@kernel(plain_seconds=lambda cosines, *_: 1e-5 * len(cosines))
def _match(
    cosines: np.ndarray,
    bounds: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    heads: np.ndarray,
    roles: np.ndarray,
    is_negated: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The match of each cell, and the best of each word.

    A row of `bounds` tells where a pair's two texts start and where the second stops.
    """
    matches, best = np.empty_like(cosines), np.full(len(scales), -1, np.float32)
    for pair in range(len(bounds)):
        start, middle, stop = bounds[pair]
        for left in range(start, middle):
            for right in range(middle, stop):
                match = 1 - _distance(cosines, offsets, scales, left, right)
                match *= _ROLE_FACTORS[roles[left], roles[right]]
                match *= is_negated[left] == is_negated[right]
                if heads[left] and heads[right]:
                    above = left + heads[left], right + heads[right]
                    match *= 1 - _HEAD_SHARE * _distance(cosines, offsets, scales, *above)
                matches[offsets[left] + offsets[right]] = match
                best[left], best[right] = max(best[left], match), max(best[right], match)
    return matches, best


@kernel(forceinline=True, makes_arrays=False)
def _distance(
    cosines: np.ndarray, offsets: np.ndarray, scales: np.ndarray, left: int, right: int
) -> float:
    cosine = np.float64(cosines[offsets[left] + offsets[right]])
    return min(max(1 - cosine, 0.0) * (scales[left] * scales[right]), 2.0)


class Grid:
    """The cells of some pairs of texts, pair after pair and row after row, as flat arrays.

    `words` holds the first and then the second text of each pair.
    """

    def __init__(self, pairs: EncodedPhrases) -> None:
        assert pairs.lexicon is not None
        self.lexicon = lexicon = pairs.lexicon
        self.words = words = pairs.trees.take(pairs.index.ravel()).composed()
        self.starts, self.lengths = words.starts[:-1].reshape(-1, 2), words.lengths.reshape(-1, 2)
        self.is_aligned = self.lengths.prod(axis=1) <= MAX_CELLS
        self.is_known = words.rows >= 0

        weights = np.where(self.is_known, lexicon.weights[words.rows], lexicon.unknown_weight)
        weights = weights.astype(np.float32)
        totals = np.add.reduceat(weights, words.starts[:-1])
        self.weights = weights / np.repeat(np.where(totals > 0, totals, 1), words.lengths)

        heights, widths = self.lengths[:, 0] * self.is_aligned, self.lengths[:, 1]
        first_cells = np.where(self.is_aligned, np.cumsum(heights * widths) - heights * widths, -1)
        rows = ranges(self.starts[:, 0], self.starts[:, 0] + heights)
        row_widths = widths.repeat(heights)
        self.bounds = np.column_stack([self.starts, words.starts[2::2]])[self.is_aligned]
        # A cell's index is the sum of the offsets of its two words.
        self.offsets = np.arange(len(weights)) - self.starts[:, 1].repeat(self.lengths.sum(axis=1))
        self.offsets[rows] = np.cumsum(row_widths) - row_widths

        self.cosines = np.empty(row_widths.sum(), np.float32)
        self.sum_cosines = np.empty(len(pairs))
        for indices, batch in pairs.row_batches():
            table, slots = _word_vectors(batch)
            slots, sums = slots[batch.trees.words_of(batch.index.ravel())], np.empty(len(batch))
            own = self.weights[words.words_of((2 * indices[:, None] + [0, 1]).ravel())]
            cells = first_cells[indices]
            _multiply(table, slots, own, self.lengths[indices], cells, self.cosines, sums)
            self.sum_cosines[indices] = sums

    def matches(self, substitution: float) -> tuple[np.ndarray, np.ndarray]:
        """The match of each cell's words, and the best match of each word."""
        words, cosines = self.words, self.cosines.copy()
        scales = np.ones(len(words.rows))
        scales[self.is_known] = self.lexicon.spreads(words.rows[self.is_known]) ** -0.5
        for cells, swaps in (self._swaps(), self._gap_fits()) if substitution else ():
            cosines[cells] = 1 - np.maximum(1 - cosines[cells], 0) * np.exp(-substitution * swaps)
        # Two lone words have no roles to differ in, as "dog" and "dog?" would.
        roles = words.roles * (self.lengths.max(axis=1) > 1).repeat(self.lengths.sum(axis=1))
        by_word = self.offsets, scales, words.heads, roles, words.is_negated
        return _match(cosines, self.bounds, *by_word)

    def _dependents(self, role: str) -> np.ndarray:
        """For each word in the lexicon, its nearest dependent in a role, or -1."""
        dependents = nearest_dependents(self.words, role)
        return np.where(self.is_known & self.is_known[dependents], dependents, -1)

    def _rivals(self, is_marked: np.ndarray) -> np.ndarray:
        """The two words of some cells: marked, known, different, and of one part of speech."""
        tags, rows = self.words.tags, self.words.rows
        marked = np.flatnonzero(is_marked & self.is_known)
        starts, middles, stops = np.searchsorted(marked, self.bounds).T
        firsts, lasts = middles.repeat(middles - starts), stops.repeat(middles - starts)
        left = marked[ranges(starts, middles)].repeat(lasts - firsts)
        right = marked[ranges(firsts, lasts)]
        return np.stack([left, right])[:, (tags[left] == tags[right]) & (rows[left] != rows[right])]

    def _swaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Some cells, with the worse of the fits of each word to the other's fillers."""
        dependents = np.array([self._dependents(role) for role in _TESTED_ROLES])
        rows, heads = self.words.rows, self._rivals(dependents.max(axis=0) >= 0)
        totals, total_weights = np.zeros(heads.shape), np.zeros(heads.shape[1])
        for (role, weight), fillers in zip(
            _TESTED_ROLES.items(), dependents[:, heads], strict=True
        ):
            shared = np.flatnonzero((fillers >= 0).all(axis=0))
            total_weights[shared] += weight
            cosines = self.cosines[self.offsets[fillers[:, shared]].sum(axis=0)]
            if len(near := shared[cosines > _MIN_OVERLAP]):
                overlaps = (cosines[cosines > _MIN_OVERLAP] - _MIN_OVERLAP) / (1 - _MIN_OVERLAP)
                swapped = rows[heads[:, near]].ravel(), rows[fillers[::-1, near]].ravel()
                fits = self.lexicon.role_fit(role, *swapped).reshape(2, -1)
                totals[:, near] += weight * overlaps * fits
        tested = np.flatnonzero(total_weights)
        cells = self.offsets[heads[:, tested]].sum(axis=0)
        return cells, totals[:, tested].min(axis=0) / total_weights[tested]

    def _gap_fits(self) -> tuple[np.ndarray, np.ndarray]:
        """Some cells, with the worst fit of one text's head to the other's relative clause."""
        rows, nouns = self.words.rows, self._rivals(self.words.heads == 0)
        cells, worst = self.offsets[nouns].sum(axis=0), np.full(nouns.shape[1], np.inf)
        for role in ("subject", "object"):
            verbs = self._dependents(f"{role}_relative")[nouns]
            sides, found = np.nonzero(verbs >= 0)
            if len(found):
                heads, fillers = rows[verbs[sides, found]], rows[nouns[1 - sides, found]]
                np.minimum.at(worst, found, self.lexicon.role_fit(role, heads, fillers))
        return cells[worst < np.inf], worst[worst < np.inf]
