"""How a word's senses are shared out in parts of a corpus, and how far two parts differ."""

from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import entr, stdtrit
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import distinct_rows, group_by
from sklearn_compdist._progress import progress
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.inventory._parts import binned, document_values, in_part
from sklearn_compdist.inventory._senses import Senses

if TYPE_CHECKING:
    import polars as pl  # Slow to import, so each function imports it when called.

_N_SHUFFLES = 999


def sense_shares(
    senses: Senses, word: str, by: Any, *, bins: Any = None, confidence_level: float = 0.95
) -> "pl.DataFrame":
    """Give the share of each sense of a word in each part of the corpus, with an interval.

    The intervals are Wilson's, widened by as much as documents tend to keep to one sense. Tokens
    that no sense fits, and documents with no value, are left out.

    Parameters
    ----------
    senses : Senses
        Of a corpus.
    word : str
    by : str, polars.Expr or list
        A column of `Corpus.documents`, an expression on them, or a value for each document.
    bins : float or list of float, default=None
        Group numbers, or the years of dates, by this width or between these edges. A bin includes
        its lower edge, which names it, and not its upper one.
    confidence_level : float, default=0.95

    Returns
    -------
    polars.DataFrame
        A row for each part that has the word and for each sense: `part`, `sense`, `name`, the
        sense's `count`, the word's `total` and the number of `documents` that have it there,
        and the `share` with its bounds `low` and `high`.

    Examples
    --------
    >>> from sklearn_compdist import Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.inventory import sense_shares
    >>> shares = sense_shares(Senses(make_corpus().corpus), "bank", by="document")
    >>> shares.columns
    ['part', 'sense', 'name', 'count', 'total', 'documents', 'share', 'low', 'high']
    """
    import polars as pl

    limits: Any = {"min_val": 0, "max_val": 1, "include_boundaries": "neither"}
    check_scalar(confidence_level, "confidence_level", Real, **limits)
    values = document_values(_corpus_of(senses), by)
    values = values if bins is None else binned(values, bins)
    documents, counts = _count_by_document(senses, word)
    has_value = values.is_not_null().to_numpy()[documents]
    values, counts = values.gather(documents[has_value]), counts[has_value]
    if not len(values):
        raise ValueError(f"{word!r} occurs in no document that belongs to a part.")

    names = senses[word].names
    groups = [rows for _, rows in group_by(values.rank("dense").to_numpy())]
    sums = np.array([counts[rows].sum(axis=0) for rows in groups])
    low, high = np.hstack([_intervals(counts[rows], confidence_level) for rows in groups])
    return pl.DataFrame(
        {
            "part": values.gather(np.repeat([rows[0] for rows in groups], len(names))),
            "sense": np.tile(np.arange(len(names)), len(groups)),
            "name": list(names) * len(groups),
            "count": sums.ravel(),
            "total": sums.sum(axis=1).repeat(len(names)),
            "documents": np.repeat(list(map(len, groups)), len(names)),
            "share": (sums / sums.sum(axis=1, keepdims=True)).ravel(),
            "low": low,
            "high": high,
        }
    )


def sense_change(
    senses: Senses, words: Iterable[str], by: Any, first: Any, second: Any
) -> "pl.DataFrame":
    """Rank words by how much the shares of their senses differ between two parts of the corpus.

    The score is the Jensen–Shannon divergence of the two sets of shares, in bits, less its mean
    when the documents are shuffled between the parts. So it runs from 0 to 1, and a rare word does
    not lead by chance.

    Parameters
    ----------
    senses : Senses
        Of a corpus.
    words : list of str
    by : str, polars.Expr or list
        As for `sense_shares`.
    first, second : value, list of values or range
        The values of `by` that make up each part. For numbers and dates, ``"1990..1999"`` is a
        range that includes both ends.

    Returns
    -------
    polars.DataFrame
        A row for each word, by falling score: `word`, `score`, the `p_value` of 999 shuffles, its
        counts `n_first` and `n_second`, and the senses that `gained` and `lost` the largest share.
        A word that one part lacks comes last, with no score.

    Examples
    --------
    >>> from sklearn_compdist import Corpus, Senses
    >>> from sklearn_compdist.datasets import make_corpus
    >>> from sklearn_compdist.inventory import sense_change
    >>> world = make_corpus().corpus
    >>> texts = [world.sentence(start) for start in world.sentence_starts[:-1]]
    >>> years = [1990 + i % 20 for i in range(len(texts))]
    >>> senses = Senses(Corpus.from_sentences(texts, metadata={"year": years}))
    >>> sense_change(senses, ["bank"], "year", "1990..1999", "2000..2009")["score"][0] < 0.05
    True
    """
    import polars as pl

    if isinstance(words, str):
        raise ValueError(f"words must be a list of words, got the string {words!r}.")
    values = document_values(_corpus_of(senses), by)
    parts = in_part(values, first), in_part(values, second)
    if n_shared := np.count_nonzero(parts[0] & parts[1]):
        raise ValueError(f"The parts {first!r} and {second!r} share {n_shared} documents.")

    rows = {}
    for word in progress(list(words), "Comparing senses", unit="word"):
        documents, counts = _count_by_document(senses, word)
        inventory, (before, after) = senses[word], (counts[part[documents]] for part in parts)
        row = {"word": inventory.word, "n_first": before.sum(), "n_second": after.sum()}
        if len(before) and len(after):
            row["score"], row["p_value"] = _change(before, after)
            gains = after.sum(axis=0) / after.sum() - before.sum(axis=0) / before.sum()
            if gains.any():
                row["gained"] = inventory.names[gains.argmax()]
                row["lost"] = inventory.names[gains.argmin()]
        rows[inventory.word] = row
    schema = {"word": str, "score": float, "p_value": float, "n_first": int, "n_second": int}
    table = pl.DataFrame(list(rows.values()), schema | {"gained": str, "lost": str})
    return table.sort("score", descending=True, nulls_last=True, maintain_order=True)


def _corpus_of(senses: Senses) -> Corpus:
    if not isinstance(senses, Senses):
        raise TypeError(f"senses must be a Senses, got {type(senses).__name__}.")
    return (senses if hasattr(senses, "corpus_") else senses.fit())._require_corpus()


def _count_by_document(senses: Senses, word: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the documents that have a word, and a row of the counts of its senses for each."""
    positions, labels, _ = senses.occurrences(word)
    owners = _corpus_of(senses).document_of(positions[labels >= 0])
    documents, rows = np.unique(owners, return_inverse=True)
    counts = np.zeros((len(documents), len(senses[word].names)), np.int64)
    np.add.at(counts, (rows, labels[labels >= 0]), 1)
    return documents, counts


def _intervals(counts: np.ndarray, confidence_level: float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson intervals for the share of each column, from a row of counts for each document.

    The tokens of a document are not independent, so they count as the number of independent ones
    that would give the variance between documents. One document tells nothing of that variance.
    """
    sizes, total, n_documents = counts.sum(axis=1), counts.sum(), len(counts)
    shares = counts.sum(axis=0) / total
    effective, degrees_of_freedom = np.full(len(shares), float(total)), np.inf
    if n_documents > 1:
        degrees_of_freedom = n_documents - 1
        squares = np.square(counts - np.outer(sizes, shares)).sum(axis=0)
        variance = squares / total**2 * n_documents / degrees_of_freedom
        np.divide(shares * (1 - shares), variance, out=effective, where=variance > 0)
        effective = effective.clip(max=total)
        effective[shares == 0] = effective.min()  # An absent sense may be as bursty as any.
    spread = stdtrit(degrees_of_freedom, (1 + confidence_level) / 2) ** 2 / effective
    centre = (shares + spread / 2) / (1 + spread)
    half = np.sqrt(spread * shares * (1 - shares) + spread**2 / 4) / (1 + spread)
    return (centre - half).clip(0, shares), (centre + half).clip(shares, 1)


def _change(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Return the score and the p-value, from a row of counts for each document of two parts."""
    total = first.sum(axis=0) + second.sum(axis=0)
    if min(len(first), len(second)) > 1:
        # Documents with equal counts are one kind, and a shuffle draws a number of each kind.
        kinds, ids = distinct_rows(np.vstack([first, second]))
        n_each, n_drawn = np.bincount(ids), len(first)
    else:  # One document tells nothing of how documents vary, so tokens are shuffled.
        kinds, n_each, n_drawn = np.eye(len(total), dtype=np.int64), total, first.sum()
    generator = np.random.default_rng(0)
    drawn = generator.multivariate_hypergeometric(n_each, n_drawn, _N_SHUFFLES) @ kinds
    observed = _divergence(first.sum(axis=0), second.sum(axis=0))
    chance = _divergence(drawn, total - drawn)
    p_value = (1 + np.count_nonzero(chance >= observed - 1e-12)) / (1 + _N_SHUFFLES)
    return float(max(observed - chance.mean(), 0)), float(p_value)


def _divergence(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon divergence, in bits, between counts along the last axis."""
    p, q = (counts / counts.sum(axis=-1, keepdims=True) for counts in (first, second))
    return (entr((p + q) / 2) - (entr(p) + entr(q)) / 2).sum(axis=-1) / np.log(2)
