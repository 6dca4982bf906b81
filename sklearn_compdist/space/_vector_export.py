"""Write vectors in word2vec's format."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sklearn_compdist._arrays import slices
from sklearn_compdist._compression import wrap
from sklearn_compdist._output import FileKind, atomic_write
from sklearn_compdist.space._keys import spaceless_keys
from sklearn_compdist.space._vector_files import read_head

# The format has no place for the writer's name. Our header ends in white space that readers
# must skip anyway: a space at the end of a text line, or a newline before a binary word.
_TEXT_HEADER, _BINARY_HEADER = b"%d %d \n", b"%d %d\n\n"
_OWN_HEADER = re.compile(rb"\d+ \d+( \n|\n\n)")


def _is_export(path: Path) -> bool:
    try:
        return path.stat().st_size == 0 or _OWN_HEADER.match(read_head(path)) is not None
    except (OSError, ValueError):
        return False


_EXPORT = FileKind("an export of save_word2vec", _is_export)


def write_word2vec(
    path: Path, words: Sequence[str], vectors: np.ndarray, binary: bool, overwrite: bool = False
) -> None:
    header, format_rows = (_BINARY_HEADER, _binary_rows) if binary else (_TEXT_HEADER, _text_rows)
    keys = spaceless_keys(words)
    with (
        atomic_write(path, _EXPORT, overwrite=overwrite) as draft,
        wrap(draft, path.suffix.lower(), "wb") as file,
    ):
        file.write(header % vectors.shape)
        for batch in slices(len(keys), max(1, 2**22 // vectors.shape[1])):
            file.write(format_rows(keys[batch], vectors[batch].astype("<f4", copy=False)))


def _binary_rows(keys: Sequence[str], vectors: np.ndarray) -> bytes:
    rows = zip(keys, vectors, strict=True)
    return b"".join(b"%s %s\n" % (key.encode(), vector.tobytes()) for key, vector in rows)


def _text_rows(keys: Sequence[str], vectors: np.ndarray) -> bytes:
    import polars as pl  # slow to import

    # Polars writes the shortest digits that read back as the same float32.
    table = pl.from_numpy(vectors, orient="row").write_csv(separator=" ", include_header=False)
    rows = zip(keys, table.splitlines(keepends=True), strict=True)
    return "".join(f"{key} {numbers}" for key, numbers in rows).encode()
