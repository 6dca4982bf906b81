"""What encoders, composers and similarities can ask about words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from sklearn_compdist._arrays import for_each_distinct
from sklearn_compdist._cache import Arrays, memoized
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist.corpus import Corpus, WordIndex
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.lexicon._fit import role_fit
from sklearn_compdist.lexicon._lookup import LOOKUP_TAGS, find_form
from sklearn_compdist.lexicon._uses import Uses
from sklearn_compdist.lexicon._word_measures import frequency_weights, spreads
from sklearn_compdist.senses import SenseInventory, WardPearsonSenseInducer
from sklearn_compdist.space import CountSpace, JoinedSpace, Space
from sklearn_compdist.tensors import pool_senses, uses_of_sense

_AUTO_SENSES = 50
_NOT_SEARCHED = -2


class SenseSettings(NamedTuple):
    """How the senses of words are induced. `PhraseEncoder` describes the settings."""

    clusterer: BaseEstimator | str = "auto"
    context: str = "auto"
    window: int = 2
    max_contexts: int = 500
    seed: int = 0
    unit_words: bool = True  # Whether context words are scaled to length 1.
    tensor_share: float = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon(ABC):
    """All that is known of words: their forms, vectors, senses, uses, fillers and neighbours.

    Make one with :meth:`load` or :meth:`from_corpus`, and pass it wherever a corpus is taken. It
    is immutable, so cloning gives the same object. Its methods name a word by its *row* in
    `vectors`, where -1 is an unknown word.

    Attributes
    ----------
    index : WordIndex or None
        The words of the text, with their forms and counts. None if there are only vectors.
    spaces : mapping of str to Space
        The word vectors on offer. "default" has no negative entries and suits products; "best"
        is dense, and better for sums and cosines.

    Examples
    --------
    >>> from sklearn_compdist import Lexicon
    >>> from sklearn_compdist.datasets import make_corpus
    >>> lexicon = Lexicon.from_corpus(make_corpus().corpus)
    >>> row = lexicon.find("chased")
    >>> objects, counts = lexicon.fillers(row, "object")
    >>> lexicon.words[row], lexicon.words[objects[counts.argmax()]]
    ('chase/VERB', 'fox/NOUN')
    """

    index: WordIndex | None
    spaces: Mapping[str, Space]
    _selected: Space | None = None
    sense_settings: SenseSettings | None = None
    active_only: bool = False
    n_jobs: int | None = None

    @staticmethod
    def from_corpus(corpus: Corpus | None, spaces: Mapping[str, Space] | None = None) -> "Lexicon":
        """Make a lexicon that computes what it is asked from a corpus, and caches that.

        Parameters
        ----------
        corpus : Corpus
        spaces : dict of str to Space, default=None
            None means ``{"default": CountSpace(), "best": JoinedSpace()}``. The first stands in
            for a name that is missing.

        Returns
        -------
        Lexicon
        """
        from sklearn_compdist.lexicon._corpus import CorpusLexicon

        if corpus is not None and not isinstance(corpus, Corpus):
            raise TypeError(
                f"corpus must be a Corpus or a Lexicon, got {type(corpus).__name__}. Make one with "
                "Corpus.from_text, Corpus.load or Lexicon.load."
            )
        return CorpusLexicon(corpus, spaces or {"default": CountSpace(), "best": JoinedSpace()})

    @staticmethod
    def load(path: str | PathLike[str]) -> "Lexicon":
        """Open a file that :meth:`save` wrote, memory-mapped.

        Parameters
        ----------
        path : path-like or "english"
            "english" is the built-in lexicon. For a file of that name, write "./english".

        Returns
        -------
        Lexicon

        Raises
        ------
        FormatError
            If the file is no lexicon, is damaged, or needs a later version of this library.
        """
        from sklearn_compdist.lexicon._stored import open_lexicon

        return open_lexicon(path)

    def save(
        self,
        path: str | PathLike[str],
        vocabulary: Any = None,
        *,
        size: int | None = None,
        quantize: bool | int = False,
        anchors: int | None = None,
        min_uses: int = 1,
        max_uses: int | None = None,
        sense_words: int | None = None,
        max_contexts: int = 500,
        overwrite: bool = False,
    ) -> None:
        """Write one file of words and numbers, all or nothing, that needs no corpus.

        Parameters
        ----------
        path : path-like
        vocabulary : collection of str, default=None
            Keep these words, in every part of speech unless they have a tag. The vectors of their
            arguments, contexts and neighbours come along.
        size : int, default=None
            Keep the most frequent words instead. With neither, all words with a vector are kept.
        quantize : bool, 8 or 4, default=False
            Store each element of a vector in this many bits and not in 32. True means 8.
        anchors : int, default=None
            Store the space "best" alone. The space "default" is then each word's cosines with
            this many frequent content words, with 0 for the negative ones.
        min_uses : int, default=1
            Leave out the combinations of a word and its arguments that are rarer than this.
        max_uses : int, default=None
            Keep only this many of a word's commonest combinations for each set of roles, and as
            many of the words that are one arc from it at least twice.
        sense_words : int, default=None
            How many of the most frequent words keep contexts, from which their senses are
            induced on demand. None means all.
        max_contexts : int, default=500
            The number of those contexts for each word.
        overwrite : bool, default=False
            Whether to replace a file that is not a lexicon.
        """
        from sklearn_compdist.lexicon._saving import Limits, save_lexicon

        limits = Limits(size, anchors, min_uses, max_uses, sense_words, max_contexts)
        save_lexicon(self, path, vocabulary, quantize, limits, overwrite)

    def select(
        self,
        space: Any = None,
        *,
        senses: SenseSettings | None = None,
        active_only: bool = False,
        n_jobs: int | None = None,
    ) -> Self:
        """Return the lexicon as seen through one space and one kind of senses.

        Parameters
        ----------
        space : Space or str, default=None
            A space, or a name in `spaces`. None means "default".
        senses : SenseSettings, default=None
        active_only : bool, default=False
            Whether uses are active clauses alone.
        n_jobs : int, default=None

        Returns
        -------
        Lexicon
        """
        view = replace(self, sense_settings=senses, active_only=active_only, n_jobs=n_jobs)
        if space is None or (isinstance(space, str) and space in ("default", "best", *self.spaces)):
            space = self.named_space(space or "default")
        return view._with_space(space)

    def without_senses(self) -> Self:
        """Return the lexicon with the same space and no senses."""
        return replace(self, sense_settings=None)

    def named_space(self, name: str) -> Space:
        """Return one of `spaces`, or the first if none has this name."""
        return self.spaces.get(name, next(iter(self.spaces.values())))

    @cached_property
    def space(self) -> Space:
        """The selected space, fitted."""
        return self.select().space if self._selected is None else self._selected

    @property
    def vectors(self) -> np.ndarray:
        """The vector of each row."""
        return self.space.vectors_

    @property
    def words(self) -> Sequence[str]:
        """The word of each row, such as "book/NOUN"."""
        return self.space.words_

    @cached_property
    def is_english(self) -> bool:
        """Whether "the" is among the commonest words. Bare vectors are taken to be English."""
        index = self.index
        return index is None or any(index.word_ids[word] < 100 for word in index.find("the"))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for lexicons that give equal answers."""
        senses = self.inventory and (self.inventory.key, self._tensor_share)
        return fingerprint(self._words_key, senses, self.active_only)

    def find(self, word: str, tag: str | None = None) -> int:
        """Return the row of a lemma, or else of a form, or -1. See `Space.find`."""
        return self._finders[0](word, tag)

    def find_form(self, form: str, tag: str | None = None) -> int:
        """Return the row of the word that a token of running text most often is, or -1.

        Words with the part of speech `tag` come first.
        """
        return self._finders[1](form, tag)

    def find_forms(
        self, forms: Sequence[str], form_ids: np.ndarray, tags: np.ndarray
    ) -> np.ndarray:
        """Apply `find_form` to many tokens, given as indices into `forms` and `text.TAGS`."""
        find = self.find_form if self.index is None else self._finders[1]

        def find_token(form: int, tag: int) -> int:
            return find(forms[form], LOOKUP_TAGS[tag]) if forms[form] else -1

        return for_each_distinct(find_token, form_ids, tags)

    @property
    def counts(self) -> np.ndarray:
        """The number of tokens of each row's word; 0 if the text lacks it."""

        def compute() -> np.ndarray:
            counts = np.zeros(len(self.words) + 1, np.int64)
            if self.index is not None:
                counts[self.space.corpus_rows(self.index)] = self.index.word_counts
            return counts[:-1]

        return memoized(("counts", self._words_key), compute, 8 * len(self.words))

    @property
    def weights(self) -> np.ndarray:
        """How much each row's word counts in a sum of unit vectors.

        These are the space's `weights_` if it has any, and otherwise fall with frequency.
        """
        if (weights := getattr(self.space, "weights_", None)) is not None:
            return weights
        key = ("weights", self._words_key)
        return memoized(key, lambda: frequency_weights(self.counts), 4 * len(self.words))

    @property
    def unknown_weight(self) -> float:
        """The weight of a word that has no row: that of a typical word."""
        stored = getattr(self.space, "unknown_weight_", None)
        key = ("unknown weight", self._words_key)
        return stored or memoized(key, lambda: float(np.median(self.weights)), 64)

    def spreads(self, rows: np.ndarray) -> np.ndarray:
        """Return how far each word lies from its ten nearest common words; 1 is typical."""
        stored = getattr(self.space, "spreads_", None)
        return spreads(self, rows) if stored is None else stored[rows]

    def rows_with_tag(self, tag: str) -> np.ndarray:
        """Return the row of each word of `index` that may have this tag, and -1 for the others."""
        index = self._require_index()
        if not index.is_tagged:
            return self.space.corpus_rows(index, contexts_only=True)
        return memoized(
            ("tagged rows", self._words_key, tag),
            lambda: np.where(index.word_tags == tag, self.space.corpus_rows(index), np.int32(-1)),
            4 * len(index.words),
        )

    def uses(self, row: int, roles: tuple[str, ...]) -> Uses:
        """Return the uses of a word that have a known noun in each role.

        The roles are drawn from "subject", "object", "indirect_object" and "noun".
        """

        def compute() -> Arrays:
            if self.inventory is None:
                positions, arguments = self._known_arguments(row, roles)
                senses = np.full(len(positions), -1)
                return {"positions": positions, "arguments": arguments, "senses": senses}
            plain = self.without_senses().uses(row, roles)
            senses = self._label(self.words[row], plain.positions) if len(plain) else plain.senses
            return vars(plain) | {"senses": senses}

        senses_key = self.inventory and self.inventory.key
        key = ("uses", self._words_key, senses_key, self.active_only, int(row), roles)
        return Uses(**self._cached(key, compute))

    def uses_for_sense(self, row: int, uses: Uses, sense: int, min_uses: int) -> np.ndarray:
        """Mark the uses that a sense's tensor is built on: its own and its nearest senses'."""
        senses = uses.senses
        if self._tensor_share and sense >= 0 and self.inventory is not None:
            axes = self.inventory.senses(self.words[row]).axes
            senses = pool_senses(senses, sense, axes @ axes[sense], self._tensor_share)
        return uses_of_sense(senses, sense, min_uses)

    def fillers(self, row: int, role: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of the words that fill a role of a head, and how often each does.

        For "adjective" and "modifier" these are the adjectives or nouns one arc away. With no
        parse they are, for every role, those within three tokens.
        """
        index = self._require_index()

        def compute() -> Arrays:
            if role not in ("adjective", "modifier") and index.is_parsed and index.is_tagged:
                arguments = self._known_arguments(row, (role,))[1]
                rows, weights = np.unique(arguments, return_counts=True)
            else:
                word_ids, weights = self._linked_words(self.words[row])
                rows = self.rows_with_tag("ADJ" if role == "adjective" else "NOUN")[word_ids]
            distinct, inverse = np.unique(rows[rows >= 0], return_inverse=True)
            counts = np.bincount(inverse, weights[rows >= 0]).astype(np.int64)
            return {"rows": distinct.astype(np.intp), "counts": counts}

        key = ("fillers", self._words_key, self.active_only, int(row), role)
        arrays = self._cached(key, compute)
        return arrays["rows"], arrays["counts"]

    def role_fit(
        self, role: str, heads: np.ndarray, fillers: np.ndarray, sharpness: float = 7.0
    ) -> np.ndarray:
        """Return how well each filler suits a role of its head; 0 means no evidence either way.

        This is their mutual information, smoothed over similar fillers. The higher `sharpness`,
        the more only near ones count.
        """
        return role_fit(self, role, heads, fillers, sharpness)

    def neighbors(self, rows: np.ndarray, n_neighbors: int) -> np.ndarray:
        """Return the rows of the nearest other words of each row by cosine, padded with -1."""
        space, n_columns = self.space, min(n_neighbors, len(self.vectors))
        shape = len(self.vectors) + 1, n_columns
        table = memoized(  # Filled on demand. The last row serves unknown words.
            ("neighbors", space.fingerprint_, n_columns),
            lambda: np.full(shape, _NOT_SEARCHED, np.int32),
            4 * shape[0] * n_columns,
        )
        table[-1] = -1
        if len(new := np.unique(rows[(table[rows] == _NOT_SEARCHED).any(axis=1)])):
            found, _ = space.kneighbors(self.vectors[new], n_columns, exclude=new)
            padding = (0, 0), (0, n_columns - found.shape[1])
            table[new] = np.pad(found, padding, constant_values=-1)
        return table[rows]

    def phrase_vectors(
        self, row: int, roles: tuple[str, ...], phrases: Sequence[Uses]
    ) -> np.ndarray:
        """Return a vector for each of a word's `Uses.frequent_phrases`."""
        if hasattr(self.space, "phrase_vectors"):  # A transformer reads the phrases itself.
            arguments = np.array([uses.arguments[0] for uses in phrases])
            return self.space.phrase_vectors(row, roles, arguments)
        return self._phrase_vectors(row, roles, phrases)

    @abstractmethod
    def _phrase_vectors(
        self, row: int, roles: tuple[str, ...], phrases: Sequence[Uses]
    ) -> np.ndarray:
        """The vectors of phrases, from what is known of their uses."""

    @cached_property
    def inventory(self) -> SenseInventory | None:
        """The senses of the words, or None if none were selected."""
        if (settings := self.sense_settings) is None:
            return None
        if self.index is None:
            raise ValueError("Senses are induced from text, so PhraseEncoder needs a corpus.")
        clusterer, context = settings.clusterer, settings.context
        if isinstance(clusterer, str):
            clusterer = WardPearsonSenseInducer(min_senses=_AUTO_SENSES, max_senses=_AUTO_SENSES)
        if context == "auto":
            context = "dependency" if self.index.is_parsed else "window"
        return SenseInventory(self.index, self.space, clusterer, context, *settings[2:-1])

    @abstractmethod
    def _with_space(self, space: Any) -> Self:
        """A copy in which this space is selected and fitted."""

    @abstractmethod
    def _arguments(self, word: str, roles: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray]:
        """As `Corpus.arguments`, and empty for a word that the text lacks."""

    @abstractmethod
    def _linked_words(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the words one arc from a word's tokens, and their counts."""

    @abstractmethod
    def _label(self, word: str, positions: np.ndarray) -> np.ndarray:
        """The senses of some uses."""

    @abstractmethod
    def _cached(self, key: tuple, compute: Callable[[], Arrays]) -> Arrays:
        """Compute arrays, unless they were kept."""

    def _known_arguments(self, row: int, roles: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        index = self._require_index()
        positions, word_ids = self._arguments(self.words[row], roles)
        arguments = self.space.corpus_rows(index)[word_ids]
        is_known = (arguments >= 0).all(axis=1)
        return positions[is_known], arguments[is_known]

    def _require_index(self) -> WordIndex:
        if self.index is None:
            raise CorpusError(
                "This model learns from a word's arguments, so PhraseEncoder needs a parsed corpus."
            )
        return self.index

    @property
    def _tensor_share(self) -> float:
        return self.sense_settings.tensor_share if self.sense_settings else 0.0

    @property
    def _words_key(self) -> tuple[str | None, str]:
        return self.index.fingerprint if self.index else None, self.space.fingerprint_

    @property
    def _finders(self) -> list[Callable[[str, str | None], int]]:
        """Look-ups that remember their answers from one call to the next."""

        def make() -> list[Any]:
            finders = self.space.find, partial(find_form, self.index, self.space)
            return [lru_cache(2**18)(finder) for finder in finders]

        return memoized(("finders", self._words_key), make, 2**25)

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Lexicon of {self.index!r}>"


def as_lexicon(corpus: Corpus | Lexicon | None) -> Lexicon:
    """Return the lexicon that a `corpus` parameter stands for."""
    return corpus if isinstance(corpus, Lexicon) else Lexicon.from_corpus(corpus)
