"""Tag and parse English with the small model that comes with the package."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from struct import Struct

import numpy as np
from numpy.typing import ArrayLike

from sklearn_compdist.text._guesser_steps import N_DESCRIBING, N_TAGS, parse_sentences
from sklearn_compdist.text._guesser_words import WordTable

MODEL_PATH = Path(__file__).with_name("_guesser.npz")
_N_CACHED_FORMS = 2**18
_pack = Struct(f"{2 * N_DESCRIBING + 1}h").pack


class Guesser:
    """A table of words, and the weights of the hidden layers and of the outputs."""

    def __init__(self, table: WordTable, weights: np.ndarray, outputs: np.ndarray) -> None:
        self.table, self.weights, self.outputs = table, weights, outputs
        self._describe = lru_cache(_N_CACHED_FORMS)(lambda form: _pack(*table.describe(form)))

    def save(self, path: Path) -> None:
        entries = "\n".join([*self.table.words, *self.table.endings])
        np.savez_compressed(
            path,
            entries=np.frombuffer(entries.encode(), np.uint8),
            n_words=len(self.table.words),
            classes=np.array(self.table.classes, np.int16),
            verb_levels=np.array(self.table.verb_levels, np.int8),
            weights=self.weights,
            outputs=self.outputs,
        )

    @classmethod
    def load(cls, path: Path) -> "Guesser":
        with np.load(path) as file:
            entries, n_words = file["entries"].tobytes().decode().split("\n"), int(file["n_words"])
            table = WordTable.of(
                entries[:n_words], entries[n_words:], file["classes"], file["verb_levels"]
            )
            return cls(table, file["weights"], file["outputs"])

    def parse(
        self,
        forms: Sequence[str],
        tokens: ArrayLike,
        sentence_starts: ArrayLike,
        given_tags: ArrayLike | None = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """See `guess_parse`."""
        tokens = np.ascontiguousarray(tokens, np.int64)
        bounds = np.append(np.asarray(sentence_starts, np.int64), len(tokens))
        lengths = np.diff(bounds)
        if bounds[0] != 0 or lengths.min(initial=0) < 0:
            raise ValueError(
                f"sentence_starts must rise from 0 to at most {len(tokens)}, the number of tokens."
            )
        if len(tokens) and not 0 <= tokens.min() <= tokens.max() < len(forms):
            raise ValueError(f"tokens must be indices of the {len(forms)} forms.")
        given = np.full(len(tokens), -1) if given_tags is None else np.array(given_tags, np.int64)
        if given.shape != tokens.shape or ((given < -1) | (given >= N_TAGS)).any():
            raise ValueError("given_tags must hold an index into TAGS, or -1, for each token.")
        if len(forms) > len(tokens):  # A few tokens need not pay for a large vocabulary.
            forms, tokens = [forms[token] for token in tokens.tolist()], np.arange(len(tokens))
        numbers = np.frombuffer(b"".join(map(self._describe, forms)), np.int16)
        descriptions = numbers.reshape(len(forms), 2 * N_DESCRIBING + 1)
        longest = int(lengths.max(initial=0))
        return parse_sentences(
            self.weights, self.outputs, descriptions, tokens, given, bounds, longest
        )


@cache
def _shipped_guesser() -> Guesser:
    return Guesser.load(MODEL_PATH)


def guess_parse(
    forms: Sequence[str],
    tokens: ArrayLike,
    sentence_starts: ArrayLike,
    given_tags: ArrayLike | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Guess the parts of speech and the dependency trees of English sentences or phrases.

    Besides whole sentences, it reads noun phrases, verb phrases and strings of lemmas such as
    "cat chase mouse". A final stop and a capital at the start change nothing.

    Parameters
    ----------
    forms : sequence of str
        The spellings of the tokens, with their letter case. Clitics such as "n't" and "'s" are
        tokens of their own. A hyphenated word may be one token or several.
    tokens : array-like of shape (n_tokens,)
        The tokens of all sentences in a row, as indices into `forms`.
    sentence_starts : array-like of shape (n_sentences,)
        The index of each sentence's first token. A sentence may be empty.
    given_tags : array-like of shape (n_tokens,), default=None
        For each token, the index into `TAGS` of a tag that it must have, or -1 to guess it.

    Returns
    -------
    tags : ndarray of shape (n_tokens,)
        Indices into `TAGS`, the parts of speech of Universal Dependencies.
    heads : ndarray of shape (n_tokens,)
        The offset from each token to its head. It is 0 for the one root of each sentence.
    labels : ndarray of shape (n_tokens,)
        Indices into `LABELS`, the dependency labels of spaCy's English pipelines.

    Examples
    --------
    >>> from sklearn_compdist.text import LABELS, TAGS, guess_parse
    >>> tags, heads, labels = guess_parse(["the", "dog", "bit", "man"], [0, 1, 2, 0, 3], [0])
    >>> [TAGS[tag] for tag in tags]
    ['DET', 'NOUN', 'VERB', 'DET', 'NOUN']
    >>> heads.tolist()
    [1, 1, 0, 1, -2]
    >>> [LABELS[label] for label in labels]
    ['det', 'nsubj', 'ROOT', 'det', 'dobj']
    """
    return _shipped_guesser().parse(forms, tokens, sentence_starts, given_tags)
