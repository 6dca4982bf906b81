"""What a word's senses look like to a reader."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.senses._induction import SenseInventory
from sklearn_compdist.senses._pearson import pearson_distances
from sklearn_compdist.space import weigh


class Sense(NamedTuple):
    """One induced sense of a word, from `PhraseEncoder.describe_senses`.

    Attributes
    ----------
    word : str
        The word, such as "draw/VERB".
    label : int
        The sense's number; 0 is the largest.
    size : int
        How many of the clustered occurrences it holds.
    context_words : list of str
        The context words that set it apart, most typical first.
    examples : list of str
        The sentences whose contexts are nearest to its centroid.

    Examples
    --------
    >>> from sklearn_compdist import Sense
    >>> Sense("bank/NOUN", 0, 12, ["river/NOUN"], ["We sat on the river bank ."]).size
    12
    """

    word: str
    label: int
    size: int
    context_words: list[str]
    examples: list[str]


def describe_senses(
    inventory: SenseInventory, word: str, n_words: int, n_examples: int
) -> list[Sense]:
    """Describe each sense of a corpus word. A stored lexicon has no sentences for examples."""
    if not isinstance(inventory, SenseInventory):
        raise CorpusError("A bundle holds the centroids of senses, and not their contexts.")
    senses, corpus, space = inventory.senses(word), inventory.corpus, inventory.space
    counts = inventory.context_counts(senses.positions)
    members = sparse.csr_array(senses.labels == np.arange(len(senses.centroids))[:, None])
    by_sense = sparse.csr_array(members @ counts)

    # A typical word is rare both in the other senses and in the corpus at large.
    rows = space.corpus_rows(corpus, contexts_only=True)
    at_large = np.bincount(rows[rows >= 0], corpus.word_counts[rows >= 0], counts.shape[1])
    totals = counts.sum(axis=0) + at_large * counts.sum() / max(at_large.sum(), 1)
    typicality = weigh(by_sense, totals, "llr")

    descriptions = []
    for label, centroid in enumerate(senses.centroids):
        scores = typicality[[label]]
        typical = scores.indices[np.lexsort((scores.indices, -scores.data))[:n_words]]
        own = np.flatnonzero(senses.labels == label)
        distances = pearson_distances(inventory.context_vectors(counts[own]), centroid[None])
        examples: dict[str, None] = {}
        for position in senses.positions[own[np.argsort(distances[:, 0], kind="stable")]]:
            if len(examples) == n_examples or not isinstance(corpus, Corpus):
                break
            examples[" ".join(corpus.sentence(position))] = None
        words = [space.words_[row] for row in typical]
        descriptions.append(Sense(word, label, len(own), words, list(examples)))
    return descriptions
