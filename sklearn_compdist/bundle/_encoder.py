"""The first step of a loaded bundle."""

from copy import copy
from typing import Any, ClassVar, NoReturn, Self

from sklearn_compdist._validation import check_option
from sklearn_compdist.bundle._lexicon import BundledLexicon
from sklearn_compdist.bundle._space import not_recorded
from sklearn_compdist.phrases import EncodedPhrases, PhraseEncoder
from sklearn_compdist.phrases._encoder import UNKNOWN_RULES
from sklearn_compdist.phrases._sense_vectors import SenseRule


class BundledEncoder(PhraseEncoder, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A `PhraseEncoder` that takes all it knows from a bundle. Fitting and cloning keep that."""

    _default_parts: ClassVar = {}

    def __init__(
        self, *, pattern: str | None = None, parser: Any = None, handle_unknown: str = "error"
    ) -> None:
        self.pattern = pattern
        self.parser = parser
        self.handle_unknown = handle_unknown

    def _restore(self, lexicon: BundledLexicon, rule: SenseRule) -> Self:
        self.space_, self.lexicon_, self._rule = lexicon.space, lexicon, rule
        self._mean_vector = lexicon.mean_vector
        return self.fit()

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters; nothing is learnt."""
        check_option(self.handle_unknown, "handle_unknown", UNKNOWN_RULES)
        return self

    def transform(self, X: Any) -> EncodedPhrases:
        """As in `PhraseEncoder`, but a word outside the vocabulary is always an error."""
        phrases = super().transform(X)
        if self.handle_unknown == "mean":
            # That of the whole space. All groups share the table, whose slot 0 is unknown words.
            phrases.groups[0].table[0] = self._mean_vector
        return phrases

    def describe_senses(self, word: str, *, n_words: int = 8, n_examples: int = 2) -> NoReturn:
        """Refuse, since that takes the corpus."""
        raise not_recorded("the contexts of senses")

    def __sklearn_clone__(self) -> Self:
        return copy(self)
