"""The reader of tagged text, such as ``Owls/NNS hunt/VBP`` or ``Owls_NNS hunt_VBP``."""

from dataclasses import dataclass, replace

import numpy as np

from sklearn_compdist.corpus._chunk import MAX_LABEL_BYTES, UNKNOWN, Chunk
from sklearn_compdist.corpus._documents import DocumentReader
from sklearn_compdist.corpus._sources import Span
from sklearn_compdist.corpus._tags import choose_tag_set, coarse_tag
from sklearn_compdist.corpus._text import TextReader
from sklearn_compdist.text import Interner, StringTable


@dataclass(frozen=True)
class TaggedReader(TextReader):
    """Reads whitespace-separated tokens, then parts each distinct one into its form and tag."""

    separator: str
    tag_set: str

    def read(self, span: Span) -> Chunk:
        chunk = super().read(span)
        rows = []
        for row in chunk.types:
            token, lemma, untagged = row.split("\t")
            form, tag = _split_token(token, self.separator)
            tag = coarse_tag(_standard(tag), self.tag_set) if tag else untagged
            rows.append(f"{form}\t{lemma}\t{tag}")
        types = Interner()
        ids = types.add_table(StringTable.from_strings(rows))
        gaps = np.full_like(chunk.gaps, UNKNOWN)
        return replace(chunk, types=types.table(), tokens=ids.take(chunk.tokens), gaps=gaps)


@dataclass(frozen=True)
class UntaggingReader(DocumentReader):
    """Drops the tags, for a pipeline that gives its own."""

    separator: str

    def documents(self, span: Span) -> tuple[list[str], list[str]]:
        lines = self.text_reader.text(span).splitlines()
        forms = ([_split_token(token, self.separator)[0] for token in x.split()] for x in lines)
        return ["\n".join(map(" ".join, forms))], [""]


def _split_token(token: str, separator: str) -> tuple[str, str]:
    """Return the form and the tag, which is empty if there is none."""
    form, _, tag = token.rpartition(separator)
    if not (form and 0 < len(tag) <= MAX_LABEL_BYTES):
        return token, ""
    return form.replace("\\" + separator, separator), tag  # The Penn Treebank writes 1\/2/CD.


def _standard(tag: str) -> str:
    return tag.upper() if tag.islower() else tag  # The Brown corpus writes nn for NN.


def tag_set_of(head: str, separator: str) -> str:
    """Name the tag set of a file from its first lines."""
    return choose_tag_set(_standard(_split_token(token, separator)[1]) for token in head.split())
