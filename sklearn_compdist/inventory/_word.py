"""The senses of one word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np

from sklearn_compdist._arrays import unit_rows
from sklearn_compdist.senses import any_sense_fits, sense_probabilities

# With fewer contexts, chance alone makes groups that look like senses.
MIN_CONTEXTS = 20


@dataclass(frozen=True, eq=False)
class WordInventory:
    """The senses of one word, as `Senses` holds them. They are numbered from 0, largest first.

    Attributes
    ----------
    word : str
        Such as "bank/NOUN".
    names : list of str
        At first each sense's two most typical collocates.
    counts : list of int
        How many of the word's occurrences have each sense.
    n_unfit : int
        How many occurrences no sense fits.
    collocates, substitutes : list of list of str
        For each sense the typical words near it, and words that could stand in its place.
    centers : ndarray of shape (n_centers, n_features)
        Mean context vectors. A merged sense has several.
    center_senses : list of int
        The sense of each centre.
    common_state : ndarray
        What is subtracted from an embedder's vectors of the word. It is empty without one.

    Examples
    --------
    >>> from sklearn_compdist import Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> bank = Senses(make_corpus().corpus)["bank"]
    >>> bank.word, len(bank.names)
    ('bank/NOUN', 2)
    """

    word: str
    names: list[str]
    counts: list[int]
    n_unfit: int
    collocates: list[list[str]]
    substitutes: list[list[str]]
    centers: np.ndarray
    center_senses: list[int]
    common_state: np.ndarray

    @property
    def n_occurrences(self) -> int:
        """How many occurrences there are, with or without a sense."""
        return sum(self.counts) + self.n_unfit

    @property
    def note(self) -> str:
        """A warning if the evidence is thin, and otherwise empty."""
        if (n := self.n_occurrences) >= MIN_CONTEXTS:
            return ""
        return f"Too little evidence to tell senses apart: {n} of the {MIN_CONTEXTS} uses needed."

    def assign(self, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the sense of each context vector and its probability; -1 and 0 if none fits."""
        unit = unit_rows(contexts)
        members = np.eye(len(self.names))[self.center_senses]
        probabilities = sense_probabilities(unit, self.centers) @ members
        fits = any_sense_fits(unit, self.centers)
        confidences = probabilities.max(axis=1).clip(max=1) * fits
        return np.where(fits, probabilities.argmax(axis=1), -1), confidences

    def number(self, sense: int | str) -> int:
        """Return the number of a sense that is given by its number or name."""
        if isinstance(sense, str) and sense in self.names:
            return self.names.index(sense)
        if isinstance(sense, Integral) and 0 <= sense < len(self.names):
            return int(sense)
        raise ValueError(f"{self.word} has no sense {sense!r}, but {dict(enumerate(self.names))}.")

    def renamed(self, names: Mapping[int | str, str]) -> Self:
        """Return a copy in which some senses have new names."""
        changed = {self.number(sense): name for sense, name in names.items()}
        new = [changed.get(number, name) for number, name in enumerate(self.names)]
        if not all(isinstance(name, str) and name for name in new) or len(set(new)) < len(new):
            raise ValueError(f"The senses of {self.word} need distinct names, got {new}.")
        return replace(self, names=new)

    def merged(self, senses: Sequence[int | str]) -> Self:
        """Return a copy in which some senses are one, under the name of the first."""
        joined = [] if isinstance(senses, str) else list(dict.fromkeys(map(self.number, senses)))
        if len(joined) < 2:
            raise ValueError(f"Name two or more senses of {self.word} to merge, got {senses!r}.")
        return self.regrouped([joined, *([n] for n in range(len(self.names)) if n not in joined)])

    def regrouped(self, groups: list[list[int]]) -> Self:
        """Return a copy with one sense for each group of senses, numbered by falling size."""
        groups = sorted(groups, key=lambda group: -sum(self.counts[sense] for sense in group))
        numbers = {sense: number for number, group in enumerate(groups) for sense in group}

        def in_turns(words: list[list[str]], group: list[int]) -> list[str]:
            ranked = [(rank, word) for sense in group for rank, word in enumerate(words[sense])]
            return list(dict.fromkeys(word for _, word in sorted(ranked, key=lambda pair: pair[0])))

        return replace(
            self,
            names=[self.names[group[0]] for group in groups],
            counts=[sum(self.counts[sense] for sense in group) for group in groups],
            collocates=[in_turns(self.collocates, group) for group in groups],
            substitutes=[in_turns(self.substitutes, group) for group in groups],
            center_senses=[numbers[sense] for sense in self.center_senses],
        )
