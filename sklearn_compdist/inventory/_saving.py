"""Inventories as a JSON file."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_compdist._output import FileKind, atomic_write, first_bytes
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.inventory._word import WordInventory

_KIND = "sklearn-compdist senses"
_FORMAT = 1
_START = json.dumps({"kind": _KIND})[:-1].encode()
SENSES_FILE = FileKind("a file of senses", lambda path: first_bytes(path, len(_START)) == _START)
_ARRAYS = ("centers", "common_state")


def write_senses(
    path: Path, words: Iterable[WordInventory], source: dict[str, Any], overwrite: bool
) -> None:
    """Write some words' senses. `source` tells what their vectors were made with."""
    records = [
        asdict(word) | {key: getattr(word, key).tolist() for key in _ARRAYS} for word in words
    ]
    document = {"kind": _KIND, "format": _FORMAT, "source": source, "words": records}
    with atomic_write(path, SENSES_FILE, overwrite=overwrite) as file:
        file.write(json.dumps(document).encode())


def read_senses(path: Path, source: dict[str, Any]) -> list[WordInventory]:
    """Read the senses in a file, if their vectors were made with `source`."""
    try:
        document = json.loads(path.read_bytes())
        if (document["kind"], document["format"]) != (_KIND, _FORMAT):
            raise ValueError(f"it has format {document['format']!r}")
        words = [_read_word(record) for record in document["words"]]
        differing = {key: document["source"][key] for key in source}
    except (LookupError, TypeError, ValueError) as error:
        cause = f"this is not a file that Senses.save wrote, or it is damaged ({error!r:.100})"
        raise FormatError(cause, path) from error
    for key, value in differing.items():
        if value != source[key]:
            raise ValueError(
                f"The senses in {path} belong to another {key}: {value}, and not {source[key]}."
            )
    return words


def _read_word(record: dict[str, Any]) -> WordInventory:
    arrays: dict[str, Any] = {key: np.array(record[key], np.float32) for key in _ARRAYS}
    word = WordInventory(**record | arrays)
    sizes = {len(each) for each in (word.names, word.counts, word.collocates, word.substitutes)}
    has_centers = word.centers.ndim == 2 and len(word.centers) == len(word.center_senses)
    if not has_centers or len(sizes) > 1 or set(word.center_senses) != set(range(len(word.names))):
        raise ValueError(f"the senses of {word.word} do not match")
    return word.renamed({})
