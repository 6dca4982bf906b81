"""Choose the reader for each file of running text, and what finds the words in it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn_compdist.corpus._documents import NumberedReader, WikiReader
from sklearn_compdist.corpus._formats import NAMES, TEXT_FORMATS, recognise, tag_separator
from sklearn_compdist.corpus._paths import Paths
from sklearn_compdist.corpus._reading import Reader, Reading, file_tasks
from sklearn_compdist.corpus._sources import TextFile
from sklearn_compdist.corpus._spacy import spacy_readers
from sklearn_compdist.corpus._table import (
    Column,
    TableReader,
    WikiJsonReader,
    read_frame,
    table_kind,
)
from sklearn_compdist.corpus._tagged import TaggedReader, UntaggingReader, tag_set_of
from sklearn_compdist.corpus._text import TextReader, check_layout, choose_layout
from sklearn_compdist.exceptions import FormatError


@dataclass
class TextOptions:
    """The parameters that `Corpus.from_text` and `Corpus.from_table` share."""

    column: Column
    layout: str
    pretokenized: bool
    nlp: Any

    def __post_init__(self) -> None:
        check_layout(self.layout)
        self._reader_for: Callable[[str], TextReader]
        if self.nlp is None:
            self._reader_for = lambda layout: TextReader(layout, bool(self.pretokenized))
            self._is_portable = True
        elif self.pretokenized:
            raise ValueError("A spaCy pipeline has its own tokeniser: leave out pretokenized.")
        else:
            self._reader_for, self._is_portable = spacy_readers(self.nlp)

    def read_files(
        self, paths: Paths, format: str, encoding: str | None, n_jobs: int | None
    ) -> Reading:
        """Plan the reading of files."""
        if format not in ("auto", *TEXT_FORMATS):
            raise ValueError(f"format must be one of {('auto', *TEXT_FORMATS)}, not {format!r}.")
        if format == "auto" and self.column is not None:
            format = "table"

        def choose_reader(source: TextFile, head: str) -> Reader:
            found = recognise(source.path, head) if format == "auto" else format
            return self._reader(source, head, found)

        expected = "text" if format == "auto" else format
        tasks = file_tasks(paths, expected, encoding, choose_reader, resumable=self._is_portable)
        prefer = "threads" if self.nlp is None else "processes"
        return Reading(tasks, n_jobs if self._is_portable else 1, prefer)

    def read_frame(self, frame: Any) -> Reading:
        """Plan the reading of a DataFrame."""
        return read_frame(frame, self.column, self._text_reader("wrapped"))

    def _text_reader(self, usual_layout: str) -> TextReader:
        return self._reader_for(usual_layout if self.layout == "auto" else self.layout)

    def _reader(self, source: TextFile, head: str, format: str | None) -> Reader:
        if format == "table":
            return TableReader(self._text_reader("wrapped"), table_kind(head), self.column)
        if self.column is not None:
            raise ValueError(f"column is for tables, not for {NAMES[str(format)]}.")
        if format == "wikiextractor":
            if table_kind(head) == "jsonl":
                return WikiJsonReader(self._text_reader("paragraphs"), "jsonl", "text")
            return WikiReader(self._text_reader("paragraphs"))
        if format == "numbered":
            return NumberedReader(self._text_reader("lines"))
        if format == "tagged":
            separator = tag_separator(head, share=0)
            if separator is None:
                raise FormatError("no word has a tag, as in owl/NN or owl_NN", source.path, 1)
            has_token_per_line = len(head.split()) <= len(head.splitlines())
            reader = self._text_reader("wrapped" if has_token_per_line else "lines")
            if self.nlp is not None:
                return UntaggingReader(reader, separator)
            return TaggedReader(reader.layout, True, separator, tag_set_of(head, separator))
        return self._reader_for(choose_layout(self.layout, head))
