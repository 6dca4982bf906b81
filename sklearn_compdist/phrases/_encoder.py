"""The first step of a pipeline: phrases in, word vectors out."""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from sklearn_compdist._validation import DefaultPartsMixin, check_number, check_option, seeded_clone
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.lexicon import Lexicon, SenseSettings, as_lexicon
from sklearn_compdist.phrases._embedder import UNKNOWN_RULES, Embedder, Embedding, StaticEmbedder
from sklearn_compdist.phrases._encoded import EncodedPhrases
from sklearn_compdist.phrases._phrase import ROLE_TAGS, ROLES
from sklearn_compdist.phrases._reading import read_trees
from sklearn_compdist.phrases._senses import SenseEmbedder
from sklearn_compdist.phrases._transformer import TransformerEmbedder
from sklearn_compdist.phrases._transformer_space import TransformerSpace
from sklearn_compdist.phrases._trees import Trees
from sklearn_compdist.senses import Sense, describe_senses
from sklearn_compdist.space import CountSpace, Space, is_keyed_vectors

_SENSE_RULE = ("sense_vectors", "temperature", "head_weight", "dependent_weight")


class PhraseEncoder(DefaultPartsMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Give each word of a phrase its vector and, if asked, its sense.

    Everything is learnt from the corpus, which cross-validation never splits. Senses are
    induced for each word on demand and cached, so any corpus word works in `transform`, and a
    phrase's result does not depend on the other phrases.

    Parameters
    ----------
    corpus : Corpus or Lexicon, default=None
        The unlabelled text, or what is known of its words. None takes the corpus of a fitted
        `space`, and with no `space` the built-in lexicon "english".
    space : Space, str or gensim KeyedVectors, default=None
        The word vectors, fitted or not, or the name of one of the lexicon's. None means
        "default", which for a corpus is `CountSpace()`; beside a `TransformerEmbedder` it means
        `TransformerSpace()`, which then uses that embedder.
    embedder : Embedder, default=None
        Gives each word of a text its vector. None takes the word's one vector in `space`.
        No word is unknown to a `TransformerEmbedder`.
    senses : "auto" or clusterer, default=None
        What clusters each word's context vectors into senses. "auto", the recommended setting,
        cuts Ward's tree into 50 fine senses. Any estimator with `fit_predict` works, such as
        `WardPearsonSenseInducer()`; the label -1 is noise. None keeps words ambiguous.
    pattern : str, default=None
        The roles of the words in plain strings, as in ``"subject verb object"``. With neither
        a pattern nor a parser, English gets its roles from a small built-in parser.
    parser : str or spaCy pipeline, default=None
        Parses plain strings, which then compose along their dependency trees.
    context : {"auto", "dependency", "window", "sentence"}, default="auto"
        The words whose vectors are averaged into a context vector, in the corpus and in a
        phrase. "auto" is "dependency", the words one arc away, or "window" if there is no parse.
    window : int, default=2
        Tokens on each side, for `context="window"`.
    max_contexts : int, default=None
        The size of the seeded sample of a word's occurrences that is clustered. The other
        occurrences take the nearest sense. None means 500 for "auto", and otherwise 2000.
    sense_vectors : {"shifted", "centroid"}, default="shifted"
        The vector of a word in a sense.

        - "shifted" turns the word's own vector towards what sets the sense's centroid apart
          from the corpus's mean context. Context words are scaled to unit length.
        - "centroid" is the centroid of the unscaled contexts, as in the paper.
    temperature : float, default=0.2
        Senses are mixed by the softmax of r / temperature, where r is Pearson's correlation of
        the context with each centroid. 0 takes the nearest sense alone, as in the paper.
    head_weight, dependent_weight : float, default=4.0 and 0.6
        The length of the shift, relative to the word's own vector and to the context's mean r
        with the senses: for verbs and the head of a phrase, and for the other words.
    tensor_share : float, default=0.5
        A sense's tensor also learns from the nearest other senses, until it has this share of
        the word's uses. 0 takes the sense's own uses alone, as in the paper.
    active_only : bool, default=False
        Whether tensors learn from active clauses alone. Otherwise passives, relative clauses
        and conjoined verbs count too.
    handle_unknown : {"error", "ignore", "mean", "spelling"}, default="error"
        For a word with no vector: raise an error, use a zero vector, use the mean vector, or
        use a random vector that its spelling seeds, which is near no other word's.
        No phrase is ever dropped; `coverage_scorer` gives the share with no unknown word.
    random_state : int, RandomState instance or None, default=0
        Seeds the samples, and `senses` if it has no seed of its own.
    n_jobs : int, default=None
        Workers for counting, senses and tensors. Results do not depend on it.

    Attributes
    ----------
    space_ : Space
        The fitted space.
    lexicon_ : Lexicon
        With that space and these senses selected.
    embedder_ : Embedder

    Examples
    --------
    >>> from sklearn_compdist import Phrase, PhraseEncoder
    >>> from sklearn_compdist.datasets import make_corpus
    >>> encoder = PhraseEncoder(make_corpus().corpus, senses="auto")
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
        corpus: Corpus | Lexicon | None = None,
        *,
        space: Space | str | None = None,
        embedder: Embedder | None = None,
        senses: BaseEstimator | str | None = None,
        pattern: str | None = None,
        parser: Any = None,
        context: str = "auto",
        window: int = 2,
        max_contexts: int | None = None,
        sense_vectors: str = "shifted",
        temperature: float = 0.2,
        head_weight: float = 4.0,
        dependent_weight: float = 0.6,
        tensor_share: float = 0.5,
        active_only: bool = False,
        handle_unknown: str = "error",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.corpus = corpus
        self.space = space
        self.embedder = embedder
        self.senses = senses
        self.pattern = pattern
        self.parser = parser
        self.context = context
        self.window = window
        self.max_contexts = max_contexts
        self.sense_vectors = sense_vectors
        self.temperature = temperature
        self.head_weight = head_weight
        self.dependent_weight = dependent_weight
        self.tensor_share = tensor_share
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
        is_english = self.corpus is None and isinstance(self.space, str | None)
        self.lexicon_ = (Lexicon.load("english") if is_english else as_lexicon(self.corpus)).select(
            self._space(),
            senses=None if self.senses is None else self._sense_settings(),
            active_only=bool(self.active_only),
            n_jobs=self.n_jobs,
        )
        self.space_ = self.lexicon_.space
        self.embedder_ = clone(self.embedder or StaticEmbedder(self.handle_unknown))
        word = read_trees(["a"], self.lexicon_)[0]
        self._n_dimensions = Embedding.of(self.embedder_.embed(word, self.lexicon_)).table.shape[1]
        self._check_dimensions()
        if self.lexicon_.inventory is not None:
            rule = {name: getattr(self, name) for name in _SENSE_RULE}
            self.embedder_ = SenseEmbedder(self.embedder_, **rule)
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
        trees, index = read_trees(X, self.lexicon_, self.pattern, self.parser)
        reads_any_word = isinstance(self.embedder, TransformerEmbedder)
        if self.handle_unknown == "error":
            _refuse_unknown(trees, index, not reads_any_word, refuse_empty=self.parser is None)
        phrases = EncodedPhrases.from_trees(
            trees, index, self.lexicon_, self.embedder_, self._n_dimensions, reads_any_word
        )
        return replace(phrases, labels=X.index) if hasattr(X, "iloc") else phrases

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
        return np.array([f"x{i}" for i in range(self._n_dimensions)], dtype=object)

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
        if (row := self.lexicon_.find(word)) < 0:
            raise UnknownWordError(f"The word {word!r} has no vector.")
        return describe_senses(
            self.lexicon_.inventory, self.lexicon_.words[row], n_words, n_examples
        )

    def _space(self) -> Space | str | None:
        """Senses and tensors are made of the space's vectors, which must match the embedder's."""
        if isinstance(self.embedder, TransformerEmbedder):
            space = TransformerSpace() if self.space is None else self.space
            if isinstance(space, TransformerSpace) and space.embedder is None:
                return clone(space).set_params(embedder=self.embedder)
        return self.space

    def _check_dimensions(self) -> None:
        is_foreign = isinstance(self.embedder, TransformerEmbedder) and not isinstance(
            self.space_, TransformerSpace
        )
        must_match = is_foreign or self.senses is not None
        if must_match and (d := self.space_.vectors_.shape[1]) != self._n_dimensions:
            raise ValueError(
                f"The space has {d} dimensions, but the embedder gives {self._n_dimensions}. "
                "Senses and tensors need the two to match; with space=None a transformer's do."
            )

    def _check_parameters(self) -> None:
        is_clusterer = hasattr(self.senses, "fit_predict") and not isinstance(self.senses, type)
        if not (is_clusterer or self.senses is None or self.senses == "auto"):
            raise TypeError(
                "senses must be None, 'auto' or a clusterer with fit_predict, such as "
                f"WardPearsonSenseInducer(); got {self.senses!r}."
            )
        if self.embedder is not None and not isinstance(self.embedder, Embedder):
            raise TypeError(f"embedder must be an Embedder, got {self.embedder!r}.")
        if self.pattern is not None:
            check_scalar(self.pattern, "pattern", str)
        check_option(self.context, "context", ("auto", "dependency", "window", "sentence"))
        check_option(self.sense_vectors, "sense_vectors", ("shifted", "centroid"))
        for name in ("temperature", "head_weight", "dependent_weight"):
            check_number(getattr(self, name), name)
        check_number(self.tensor_share, "tensor_share", 1)
        check_option(self.handle_unknown, "handle_unknown", UNKNOWN_RULES)
        check_scalar(self.window, "window", Integral, min_val=1)
        if self.max_contexts is not None:
            check_scalar(self.max_contexts, "max_contexts", Integral, min_val=1)
        check_scalar(self.active_only, "active_only", (bool, np.bool_))

    def _sense_settings(self) -> SenseSettings:
        if isinstance(self.random_state, Integral):
            seed = int(check_scalar(self.random_state, "random_state", Integral, min_val=0))
        else:
            seed = int(check_random_state(self.random_state).randint(2**31))
        return SenseSettings(
            self.senses if isinstance(self.senses, str) else seeded_clone(self.senses, seed),
            self.context,
            int(self.window),
            int(self.max_contexts or (500 if isinstance(self.senses, str) else 2000)),
            seed,
            unit_words=self.sense_vectors == "shifted",
            tensor_share=float(self.tensor_share),
        )

    def __sklearn_clone__(self) -> Self:
        """Share a parser and gensim's vectors, which `clone` would copy for every fold."""
        shared = {"parser": self.parser}
        if is_keyed_vectors(self.space):
            shared["space"] = self.space
        parameters = self.get_params(deep=False)
        copied = {k: clone(v, safe=False) for k, v in parameters.items() if k not in shared}
        return type(self)(**copied, **shared)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


def _refuse_unknown(
    trees: Trees, index: np.ndarray, refuse_words: bool, refuse_empty: bool
) -> None:
    is_word = [
        refuse_words and any(map(str.isalnum, form)) if form else refuse_empty
        for form in trees.forms
    ]
    unknown = np.flatnonzero((trees.rows < 0) & trees.is_content & np.take(is_word, trees.form_ids))
    if not len(unknown):
        return
    texts = trees.text_of_word[unknown]
    first = tuple(np.argwhere(np.isin(index, texts))[0])
    word, text = unknown[np.argmax(texts == index[first])], str(trees.texts[index[first]])
    if not (form := trees.forms[trees.form_ids[word]]):
        raise ValueError(
            f"Row {first[0]} of X: the text is empty. Set handle_unknown='ignore' to give it the "
            "zero vector."
        )
    others = sorted({trees.forms[id_] for id_ in np.unique(trees.form_ids[unknown])} - {form, ""})
    role = ROLES[trees.roles[word]]
    raise UnknownWordError(
        f"Row {first[0]} of X: the {role if ROLE_TAGS[role] else 'word'} {form!r} in "
        f"{text[:200]!r} has no vector"
        + (f"; nor have {len(others)} more, such as {others[:10]}. " if others else ". ")
        + "Set handle_unknown to 'spelling' or 'ignore', or lower the min_count of a CountSpace."
    )
