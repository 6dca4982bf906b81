"""Files as UTF-8 text, whatever their compression and encoding, cut into spans."""

import codecs
import re
import secrets
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, NoReturn, Self, TypeVar

import numpy as np

from sklearn_compdist._compression import compression_of, open_bytes
from sklearn_compdist._decoding import decode
from sklearn_compdist.exceptions import FormatError

Result = TypeVar("Result")

HEAD_BYTES = 2**15
_READ_BYTES = 2**16
_COPY_BYTES = 2**23


class NotUtf8Error(FormatError):
    """A file whose encoding is not known holds a byte that is not UTF-8."""


class Boundary(NamedTuple):
    """A pattern after which a file may be cut, and how many bytes to search for it."""

    pattern: re.Pattern[bytes]
    reach: int


_LINE_END = Boundary(re.compile(rb"[\r\n]"), 2**28)


@dataclass(frozen=True)
class TextFile:
    """A file, and how to get at its text."""

    path: Path
    encoding: str
    version: tuple[int, ...]  # differs once the file has been written to
    is_encoding_known: bool  # if not, UTF-8 is tried, and lines that are not UTF-8 are recoded

    @classmethod
    def inspect(cls, path: Path, encoding: str | None) -> Self:
        """Look at a file's first bytes. A byte-order mark overrules `encoding`."""
        from bs4.dammit import EncodingDetector  # slow to import

        status = path.stat()
        first = next(_decompress(path), b"")
        known = EncodingDetector.strip_byte_order_mark(first[:4])[1] or encoding
        encoding = known or "utf-8"
        try:
            b"-".decode(encoding, "ignore")
        except LookupError:
            raise ValueError(f"{encoding!r} is not the name of a text encoding.") from None
        version = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return cls(path, codecs.lookup(encoding).name, version, bool(known))

    def head(self) -> str:
        """Return the first lines. The last one may be cut."""
        data = bytearray()
        with closing(_decompress(self.path)) as blocks:
            while len(data) < HEAD_BYTES and (block := next(blocks, None)):
                data += block
        return data[:HEAD_BYTES].decode(self.encoding, "replace").removeprefix("\ufeff")

    def split(self, size: int, boundaries: Sequence[Boundary], scratch: Path) -> Iterator["Span"]:
        """Cut the text at the first boundary after every `size` bytes.

        A file in which workers cannot seek is unpacked to `scratch`, a span at a time.
        """
        if self.encoding == "utf-8" and compression_of(self.path) is None:
            return self._split_in_place(size, boundaries)
        return self._split_stream(size, boundaries, scratch)

    @contextmanager
    def utf8_copy(self, scratch: Path) -> Iterator[Path]:
        """Write the whole text to `scratch` as valid UTF-8, for the time of a ``with`` block."""
        copy = scratch_file(scratch)
        with copy.open("w", encoding="utf-8", newline="") as file:
            for span in self.split(_COPY_BYTES, [_LINE_END], scratch):
                if not span.is_whole:
                    span.refuse(f"the line is longer than {_LINE_END.reach:,} bytes", _COPY_BYTES)
                file.write(read_as_utf8(lambda span: span.decode(span.read(0)), span))
                if span.copy:
                    span.copy.unlink()
        yield copy
        copy.unlink()

    def _split_in_place(self, size: int, boundaries: Sequence[Boundary]) -> Iterator["Span"]:
        def peek(n_bytes: int) -> bytes:
            file.seek(start + size)
            return file.read(n_bytes)

        start, end, is_whole = 0, self.version[0], True
        with self.path.open("rb") as file:
            while is_whole and start < end:
                extra, is_whole = _find_boundary(peek, boundaries)
                stop = min(end, start + size + extra)
                yield Span(self, start, stop, is_whole)
                start = stop

    def _split_stream(
        self, size: int, boundaries: Sequence[Boundary], scratch: Path
    ) -> Iterator["Span"]:
        def peek(n_bytes: int) -> bytes:
            while len(held) < size + n_bytes and (block := next(blocks, None)) is not None:
                held.extend(block)
            return bytes(held[size : size + n_bytes])

        held, start, line, is_whole = bytearray(), 0, 1, True
        with closing(self._as_utf8()) as blocks:
            while is_whole:
                extra, is_whole = _find_boundary(peek, boundaries)
                if not held:
                    return
                data, held = held, held[size + extra :]
                del data[size + extra :]
                copy = scratch_file(scratch)
                copy.write_bytes(data)
                yield Span(self, start, start + len(data), is_whole, copy, line)
                start, line = start + len(data), line + _count_lines(data)

    def _as_utf8(self) -> Generator[bytes, None, None]:
        """Yield the text in blocks. UTF-8 itself is left for the readers to check."""
        blocks = _decompress(self.path)
        if self.encoding == "utf-8":
            yield from blocks
            return
        line = 1
        try:
            for text in codecs.iterdecode(blocks, self.encoding):
                yield (data := text.encode())
                line += _count_lines(data)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(self.encoding, "ignore").count("\n")
            cause = _undecodable(error.object[error.start], self.encoding)
            raise FormatError(cause, self.path, line) from None


class Span(NamedTuple):
    """A range of bytes in the UTF-8 text of a file."""

    source: TextFile
    start: int
    stop: int
    is_whole: bool = True  # False if there was no boundary within reach
    copy: Path | None = None  # a scratch file with these bytes, for a source with no seeking
    copy_line: int = 1  # the line of the source on which `copy` starts
    content: bytes | None = None  # read instead of the file's bytes; it has the same lines

    def read(self, padding: int) -> np.ndarray:
        """Return the bytes, followed by `padding` newlines."""
        if self.content is not None:
            return np.frombuffer(bytearray().join([self.content, b"\n" * padding]), np.uint8)
        size = self.stop - self.start
        data = np.empty(size + padding, np.uint8)
        with (self.copy or self.source.path).open("rb") as file:
            file.seek(0 if self.copy else self.start)
            if file.readinto(data[:size].data) != size:
                raise FormatError("the file shrank while it was being read", self.source.path)
        data[size:] = ord("\n")
        return data

    def recoded(self) -> "Span":
        """Return this span in valid UTF-8, whatever the encoding of each line.

        Lines are decoded singly because corpora are joined from many sources: ukWaC holds both
        Latin-1 and UTF-8. It also makes the result the same wherever the file is cut.
        """
        array = self.read(0)
        data = array.tobytes()
        # Only the few lines that are not ASCII are touched.
        is_break = array == ord("\n")
        if b"\r" in data:
            is_break |= array == ord("\r")
        bounds = np.concatenate([[0], np.flatnonzero(is_break) + 1, [len(data)]])
        lines = np.unique(bounds.searchsorted(np.flatnonzero(array > 127), "right"))
        cuts = [0, *np.column_stack([bounds[lines - 1], bounds[lines]]).ravel().tolist(), len(data)]
        pieces = [data[start:stop] for start, stop in pairwise(cuts)]
        pieces[1::2] = map(cache(lambda line: decode(line).encode()), pieces[1::2])
        return self._replace(content=b"".join(pieces))

    def refuse(self, cause: str, offset: int) -> NoReturn:
        """Raise the error for a fault at a byte of this span."""
        stop = 0 if self.copy else self.start
        with (self.copy or self.source.path).open("rb") as file:
            line = self.copy_line + sum(
                _count_lines(file.read(min(_READ_BYTES, stop - start)))
                for start in range(0, stop, _READ_BYTES)
            )
        line += _count_lines(self.read(0)[:offset].tobytes())
        raise FormatError(cause, self.source.path, line) from None

    def decode(self, data: np.ndarray) -> str:
        """Return the start of this span as text, or refuse it."""
        try:
            return str(data.data, "utf-8")
        except UnicodeDecodeError as error:
            cause = _undecodable(data[error.start], "utf-8")
            if not self.source.is_encoding_known:  # `read_as_utf8` catches this and recodes
                raise NotUtf8Error(cause, self.source.path) from None
            self.refuse(cause, error.start)


def scratch_file(scratch: Path) -> Path:
    """Name a new file, with a suffix that keeps it from being taken for a corpus."""
    return scratch / f"{secrets.token_hex(8)}.tmp"


def read_as_utf8(read: Callable[[Span], Result], span: Span) -> Result:
    """Call `read` on a span as it is, which is fast, and recode only one that is not UTF-8."""
    try:
        return read(span)
    except NotUtf8Error:
        return read(span.recoded())


def _undecodable(byte: int, encoding: str) -> str:
    return (
        f"byte {byte:#04x} is not valid {encoding.upper()}; if this is text, name its encoding, "
        "as in encoding='cp1252' or --encoding cp1252"
    )


def _count_lines(data: bytes | bytearray) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _decompress(path: Path) -> Generator[bytes, None, None]:
    """Yield a file's bytes in blocks, and name the line at which a damaged one ends."""
    line = 1
    try:
        with open_bytes(path) as file:
            while block := file.read1(_READ_BYTES):
                yield block
                line += _count_lines(block)
    except FormatError as error:
        raise FormatError(error.cause, path, line) from None


def _find_boundary(
    peek: Callable[[int], bytes], boundaries: Sequence[Boundary]
) -> tuple[int, bool]:
    """Return how far ahead the best boundary or the end of the text is, and if there is one."""
    for pattern, reach in boundaries:
        for n_bytes in (min(_READ_BYTES, reach), reach):
            block = peek(n_bytes)
            if found := pattern.search(block):
                return found.end(), True
            if len(block) < n_bytes:
                return len(block), True
    return reach, False
