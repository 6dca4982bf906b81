"""How well a word fills a role of a head, judged by the words that fill it in the corpus."""

from dataclasses import dataclass, replace
from functools import cached_property, singledispatch

import numpy as np
from sklearn.utils import gen_batches

from sklearn_compdist._arrays import group_by, unit_rows
from sklearn_compdist._cache import Arrays, cached, memoized
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.phrases._phrase import ARGUMENT_ROLES, ROLE_TAGS

ROLES = (*ARGUMENT_ROLES, "adjective", "modifier")

BACKGROUND_WORDS = 5000
# Nearer words count alike, so that one attested pair does not outweigh many similar ones.
MAX_COSINE = 0.7
PRIOR_COUNT = 5
WINDOW = 3
_POSITIONS_PER_BATCH = 1 << 20


@singledispatch
def recorded_fits(lexicon: Lexicon, sharpness: float) -> tuple[np.ndarray, np.ndarray] | None:
    """If a lexicon has no need of a corpus: its sorted rows, and fits by role, head and filler."""
    return None


@dataclass(frozen=True, eq=False)
class RoleFit:
    """The mutual information of heads and fillers, smoothed over similar fillers.

    Words are rows of the space.
    """

    lexicon: Lexicon
    sharpness: float

    def __post_init__(self) -> None:
        if recorded_fits(self.lexicon, self.sharpness):
            return
        if self.lexicon.corpus is None:
            raise CorpusError("Substitutes are judged in a corpus: give PhraseEncoder one.")

    def __call__(self, role: str, heads: np.ndarray, fillers: np.ndarray) -> np.ndarray:
        """The fit of each filler to its head; 0 means no evidence either way."""
        if recorded := recorded_fits(self.lexicon, self.sharpness):
            rows, fits = recorded
            return fits[ROLES.index(role), rows.searchsorted(heads), rows.searchsorted(fillers)]
        distinct, inverse = np.unique(fillers, return_inverse=True)
        words, shares = self._background(ROLE_TAGS[role])
        at_large = self._density(words, shares, distinct)[inverse]
        ratios = np.ones(len(heads))
        for head, places in group_by(heads):
            attested = self._attested(head, role)
            distinct, inverse = np.unique(fillers[places], return_inverse=True)
            density = self._density(self._unit(attested["rows"]), attested["counts"], distinct)
            evidence = density[inverse] / np.where(at_large[places] > 0, at_large[places], 1)
            ratios[places] = (evidence + PRIOR_COUNT) / (attested["counts"].sum() + PRIOR_COUNT)
        return np.log(ratios) / self.sharpness

    @cached_property
    def _plain(self) -> Lexicon:
        """Uses need no sense labels here."""
        return replace(self.lexicon, inventory=None)

    def _unit(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(self.lexicon.space.vectors_[rows].astype(np.float64))

    def _density(self, words: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The weighted sum of the kernel between unit vectors and each of some words."""
        density = np.empty(len(rows))
        for batch in gen_batches(len(rows), max(1, (1 << 22) // max(words.shape))):
            cosines = np.minimum(words @ self._unit(rows[batch]).T, MAX_COSINE)
            density[batch] = weights @ np.exp(self.sharpness * (cosines - MAX_COSINE))
        return density

    def _tagged_rows(self, tag: str | None) -> np.ndarray:
        """The row of each corpus word that may have the tag, and -1 for the others."""
        corpus, space = self.lexicon.corpus, self.lexicon.space
        assert corpus is not None
        if not corpus.is_tagged:
            return space.corpus_rows(corpus, contexts_only=True)
        return memoized(
            ("tagged rows", self._plain.key, tag),
            lambda: np.where(corpus.word_tags == tag, space.corpus_rows(corpus), np.int32(-1)),
            4 * len(corpus.words),
        )

    def _background(self, tag: str | None) -> tuple[np.ndarray, np.ndarray]:
        """The unit vectors of the frequent words that have a tag, and their shares."""

        def compute() -> tuple[np.ndarray, np.ndarray]:
            assert self.lexicon.corpus is not None
            rows = self._tagged_rows(tag)
            ids = np.flatnonzero(rows >= 0)[:BACKGROUND_WORDS]
            counts = self.lexicon.corpus.word_counts[ids]
            return self._unit(rows[ids]), counts / max(counts.sum(), 1)

        n_bytes = 8 * BACKGROUND_WORDS * self.lexicon.space.vectors_.shape[1]
        return memoized(("fillers at large", self._plain.key, tag), compute, n_bytes)

    def _attested(self, head: int, role: str) -> Arrays:
        """The "rows" of the words that fill a role of a head, with their "counts"."""
        key = ("fillers", self._plain.key, head, role)
        return cached(key, lambda: self._count_fillers(head, role))

    def _count_fillers(self, head: int, role: str) -> Arrays:
        corpus, word = self.lexicon.corpus, self.lexicon.corpus_word(head)
        assert corpus is not None
        counts = np.zeros(len(self.lexicon.space.vectors_), np.int64)
        if role in ARGUMENT_ROLES and corpus.is_parsed and corpus.is_tagged:
            found = self._plain.uses(head, (role,)).arguments[:, 0]
            counts += np.bincount(found, minlength=len(counts))
        elif word in corpus.word_ids:
            # For a noun, any adjective or noun one arc away is evidence; with no parse, any nearby.
            kind = "dependency" if corpus.is_parsed else "window"
            positions, columns = corpus.occurrences(word), self._tagged_rows(ROLE_TAGS[role])
            for batch in gen_batches(len(positions), _POSITIONS_PER_BATCH):
                linked = corpus.count_contexts(
                    positions[batch], columns, len(counts), kind=kind, window=WINDOW
                )
                counts += np.bincount(linked.indices, minlength=len(counts))
        rows = np.flatnonzero(counts)
        return {"rows": rows, "counts": counts[rows]}
