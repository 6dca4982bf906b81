"""From a word's context in a phrase to its sense and its vector."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_compdist._arrays import distinct_rows, ranges, slices, unit_rows
from sklearn_compdist._kernels import kernel
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._embedder import Embedder, Embedding, StaticEmbedder
from sklearn_compdist.phrases._phrase import ROLES
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.senses import SenseInventory, mean_vectors, standardize_rows

_CONTEXT_ELEMENTS = 1 << 17  # A batch of contexts stays in the processor's cache.
_SENTENCE_REACH = 50  # In a long text, the words that count as a word's sentence.
_TOPIC_REACH, _TOPIC_WEIGHT = 15, 3  # A neighbour is within this reach too, so it counts 4.


class SenseChoice(NamedTuple):
    """How some tokens chose among their senses. Where a word has fewer, r is padded with -inf."""

    words: np.ndarray
    links: np.ndarray  # For the whole batch, pairs of a word and a word of its context.
    correlations: np.ndarray
    shares: np.ndarray


class SenseEmbedder(Embedder):
    """Move each word's vector to the senses that suit the other words of its phrase.

    `PhraseEncoder` makes one when it has `senses`, which the lexicon then induces.

    Parameters
    ----------
    embedder : Embedder, default=None
        Gives the vectors to start from. None means `StaticEmbedder()`.
    sense_vectors, temperature, head_weight, dependent_weight
        See `PhraseEncoder`.
    """

    def __init__(
        self,
        embedder: Embedder | None = None,
        *,
        sense_vectors: str = "shifted",
        temperature: float = 0.2,
        head_weight: float = 4.0,
        dependent_weight: float = 0.6,
    ) -> None:
        self.embedder = embedder
        self.sense_vectors = sense_vectors
        self.temperature = temperature
        self.head_weight = head_weight
        self.dependent_weight = dependent_weight

    def embed(self, words: Trees, lexicon: Lexicon) -> Embedding:
        plain = Embedding.of((self.embedder or StaticEmbedder()).embed(words, lexicon))
        if (inventory := lexicon.inventory) is None:
            raise ValueError("This lexicon has no senses selected. Set PhraseEncoder's senses.")
        links, link_weights = context_links(words, inventory)
        # A word with no known neighbour has no context, and keeps its plain vector.
        tokens = np.flatnonzero(np.bincount(links[0]))
        rows, own_rows = np.unique(words.rows[tokens], return_inverse=True)
        names = [lexicon.words[row] for row in rows.tolist()]
        senses = list(inventory.senses_of_all(names, lexicon.n_jobs).values())
        n_senses = np.array([len(each.centroids) for each in senses], np.intp)
        order = np.flatnonzero(n_senses[own_rows])
        order = order[np.argsort(own_rows[order], kind="stable")]
        tokens, own_rows = tokens[order], own_rows[order]

        bounds = np.searchsorted(links[0], np.arange(len(words.rows) + 1))
        entries = link_weights, plain.slots[links[1]], bounds
        contexts = sparse.csr_array(entries, shape=(len(words.rows), len(plain.table)))[tokens]
        neighbours = unit_rows(plain.table) if inventory.unit_words else plain.table
        is_head = (words.heads == 0) | (words.roles == ROLES.index("verb"))
        weights = np.where(is_head, self.head_weight, self.dependent_weight).astype(np.float64)

        n_plain, d = plain.table.shape
        # The tokens of one sense may share a vector, and so whatever a composer builds from it.
        is_shared = self.sense_vectors == "centroid" and self.temperature == 0
        table = np.empty((n_plain + (0 if is_shared else len(tokens)), d), plain.table.dtype)
        table[:n_plain] = plain.table
        slots, labels, choices = plain.slots.copy(), plain.senses.copy(), []
        slots[tokens] = n_plain + np.arange(len(tokens))
        for batch in slices(len(tokens), max(32, _CONTEXT_ELEMENTS // d)):
            own = tokens[batch]
            vectors = mean_vectors(contexts, neighbours, rows=range(batch.start, batch.stop))
            vectors = standardize_rows(vectors.astype(np.float64))
            correlations = np.full((len(own), n_senses[own_rows[batch]].max()), -np.inf)
            shares = np.zeros(correlations.shape)
            for row, run in _runs(own_rows[batch]):
                results = vectors[run], correlations[run], shares[run]
                _mix(senses[row].centroids, senses[row].scales, float(self.temperature), *results)
            labels[own] = correlations.argmax(axis=1)
            choices.append(SenseChoice(own, links, correlations, shares))
            if self.sense_vectors == "shifted":
                suitability = np.maximum(np.vecdot(shares, np.maximum(correlations, -1)), 0)
                floor = -np.inf if inventory.background["signed"][0] else 0.0
                mean = inventory.background["mean"].astype(np.float64)
                _shift(vectors, table[plain.slots[own]], mean, weights[own] * suitability, floor)
            if not is_shared:
                table[n_plain:][batch] = vectors
        if is_shared:
            taken, inverse = distinct_rows(np.column_stack([own_rows, labels[tokens]]))
            centroids = (senses[row].centroids[label] for row, label in taken.tolist())
            table = np.vstack([table, *centroids], dtype=table.dtype)
            slots[tokens] = n_plain + inverse
        return Embedding(table, slots, labels, choices)


def context_links(words: Trees, inventory: SenseInventory) -> tuple[np.ndarray, np.ndarray]:
    """The sorted pairs of a word and a word of its context, of shape (2, n), and their weights.

    A word's nearest neighbours may say nothing, as in "this plant has ...". So in a text that is
    more than a plain clause, its other content words count too, and nearly as much.
    """
    texts = words.text_of_word
    if inventory.context == "dependency":
        dependents = np.flatnonzero(words.heads)
        near = np.array([dependents, dependents + words.heads[dependents]])
    else:
        reach = inventory.window if inventory.context == "window" else _SENTENCE_REACH
        near = _pairs_within(words, np.arange(len(texts)), reach)
    is_rich = np.logical_or.reduceat(words.is_adjunct, words.starts[:-1]) & ~words.is_strict
    far = _pairs_within(words, np.flatnonzero(is_rich[texts]), _TOPIC_REACH)
    links = np.hstack([near, far])
    weights = np.array([1, _TOPIC_WEIGHT], np.float32).repeat([near.shape[1], far.shape[1]])
    links, weights = np.hstack([links, links[::-1]]), np.tile(weights, 2)
    is_usable = (words.rows >= 0) & (words.is_content | words.is_strict[texts])
    order = np.flatnonzero(is_usable[links].all(axis=0))
    order = order[np.lexsort(links[::-1, order])]
    return links[:, order], weights[order]


def _pairs_within(words: Trees, firsts: np.ndarray, reach: int) -> np.ndarray:
    """Pair each of some words with the next `reach` words of its text."""
    stops = np.minimum(firsts + reach + 1, words.starts[words.text_of_word[firsts] + 1])
    return np.array([firsts.repeat(stops - firsts - 1), ranges(firsts + 1, stops)])


def _runs(keys: np.ndarray) -> Iterator[tuple[int, slice]]:
    """Yield each run of equal keys."""
    bounds = [0, *(np.flatnonzero(np.diff(keys)) + 1).tolist(), len(keys)]
    return zip(keys[bounds[:-1]].tolist(), starmap(slice, pairwise(bounds)), strict=True)


@kernel(fastmath={"contract", "reassoc"})
def _mix(
    centroids: np.ndarray,
    scales: np.ndarray,
    temperature: float,
    vectors: np.ndarray,
    correlations: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Replace each standardised context by its mixture of centroids, and fill in the choice."""
    n_senses, d = centroids.shape
    for row in range(len(vectors)):
        vector, r, share = vectors[row], correlations[row, :n_senses], shares[row, :n_senses]
        for sense in range(n_senses):
            centroid, total = centroids[sense], 0.0
            for column in range(d):
                total += vector[column] * centroid[column]
            r[sense] = total * scales[sense]  # A centred context needs no centred centroid.
        if temperature > 0:
            share[:] = np.exp((r - r.max()) / temperature)
            share /= share.sum()
        else:
            share[r.argmax()] = 1
        vector[:] = 0
        for sense in range(n_senses):
            centroid, weight = centroids[sense], share[sense]
            if weight > 0:
                for column in range(d):
                    vector[column] += weight * centroid[column]


@kernel(fastmath={"contract", "reassoc"})
def _shift(
    mixed: np.ndarray, plain: np.ndarray, mean: np.ndarray, weights: np.ndarray, floor: float
) -> None:
    """Replace each row by its plain vector, turned towards what sets the row apart from `mean`."""
    for row in range(len(mixed)):
        vector, own = mixed[row], plain[row]
        square = own_square = 0.0
        for column in range(len(own)):
            own_square += np.float64(own[column]) ** 2
            vector[column] = max(vector[column] - mean[column], floor)
            square += vector[column] ** 2
        length = np.sqrt(own_square)
        scale = weights[row] * length * square**-0.5 if square > 0 else 0.0
        square = 0.0
        for column in range(len(own)):
            vector[column] = own[column] + scale * vector[column]
            square += vector[column] ** 2
        vector *= length * square**-0.5 if square > 0 else 0.0
