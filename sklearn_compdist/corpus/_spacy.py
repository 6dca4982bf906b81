"""The spaCy reader."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, groupby, repeat, starmap
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_compdist._fingerprint import fingerprint
from sklearn_compdist.corpus._chunk import (
    GLUED,
    MAX_SENTENCE_TOKENS,
    SPACED,
    Chunk,
    clean,
    concatenate,
    encode,
    notes,
)
from sklearn_compdist.corpus._headers import EMPTY_ROW
from sklearn_compdist.corpus._reading import Metadata, Reading, batches, in_memory
from sklearn_compdist.corpus._sources import Span
from sklearn_compdist.corpus._text import TextReader, check_collection
from sklearn_compdist.exceptions import FormatError
from sklearn_compdist.text import StringTable, number_rows

BATCH_TOKENS = 2**18
_ATTRIBUTES = ("ORTH", "LEMMA", "POS", "DEP", "HEAD", "SENT_START", "IS_SPACE", "SPACY")
# A parser's memory follows the length of its texts, so long ones are cut, at a stop if possible.
_PIECE = re.compile(r".{1,10000}$|.{5000,9998}(?:[.!?] |[。！？])|.{5000,9999} |.{10000}")
_PIECES_PER_BATCH = 64


@dataclass(frozen=True)
class _Piece:
    """A Doc, and the header of the document that it starts, or an empty one."""

    doc: Any
    header: str

    def __len__(self) -> int:
        return len(self.doc)


def load_pipeline(name_or_nlp: Any) -> Any:
    """Return a spaCy pipeline, given itself, its package name or its folder.

    ``"blank:de"`` gives a language's tokeniser alone.
    """
    try:
        import spacy
    except ImportError as error:
        raise ImportError(
            f"Parsing needs spaCy, which could not be imported ({error}). "
            "Install it with `pip install spacy`."
        ) from error
    if isinstance(name_or_nlp, spacy.Language):
        return name_or_nlp
    if not isinstance(name_or_nlp, str | PathLike):
        raise TypeError(
            "Expected a spaCy pipeline, or its name such as 'en_core_web_sm', "
            f"not {type(name_or_nlp).__name__}."
        )
    try:
        return spacy.load(str(name_or_nlp))
    except OSError as error:
        raise OSError(
            f"The spaCy pipeline {str(name_or_nlp)!r} is not installed, and is not a pipeline's "
            f"folder. Install it with `python -m spacy download {name_or_nlp}`."
        ) from error


def read_docs(docs: Any, nlp: Any, metadata: Any) -> Reading:
    """Plan the reading of Docs, or of strings through a pipeline."""
    if hasattr(docs, "to_array"):
        docs = [docs]
    check_collection(docs, "docs", "spaCy Docs" if nlp is None else "strings")
    checked = _checked_docs(docs) if nlp is None else _checked_texts(docs)
    pairs = _with_headers(checked, Metadata(metadata, EMPTY_ROW))
    if nlp is None:
        return in_memory(_chunks(starmap(_Piece, pairs)))
    return in_memory(_chunks(_annotate(load_pipeline(nlp), pairs, split=True)))


def _with_headers(items: Iterable[Any], metadata: Metadata) -> Iterator[tuple[Any, str]]:
    for item in items:
        yield item, metadata.take(1)[0]
    metadata.check_all_taken()


def spacy_readers(nlp: Any) -> tuple[Callable[[str], TextReader], bool]:
    """Return what makes a pipeline's reader for a layout, and whether workers can load it."""
    pipeline = load_pipeline(nlp)
    # Workers load a pipeline by its name. One given as an object may have been changed at will.
    is_named = pipeline is not nlp
    if is_named:
        nlp = str(Path(nlp).absolute() if pipeline.path == Path(nlp) else nlp)
    version = _version(pipeline) if is_named else ""
    return partial(_SpacyReader, pretokenized=False, nlp=nlp, version=version), is_named


def _version(pipeline: Any) -> str:
    import spacy

    files = sorted(pipeline.path.rglob("*")) if pipeline.path else []
    return fingerprint(spacy.__version__, [file.stat().st_ctime_ns for file in files])


@lru_cache(maxsize=1)
def _load_once(name: str, version: str) -> Any:
    return load_pipeline(name)


@dataclass(frozen=True)
class _SpacyReader(TextReader):
    nlp: Any
    version: str

    chunk_bytes = 2**18

    def read(self, span: Span) -> Chunk:
        return self.read_texts([self.text(span)], [""])

    def read_texts(self, texts: list[str], headers: list[str]) -> Chunk:
        pairs = chain.from_iterable(map(_headed, map(self._paragraphs, texts), headers))
        pipeline = _load_once(self.nlp, self.version) if self.version else self.nlp
        return concatenate(list(_chunks(_annotate(pipeline, pairs, self.layout != "lines"))))

    def _paragraphs(self, text: str) -> list[str]:
        text = re.sub(r"\r*\n|\r", "\n", text.replace("\ufeff", "").replace("\0", " "))
        return re.split(r"\n\s*\n" if self.layout == "wrapped" else r"\n", text)


def _headed(parts: list[str], header: str) -> Iterator[tuple[str, str]]:
    """Give a header to the first part of a text. An empty text keeps it too."""
    return zip(parts or [""] * bool(header), chain([header], repeat("")), strict=False)


def _annotate(pipeline: Any, texts: Iterable[tuple[str, str]], split: bool) -> Iterator[_Piece]:
    """Run a pipeline on texts with their headers.

    With `split`, find sentences by their punctuation if the pipeline finds none.
    """
    from spacy.pipeline import Sentencizer

    pieces = chain.from_iterable(
        _headed([piece.strip() for piece in _PIECE.findall(" ".join(text.split()))], header)
        for text, header in texts
    )
    unused = ["ner"] if pipeline.pipe_names[-1:] == ["ner"] else []
    sentencizer = Sentencizer()
    docs = pipeline.pipe(pieces, as_tuples=True, batch_size=_PIECES_PER_BATCH, disable=unused)
    for doc, header in docs:
        is_unsplit = split and not doc.has_annotation("SENT_START")
        yield _Piece(sentencizer(doc) if is_unsplit else doc, header)


def _checked_texts(texts: Iterable[Any]) -> Iterator[str]:
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"With nlp, docs must be strings, but item {number} is {type(text).__name__}."
            )
        yield text


def _checked_docs(docs: Iterable[Any]) -> Iterator[Any]:
    for number, doc in enumerate(docs):
        if not hasattr(doc, "to_array"):
            raise TypeError(
                f"docs must be spaCy Docs, but item {number} is {type(doc).__name__}. "
                "To parse strings, name a pipeline, as in nlp='en_core_web_sm'."
            )
        yield doc.as_doc() if hasattr(doc, "as_doc") else doc  # a Span


def _chunks(pieces: Iterable[_Piece]) -> Iterator[Chunk]:
    for _, same_vocab in groupby(pieces, key=lambda piece: id(piece.doc.vocab)):
        yield from map(_from_docs, batches(same_vocab, BATCH_TOKENS))


def _from_docs(pieces: list[_Piece]) -> Chunk:
    from spacy.attrs import IDS

    docs = [piece.doc for piece in pieces]
    attributes = [IDS[name] for name in _ATTRIBUTES]
    table = np.concatenate([doc.to_array(attributes) for doc in docs]).view(np.int64)
    sizes = np.fromiter(map(len, docs), np.int64)
    is_start, is_kept = table[:, 5] == 1, table[:, 6] == 0
    firsts = sizes.cumsum() - sizes
    is_start[firsts[sizes > 0]] = True
    is_glued = (table[:, 7] == 0) & np.roll(is_kept, -1)
    is_glued[(firsts + sizes - 1)[sizes > 0]] = False
    sentences = is_start.cumsum()

    # Whitespace tokens are dropped, and their dependents pass to their heads.
    tokens = np.flatnonzero(is_kept)
    governors = np.arange(len(table)) + table[:, 4]
    heads = governors[tokens]
    for _ in range(4):
        heads = np.where(is_kept[heads], heads, governors[heads])
    heads = np.where(is_kept[heads] & (sentences[heads] == sentences[tokens]), heads, tokens)
    new_positions = is_kept.cumsum()

    lengths = np.bincount(sentences[tokens], minlength=1)
    if lengths.max() > MAX_SENTENCE_TOKENS:
        doc = docs[
            np.searchsorted(sizes.cumsum(), (sentences == lengths.argmax()).argmax(), "right")
        ]
        raise FormatError(
            f"The Doc that starts {doc[:8].text!r:.80} has a sentence longer than the limit of "
            f"{MAX_SENTENCE_TOKENS:,} tokens. Add a parser or a sentencizer to the pipeline."
        )

    def column(index: int) -> tuple[StringTable, np.ndarray]:
        ids, keys = number_rows(table[tokens, index, None].view(np.uint64))
        strings = docs[0].vocab.strings
        return clean([strings[key] or "_" for key in keys.ravel().tolist()]), ids

    types, type_ids = encode(column(0), column(1), column(2))
    relation_names, relations = encode(column(3))
    return Chunk(
        types=types,
        relation_names=relation_names,
        tokens=type_ids,
        relations=relations,
        heads=(new_positions[heads] - new_positions[tokens]).astype(np.int16),
        sentence_lengths=lengths[lengths > 0].astype(np.int16),
        gaps=np.where(is_glued[tokens], GLUED, SPACED).astype(np.uint8),
        headers=notes(tokens.searchsorted(firsts), [piece.header for piece in pieces]),
    )
