"""The senses of the words of a corpus or a lexicon, and what can be done with them."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import slices
from sklearn_compdist._cache import checksum
from sklearn_compdist._validation import seeded_clone
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import CorpusError, UnknownWordError
from sklearn_compdist.inventory._concordance import concordance_table, is_proper_name
from sklearn_compdist.inventory._induction import find_centers, label_contexts, sample
from sklearn_compdist.inventory._labels import describe_word, find_collocates, near_words
from sklearn_compdist.inventory._saving import read_senses, write_senses
from sklearn_compdist.inventory._stored import stored_senses
from sklearn_compdist.inventory._word import WordInventory
from sklearn_compdist.lexicon import Lexicon, as_lexicon
from sklearn_compdist.phrases import TransformerEmbedder
from sklearn_compdist.senses import (
    Contexts,
    ContextVectorizer,
    check_instances,
    corpus_contexts,
    optional_columns,
    read_sentences,
    read_target,
    rows_by_word,
)

if TYPE_CHECKING:
    import polars as pl

_POSITIONS_PER_BATCH = 4096
_EMBEDDER_REACH = 20  # Tokens of the text, and pieces that the model sees, on each side.


class Label(NamedTuple):
    """The sense of a word in one sentence, from `Senses.label`.

    Attributes
    ----------
    sense : int
        -1 if no sense fits.
    name : str or None
    confidence : float
        The sense's probability among the word's senses, or 0 if none fits.

    Examples
    --------
    >>> from sklearn_compdist.inventory import Label
    >>> Label(1, "river", 0.98).name
    'river'
    """

    sense: int
    name: str | None
    confidence: float


class Occurrences(NamedTuple):
    """Every token of a word with its sense, from `Senses.occurrences`.

    Attributes
    ----------
    positions, labels, confidences : ndarray of shape (n_occurrences,)
        The label is -1 where no sense fits.

    Examples
    --------
    >>> from sklearn_compdist import Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> int(Senses(make_corpus().corpus).occurrences("bank").labels.max())
    1
    """

    positions: np.ndarray
    labels: np.ndarray
    confidences: np.ndarray


def sense_vectorizer(corpus: Any, space: Any = None, embedder: Any = None) -> ContextVectorizer:
    """The context vectors that senses are induced from by default. A model's name will do."""
    if isinstance(embedder, str | PathLike):
        embedder = TransformerEmbedder(embedder, layers="middle", window=_EMBEDDER_REACH)
    lexicon = Lexicon.load("english") if corpus is None else as_lexicon(corpus)
    return ContextVectorizer(lexicon, space=space, embedder=embedder)


class Senses(BaseEstimator):
    """An inventory of senses: induce them, label sentences, and name, merge and save them.

    ``senses["bank"]`` is that word's `WordInventory`. A word that was not fitted is induced from
    the corpus when it is first asked for, or is read from a stored lexicon.

    Parameters
    ----------
    corpus : Corpus or Lexicon, default=None
        None means the built-in "english", which holds the senses of its commonest words.
    space : Space or str, default=None
        The word vectors. None means "best", which for a corpus is `JoinedSpace()`.
    embedder : TransformerEmbedder or str, default=None
        A transformer, or the name of one, whose vectors are joined with the counts.
    clusterer : estimator, default=None
        Anything with `fit_predict`. None means `SenseInducer()`, and one sense for a word with
        fewer than 20 uses.
    proper_names : bool, default=True
        False leaves out the occurrences that have a capital letter and do not start a sentence.
    max_contexts : int, default=5000
        Senses are induced from this many of a word's occurrences. All are then labelled.

    Attributes
    ----------
    inventories_ : dict of str to WordInventory
        The words that were fitted or asked for.
    vectorizer_ : ContextVectorizer
    corpus_ : Corpus or WordIndex

    Examples
    --------
    >>> from sklearn_compdist import Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> senses = Senses(make_corpus().corpus)
    >>> [found] = senses.label([("bank", "The river flooded the bank.")])
    >>> senses.rename("bank", {found.sense: "shore"}).label([("bank", "A muddy bank.")])[0].name
    'shore'
    """

    def __init__(
        self,
        corpus: Corpus | Lexicon | None = None,
        *,
        space: Any = None,
        embedder: Any = None,
        clusterer: BaseEstimator | None = None,
        proper_names: bool = True,
        max_contexts: int = 5000,
    ) -> None:
        self.corpus = corpus
        self.space = space
        self.embedder = embedder
        self.clusterer = clusterer
        self.proper_names = proper_names
        self.max_contexts = max_contexts

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Forget all senses, and induce those of some words.

        Parameters
        ----------
        X : list of str, or array-like of shape (n, 2), (n, 3) or (n, 4), default=None
            Words of the corpus; or rows as for `ContextVectorizer`, whose words then get their
            senses from those sentences alone.
        y : ignored

        Returns
        -------
        self
        """
        check_scalar(self.max_contexts, "max_contexts", Integral, min_val=1)
        check_scalar(self.proper_names, "proper_names", (bool, np.bool_))
        if isinstance(X, str):
            raise ValueError(f"X must be a list of words, got the string {X!r}.")
        self.vectorizer_ = sense_vectorizer(self.corpus, self.space, self.embedder).fit()
        self.corpus_ = self.vectorizer_.corpus_
        self.inventories_: dict[str, WordInventory] = {}
        self._labelled: tuple[Any, Occurrences] | None = None  # The last word's, which is reused.
        if X is None or all(isinstance(word, str) for word in np.asarray(X, object)[:1]):
            for word in () if X is None else X:
                self[word]
        else:
            instances = check_instances(X)
            for word, rows in rows_by_word(map(self._resolve, instances[:, 0])).items():
                self.inventories_[word] = self._from_sentences(word, instances[rows])
        return self

    def __getitem__(self, word: str) -> WordInventory:
        if not hasattr(self, "inventories_"):
            self.fit()
        found = self._resolve(word)
        if found not in self.inventories_:
            if found not in self.corpus_.word_ids:
                raise UnknownWordError(f"The word {word!r} does not occur in the corpus.")
            is_corpus = isinstance(self.corpus_, Corpus)
            self.inventories_[found] = (
                self._from_corpus(found) if is_corpus else self._stored(found)
            )
        return self.inventories_[found]

    def label(self, X: Any) -> list[Label]:
        """Give the sense of a word in each sentence, with its name and a confidence.

        Parameters
        ----------
        X : array-like of shape (n, 2), (n, 3) or (n, 4)
            Rows of a word and a sentence, as for `ContextVectorizer`.

        Returns
        -------
        list of Label
        """
        instances, labels = check_instances(X), {}
        for word, rows in rows_by_word(instances[:, 0]).items():
            inventory, own = self[word], instances[rows]
            own[:, 0] = inventory.word
            senses, confidences = inventory.assign(self._vectorizer(inventory).transform(own))
            for row, sense, confidence in zip(rows, senses.tolist(), confidences, strict=True):
                labels[row] = Label(sense, [*inventory.names, None][sense], float(confidence))
        return [labels[row] for row in range(len(instances))]

    def predict(self, X: Any) -> np.ndarray:
        """Give the number of the word's sense in each sentence, or -1 if none fits.

        Parameters
        ----------
        X : array-like of shape (n, 2), (n, 3) or (n, 4)
            As for `label`.

        Returns
        -------
        ndarray of int of shape (n,)
        """
        return np.array([label.sense for label in self.label(X)])

    def occurrences(self, word: str) -> Occurrences:
        """Label every token of a word in the corpus.

        Parameters
        ----------
        word : str

        Returns
        -------
        Occurrences
        """
        inventory = self[word]
        if self._labelled is None or self._labelled[0] is not inventory:
            positions = self._positions(inventory.word)
            found = map(inventory.assign, self._batches(inventory, positions))
            columns = map(np.concatenate, zip(*found, strict=True))
            self._labelled = inventory, Occurrences(positions, *columns)
        return Occurrences(*(column.copy() for column in self._labelled[1]))

    def concordance(
        self, word: str, *, reach: int = 12, per_sense: int | None = None
    ) -> "pl.DataFrame":
        """List the occurrences of a word with their senses, in the order of the corpus.

        Parameters
        ----------
        word : str
        reach : int, default=12
            The number of tokens on each side.
        per_sense : int, default=None
            Keep a seeded sample of this many for each sense. None keeps every occurrence.

        Returns
        -------
        polars.DataFrame
            The columns are word, sense, name, confidence, document, position, left, match and
            right. The last three are spelt and spaced as the text was.
        """
        occurrences = self.occurrences(word)
        return concordance_table(self._require_corpus(), self[word], occurrences, reach, per_sense)

    def sample_contexts(
        self, word: str, size: int = 1000
    ) -> tuple[np.ndarray, np.ndarray, list[list[str]]]:
        """Draw a seeded sample of a word's occurrences, as the plots do.

        Parameters
        ----------
        word : str
        size : int, default=1000

        Returns
        -------
        vectors : ndarray of shape (n, n_features)
        labels : ndarray of shape (n,)
        words : list of list of str
            The content words near each occurrence.
        """
        inventory, corpus = self[word], self._require_corpus()
        positions = sample(self._positions(inventory.word), size)
        vectors = np.concatenate(list(self._batches(inventory, positions)))
        words: list[list[str]] = [[] for _ in positions]
        near = near_words(corpus, self.vectorizer_.space_, corpus_contexts(corpus, positions))
        for owner, word_id in zip(*near, strict=True):
            words[owner].append(corpus.words[word_id])
        return vectors, inventory.assign(vectors)[0], words

    def rename(self, word: str, names: Mapping[int | str, str]) -> Self:
        """Name some senses of a word.

        Parameters
        ----------
        word : str
        names : dict
            The new name for each sense, which is given by its number or its present name.

        Returns
        -------
        self
        """
        inventory = self[word].renamed(names)
        self.inventories_[inventory.word] = inventory
        return self

    def merge(self, word: str, senses: Sequence[int | str]) -> Self:
        """Make one sense of several. The senses are then numbered again by falling size.

        Parameters
        ----------
        word : str
        senses : list of int or str
            Numbers or names. The merged sense has the name of the first.

        Returns
        -------
        self
        """
        inventory = self[word].merged(senses)
        self.inventories_[inventory.word] = inventory
        return self

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the senses in `inventories_` as JSON, all or nothing. The file holds no sentence.

        Parameters
        ----------
        path : path-like
        overwrite : bool, default=False
            Whether to replace a file that does not hold senses.
        """
        if not getattr(self, "inventories_", None):
            raise ValueError("There are no senses to save. Call fit with some words first.")
        write_senses(Path(path).expanduser(), self.inventories_.values(), self._source(), overwrite)

    @classmethod
    def load(cls, path: str | PathLike[str], corpus: Any = None, **parameters: Any) -> Self:
        """Read the senses that `save` wrote.

        Parameters
        ----------
        path : path-like
        corpus : Corpus or Lexicon, default=None
        **parameters : dict
            As for the constructor. The vectors and the embedder must be those of the saved senses.

        Returns
        -------
        Senses
        """
        senses = cls(corpus, **parameters).fit()
        words = read_senses(Path(path).expanduser(), senses._source())
        senses.inventories_ = {word.word: word for word in words}
        return senses

    def _resolve(self, word: str) -> str:
        """The corpus word that a user means, or else `word`."""
        if not isinstance(word, str):
            raise TypeError(f"Expected a word such as 'bank' or 'bank/NOUN', got {word!r:.80}.")
        index, space = self.corpus_, self.vectorizer_.space_
        ids = read_target(index, word).ids
        row, rows = space.find(word), space.corpus_rows(index)
        usual = [id_ for id_ in ids if rows[id_] == row >= 0] or ids
        return index.words[usual[0]] if usual else word

    def _stored(self, word: str) -> WordInventory:
        own = {"space": self.space, "embedder": self.embedder, "clusterer": self.clusterer}
        changed = [name for name, value in own.items() if value is not None]
        if changed := changed + ["proper_names"] * (not self.proper_names):
            raise CorpusError(
                f"A lexicon's senses are fixed, and cannot be had with another {changed[0]}. Use a "
                "corpus, or fit on sentences."
            )
        if (found := stored_senses(self.corpus_, self.vectorizer_.space_, word)) is None:
            raise UnknownWordError(
                f"This lexicon holds the senses of its commonest words, and not of {word!r}. Use a "
                "corpus, or fit on sentences."
            )
        return found

    def _from_corpus(self, word: str) -> WordInventory:
        corpus, positions = self._require_corpus(), self._positions(word)
        chosen, vectorizer = sample(positions, self.max_contexts), copy(self.vectorizer_)
        if vectorizer.embedder is None:
            vectors = vectorizer.transform_occurrences(word, chosen)
        else:
            vectors = vectorizer.fit_transform(self._instances(word, chosen))
        first = self._induce(word, vectors, corpus_contexts(corpus, chosen), vectorizer)
        if len(chosen) == len(positions):
            return first
        self.inventories_[word] = first
        try:
            occurrences = self.occurrences(word)
        finally:
            del self.inventories_[word]
        n_unfit, *counts = np.bincount(
            occurrences.labels + 1, minlength=len(first.names) + 1
        ).tolist()
        inventory = replace(first, counts=counts, n_unfit=n_unfit)
        inventory = inventory.regrouped([[sense] for sense in range(len(counts))])
        numbers = np.array([*(inventory.names.index(name) for name in first.names), -1])
        self._labelled = inventory, occurrences._replace(labels=numbers[occurrences.labels])
        return inventory

    def _from_sentences(self, word: str, instances: np.ndarray) -> WordInventory:
        instances[:, 0], vectorizer = word, copy(self.vectorizer_)
        target, places = read_target(self.corpus_, word), optional_columns(instances)[1]
        contexts = read_sentences(self.corpus_, instances[:, 1], target, places).contexts
        return self._induce(word, vectorizer.fit_transform(instances), contexts, vectorizer)

    def _induce(
        self, word: str, vectors: np.ndarray, contexts: Contexts, vectorizer: ContextVectorizer
    ) -> WordInventory:
        index, space = self.corpus_, vectorizer.space_
        clusterer = None if self.clusterer is None else seeded_clone(self.clusterer, 0)
        centers = find_centers(vectors, clusterer)
        labels = label_contexts(vectors, centers)
        counts = np.bincount(labels, minlength=len(centers) + 1).tolist()
        collocates = find_collocates(index, space, contexts, labels, len(centers))
        common_state = vectorizer.common_states_.get(word)
        return describe_word(index, space, word, centers, counts, collocates, common_state)

    def _vectorizer(self, inventory: WordInventory) -> ContextVectorizer:
        vectorizer = copy(self.vectorizer_)
        vectorizer.common_states_ = {inventory.word: inventory.common_state}
        return vectorizer

    def _batches(self, inventory: WordInventory, positions: np.ndarray) -> Iterator[np.ndarray]:
        """The context vectors of some occurrences, a few thousand at a time."""
        vectorizer = self._vectorizer(inventory)
        for batch in slices(len(positions), _POSITIONS_PER_BATCH):
            if vectorizer.embedder is None:
                yield vectorizer.transform_occurrences(inventory.word, positions[batch])
            else:
                yield vectorizer.transform(self._instances(inventory.word, positions[batch]))

    def _instances(
        self, word: str, positions: np.ndarray
    ) -> list[tuple[str, str, tuple[int, int]]]:
        passages = zip(*self._require_corpus().passages(positions, _EMBEDDER_REACH), strict=True)
        return [
            (word, left + match + right, (len(left), len(left) + len(match)))
            for left, match, right in passages
        ]

    def _positions(self, word: str) -> np.ndarray:
        corpus = self._require_corpus()
        positions = corpus.occurrences(word)
        if not self.proper_names:
            positions = positions[~is_proper_name(corpus, positions)]
            if not len(positions):
                raise UnknownWordError(f"The word {word!r} occurs only as a proper name.")
        return positions

    def _require_corpus(self) -> Corpus:
        if not isinstance(self.corpus_, Corpus):
            raise CorpusError(
                "A lexicon holds no sentences, so a word's occurrences need a corpus."
            )
        return self.corpus_

    def _source(self) -> dict[str, Any]:
        """What the centres depend on, in a form that an upgrade or another machine leaves alone."""
        space, embedder = self.vectorizer_.space_, self.vectorizer_.embedder
        words = np.frombuffer("\n".join(list(space.words_)).encode(), np.uint8)
        model = embedder and [
            str(getattr(embedder, name, "")) for name in ("name", "layers", "window")
        ]
        return {
            "vocabulary": checksum({"words": words}),
            "dimension": space.vectors_.shape[1],
            "embedder": model,
        }
