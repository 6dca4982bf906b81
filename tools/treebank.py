"""Read CoNLL-U files with spaCy's English labels into flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from sklearn_compdist.text import LABELS, TAGS


@dataclass
class Treebank:
    """`forms` and `lemmas` index `spellings`, `heads` are offsets, and `bounds` part sentences."""

    spellings: list[str]
    forms: np.ndarray
    lemmas: np.ndarray
    tags: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    bounds: np.ndarray

    def is_tagged(self, names: str) -> np.ndarray:
        return np.isin(TAGS, names.split())[self.tags]

    def is_labelled(self, names: str) -> np.ndarray:
        return np.isin(LABELS, names.split())[self.labels]

    def governs(self, is_dependant: np.ndarray) -> np.ndarray:
        """Whether each token is the head of one of these."""
        dependants = np.flatnonzero(is_dependant)
        is_head = np.zeros_like(is_dependant)
        is_head[dependants + self.heads[dependants]] = True
        return is_head

    @cached_property
    def lemma_counts(self) -> np.ndarray:
        return np.bincount(self.lemmas)


def read_treebank(folder: Path) -> Treebank:
    """Read every `*.conllu` file of a folder. Forms keep their letter case."""
    paths = sorted(folder.glob("*.conllu"))
    if not paths:
        raise FileNotFoundError(f"{folder} holds no file that ends in .conllu.")
    table = pl.concat(map(_read_file, paths))
    spellings = pl.concat([table["form"].unique(), table["lemma"].unique()]).unique()
    spellings = spellings.cast(pl.String).sort()
    codes = spellings.cast(pl.Categorical).to_physical().to_numpy()
    numbers = np.zeros(codes.max() + 1, np.int32)
    numbers[codes] = np.arange(len(codes))
    return Treebank(
        spellings.to_list(),
        *(numbers[table[name].to_physical().to_numpy()] for name in ("form", "lemma")),
        *(table[name].to_physical().to_numpy() for name in ("tag", "head", "label")),
        np.append(np.flatnonzero(table["is_first"]), len(table)),
    )


def _read_file(path: Path) -> pl.DataFrame:
    names = "id", "form", "lemma", "tag", "xpos", "features", "head", "label", "deps", "misc"
    lines = pl.scan_csv(
        path,
        separator="\t",
        has_header=False,
        comment_prefix="#",
        quote_char=None,
        schema=dict.fromkeys(names, pl.String),
    )
    number, head = pl.col("id").cast(pl.Int32, strict=False), pl.col("head").cast(pl.Int32)
    words = lines.filter(number.is_not_null()).select(
        pl.col("form", "lemma").cast(pl.Categorical),
        pl.col("tag").replace("SPACE", "X").cast(pl.Enum(TAGS)),
        pl.col("label").cast(pl.Enum(LABELS)),
        head=pl.when(head == 0).then(0).otherwise(head - number),
        is_first=number == 1,
    )
    try:
        return words.collect()
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"{path} is not CoNLL-U with spaCy's English labels: {error}") from error
