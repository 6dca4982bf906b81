"""Every occurrence of a word as a row of a table."""

from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils import check_scalar

from sklearn_compdist._arrays import group_by
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.inventory._induction import sample
from sklearn_compdist.inventory._word import WordInventory

if TYPE_CHECKING:
    import polars as pl


def is_proper_name(corpus: Corpus, positions: np.ndarray) -> np.ndarray:
    """Mark the tokens that have a capital letter and do not start a sentence."""
    _, firsts, types = np.unique(corpus.tokens[positions], return_index=True, return_inverse=True)
    has_capital = np.array(
        [form != form.lower() for form in corpus.passages(positions[firsts], 0)[1]]
    )
    starts = corpus.sentence_starts
    return has_capital[types] & (starts[np.searchsorted(starts, positions)] != positions)


def concordance_table(
    corpus: Corpus,
    inventory: WordInventory,
    occurrences: tuple[np.ndarray, np.ndarray, np.ndarray],
    reach: int,
    per_sense: int | None,
) -> "pl.DataFrame":
    import polars as pl

    check_scalar(reach, "reach", Integral, min_val=0)
    positions, labels, confidences = occurrences
    if per_sense is not None:
        check_scalar(per_sense, "per_sense", Integral, min_val=1)
        rows = np.sort(np.concatenate([sample(own, per_sense) for _, own in group_by(labels)]))
        positions, labels, confidences = positions[rows], labels[rows], confidences[rows]
    left, match, right = corpus.passages(positions, reach)
    return pl.DataFrame(
        {
            "word": pl.repeat(inventory.word, len(positions), eager=True),
            "sense": labels,
            "name": pl.Series([*inventory.names, None]).gather(labels),
            "confidence": confidences,
            "document": corpus.document_of(positions),
            "position": positions,
            "left": left,
            "match": match,
            "right": right,
        }
    )


def concordance_to_csv(table: "pl.DataFrame") -> str:
    """Return a concordance as CSV. Text that a spreadsheet would run gets a leading apostrophe.

    Parameters
    ----------
    table : polars.DataFrame
        As from `Senses.concordance`.

    Returns
    -------
    str

    Examples
    --------
    >>> import polars as pl
    >>> from sklearn_compdist.inventory import concordance_to_csv
    >>> concordance_to_csv(pl.DataFrame({"left": ["=1+1 "], "sense": [0]})).splitlines()
    ['"left","sense"', '"\\'=1+1 ",0']
    """
    import polars as pl

    inert = table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[-=+@]|[\t\r])", "'$1"))
    return inert.write_csv(quote_style="non_numeric")
