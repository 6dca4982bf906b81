"""The Corpus class."""

import multiprocessing
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import check_scalar

from sklearn_compdist.corpus import _arguments, _contexts
from sklearn_compdist.corpus._builder import build
from sklearn_compdist.corpus._chunk import Chunk
from sklearn_compdist.corpus._conllu import read_conllu
from sklearn_compdist.corpus._grammar import relation_kinds
from sklearn_compdist.corpus._index import find_occurrences
from sklearn_compdist.corpus._sources import StrPath
from sklearn_compdist.corpus._storage import Store, Writer, open_store, write_store
from sklearn_compdist.corpus._strings import StringTable
from sklearn_compdist.corpus._vocabulary import UNTAGGED, Vocabulary, fold
from sklearn_compdist.exceptions import CorpusError, UnknownWordError

# The corpora that are open in this process, by saved path and data folder.
_OPEN: "weakref.WeakValueDictionary[tuple[Path | None, str], Any]" = weakref.WeakValueDictionary()


class Corpus:
    """An indexed, immutable text corpus, held as memory-mapped integer columns.

    Make one with :meth:`from_conllu` or :meth:`load`. A *word* is a lower-cased lemma with a
    coarse part of speech, such as ``"book/NOUN"``. A *position* counts tokens from the start of
    the corpus. Cloning or copying gives the same object, and equal content compares equal.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_compdist.corpus import Corpus
    >>> text = '''
    ... 1 Dogs   dog   NOUN _ _ 2 nsubj _ _
    ... 2 chased chase VERB _ _ 0 root  _ _
    ... 3 cats   cat   NOUN _ _ 2 obj   _ _
    ... '''
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "tiny.conllu")
    ...     _ = file.write_text("\\n".join("\\t".join(row.split()) for row in text.splitlines()))
    ...     corpus = Corpus.from_conllu(file)
    >>> corpus
    <Corpus: 3 tokens, 1 sentences, 3 words, parsed>
    >>> corpus.find("Chased")
    ['chase/VERB']
    >>> positions, arguments = corpus.arguments("chase/VERB", ["subject", "object"])
    >>> [corpus.words[i] for i in arguments[0]]
    ['dog/NOUN', 'cat/NOUN']
    >>> corpus.sentence(positions[0])
    ['Dogs', 'chased', 'cats']
    """

    def __init__(self, store: Store, path: Path | None = None) -> None:
        if not isinstance(store, Store):
            raise TypeError("Make a corpus with Corpus.from_conllu(paths) or Corpus.load(path).")
        self._owns_files = False
        self._attach(store, path)

    def _attach(self, store: Store, path: Path | None) -> None:
        arrays = {name: np.asarray(array).view() for name, array in store.arrays.items()}
        for array in arrays.values():
            array.flags.writeable = False
        self._store, self._path, self._arrays = store, path, arrays
        self._vocabulary = Vocabulary(arrays)
        self._types = StringTable(arrays["type_text"], arrays["type_offsets"])
        _OPEN[path, store.key] = self

    @classmethod
    def from_conllu(
        cls,
        paths: StrPath | Iterable[StrPath],
        *,
        output: StrPath | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Read and index CoNLL-U files.

        Parameters
        ----------
        paths : path-like or list of path-like
            Files, folders or globs. A folder gives its ``.conllu`` and ``.conll`` files at any
            depth, in order of name.
        output : path-like, default=None
            Where to save the corpus, as with :meth:`save`. By default it lives in a temporary
            folder for as long as the object does.
        n_jobs : int, default=None
            The number of chunks read at once. None follows :class:`joblib.parallel_config`, or
            else uses every core. The result does not depend on it.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        FormatError
            If a line is malformed or past a limit.
        CorpusError
            If the files hold no words, or `output` holds something other than a corpus.
        FileNotFoundError
            If a path matches no file.
        """
        return cls._from_chunks(read_conllu(paths, n_jobs), output, n_jobs)

    @classmethod
    def _from_chunks(
        cls, chunks: Iterable[Chunk], output: StrPath | None, n_jobs: int | None
    ) -> Self:
        fill = partial(build, chunks, n_jobs=n_jobs)
        if output is not None:
            path = _absolute(output)
            return cls(write_store(path, fill, durable=True), path)
        folder = Path(tempfile.mkdtemp(prefix="compdist-corpus-"))
        try:
            store = write_store(folder, fill, durable=False)
        except BaseException:
            _remove_folder(folder, os.getpid())
            raise
        weakref.finalize(store, _remove_folder, folder, os.getpid())
        corpus = cls(store)
        corpus._owns_files = True
        return corpus

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a saved corpus, memory-mapped.

        Parameters
        ----------
        path : path-like
            The folder that :meth:`save` wrote.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        CorpusError
            If there is no corpus, or a file of it is missing, truncated or changed.
        """
        path = _absolute(path)
        return cls._reuse(open_store(path), path)

    def save(self, path: StrPath) -> None:
        """Write the corpus to a folder, all or nothing. From then on it pickles as that path.

        Parameters
        ----------
        path : path-like
            A new or empty folder, or a saved corpus to replace.

        Raises
        ------
        CorpusError
            If `path` holds something other than a corpus.
        """

        def copy(writer: Writer) -> dict[str, Any]:
            writer.append(**self._arrays)
            return self._store.annotation

        path = _absolute(path)
        self._attach(write_store(path, copy, durable=True), path)

    @property
    def path(self) -> Path | None:
        """The folder where the corpus is saved, or None."""
        return self._path

    @property
    def fingerprint(self) -> str:
        """A hash of the content, in hexadecimal."""
        return self._store.fingerprint

    @property
    def n_tokens(self) -> int:
        """The number of tokens."""
        return len(self.tokens)

    @property
    def n_sentences(self) -> int:
        """The number of sentences."""
        return len(self.sentence_starts) - 1

    @property
    def is_parsed(self) -> bool:
        """Whether any token has a head."""
        return self._store.annotation["is_parsed"]

    @property
    def is_tagged(self) -> bool:
        """Whether any token has a part of speech other than ``X``."""
        return self._store.annotation["tag_names"] != [UNTAGGED]

    @property
    def words(self) -> Sequence[str]:
        """The words by id: most frequent first, ties in order of string."""
        return self._vocabulary.words

    @property
    def word_ids(self) -> Mapping[str, int]:
        """The id of each word."""
        return self._vocabulary

    @property
    def word_counts(self) -> np.ndarray:
        """The number of tokens of each word id, as int64."""
        return self._arrays["word_counts"]

    @cached_property
    def word_tags(self) -> np.ndarray:
        """The part of speech of each word id, as an array of str."""
        tags = np.array(self._store.annotation["tag_names"])[self._arrays["word_tags"]]
        tags.flags.writeable = False
        return tags

    @property
    def tokens(self) -> np.ndarray:
        """The type id of each token, as int32. A type is a distinct form, lemma and tag."""
        return self._arrays["tokens"]

    @property
    def type_words(self) -> np.ndarray:
        """The word id of each type id, as int32."""
        return self._arrays["type_words"]

    @property
    def heads(self) -> np.ndarray:
        """The offset from each token to its head, as int16; 0 for a root or no parse."""
        return self._arrays["heads"]

    @property
    def relations(self) -> np.ndarray:
        """Each token's relation to its head, as a uint16 index into `relation_names`."""
        return self._arrays["relations"]

    @property
    def relation_names(self) -> tuple[str, ...]:
        """The dependency labels, as the files spell them."""
        return tuple(self._store.annotation["relation_names"])

    @property
    def sentence_starts(self) -> np.ndarray:
        """The position where each sentence starts, then `n_tokens`, as int64."""
        return self._arrays["sentence_starts"]

    def find(self, text: str, tag: str | None = None) -> list[str]:
        """List the words that a lemma or an inflected form may stand for.

        Parameters
        ----------
        text : str
            A lemma or form, in any letter case.
        tag : str, default=None
            Keep only this part of speech. An untagged corpus ignores it.

        Returns
        -------
        words : list of str
            The words with this lemma by frequency, then the words with this form by how often
            they have it. Empty if there are none.
        """
        words = [self.words[i] for i in self._vocabulary.candidates(fold(text))]
        if tag is None or not self.is_tagged:
            return words
        suffix = "/NOUN" if tag.upper() == "PROPN" else f"/{tag.upper()}"
        return [word for word in words if word.endswith(suffix)]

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
        return find_occurrences(self._arrays, self._vocabulary[word])

    def words_at(self, positions: ArrayLike) -> np.ndarray:
        """Look up the words at token positions.

        Parameters
        ----------
        positions : array-like of int
            Token positions, in any shape.

        Returns
        -------
        word_ids : ndarray of int32
            In the shape of `positions`.
        """
        return self.type_words[self.tokens[self._check_positions(positions)]]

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
            self.sentence_starts, self._check_positions(position).item(), "right"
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
        positions, columns = self._check_positions(positions), np.asarray(columns)
        if positions.ndim != 1:
            raise ValueError(f"positions must have one dimension, not {positions.ndim}.")
        if columns.shape != (len(self.words),) or columns.dtype.kind not in "iu":
            raise ValueError(
                f"columns must hold an integer for each of the {len(self.words)} words, "
                f"not {columns.dtype} of shape {columns.shape}."
            )
        return _contexts.count_contexts(
            self._arrays,
            self._relation_kinds,
            _kernel_input(positions, np.int64),
            _kernel_input(columns, np.int32),
            n_columns,
            kind,
            window,
        )

    def arguments(
        self, word: str, roles: Sequence[str], *, active_only: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Find the uses of a word that have a noun in each of some roles.

        Parameters
        ----------
        word : str
            A word such as ``"chase/VERB"``.
        roles : sequence of {"subject", "object", "indirect_object", "noun"}
            ``"noun"`` is the noun that the word modifies, as an attributive adjective or as the
            first noun of a compound.
        active_only : bool, default=False
            Count only the word's own active dependents. Otherwise passives, relative clauses and
            conjoined verbs are resolved too.

        Returns
        -------
        positions : ndarray of int64 of shape (n_uses,)
            The positions of the word, in ascending order.
        argument_words : ndarray of int32 of shape (n_uses, n_roles)
            The word id in each role.

        Raises
        ------
        CorpusError
            If the corpus has no parse or no tags.
        UnknownWordError
            If the word does not occur.
        """
        if isinstance(roles, str) or not set(roles) <= set(_arguments.ROLES):
            raise ValueError(f"roles must be a list drawn from {_arguments.ROLES}, not {roles!r}.")
        self._require_parse("Grammatical arguments")
        if not self.is_tagged:
            raise CorpusError(
                "Grammatical arguments are nouns, and this corpus has no parts of speech. "
                "Fill the UPOS column of its CoNLL-U files, with spaCy, Stanza or UDPipe."
            )
        positions = self.occurrences(word)
        found = _arguments.find_arguments(
            self._arrays,
            self._relation_kinds,
            self._word_classes,
            positions,
            _arguments.may_be_past_participles(
                self.tokens[positions], self._types, self._vocabulary
            ),
            is_nominal=word.endswith(("/ADJ", "/NOUN")),
            active_only=bool(active_only),
        )[:, [_arguments.ROLES.index(role) for role in roles]]
        complete = (found >= 0).all(axis=1)
        return positions[complete], np.ascontiguousarray(found[complete])

    @cached_property
    def _relation_kinds(self) -> np.ndarray:
        return relation_kinds(self.relation_names)

    @cached_property
    def _word_classes(self) -> np.ndarray:
        return _arguments.classify_words(self._vocabulary, self.word_tags == "NOUN")

    def _require_parse(self, subject: str) -> None:
        if not self.is_parsed:
            raise CorpusError(
                f"{subject} need a dependency parse, and this corpus has none. Parse the text with "
                "spaCy, Stanza or UDPipe, write it as CoNLL-U and read it with Corpus.from_conllu."
            )

    def _check_positions(self, positions: ArrayLike) -> np.ndarray:
        array = np.asarray(positions)
        if array.size and array.dtype.kind not in "iu":
            raise TypeError(f"Token positions must be integers, not {array.dtype}.")
        if array.size and not 0 <= array.min() <= array.max() < self.n_tokens:
            bad = array.min() if array.min() < 0 else array.max()
            raise IndexError(f"Position {bad} is outside the corpus of {self.n_tokens} tokens.")
        return array.astype(np.int64, copy=False)

    def __repr__(self) -> str:
        level = "parsed" if self.is_parsed else "tagged" if self.is_tagged else "untagged"
        place = "" if self._path is None else f", at {self._path}"
        return (
            f"<Corpus: {self.n_tokens:,} tokens, {self.n_sentences:,} sentences, "
            f"{len(self.words):,} words, {level}{place}>"
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Corpus):
            return NotImplemented
        return self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __sklearn_clone__(self) -> Self:
        return self

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._path is not None:
            return self._reopen, (str(self._path), self.fingerprint)
        # joblib sends a worker an np.memmap's file name, while a dump holds its data.
        store = self._store
        if self._owns_files and multiprocessing.parent_process() is not None:
            # A worker's own temporary files may be gone before its result is unpickled.
            store = replace(store, arrays={k: np.array(v) for k, v in store.arrays.items()})
        return self._reuse, (store, None)

    @classmethod
    def _reuse(cls, store: Store, path: Path | None) -> Self:
        known = _OPEN.get((path, store.key))
        return known if type(known) is cls and known._store.key == store.key else cls(store, path)

    @classmethod
    def _reopen(cls, path: str, fingerprint: str) -> Self:
        corpus = cls.load(path)
        if corpus.fingerprint != fingerprint:
            raise CorpusError(
                f"The corpus at {path} has changed since this object was pickled. "
                "Restore the earlier corpus, or fit again on the new one."
            )
        return corpus


def _absolute(path: StrPath) -> Path:
    return Path(path).expanduser().resolve()


def _kernel_input(values: np.ndarray, dtype: type) -> np.ndarray:
    """Give an array the one layout that the kernels are compiled for."""
    view: np.ndarray = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def _remove_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a forked child
        shutil.rmtree(folder, ignore_errors=True)
