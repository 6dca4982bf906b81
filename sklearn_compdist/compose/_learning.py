"""What the mixtures share whose weights can be learnt from phrase vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_scalar

from sklearn_compdist._cache import Arrays, cached
from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist._parallel import single_blas_thread
from sklearn_compdist._validation import check_option
from sklearn_compdist.compose._base import Composer
from sklearn_compdist.exceptions import CorpusError
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import EncodedPhrases

# For each role of a dependent: the tag of the word under which the lexicon lists such phrases,
# and the role of the other word there.
RELATIONS = {
    "subject": ("VERB", "subject"),
    "object": ("VERB", "object"),
    "adjective": ("ADJ", "noun"),
    "modifier": ("NOUN", "noun"),
}
ALL_RELATIONS = tuple(RELATIONS)
_PHRASES_PER_WORD = 10


class LearningComposer(Composer, ABC):
    """Takes its weights from its parameters, else from the y of `fit`, else from the corpus."""

    _adds_adjuncts = True
    relations: str | Sequence[str]
    max_examples: int

    @abstractmethod
    def _given_weights(self, n_dimensions: int) -> dict[str, Any] | None:
        """The fitted attributes by name, or None if any must be learnt."""

    @abstractmethod
    def _learn_weights(self, u: np.ndarray, v: np.ndarray, p: np.ndarray) -> Arrays:
        """The fitted attributes by name, such that `combine(u, v)` is near p."""

    def _check_parameters(self) -> None:
        check_scalar(self.max_examples, "max_examples", Integral, min_val=1)
        for relation in self._relations() or [self.relations]:
            check_option(relation, "relations", ALL_RELATIONS)

    def _relations(self) -> list[Any]:
        return np.ravel(np.array(self.relations, object)).tolist()

    def _learn(self, phrases: EncodedPhrases, y: Any) -> None:
        weights = self._given_weights(phrases.n_features) or self._learnt_weights(phrases, y)
        for name, value in weights.items():
            setattr(self, name, float(value) if np.ndim(value) == 0 else value)

    def _learnt_weights(self, phrases: EncodedPhrases, y: Any) -> Arrays:
        lexicon, y_shape = phrases.lexicon, np.shape(y)
        if y_shape == (len(phrases), phrases.n_features):
            p = check_array(y, dtype=np.float64, input_name="y")
            u, v = _dependents_and_heads(phrases)
            return self._learn_weights(u, v, p)
        if lexicon is None or lexicon.index is None:
            raise (ValueError if lexicon is None else CorpusError)(
                f"{type(self).__name__} learns from phrase vectors. Pass them as y, of shape "
                f"{(len(phrases), phrases.n_features)}, or give it the output of a PhraseEncoder "
                f"that has a parsed corpus; got y={None if y is None else f'<shape {y_shape}>'}."
            )

        # Senses play no part, so pipelines with and without them share the result.
        plain = lexicon.without_senses()

        def learn() -> Arrays:
            examples = two_word_examples(plain, self._relations(), self.max_examples)
            with single_blas_thread():
                return self._learn_weights(*examples)

        return cached(("weights", fingerprint(plain, self)), learn)


def two_word_examples(
    lexicon: Lexicon, relations: Sequence[str], n_examples: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Dependents u, heads v and phrases p: the most frequent phrases of the most frequent words."""
    n_each = -(-n_examples // len(relations))
    pairs, vectors = [], []
    for tag, role in map(RELATIONS.__getitem__, relations):
        n_left, rows = n_each, lexicon.rows_with_tag(tag)
        for row in rows[rows >= 0][:n_each].tolist():
            if not len(uses := lexicon.uses(row, (role,))):
                continue
            phrases = uses.frequent_phrases(min(_PHRASES_PER_WORD, n_left))
            others = [phrase.arguments[0, 0] for phrase in phrases]
            pairs += [(row, other) if role == "noun" else (other, row) for other in others]
            vectors.append(lexicon.phrase_vectors(row, (role,), phrases))
            if (n_left := n_left - len(phrases)) == 0:
                break
    if not pairs:
        raise CorpusError(
            f"The corpus has no phrase with any of the relations {list(relations)} whose words "
            "both have vectors, so there is nothing to learn from."
        )
    u, v = lexicon.vectors[np.array(pairs)[:n_examples].T].astype(np.float64)
    return u, v, np.concatenate(vectors, dtype=np.float64)[:n_examples]


def _dependents_and_heads(phrases: EncodedPhrases) -> np.ndarray:
    words = phrases.trees.composed().take(phrases.index.ravel())
    if phrases.index.ndim != 1 or (words.lengths != 2).any():
        raise ValueError(
            "To learn from y, X must hold single phrases of two words, of shape (n, 2, d); "
            f"got the shape {phrases.shape}."
        )
    vectors, is_head_first = phrases.toarray().astype(np.float64), words.heads[::2] == 0
    vectors[is_head_first] = vectors[is_head_first, ::-1]
    return vectors.transpose(1, 0, 2)


def least_squares(terms: Sequence[np.ndarray], target: np.ndarray) -> np.ndarray:
    """The weights of the sum of `terms` that is nearest to `target`."""
    norms = np.array([np.linalg.norm(term) or 1.0 for term in terms])
    gram = np.array([[np.vdot(a, b) for a in terms] for b in terms]) / np.outer(norms, norms)
    products = np.array([np.vdot(term, target) for term in terms]) / norms
    return np.linalg.lstsq(gram, products, rcond=1e-12)[0] / norms
