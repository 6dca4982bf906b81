"""The senses in a lexicon's file, which need no corpus."""

from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._cache import Arrays
from sklearn_compdist._parallel import parallel_map
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.inventory._induction import find_centers, label_contexts, sample
from sklearn_compdist.inventory._labels import describe_word, find_collocates
from sklearn_compdist.inventory._word import WordInventory
from sklearn_compdist.lexicon import LEXICON, Lexicon, check_rows, narrow, write_arrays
from sklearn_compdist.senses import (
    INFORMATION_STEP,
    ContextVectorizer,
    collocations,
    corpus_contexts,
)
from sklearn_compdist.space import Space

# A centre is stored as this many bytes, on the principal axes of all centres.
_CENTER_BYTES = 112
_N_COLLOCATIONS = 120
_PREFIXES = ("inventory.", "collocations.")


class _Record(NamedTuple):
    """What is stored of one word. Other words are named by their rows in the space."""

    centers: np.ndarray
    counts: np.ndarray
    collocates: list[np.ndarray]
    collocations: np.ndarray
    information: np.ndarray


def add_senses(
    path: str | PathLike[str],
    corpus: Corpus,
    *,
    n_words: int = 5000,
    max_contexts: int = 1500,
    n_jobs: int | None = None,
) -> None:
    """Induce the senses of a lexicon's commonest content words, and add them to its file.

    Parameters
    ----------
    path : path-like
        A file that `Lexicon.save` wrote. Its "best" space is used, and earlier senses are replaced.
    corpus : Corpus
    n_words : int, default=5000
    max_contexts : int, default=1500
        The size of the sample from which a word's senses and their shares are learnt.
    n_jobs : int, default=None

    Examples
    --------
    >>> import tempfile
    >>> from sklearn_compdist import Lexicon, Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.inventory import add_senses
    >>> corpus, path = make_corpus().corpus, f"{tempfile.mkdtemp()}/small.lexicon"
    >>> Lexicon.from_corpus(corpus).save(path)
    >>> add_senses(path, corpus)
    >>> len(Senses(Lexicon.load(path))["bank"].names)
    2
    """
    check_scalar(n_words, "n_words", Integral, min_val=1)
    check_scalar(max_contexts, "max_contexts", Integral, min_val=1)
    lexicon: Any = Lexicon.load(path).select("best")
    index, space = lexicon.index, lexicon.space
    rows = space.corpus_rows(index)
    content = np.flatnonzero(space.corpus_rows(index, contexts_only=True) >= 0).tolist()
    word_ids = [id_ for id_ in content if index.words[id_] in corpus.word_ids][:n_words]
    if not word_ids:
        raise ValueError(f"The corpus has none of the content words of {path}.")
    vectorizer = ContextVectorizer(corpus, space=space).fit()

    def induce(word_id: int) -> _Record:
        return _induce(vectorizer, corpus, index.words[word_id], max_contexts)

    records = list(parallel_map(induce, word_ids, n_jobs, "Senses", share_memory=True))
    id_of_row = np.zeros(len(space.vectors_), np.intp)
    id_of_row[rows[rows >= 0][::-1]] = np.flatnonzero(rows >= 0)[::-1]
    file = lexicon.file
    arrays = {name: a for name, a in file.arrays.items() if not name.startswith(_PREFIXES)}
    document = {name: value for name, value in file.document.items() if name != "arrays"}
    arrays |= _pack(word_ids, records, id_of_row)
    write_arrays(Path(path).expanduser(), document, arrays, LEXICON, False)


def stored_senses(index: Any, space: Space, word: str) -> WordInventory | None:
    """The senses that a lexicon's file has for a word, if any."""
    arrays, word_id = index.file.arrays, index.word_ids[word]
    starts = arrays.get("inventory.starts", ())
    if word_id + 1 >= len(starts) or starts[word_id] == starts[word_id + 1]:
        return None
    start, stop = starts[word_id : word_id + 2].tolist()
    codes = arrays["inventory.centers"][start:stop] * arrays["inventory.scales"][start:stop, None]
    centers = codes.astype(np.float32) @ arrays["inventory.axes"].astype(np.float32)
    counts = arrays["inventory.counts"][start:stop].tolist()
    bounds = arrays["inventory.collocate_starts"][start : stop + 1].astype(np.intp)
    collocates = check_rows(
        arrays["inventory.collocates"][bounds[0] : bounds[-1]], len(index.words)
    )
    counts.append(index.word_counts[word_id] - sum(counts))
    by_sense = np.split(collocates, bounds[1:-1] - bounds[0])
    return describe_word(index, space, word, centers, counts, by_sense)


def _induce(vectorizer: ContextVectorizer, corpus: Corpus, word: str, size: int) -> _Record:
    space, positions = vectorizer.space_, corpus.occurrences(word)
    chosen = sample(positions, size)
    contexts = vectorizer.transform_occurrences(word, chosen)
    centers = find_centers(contexts, None)
    labels = label_contexts(contexts, centers)
    counts = np.bincount(labels, minlength=len(centers))[: len(centers)]
    ids = find_collocates(corpus, space, corpus_contexts(corpus, chosen), labels, len(centers))
    typical, information = collocations(corpus, space, corpus.word_ids[word])
    return _Record(
        centers,
        counts * len(positions) // len(chosen),
        [space.corpus_rows(corpus)[own] for own in ids],
        typical[:_N_COLLOCATIONS],
        information[:_N_COLLOCATIONS],
    )


def _pack(word_ids: list[int], records: list[_Record], id_of_row: np.ndarray) -> Arrays:
    def starts_by_word(sizes: list[int]) -> np.ndarray:
        return narrow(np.cumsum(np.bincount(np.add(word_ids, 1), sizes)).astype(np.int64))

    centers, counts, by_word, typical, information = zip(*records, strict=True)
    collocates = [own for word in by_word for own in word]
    table = np.concatenate(centers)
    axes = np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :_CENTER_BYTES].T.astype(np.float16)
    codes = table @ axes.T.astype(np.float32)
    scales = (np.abs(codes).max(axis=1) / 127).clip(1e-4).astype(np.float16)
    steps = np.rint(np.concatenate(information) / INFORMATION_STEP)
    return {
        "inventory.starts": starts_by_word(list(map(len, centers))),
        "inventory.axes": axes,
        "inventory.centers": np.rint(codes / scales[:, None]).clip(-127, 127).astype(np.int8),
        "inventory.scales": scales,
        "inventory.counts": narrow(np.concatenate(counts)),
        "inventory.collocate_starts": narrow(np.cumsum([0, *map(len, collocates)])),
        "inventory.collocates": narrow(id_of_row[np.concatenate(collocates)]),
        "collocations.starts": starts_by_word(list(map(len, typical))),
        "collocations.words": narrow(id_of_row[np.concatenate(typical)]),
        "collocations.information": steps.clip(0, 255).astype(np.uint8),
    }
