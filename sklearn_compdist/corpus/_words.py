"""The words of a text, which a stored lexicon keeps without the text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from sklearn_compdist.corpus._vocabulary import PUNCTUATION, UNTAGGED, Vocabulary
from sklearn_compdist.text import StringTable, fold


class WordIndex:
    """The words of a text, with their forms, counts and contexts. A `Corpus` is one.

    A *word* is a lemma with a part of speech, such as ``"book/NOUN"``, and its *id* is its rank
    by frequency.
    """

    def _attach_words(
        self,
        arrays: Mapping[str, np.ndarray],
        annotation: dict[str, Any],
        fingerprint: str,
        is_refolded: bool = False,
    ) -> None:
        self._arrays, self._annotation, self._fingerprint = arrays, annotation, fingerprint
        self._vocabulary = Vocabulary(arrays, is_refolded)
        self._ids_by_form: dict[str, list[int]] = {}

    @staticmethod
    def empty() -> "WordIndex":
        """Return an index with no words."""
        index = WordIndex()
        index._attach_words(_word_arrays([], [], [], []), {"is_parsed": False, "tag_names": []}, "")
        return index

    @property
    def fingerprint(self) -> str:
        """A hash of the content, in hexadecimal."""
        return self._fingerprint

    @property
    def is_parsed(self) -> bool:
        """Whether any token has a head."""
        return self._annotation["is_parsed"]

    @property
    def is_tagged(self) -> bool:
        """Whether any token has a part of speech other than ``X`` and ``PUNCT``."""
        return not set(self._annotation["tag_names"]) <= {UNTAGGED, PUNCTUATION}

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
        tags = np.array(self._annotation["tag_names"], str)[self._arrays["word_tags"]]
        tags.flags.writeable = False
        return tags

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
        words.sort(key=lambda word: " " in word and " " not in text)  # "ended" before "end up"
        if tag is None or not self.is_tagged:
            return words
        suffix = "/NOUN" if tag.upper() == "PROPN" else f"/{tag.upper()}"
        return [word for word in words if word.endswith(suffix)]

    def form_counts(self, text: str, tag: str | None = None) -> dict[str, int]:
        """Return, for each word that :meth:`find` gives, how many of its tokens are spelt so."""
        words = self.find(text, tag)
        return {word: self._count_form(self.word_ids[word], fold(text)) for word in words}

    def ids_by_form(self, form: str) -> list[int]:
        """Return the ids of the words that a token may be, by how often they have its form.

        "gave" is a form of "give up" too, but only beside its particle, so such verbs are left out.
        """
        if (spelling := fold(form)) not in self._ids_by_form:
            ids = list(self._vocabulary.candidates(spelling))
            if len(ids) > 1:
                ids = [id_ for id_ in ids if " " in spelling or " " not in self.words[id_]] or ids
                ids.sort(key=lambda id_: -self._count_form(id_, spelling))
            if not ids:
                return []
            self._ids_by_form[spelling] = ids
        return self._ids_by_form[spelling]

    def forms(self, is_chosen: np.ndarray) -> Iterator[tuple[str, int]]:
        """Yield each lemma and inflected form of the marked word ids, with the word's id."""
        word_ids = self._arrays["spelling_words"]
        for entry in np.flatnonzero(is_chosen[word_ids]).tolist():
            yield self._vocabulary.spellings[entry], int(word_ids[entry])

    def subset(
        self, word_ids: np.ndarray, has_forms: np.ndarray
    ) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return the annotation and the arrays of an index of some words, in rising order of id.

        Only those that `has_forms` marks can be looked up in it.
        """
        new_ids = {word_id: new for new, word_id in enumerate(word_ids.tolist())}
        spellings = {text for form, _ in self.forms(has_forms) for text in (form, fold(form))}
        entries = [
            (spelling, new_ids[word_id], self._count_form(word_id, spelling))
            for spelling in sorted(spellings)
            for word_id in self._vocabulary.candidates(spelling)
            if has_forms[word_id]
        ]
        words = [self.words[word_id] for word_id in new_ids]
        counts, tags = self.word_counts[word_ids], self._arrays["word_tags"][word_ids]
        annotation = {name: self._annotation[name] for name in ("is_parsed", "tag_names")}
        return annotation, _word_arrays(words, counts, tags, entries)

    def occurrences(self, word: str) -> np.ndarray:
        """Return the positions of a word's tokens."""
        raise NotImplementedError

    def count_contexts(
        self,
        positions: ArrayLike,
        columns: ArrayLike,
        n_columns: int,
        *,
        kind: str = "sentence",
        window: int = 5,
    ) -> csr_array:
        """Count the other words around each of some tokens; see `Corpus.count_contexts`."""
        raise NotImplementedError

    def _count_form(self, word_id: int, form: str) -> int:
        raise NotImplementedError


def _word_arrays(
    words: list[str], counts: ArrayLike, tags: ArrayLike, entries: list[tuple[str, int, int]]
) -> dict[str, np.ndarray]:
    names = StringTable.from_strings(words)
    spellings = StringTable.from_strings([spelling for spelling, _, _ in entries])
    return {
        "word_text": names.text,
        "word_offsets": names.offsets.astype(np.int32),
        "word_counts": np.array(counts, np.int64),
        "word_tags": np.array(tags, np.uint16),
        "spelling_text": spellings.text,
        "spelling_offsets": spellings.offsets.astype(np.int32),
        "spelling_words": np.array([word_id for _, word_id, _ in entries], np.int32),
        "spelling_counts": np.array([count for _, _, count in entries], np.uint32),
    }
