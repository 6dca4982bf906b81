"""What a corpus can be asked: words, their occurrences, contexts and arguments."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack
from sklearn.utils import check_scalar

from sklearn_compdist._cache import Arrays, cached
from sklearn_compdist._pages import release_pages
from sklearn_compdist._validation import kernel_input
from sklearn_compdist.corpus import _arguments, _contexts
from sklearn_compdist.corpus._columns import Columns
from sklearn_compdist.corpus._index import find_occurrences
from sklearn_compdist.corpus._prepositions import collapse
from sklearn_compdist.corpus._vocabulary import fold
from sklearn_compdist.corpus.grammar import relation_kinds
from sklearn_compdist.exceptions import CorpusError, UnknownWordError

# A corpus with more tokens than this is queried a stretch at a time, and does not stay resident.
RESIDENT_TOKENS = 2**27
STRETCH_TOKENS = 2**25
_LONG_ARRAYS = ("tokens", "heads", "relations", "places")


class QueryMixin(Columns):
    """Check a query's arguments and pass it to the kernels."""

    def occurrences(self, word: str) -> np.ndarray:
        """Find every token of a word.

        Parameters
        ----------
        word : str
            A word such as ``"book/NOUN"``.

        Returns
        -------
        positions : ndarray of int64
            In ascending order.

        Raises
        ------
        UnknownWordError
            If the word does not occur.
        """
        if word not in self._vocabulary:
            similar = self.find(str(word)) or self.find(str(word).rpartition("/")[0])
            hint = f" It has {', '.join(map(repr, similar[:3]))}." if similar else ""
            raise UnknownWordError(f"The word {word!r} does not occur in the corpus.{hint}")
        positions = find_occurrences(self._arrays, self._vocabulary[word])
        release_pages(self._arrays["index_positions"])  # A word's part is seldom read twice.
        return positions

    def words_at(self, positions: ArrayLike | slice) -> np.ndarray:
        """Look up the words at token positions.

        Parameters
        ----------
        positions : array-like of int, or slice
            Token positions, in any shape.

        Returns
        -------
        word_ids : ndarray of int32
            In the shape of `positions`.
        """
        return self.type_words.take(self._read(self.tokens, positions))

    def collapsed_arcs(self, positions: ArrayLike | slice) -> tuple[np.ndarray, np.ndarray]:
        """Give the parse of some sentences, with each preposition turned into a label.

        "sit on a chair" gets one arc from *chair* to *sit* with the label *on*, under any label
        scheme. Prepositions and punctuation are left with no arcs.

        Parameters
        ----------
        positions : array-like of int of shape (n_tokens,), or slice
            The positions of whole sentences, end to end.

        Returns
        -------
        heads : ndarray of int16 of shape (n_tokens,)
            The offset from each token to its head, or 0 if it has none.
        labels : ndarray of int32 of shape (n_tokens,)
            An index into `relation_names`, or their number plus a preposition's word id.
        """
        self._require_parse("Dependency contexts")
        heads, relations = (
            self._read(column, positions) for column in (self.heads, self.relations)
        )
        targets = np.arange(len(heads), dtype=np.int32) + heads
        if len(heads) and not 0 <= targets.min() <= targets.max() < len(heads):
            raise ValueError("positions must be those of whole sentences.")
        words, marks = self.words_at(positions), self._has_tag.values()
        return collapse(words, heads, relations, self._relation_kinds, *marks)

    def sentence(self, position: int) -> list[str]:
        """Give the sentence around a token.

        Parameters
        ----------
        position : int
            A token position.

        Returns
        -------
        forms : list of str
            The sentence's tokens as they were written.
        """
        after = np.searchsorted(
            self.sentence_starts, self.check_positions(position).item(), "right"
        )
        start, stop = self.sentence_starts[after - 1 : after + 1]
        return [self._types[i].partition("\t")[0] for i in self.tokens[start:stop]]

    def count_contexts(
        self,
        positions: ArrayLike,
        columns: ArrayLike,
        n_columns: int,
        *,
        kind: str = "sentence",
        window: int = 5,
    ) -> csr_array:
        """Count the other words around each of some tokens.

        Parameters
        ----------
        positions : array-like of int of shape (n_positions,)
            Token positions.
        columns : array-like of int32 of shape (n_words,)
            The column of each word id, or -1 to skip the word.
        n_columns : int
            The number of columns.
        kind : {"sentence", "window", "dependency"}, default="sentence"
            Count the whole sentence, its part within `window`, or the tokens one arc away. A
            preposition is taken to depend on its noun, so *sit* and *chair* are neighbours in
            "sit on a chair" under any label scheme.
        window : int, default=5
            The number of tokens on each side, for ``kind="window"``.

        Returns
        -------
        counts : csr_array of float32 of shape (n_positions, n_columns)
            With an entry of 1 per token: duplicates are not summed.
        """
        if kind not in _contexts.KINDS:
            raise ValueError(f"kind must be one of {_contexts.KINDS}, not {kind!r}.")
        if kind == "dependency":
            self._require_parse("Dependency contexts")
        if kind == "window":
            check_scalar(window, "window", Integral, min_val=1)
        check_scalar(n_columns, "n_columns", Integral, min_val=0)
        positions, columns = self.check_positions(positions), np.asarray(columns)
        if positions.ndim != 1:
            raise ValueError(f"positions must have one dimension, not {positions.ndim}.")
        if columns.shape != (len(self.words),) or columns.dtype.kind not in "iu":
            raise ValueError(
                f"columns must hold an integer for each of the {len(self.words)} words, "
                f"not {columns.dtype} of shape {columns.shape}."
            )
        grammar = (self._relation_kinds, self._has_tag["ADP"]) if kind == "dependency" else None
        options = kernel_input(columns, np.int32), n_columns, kind, window
        counts = [
            _contexts.count_contexts(self._arrays, grammar, kernel_input(part, np.int64), *options)
            for part in self._stretches(positions)
        ]
        return counts[0] if len(counts) == 1 else vstack(counts, format="csr")

    def arguments(
        self, word: str, roles: Sequence[str] | None, *, active_only: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the uses of a word that have a noun in each of some roles.

        Parameters
        ----------
        word : str
            A word such as ``"chase/VERB"``.
        roles : sequence of {"subject", "object", "indirect_object", "noun"} or None
            ``"noun"`` is the noun that the word modifies, as an attributive adjective or as the
            first noun of a compound. None gives these four roles for each use that fills any,
            with -1 for the others.
        active_only : bool, default=False
            Count only the word's own active dependents. Otherwise passives, causatives, relative
            clauses, infinitives and conjoined verbs are resolved too.

        Returns
        -------
        positions : ndarray of int64 of shape (n_uses,)
            The positions of the word, in ascending order.
        argument_words : ndarray of int32 of shape (n_uses, n_roles)
            The word id in each role.

        Raises
        ------
        CorpusError
            If the corpus has no parse, no nouns, or no label that marks such an argument.
        UnknownWordError
            If the word does not occur.
        """
        needs_all, roles = roles is not None, _arguments.ROLES if roles is None else roles
        if isinstance(roles, str) or not set(roles) <= set(_arguments.ROLES):
            raise ValueError(f"roles must be a list drawn from {_arguments.ROLES}, not {roles!r}.")
        self._require_parse("Grammatical arguments")
        if not self.is_tagged:
            raise CorpusError(
                "Grammatical arguments are nouns, and this corpus has no parts of speech. "
                "Use a spaCy pipeline that tags, or fill the UPOS column of its CoNLL-U files."
            )
        _arguments.check_scheme(self.relation_names, self._store.annotation["tag_names"], roles)
        positions = self.occurrences(word)
        parts = [self._arguments_at(part, word, active_only) for part in self._stretches(positions)]
        found = np.concatenate(parts)[:, [_arguments.ROLES.index(role) for role in roles]]
        is_kept = (found >= 0).all(axis=1) if needs_all else (found >= 0).any(axis=1)
        return positions[is_kept], np.ascontiguousarray(found[is_kept])

    def _arguments_at(self, positions: np.ndarray, word: str, active_only: bool) -> np.ndarray:
        return _arguments.find_arguments(
            self._arrays,
            self._relation_kinds,
            self._word_classes,
            positions,
            _arguments.may_be_past_participles(
                self.tokens[positions], self._types, self._vocabulary, self._relation_kinds
            ),
            has_agent_label=not {"obl:agent", "nmod:agent"}.isdisjoint(self.relation_names),
            is_nominal=word.endswith(("/ADJ", "/NOUN")),
            active_only=bool(active_only),
        )

    def _stretches(self, positions: np.ndarray) -> Iterator[np.ndarray]:
        """Cut up positions in a large corpus, and release its pages after each part is used.

        The tokens of one frequent word lie on nearly every page.
        """
        if self.n_tokens <= RESIDENT_TOKENS:
            yield positions
            return
        stretches = np.maximum.accumulate(positions) // STRETCH_TOKENS
        for part in np.split(positions, np.flatnonzero(np.diff(stretches)) + 1):
            yield part
            release_pages(*(self._arrays[name] for name in _LONG_ARRAYS))

    def _read(self, column: np.ndarray, positions: ArrayLike | slice) -> np.ndarray:
        """Copy some entries of a column."""
        if isinstance(positions, slice):
            values = np.array(column[positions])
            release_pages(column)
            return values
        positions = self.check_positions(positions)
        parts = [column[part] for part in self._stretches(positions.ravel())]
        return np.concatenate(parts).reshape(positions.shape)

    def _count_form(self, word_id: int, form: str) -> int:
        arrays = cached(("types by word", self.fingerprint), self._types_by_word, mapped=True)
        own = slice(*arrays["starts"][word_id : word_id + 2])
        types = zip(arrays["types"][own].tolist(), arrays["counts"][own].tolist(), strict=True)
        return sum(n for id_, n in types if fold(self._types[id_].partition("\t")[0]) == form)

    def _types_by_word(self) -> Arrays:
        counts = np.zeros(len(self.type_words), np.int64)
        for start in range(0, self.n_tokens, 2**23):
            tokens = self._read(self.tokens, slice(start, start + 2**23))
            counts += np.bincount(tokens, minlength=len(counts))
        types = np.argsort(self.type_words, kind="stable")
        starts = np.searchsorted(self.type_words[types], np.arange(len(self.words) + 1))
        return {"types": types, "counts": counts[types], "starts": starts}

    @cached_property
    def _relation_kinds(self) -> np.ndarray:
        return relation_kinds(self.relation_names)

    @cached_property
    def _word_classes(self) -> np.ndarray:
        return _arguments.classify_words(self._vocabulary, self.word_tags)

    @cached_property
    def _has_tag(self) -> dict[str, np.ndarray]:
        return {tag: self.word_tags == tag for tag in ("ADP", "PART", "PUNCT")}

    def _require_parse(self, subject: str) -> None:
        if not self.is_parsed:
            raise CorpusError(
                f"{subject} need a dependency parse, and this corpus has none. Parse the text with "
                "spaCy, as in `compdist index --spacy en_core_web_sm` or "
                "Corpus.from_text(paths, nlp='en_core_web_sm'), or read another parser's output "
                "with Corpus.from_conllu."
            )

    def check_positions(self, positions: ArrayLike) -> np.ndarray:
        """Return token positions as int64, or raise if any is not one of this corpus."""
        array = np.asarray(positions)
        if array.size and array.dtype.kind not in "iu":
            raise TypeError(f"Token positions must be integers, not {array.dtype}.")
        if array.size and not 0 <= array.min() <= array.max() < self.n_tokens:
            bad = array.min() if array.min() < 0 else array.max()
            raise IndexError(f"Position {bad} is outside the corpus of {self.n_tokens} tokens.")
        return array.astype(np.int64, copy=False)
