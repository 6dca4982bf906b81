"""The first step of a pipeline: phrases in, word vectors out."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._validation import DefaultPartsMixin, check_option, seeded_clone
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.phrases._disambiguation import choose_vectors
from sklearn_compdist.phrases._encoded import EncodedPhrases
from sklearn_compdist.phrases._lexicon import Lexicon
from sklearn_compdist.phrases._lookup import look_up
from sklearn_compdist.senses._description import Sense, describe_senses
from sklearn_compdist.senses._induction import SenseInventory
from sklearn_compdist.space import CountSpace, Space


class PhraseEncoder(DefaultPartsMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Give each word of a phrase its vector and, if asked, its sense.

    Everything is learnt from the corpus, which cross-validation never splits. Senses are
    induced for each word on demand and cached, so any corpus word works in `transform`, and a
    phrase's result does not depend on the other phrases.

    Parameters
    ----------
    corpus : Corpus, default=None
        The unlabelled text. None takes the corpus of a fitted `space`.
    space : Space, default=None
        The word vectors, fitted or not. None means `CountSpace()`.
    senses : clusterer, default=None
        Any estimator with `fit_predict`, such as `WardPearsonSenseInducer()`. It clusters each
        word's context vectors; the label -1 is noise. In a phrase a word takes the sense whose
        centroid correlates best with the mean of the other words. None keeps words ambiguous.
    pattern : str, default=None
        The roles of the words in plain strings, as in ``"subject verb object"``.
        See `Phrase.from_string`.
    parser : str or spaCy pipeline, default=None
        Parses plain strings, which then compose along their dependency trees.
    context : {"sentence", "window", "dependency"}, default="sentence"
        The words whose vectors are averaged into an occurrence's context vector.
    window : int, default=2
        Tokens on each side, for `context="window"`.
    max_contexts : int, default=2000
        The size of the seeded sample of a word's occurrences that is clustered. The other
        occurrences take the nearest sense.
    active_only : bool, default=False
        Whether tensors learn from active clauses alone. Otherwise passives, relative clauses
        and conjoined verbs count too.
    handle_unknown : {"error", "ignore", "mean"}, default="error"
        For a word with no vector: raise an error, use a zero vector, or use the mean vector.
        No phrase is ever dropped; `coverage_scorer` gives the share with no unknown word.
    random_state : int, RandomState instance or None, default=0
        Seeds the samples, and `senses` if it has no seed of its own.
    n_jobs : int, default=None
        Workers for counting, senses and tensors. Results do not depend on it.

    Attributes
    ----------
    space_ : Space
        The fitted space.
    lexicon_ : object
        The handle through which composers reach the corpus.

    Examples
    --------
    >>> from sklearn_compdist import Phrase, PhraseEncoder, WardPearsonSenseInducer
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(make_corpus().corpus, senses=WardPearsonSenseInducer())
    >>> phrases = [
    ...     Phrase(subject="artist", verb="draw", object="picture"),
    ...     Phrase(subject="show", verb="draw", object="crowd"),
    ... ]
    >>> first, second = encoder.fit_transform(phrases).senses[:, 1]
    >>> bool(first != second)
    True
    """

    _default_parts: ClassVar = {"space": CountSpace}

    def __init__(
        self,
        corpus: Corpus | None = None,
        *,
        space: Space | None = None,
        senses: BaseEstimator | str | None = None,
        pattern: str | None = None,
        parser: Any = None,
        context: str = "sentence",
        window: int = 2,
        max_contexts: int = 2000,
        active_only: bool = False,
        handle_unknown: str = "error",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.corpus = corpus
        self.space = space
        self.senses = senses
        self.pattern = pattern
        self.parser = parser
        self.context = context
        self.window = window
        self.max_contexts = max_contexts
        self.active_only = active_only
        self.handle_unknown = handle_unknown
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Fit the space on the corpus.

        Parameters
        ----------
        X, y : ignored

        Returns
        -------
        self
        """
        self._check_parameters()
        space = clone(self._part("space"))
        own_corpus = getattr(space, "corpus_", None)
        corpus = own_corpus if self.corpus is None else self.corpus
        if space.get_params().get("n_jobs", 0) is None:
            space.set_params(n_jobs=self.n_jobs)
        # A fitted space stays on its own corpus, where the cache makes refitting free.
        self.space_ = space.fit(corpus if own_corpus is None else own_corpus, None)
        inventory = None if self.senses is None else self._inventory(corpus)
        self.lexicon_ = Lexicon(corpus, self.space_, inventory, self.active_only, self.n_jobs)
        return self

    def transform(self, X: Any) -> EncodedPhrases:
        """Look up and disambiguate the words.

        Parameters
        ----------
        X : array-like of shape (n,) or (n, 2)
            Phrases or pairs of phrases, each a `Phrase` or a string.

        Returns
        -------
        EncodedPhrases
        """
        check_is_fitted(self)
        groups, index = look_up(
            X,
            self.space_,
            self.lexicon_.corpus,
            pattern=self.pattern,
            parser=self.parser,
            refuse_unknown=self.handle_unknown == "error",
        )
        blocks = choose_vectors(self.lexicon_, groups, use_mean=self.handle_unknown == "mean")
        return EncodedPhrases(blocks, index, X.index if hasattr(X, "iloc") else None)

    def fit_transform(self, X: Any, y: Any = None) -> EncodedPhrases:
        """Fit the space, then look up and disambiguate the words.

        Parameters
        ----------
        X : array-like of shape (n,) or (n, 2)
        y : ignored

        Returns
        -------
        EncodedPhrases
        """
        return self.fit(X, y).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Accept a pipeline's setting. It takes effect in the composer: a batch is no table.

        Parameters
        ----------
        transform : ignored

        Returns
        -------
        self
        """
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the dimensions of the word vectors.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        return np.array([f"x{i}" for i in range(self.space_.vectors_.shape[1])], dtype=object)

    def describe_senses(self, word: str, *, n_words: int = 8, n_examples: int = 2) -> list[Sense]:
        """Describe the senses of a word: size, typical context words and example sentences.

        Parameters
        ----------
        word : str
            As in ``"draw"`` or ``"draw/VERB"``.
        n_words : int, default=8
        n_examples : int, default=2

        Returns
        -------
        list of Sense, largest first
        """
        check_is_fitted(self)
        check_scalar(n_words, "n_words", Integral, min_val=0)
        check_scalar(n_examples, "n_examples", Integral, min_val=0)
        if self.lexicon_.inventory is None:
            raise ValueError("This encoder has senses=None, so there are no senses to describe.")
        corpus_word = self.lexicon_.corpus_word(self.space_._rows([word])[0])
        return describe_senses(self.lexicon_.inventory, corpus_word, n_words, n_examples)

    def _check_parameters(self) -> None:
        if self.corpus is not None and not isinstance(self.corpus, Corpus):
            raise TypeError(
                f"corpus must be a Corpus, got {type(self.corpus).__name__}. "
                "Make one with Corpus.from_conllu or Corpus.load."
            )
        if not isinstance(getattr(self._part("space"), "estimator", self._part("space")), Space):
            raise TypeError(f"space must be a Space such as CountSpace(), got {self.space!r}.")
        if self.senses is not None and (
            isinstance(self.senses, type) or not hasattr(self.senses, "fit_predict")
        ):
            raise TypeError(
                "senses must be None or a clusterer with fit_predict, such as "
                f"WardPearsonSenseInducer(); got {self.senses!r}."
            )
        if self.pattern is not None:
            check_scalar(self.pattern, "pattern", str)
        check_option(self.context, "context", ("sentence", "window", "dependency"))
        check_option(self.handle_unknown, "handle_unknown", ("error", "ignore", "mean"))
        check_scalar(self.window, "window", Integral, min_val=1)
        check_scalar(self.max_contexts, "max_contexts", Integral, min_val=1)
        check_scalar(self.active_only, "active_only", (bool, np.bool_))

    def _inventory(self, corpus: Corpus | None) -> SenseInventory:
        if corpus is None:
            raise ValueError("Senses are induced from text, so PhraseEncoder needs a corpus.")
        if isinstance(self.random_state, Integral):
            seed = int(check_scalar(self.random_state, "random_state", Integral, min_val=0))
        else:
            seed = int(check_random_state(self.random_state).randint(2**31))
        return SenseInventory(
            corpus,
            self.space_,
            seeded_clone(self.senses, seed),
            self.context,
            int(self.window),
            int(self.max_contexts),
            seed,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags
