"""The readers of text with no annotation: files, strings and lists of tokens."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain, count, pairwise
from os import PathLike
from typing import Any

import numpy as np

from sklearn_compdist.corpus._chunk import (
    MAX_LINE_BYTES,
    MAX_SENTENCE_TOKENS,
    SPACED,
    UNKNOWN,
    Chunk,
    clean,
    notes,
)
from sklearn_compdist.corpus._headers import EMPTY_ROW
from sklearn_compdist.corpus._reading import Metadata, Reader, Reading, batches, in_memory
from sklearn_compdist.corpus._sources import Boundary, Span
from sklearn_compdist.corpus._vocabulary import PUNCTUATION, UNTAGGED
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.text import (
    LAYOUTS,
    PADDING,
    Interner,
    Scan,
    StringTable,
    as_data,
    is_punctuation,
    join_tables,
    scan_text,
)

BATCH_ITEMS = 2**22  # characters or tokens

_BLANK_LINE, _LINE_BREAK, _SPACE = (
    Boundary(re.compile(pattern.encode()), MAX_LINE_BYTES)
    for pattern in (r"\n[ \t\r]*\n|\r\r(?=[^\r\n])", r"\n|\r(?=[^\r\n])", r"\s|。")
)
_STOP = re.compile("[.!?…։؟۔።।。！？]")
_FINAL_STOP = re.compile(_STOP.pattern + r"\W*$")
_LINE_BREAKS = "\n\f\r\x85\u2028\u2029"
_LONG_TOKEN = f"the text runs on for over {MAX_LINE_BYTES:,} bytes without a space"


def check_layout(layout: str) -> None:
    if layout not in ("auto", *LAYOUTS):
        raise ValueError(f"layout must be one of {('auto', *LAYOUTS)}, not {layout!r}.")


def choose_layout(layout: str, head: str) -> str:
    """Resolve "auto" from the first lines of a file."""
    if layout != "auto":
        return layout
    lines = [line.strip() for line in re.split(r"\r*\n|\r", head)]
    widths = sorted(len(line) for line in lines if line)
    width = widths[len(widths) * 9 // 10] if widths else 0
    if 30 <= width <= 160 and 10 * len(_STOP.findall(head)) >= len(widths):
        n_broken = sum(
            len(line) > 0.7 * width and below != "" and not _FINAL_STOP.search(line[-8:])
            for line, below in pairwise(lines)
        )
        if 3 * n_broken > len(widths):
            return "wrapped"
    n_sentences = len(scan_text(as_data(head), "paragraphs", False).sentence_lengths)
    return "paragraphs" if n_sentences > 1.1 * len(widths) else "lines"


@dataclass(frozen=True)
class TextReader(Reader):
    layout: str
    pretokenized: bool

    chunk_bytes = 2**23

    @property
    def boundaries(self) -> Sequence[Boundary]:
        return [_BLANK_LINE] * (self.layout == "wrapped") + [_LINE_BREAK, _SPACE]

    def read(self, span: Span) -> Chunk:
        return _encode(*self.scan(span))

    def read_texts(self, texts: list[str], headers: list[str]) -> Chunk:
        """Read texts between which no sentence runs on. Each has a header, which may be empty."""
        data = as_data("\n\n".join(texts).replace("\0", " "))
        tokens = scan_text(data, self.layout, self.pretokenized)
        if tokens.fault >= 0:
            raise FormatError(f"{_LONG_TOKEN}, or holds a lone surrogate")
        return _encode_texts(data, tokens, texts, headers)

    def text(self, span: Span) -> str:
        """Return the text of a span, or refuse it."""
        return span.decode(self.scan(span)[0][:-PADDING])

    def scan(self, span: Span) -> tuple[np.ndarray, Scan]:
        """Return the bytes of a span and its tokens, or refuse it."""
        data = span.read(PADDING)
        tokens = scan_text(data, self.layout, self.pretokenized)
        if tokens.fault >= 0 and data[tokens.fault] == 0:
            cause = "a NUL byte shows that this is not plain text, or that it is UTF-16"
            span.refuse(cause, tokens.fault)
        if not span.is_whole:
            span.refuse(_LONG_TOKEN, span.stop - span.start)
        if tokens.fault >= 0:
            span.decode(data)
            span.refuse(_LONG_TOKEN, tokens.fault)
        return data, tokens


def read_sentences(sentences: Any, metadata: Any, split: bool, pretokenized: bool) -> Reading:
    """Plan the reading of strings, or of lists of tokens."""
    check_collection(sentences, "sentences", "strings or of lists of tokens")
    metadata = Metadata(metadata, EMPTY_ROW if split else "")
    return in_memory(_sentence_chunks(sentences, metadata, split, bool(pretokenized)))


def check_collection(items: Any, name: str, content: str) -> None:
    """Refuse what iterates over something other than the texts that it holds, or in no order."""
    if isinstance(items, str | bytes | PathLike):
        raise TypeError(
            f"{name} must be a list of {content}, not a single {type(items).__name__}. "
            "Put one text in a list, or read a file with Corpus.from_text."
        )
    if hasattr(items, "columns"):
        raise TypeError(
            f"{name} must be a list of {content}, not a table. Give its text column, "
            "or read it with Corpus.from_table."
        )
    if isinstance(items, Mapping | Set) or not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a list of {content}, not {type(items).__name__}.")


def _sentence_chunks(
    sentences: Iterable[Any], metadata: Metadata, split: bool, pretokenized: bool
) -> Iterator[Chunk]:
    first = 0
    for batch in batches(_of_one_kind(sentences), BATCH_ITEMS):
        headers = metadata.take(len(batch))
        if isinstance(batch[0], str):
            yield _from_strings(batch, headers, first, split, pretokenized)
        else:
            yield _from_token_lists(batch, headers, first)
        first += len(batch)
    metadata.check_all_taken()


def _of_one_kind(sentences: Iterable[Any]) -> Iterator[Any]:
    kinds: Any = (str, list, tuple, np.ndarray)
    for number, sentence in enumerate(sentences):
        if not isinstance(sentence, kinds):
            raise TypeError(
                "sentences must be all strings or all lists of tokens, but item "
                f"{number} is {sentence!r:.40} ({type(sentence).__name__}). "
                "Drop missing values, and read spaCy Docs with Corpus.from_spacy."
            )
        if number == 0:
            kinds = str if isinstance(sentence, str) else kinds[1:]
        yield sentence


def _from_strings(
    texts: list[str], headers: list[str], first: int, split: bool, pretokenized: bool
) -> Chunk:
    if not split:
        for character in _LINE_BREAKS:
            texts = [text.replace(character, " ") if character in text else text for text in texts]
    data = as_data("\n\n".join(texts))
    tokens = scan_text(data, "wrapped" if split else "lines", pretokenized)
    if tokens.fault >= 0:
        number = first + np.searchsorted(_text_starts(texts), tokens.fault, "right") - 1
        raise FormatError(
            f"Item {number} holds a NUL, a lone surrogate or a token of over "
            f"{MAX_LINE_BYTES:,} bytes."
        )
    return _encode_texts(data, tokens, texts, headers)


def _from_token_lists(sentences: list[Any], headers: list[str], first: int) -> Chunk:
    lengths = np.fromiter(map(len, sentences), np.int64)
    if lengths.max() > MAX_SENTENCE_TOKENS:
        raise FormatError(
            f"Item {first + lengths.argmax()} is longer than the limit of "
            f"{MAX_SENTENCE_TOKENS:,} tokens in a sentence."
        )
    seen: dict[str, int] = defaultdict(count().__next__)
    try:
        ids = np.fromiter(map(seen.__getitem__, chain(*sentences)), np.int32, lengths.sum())
        is_kept = np.array([str.strip(token) != "" for token in seen], bool)
    except TypeError:
        number, token = next(
            (number, token)
            for number, sentence in enumerate(sentences, first)
            for token in sentence
            if not isinstance(token, str)
        )
        raise TypeError(f"Tokens must be strings, but item {number} has {token!r:.40}.") from None
    if not is_kept.all():
        lengths = np.bincount(
            np.arange(len(lengths)).repeat(lengths)[is_kept[ids]], minlength=len(lengths)
        )
        ids = (is_kept.cumsum() - 1)[ids[is_kept[ids]]]
    forms = Interner()
    ids = forms.add_table(clean(filter(str.strip, seen))).take(ids)
    gaps = np.full(len(ids), UNKNOWN, np.uint8)
    chunk = _untagged(forms.table(), ids, lengths[lengths > 0].astype(np.int16), gaps)
    return replace(chunk, headers=notes(lengths.cumsum() - lengths, headers))


def _text_starts(texts: list[str]) -> np.ndarray:
    """Return the byte at which each text starts, once blank lines join them."""
    sizes = [len(x if x.isascii() else x.encode(errors="surrogatepass")) + 2 for x in texts]
    return np.cumsum([0, *sizes])[:-1]


def _encode_texts(data: np.ndarray, tokens: Scan, texts: list[str], headers: list[str]) -> Chunk:
    chunk = _encode(data, tokens)
    if not any(headers):
        return chunk
    return replace(chunk, headers=notes(tokens.starts.searchsorted(_text_starts(texts)), headers))


def _encode(data: np.ndarray, tokens: Scan) -> Chunk:
    forms = Interner()
    ids = forms.add(data, tokens.starts, tokens.stops)
    gaps = np.full(len(ids), SPACED, np.uint8)
    np.equal(tokens.stops[:-1], tokens.starts[1:], out=gaps[:-1].view(bool))  # True is GLUED.
    return _untagged(forms.table(), ids, tokens.sentence_lengths, gaps)


def _untagged(
    forms: StringTable, tokens: np.ndarray, lengths: np.ndarray, gaps: np.ndarray
) -> Chunk:
    annotations = StringTable.from_strings([f"_\t{UNTAGGED}", f"_\t{PUNCTUATION}"])
    rows = np.column_stack([np.arange(len(forms)), is_punctuation(forms)])
    return Chunk(
        types=join_tables([forms, annotations], rows),
        relation_names=StringTable.from_strings(["_"]),
        tokens=tokens,
        relations=np.zeros(len(tokens), np.int32),
        heads=np.zeros(len(tokens), np.int16),
        sentence_lengths=lengths,
        gaps=gaps,
    )
