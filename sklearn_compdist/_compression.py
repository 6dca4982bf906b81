"""Read and write files that are compressed with gzip, bzip2 or xz."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

from sklearn_compdist.exceptions import FormatError

# By suffix: how such a file starts, and how to wrap an open one in a mode.
_COMPRESSIONS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", lambda file, mode: gzip.GzipFile("", mode, fileobj=file)),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    ".xz": (rb"\xfd7zXZ\x00", lzma.open),
}


def uncompressed_name(path: Path) -> Path:
    """`path` without a suffix of compression."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


def compression_of(path: Path) -> str | None:
    """The suffix of the compression that a file's first bytes show, whatever its name."""
    with path.open("rb") as file:
        return _recognise(file)


def _recognise(file: BufferedReader) -> str | None:
    start = file.peek(10)
    return next((s for s, (magic, _) in _COMPRESSIONS.items() if re.match(magic, start)), None)


def wrap(file: IO[bytes], suffix: str | None, mode: str) -> Any:
    """Read or write an open file through the compression that `suffix` names, if any."""
    return _COMPRESSIONS[suffix][1](file, mode) if suffix in _COMPRESSIONS else nullcontext(file)


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """Open a file that may be compressed. Damage to the compression raises `FormatError`."""
    with path.open("rb") as file, wrap(file, _recognise(file), "rb") as stream:
        try:
            yield stream
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            if stream is file or getattr(error, "errno", None):  # The system failed, not the data.
                raise
            raise FormatError(f"the file is damaged or was cut short ({error})", path) from error
