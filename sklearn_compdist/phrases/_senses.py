"""From a word's context in a phrase to its sense and its vector."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from sklearn_compdist._arrays import group_by, ranges, slices, unit_rows
from sklearn_compdist._kernels import kernel
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases._embedder import Embedder, Embedding, StaticEmbedder
from sklearn_compdist.phrases._phrase import ROLES
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.senses import SenseInventory, WordSenses, mean_vectors

_CONTEXT_ELEMENTS = 1 << 17  # A batch of contexts stays in the processor's cache.
_SENTENCE_REACH = 50  # In a long text, the words that count as a word's sentence.
_TOPIC_REACH, _TOPIC_WEIGHT = 15, 3  # A neighbour is within this reach too, so it counts 4.


class SenseChoice(NamedTuple):
    """How some tokens of one word chose among its senses."""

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
        in_context = np.unique(links[0])
        by_row = [(row, in_context[group]) for row, group in group_by(words.rows[in_context])]
        induced = inventory.senses_of_all([lexicon.words[row] for row, _ in by_row], lexicon.n_jobs)
        found = [(induced[lexicon.words[row]], tokens) for row, tokens in by_row]
        found = [(senses, tokens) for senses, tokens in found if len(senses.centroids)]

        bounds = np.searchsorted(links[0], np.arange(len(words.rows) + 1))
        entries = link_weights, plain.slots[links[1]], bounds
        contexts = sparse.csr_array(entries, shape=(len(words.rows), len(plain.table)))
        # In the order of the loop, so that each batch of contexts is a run of rows.
        contexts = contexts[np.concatenate([in_context[:0], *(tokens for _, tokens in found)])]
        neighbours = unit_rows(plain.table) if inventory.unit_words else plain.table
        is_head = (words.heads == 0) | (words.roles == ROLES.index("verb"))
        weights = np.where(is_head, self.head_weight, self.dependent_weight).astype(np.float64)
        is_discrete = self.sense_vectors == "centroid" and self.temperature == 0

        tables, choices, n_done = [plain.table], [], 0
        slots, labels, n_vectors = plain.slots.copy(), plain.senses.copy(), len(plain.table)
        for senses, all_tokens in found:
            for batch in slices(len(all_tokens), max(32, _CONTEXT_ELEMENTS // neighbours.shape[1])):
                tokens = all_tokens[batch]
                rows = range(n_done, n_done := n_done + len(tokens))
                correlations = correlate(mean_vectors(contexts, neighbours, rows=rows), senses)
                labels[tokens], shares = correlations.argmax(axis=1), self._shares(correlations)
                choices.append(SenseChoice(tokens, links, correlations, shares))
                vectors = senses.centroids if is_discrete else shares @ senses.centroids
                if self.sense_vectors == "shifted":
                    suitability = np.maximum(np.einsum("ns,ns->n", shares, correlations), 0)
                    own, background = plain.table[plain.slots[tokens]], inventory.background
                    floor = -np.inf if background["signed"][0] else 0.0
                    mean = background["mean"].astype(np.float64)
                    _shift(vectors, own, mean, weights[tokens] * suitability, floor)
                slots[tokens] = n_vectors + (
                    labels[tokens] if is_discrete else np.arange(len(tokens))
                )
                tables.append(vectors.astype(plain.table.dtype, copy=False))
                n_vectors += len(vectors)
        return Embedding(np.concatenate(tables), slots, labels, choices)

    def _shares(self, correlations: np.ndarray) -> np.ndarray:
        if self.temperature == 0:
            return np.eye(correlations.shape[1])[correlations.argmax(axis=1)]
        return softmax(correlations / self.temperature, axis=1)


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
    weights = np.repeat(np.float32([1, _TOPIC_WEIGHT]), [near.shape[1], far.shape[1]])
    links, weights = np.hstack([links, links[::-1]]), np.tile(weights, 2)
    is_usable = (words.rows >= 0) & (words.is_content | words.is_strict[texts])
    order = np.flatnonzero(is_usable[links].all(axis=0))
    order = order[np.lexsort(links[::-1, order])]
    return links[:, order], weights[order]


def _pairs_within(words: Trees, firsts: np.ndarray, reach: int) -> np.ndarray:
    """Pair each of some words with the next `reach` words of its text."""
    stops = np.minimum(firsts + reach + 1, words.starts[words.text_of_word[firsts] + 1])
    return np.array([firsts.repeat(stops - firsts - 1), ranges(firsts + 1, stops)])


def correlate(contexts: np.ndarray, senses: WordSenses) -> np.ndarray:
    """Pearson's r between each context and each sense; 0 for a constant context."""
    return _standardized(contexts) @ senses.axes.T


@kernel(fastmath={"contract", "reassoc"})
def _standardized(contexts: np.ndarray) -> np.ndarray:
    result = np.empty(contexts.shape)
    n_columns = contexts.shape[1]
    for row in range(len(contexts)):
        context, centred = contexts[row], result[row]
        total = square = 0.0
        for column in range(n_columns):
            total += np.float64(context[column]) - context[0]
        mean = context[0] + total / n_columns
        for column in range(n_columns):
            centred[column] = context[column] - mean
            square += centred[column] ** 2
        centred *= square**-0.5 if square > 0 else 0.0
    return result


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
