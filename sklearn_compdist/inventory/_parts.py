"""Divide the documents of a corpus into parts, such as genres or periods."""

from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from sklearn_compdist.corpus import Corpus

if TYPE_CHECKING:
    import polars as pl  # Slow to import, so each function imports it when called.


def document_values(corpus: Corpus, by: Any) -> "pl.Series":
    """Give each document's value, from a column's name, a polars expression or a list."""
    import polars as pl

    documents = corpus.documents
    if isinstance(by, str) and by not in documents.columns:
        raise ValueError(
            f"The corpus's documents have no column {by!r}. They have: "
            f"{', '.join(documents.columns)}."
        )
    is_query = isinstance(by, str | pl.Expr)
    values = documents.select(by).to_series() if is_query else pl.Series("by", list(by))
    if len(values) != len(documents):
        raise ValueError(f"by gives {len(values)} values for {len(documents)} documents.")
    return values.fill_nan(None) if values.dtype.is_float() else values


def binned(values: "pl.Series", bins: Any) -> "pl.Series":
    """Replace each number, or the year of each date, with the lower edge of its bin."""
    import polars as pl

    if _holds_dates(values):
        values = values.cast(pl.String).str.head(4).cast(pl.Int64)
    if not values.dtype.is_numeric():
        raise ValueError(f"bins is for numbers and dates, but {values.name} {_listing(values)}")
    if isinstance(bins, Real) and 0 < float(bins) < np.inf:
        return values // bins * bins
    edges = np.asarray(bins)
    is_list = edges.ndim == 1 and len(edges) > 1 and edges.dtype.kind in "iuf"
    if not (is_list and (edges[1:] > edges[:-1]).all()):
        raise ValueError(f"bins must be a positive width or a list of rising edges, got {bins!r}.")
    places = np.searchsorted(edges, values.to_numpy(), "right") - 1  # Nulls sort last.
    is_outside = (places < 0) | (places == len(edges) - 1)
    return pl.Series(values.name, edges[places]).scatter(np.flatnonzero(is_outside), None)


def in_part(values: "pl.Series", part: Any) -> np.ndarray:
    """Mark the documents that have a value, any of several, or one in a range "1990..1999"."""
    import polars as pl

    items = part if isinstance(part, Iterable) and not isinstance(part, str) else [part]
    texts, is_date = values.cast(pl.String), _holds_dates(values)
    is_in = np.zeros(len(values), bool)
    for item in items:
        text = str(item).lower() if isinstance(item, bool) else str(item)
        low, _, high = text.partition("..")
        high = high or low
        if values.dtype.is_numeric():
            bounds = pl.Series([low, high]).cast(pl.Float64, strict=False)
            found = values.is_between(bounds[:1], bounds[1:])
        elif is_date:  # A year or a month stands for all its days.
            found = (texts >= low) & (texts.str.head(len(high)) <= high)
        else:
            found = texts == text
        is_in |= found.fill_null(False).to_numpy()
    if not is_in.any():
        raise ValueError(f"No document has {part!r} as its {values.name}, which {_listing(values)}")
    return is_in


def _holds_dates(values: "pl.Series") -> bool:
    return bool(values.cast(str).str.contains(r"^\d{4}-(0[1-9]|1[0-2])\b").all())


def _listing(values: "pl.Series") -> str:
    distinct = values.drop_nulls().unique().sort().cast(str).to_list()
    shown = distinct if len(distinct) <= 10 else [*distinct[:8], "...", distinct[-1]]
    return f"holds {', '.join(shown) or 'nothing'}."
