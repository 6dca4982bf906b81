"""Bytes to text, for every reader of the package."""

import codecs
from typing import Any

# Latin-1 takes the five bytes that Windows-1252 leaves undefined, so one of these always fits.
_ENCODINGS = ("utf-8", "cp1252", "latin-1")


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of `data`, without its byte-order mark.

    A byte-order mark decides the encoding, or else the first that fits of `encoding`, UTF-8,
    Windows-1252 and Latin-1.
    """
    # Given no bytes, the library logs that it has replaced some.
    return _decoded(data, encoding).unicode_markup if data else ""


def detect_encoding(data: bytes) -> str:
    """The encoding in which :func:`decode` reads `data`, which must end on a whole character.

    The codec of this name does not remove a byte-order mark: it gives U+FEFF.
    """
    return _decoded(data, None).original_encoding if data else "utf-8"


def _decoded(data: bytes, encoding: str | None) -> Any:
    from bs4 import UnicodeDammit  # slow to import

    named = [codecs.lookup(encoding).name] if encoding else []
    return UnicodeDammit(data, user_encodings=[*named, *_ENCODINGS])
