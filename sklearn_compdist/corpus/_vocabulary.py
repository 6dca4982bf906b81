"""Words: how they derive from token types, and how they are looked up."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sklearn_compdist.text import StringTable, fold

if TYPE_CHECKING:
    import polars as pl

UNTAGGED = "X"
PUNCTUATION = "PUNCT"
_MAX_LISTED = 250_000


def build_vocabulary(
    types: StringTable, type_counts: np.ndarray
) -> tuple[dict[str, np.ndarray], list[str], Callable[[], dict[str, np.ndarray]]]:
    """Return the stored arrays of the words, their tags' names, and what makes the spellings'."""
    import polars as pl  # slow to import, and not needed to open a corpus

    form, lemma, tag = pl.col("form"), pl.col("lemma"), pl.col("tag")
    texts = pl.Series([str(types.text[:-1].data, "utf-8")]).str.split("\n").explode()
    # Beyond ASCII, polars may know another version of Unicode than the look-ups do.
    others = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    folded = pl.Series(list(map(fold, texts[others])), dtype=pl.String)
    fields = texts.str.to_lowercase().scatter(others, folded).str.split_exact("\t", 2)
    del texts, folded
    by_type = (
        fields.struct.rename_fields(["form", "lemma", "tag"])
        .struct.unnest()
        .with_columns(pl.all().str.strip_chars(" "))
        .with_columns(
            count=type_counts,
            form=pl.when(form == "").then(pl.lit("_")).otherwise(form),
        )
        .with_columns(
            lemma=pl.when(lemma.is_in(["_", ""])).then("form").otherwise(lemma),
            tag=tag.str.to_uppercase()
            .str.replace_all("/", "|", literal=True)
            .replace({"PROPN": "NOUN", "_": UNTAGGED, "": UNTAGGED}),
        )
        .with_columns(word=pl.concat_str(lemma, tag, separator="/"))
    )
    # One sort both groups the types by word and breaks ties in frequency. With a second key,
    # polars sorts strings over twice as fast.
    order = by_type.select(pl.arg_sort_by("word", pl.int_range(pl.len()))).to_series().to_numpy()
    groups = by_type["word"].gather(order).rle_id().to_numpy()
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    counts = np.add.reduceat(type_counts[order], firsts)
    ranking = np.argsort(-counts, kind="stable")
    group_ids, type_words = np.empty(len(firsts), np.int32), np.empty(len(order), np.int32)
    group_ids[ranking] = np.arange(len(firsts))
    type_words[order] = group_ids[groups]
    by_word = by_type.select("word", "lemma", "tag")[order[firsts[ranking]]].with_columns(
        count=counts[ranking], id=np.arange(len(firsts), dtype=np.int32)
    )
    by_type = by_type.with_columns(id=type_words)
    tag_names = by_word["tag"].unique().sort().to_list()
    words = StringTable.from_lines(by_word["word"].str.join("\n").item() + "\n")
    arrays = {
        "type_words": type_words,
        "word_text": words.text,
        "word_offsets": words.offsets,
        "word_counts": by_word["count"].to_numpy(),
        "word_tags": by_word["tag"].cast(pl.Enum(tag_names)).to_physical().to_numpy(),
    }
    return arrays, tag_names, partial(_build_spellings, by_word, by_type)


def _build_spellings(by_word: "pl.DataFrame", by_type: "pl.DataFrame") -> dict[str, np.ndarray]:
    """For each spelling, list the words that have it as their lemma, then as a form."""
    import polars as pl

    lemmas = by_word.select(spelling="lemma", id="id", count="count", inflected=False)
    forms = (
        by_type.filter(pl.col("form") != pl.col("lemma"))
        .group_by("form", "id")
        .agg(pl.col("count").sum())
        .select(spelling="form", id="id", count="count", inflected=True)
    )
    entries = pl.concat([lemmas, forms]).sort(
        "spelling", "inflected", "count", "id", descending=[False, False, True, False]
    )
    spellings = StringTable.from_lines(entries["spelling"].str.join("\n").item() + "\n")
    return {
        "spelling_text": spellings.text,
        "spelling_offsets": spellings.offsets,
        "spelling_words": entries["id"].to_numpy(),
    }


class Vocabulary(Mapping[str, int]):
    """Word to id, by binary search in the stored spellings, so that there is nothing to build."""

    def __init__(self, arrays: Mapping[str, np.ndarray], is_refolded: bool) -> None:
        self.words = StringTable(arrays["word_text"], arrays["word_offsets"])
        self._table = StringTable(arrays["spelling_text"], arrays["spelling_offsets"])
        self._spelling_words, self._is_refolded = arrays["spelling_words"], is_refolded
        self._found: dict[str, tuple[int, ...]] = {}

    @cached_property
    def spellings(self) -> Sequence[str]:
        """The sorted spellings, one for each word that has it. A list is faster to search."""
        return list(self._table) if len(self._table) <= _MAX_LISTED else self._table

    def entries(self, spelling: str) -> range:
        """Where a spelling stands in `spellings`."""
        start = stop = bisect_left(self.spellings, spelling)
        while stop < len(self.spellings) and self.spellings[stop] == spelling:
            stop += 1
        return range(start, stop)

    def candidates(self, spelling: str) -> tuple[int, ...]:
        """Return the ids of the words with this lemma, then of those with this form."""
        if spelling not in self._found:
            entries = self.entries(spelling)
            ids = self._spelling_words[entries.start : entries.stop].tolist()
            if self._is_refolded:
                ids += [id_ for id_ in self._refolded.get(spelling, ()) if id_ not in ids]
            if not ids:
                return ()
            self._found[spelling] = tuple(ids)
        return self._found[spelling]

    @cached_property
    def _refolded(self) -> dict[str, list[int]]:
        """Format 1 kept curly apostrophes and the like. These are its words by today's spelling."""
        table, refolded = self._table, dict[str, list[int]]()
        not_ascii = np.searchsorted(table.offsets, np.flatnonzero(table.text > 127), "right") - 1
        for entry in np.unique(not_ascii).tolist():
            if (spelling := fold(table[entry])) != table[entry]:
                refolded.setdefault(spelling, []).append(int(self._spelling_words[entry]))
        return refolded

    def __getitem__(self, word: Any) -> int:
        if isinstance(word, str):
            for word_id in self.candidates(word.rpartition("/")[0]):
                if self.words[word_id] == word:
                    return word_id
        raise KeyError(word)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)
