"""Readers of files that wrap their texts in something else, which must not become words."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sklearn_compdist.corpus._chunk import MAX_SENTENCE_BYTES, Chunk
from sklearn_compdist.corpus._headers import element_header
from sklearn_compdist.corpus._reading import Reader
from sklearn_compdist.corpus._sources import Boundary, Span
from sklearn_compdist.corpus._text import TextReader
from sklearn_compdist.exceptions import FormatError

_NUMBERED_LINE = re.compile(r"(?:\ufeff?\d+\t)?([^\r\n]*)[\r\n]*")
_DOC_ELEMENT = re.compile(r"^\ufeff?(<doc .*>|</doc>)\r*$", re.MULTILINE)
_HTML_TAG = re.compile(r"</?[a-z]+( [a-z]+=[^<>\n]*)? ?/?>")


@dataclass(frozen=True)
class DocumentReader(Reader):
    """Takes the documents out of a span, and leaves their words to `text_reader`."""

    text_reader: TextReader

    @property
    def chunk_bytes(self) -> int:  # type: ignore[override]
        return self.text_reader.chunk_bytes

    @property
    def boundaries(self) -> Sequence[Boundary]:
        return self.text_reader.boundaries

    def documents(self, span: Span) -> tuple[list[str], list[str]]:
        """Return the texts and their headers. A text with an empty one starts no document."""
        raise NotImplementedError

    def read(self, span: Span) -> Chunk:
        texts, headers = self.documents(span)
        try:
            return self.text_reader.read_texts(texts, headers)
        except FormatError as error:
            raise FormatError(error.cause, span.source.path) from None


@dataclass(frozen=True)
class NumberedReader(DocumentReader):
    """A number, a tab and a sentence on each line, as in the Leipzig corpora."""

    def documents(self, span: Span) -> tuple[list[str], list[str]]:
        texts = _NUMBERED_LINE.findall(self.text_reader.text(span))
        return texts, [""] * len(texts)


@dataclass(frozen=True)
class WikiReader(DocumentReader):
    """Articles between ``<doc>`` and ``</doc>``, as WikiExtractor writes them."""

    @property
    def boundaries(self) -> Sequence[Boundary]:
        return [Boundary(re.compile(rb"</doc>\r?\n"), MAX_SENTENCE_BYTES), *super().boundaries]

    def documents(self, span: Span) -> tuple[list[str], list[str]]:
        parts = _DOC_ELEMENT.split(self.text_reader.text(span))
        return list(map(wiki_prose, parts[::2])), ["", *map(element_header, parts[1::2])]


def wiki_prose(article: str) -> str:
    """Undo WikiExtractor's HTML escapes, and drop the tags that it leaves, such as links."""
    # What the wiki's own source escapes, such as &nbsp;, comes out escaped twice.
    return _HTML_TAG.sub("", html.unescape(html.unescape(article)))
